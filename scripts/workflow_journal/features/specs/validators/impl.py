"""Whether a change keeps to its ticket, and whether its evidence holds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ....core.errors import Problem
from ....core.masking import mask
from ....core.text import Message, as_message, clip, joined
from ....events import model as events
from ....journal import kinds
from ....store import marks
from ....workspace.globs import matches
from ...checks.baseline import Baseline, baseline, shortcuts_since
from ...checks.verify import make_plan
from ..doubts import Doubts, is_product
from ..findings import findings
from ..text import not_as_recorded
from ..work import Change, Run
from .plan import blind_check, missing_check, open_finding, unknown_check, unknown_requirement


def blocked_task(change: Change) -> Iterator[Problem]:
    """A task that was handed back to a person, who has not reopened it."""
    if change.task.blocked:
        mark = next(
            mark for mark in marks.about(change.state, "task", change.subject) if mark.kind == kinds.TASK_BLOCKED
        )
        message = Message("{ref} waits for a person: {why}", ref=change.ref, why=clip(change.task.blocked, 200))
        advice = Message("ask the user; once it is settled, they run `workflow task reopen {ref}`", ref=change.ref)
        yield Problem("blocked-task", *change.place(mark.id), message, advice)


def unfinished_dependency(change: Change) -> Iterator[Problem]:
    """A task that was built before one that it waits for."""
    if waits := ", ".join(change.task.waiting_for):
        message = Message("{ref} comes after {waits}, which is not done", ref=change.ref, waits=waits)
        advice = Message("finish {waits} first", waits=waits)
        yield Problem("unfinished-dependency", *change.place(change.start.id), message, advice)


def empty_change(change: Change) -> Iterator[Problem]:
    """A ticket that has files to change, when none has changed since it was started."""
    if change.task.paths and not change.changed:
        advice = Message("do the work, or if it was done before, run `workflow task done {ref}`", ref=change.ref)
        message = Message("nothing has changed since {ref} was started", ref=change.ref)
        yield Problem("empty-change", *change.place(change.start.id), message, advice)


def outside_paths(change: Change) -> Iterator[Problem]:
    """A file that was added, changed or deleted outside the ticket's paths."""
    paths = change.task.paths
    for path in change.changed if paths else ():
        if not matches(path, paths):
            allowed = {"ref": change.ref, "paths": clip(", ".join(paths), 120)}
            if path not in change.files:
                message = Message("this was deleted, but {ref} may change only {paths}", **allowed)
            elif path in change.before:
                message = Message("this was changed, but {ref} may change only {paths}", **allowed)
            else:
                message = Message("this was added, but {ref} may change only {paths}", **allowed)
            advice = Message(
                "undo that, or if the ticket needs it, run `workflow task edit {ref} --paths GLOBS`", ref=change.ref
            )
            yield Problem("outside-paths", path, change.edits[path].first_line, message, advice)


def changed_requirement(change: Change) -> Iterator[Problem]:
    """An edit of the spec that is not recorded: to a covered requirement, or one that asks less since the start."""
    unrecorded, covered = Doubts(change).unrecorded, change.covered_by(change.task)
    for one in (one for one in change.requirements if one.id in unrecorded):
        is_edited_since = change.before.get(one.file) != change.files.get(one.file)
        if one in covered or (is_edited_since and unrecorded[one.id]["is_loss"]):
            message = not_as_recorded(one.id, unrecorded[one.id]["kind"])
            yield Problem("changed-requirement", one.file, one.line, message, "put it back, or run `workflow spec add`")


def missing_receipt(change: Change) -> Iterator[Problem]:
    """A check of the ticket's that has never run."""
    for name, run in _runs(change):
        if not run:
            yield _of_check(change, name, "missing-receipt", Message("`{name}` has never run", name=name))


def stale_receipt(change: Change) -> Iterator[Problem]:
    """A check that passed before the start, or before the files, its declaration or a covered requirement changed."""
    worded = max((one.since for one in change.covered_by(change.task)), default="")
    for name, run in _runs(change):
        if not run or run.verdict != "PASS":
            continue
        passed = {"name": name, "receipt": run.ref}
        if run.stale:
            message = Message("`{name}` passed ({receipt}) before the files or its declaration changed", **passed)
        elif run.key < worded:
            message = Message("`{name}` passed ({receipt}) before a requirement changed", **passed)
        elif run.key < change.start.key:
            message = Message("`{name}` passed ({receipt}) before {ref} was started", **passed, ref=change.ref)
        else:
            continue
        yield _of_check(change, name, "stale-receipt", message)


def failing_check(change: Change) -> Iterator[Problem]:
    """A check of the ticket's whose last run failed."""
    for name, run in _runs(change):
        if run and run.verdict == "FAIL":
            advice = Message(
                "read `workflow show {ref}`, fix the cause, and run `workflow run {name}`", ref=run.ref, name=name
            )
            yield Problem("failing-check", *change.place(run.id), Message("`{name}` failed", name=name), advice)


