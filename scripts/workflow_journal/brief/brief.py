"""What someone needs to resume the work, in at most 1,000 bytes."""

from __future__ import annotations

import os
from collections import Counter

from ..changes import drift
from ..changes.unlogged import changes_if_known
from ..core.records import Json, Record
from ..core.text import clip, one_line
from ..events import model as history
from ..events.stale import RECENT_FILES, freshness
from ..events.text import event_line
from ..phases import model as overview
from ..phases.model import phase_line
from ..store import marks
from ..store.cache import State
from ..store.project import Project
from ..tasks import model as tasks
from ..tasks.text import task_detail, task_line
from .subprojects import subproject_line

BUDGET = 1000
_LINE_BUDGETS = (400, 240, 160, 120)  # Lines are shortened this far before any is dropped.
_CANDIDATES = 12


class _Line(Record):
    rank: int  # The highest goes first.
    command: str  # Shows what this line would have said.
    text: str
    extra: str = ""  # Added where the whole of it fits.


def brief(project: Project, model: str | None = None, agent: str | None = None) -> Json:
    """The facts, and under `text` the brief itself."""

    agent = agent or os.environ.get("WORKFLOW_AGENT")

    def gather(state: State) -> Json:
        phase, compared = overview.phase(state), drift.compare(project, state, model)
        changes = changes_if_known(project, state)
        with freshness(project, state) as fresh:
            events = [fresh.event(n) for n in history.latest_in_force(state, 3)]
            stale = fresh.results(also=(changes.modified + changes.deleted)[:RECENT_FILES])
        facts = {
            "project": project.workspace.header.project,
            "phase": phase["number"],
            "phase_name": phase["name"],
            "goal": overview.goal(state),
            "rules": overview.texts(state, "rule"),
            "criteria": [item.text for item in overview.items(state, "criterion") if not item.met],
            "blockers": overview.texts(state, "blocker")
            + [f"{one['ref']} {one['blocked']}" for one in tasks.blocked(state, 3)],
            "tasks": _in_progress(project, state) + tasks.ready(state, 3),
            "events": events,
            "drift": compared["drift"],
            "changes": len(changes.by_path()),
            "changed_files": list(changes.by_path())[:3],
            "mail": overview.mail(state, agent),
            "subprojects": _subprojects(project),
            "stage": _stage(project, state),
            "checks": _checks_in_doubt(project, state),
            "stale": [{"ref": ref, "files": files} for ref, files in stale.items()],
        }
        lines = _lines(project, facts, compared)
        unlisted = Counter({kind: len(overview.items(state, kind)) for kind in ("question", "note")})
        unlisted["task list"] = sum(tasks.count(state, status) for status in tasks.OPEN) - len(facts["tasks"])
        if facts["changes"] > 3:
            unlisted["changes"] = facts["changes"] - 3
        return {**facts, "text": _fitted(project, lines, unlisted)}

    return project.read(gather)


def _in_progress(project: Project, state: State) -> list[Json]:
    doing = tasks.with_status(state, "doing", _CANDIDATES)
    if not any(
        "lease" in mark.links for task in doing if task["owner"] for mark in marks.about(state, "task", task["id"])
    ):
        return doing
    from ..features.claims.situation import with_lapses_noted

    return with_lapses_noted(project, state, doing)


def _subprojects(project: Project) -> list[Json]:
    if not project.subprojects:
        return []
    from .subprojects import rollup

    return rollup(project)


def _stage(project: Project, state: State) -> str | None:
    if not marks.subjects(state, "spec"):
        return None
    from ..features.specs.rounds import stage_line

    return stage_line(state, project.say)


def _checks_in_doubt(project: Project, state: State) -> list[Json]:
    if not marks.subjects(state, "run"):
        return []
    from ..features.checks.receipts import Receipts

    receipts = Receipts(project, state)
    latest = [
        one for one in receipts.of_checks() if one["verdict"] == "FAIL" or receipts.commands[one["command"]].is_check
    ]
    doubtful = [one for one in latest if one["verdict"] == "FAIL" or one["stale"]]
    return [{key: one[key] for key in ("ref", "command", "verdict", "stale")} for one in doubtful]


