"""spec add, diff and plan."""

from __future__ import annotations

from collections import Counter

from ...commands.operation import operation
from ...commands.options import ALL, TEXTS, argument, flag
from ...commands.reply import LIST_BYTES, Reply, View, lazy_listing, listing, to_json
from ...core.records import Json
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...store.write import write
from ..checks.permissions import approver
from . import planning
from .model import Skipped
from .spec import text as telling
from .spec.changes import SUBJECT, Change, Comparison, compare
from .spec.recording import named_files, record_spec

_SKIPPED_BYTES = 2_500


@operation(
    "spec add",
    "Read the requirements in a Markdown file",
    argument("files", "Markdown files; those added before are read again", TEXTS, default=(), metavar="FILE"),
    ALL,
    answer=dict,
    example="SPEC.md",
    writes=True,
)
def add(project: Project, view: View, files: list[str]) -> Reply:
    def decide(tx: Transaction) -> tuple[list[str], Comparison]:
        named = named_files(project, tx.state, files)
        return named, record_spec(tx, named)

    named, comparison = write(project, decide)
    _notify_of_taken_ids(project, view, comparison)
    if not comparison.found:
        project.notify("found no sentence with must, should or may, and no list under a Requirements heading")
    return _added_json(project, view, named, comparison) if view.as_json else _added_text(project, view, comparison)


@operation(
    "spec diff",
    "Show how the specs changed, and what that affects",
    argument("files", "files to count in that were not added yet", TEXTS, default=(), metavar="FILE"),
    ALL,
    answer=dict,
)
def diff(project: Project, view: View, files: list[str]) -> Reply:
    return project.read(lambda state: _differences(project, view, files, state))


@operation(
    "spec plan",
    "Propose tasks for the requirements that have none",
    flag("yes", "add the tasks"),
    ALL,
    answer=dict,
    writes=True,
)
def plan(project: Project, view: View, yes: bool) -> Reply:
    project.read(lambda state: named_files(project, state, ()))
    if yes:
        proposed = write(project, planning.add_proposals)
        hint = "Give each its files and its check: `workflow task edit REF --paths GLOBS --check NAME`"
    else:
        proposed = project.read(lambda state: planning.proposals(project, state))
        hint = "Add them with `workflow spec plan --yes`, or group them with `workflow task add TITLE --covers IDS`"
    listed = listing(view, "tasks", proposed, _task_text)
    if proposed:
        project.notify(hint)
    return Reply(
        {**listed.data, "added": yes}, listed.text if proposed else project.say("Every requirement has a task.")
    )


def _added_json(project: Project, view: View, files: list[str], comparison: Comparison) -> Reply:
    room = view._replace(reserved=LIST_BYTES - _SKIPPED_BYTES)
    skipped = lazy_listing(room, "skipped", comparison.skipped, Skipped._asdict, str).data
    rest = {
        "changes": Counter(change.kind for change in comparison.changes),
        "skipped": skipped["skipped"],
        "skipped_left_out": skipped["left_out"],
    }
    found = [one.now for one in comparison.found if not files or one.now.file in files]
    view = view._replace(reserved=len(to_json(rest).encode()))
    return Reply(lazy_listing(view, "requirements", found, telling.requirement_json, str).data | rest, "")


def _added_text(project: Project, view: View, comparison: Comparison) -> Reply:
    say, changes = project.say, comparison.changes
    tally = telling.tally_text(changes, say)
    ending = telling.skipped_lines(comparison.skipped, say, everything=view.everything)
    ending.append(say("Requirements recorded: {count} ({tally})", count=len(comparison.found), tally=tally))
    view = view._replace(reserved=len("\n".join(ending).encode()))
    listed = lazy_listing(view, "", changes, telling.change_json, lambda one: telling.change_text(one, say))
    return Reply({}, "\n".join([listed.text, *ending] if changes else ending))


def _notify_of_taken_ids(project: Project, view: View, comparison: Comparison) -> None:
    taken = [one for one in comparison.found if one.written_id not in ("", one.now.id)]
    for one, _, written in taken[:3]:
        notice = project.say("{written} is taken, so this one is {id}", written=written, id=one.id)
        project.notify(f"{one.file}:{one.line}: {notice}")


def _differences(project: Project, view: View, files: list[str], state: State) -> Reply:
    project, say = project, project.say
    comparison = compare(project, state, named_files(project, state, files))
    covering = planning.tasks_by_requirement(state)

    def load(change: Change) -> Json:
        id = (change.before or change.subject).id
        return telling.change_json(change) | planning.affected(state, id, covering.get(id, []))

    listed = lazy_listing(view, "changes", comparison.changes, load, lambda one: telling.change_text(one, say))
    approved_by = comparison.digest and approver(state, SUBJECT, comparison.digest)
    lines = [listed.text] if comparison.changes else []
    lines.append(telling.tally_text(comparison.changes, say))
    if approved_by:
        lines.append(say("{by} approved what is dropped or softened.", by=approved_by))
    elif comparison.digest:
        lines.append(say("What is dropped or softened needs a person's approval."))
    data = {"needs_approval": bool(comparison.digest and not approved_by), "approved_by": approved_by}
    return Reply(listed.data | data, "\n".join(lines))


def _task_text(task: Json) -> str:
    return f"{task['ref'] or '+'} {task['covers'][0]} [{task['priority']}] {task['title']}"
