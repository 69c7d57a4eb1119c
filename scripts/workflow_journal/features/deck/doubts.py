"""Results and ticked criteria that later work has put in doubt, though nobody withdrew them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from ...core.records import Record
from ...core.text import Language, clip
from ...events import model as events
from ...journal import kinds
from ...journal.event import Event
from ...journal.metrics import Metric, Quantity, quantity
from ...phases import model as phases
from ...store import marks
from ...store.cache import State
from ...tasks import model as tasks
from .readings import as_plotted, is_named, metrics_of
from .sweeps import runs_in_sweeps

_RELATIONS: dict[Callable[[float, float], bool], str] = {
    operator.ge: "≥|≧|>=|at least|至少|不低於",
    operator.le: "≤|≦|<=|at most|至多|不超過",
    operator.gt: "[>＞]|above|over|高於|大於|超過",
    operator.lt: "[<＜]|below|under|低於|小於",
}


class Rerun(Record):
    """A later event that lists a file which has changed since an earlier one listed it."""

    event: Event
    changes: list[tuple[Metric, Metric]]  # Each metric that came out otherwise, as it was and as it is.

    @property
    def casts_doubt(self) -> bool:
        return self.event.verdict in ("WARN", "FAIL")


class Criterion(Record):
    text: str
    met: bool
    doubted: bool = False
    against: Event | None = None  # What put it in doubt,
    reading: Metric | None = None  # and by which number.

    def in_words(self, say: Language) -> str:
        """With the reason for any doubt."""
        if self.reading:
            told = {"metric": self.reading.label, "value": as_plotted(self.reading.steps)[-1].text}
            return say("{criterion} (ticked, but the latest {metric} is {value})", criterion=self.text, **told)
        if self.against:
            return say(
                "{criterion} (ticked before this failure: {title})",
                criterion=self.text,
                title=clip(self.against.title, 80),
            )
        return (
            say("{criterion} (ticked, but its evidence was retracted)", criterion=self.text)
            if self.doubted
            else self.text
        )

    def direction(self, name: str) -> str:
        """`max` or `min`, if it sets this value a bound."""
        bound = _bound(self.text, name)
        return "" if not bound else "max" if bound[0] in (operator.ge, operator.gt) else "min"


def rerun_of(state: State, event: Event, load: Callable[[int], Event]) -> Rerun | None:
    """A changed script alone is only work going on: a figure or a number has to differ. A dead end undoes nothing."""
    mine = {metric.label.casefold(): metric for metric in metrics_of(event) if metric.label and metric.steps}
    for path in event.stale:
        for later in map(load, events.next_to_list(state, event, path)):
            pairs = ((mine.get(new.label.casefold()), new) for new in metrics_of(later) if new.steps)
            rerun = Rerun(later, [(old, new) for old, new in pairs if old and _differ(old.steps[-1], new.steps[-1])])
            if path in event.doubted or (rerun.changes and rerun.casts_doubt):
                return rerun
    return None


def _differ(old: Quantity, new: Quantity) -> bool:
    return old.unit == new.unit and old.number != new.number


def read_criteria(state: State, phase: int, load: Callable[[int], Event]) -> list[Criterion]:
    items = phases.items(state, "criterion", phase=phase)
    if not any(item.met for item in items):
        return [Criterion(item.text, False) for item in items]
    ticks = sorted(marks.of_kind(state, kinds.CRITERION_MET), key=lambda mark: mark.key)
    ticked_at = {mark.links.get("item") or mark.fields["text"]: mark.key for mark in ticks}
    latest = [
        (key, load(n))
        for key, n in events.measured_or_failed(state, phase, " ".join(item.text for item in items if item.met))
    ]
    runs = runs_in_sweeps([event for _, event in latest])  # A poor setting among many says nothing against it.
    latest = [(key, event) for key, event in latest if event.id not in runs and not event.dead_end]
    readings = [(key, event, metric) for key, event in latest for metric in metrics_of(event) if metric.steps]
    mended = {task.ref for task in tasks.with_status(state, "done")}
    failures = [
        (key, one) for key, one in latest if one.verdict == "FAIL" and not one.retracted and one.task not in mended
    ]

    def judged(item: phases.Item) -> Criterion:
        ticked = ticked_at.get(item.id) or ticked_at.get(item.text, "")
        if about := [one for one in readings if is_named(one[2].label, item.text)]:
            names = dict.fromkeys(metric.label.casefold() for _, _, metric in about)
            each = (
                _by_reading(item.text, ticked, [one for one in about if one[2].label.casefold() == name])
                for name in names
            )
            return max(each, key=lambda criterion: criterion.doubted)
        later = (event for key, event in failures if key > ticked and _subjects(event.title) & _subjects(item.text))
        return Criterion(item.text, True, bool(failure := next(later, None)), failure)

    return [judged(item) if item.met else Criterion(item.text, False) for item in items]


def _subjects(words: str) -> set[str]:
    """Words that are seldom shared by chance: long ones, abbreviations, and any three Chinese characters."""
    found = re.findall(r"[A-Za-z]{6,}|\b[A-Z]{2,}\b", words, re.ASCII) + re.findall(r"(?=([\u4e00-\u9fff]{3}))", words)
    return set(map(str.casefold, found))


def _by_reading(text: str, ticked: str, readings: list[tuple[str, Event, Metric]]) -> Criterion:
    """By the newest, if that came after the tick. Otherwise by whether any reading bears it out."""
    standing = [one for one in readings if not one[1].retracted]
    if not standing:
        return Criterion(text, True, doubted=True)
    key, event, metric = standing[0]
    if key < ticked:
        holds = any(_is_within(one, text) is not False for _, _, one in standing)
    else:
        holds = event.verdict not in ("WARN", "FAIL") if (within := _is_within(metric, text)) is None else within
    return Criterion(text, True) if holds else Criterion(text, True, True, event, metric)


def _is_within(metric: Metric, criterion: str) -> bool | None:
    """None if it sets no bound in that unit. A fraction and a percentage are near enough to raise a doubt."""
    if not (bound := _bound(criterion, metric.label)):
        return None
    (relation, limit, rest), value = bound, metric.steps[-1]
    unit, is_percent = value.unit[1], rest.startswith("%")
    if is_percent and not unit and 0 <= value.number <= 1:
        return relation(round(value.number * 100, 9), limit)
    if unit == "%" and not is_percent and 0 < limit < 1:
        return relation(round(value.number / 100, 9), limit)
    return (
        relation(value.number, limit)
        if is_percent == (unit == "%") and re.match(rf"{re.escape(unit)}\b|%|$", rest)
        else None
    )


def _bound(criterion: str, name: str) -> tuple[Callable[[float, float], bool], float, str] | None:
    """As in `recall ≥ 0.97` or `p95 under 200 ms`: the relation, the number and what follows it."""
    for relation, words in _RELATIONS.items():
        pattern = rf"(?i)(?<![a-z]){re.escape(name)} ?(?:{words}) ?(\$?-?\d[\d.,]*(?<![.,])(?:[kM]\b)?) ?(.*)"
        if (found := re.search(pattern, criterion)) and (limit := quantity(found[1])):
            return relation, limit.number, found[2]
    return None
