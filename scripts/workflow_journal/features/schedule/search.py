"""A schedule in CP-SAT's terms."""

from __future__ import annotations

from math import gcd

from ortools.sat.python import cp_model

from .model import Plan, Slot, Work, length_of
from .solving.solver import run


def improve(work: Work, hint: Plan, bound: int, seconds: float) -> tuple[Plan, int]:
    """A plan no longer than `hint`, and a bound no lower than `bound`."""
    # A plan without needless waits starts every job at a multiple of this, so the search can count in it.
    unit = gcd(*(job.minutes for job in work.jobs.values()))
    horizon, model = length_of(hint) // unit, cp_model.CpModel()
    sizes = {ref: job.minutes // unit for ref, job in work.jobs.items()}
    starts = {ref: model.new_int_var(0, 0 if job.running else horizon, ref) for ref, job in work.jobs.items()}
    spans = {ref: model.new_fixed_size_interval_var(starts[ref], sizes[ref], "") for ref in work.jobs}
    length = model.new_int_var(-(-bound // unit), horizon, "length")
    for ref, job in work.jobs.items():
        model.add_hint(starts[ref], hint[ref].start // unit)
        model.add(length >= starts[ref] + sizes[ref])
        for earlier in job.after:
            model.add(starts[ref] >= starts[earlier] + sizes[earlier])
    for group in work.clashes:
        model.add_no_overlap([spans[ref] for ref in group])
    model.add_cumulative(list(spans.values()), [1] * len(spans), len(work.agents))

    # Where anyone can do anything, counting heads is enough, and spares the search every swap of two agents.
    alike = all(job.running or len(job.agents) == len(work.agents) for job in work.jobs.values())
    takes = {} if alike else {ref: {a: model.new_bool_var("") for a in job.agents} for ref, job in work.jobs.items()}
    for ref, choices in takes.items():
        model.add_exactly_one(choices.values())
        for agent, taken in choices.items():
            model.add_hint(taken, hint[ref].agent == agent)
    for agent in work.agents if takes else ():
        own = {ref: choices[agent] for ref, choices in takes.items() if agent in choices}
        model.add_no_overlap(model.new_optional_fixed_size_interval_var(starts[r], sizes[r], own[r], "") for r in own)
        model.add(length >= sum(sizes[ref] * taken for ref, taken in own.items()))
    model.add_hint(length, horizon)
    model.minimize(length)

    status, solver = run(model, seconds)
    if status not in ("optimal", "feasible"):
        return hint, bound
    plan: Plan = {}
    free_at = dict.fromkeys(work.agents, 0)
    for ref in sorted(work.jobs, key=lambda ref: (solver.value(starts[ref]), not work.jobs[ref].running)):
        job, start = work.jobs[ref], solver.value(starts[ref]) * unit
        agent = next(a for a in job.agents if (solver.value(takes[ref][a]) if takes else free_at[a] <= start))
        plan[ref], free_at[agent] = Slot(agent, start, start + job.minutes), start + job.minutes
    return plan, max(bound, round(solver.best_objective_bound) * unit)
