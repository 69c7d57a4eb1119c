"""An event's metrics as the deck and the report show them. `journal/metrics.py` does the reading."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...core.numbers import with_short_numbers
from ...journal.event import Event
from ...journal.metrics import Metric, Quantity, quantity, read_metrics
from .sweeps import sweeps_among

Series = list[tuple[Event, Metric]]


def shortened(texts: Sequence[str]) -> list[str]:
    """With their long fractions rounded alike, so that those that differ still look different."""
    return with_short_numbers("\0".join(texts)).split("\0") if texts else []


def metrics_of(event: Event) -> list[Metric]:
    """Rounded after they are read: `1.2341234 → 980` is plain, and `1.234 → 980` is not."""
    metrics = read_metrics(event.metrics.replace("\0", ""))[0]
    values = shortened([metric.value for metric in metrics])
    return [metric._replace(value=value) for metric, value in zip(metrics, values, strict=True)]


def as_plotted(steps: Iterable[Quantity]) -> list[Quantity]:
    """Rounded, each with a text that gives its number without the label: `7B` is a count only after `params`."""
    exact = [
        step._replace(text=f"{step.prefix}{step.number:,}{step.suffix}") if _is_misread_alone(step) else step
        for step in steps
    ]
    texts = shortened([step.text.replace("\0", "") for step in exact])
    return [step if text == step.text else quantity(text) or step for step, text in zip(exact, texts, strict=True)]


def _is_misread_alone(step: Quantity) -> bool:
    alone = quantity(step.text) if step.multiplier or step.number < 0 else step
    return alone is None or alone.number != step.number


def series_among(events: list[Event]) -> list[Series]:
    """The readings of each name and unit over time, the most measured first.

    The runs of a sweep are left out, since their order says nothing.
    """
    runs = {run.id for sweep in sweeps_among(events) for run in sweep}
    found: dict[tuple[str, tuple[str, str]], Series] = {}
    for event in events:
        if event.metrics and event.id not in runs:
            for key, metric in _named(event):
                found.setdefault(key, []).append((event, metric))
    return sorted(found.values(), key=lambda series: -len(series))


def _named(event: Event) -> Iterator[tuple[tuple[str, tuple[str, str]], Metric]]:
    """Twice in one event, a label names two things, and so neither."""
    metrics = [metric for metric in read_metrics(event.metrics)[0] if metric.label and metric.steps]
    keys = [(metric.label.casefold(), metric.steps[-1].unit) for metric in metrics]
    uses = Counter(keys)
    return ((key, metric) for key, metric in zip(keys, metrics, strict=True) if uses[key] == 1)