def _lines(project: Project, facts: Json, compared: Json) -> list[_Line]:
    """In reading order. The first of each kind outranks the second of any, except that rules fall slowest."""
    say, colon = project.say, project.say(": ")
    phase = phase_line({"number": facts["phase"], "name": facts["phase_name"]}, say)
    lines = [_Line(0, "phase", f"{facts['project']} · {phase}")]
    lines.append(_Line(1, "goal", say("Goal") + colon + (facts["goal"] or say("not set"))))
    if compared["drift"]:
        lines.append(_Line(1, "guard", say("Model drift") + colon + drift.describe(project, compared)))
    if facts["stage"]:
        lines.append(_Line(4, "trace", say("Stage") + colon + facts["stage"]))
    lines += [_Line(2 + 4 * i, "rule", say("Rule") + colon + text) for i, text in enumerate(facts["rules"])]
    lines += [_Line(4 + 9 * i, "blocker", say("Blocker") + colon + text) for i, text in enumerate(facts["blockers"])]
    for i, text in enumerate(facts["criteria"]):
        lines.append(_Line(16 + 5 * i, "criterion", say("Not met") + colon + text))
    for status, label, rank in (("doing", say("Doing"), 3), ("todo", say("Next"), 5)):
        for i, task in enumerate(task for task in facts["tasks"] if task["status"] == status):
            detail = task_detail(task, say)
            lines.append(_Line(rank + 10 * i, "task list", label + colon + task_line(task), detail and f" ({detail})"))
    for i, event in enumerate(reversed(facts["events"])):
        lesson = event["cause"] if event["verdict"] in ("FAIL", "WARN") else event["metrics"]
        lines.append(_Line(5 + 7 * i, "events", event_line(event), lesson and f" — {lesson}"))
    for i, result in enumerate(facts["stale"]):
        text = say(
            "Stale: #{ref} may no longer hold; {files} changed", ref=result["ref"], files=", ".join(result["files"])
        )
        lines.append(_Line(5 + 12 * i, "events", text))
    for verdict, label in (("FAIL", say("Failing checks")), ("PASS", say("Stale checks"))):
        if checks := [check["command"] for check in facts["checks"] if check["verdict"] == verdict]:
            lines.append(_Line(3 if verdict == "FAIL" else 6, "commands", label + colon + ", ".join(checks)))
    for i, letter in enumerate(facts["mail"]):
        text = say("Mail for {name}", name=letter["to"]) + colon + letter["text"]
        lines.append(_Line(2 + 6 * i, f"mail --as {clip(letter['to'], 20)}", text))
    for i, part in enumerate(facts["subprojects"]):
        lines.append(_Line(6 + 4 * i, "projects", subproject_line(part, say)))
    if facts["changes"]:
        names = ", ".join(facts["changed_files"]) + (", …" if facts["changes"] > 3 else "")
        lines.append(_Line(4, "changes", say("Unlogged changes: {count}", count=facts["changes"]), f" ({names})"))
    return lines


def _fitted(project: Project, lines: list[_Line], unlisted: Counter[str]) -> str:
    by_use = sorted(range(len(lines)), key=lambda index: lines[index].rank)
    most = min(len(lines), BUDGET // 8)
    attempts = [(most, width) for width in _LINE_BUDGETS] + [(n, _LINE_BUDGETS[-1]) for n in range(most - 1, 0, -1)]
    for count, width in attempts:
        kept = [lines[index] for index in sorted(by_use[:count])]
        shown = [_shortened(line, width) for line in kept]
        left_out = Counter(lines[index].command for index in by_use[count:]) + unlisted
        left_out.update({line.command: 0 for line in kept if len(one_line(line.text).encode()) > width})
        text = "\n".join([*shown, *_hints(project, left_out)])
        if len(text.encode()) < BUDGET:  # Less than, because printing adds a line end.
            return text
    return _cut(text, BUDGET - 1)


def _hints(project: Project, left_out: Counter[str]) -> list[str]:
    say, door = project.say, project.door
    more = ", ".join(command + (f" (+{count})" if count else "") for command, count in left_out.items())
    record = say("Record") + say(": ") + f'{door} log "TITLE" --cause … --action … --artifacts … --model …'
    return [say("More") + say(": ") + f"{door} {more}", record] if more else [record]


def _shortened(line: _Line, width: int) -> str:
    whole = one_line(line.text + line.extra).encode(errors="replace").decode()  # A file's name may not be Unicode.
    return whole if len(whole.encode()) <= width else _cut(one_line(line.text), width)


def _cut(text: str, size: int) -> str:
    """At most `size` bytes, ending between characters."""
    encoded = text.encode()
    return text if len(encoded) <= size else encoded[: size - 3].decode(errors="ignore") + "…"
