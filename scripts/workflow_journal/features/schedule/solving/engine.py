"""Running CP-SAT, the same way for problems and for schedules."""

from __future__ import annotations

from ortools.sat.python import cp_model

from ....core.errors import WorkflowError

# Fixed, since it shapes the search. On 2 cores, 1 worker never bettered a draft of 200 tasks, and 8 gained nothing.
_WORKERS = 2


def run(model: cp_model.CpModel, seconds: float) -> tuple[str, cp_model.CpSolver]:
    """`optimal`, `feasible`, `infeasible` or `unknown`, and the solver that holds the values."""
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    # Strategies take turns instead of racing, so a search that ends in time always ends on the same answer.
    solver.parameters.interleave_search = True
    solver.parameters.num_workers = solver.parameters.interleave_batch_size = _WORKERS
    status = solver.status_name(solver.solve(model)).lower()
    if status == "model_invalid":
        raise WorkflowError(
            "solver-refused", "CP-SAT refused it: {solver:.300}", "use smaller numbers", solver=solver.solution_info()
        )
    # CP-SAT also calls an answer optimal when there is nothing to optimise.
    return "feasible" if status == "optimal" and not model.has_objective() else status, solver
