"""Runs that try different settings, ranked as `compare` ranks them."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ...core.records import Record
from ...events.model import row_of
from ...journal.event import Event
from ...store.cache import State
from ..experiments.model import runs_at
from ..experiments.ranking import Ranking, leading_name, names_in, rank, settings_of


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


def runs_in_sweeps(events: list[Event]) -> set[str]:
    return {run.id for sweep in sweeps_among(events) for run in sweep}


def _tried(run: Event) -> tuple[object, ...]:
    return run.title, run.params, run.command


def read_sweep(state: State, events: list[Event], told: Mapping[str, str], implied: Callable[[str], str]) -> Sweep:
    """Which way is better is what `compare` was `told`, or else what a criterion has `implied`."""
    by_ref = {event.ref: event for event in events}
    stored = runs_at(state, [row_of(state, event.id) for event in events])
    runs = [run._replace(values=by_ref[run.ref].values) for run in stored]  # The events' own are masked.
    finished = [run for run in runs if run.verdict != "FAIL"]
    names = names_in(finished)
    known = [*told.items(), *((name, implied(name)) for name in names)]
    ways = ((names[name], better) for name, better in known if better and name in names)
    first, better = next(ways, None) or (leading_name(finished), "")
    ordered = sorted(names.values(), key=lambda name: name != first)
    return Sweep(by_ref, ordered, bool(better), rank(settings_of(state, runs, first), first, better or "max"))
