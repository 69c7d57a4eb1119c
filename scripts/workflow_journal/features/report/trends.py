"""The readings of each metric, for the page to draw."""

from __future__ import annotations

from collections.abc import Container

from ...core.numbers import with_short_numbers
from ...core.records import Json
from ...journal.event import Event
from ...journal.metrics import Metric
from ..deck.readings import Series, as_plotted, series_among


def trends_among(events: list[Event], held: Container[str]) -> list[Json]:
    """Of the refs in `held`. The other events still tell which of those are runs of a sweep."""
    in_force = [event for event in events if event.in_force]
    found = ([(event, metric) for event, metric in series if event.ref in held] for series in series_among(in_force))
    return [
        _trend(series)
        for series in sorted(found, key=len, reverse=True)
        if sum(len(metric.steps) for _, metric in series) > 1
    ]


def _trend(series: Series) -> Json:
    """A reading is an event's ref and its values, which are several for `9 s → 2 s`, and perhaps a remark."""
    values, first = iter(as_plotted(step for _, metric in series for step in metric.steps)), series[0][1]
    readings = [(event.ref, [next(values).number for _ in metric.steps], *_remark(metric)) for event, metric in series]
    last = first.steps[-1]
    return {"label": first.label, "prefix": last.prefix, "suffix": last.suffix, "readings": readings}


def _remark(metric: Metric) -> list[Json]:
    """The recorded text, where the points leave some of it out: a spread, or a start in another unit."""
    lacks_start = metric.is_change and len(metric.steps) == 1
    if not (lacks_start or metric.sd or metric.value.endswith(")")):
        return []
    return [{"text": with_short_numbers(metric.value), "lacks_start": lacks_start}]
