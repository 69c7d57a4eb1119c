"""What someone needs to resume the work, in at most 1,000 bytes."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from ..changes import drift
from ..changes.tree import Status, start_status
from ..changes.unlogged import changes_if_known
from ..commands.operation import operation
from ..commands.options import MODEL, agent_option
from ..commands.reply import CLIPPED, LIST_BYTES, Reply, Shape, clipped
from ..core.records import Json, Record
from ..core.registry import contributions
from ..core.text import clip, command_line, one_line
from ..events import model as events
from ..events.model import EVENT_SHAPE
from ..events.stale import RECENT_FILES, Freshness, freshness
from ..journal.event import Event
from ..phases import model as phases
from ..phases.model import Phase
from ..store.cache import State
from ..store.project import Project
from ..tasks import model as tasks
from ..tasks.model import TASK, task_detail, task_line
from ..workspace.fingerprints import Fingerprints
from ..workspace.git import GitFailed

BUDGET = 1000
_LINE_BUDGETS = (400, 240, 160, 120)  # Lines are shortened this far before any is dropped.
_CANDIDATES = 12
_GIT_SECONDS = 5  # Hosts give a hook ten.


class _Line(Record):
    rank: int  # The highest goes first.
    command: str  # Shows what this line would have said.
    text: str
    extra: str = ""  # Added where the whole of it fits.


@operation(
    "brief",
    "Resume: the goal, the tasks and the latest events, in 1,000 bytes",
    MODEL,
    agent_option("show only this agent's mail, and tasks that it may take (default: WORKFLOW_AGENT)"),
    answer={
        "project": str,
        "phase": int,
        "phase_name": str,
        "goal": str,
        "rules": [str],
        "criteria": [str],
        "blockers": [str],
        "tasks": [TASK],
        "events": [EVENT_SHAPE],
        "sweeps?": [{"name": str, "runs": int, "failed": int, "ref": str, "by?": str, "value?": str, "stale": bool}],
        "drift": bool,
        "changes": (int, None),
        "changed_files": [str],
        "mail": [{"to": str, "text": str}],
        "subprojects": [Shape(None, "subproject")],
        "stage": (str, None),
        "checks": [Shape(None, "receipt_summary")],
        "stale": [{"ref": str, "files": [str]}],
        "unchecked?": [{"ref": str, "files": [str]}],
        "unknown?": [str],
        **CLIPPED,
    },
)
def brief(project: Project, model: str | None, agent: str | None) -> Reply:
    def query(state: State) -> Reply:
        compared = drift.compare(project, state, project.model_at_work(model))
        facts = _facts(project, state, agent, compared["drift"], status)
        unlisted = Counter({kind: len(phases.items(state, kind)) for kind in ("question", "note")})
        unlisted["task list"] = state.open_task_count() - len(facts["tasks"])
        unlisted["changes"] = (facts["changes"] or 0) - 3
        unlisted = +unlisted
        unlisted.update({f"show {one['ref']}": 0 for one in facts["unchecked"][:1]})  # That reads its files.
        text = _fitted(project, _lines(project, facts, compared), unlisted)
        facts = {key: value for key, value in facts.items() if value or key not in ("sweeps", "unchecked", "unknown")}
        return Reply(clipped(facts, LIST_BYTES - 1) if project.context.as_json else facts, text)

    project.unknown.clear()
    status = start_status(project, _GIT_SECONDS)
    try:
        return project.read(query)
    finally:
        if status:
            with suppress(GitFailed):
                status()  # Even if the query did not come as far as asking, git must be waited for.


def _facts(project: Project, state: State, agent: str | None, has_drifted: bool, status: Status | None) -> Json:
    phase, files = phases.phase(state), Fingerprints(project)
    with freshness(project, state, files) as fresh:
        latest, sweeps = _latest(project, state, fresh)
        results = fresh.results()
        changes = changes_if_known(project, state, files, status)  # As late as can be, so that git has finished.
        if also := changes and (changes.modified + changes.deleted + changes.unread)[:RECENT_FILES]:
            results = fresh.results(also)
    doing = tasks.in_progress(project, state, _CANDIDATES)
    # A task whose lease has expired is on offer again, and is listed among those in progress already.
    offered = [task for task in tasks.offered(project, state, 3, agent) if task.status == "todo"]
    return {
        "project": project.workspace.header.project,
        "phase": phase.number,
        "phase_name": phase.name,
        "goal": phases.goal(state),
        "rules": phases.texts(state, "rule"),
        "criteria": [item.text for item in phases.items(state, "criterion") if not item.met],
        "blockers": tasks.blockers(state, 3),
        "tasks": doing + offered,
        "events": latest,
        "sweeps": sweeps,
        "drift": has_drifted,
        "changes": len(changes.by_path()) if changes else None,
        "changed_files": list(changes.by_path())[:3] if changes else [],
        "mail": phases.mail(state, agent),
        "subprojects": _subprojects(project),
        "stage": next((stage(project, state) for stage in contributions("stage", state.has_marks)), None),
        "checks": [one for find in contributions("checks_in_doubt", state.has_marks) for one in find(project, state)],
        "stale": [{"ref": ref, "files": paths} for ref, paths in results.stale.items()],
        "unchecked": [{"ref": ref, "files": paths} for ref, paths in results.unchecked.items()],
        "unknown": project.unknown_lines(),  # Last, since any of the above may add to it.
    }


def _latest(project: Project, state: State, fresh: Freshness) -> tuple[list[Event], list[Json]]:
    """A sweep is among the events as its leading run."""
    latest, sweeps = [], []
    for event in map(fresh.event, events.latest_in_force(state, 3)):
        if event.sweep:
            from .sweeps import summary_of

            event, facts = summary_of(project, state, fresh, event) or (event, None)
            sweeps += [facts] if facts else []
        latest.append(event)
    return latest, sweeps


def _subprojects(project: Project) -> list[Json]:
    if not project.subprojects:
        return []
    from .subprojects import rollup

    return rollup(project)


def _lines(project: Project, facts: Json, compared: Json) -> list[_Line]:
    """In reading order. The first of each kind outranks the second of any, except that rules fall slowest."""
    say, colon = project.say, project.say(": ")
    phase = Phase(facts["phase"], facts["phase_name"]).line(say)
    lines = [_Line(0, "phase", f"{facts['project']} · {phase}")]
    lines.append(_Line(1, "goal", say("Goal") + colon + (facts["goal"] or say("not set"))))
    if compared["drift"]:
        lines.append(_Line(1, "guard", say("Model drift") + colon + drift.describe(project, compared)))
    lines += [_Line(1, "changes", say("Not known") + colon + text) for text in facts["unknown"]]
    if facts["stage"]:
        lines.append(_Line(4, "trace", say("Stage") + colon + facts["stage"]))
    lines += [_Line(2 + 4 * i, "rule", say("Rule") + colon + text) for i, text in enumerate(facts["rules"])]
    lines += [_Line(4 + 9 * i, "blocker", say("Blocker") + colon + text) for i, text in enumerate(facts["blockers"])]
    for i, text in enumerate(facts["criteria"]):
        lines.append(_Line(16 + 5 * i, "criterion", say("Not met") + colon + text))
    for status, label, rank in (("doing", say("Doing"), 3), ("todo", say("Next"), 5)):
        for i, task in enumerate(task for task in facts["tasks"] if task.status == status):
            detail = task_detail(task, say)
            lines.append(_Line(rank + 10 * i, "task list", label + colon + task_line(task), detail and f" ({detail})"))
    sweeps, flagged = {sweep["ref"]: sweep for sweep in facts["sweeps"]}, {one["ref"] for one in facts["stale"]}
    counts = Counter[bool]()  # Runs are ranked among themselves, so that they push no decision out.
    for event in reversed(facts["events"]):
        rank = 5 + bool(event.sweep) + 7 * counts[bool(event.sweep)] * (1 + 2 * bool(event.sweep))
        counts[bool(event.sweep)] += 1
        if event.ref in sweeps:
            from .sweeps import sweep_line

            lines.append(_Line(rank, "compare", *sweep_line(sweeps[event.ref], say)))
            continue
        remarks = [say("tried, no gain")] * event.dead_end + [say("stale")] * bool(
            event.doubted and event.ref not in flagged
        )
        text = event.line() + "".join(f" ({remark})" for remark in remarks)
        lines.append(_Line(rank, "events", text, event.lesson and f" — {event.lesson}"))
    for i, result in enumerate(facts["stale"]):
        text = say(
            "Stale: #{ref} may no longer hold; {files} changed", ref=result["ref"], files=", ".join(result["files"])
        )
        lines.append(_Line(5 + 12 * i, "events", text))
    if unchecked := facts["unchecked"]:
        refs, names = (", ".join(f"#{one['ref']}" for one in unchecked), ", ".join(unchecked[0]["files"]))
        text = say("Not checked: the files of {refs} may have changed", refs=clip(refs, 40))
        lines.append(_Line(4, f"show {unchecked[0]['ref']}", text, f" ({names})"))
    for verdict, label in (("FAIL", say("Failing checks")), ("PASS", say("Stale checks"))):
        known = (check for check in facts["checks"] if verdict == "FAIL" or not check.get("unchecked"))
        if checks := [check["command"] for check in known if check["verdict"] == verdict]:
            lines.append(_Line(3 if verdict == "FAIL" else 6, "commands", label + colon + ", ".join(checks)))
    for i, letter in enumerate(facts["mail"]):
        text = say("Mail for {name}", name=letter["to"]) + colon + letter["text"]
        lines.append(_Line(2 + 6 * i, command_line(["mail", "--as", letter["to"][:40]]), text))
    for i, part in enumerate(facts["subprojects"]):
        from .subprojects import subproject_line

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
        left_out = Counter(lines[index].command for index in by_use[count:])
        left_out.update(unlisted)
        left_out.update({line.command: 0 for line in kept if len(one_line(line.text).encode()) > width})
        text = "\n".join([*shown, *_hints(project, left_out)])
        if len(text.encode()) < BUDGET:  # Less than, because printing adds a line end.
            return text
    return _cut(text, BUDGET - 1)


def _hints(project: Project, left_out: Counter[str]) -> list[str]:
    say, program = project.say, project.context.program
    more = ", ".join(command + (f" (+{count})" if count else "") for command, count in left_out.items())
    record = say("Record") + say(": ") + f'{program} log "TITLE" --cause … --action … --artifacts … --model …'
    return [say("More") + say(": ") + f"{program} {more}", record] if more else [record]


def _shortened(line: _Line, width: int) -> str:
    whole = one_line(line.text + line.extra).encode(errors="replace").decode()  # A file's name may not be Unicode.
    return whole if len(whole.encode()) <= width else _cut(one_line(line.text), width)


def _cut(text: str, size: int) -> str:
    """At most `size` bytes, ending between characters."""
    encoded = text.encode()
    return text if len(encoded) <= size else encoded[: size - 3].decode(errors="ignore") + "…"
