"""The fix loop's bound, and the stage that the work has reached. The brief asks, so this reads only marks."""

from __future__ import annotations

from itertools import takewhile

from ...core.language import Language
from ...core.records import Json
from ...journal.entry import Entry
from ...store import marks
from ...store.cache import State
from ...tasks import model as tasks

MOST_ROUNDS = 3
_FIRST_COVERING = (
    "SELECT id FROM tasks WHERE status IN ('doing', 'todo') AND json_extract(terms, '$.covers') NOTNULL"
    " ORDER BY status, key LIMIT 1"
)


def failures(state: State, task: Json) -> list[Entry]:
    """The task's gate runs since it last passed one or was unblocked, newest first."""
    history = marks.about(state, "task", task["id"])[::-1]
    blocked = max((mark.key for mark in history if mark.kind == "task.blocked"), default="")
    freed = next((mark.key for mark in history if blocked and mark.key > blocked and mark.kind != "task.edited"), "")
    runs = marks.about(state, "gate", task["id"])
    return list(takewhile(lambda run: run.kind == "gate.failed" and run.key > freed, runs))


def is_fixing(state: State, task: Json) -> bool:
    """Whether its last gate failed. The next is then a round of fixes, by whatever name it is called."""
    return any(run.kind == "gate.failed" for run in marks.about(state, "gate", task["id"], limit=1))


def failed_rounds(state: State, task: Json) -> int:
    return min(MOST_ROUNDS, sum(run.links["stage"] == "fix" for run in failures(state, task)))


def stage_line(state: State, say: Language) -> str:
    """Where the work stands, and so which gate comes next."""
    covering = state.value(_FIRST_COVERING)
    if covering and (task := tasks.task(state, covering))["status"] == "doing":
        if task["blocked"]:
            return f"fix {task['ref']}, {say('blocked')}"
        if is_fixing(state, task):
            return f"fix {task['ref']}, " + say(
                "round {n} of {most}", n=failed_rounds(state, task) + 1, most=MOST_ROUNDS
            )
        return f"impl {task['ref']}"
    worded = state.value("SELECT max(key) FROM subjects WHERE family = 'requirement'") or ""
    for stage in ("spec", "plan"):
        last = marks.about(state, "gate", stage, limit=1)
        if not last or last[0].key < worded:
            return stage
        if last[0].kind == "gate.failed":
            return f"{stage}, {say('its gate failed')}"
    return "impl" if covering else "trace"
