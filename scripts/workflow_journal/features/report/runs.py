"""The tables of runs. Their rows, columns and conclusions are those of `compare`."""

from __future__ import annotations

from collections.abc import Mapping

from ...core.records import Json
from ...events.numbers import listed
from ...journal.event import Event
from ...store.cache import State
from ...store.project import Project
from ..experiments import model
from ..experiments.comparison import compared, relevant_to, sweeps_or_all
from ..experiments.conclusion import conclusion, failures
from ..experiments.model import Run
from ..experiments.ranking import known_direction
from ..experiments.table import Column, columns, remark

_MOST_COLUMNS = 20  # Of values, and again of parameters. A page scrolls sideways, where a terminal does not.


def run_tables(project: Project, state: State, events: Mapping[int, Event], start: str | None) -> list[Json]:
    """One of all the runs, then one of each sweep if there are several. `events` are masked, and by their rows."""
    runs = sweeps_or_all([run._replace(values=events[run.n].values) for run in model.runs(state, [], start)])
    if not _have_common_ground(runs):
        return []
    sweeps: dict[tuple[str, int], list[Run]] = {}
    for run in runs:
        sweeps.setdefault((run.sweep, events[run.n].phase), []).append(run)
    groups = {project.say("All"): runs}
    for (sweep, phase), own in sweeps.items():
        if sweep and 1 < len(own) < len(runs):
            groups[f"{sweep} · {project.say('Phase {number}', number=phase)}"] = own
    return [{"title": title, **_table(project, state, own, events)} for title, own in groups.items()]


def _have_common_ground(runs: list[Run]) -> bool:
    """Events that are no runs, and share no number, would make a table with one cell to a column."""
    names = [name.casefold() for run in runs for name in run.values]
    return any(run.sweep for run in runs) or len(set(names)) < len(names)


def _table(project: Project, state: State, runs: list[Run], events: Mapping[int, Event]) -> Json:
    say, (name, better) = project.say, known_direction(project, runs) or ("", "")
    comparison = compared(state, relevant_to(name, runs), name, better, _MOST_COLUMNS)
    rows = [(setting, [events[run.n] for run in setting.runs]) for setting in comparison.shown()]
    shown, unshown = columns(comparison, rows, say, _MOST_COLUMNS)
    notes = conclusion(comparison.ranking, rows, say) if comparison.ranking else []
    if comparison.extremes:
        notes.append(say("▲ highest, ▼ lowest. None is called best, since no one has said which way is better."))
        notes.append(
            say("To rank them, run `workflow compare --max NAME` or `--min NAME`, and build the report again.")
        )
    notes += failures(comparison.settings, say)
    if unshown:
        notes.append(say("Not shown, but in `workflow compare --csv`: {names}", names=listed(unshown, say)))
    return {
        "refs": [[event.ref for event in members] for _, members in rows],
        "columns": list(map(_column, shown)),
        "remarks": [remark(setting, members, say) for setting, members in rows],
        "leads": bool(comparison.ranking and comparison.ranking.ranked),  # Whether the first row is the best.
        "notes": [note.strip() for note in notes],
    }


def _column(column: Column) -> Json:
    """Text is given whole. Numbers are sorted by `keys`, since their cells are rounded."""
    heading, cells, exact = column
    whole = [value if isinstance(value, str) else cell for cell, value in zip(cells, exact, strict=True)]
    if all(isinstance(value, str) for value in exact):
        return {"heading": heading, "cells": whole}
    keys = [
        value if value is None or type(value) in (int, float) else cell
        for cell, value in zip(whole, exact, strict=True)
    ]
    return {"heading": heading, "cells": whole, "keys": keys}
