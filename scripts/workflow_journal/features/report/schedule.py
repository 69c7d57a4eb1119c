"""The schedule as a Gantt chart. It never runs the solver, and never shows a plan for tasks that have changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.errors import BadInput
from ...core.records import Json
from ...core.text import clip
from ...store.cache import State
from ...store.project import Project
from ..schedule import plans as schedule
from ..schedule.model import DEFAULT_MINUTES

if TYPE_CHECKING:
    from .sections import Bar, Gantt


def gantt_section(project: Project, state: State) -> Gantt | None:
    """Only for those who plan: they ran `schedule`, or gave a task an estimate."""
    say, tasks, run = project.say, schedule.open_tasks(state), schedule.last_run(project)
    if not tasks or not (run or any("minutes" in task for task in tasks)):
        return None
    notes = []
    if schedule.still_fits(project, run, tasks):
        found = run["found"]
    else:
        notes += [say("The tasks or the agents have changed since the last schedule.")] if run else []
        try:
            found = schedule.quick(project, tasks, run.get("alike"))
        except BadInput:
            notes.append(say("No draft could be made here. Run workflow schedule, then build the report again."))
            return {"title": say("Schedule"), "note": " ".join(notes), "bars": []}
        notes.append(say("This is a quick draft. For the shortest plan, run workflow schedule."))
    notes.append(say("In hours from now ({outcome}).", outcome=schedule.outcome(found, say)))
    if found["defaulted"]:
        refs = clip(", ".join(found["defaulted"]), 200)
        notes.append(say("No estimate, so {minutes} minutes each: {tasks}.", minutes=DEFAULT_MINUTES, tasks=refs))
    if found["unplanned"]:
        reasons = clip(", ".join("{ref} ({reason})".format(**one) for one in found["unplanned"]), 400)
        notes.append(say("Not planned: {tasks}.", tasks=reasons))
    return {"title": say("Schedule"), "note": " ".join(notes), "bars": [_bar(slot) for slot in found["plan"]]}


def _bar(slot: Json) -> Bar:
    return {
        "lane": slot["agent"],
        "label": f"{slot['ref']} {slot['title']}",
        "start": round(slot["start"] / 60, 2),
        "end": round(slot["end"] / 60, 2),
        "critical": slot["critical"],
    }
