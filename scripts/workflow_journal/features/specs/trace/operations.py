"""trace: list the requirements with their evidence, or declare one an assumption."""

from __future__ import annotations

from ....commands.operation import find_operation, operation
from ....commands.options import ALL, argument, choice, option
from ....commands.reply import Reply, Shape, View, listing
from ....store.cache import State
from ....store.project import Project
from ....store.transaction import write
from ....tasks.model import TASK_REF
from ...checks.receipts import RECEIPT_SUMMARY
from ..spec.text import REQUIREMENT
from ..work import Work
from . import chains as tracing
from .chains import LABELS, LinkedEvent, LinkedTask, Tracer, named, tally
from .text import chain_in_full, chain_summary, tally_line

TRACED_REQUIREMENT = Shape(
    REQUIREMENT,
    "traced_requirement",
    {
        "label": {*LABELS},
        "why": str,
        "tasks": [Shape(LinkedTask, more={"ref": TASK_REF})],
        "receipts": [RECEIPT_SUMMARY],
        "events": [Shape(LinkedEvent, more={"number": int})],
    },
)


@operation(
    "trace",
    "Show each requirement's task, run and event, and what is a fact",
    argument("id", "one requirement, in full", metavar="REQ"),
    option("label", "only the requirements with this label", choice(*LABELS)),
    option("assume", "declare REQ an assumption, or withdraw that with none", metavar="REASON"),
    ALL,
    exclusive=[("id", "label")],
    answer=Shape(
        {"requirements": [TRACED_REQUIREMENT], "labels?": dict.fromkeys(LABELS, int), "left_out?": int},
        description="Without REQ it also has `labels` and `left_out`.",
    ),
    writes=True,
)
def trace(project: Project, view: View, id: str | None, label: str | None, assume: str | None) -> Reply:
    if assume is not None:
        if not id:
            raise find_operation("trace").usage_error("--assume needs a requirement")
        write(project, lambda tx: tracing.assume(tx, id, assume))
    return project.read(lambda state: _one(project, id, state) if id else _every(project, view, label, state))


def _one(project: Project, id: str, state: State) -> Reply:
    work = Work(project, state)
    chain = Tracer(work).chain(named(work, id))
    return Reply({"requirements": [chain]}, chain_in_full(chain, project.say))


def _every(project: Project, view: View, label: str | None, state: State) -> Reply:
    chains = Tracer(Work(project, state)).everything()
    chosen = [chain for chain in chains if label in (None, chain.label)]
    listed = listing(view, "requirements", chosen, chain_summary)
    nothing = project.tell("There are no requirements. Read a spec with `workflow spec add FILE`.")
    text = f"{listed.text}\n{tally_line(chains)}" if chains else nothing
    return Reply({**listed.data, "labels": tally(chains)}, text)
