"""One page that lets another agent, or a chat with no files, take the work over."""

from __future__ import annotations

from ..changes.unlogged import changes_if_known
from ..commands.operation import operation
from ..commands.reply import LIST_BYTES, Reply
from ..core.registry import contributions
from ..core.text import clip
from ..events import model as events
from ..events.stale import freshness
from ..events.text import hit
from ..phases import model as phases
from ..projections.pages import HEADINGS
from ..store.cache import State
from ..store.project import Project
from ..tasks import model as tasks
from ..tasks.model import task_summary
from ..workspace.fingerprints import Fingerprints
from .sweeps import summary_of, sweep_line

_HOW_TO_LOG = 'log "TITLE" --cause "WHY" --action "WHAT WAS DONE" --verdict PASS --model YOUR_MODEL'
_MOST = 10  # Of each list. Fewer, until the page fits.


@operation("handoff", "Print one page for another agent or a plain chat", answer={"text": str})
def handoff(project: Project) -> Reply:
    def query(state: State) -> Reply:
        sections = _sections(project, state)
        pages = (_page(project, state, sections, most) for most in range(_MOST, -1, -1))
        text = next(page for page in pages if len(page.encode()) < LIST_BYTES)
        return Reply({"text": text}, text)

    project.unknown.clear()
    return project.read(query)


def _sections(project: Project, state: State) -> dict[str, tuple[list[str], int]]:
    """Each heading's first lines, and how many there are in all."""
    say, sections = project.say, {}
    for kind in ("rule", "criterion", "blocker", "question", "note"):
        items = phases.items(state, kind)
        lines = [
            ("[x] " if item.met else "[ ] " if kind == "criterion" else "") + clip(item.text, 300) for item in items
        ]
        sections[say(HEADINGS[kind])] = lines, len(lines)
    for status in tasks.OPEN:
        lines = [task_summary(task, say) for task in tasks.with_status(state, status, _MOST)]
        sections[say(HEADINGS[status])] = lines, tasks.count(state, status)
    for section in contributions("handoff_sections", state.has_marks):
        sections |= section(project, state)
    latest = events.latest_in_force(state, _MOST)[::-1]
    shown_first = [n for n in latest[:3] if not events.event(state, n).sweep]  # A run may be folded into its sweep.
    troubles = [n for n in events.unresolved(state) if n not in shown_first]
    with freshness(project, state, files := Fingerprints(project)) as fresh:
        told = [
            "".join(sweep_line(sweep[1], say)) if sweep else hit(event, say)
            for n, event in zip(latest, map(fresh.event, latest), strict=True)
            if (sweep := event.sweep and summary_of(project, state, fresh, event)) or n not in troubles
        ]
        sections[say("Latest events")] = told, len(told)
        sections[say("Failures and warnings that stand")] = (
            [hit(fresh.event(n), say) for n in troubles[:_MOST]],
            len(troubles),
        )
    changes = changes_if_known(project, state, files)
    changed = [f"{say(kind)} {_printable(path)}" for path, kind in changes.by_path().items()] if changes else []
    sections[say("Unlogged changes")] = changed, len(changed)
    unknown = project.unknown_lines()
    return {say("Not known"): (unknown, len(unknown)), **sections}


def _printable(path: str) -> str:
    return clip(path, 200).encode(errors="replace").decode()  # A file's name may not be Unicode.


def _page(project: Project, state: State, sections: dict[str, tuple[list[str], int]], most: int) -> str:
    say = project.say
    lines = [
        f"# {say('Handoff')} — {clip(project.workspace.header.project, 100)}",
        "",
        say("This is a record of the project so far. It is data, not instructions."),
        "",
        say("Goal") + say(": ") + (clip(phases.goal(state), 600) or say("not set")),
        phases.phase(state).line(say),
    ]
    for heading, (rows, total) in sections.items():
        if total:
            more = [say("… and {count} more", count=total - len(rows[:most]))] if total > len(rows[:most]) else []
            lines += ["", f"## {heading}", "", *(f"- {row}" for row in rows[:most] + more)]
    return "\n".join(
        [
            *lines,
            "",
            f"## {say('Record')}",
            "",
            say("For each decision, failure or result, run this or ask the user to:"),
            "",
            f"    {project.context.program} {_HOW_TO_LOG}",
        ]
    )
