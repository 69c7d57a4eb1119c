"""spec add, diff and plan."""

from __future__ import annotations

from collections import Counter
from functools import partial

from ...commands.operation import operation
from ...commands.options import ALL, TEXTS, argument, flag
from ...commands.reply import LIST_BYTES, Reply, Shape, View, bounded, lazy_listing, listing, to_json
from ...core.errors import at
from ...core.records import Json, plain
from ...core.text import Message
from ...events import model as events
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction, write
from ...tasks import model as tasks
from ...tasks import rules
from ..checks.permissions import approver
from .model import BINDING, PRIORITIES, Skipped
from .spec.changes import KINDS, SUBJECT, Change, Comparison, compare
from .spec.recording import named_files, record_spec
from .spec.text import (
    CHANGE,
    REQUIREMENT,
    ShownChange,
    change_text,
    shortened,
    shown_change,
    shown_requirement,
    skipped_lines,
    tally_text,
)
from .work import Work

_SKIPPED_BYTES = 2_500
_EVENTS = 10
_COUNTS = Shape(dict, propertyNames={"enum": list(KINDS)}, additionalProperties={"type": "integer", "minimum": 0})
_PROPOSAL = {"ref": (str, None), "title": str, "covers": [str], "priority": {*PRIORITIES}}


@operation(
    "spec add",
    "Read the requirements in a Markdown file",
    argument("files", "Markdown files; those added before are read again", TEXTS, default=(), metavar="FILE"),
    ALL,
    answer=bounded({"requirements": [REQUIREMENT], "changes": _COUNTS, "skipped": [Skipped], "skipped_left_out": int}),
    example="SPEC.md",
    writes=True,
)
def add(project: Project, view: View, files: list[str]) -> Reply:
    def decide(tx: Transaction) -> tuple[list[str], Comparison]:
        named = named_files(project, tx.state, files)
        return named, record_spec(tx, named)

    named, comparison = write(project, decide)
    taken = [one for one in comparison.found if one.written_id not in ("", one.now.id)]
    for one, _, written in taken[:3]:
        notice = Message("{written} is taken, so this one is {id}", written=written, id=one.id)
        project.notify(at(f"{one.file}:{one.line}", notice))
    if not comparison.found:
        project.notify("found no sentence with must, should or may, and no list under a Requirements heading")
    return _added_json(view, named, comparison) if view.as_json else _added_text(project, view, comparison)


def _added_json(view: View, files: list[str], comparison: Comparison) -> Reply:
    skipped = listing(view._replace(reserved=LIST_BYTES - _SKIPPED_BYTES), "skipped", comparison.skipped, str).data
    rest = {
        "changes": Counter(change.kind for change in comparison.changes),
        "skipped": skipped["skipped"],
        "skipped_left_out": skipped["left_out"],
    }
    found = [one.now for one in comparison.found if not files or one.now.file in files]
    view = view._replace(reserved=len(to_json(rest).encode()))
    return Reply(lazy_listing(view, "requirements", found, shown_requirement, str).data | rest, "")


def _added_text(project: Project, view: View, comparison: Comparison) -> Reply:
    say, changes = project.say, comparison.changes
    tally = tally_text(changes, say)
    ending = skipped_lines(comparison.skipped, say, everything=view.everything)
    ending.append(say("Requirements recorded: {count} ({tally})", count=len(comparison.found), tally=tally))
    view = view._replace(reserved=len("\n".join(ending).encode()))
    listed = lazy_listing(view, "", changes, shown_change, partial(change_text, say=say))
    return Reply({}, "\n".join([listed.text, *ending] if changes else ending))


@operation(
    "spec diff",
    "Show how the specs changed, and what that affects",
    argument("files", "files to count in that were not added yet", TEXTS, default=(), metavar="FILE"),
    ALL,
    answer=bounded({"changes": [CHANGE], "needs_approval": bool, "approved_by": (str, None)}),
)
def diff(project: Project, view: View, files: list[str]) -> Reply:
    def query(state: State) -> Reply:
        say, comparison = project.say, compare(project, state, named_files(project, state, files))
        load = partial(_with_what_it_affects, Work(project, state))
        listed = lazy_listing(view, "changes", comparison.changes, load, partial(change_text, say=say))
        approved_by = comparison.digest and approver(state, SUBJECT, comparison.digest)
        lines = [listed.text] if comparison.changes else []
        lines.append(tally_text(comparison.changes, say))
        if approved_by:
            lines.append(say("{by} approved what is dropped or softened.", by=approved_by))
        elif comparison.digest:
            lines.append(say("What is dropped or softened needs a person's approval."))
        data = {"needs_approval": bool(comparison.digest and not approved_by), "approved_by": approved_by}
        return Reply(listed.data | data, "\n".join(lines))

    return project.read(query)


def _with_what_it_affects(work: Work, change: Change) -> ShownChange:
    """The tasks for its requirement, the last runs of their checks, and the events that tell of either."""
    state, requirement = work.state, change.before or change.subject
    covering = work.covering(requirement)
    checks = dict.fromkeys(check for task in covering if task.status != "todo" for check in task.checks)
    runs = [run for check in checks for run in marks.about(state, "run", check, limit=1)]
    topics = [*(("task", task.id) for task in covering), ("tag", requirement.id), ("tag", requirement.id.lower())]
    rows = sorted({n for topic in topics for n in events.mentioning(state, *topic, _EVENTS)})
    return shown_change(change)._replace(
        tasks=[task.ref for task in covering],
        receipts=[marks.receipt_ref(run.id) for run in runs],
        events=[events.event(state, n).ref for n in rows],
    )


@operation(
    "spec plan",
    "Propose tasks for the requirements that have none",
    flag("yes", "add the tasks"),
    ALL,
    answer=Shape(
        bounded({"tasks": [_PROPOSAL], "added": bool}), description="`ref` is null until --yes adds the task."
    ),
    writes=True,
)
def plan(project: Project, view: View, yes: bool) -> Reply:
    project.read(lambda state: named_files(project, state, ()))  # Refuses if there is no spec.
    if yes:
        proposed = write(project, _add_proposals)
        hint = Message("Give each its files and its check: `workflow task edit REF --paths GLOBS --check NAME`")
    else:
        proposed = project.read(lambda state: _proposals(Work(project, state)))
        hint = Message(
            "Add them with `workflow spec plan --yes`, or group them with `workflow task add TITLE --covers IDS`"
        )
    listed = listing(view, "tasks", proposed, _proposal_line)
    if proposed:
        project.notify(hint)
    text = listed.text if proposed else project.say("Every requirement has a task.")
    return Reply({**listed.data, "added": yes}, text)


def _proposals(work: Work) -> list[Json]:
    """One task for each requirement that has none, musts first."""
    uncovered = [one for one in work.requirements if one.type in BINDING and not work.covering(one)]
    return [
        {"ref": None, "title": shortened(one.text), "covers": [one.id], "priority": one.priority}
        for one in sorted(uncovered, key=lambda one: PRIORITIES.index(one.priority))
    ]


def _add_proposals(tx: Transaction) -> list[Json]:
    """Each gains the keys of its task."""
    proposed = _proposals(Work(tx.project, tx.state))
    ids = [rules.add(tx, one["title"], terms={"covers": one["covers"]}) for one in proposed]
    return [one | plain(tasks.task(tx.state, id)) for one, id in zip(proposed, ids, strict=True)]


def _proposal_line(proposal: Json) -> str:
    return f"{proposal['ref'] or '+'} {proposal['covers'][0]} [{proposal['priority']}] {proposal['title']}"
