"""Tickets, reviews and findings in words."""

from __future__ import annotations

from ...core.text import Language, Message, clip
from ...tasks.model import Task
from .findings import Finding, Review, SkippedReview, open_findings
from .model import Requirement
from .work import Work


def review_line(review: Review | SkippedReview, say: Language) -> str:
    if isinstance(review, SkippedReview):
        return say("Review skipped") + say(": ") + say(review.skipped)
    dimensions, count = ", ".join(review.dimensions), len(review.findings)
    return say("{by} judged {dimensions}. Findings: {count}.", by=review.by, dimensions=dimensions, count=count)


def not_as_recorded(id: str, change: str) -> Message:
    if change == "added":
        return Message("{id} was added since it was recorded", id=id)
    if change == "changed":
        return Message("{id} was changed since it was recorded", id=id)
    return Message("{id} was {kind} since it was recorded", id=id, kind=Message(change))


def requirement_lines(requirement: Requirement) -> list[str]:
    kind = requirement.priority if requirement.type == "requirement" else requirement.type
    head = f"{requirement.id} ({kind}, {requirement.file}:{requirement.line}) {clip(requirement.text, 1000)}"
    return [head, *(f"  - {clip(criterion.text, 500)}" for criterion in requirement.criteria)]


def ticket_lines(task: Task, say: Language) -> list[str]:
    terms = {
        say("Covers"): task.covers,
        say("Change only"): task.paths,
        say("Checks"): task.checks,
        say("Comes after"): task.after,
    }
    return [label + say(": ") + ", ".join(values) for label, values in terms.items() if values]


def ticket_prompt(work: Work, task: Task) -> list[str]:
    """One piece an item, those that the implementer can least do without first."""
    say = work.project.say
    return [
        *ticket_lines(task._replace(after=[]), say),
        *("\n".join(requirement_lines(one)) for one in work.covered_by(task)),
        *(say("Open finding") + say(": ") + finding_line(one) for one in open_findings(work.state, task.id)),
    ]


def finding_line(finding: Finding) -> str:
    return f"{finding.ref} {finding.severity} {finding.file}:{finding.line} {clip(finding.message, 300)}"
