"""Whether a round of fixes mended the fault, rather than the gate. The implementation's checks all run again."""

from __future__ import annotations

from collections.abc import Iterator

from ....core.errors import Problem
from ....core.text import Message
from ....journal import kinds
from ....store import marks
from ..model import failures
from ..work import Change
from .impl import IMPL_VALIDATORS


def dropped_check(change: Change) -> Iterator[Problem]:
    """A failing check that was taken off the ticket after a gate failed."""
    earlier = {name for run in failures(change.state, change.task) for name in run.links.get("checks", ())}
    for name in sorted(earlier - {*change.task.checks}):
        if (run := change.last_run(name)) and run.verdict == "FAIL":
            message = Message("`{name}` fails, and was taken off {ref}", name=name, ref=change.ref)
            place = change.place_of_terms(change.task)
            yield Problem("dropped-check", *place, message, "put it back, and fix the cause")


def flaky_check(change: Change) -> Iterator[Problem]:
    """A check that failed and then passed once, with no change between the two runs."""
    for name in change.task.checks:
        runs = marks.about(change.state, "run", name, limit=2)
        ran_on = {(run.links["tree"], run.links["command"], str(run.links.get("inputs"))) for run in runs}
        if [run.kind for run in runs] == [kinds.RUN_PASSED, kinds.RUN_FAILED] and len(ran_on) == 1:
            advice = Message(
                "find out why; if the cause was outside the files, run `workflow run {name}` once more", name=name
            )
            message = Message("`{name}` failed and then passed on the same files", name=name)
            yield Problem("flaky-check", *change.place(runs[0].id), message, advice)


FIX_VALIDATORS = [*IMPL_VALIDATORS, dropped_check, flaky_check]
