"""What can be drawn from metrics, as the tables that a draft holds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from ....core.records import Record
from ....core.text import Language
from ....journal.event import Event
from ....journal.metrics import Metric
from ..readings import as_plotted, is_named, is_quoted, numbers_in, series_among, spread_text
from ..slides import Picture, Slide, Table, bold, phrase
from ..sweeps import is_repeated
from .text import citation, day_of, joined, notes

_MOST_BARS, _MOST_PAIRS, _MOST_POINTS = 12, 4, 24
_MOST_FIGURES, _MOST_ROWS = 4, 9


class Exhibit(Record):
    kind: str
    origin: str = ""  # For the footer: its file, and what it leaves out.
    tables: tuple[Table, ...] = ()
    pictures: tuple[Picture, ...] = ()
    drawn: tuple[Metric, ...] = ()  # The metrics that it shows.
    paths: tuple[str, ...] = ()  # The files that it shows.


def from_metrics(metrics: list[Metric], claim: str, say: Language) -> Iterator[Exhibit]:
    """A chart of the changes, one of each set of readings that can be compared, and a table if there are many."""
    if changes := [metric for metric in metrics if len(metric.steps) > 1]:
        yield _of_changes(changes, say)
    alike = defaultdict(list)
    for metric in metrics:
        if metric.steps and not metric.is_change:  # A bar would show only the end of `2 min → 30 s`.
            alike[_measure(metric)].append(metric)
    for group in sorted(alike.values(), key=len, reverse=True):
        if _comparable(group, _MOST_BARS):
            steps = as_plotted(metric.steps[0] for metric in group)
            rows = [[metric.label, step.text + spread_text(metric)] for metric, step in zip(group, steps, strict=True)]
            yield Exhibit("chart", tables=(table_of([["", ""], *rows], _meant(group, claim)),), drawn=tuple(group))
    if len(named := [metric for metric in metrics if metric.label][:_MOST_ROWS]) > _MOST_FIGURES:
        rows = [[say("Metrics"), ""], *([metric.label, metric.value] for metric in named)]
        yield Exhibit("table", tables=(table_of(rows, _meant(named, claim)),), drawn=tuple(named))


def _of_changes(changes: list[Metric], say: Language) -> Exhibit:
    first = changes[0]
    pairs = [one for one in changes if len(one.steps) == 2 and _measure(one) == _measure(first)]
    if first in pairs and _comparable(pairs, _MOST_PAIRS):
        texts = (step.text for step in as_plotted(step for one in pairs for step in one.steps))
        rows = [[one.label, next(texts), next(texts) + spread_text(one)] for one in pairs]
        return Exhibit("chart", tables=(table_of([["", say("Before"), say("After")], *rows]),), drawn=tuple(pairs))
    names = [say("Before"), *["→"] * (len(first.steps) - 2), say("After")]
    rows = [[name, step.text] for name, step in zip(names, as_plotted(first.steps), strict=True)]
    rows[-1][1] += spread_text(first)
    return Exhibit("chart", tables=(table_of([["", first.label], *rows], [len(rows)]),), drawn=(first,))


def _measure(metric: Metric) -> tuple[str, ...]:
    """What makes readings comparable: a unit, a setting as in `k=5`, a spread, or a last word as in `knn acc`."""
    label = metric.label.casefold()
    if any(unit := metric.steps[0].unit):
        return unit
    if "=" in label:
        return (re.sub(r"=[^\s,)]+", "=", label),)
    if spread_text(metric) and not metric.is_change:
        return (
            "±",
            str(len(f"{abs(metric.steps[0].number) // 1:.0f}")),
        )  # Of like size, or one would flatten the rest.
    return tuple(label.split()[1:][-1:])


def _comparable(metrics: list[Metric], most: int) -> bool:
    """Other bare numbers may each count something different."""
    labels = {metric.label.casefold() for metric in metrics} - {""}
    return 2 <= len(labels) == len(metrics) <= most and bool(_measure(metrics[0]))


def _meant(metrics: list[Metric], claim: str) -> list[int]:
    """The one whose value the claim gives, or else that it names, counted from 1. Of several, none."""
    quotes = numbers_in(claim)
    quoted = [place for place, one in enumerate(metrics, 1) if one.steps and is_quoted(one.steps[-1].number, quotes)]
    found = quoted or [
        place for place, one in enumerate(metrics, 1) if is_named(one.label, claim) and not is_named("vs", claim)
    ]
    return found if len(found) == 1 else []


def trend(events: list[Event], say: Language) -> tuple[Slide | None, list[Event]]:
    """The reading that most events give, once each, under one name and in one unit; and those events."""
    plain = (series for series in series_among(events) if sum(not metric.is_change for _, metric in series) > 2)
    whole = next(plain, [])
    measured, metrics = zip(*whole[-_MOST_POINTS:], strict=True) if whole else ((), ())
    values = as_plotted(metric.steps[-1] for metric in metrics)
    if len(values) < 3 or len({value.number for value in values}) == 1:
        return None, []
    days = list(map(day_of, measured))
    days = days if len({day[:4] for day in days}) > 1 else [day[5:] for day in days]
    is_dated = len(set(days) - {""}) == len(days)
    names = days if is_dated else [f"#{event.ref}" for event in measured]
    cells = (value.text + spread_text(metric) for value, metric in zip(values, metrics, strict=True))
    rows = [[say("Date") if is_dated else say("Event"), metrics[0].label], *map(list, zip(names, cells, strict=True))]
    ends = {"metric": metrics[0].label, "first": values[0].text, "last": values[-1].text}
    if is_repeated(measured):
        title = say("{metric} went from {first} to {last}", **ends)
    elif is_dated and days == sorted(days):  # They may have measured different things, so no change is claimed.
        title = say("{metric} as logged on each day: first {first}, latest {last}", **ends)
    else:
        return None, []
    partial = say("the last {shown} of {count} readings", shown=len(values), count=f"{len(whole):,}")
    footer = joined(phrase(partial if len(values) < len(whole) else ""), citation(list(measured), say))
    slide = Slide("line", phrase(title), (), (), (table_of(rows),), phrase(say("Trend")), footer)
    return slide._replace(notes=notes(list(measured), say), key="trend"), list(measured)


def table_of(rows: list[list[str]], stressed: Collection[int] = ()) -> Table:
    return tuple(
        tuple(bold(phrase(cell)) if number in stressed else phrase(cell) for cell in row)
        for number, row in enumerate(rows)
    )
