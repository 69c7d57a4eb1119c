"""The one reader of an event's metrics. What could be read in two ways is left as text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import isfinite

from ..core.masking import MASK
from ..core.records import Json, Record
from .entry import REDACTED

_NARROWED = str.maketrans(
    "０１２３４５６７８９．％＝：（）［］；，、。−–～‘’“”\u3000\xa0\t", "0123456789.%=:()[];;;;--~''\"\"   "
)
_EXACT_NAME = r'"(?:[^"\\\n]|\\.){0,2000}"='  # Python's `log` writes a name so where it would be misread.
_CLAUSE = rf"[{{}}]|(?:{_EXACT_NAME}|[(\[][^()\[\]\n]{{0,80}}[)\]]|(?<=\d),(?=\d)|[^;,|{{}}\n])+"
_NUMBER = r"[-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d*(?:_\d{3})*)(?:\.\d*)?|\.\d+)"
_CURRENCY, _EXPONENT = r"(?:NT\$|US\$|[$€£¥])", r"(?:(?:[eE]| ?[x×] ?10\^)([-+]?\d{1,3}))"
_QUANTITY = rf"(?a)(-?{_CURRENCY})?({_NUMBER}){_EXPONENT}?(?![.,:+~-]|/\d)(\D{{0,24}})"
_START = rf"(?<![A-Za-z0-9_.,#/@$+^-])(?<!\d[:~])(?:[-+]?{_CURRENCY}?[-+]?\.?\d|-?(?:nan|NaN|inf|Infinity)$)"
_ARROW = r" ?(?:→|⇒|-+>|=>|(?:下?降低?|減少|縮短|[上提]?升|提高|增加)[到至為]) ?"
_BETWEEN_STEPS = rf"{_ARROW}|( to | of | / | vs\.? )"
_PLUS_MINUS = r" ?(?:±|\+/?-) ?"
_INTERVAL = (
    rf"(?i)(?:\d\d(?:\.\d)? ?% ?)?(?:CI|信賴區間|置信区间)?[:= ]*[(\[]?({_NUMBER})%? ?(?:[-~,;]|to|至) ?({_NUMBER})\D*"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|(?:tem|o|em)ber)?"
_DAY = rf"\b{_MONTH}\.? (?:[12]?\d|3[01]|20\d\d)$"
_PRINTED = r"\b(?:np\.|numpy\.)?(?:u?int\d+|float\d+|array|tensor|Decimal)\(\[?'?([-+.\w]+)'?\]?(?:,[^()]*)?\)"
_PANDAS_FOOTER = r"(?m)^(?:Name: .*, )?(?:Length: \d+, )?dtype: \w+$"
_NEXT_PAIR = r"([=:] ?[^\s=:]+(?: (?:[mµn]?s|sec|min|h|[KMGT]i?B|%)(?= ))?) +(?:- )?(?=[^\W\d][^=:(]{0,40}[=:])"
_WORD_AND_FRACTION = r"(?!(?:to|vs|versus|of|and|or|at|in|from|with)\b)[^\W\d][\w/@-]* -?\d*\.\d[\de-]*%?"

_MULTIPLIER = r"(?:[kKMB]|bn| thousand| million| billion)(?![A-Za-zΩ])| ?(?:[千百]?[萬万]|[千億亿])"
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9, "thousand": 3, "million": 6, "billion": 9}
_POWERS |= {"千萬": 7, "千万": 7, "百萬": 6, "百万": 6, "千": 3, "萬": 4, "万": 4, "億": 8, "亿": 8}
_ROUGHLY = ("about", "around", "approx.", "over", "under", "<=", ">=", *"~≈<>≤≥約")
_JOINING_WORDS = ("is", "was", "from", "of", "為", "是", "從", "由")
_LABELS_OF_TEXT = frozenset(
    {"version", "ver", "release", "python", "cuda", "id", "pid", "uuid", "commit", "sha", "hash", "port"}
    | {"date", "year", "timestamp"}
)
_ENDS_OF_TEXT = ("版本", "編號", "编号", "日期", "年份", "Id")
_LONGEST_CLAUSE, _LONGEST_NAME = 200, 80


class Quantity(Record):
    text: str  # As recorded.
    number: float  # A whole one is an `int`. The multiplier is applied.
    prefix: str
    digits: str
    suffix: str  # What follows the multiplier.
    multiplier: str = ""

    @property
    def unit(self) -> tuple[str, str]:
        return self.prefix, self.suffix.strip()


class Metric(Record):
    label: str
    value: str  # As recorded.
    steps: tuple[Quantity, ...] = ()  # One for a reading, more for a change, none if it cannot be plotted.
    sd: float | None = None  # These two are of the last step.
    interval: tuple[float, float] | None = None

    @property
    def is_change(self) -> bool:
        """Also one that cannot be plotted, such as `2 min → 30 s`."""
        return len(self.steps) > 1 or bool(re.search(_ARROW, self.value))


def read_metrics(recorded: str) -> tuple[list[Metric], list[str]]:
    """The clauses that give a figure, and those that do not."""
    metrics: list[Metric] = []
    others: list[str] = []
    follows_metric = False
    for within, clause in _clauses(recorded):
        if follows_metric and "CI" in clause and (widened := _with_interval(metrics[-1], clause)):
            metrics[-1] = widened
        elif found := _metrics_in(clause):
            metrics += [one._replace(label=within + one.label) for one in found] if within else found
        else:
            others.append(clause)
        follows_metric = bool(metrics) and others[-1:] != [clause]
    return metrics, others


def read_values(recorded: str) -> Json:
    """Each name's `value` and `unit`, with `before`, `sd`, `low` and `high` where they were given."""
    by_name: dict[str, list[Json]] = {}
    for metric in read_metrics(recorded)[0]:
        if metric.steps and (name := name_of(metric)):
            by_name.setdefault(name, []).append(_value(metric, name))
    return {  # Of two with one name, neither may pass for the only one.
        name if len(values) == 1 else f"{name} ({number})": value
        for name, values in by_name.items()
        for number, value in enumerate(values, 1)
    }


