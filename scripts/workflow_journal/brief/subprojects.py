"""Where each sub-project stands, for its parent's views."""

from __future__ import annotations

import os

from ..commands.operation import operation
from ..commands.options import ALL
from ..commands.reply import TIME, Reply, Shape, View, bounded, listing
from ..core.errors import WorkflowError
from ..core.files import names_in, signature
from ..core.records import Json
from ..core.text import Language, Message, clip
from ..events import model as events
from ..phases import model as phases
from ..store.cache import State
from ..store.project import Project
from ..tasks import model as tasks
from ..workspace.layout import JOURNAL, PARTS

_WATCHED = (JOURNAL, "TASKS.md", "CHECKPOINT.md", "experiments")


_SUBPROJECT = Shape(
    {
        "name": str,
        "phase": int,
        "phase_name": str,
        "events": int,
        "open_tasks": int,
        "blockers": [str],
        "failures": int,
        "latest": ({"ref": str, "title": str, "verdict": {"PASS", "WARN", "FAIL", None}, "slides": [str]}, None),
        "updated": (TIME, None),
    },
    "subproject",
)


@operation("projects", "Show where each sub-project stands", ALL, answer=bounded({"projects": [_SUBPROJECT]}))
def projects(project: Project, view: View) -> Reply:
    return listing(view, "projects", rollup(project), lambda part: subproject_line(part, project.say))


def subproject_line(part: Json, say: Language) -> str:
    """Trouble first, because a long line is cut from its end."""
    blocker = part["blockers"] and say("Blocker") + say(": ") + clip(part["blockers"][0], 100)
    failures = part["failures"] and f"{part['failures']} FAIL"
    open_tasks = say("{count} open tasks", count=part["open_tasks"])
    latest = part["latest"] and f"{part['name']}#{part['latest']['ref']} {clip(part['latest']['title'], 100)}"
    phase = say("Phase {number}", number=part["phase"])
    return f"{part['name']}{say(': ')}" + "; ".join(filter(None, (blocker, failures, phase, open_tasks, latest)))


def rollup(project: Project) -> list[Json]:
    """Those in trouble first, then the most recently active. Only one whose files have changed is opened."""
    if not project.subprojects:
        return []
    known: dict[str, list[Json]] = project.memo.get("rollup", "", dict)
    now: dict[str, list[Json]] = {}
    for path, folder in project.subprojects.items():
        at = os.path.join(project.workspace.root, folder)
        shared = [f"{PARTS}/{name}" for name in names_in(os.path.join(at, PARTS))]
        files = {name: signature(os.path.join(at, name)) for name in (*_WATCHED, *shared)}
        if known.get(path, [None])[0] == files:
            now[path] = known[path]
            continue
        try:
            with project.subproject(path) as other:
                now[path] = [files, {"name": path, **other.read(_summary)}]
        except WorkflowError as error:
            project.notify(Message("the sub-project {path} could not be read: {error}", path=path, error=error))
    if now != known:
        project.memo.put("rollup", "", now)
    recent = sorted((summary for _, summary in now.values()), key=lambda one: one["updated"] or "", reverse=True)
    return sorted(recent, key=lambda one: (not one["blockers"], not one["failures"]))


def rollup_table(project: Project) -> list[list[str]]:
    """The header, then a row for each. Empty if there is none."""
    say = project.say

    def row(part: Json) -> list[str]:
        latest = part["latest"] and (part["latest"]["slides"] or [part["latest"]["title"]])[0]
        trouble = [*part["blockers"][:1], *([f"{part['failures']} FAIL"] if part["failures"] else [])]
        phase = part["phase_name"] or str(part["phase"])
        return [
            part["name"],
            phase,
            str(part["open_tasks"]),
            latest or "",
            f"× {'; '.join(trouble)}" if trouble else "",
        ]

    header = [say("Sub-project"), say("Phase"), say("Open tasks"), say("Latest"), say("Trouble")]
    return [header, *map(row, rollup(project))] if project.subprojects else []


def _summary(state: State) -> Json:
    phase, latest = phases.phase(state), [events.event(state, n) for n in events.latest_in_force(state, 1)[-1:]]
    return {
        "phase": phase.number,
        "phase_name": phase.name,
        "events": state.last_number("events"),
        "open_tasks": state.open_task_count(),
        "blockers": phases.texts(state, "blocker", 3) + [str(one.blocked) for one in tasks.blocked(state, 3)],
        "failures": events.failure_count(state),
        "latest": next(
            ({key: getattr(event, key) for key in ("ref", "title", "verdict", "slides")} for event in latest), None
        ),
        "updated": last.time if (last := state.last_entry()) else None,
    }
