"""What the journal says of reviews, and which of their findings are still open."""

from __future__ import annotations

from ...commands.reply import Shape
from ...core.errors import BadInput
from ...core.records import Record
from ...journal import kinds
from ...journal.entry import Entry
from ...store import marks
from ...store.cache import State
from .work import Work

DIMENSIONS = {"spec": ("fit", "completeness"), "plan": ("soundness",), "impl": ("fidelity", "test-strength")}
SEVERITIES = ("blocker", "major", "minor")


class Finding(Record):
    ref: str
    dimension: str
    severity: str
    file: str
    line: int
    message: str
    known: bool  # A validator named the same line.
    by: str
    digest: str  # Of the work that was reviewed.
    subject: str  # A task's id, or else the stage.
    status: str


class Review(Record):
    by: str
    dimensions: list[str]
    findings: list[Finding]


class SkippedReview(Record):
    skipped: str  # Why.


class Judgement(Record):
    dimension: str
    by: str | None
    stale: bool


FINDING = Shape(Finding, "finding", {"severity": {*SEVERITIES}, "status": {"open", "fixed", "dismissed"}})
REVIEW = Shape((Shape(Review, more={"findings": [FINDING]}), SkippedReview), "review")


def dimensions_of(work: Work) -> tuple[str, ...]:
    return DIMENSIONS["impl" if work.stage == "fix" else work.stage]


def reviews_of(state: State, subject: str | None = None) -> list[Entry]:
    """Oldest first."""
    found = marks.about(state, "review", subject)[::-1] if subject else marks.of_family(state, "review")
    return [mark for mark in found if mark.kind == kinds.REVIEW_RECORDED]


def findings(state: State, subject: str | None = None) -> list[Finding]:
    return [finding for review in reviews_of(state, subject) for finding in findings_of(state, review)]


def findings_of(state: State, review: Entry) -> list[Finding]:
    """A reference comes from the review's id, so that two branches never make the same one."""
    shared = {"by": review.links["as"], "digest": review.links["digest"], "subject": review.links["about"]}
    found = []
    for number, finding in enumerate(review.links["findings"], 1):
        ref = f"F{review.id[:5]}-{number}"
        closed = marks.about(state, "finding", ref, limit=1)
        status = closed[0].links["status"] if closed else "open"
        stored = {name: value for name, value in finding.items() if name in Finding._fields}
        found.append(Finding(ref, **stored, **shared, status=status))
    return found


def open_findings(state: State, subject: str | None = None) -> list[Finding]:
    """A later review does not close them, and nor does a change."""
    return [finding for finding in findings(state, subject) if finding.status == "open"]


def blocking_findings(work: Work) -> list[Finding]:
    grave = SEVERITIES[: 2 if work.regime.is_strict else 1]
    return [one for one in open_findings(work.state, work.subject) if one.severity in grave]


def finding_called(state: State, ref: str) -> Finding:
    for finding in findings(state):
        if finding.ref.lower() == ref.strip().lower():
            return finding
    raise BadInput("unknown-ref", "there is no finding {ref}", "run `workflow review` to see the open ones", ref=ref)


def judged(work: Work) -> list[Judgement]:
    """Each dimension's latest review, and whether that was of the work as it is now."""
    last = {name: review for review in reviews_of(work.state, work.subject) for name in review.links["dimensions"]}
    return [
        Judgement(name, review.links["as"], stale=review.links["digest"] != work.digest)
        if (review := last.get(name))
        else Judgement(name, None, stale=False)
        for name in dimensions_of(work)
    ]
