"""Runs that try different settings, ranked as `compare` ranks them."""

from __future__ import annotations

from collections.abc import Mapping

from ...core.records import Record
from ...events.model import row_of
from ...journal.event import Event
from ...store.cache import State
from ..experiments.model import Run, runs_at
from ..experiments.ranking import Ranking, names_in, rank, settings_of


class Sweep(Record):
    runs: dict[str, Event]  # By their refs, oldest first.
    names: list[str]  # Of the runs' values. They are ranked by the first.
    has_direction: bool  # Without one, the highest is first, and none is best.
    ranking: Ranking


def sweeps_among(events: list[Event]) -> list[list[Event]]:
    """One run that is repeated as it was tries no settings, and so is no sweep."""
    groups: dict[tuple[int, str], list[Event]] = {}
    for event in events:
        if event.sweep:
            groups.setdefault((event.phase, event.sweep), []).append(event)
    return [runs for runs in groups.values() if any(_tried(run) != _tried(runs[0]) for run in runs)]


def _tried(run: Event) -> tuple[object, ...]:
    return run.title, run.params, run.command


def read_sweep(state: State, events: list[Event], directions: Mapping[str, str]) -> Sweep:
    by_ref = {event.ref: event for event in events}
    stored = runs_at(state, [row_of(state, event.id) for event in events])
    runs = [run._replace(values=by_ref[run.ref].values) for run in stored]  # The events' own are masked.
    names = _value_names([run for run in runs if run.verdict != "FAIL"], directions)
    first = names[0] if names else ""
    better = directions.get(first.casefold())
    return Sweep(by_ref, names, bool(better), rank(settings_of(state, runs, first), first, better or "max"))


def _value_names(runs: list[Run], directions: Mapping[str, str]) -> list[str]:
    """Those with a known direction lead, then those that vary, then those that most runs give."""
    preferred = {name: place for place, name in enumerate(directions)}

    def precedence(name: str) -> tuple[int, bool]:
        numbers = {value["value"] for run in runs if (value := run.value(name))}
        return preferred.get(name.casefold(), len(preferred)), len(numbers) == 1

    return sorted(names_in(runs).values(), key=precedence)
