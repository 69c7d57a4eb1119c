"""spec add, spec diff and spec plan."""

from __future__ import annotations

from collections import Counter

from ..commands.reply import LIST_BYTES, Reply, listing, to_json
from ..core.records import Json
from ..features.checks.approvals import approver
from ..features.specs.spec import planning, telling
from ..features.specs.spec.changes import SUBJECT, Change, Comparison, compare
from ..features.specs.spec.reading import Skipped
from ..features.specs.spec.recording import named_files, record_spec
from ..store.cache import State
from ..store.commit import write
from ..store.transaction import Transaction
from .call import Call, Handler, Parser

_SKIPPED_BYTES = 2_500


def add(parser: Parser) -> Handler:
    parser.add_argument("files", nargs="*", metavar="FILE", help="Markdown files; those added before are read again")
    parser.bounded()

    def run(call: Call) -> Reply:
        def decide(tx: Transaction) -> tuple[list[str], Comparison]:
            files = named_files(call.project, tx.state, call.files)
            return files, record_spec(tx, files)

        files, comparison = write(call.project, decide)
        _notify_of_taken_ids(call, comparison)
        if not comparison.found:
            call.project.notify(
                call.project.say("found no sentence with must, should or may, and no list under a Requirements heading")
            )
        return _added_json(call, files, comparison) if call.json else _added_text(call, comparison)

    return run


def diff(parser: Parser) -> Handler:
    parser.add_argument("files", nargs="*", metavar="FILE", help="files to count in that were not added yet")
    parser.bounded()
    return lambda call: call.project.read(lambda state: _differences(call, state))


def plan(parser: Parser) -> Handler:
    parser.flag("--yes", "add the tasks")
    parser.bounded()

    def run(call: Call) -> Reply:
        project, say = call.project, call.project.say
        project.read(lambda state: named_files(project, state, ()))
        if call.yes:
            tasks = write(project, planning.add_proposals)
            hint = say("Give each its files and its check: `workflow task edit REF --paths GLOBS --check NAME`")
        else:
            tasks = project.read(lambda state: planning.proposals(project, state))
            hint = say(
                "Add them with `workflow spec plan --yes`, or group them with `workflow task add TITLE --covers IDS`"
            )
        listed = listing(project, call.view, "tasks", tasks, dict, _task_text)
        if tasks:
            project.notify(hint)
        return Reply({**listed.data, "added": call.yes}, listed.text if tasks else say("Every requirement has a task."))

    return run


def _added_json(call: Call, files: list[str], comparison: Comparison) -> Reply:
    view = call.view._replace(reserved=LIST_BYTES - _SKIPPED_BYTES)
    skipped = listing(call.project, view, "skipped", comparison.skipped, Skipped._asdict, str).data
    rest = {
        "changes": Counter(change.kind for change in comparison.changes),
        "skipped": skipped["skipped"],
        "skipped_left_out": skipped["left_out"],
    }
    found = [one.now for one in comparison.found if not files or one.now.file in files]
    view = call.view._replace(reserved=len(to_json(rest).encode()))
    return Reply(listing(call.project, view, "requirements", found, telling.requirement_json, str).data | rest, "")


def _added_text(call: Call, comparison: Comparison) -> Reply:
    say, changes = call.project.say, comparison.changes
    tally = telling.tally_text(changes, say)
    ending = telling.skipped_lines(comparison.skipped, say, everything=call.all)
    ending.append(say("Requirements recorded: {count} ({tally})", count=len(comparison.found), tally=tally))
    view = call.view._replace(reserved=len("\n".join(ending).encode()))
    listed = listing(call.project, view, "", changes, telling.change_json, lambda one: telling.change_text(one, say))
    return Reply({}, "\n".join([listed.text, *ending] if changes else ending))


def _notify_of_taken_ids(call: Call, comparison: Comparison) -> None:
    taken = [one for one in comparison.found if one.written_id not in ("", one.now.id)]
    for one, _, written in taken[:3]:
        notice = call.project.say("{written} is taken, so this one is {id}", written=written, id=one.id)
        call.project.notify(f"{one.file}:{one.line}: {notice}")


def _differences(call: Call, state: State) -> Reply:
    project, say = call.project, call.project.say
    comparison = compare(project, state, named_files(project, state, call.files))
    covering = planning.tasks_by_requirement(state)

    def load(change: Change) -> Json:
        id = (change.before or change.subject).id
        return telling.change_json(change) | planning.affected(state, id, covering.get(id, []))

    listed = listing(project, call.view, "changes", comparison.changes, load, lambda one: telling.change_text(one, say))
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