def _value(metric: Metric, name: str) -> Json:
    label, _, (*earlier, last), sd, interval = metric
    value = {"value": last.number, "unit": "".join(last.unit).removesuffix("" if label else name).strip()}
    if earlier:
        value["before"] = earlier[0].number
    if sd is not None:
        value["sd"] = sd
    if interval:
        value["low"], value["high"] = interval
    return value


def name_of(metric: Metric) -> str | None:
    """`143 samples` and `91% accuracy` have theirs after the number."""
    if metric.label or not metric.steps:
        return metric.label or None
    words = metric.steps[-1].suffix.partition(" ")[2].strip()
    return words if len(words.encode()) > 3 else None


def write_metrics(pairs: Iterable[tuple[str, str, bool]]) -> str:
    """From each name, its value, and whether that is a number. A number reads back under exactly its name."""

    def clause(name: str, text: str, is_number: bool) -> str:
        plain = f"{name} {text}"
        if not is_number or (re.fullmatch(r"[\w ./@=-]+", name) and _reads_back(plain, name, text)):
            return plain
        return f"{json.dumps(name, ensure_ascii=not name.isprintable() or name != _narrowed(name))}={text}"

    return "; ".join(clause(*pair) for pair in pairs)


def _reads_back(clause: str, name: str, text: str) -> bool:
    return [metric[:2] for metric in read_metrics(clause)[0]] == [(name, text)]


def is_named_like_text(name: str) -> bool:
    """A version, a date or an id."""
    last_word = name.lower().replace("_", " ").replace("-", " ").replace(".", " ").rpartition(" ")[2]
    return last_word in _LABELS_OF_TEXT or name.endswith(_ENDS_OF_TEXT)


def quantity(text: str, label: str = "") -> Quantity | None:
    if not (found := re.fullmatch(_QUANTITY, text := text.strip().replace("−", "-"))):
        return None
    prefix, digits, exponent, rest = found.groups("")
    multiplier = _multiplier(rest, is_count=bool(prefix) or "." in digits or "param" in label.lower()) if rest else ""
    bare, power = digits.replace(",", ""), int(exponent or 0) + _POWERS.get(multiplier.strip(), 0)
    if len(bare) > 4000:  # Python refuses to read a longer one.
        return None
    number = float(f"{bare}e{power}") if power or exponent or "." in bare else int(bare)
    if isinstance(number, float) and not isfinite(number):
        return None
    number = int(number) if multiplier and number % 1 == 0 else number
    number, suffix = -number if prefix.startswith("-") else number, rest.removeprefix(multiplier)
    return Quantity(text, number, prefix.lstrip("-"), text[len(prefix) : len(text) - len(rest)], suffix, multiplier)


