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
    guests: set[str]  # The refs of those of its runs that have words, and so a slide, of their own.
    is_comparison: bool  # Its events give no settings, so they may be steps of the work, and none is best.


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
        if is_only_readings(event) and not event.sweep and len(event.title) <= _LONGEST_NAME:
            measures = tuple((name.casefold(), value["unit"]) for name, value in event.values.items())
            alike.setdefault((event.phase, measures), []).append(event)
    compared = (group for group in alike.values() if len(group) > 2 and not is_repeated(group))
    names = {event.id: ", ".join(group[0].values) for group in compared for event in group}
    return [event._replace(sweep=names[event.id]) if event.id in names else event for event in events]


def is_only_readings(event: Event) -> bool:
    """Whether a point or a bar can say all that it does."""
    words = event.slides or event.cause or event.action or event.phenomenon or event.verify or event.body
    has_more = words or event.artifacts or event.supersedes or event.verdict in ("WARN", "FAIL")
    return bool(event.values) and not has_more and not any("before" in value for value in event.values.values())


def is_repeated(events: Iterable[Event]) -> bool:
    """Whether their titles say that one thing was done again: they differ at most in a date or a count of turns."""
    return len({_TURN.sub("", event.title).strip().casefold() for event in events}) == 1


def runs_in_sweeps(events: list[Event]) -> set[str]:
    return {run.id for sweep in sweeps_among(events) for run in sweep}


def _tried(run: Event) -> tuple[object, ...]:
    return run.title, run.params, run.command


def read_sweep(
    state: State, own: list[Event], others: list[Event], told: Mapping[str, str], implied: Callable[[str], str]
) -> Sweep:
    """Which way is better is what `compare` was `told`, or else what a criterion has `implied`.

    One of the `others` that tried a further value of the same parameters is ranked too: it is often the winner.
    """
    tried, sample = {repr(run.params) for run in own}, own[0]
    alike = (one for one in others if one.phase == sample.phase and one.params.keys() == sample.params.keys())
    guests = [one for one in alike if repr(one.params) not in tried and one.values.keys() & sample.values.keys()]
    by_ref = {event.ref: event for event in (*own, *guests)}
    stored = runs_at(state, [row_of(state, event.id) for event in by_ref.values()])
    is_comparison = not any(run.sweep for run in stored)
    runs = [run._replace(values=by_ref[run.ref].values) for run in stored]  # The events' own are masked.
    finished = [run for run in runs if run.verdict != "FAIL"]
    names = names_in(finished or runs)
    known = [] if is_comparison else [*told.items(), *((name, implied(name)) for name in names)]
    ways = ((names[name], better) for name, better in known if better and name in names)
    first, better = next(ways, None) or (leading_name(finished), "")
    ordered = sorted(names.values(), key=lambda name: name != first)
    ranking = rank(settings_of(state, runs, first), first, better or "max")
    return Sweep(by_ref, ordered, bool(better), ranking, {guest.ref for guest in guests}, is_comparison)
