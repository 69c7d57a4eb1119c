"""What can be drawn from metrics and CSV files, as the tables that a draft holds."""

from __future__ import annotations

import re
from collections import defaultdict

from ....core.numbers import rounded
from ....core.records import Record
from ....core.text import Language
from ....journal.event import Event
from ....journal.metrics import Metric
from ..readings import as_plotted, series_among, shortened
from ..sheets import Sheet
from ..slides import Picture, Slide, Span, Table, file_name, phrase
from .text import citation

_MOST_BARS, _MOST_PAIRS, _MOST_POINTS = 12, 4, 24
_TABLE_ROWS, _TABLE_COLUMNS = 9, 6


class Exhibit(Record):
    kind: str
    origin: str = ""  # For the footer.
    tables: tuple[Table, ...] = ()
    pictures: tuple[Picture, ...] = ()
    drawn: tuple[Metric, ...] = ()  # The metrics that it shows.


def from_metrics(metrics: list[Metric], claim: str, say: Language) -> list[Exhibit]:
    """A chart of the changes, then one for each set of readings that can be compared."""
    changes = [metric for metric in metrics if len(metric.steps) > 1]
    alike = defaultdict(list)
    for metric in metrics:
        if metric.steps and not metric.is_change:  # A bar would show only the end of `2 min → 30 s`.
            alike[_measure(metric)].append(metric)
    readings = [_of_readings(group, claim) for group in alike.values() if _comparable(group, _MOST_BARS)]
    return [_of_changes(changes, say), *readings] if changes else readings


def _of_changes(changes: list[Metric], say: Language) -> Exhibit:
    first = changes[0]
    pairs = [one for one in changes if len(one.steps) == 2 and _measure(one) == _measure(first)]
    if first in pairs and _comparable(pairs, _MOST_PAIRS):
        texts = [step.text for step in as_plotted(step for one in pairs for step in one.steps)]
        rows = [[one.label + _spread(one), *texts[2 * place : 2 * place + 2]] for place, one in enumerate(pairs)]
        return Exhibit("chart", tables=(_table([["", say("Before"), say("After")], *rows]),), drawn=tuple(pairs))
    names = [say("Before"), *["→"] * (len(first.steps) - 2), say("After") + _spread(first)]
    rows = [[name, step.text] for name, step in zip(names, as_plotted(first.steps), strict=True)]
    return Exhibit("chart", tables=(_table([["", first.label], *rows], len(rows)),), drawn=(first,))


def _of_readings(metrics: list[Metric], claim: str) -> Exhibit:
    steps = as_plotted(metric.steps[0] for metric in metrics)
    rows = [[metric.label + _spread(metric), step.text] for metric, step in zip(metrics, steps, strict=True)]
    return Exhibit("chart", tables=(_table([["", ""], *rows], _named_in(claim, rows)),), drawn=tuple(metrics))


def _measure(metric: Metric) -> tuple[str, ...]:
    """What says that readings are of one thing: a unit, or else a setting that they vary, as `k=5` and `k=10` do."""
    if any(unit := metric.steps[0].unit):
        return unit
    return (re.sub(r"=[^\s,)]+", "=", metric.label.casefold()),) if "=" in metric.label else ()


def _comparable(metrics: list[Metric], most: int) -> bool:
    """Other bare numbers may each count something different."""
    labels = {metric.label.casefold() for metric in metrics} - {""}
    return 2 <= len(labels) == len(metrics) <= most and bool(_measure(metrics[0]))


def _spread(metric: Metric) -> str:
    """A bar shows only the value, so this goes with its name."""
    if metric.interval:
        return " ({}–{})".format(*map(rounded, metric.interval))
    return "" if metric.sd is None else f" (± {rounded(metric.sd)})"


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
    name, columns = file_name(sheet.path), len(sheet.rows[0])
    shown = sheet.rows if sheet.chart else sheet.rows[: _TABLE_ROWS + 1]
    rows = list(map(list, zip(*map(shortened, zip(*shown, strict=True)), strict=True)))
    if sheet.chart:
        return Exhibit(sheet.chart, name, (_table(rows, _named_in(claim, [row[:1] for row in rows[1:]])),))
    parts = [name]
    if sheet.length > _TABLE_ROWS:
        parts.append(say("{shown} of {count} rows", shown=_TABLE_ROWS, count=f"{sheet.length:,}"))
    if columns > _TABLE_COLUMNS:
        parts.append(say("{shown} of {count} columns", shown=_TABLE_COLUMNS, count=columns))
    return Exhibit("table", " · ".join(parts), (_table([row[:_TABLE_COLUMNS] for row in rows]),))


def trend(events: list[Event], say: Language) -> Slide | None:
    """The reading that most events give, once each, under one name and in one unit."""
    readings = ([(event, one) for event, one in series if len(one.steps) == 1] for series in series_among(events))
    series = max(readings, key=len, default=[])[-_MOST_POINTS:]
    values = as_plotted(metric.steps[0] for _, metric in series)
    if len(series) < 3 or len({value.number for value in values}) == 1:
        return None
    label, measured = series[0][1].label, [event for event, _ in series]
    title = say("{metric} went from {first} to {last}", metric=label, first=values[0].text, last=values[-1].text)
    points = ([f"#{event.ref}", value.text] for event, value in zip(measured, values, strict=True))
    rows, cited = [[say("Event"), label], *points], citation(measured, say)
    return Slide(
        "line", phrase(title), tables=(_table(rows),), kicker=phrase(say("Trend")), footer=cited, notes=(cited,)
    )


def _table(rows: list[list[str]], stressed: int = 0) -> Table:
    return tuple(
        ((Span(row[0], bold=True),) if 0 < number == stressed else phrase(row[0]), *map(phrase, row[1:]))
        for number, row in enumerate(rows)
    )
