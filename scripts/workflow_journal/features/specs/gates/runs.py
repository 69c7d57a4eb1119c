"""Running a gate, ending a fix loop that has gone on long enough, and counting what each check has caught."""

from __future__ import annotations

from collections import Counter

from ....core.errors import Problem
from ....core.records import Record
from ....journal import kinds
from ....store import marks
from ....store.cache import State
from ....store.project import Project
from ....store.transaction import Transaction, write
from ....tasks import model as tasks
from ....tasks.rules import block
from ..findings import DIMENSIONS, Finding, Judgement, Review, SkippedReview, findings_of, judged, reviews_of
from ..model import MOST_ROUNDS, failed_rounds, no_spec
from ..reviews.recording import cross_review, is_due
from ..validators.stages import VALIDATORS, examine, rule_of
from ..work import Change, work_at

# A dimension that finds something in one review of seven has a 5% chance of finding nothing in this many.
WINDOW = 20


class Outcome(Record):
    stage: str
    task: str | None
    verdict: str
    regime: str
    ran: list[str]
    skipped: list[str]
    judged: list[Judgement]
    problems: list[Problem]
    # Only a task's gate has these.
    cross_review: Review | SkippedReview | None = None
    failed_rounds: int | None = None
    blocked: bool | None = None


class StageStats(Record):
    stage: str
    passed: int
    failed: int


class ValidatorStats(Record):
    rule: str
    runs: int
    failed: int
    problems: int


class DimensionStats(Record):
    dimension: str
    runs: int
    findings: int
    recent_beyond_validators: int
    drop: bool


class Stats(Record):
    """What each check has caught, so that one which earns nothing can be dropped."""

    gates: list[StageStats]
    validators: list[ValidatorStats]
    dimensions: list[DimensionStats]
    skipped_reviews: int


def run_gate(project: Project, stage: str, ref: str | None = None) -> Outcome:
    outcome, wants_cross_review = project.read(lambda state: _outcome(project, state, stage, ref))
    if wants_cross_review:
        review = cross_review(project, stage, ref)
        outcome = project.read(lambda state: _outcome(project, state, stage, ref))[0]._replace(cross_review=review)
    return write(project, lambda tx: _record(tx, outcome))


def _outcome(project: Project, state: State, stage: str, ref: str | None) -> tuple[Outcome, bool]:
    """And whether another model should look first. It is not asked about a change that fails anyway."""
    work = work_at(project, state, stage, ref)
    if not isinstance(work, Change) and not marks.subjects(state, "spec"):
        raise no_spec()
    found = examine(work)
    outcome = Outcome(
        stage=work.stage,
        task=work.ref if isinstance(work, Change) else None,
        verdict="FAIL" if found.problems else "PASS",
        regime=work.regime.name,
        ran=found.ran,
        skipped=found.skipped,
        judged=judged(work),
        problems=found.problems,
    )
    return outcome, isinstance(work, Change) and not found.problems and is_due(work)


def _record(tx: Transaction, outcome: Outcome) -> Outcome:
    say, state, stage = tx.project.say, tx.state, outcome.stage
    task = tasks.find(state, outcome.task) if outcome.task else None
    earlier = failed_rounds(state, task) if task else 0
    caught = Counter(problem.rule for problem in outcome.problems)
    links = {"about": task.id if task else stage, "stage": stage, "ran": outcome.ran, "caught": dict(caught)}
    links |= {"regime": outcome.regime, **({"checks": task.checks} if task else {})}
    summary = ", ".join(caught) or say("{count} checks ran", count=len(outcome.ran))
    tx.mark(kinds.GATE_FAILED if caught else kinds.GATE_PASSED, summary, "", f"{stage} {outcome.task or ''}", links)
    if not task:
        return outcome
    rounds = min(MOST_ROUNDS, earlier + (stage == "fix")) if caught else 0
    if rounds == MOST_ROUNDS and not task.blocked:
        block(tx, task.id, say("{count} rounds of fixes failed: {rules}", count=rounds, rules=summary))
    return outcome._replace(failed_rounds=rounds, blocked=bool(task.blocked) or rounds == MOST_ROUNDS)


def gate_stats(state: State) -> Stats:
    runs = marks.of_family(state, "gate")
    verdicts = Counter((run.links["stage"], run.kind) for run in runs)
    ran = Counter(rule for run in runs for rule in run.links["ran"])
    failed = Counter(rule for run in runs for rule in run.links["caught"])
    problems = sum((Counter(run.links["caught"]) for run in runs), Counter[str]())
    rules = dict.fromkeys(rule_of(validator) for validators in VALIDATORS.values() for validator in validators)
    found = [(review.links["dimensions"], findings_of(state, review)) for review in reviews_of(state)]
    return Stats(
        gates=[
            StageStats(stage, verdicts[stage, kinds.GATE_PASSED], verdicts[stage, kinds.GATE_FAILED])
            for stage in VALIDATORS
        ],
        validators=[
            ValidatorStats(rule, ran[rule], failed[rule], problems[rule])
            for rule in sorted(rules, key=lambda rule: -failed[rule])
        ],
        dimensions=[
            _dimension(name, [findings for names, findings in found if name in names])
            for names in DIMENSIONS.values()
            for name in names
        ],
        skipped_reviews=sum(mark.kind == kinds.REVIEW_SKIPPED for mark in marks.of_family(state, "review")),
    )


def _dimension(name: str, runs: list[list[Finding]]) -> DimensionStats:
    """A finding earns nothing if a validator named the same line, or if it was dismissed."""
    recent = [finding for findings in runs[-WINDOW:] for finding in findings if finding.dimension == name]
    beyond = sum(not finding.known and finding.status != "dismissed" for finding in recent)
    count = sum(finding.dimension == name for findings in runs for finding in findings)
    return DimensionStats(name, len(runs), count, beyond, drop=len(runs) >= WINDOW and not beyond)
