"""What the brief says of a sweep."""

from __future__ import annotations

from ...core.numbers import digits_apart
from ...core.records import Json
from ...core.text import clip
from ...events.model import event_row
from ...events.stale import Freshness
from ...journal.event import Event
from ...store.cache import State
from ...store.index import sweep_topic
from ...store.project import Project
from . import model
from .ranking import directions, known_direction, leading_name, rank, settings_of
from .table import reading_text, refs_of, setting_text


def sweep_summary(project: Project, state: State, fresh: Freshness, last: Event) -> tuple[Event, Json] | None:
    """The run that stands for the sweep, and the facts about it. None for a run that has no others."""
    topic = sweep_topic(last.phase, last.sweep)
    key = f"{model.journal_version(state)} {directions(project)}"
    known: Json = project.memo.kept("sweeps", key) or {}
    if topic not in known:  # Kept, so that only the first brief after a write ranks the runs.
        known[topic] = _summary(project, state, topic)
        project.memo.put("sweeps", key, known)
    summary = dict(known[topic])
    if summary["runs"] < 2:
        return None
    leaders = [fresh.event(event_row(state, ref)) for ref in summary.pop("leaders")] or [last]
    about = {"name": last.sweep, "ref": leaders[0].ref, "setting": clip(setting_text(leaders) or leaders[0].title, 60)}
    return leaders[0], {**about, **summary, "stale": bool(leaders[0].doubted)}


def _summary(project: Project, state: State, topic: str) -> Json:
    runs = model.runs(state, [("sweep", [topic])])
    told = known_direction(project, runs)
    name = told[0] if told else leading_name(runs)
    settings = settings_of(state, runs, name)
    ranking = rank(settings, name, told[1] if told else "max")
    summary: Json = {"runs": len(runs), "failed": sum(run.verdict == "FAIL" for run in runs), "leaders": []}
    if ranking.ranked:
        (leader, reading), (last, lowest) = ranking.ranked[0], ranking.ranked[-1]
        digits = digits_apart(one.mean for _, one in (*ranking.ranked[:2], ranking.ranked[-1]))
        summary |= {"by": name, "value": reading_text(reading, digits), "leaders": [run.ref for run in leader.runs[:2]]}
        summary["leading"] = refs_of(leader, most=2)
        if told:
            summary["within_spread"] = ranking.is_within_spread or bool(leader.lost)
        elif last is not leader:
            summary |= {"lowest": reading_text(lowest, digits), "trailing": refs_of(last, most=2)}
    return summary