def _multiplier(rest: str, is_count: bool) -> str:
    """`10MB` and `5km` have none. `512B` may be bytes, unlike `$2B`, `1.5B` and `7B tokens`."""
    found = re.match(_MULTIPLIER, rest)
    return found[0] if found and (found[0] != "B" or is_count or rest[1:2] == " ") else ""


def _narrowed(text: str) -> str:
    return text.translate(_NARROWED) if not text.isascii() or "\t" in text else text


def _clauses(recorded: str) -> Iterator[tuple[str, str]]:
    """Each with the keys of the printed dictionaries that it is nested in, such as `test.`."""
    text = _narrowed(recorded)
    text = re.sub(_PANDAS_FOOTER, "", text) if "dtype: " in text else text
    keys, key = list[str](), ""
    for clause in map(str.strip, re.findall(_CLAUSE, text)):
        if clause in ("{", "}"):
            keys, key = ([*keys[:20], key] if clause == "{" else keys[:-1]), ""
        elif keys and clause.endswith(":"):
            key = clause.strip("'\": ") + "."
        elif clause.startswith('"') and '"=' in clause:
            yield "", clause
        elif clause:
            yield from (("".join(keys), pair) for pair in _pairs(clause))


def _pairs(clause: str) -> list[str]:
    """One line of a training log can hold several."""
    clause = " ".join(clause.replace("`", "").replace("**", "").split()).removesuffix(".")
    clause = clause[2:] if clause[:2] in ("- ", "* ", "• ") else clause
    clause = re.sub(_PRINTED, r"\1", clause) if "(" in clause else clause
    if clause.count("=") + clause.count(":") > 1:
        return re.sub(_NEXT_PAIR, "\\1\n", clause).split("\n")
    if clause.count(".") > 1 and clause.count(" ") > 2:
        pairs = re.findall(_WORD_AND_FRACTION, clause[: 10 * _LONGEST_CLAUSE])
        return pairs if " ".join(pairs) == clause else [clause]
    return [clause]


def _metrics_in(clause: str) -> list[Metric]:
    if clause.startswith('"') and (exact := re.match(_EXACT_NAME, clause)):
        with suppress(ValueError):
            value = clause[exact.end() :]
            return list(filter(None, [_figure(json.loads(exact[0][:-1]).encode(errors="replace").decode(), value)]))
    if len(clause) > _LONGEST_CLAUSE or clause.endswith((MASK, REDACTED)):
        return []
    aside = re.fullmatch(r"(.*?[\w%]) ?[(\[]([^()]*)[)\]]", clause) if clause.endswith((")", "]")) else None
    metric = _metric(aside[1] if aside else clause)
    if not (metric and aside):
        return [metric] if metric else []
    remark = aside[2]
    if widened := _with_interval(metric, remark) or _with_sd(metric, remark):
        return [widened._replace(value=f"{metric.value} ({remark})")]
    if (change := _figure(metric.label, remark)) and len(change.steps) > 1:
        return [metric, change]
    if any(map(str.isdigit, remark)):  # Such as `n=143`. Words alone, such as `test`, say what was measured.
        return [metric._replace(value=f"{metric.value} ({remark})")]
    return [metric._replace(label=f"{metric.label} ({remark})".strip())]


def _metric(clause: str) -> Metric | None:
    """The figure runs to the end of the clause, from the first number that allows it."""
    for passed, start in enumerate(re.finditer(_START, clause)):
        head, value = clause[: start.start()].rstrip(), clause[start.start() :].rstrip("'\"")
        rough = _ending(head, _ROUGHLY)
        if head.endswith(("→", "⇒", "->", "=>", "±")):  # What stands before it is no number.
            return None
        head = head.removesuffix(rough).rstrip("'\" ")
        label = head.rstrip(":= ").strip("'\"")
        label = label.removesuffix(_ending(label, _JOINING_WORDS)).rstrip()
        if not (metric := _figure(label, value)):
            continue
        is_plain = not passed or head.endswith((":", "=")) or _may_hold_numbers(metric)
        is_day = value.isdecimal() and not label.islower() and re.search(_DAY, clause)
        is_text = is_named_like_text(label) and not (metric.steps and any(metric.steps[-1].unit))
        if not is_plain or is_day or is_text or len(label) > _LONGEST_NAME:
            return None
        if rough:
            metric = Metric(label, clause[clause.rindex(rough, 0, start.start()) :])
        return metric if label or name_of(metric) or metric.is_change or not metric.steps else None
    return None


