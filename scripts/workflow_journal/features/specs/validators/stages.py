"""Which validators a stage has, and what they find."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ....core.errors import Problem
from ....core.records import Record
from ..work import Change, Work
from .fix import FIX_VALIDATORS
from .impl import IMPL_VALIDATORS, empty_change, outside_paths, standing_failure
from .plan import PLAN_VALIDATORS, clashing_tickets, dropped_dependency, missing_paths, open_finding
from .spec import SPEC_VALIDATORS, spec_for_gate

Validator = Callable[[Any], Iterable[Problem]]

VALIDATORS: dict[str, Sequence[Validator]] = {
    "spec": [*SPEC_VALIDATORS, open_finding],
    "plan": PLAN_VALIDATORS,
    "impl": IMPL_VALIDATORS,
    "fix": FIX_VALIDATORS,
}
STRICT_ONLY: Sequence[Validator] = [missing_paths, dropped_dependency, clashing_tickets, standing_failure]
_NEED_PATHS: Sequence[Validator] = [empty_change, outside_paths]


class Examination(Record):
    ran: list[str]
    skipped: list[str]
    problems: list[Problem]


def rule_of(validator: Validator) -> str:
    return validator.__name__.replace("_", "-")


def examine(work: Work) -> Examination:
    spec = spec_for_gate(work.project, work.state) if work.stage == "spec" else None
    idle = [*(() if work.regime.is_strict else STRICT_ONLY)]
    idle += _NEED_PATHS if isinstance(work, Change) and not work.task.paths else ()
    found = Examination([], [], [])
    for validator in VALIDATORS[work.stage]:
        if validator in idle:
            found.skipped.append(rule_of(validator))
        else:
            found.ran.append(rule_of(validator))
            found.problems.extend(validator(spec if validator in SPEC_VALIDATORS else work))
    return found
