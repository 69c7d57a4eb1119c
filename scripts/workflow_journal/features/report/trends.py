"""Metrics that recur: the same label in the same unit, from event to event."""

from __future__ import annotations

from collections import Counter

from ...core.records import Json
from ..deck.metrics import read_metrics


def trends(events: list[Json]) -> list[Json]:
    """The most measured first. A reading is an event's ref and its values, which are several for `9 s → 2 s`."""
    found: dict[tuple[str, tuple[str, str]], Json] = {}
    for event in events:
        if "metrics" not in event or event.get("retracted") or event.get("superseded_by"):
            continue
        metrics = [metric for metric in read_metrics(event["metrics"])[0] if metric.label and metric.steps]
        keys = [(metric.label.casefold(), metric.steps[-1].unit) for metric in metrics]
        uses = Counter(keys)
        for key, metric in zip(keys, metrics, strict=True):
            if uses[key] == 1:  # Twice in one event, a label names two things.
                last = metric.steps[-1]
                new = {"label": metric.label, "prefix": last.prefix, "suffix": last.suffix, "readings": []}
                found.setdefault(key, new)["readings"].append((event["ref"], [step.number for step in metric.steps]))
    lines = [trend for trend in found.values() if sum(len(values) for _, values in trend["readings"]) > 1]
    return sorted(lines, key=lambda trend: -len(trend["readings"]))
