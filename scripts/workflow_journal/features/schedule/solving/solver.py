"""Running CP-SAT, and a problem in its terms."""

from __future__ import annotations

from typing import cast

from ortools.sat.python import cp_model

from ....core.errors import WorkflowError
from .model import (
    MAX_VALUE,
    AllDifferent,
    Answer,
    Clause,
    Comparison,
    Constraint,
    Interval,
    NoOverlap,
    Puzzle,
    Status,
    Sum,
    Table,
)

# Fixed, since it shapes the search. On 2 cores, 1 worker never bettered a draft of 200 tasks, and 8 gained nothing.
_WORKERS = 2

_LOW, _HIGH = cp_model.INT_MIN, cp_model.INT_MAX
_DIFFERENCES = {
    "==": [[0, 0]],
    "!=": [[_LOW, -1], [1, _HIGH]],
    "<=": [[_LOW, 0]],
    "<": [[_LOW, -1]],
    ">=": [[0, _HIGH]],
    ">": [[1, _HIGH]],
}


def run(model: cp_model.CpModel, seconds: float) -> tuple[Status, cp_model.CpSolver]:
    """How the search ended, and the solver that holds the values."""
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    # Strategies take turns instead of racing, so a search that ends in time always ends on the same answer.
    solver.parameters.interleave_search = True
    solver.parameters.num_workers = solver.parameters.interleave_batch_size = _WORKERS
    status = solver.status_name(solver.solve(model)).lower()
    if status == "model_invalid":
        raise WorkflowError(
            "solver-refused", "CP-SAT refused it: {why:.300}", "use smaller numbers", why=solver.solution_info()
        )
    # CP-SAT also calls an answer optimal when there is nothing to optimise.
    return "feasible" if status == "optimal" and not model.has_objective() else cast(Status, status), solver


def search(puzzle: Puzzle, seconds: float) -> Answer:
    """What the solver says, as yet unchecked."""
    encoding = _Encoding(puzzle)
    status, solver = run(encoding.model, seconds)
    values = objective = bound = None
    if status in ("optimal", "feasible"):
        values = {name: solver.value(variable) for name, variable in encoding.variables.items()}
        if puzzle.objective:
            objective, bound = solver.value(encoding.expression(puzzle.objective)), round(solver.best_objective_bound)
    return Answer(status, values, objective, bound, checked=False)


class _Encoding:
    def __init__(self, puzzle: Puzzle) -> None:
        self.model = cp_model.CpModel()
        self.variables = {
            name: self.model.new_int_var_from_domain(cp_model.Domain.from_intervals(list(map(list, domain))), name)
            for name, domain in puzzle.variables.items()
        }
        for constraint in puzzle.constraints:
            self._add(constraint)
        if puzzle.objective:
            (self.model.maximize if puzzle.maximize else self.model.minimize)(self.expression(puzzle.objective))

    def expression(self, total: Sum) -> cp_model.LinearExpr:
        variables = [self.variables[name] for name in total.terms]
        return cp_model.LinearExpr.weighted_sum(variables, list(total.terms.values())) + total.constant

    def _add(self, constraint: Constraint) -> None:
        match constraint:
            case Clause() if len(constraint.options) == 1:
                self._require(constraint.options[0])
            case Clause():
                self.model.add_bool_or([self._truth(option) for option in constraint.options])
            case AllDifferent():
                self.model.add_all_different([self.expression(member) for member in constraint.members])
            case Table():
                add = self.model.add_allowed_assignments if constraint.allowed else self.model.add_forbidden_assignments
                add([self.variables[name] for name in constraint.columns], constraint.rows)
            case NoOverlap():
                self.model.add_no_overlap([self._interval(interval) for interval in constraint.intervals])

    def _require(self, comparison: Comparison, holds: bool = True) -> cp_model.Constraint:
        domain = cp_model.Domain.from_intervals(_DIFFERENCES[comparison.sign])
        difference = self.expression(comparison.difference)
        return self.model.add_linear_expression_in_domain(difference, domain if holds else domain.complement())

    def _truth(self, comparison: Comparison) -> cp_model.IntVar:
        truth = self.model.new_bool_var("")
        self._require(comparison).only_enforce_if(truth)
        self._require(comparison, holds=False).only_enforce_if(~truth)
        return truth

    def _interval(self, interval: Interval) -> cp_model.IntervalVar:
        start, length = self.expression(interval.start), self.expression(interval.length)
        if interval.length.terms:
            end: cp_model.LinearExpr = self.model.new_int_var(-MAX_VALUE, 2 * MAX_VALUE, "")
            self.model.add(end == start + length)
        else:
            end = start + interval.length.constant
        present = self._truth(interval.condition) if interval.condition else True
        return self.model.new_optional_interval_var(start, length, end, present, "")