def redeclared_check(change: Change) -> Iterator[Problem]:
    """A failing check whose declaration was changed, with no pass as it was and no person's approval."""
    doubts = Doubts(change)
    for name, _ in _runs(change):
        if failure := doubts.evaded_failure(change.task, name):
            message = Message(
                "`{name}` failed ({receipt}), and its declaration was changed before it passed",
                name=name,
                receipt=marks.receipt_ref(failure.id),
            )
            advice = Message(
                "put it back and fix the cause, or have a person run `workflow approve {name} --by NAME`", name=name
            )
            yield _of_check(change, name, "redeclared-check", message, advice)


def unverified_change(change: Change) -> Iterator[Problem]:
    """Another check that `verify` would run for this change, with no pass on the current files."""
    for step in make_plan(change.project, change.state, "edit", ()).run:
        name, run = step.command, change.last_run(step.command)
        if name not in change.task.checks and (not run or run.stale or run.verdict == "FAIL"):
            message = Message("`{name}` has no pass on these files ({why})", name=name, why=step.why)
            yield _of_check(change, name, "unverified-change", message, Message("run `workflow verify`"))


def quality_shortcut(change: Change) -> Iterator[Problem]:
    """A skipped test, a stub, a silenced checker or another shortcut that `verify --waive` has not accepted."""
    project = change.project
    verified = [mark for mark in marks.about(change.state, "tree", "edit", 100) if mark.key > change.start.key]
    was_waived = any("waived" in mark.links for mark in verified)
    # Where the file's content at the start is lost, the last verified one is the best there is.
    lost = [path for path, edit in change.edits.items() if was_waived or edit.before is None]
    found = shortcuts_since(project, Baseline(change.before, {}), change.files, sorted({*change.changed} - {*lost}))
    found += shortcuts_since(project, baseline(project, change.state, "edit"), change.files, lost) if lost else []
    for problem in found:
        message = Message("{shortcut} ({rule})", shortcut=as_message(problem.message), rule=problem.rule)
        yield problem._replace(rule="quality-shortcut", message=message)


def conflict_marker(change: Change) -> Iterator[Problem]:
    """A merge conflict that was left in a changed file."""
    for path, edit in change.edits.items():
        if any(line.startswith(">>>>>>> ") for _, line in edit.added):
            for number in (number for number, line in edit.added if line.startswith("<<<<<<< ")):
                yield Problem("conflict-marker", path, number, "git left a conflict here", "resolve it")


def leaked_secret(change: Change) -> Iterator[Problem]:
    """A key, a token or a password in an added line, outside the tests and the docs."""
    for path, edit in change.edits.items():
        added = dict(edit.added) if is_product(path) else {}
        masked, secrets = mask("\n".join(added.values()), by_label=False)
        if secrets:
            number = next(n for n, line in zip(added, masked.split("\n"), strict=False) if line != added[n])
            message = Message("this holds {kinds}", kinds=joined(" and ", map(Message, secrets)))
            advice = Message("read it from the environment, and replace it if it was ever pushed")
            yield Problem("leaked-secret", path, number, message, advice)


def standing_failure(change: Change) -> Iterator[Problem]:
    """A task whose latest logged verdict is FAIL, so that the journal would tell another story than the gate."""
    logged = (events.event(change.state, n) for n in events.mentioning(change.state, "task", change.subject, 50))
    last = next((one for one in logged if one.verdict and one.in_force), None)
    if last and last.verdict == "FAIL":
        message = Message(
            "the last word on {ref} is a failure: #{event} {title}",
            ref=change.ref,
            event=last.ref,
            title=clip(last.title, 80),
        )
        advice = Message(
            'run `workflow log "WHAT FIXED IT" --verdict PASS --task {ref} --supersedes {event}`',
            ref=change.ref,
            event=last.ref,
        )
        yield Problem("standing-failure", *change.place(last.id), message, advice)


def unfixed_finding(change: Change) -> Iterator[Problem]:
    """A finding that was closed as fixed, while the change is still the one that was reviewed."""
    for finding in findings(change.state, change.subject):
        if finding.status == "fixed" and finding.digest == change.digest:
            message = Message("{ref} was closed as fixed, but nothing has changed since the review", ref=finding.ref)
            advice = Message(
                'fix it, or have another run `workflow review --dismiss {ref} --as NAME --reason "WHY"`',
                ref=finding.ref,
            )
            yield Problem("unfixed-finding", finding.file, finding.line, message, advice)


def _runs(change: Change) -> list[tuple[str, Run | None]]:
    return [(name, change.last_run(name)) for name in change.task.checks if name in change.receipts.commands]


def _of_check(change: Change, name: str, rule: str, message: Message, advice: Message | None = None) -> Problem:
    command = change.receipts.commands[name]
    return Problem(rule, command.file, command.line, message, advice or Message("run `workflow run {name}`", name=name))


IMPL_VALIDATORS: Sequence[Callable[[Change], Iterator[Problem]]] = [
    blocked_task,
    unknown_requirement,
    missing_check,
    unknown_check,
    blind_check,
    unfinished_dependency,
    empty_change,
    outside_paths,
    changed_requirement,
    missing_receipt,
    stale_receipt,
    failing_check,
    redeclared_check,
    unverified_change,
    quality_shortcut,
    conflict_marker,
    leaked_secret,
    standing_failure,
    unfixed_finding,
    open_finding,
]
