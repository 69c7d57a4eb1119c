"""The kinds of entry. Stored journals are read by the heads of marks, so those are format."""

from __future__ import annotations

EVENT = "event"
LEGACY = "legacy"  # A passage of adopted notes, which stands in for an event when searching.
UNKNOWN_MARK = "mark"  # Of a kind, or in a language, that a later version added. It is kept, and changes nothing.

MARKS: dict[str, MarkKind] = {}


class MarkKind(str):
    """`family.change`. Marks are looked up by their family."""

    head: str  # What the mark says before its colon.


def _mark(name: str, head: str) -> MarkKind:
    MARKS[name] = MarkKind(name)
    MARKS[name].head = head
    return MARKS[name]


TASK_ADDED = _mark("task.added", "Task {ref} added")
TASK_EDITED = _mark("task.edited", "Task {ref} edited")
TASK_STARTED = _mark("task.started", "Task {ref} started")
TASK_DONE = _mark("task.done", "Task {ref} done")
TASK_DROPPED = _mark("task.dropped", "Task {ref} dropped")
TASK_REOPENED = _mark("task.reopened", "Task {ref} reopened")
TASK_BLOCKED = _mark("task.blocked", "Task {ref} blocked")
PHASE_OPENED = _mark("phase.opened", "Phase {ref} opened")
PHASE_NAMED = _mark("phase.named", "Phase {ref} named")
PHASE_CLOSED = _mark("phase.closed", "Phase {ref} closed")
EVENT_RETRACTED = _mark("event.retracted", "Event {ref} retracted")
DEAD_END = _mark("event.dead-end", "Event {ref} tried, no gain")
# The goal, the lists beside it and mail share their code, which finds a kind in `MARKS` by its name.
GOAL_SET = _mark("goal.set", "Goal")
GOAL_CLEARED = _mark("goal.cleared", "Goal cleared")
RULE_SET = _mark("rule.set", "Rule")
RULE_CLEARED = _mark("rule.cleared", "Rule lifted")
BLOCKER_SET = _mark("blocker.set", "Blocker")
BLOCKER_CLEARED = _mark("blocker.cleared", "Blocker cleared")
QUESTION_SET = _mark("question.set", "Question")
QUESTION_CLEARED = _mark("question.cleared", "Question closed")
NOTE_SET = _mark("note.set", "Note")
NOTE_CLEARED = _mark("note.cleared", "Note cleared")
CRITERION_SET = _mark("criterion.set", "Criterion")
CRITERION_MET = _mark("criterion.met", "Criterion met")
CRITERION_CLEARED = _mark("criterion.cleared", "Criterion dropped")
MODEL_USED = _mark("model.used", "Model in use")
MODEL_PINNED = _mark("model.pinned", "Next model")
TEXT_REDACTED = _mark("text.redacted", "Text redacted")
RUN_PASSED = _mark("run.passed", "Run passed")
RUN_FAILED = _mark("run.failed", "Run failed")
TREE_VERIFIED = _mark("tree.verified", "Verified")
APPROVAL_GIVEN = _mark("approval.given", "Approved")
SPEC_RECORDED = _mark("spec.recorded", "Spec")
REQUIREMENT_SET = _mark("requirement.set", "Requirement")
REQUIREMENT_DROPPED = _mark("requirement.dropped", "Requirement dropped")
ASSUMPTION_SET = _mark("assumption.set", "Assumption")
REGIME_SET = _mark("regime.set", "Regime")
GATE_PASSED = _mark("gate.passed", "Gate passed")
GATE_FAILED = _mark("gate.failed", "Gate failed")
REVIEW_RECORDED = _mark("review.recorded", "Review")
REVIEW_SKIPPED = _mark("review.skipped", "Review skipped")
FINDING_CLOSED = _mark("finding.closed", "Finding closed")
MAIL_SET = _mark("mail.set", "Mail")
MAIL_CLEARED = _mark("mail.cleared", "Mail read")
BUDGET_SET = _mark("budget.set", "Budget")
FILE_ADOPTED = _mark("file.adopted", "File adopted")
