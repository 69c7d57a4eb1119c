"""A problem and its answer as data. The search and the checker both read this, and share nothing else."""

from __future__ import annotations

from typing import Literal

from ....core.records import Record

Domain = list[tuple[int, int]]  # Ranges that include both ends.

# CP-SAT counts in 64 bits, and compares objectives as floats, which hold whole numbers exactly up to 2**53.
MAX_VALUE, MAX_SUM = 10**12, 10**15


class Sum(Record):
    terms: dict[str, int]  # Variable -> coefficient.
    constant: int


class Comparison(Record):
    """`difference sign 0`, where the difference is the left side less the right."""

    difference: Sum
    sign: str


class Clause(Record):
    """At least one option holds. A linear constraint is a clause with a single option."""

    options: list[Comparison]


class AllDifferent(Record):
    members: list[Sum]


class Table(Record):
    columns: list[str]
    rows: list[list[int]]
    allowed: bool


class Interval(Record):
    start: Sum
    length: Sum
    condition: Comparison | None


class NoOverlap(Record):
    intervals: list[Interval]


Constraint = Clause | AllDifferent | Table | NoOverlap


class Puzzle(Record):
    """Called so because `errors.Problem` has the plainer name."""

    variables: dict[str, Domain]
    constraints: list[Constraint]
    wordings: list[str]  # Each constraint as its file has it.
    objective: Sum | None
    maximize: bool


Status = Literal["optimal", "feasible", "infeasible", "unknown"]


class Answer(Record):
    status: Status
    values: dict[str, int] | None
    objective: int | None
    bound: int | None
    checked: bool


class Recheck(Record):
    """What the checker says of an answer that was saved."""

    valid: bool
    objective: int | None
    violations: list[str]
