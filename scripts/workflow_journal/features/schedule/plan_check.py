"""Does a plan hold? Like the checker of `solve`, this shares no code with what made the plan."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from .work import Plan, Work


def violations(work: Work, plan: Plan, length: int, bound: int) -> Iterator[str]:
    if odd := plan.keys() ^ work.jobs.keys():
        yield f"{', '.join(sorted(odd))}: missing from the plan, or no part of the work"
        return
    for ref, job in work.jobs.items():
        agent, start, end = plan[ref]
        if start < 0 or end - start != job.minutes or (job.running and start):
            yield f"{ref} cannot run from {start} to {end}"
        if agent not in job.agents:
            yield f"{ref} is not for {agent}"
        yield from (f"{ref} starts before {earlier} ends" for earlier in job.after if start < plan[earlier].end)
    lanes = [[ref for ref in plan if plan[ref].agent == agent] for agent in work.agents]
    for group in (*lanes, *work.clashes):
        for one, other in pairwise(sorted(group, key=lambda ref: plan[ref].start)):
            if plan[one].end > plan[other].start:
                yield f"{one} and {other} overlap"
    if length != max((slot.end for slot in plan.values()), default=0) or bound > length:
        yield f"the length {length} or the bound {bound} does not fit the plan"
