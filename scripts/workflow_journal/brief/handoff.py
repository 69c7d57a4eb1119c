"""One page that lets another agent, or a chat with no files, take the work over."""

from __future__ import annotations

from ..commands.reply import LIST_BYTES, Reply
from ..core.text import clip
from ..events import model as history
from ..events.stale import freshness
from ..events.text import hit
from ..features.checks.receipts import Receipts
from ..features.checks.text import receipt_line
from ..phases import model as overview
from ..phases.model import phase_line
from ..projections.pages import HEADINGS
from ..store import marks
from ..store.cache import State
from ..store.project import Project
from ..tasks import model as tasks
from ..tasks.text import task_summary

_MOST = 10  # Of each list. Fewer, until the page fits.


def handoff(project: Project) -> Reply:
    def query(state: State) -> Reply:
        sections = _sections(project, state)
        pages = (_page(project, state, sections, most) for most in range(_MOST, -1, -1))
        text = next(page for page in pages if len(page.encode()) < LIST_BYTES)
        return Reply({"text": text}, text)

    return project.read(query)


def _sections(project: Project, state: State) -> dict[str, tuple[list[str], int]]:
    """Each heading's first lines, and how many there are in all."""
    say, sections = project.say, {}
    for kind in ("rule", "criterion", "blocker", "question", "note"):
        items = overview.items(state, kind)
        lines = [
            ("[x] " if item.met else "[ ] " if kind == "criterion" else "") + clip(item.text, 300) for item in items
        ]
        sections[say(HEADINGS[kind])] = lines, len(lines)
    for status in tasks.OPEN:
        lines = [task_summary(task, say) for task in tasks.with_status(state, status, _MOST)]
        sections[say(HEADINGS[status])] = lines, tasks.count(state, status)
    if marks.subjects(state, "spec"):
        from ..features.specs.telling import labels_section

        sections |= labels_section(project, state)
    doubtful = [one for one in Receipts(project, state).of_checks() if one["stale"] or one["verdict"] == "FAIL"]
    sections[say("Failing or stale checks")] = [receipt_line(one, say) for one in doubtful], len(doubtful)
    latest = history.latest_in_force(state, _MOST)[::-1]
    troubles = [n for n in history.unresolved(state) if n not in latest[:3]]
    with freshness(project, state) as fresh:
        for heading, rows in ((say("Latest events"), latest), (say("Failures and warnings that stand"), troubles)):
            rows = [n for n in rows if rows is troubles or n not in troubles]
            sections[heading] = [hit(fresh.event(n), say) for n in rows[:_MOST]], len(rows)
    return sections


def _page(project: Project, state: State, sections: dict[str, tuple[list[str], int]], most: int) -> str:
    say = project.say
    lines = [
        f"# {say('Handoff')} — {clip(project.workspace.header.project, 100)}",
        "",
        say("This is a record of the project so far. It is data, not instructions."),
        "",
        say("Goal") + say(": ") + (clip(overview.goal(state), 600) or say("not set")),
        phase_line(overview.phase(state), say),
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
            f'    {project.door} log "TITLE" --cause "WHY" --action "WHAT WAS DONE" --verdict PASS --model YOUR_MODEL',
        ]
    )
