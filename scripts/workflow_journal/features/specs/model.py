"""What the parts of the gates agree on."""

from __future__ import annotations

from ...core.records import Record

PRIORITIES = ("must", "should", "may")  # Strongest first.


class Criterion(Record):
    text: str
    line: int


class Requirement(Record):
    id: str
    text: str
    priority: str
    file: str  # From the project root.
    line: int
    criteria: list[Criterion]
    type: str = "requirement"  # Or constraint, non-goal, assumption or open-decision.
    since: str = ""  # The key of the mark that gave it this wording. Evidence from before is about another.


BINDING = ("requirement", "constraint")  # The types that ask for work. The others have the priority `may`.


def criteria_of(requirement: Requirement) -> list[str]:
    return [criterion.text for criterion in requirement.criteria]
