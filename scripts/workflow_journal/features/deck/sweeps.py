"""Runs that try different settings, ranked as `compare` ranks them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from ...core.records import Record
from ...events.model import row_of
from ...journal.event import Event
from ...store.cache import State
from ..experiments.model import runs_at
from ..experiments.ranking import Ranking, leading_name, names_in, rank, settings_of

_LONGEST_NAME = 48
_TURN = re.compile(r"(?i)(?:\b(?:run|try|round|week|day|epoch|v) ?|#|第 ?)\d+|\d+[-/]\d+(?:[-/]\d+)?")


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


def with_comparisons(events: list[Event]) -> list[Event]:
    """Events that only give the same metrics of different things, such as three models, are told as a sweep is."""
    alike: dict[object, list[Event]] = {}
    for event in events:
        has_more = event.sweep or event.slides or event.cause or event.action or event.artifacts or event.supersedes
        is_plain = not has_more and event.verdict in (None, "PASS") and len(event.title) <= _LONGEST_NAME
        if is_plain and event.values and not any("before" in value for value in event.values.values()):
            measures = tuple((name.casefold(), value["unit"]) for name, value in event.values.items())
            alike.setdefault((event.phase, measures), []).append(event)
    compared = (group for group in alike.values() if len(group) > 2 and not is_repeated(group))
    names = {event.id: ", ".join(group[0].values) for group in compared for event in group}
    return [event._replace(sweep=names[event.id]) if event.id in names else event for event in events]


def is_repeated(events: Iterable[Event]) -> bool:
    """Whether their titles say that one thing was done again: they differ at most in a date or a count of turns."""
    return len({_TURN.sub("", event.title).strip().casefold() for event in events}) == 1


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
