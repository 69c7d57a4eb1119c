"""The numbers in an event's metrics. What could be read in two ways is left as text."""

from __future__ import annotations

import re

from ...core.records import Record
from .slides import clean

_CURRENCY = r"(?:NT\$|US\$|[$€£¥])"
_QUANTITY = re.compile(
    rf"({_CURRENCY}?)([-+−]?(?:[1-9]\d{{0,2}}(?:,\d{{3}}){{1,4}}|\d{{1,15}})(?:\.\d{{1,12}})?)((?![.,:/+-])[^\d→]*)",
    re.ASCII,
)
_ROUGHLY = r"(?:[~≈<>≤≥約]\s?)"
_NUMBER_START = re.compile(rf"(?<![A-Za-z0-9_.,#/:@$+−-]){_ROUGHLY}?{_CURRENCY}?[-+−]?\d")
_CLAUSE = re.compile(r"(?:[(（][^()（）\n]{0,80}[)）]|,(?! )|[^;；，、。,\n])+")
_ASIDE = re.compile(r"(.*?)\s*[(（]([^()（）]*)[)）]")
_NAMED = re.compile(r"(.*?)\s*(?:(?<!\d):|:(?!\d)|：|(?<![<>])=(?!>))\s*(.*)")
_ARROW = re.compile(r"\s*(?:→|⇒|-+>|=>|(?:下?降低?|減少|縮短|[上提]?升|提高|增加)[到至為])\s*")
_FROM = re.compile(r"(?:\bfrom|[從由])$")
_DATE_OR_VERSION = re.compile(r"\d+[-./]\d+[-./]\d")
_LONGEST_LABEL, _LONGEST_VALUE = 48, 28


class Quantity(Record):
    text: str  # As recorded.
    number: float
    prefix: str
    digits: str
    suffix: str

    @property
    def unit(self) -> tuple[str, str]:
        return self.prefix, self.suffix.strip()


class Metric(Record):
    label: str
    value: str  # As recorded.
    steps: tuple[Quantity, ...] = ()  # One for a reading, more for a change, none if it cannot be plotted.


def quantity(text: str) -> Quantity | None:
    if not (found := _QUANTITY.fullmatch(text.strip())):
        return None
    return Quantity(found[0], float(found[2].replace(",", "").replace("−", "-")), found[1], found[2], found[3])


def is_change(metric: Metric) -> bool:
    """Also one that cannot be plotted, such as `2 min → 30 s`."""
    return len(metric.steps) > 1 or bool(_ARROW.search(metric.value))


def read_metrics(recorded: str) -> tuple[list[Metric], list[str]]:
    """The clauses that are numbers, and those that are not."""
    metrics, others = [], []
    for clause in _CLAUSE.findall(clean(recorded).replace("`", "")):
        if clause := re.sub(r"^[-*•] ", "", clause.strip()).replace("**", "").removesuffix("."):
            found = _metrics_in(clause) if len(clause) <= 2 * (_LONGEST_LABEL + _LONGEST_VALUE) else []
            metrics += found
            others += [] if found else [clause]
    return metrics, others


def _metrics_in(clause: str) -> list[Metric]:
    aside = _ASIDE.fullmatch(clause)
    if not (metric := _metric(aside[1] if aside else clause)):
        return []
    if not aside:
        return [metric]
    if len(steps := _steps(aside[2])) > 1:
        return [metric, Metric(metric.label, aside[2], steps)]
    return [metric._replace(label=f"{metric.label} ({aside[2]})".strip())]


def _metric(clause: str) -> Metric | None:
    named = _NAMED.fullmatch(clause)
    start = _NUMBER_START.match(clause, named.start(2)) if named else _NUMBER_START.search(clause)
    if named and named[2][:1].isdigit():  # `rows:12` has no space for the pattern to go by.
        label, value = named[1], named[2]
    elif start:
        label, value = named[1] if named else clause[: start.start()].strip(), clause[start.start() :]
    else:
        return None
    label, steps = _FROM.sub("", label).strip(), _steps(value)
    parts = re.split(rf"{_ARROW.pattern}| to | of | ?± ?| / ", value)
    is_plain = all(len(_NUMBER_START.findall(part)) == 1 and _NUMBER_START.match(part) for part in parts)
    says_what = label or len(parts) > 1 or re.search(r"\d \D{2}", value)
    if not (is_plain and says_what) or _DATE_OR_VERSION.search(value) or "—" in value:
        return None
    return Metric(label, value, steps) if len(label) <= _LONGEST_LABEL and len(value) <= _LONGEST_VALUE else None


def _steps(value: str) -> tuple[Quantity, ...]:
    parts = re.split(rf"{_ARROW.pattern}| to ", value)
    steps = tuple(step for part in parts if (step := quantity(part)))
    if len(steps) < len(parts):
        return ()
    last = steps[-1]
    if any(step.unit not in (last.unit, (last.prefix, "")) for step in steps):
        return ()
    if " to " in value and steps[0].number <= last.number:
        return ()  # It may be a range.
    return tuple(step._replace(text=step.prefix + step.digits + last.suffix, suffix=last.suffix) for step in steps)
