"""What can be drawn from metrics and CSV files, as the tables that a draft holds."""

from __future__ import annotations

import re
from collections import defaultdict

from ....core.records import Record
from ....core.text import Language
from ....journal.event import Event
from ..metrics import Metric, Quantity, read_metrics
from ..sheets import Sheet
from ..slides import Picture, Slide, Span, Table, file_name, phrase
from .text import citation

_MOST_BARS, _MOST_POINTS = 8, 24
_TABLE_ROWS, _TABLE_COLUMNS = 9, 6


class Exhibit(Record):
    kind: str
    origin: str = ""  # For the footer.
    tables: tuple[Table, ...] = ()
    pictures: tuple[Picture, ...] = ()
    drawn: tuple[Metric, ...] = ()  # The metrics that it shows.


def from_metrics(metrics: list[Metric], claim: str, say: Language) -> Exhibit | None:
    """Changes in one unit, else readings in one unit. Bare numbers may each count something different."""
    changes = [metric for metric in metrics if len(metric.steps) > 1]
    pairs = [one for one in changes if len(one.steps) == 2 and one.steps[0].unit == changes[0].steps[0].unit]
    if changes and changes[0] in pairs and _comparable(pairs, _MOST_BARS // 2):
        rows = [[one.label, *(step.text for step in one.steps)] for one in pairs]
        return Exhibit("chart", tables=(_table([["", say("Before"), say("After")], *rows]),), drawn=tuple(pairs))
    if changes:
        change = changes[0]
        names = [say("Before"), *["→"] * (len(change.steps) - 2), say("After")]
        rows = [[name, step.text] for name, step in zip(names, change.steps, strict=True)]
        return Exhibit("chart", tables=(_table([["", change.label], *rows], len(rows)),), drawn=(change,))
    by_unit = defaultdict(list)
    for metric in metrics:
        if metric.steps:
            by_unit[metric.steps[0].unit].append(metric)
    for alike in by_unit.values():
        if _comparable(alike, _MOST_BARS):
            rows = [[metric.label, metric.steps[0].text] for metric in alike]
            return Exhibit("chart", tables=(_table([["", ""], *rows], _named_in(claim, rows)),), drawn=tuple(alike))
    return None


def _comparable(metrics: list[Metric], most: int) -> bool:
    labels = {metric.label for metric in metrics} - {""}
    return 2 <= len(labels) == len(metrics) <= most and any(metrics[0].steps[0].unit)


def _named_in(claim: str, rows: list[list[str]]) -> int:
    """The row to stress, counted from 1: the last whose value the claim gives, else the first that it names."""
    values = [(claim.rfind(f" {row[-1]}"), number) for number, row in enumerate(rows, 1) if f" {row[-1]}" in claim]
    names = [
        (claim.lower().find(re.split(r" ?[(（]", row[0])[0].lower()), number)
        for number, row in enumerate(rows, 1)
        if not row[0].isdigit()
    ]
    return max(values)[1] if values else min((name for name in names if name[0] >= 0), default=(0, 0))[1]


def from_sheet(sheet: Sheet, claim: str, say: Language) -> Exhibit:
    name = file_name(sheet.path)
    if sheet.chart:
        return Exhibit(sheet.chart, name, (_table(sheet.rows, _named_in(claim, [row[:1] for row in sheet.rows[1:]])),))
    rows, columns = sheet.rows[: _TABLE_ROWS + 1], len(sheet.rows[0])
    parts = [name]
    if sheet.length > _TABLE_ROWS:
        parts.append(say("{shown} of {count} rows", shown=_TABLE_ROWS, count=f"{sheet.length:,}"))
    if columns > _TABLE_COLUMNS:
        parts.append(say("{shown} of {count} columns", shown=_TABLE_COLUMNS, count=columns))
    return Exhibit("table", " · ".join(parts), (_table([row[:_TABLE_COLUMNS] for row in rows]),))


def trend(events: list[Event], say: Language) -> Slide | None:
    """The reading that most events give, once each, under one name and in one unit."""
    readings: dict[tuple[str, tuple[str, str]], list[tuple[Event, Quantity]]] = defaultdict(list)
    for event in events:
        metrics = [metric for metric in read_metrics(event.metrics)[0] if metric.label and len(metric.steps) == 1]
        labels = [metric.label for metric in metrics]
        for metric in metrics:
            if labels.count(metric.label) == 1:
                readings[metric.label, metric.steps[0].unit].append((event, metric.steps[0]))
    label, unit = max(readings, key=lambda key: len(readings[key]), default=("", ("", "")))
    points = readings[label, unit][-_MOST_POINTS:]
    if len(points) < 3 or len({value.number for _, value in points}) == 1:
        return None
    title = say("{metric} went from {first} to {last}", metric=label, first=points[0][1].text, last=points[-1][1].text)
    rows = [[say("Event"), label], *([f"#{event.ref}", value.text] for event, value in points)]
    cited = citation([event for event, _ in points], say)
    return Slide(
        "line", phrase(title), tables=(_table(rows),), kicker=phrase(say("Trend")), footer=cited, notes=(cited,)
    )


def _table(rows: list[list[str]], stressed: int = 0) -> Table:
    return tuple(
        ((Span(row[0], bold=True),) if 0 < number == stressed else phrase(row[0]), *map(phrase, row[1:]))
        for number, row in enumerate(rows)
    )