def _ending(text: str, words: tuple[str, ...]) -> str:
    """The one of these that it ends with. An English one must be a whole word."""
    for word in words if text.endswith(words) else ():
        if f" {text}".endswith(f" {word}" if word[0].isascii() and word[0].isalpha() else word):
            return word
    return ""


def _may_hold_numbers(metric: Metric) -> bool:
    """`k=5` and `top 5 accuracy` can name a figure. In `3 errors after 5 retries`, no number is the figure."""
    loose = re.findall(r"(?<![\w=.@-])\d[\d.]*", metric.label, re.ASCII)
    is_fraction = bool(metric.steps) and "." in metric.steps[-1].digits and metric.steps[-1].suffix in ("", "%")
    return not loose or (is_fraction and all(map(str.isdecimal, loose)))


def _figure(label: str, value: str) -> Metric | None:
    if value.lstrip("-") in ("nan", "NaN", "inf", "Infinity"):
        return Metric(label, value)
    if " " not in value and ">" not in value and (one := quantity(value, label)):
        is_hash = one.suffix and len(value) > 6 and re.fullmatch(r"\d{3,}[a-f]{2,}", value)
        return None if is_hash else Metric(label, value, (one,), None, None)
    parts = re.split(_BETWEEN_STEPS, value)
    pieces = [re.split(_PLUS_MINUS, part, maxsplit=1) if "±" in part or "+" in part else [part] for part in parts[::2]]
    read = [[one for text in piece if (one := quantity(text, label))] for piece in pieces]
    if list(map(len, read)) != list(map(len, pieces)):
        return None
    steps, sd = _in_one_unit([piece[0] for piece in read], read[-1][1:])
    joints = set(filter(None, parts[1::2]))
    may_be_a_range = joints == {" to "} and steps[0].number <= steps[-1].number
    if joints - {" to "} or may_be_a_range or _may_hold_a_thousands_dot(steps):
        return Metric(label, value)
    return Metric(label, value, steps, sd, None)


def _in_one_unit(steps: list[Quantity], spread: list[Quantity]) -> tuple[tuple[Quantity, ...], float | None]:
    """A unit that is written once, at the end, is that of all. A multiplier never is. No unit is converted."""
    last = steps[-1]
    if spread and not last.suffix and not spread[0].multiplier:
        last = steps[-1] = last._replace(text=last.text + spread[0].suffix, suffix=spread[0].suffix)
    sd = spread[0].number if spread and spread[0].unit[1] in ("", last.unit[1]) else None
    if all(step.suffix == last.suffix and step.prefix == last.prefix for step in steps):
        return tuple(steps), sd
    if any(step.prefix not in (last.prefix, "") or step.unit[1] not in (last.unit[1], "") for step in steps):
        return (last,), sd
    texts = (last.prefix * (not step.prefix) + step.text.removesuffix(step.suffix) + last.suffix for step in steps[:-1])
    earlier = (
        step._replace(text=text, prefix=last.prefix, suffix=last.suffix)
        for step, text in zip(steps, texts, strict=False)
    )
    return (*earlier, last), sd


def _may_hold_a_thousands_dot(steps: tuple[Quantity, ...]) -> bool:
    """`1.250 → 980` is a fall in German and a rise in English."""
    is_whole = (step.digits.isdecimal() and len(step.digits) > 1 and not step.multiplier for step in steps)
    return any(is_whole) and any(re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", step.digits) for step in steps)


def _with_interval(metric: Metric, text: str) -> Metric | None:
    """Two numbers that do not enclose the value are something else."""
    found = re.fullmatch(_INTERVAL, text)
    low, high = (quantity(found[1]), quantity(found[2])) if found else (None, None)
    if not (metric.steps and low and high and low.number <= metric.steps[-1].number <= high.number):
        return None
    return metric._replace(value=f"{metric.value} ({text})", interval=(low.number, high.number))


def _with_sd(metric: Metric, text: str) -> Metric | None:
    found = re.fullmatch(rf"(?i)(?:{_PLUS_MINUS}|(?:sd|std)[ =:]*)({_NUMBER})%?", text)
    sd = found and quantity(found[1])
    return metric._replace(sd=sd.number) if sd and metric.steps else None
