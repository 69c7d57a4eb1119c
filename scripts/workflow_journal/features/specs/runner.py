"""Running a gate: examine the work, record the verdict, and end a fix loop that has gone on long enough."""

from __future__ import annotations

from collections import Counter

from ...core.errors import BadInput
from ...core.records import Json
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...store.write import write
from ...tasks import model as tasks
from ...tasks.rules import block
from .examining import examine
from .reviews.cross import cross_review, is_due
from .reviews.findings import judged
from .rounds import MOST_ROUNDS, failed_rounds
from .work import Change, work_at


def run_gate(project: Project, stage: str, ref: str | None = None) -> Json:
    outcome, wants_cross_review = project.read(lambda state: _outcome(project, state, stage, ref))
    if wants_cross_review:
        cross = cross_review(project, stage, ref)
        outcome = {**project.read(lambda state: _outcome(project, state, stage, ref))[0], "cross_review": cross}
    return write(project, lambda tx: _record(tx, outcome))


def _outcome(project: Project, state: State, stage: str, ref: str | None) -> tuple[Json, bool]:
    """And whether another model should look first. It is not asked about a change that fails anyway."""
    work = work_at(project, state, stage, ref)
    if not isinstance(work, Change) and not marks.subjects(state, "spec"):
        raise BadInput("no-spec", "there is no spec", "run `workflow spec add FILE`")
    found = examine(work)
    outcome = {
        "stage": work.stage,
        "task": work.ref if isinstance(work, Change) else None,
        "verdict": "FAIL" if found.problems else "PASS",
        "regime": work.regime.name,
        "ran": found.ran,
        "skipped": found.skipped,
        "judged": judged(work),
        "problems": [problem._asdict() for problem in found.problems],
    }
    return outcome, isinstance(work, Change) and not found.problems and is_due(work)


def _record(tx: Transaction, outcome: Json) -> Json:
    say, state, stage = tx.project.say, tx.state, outcome["stage"]
    task = tasks.task(state, tasks.task_id(state, outcome["task"])) if outcome["task"] else None
    earlier = failed_rounds(state, task) if task else 0
    caught = Counter(problem["rule"] for problem in outcome["problems"])
    links = {"about": task["id"] if task else stage, "stage": stage, "ran": outcome["ran"], "caught": dict(caught)}
    links |= {"regime": outcome["regime"], **({"checks": task["checks"]} if task else {})}
    summary = ", ".join(caught) or say("{count} checks ran", count=len(outcome["ran"]))
    tx.mark("gate.failed" if caught else "gate.passed", summary, "", f"{stage} {outcome['task'] or ''}", links)
    if not task:
        return outcome
    rounds = min(MOST_ROUNDS, earlier + (stage == "fix")) if caught else 0
    if rounds == MOST_ROUNDS and not task["blocked"]:
        block(tx, task["id"], say("{count} rounds of fixes failed: {rules}", count=rounds, rules=summary))
    return {**outcome, "failed_rounds": rounds, "blocked": bool(task["blocked"]) or rounds == MOST_ROUNDS}
