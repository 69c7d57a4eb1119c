"""An event's metrics as the deck and the report show them. `journal/metrics.py` does the reading."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...core.numbers import rounded, with_short_numbers
from ...journal.event import Event
from ...journal.metrics import Metric, Quantity, quantity, read_metrics
from .sweeps import runs_in_sweeps

Series = list[tuple[Event, Metric]]

_LARGEST = 1e100  # Sums and axes of larger numbers may overflow.
_NUMBER = re.compile(r"(?<![\w#.])-?\d+(?:,\d{3})*(?:\.\d+)?", re.ASCII)


def shortened(texts: Sequence[str]) -> list[str]:
    """With their long fractions rounded alike, so that those that differ still look different."""
    return with_short_numbers("\0".join(texts)).split("\0") if texts else []


def metrics_of(event: Event) -> list[Metric]:
    """Rounded after they are read: `1.2341234 → 980` is plain, and `1.234 → 980` is not."""
    metrics = read_metrics(event.metrics.replace("\0", ""))[0]
    values = shortened([re.sub(" ?(?:-+>|=>) ?", " → ", metric.value) for metric in metrics])
    return [metric._replace(value=value) for metric, value in zip(metrics, values, strict=True)]


def is_named(name: str, words: str) -> bool:
    """As a whole word, where the script has words."""
    name, words = name.casefold(), words.casefold()
    return bool(name and name in words and re.search(rf"(?<![a-z0-9]){re.escape(name)}s?(?![a-z0-9])", words))


def numbers_in(words: str) -> list[str]:
    return [found.replace(",", "") for found in _NUMBER.findall(words)]


def is_quoted(number: float, quotes: Iterable[str]) -> bool:
    """Whether one of these gives it. A fraction of two places or more may have been rounded."""
    written = ((float(quote), len(quote.partition(".")[2])) for quote in quotes)
    return any(quoted == (round(number, places) if places > 1 else number) for quoted, places in written)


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


def spread_text(metric: Metric) -> str:
    """What follows its value in a chart's table."""
    if metric.interval:
        return " ({}–{})".format(*map(rounded, metric.interval))
    return "" if metric.sd is None else f" ± {rounded(metric.sd)}"


def reading_in(cell: str) -> Metric | None:
    """A cell that can be plotted: one number, perhaps with a spread or an interval."""
    if plain := quantity(cell):
        return Metric("", cell, (plain,)) if abs(plain.number) < _LARGEST else None
    if not any(sign in cell for sign in "±/(["):
        return None
    match read_metrics(f"cell: {cell}"):
        case [metric], [] if metric.label == "cell" and len(metric.steps) == 1 and spread_text(metric):
            numbers = (metric.steps[0].number, metric.sd or 0, *(metric.interval or ()))
            return metric if max(map(abs, numbers)) < _LARGEST else None
    return None


def series_among(events: list[Event]) -> list[Series]:
    """The readings of each name and unit over time, the most measured first.

    Events that try different settings are left out, since their order says nothing. So are dead ends.
    """
    runs = runs_in_sweeps(events)
    found: dict[tuple[str, tuple[str, str]], Series] = {}
    for event in events:
        if event.values and event.id not in runs and not event.dead_end:
            for key, metric in _named(event):
                found.setdefault(key, []).append((event, metric))
    return sorted(filter(None, map(_at_one_setting, found.values())), key=lambda series: -len(series))


def _at_one_setting(series: Series) -> Series:
    """A run with a takeaway or a cause is in no sweep, and still differs from the others by what was set."""
    settings = [
        repr(
            event.params or re.findall(r"\w ?= ?([^\s,，、]+)", event.title) or ("sweep" in event.tags and event.title)
        )
        for event, _ in series
    ]
    [(usual, _)] = Counter(settings).most_common(1)
    return [reading for reading, setting in zip(series, settings, strict=True) if setting == usual]


def _named(event: Event) -> Iterator[tuple[tuple[str, tuple[str, str]], Metric]]:
    """Twice in one event, a label names two things, and so neither."""
    metrics = [metric for metric in read_metrics(event.metrics)[0] if metric.label and metric.steps]
    keys = [(metric.label.casefold(), metric.steps[-1].unit) for metric in metrics]
    uses = Counter(keys)
    return ((key, metric) for key, metric in zip(keys, metrics, strict=True) if uses[key] == 1)
