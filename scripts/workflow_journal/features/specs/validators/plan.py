"""Whether the tickets, once done, would prove the spec."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from ntpath import splitdrive

from ....core.errors import Problem
from ....core.text import Message, clip
from ....journal import kinds
from ....store import marks
from ....tasks import model as tasks
from ....tasks.model import Task
from ....tasks.rules import dependency_cycles
from ...checks.permissions import refusal
from ..doubts import Doubts, overlap
from ..findings import blocking_findings
from ..model import BINDING
from ..work import Change, Work


def uncovered_must(work: Work) -> Iterator[Problem]:
    """A must that no task covers."""
    for one in work.requirements:
        if one.priority == "must" and one.type in BINDING and not work.covering(one):
            message = Message("no task covers {id}: {text}", id=one.id, text=clip(one.text, 80))
            yield Problem("uncovered-must", one.file, one.line, message, "run `workflow spec plan`")


def unknown_requirement(work: Work) -> Iterator[Problem]:
    """A ticket that covers an id that the spec does not have, or has dropped."""
    for task in work.examined:
        if unknown := [id for id in task.covers if not work.requirement(id)]:
            message = Message("{ref} covers {ids}, which is not in the spec", ref=task.ref, ids=", ".join(unknown))
            yield _of_ticket(work, task, "unknown-requirement", message, "--covers IDS")


def covered_non_goal(work: Work) -> Iterator[Problem]:
    """A ticket that builds what the spec rules out."""
    for task in work.examined:
        if excluded := [one.id for one in work.covered_by(task) if one.type == "non-goal"]:
            message = Message("{ref} covers {ids}, which the spec rules out", ref=task.ref, ids=", ".join(excluded))
            yield _of_ticket(work, task, "covered-non-goal", message, "--covers IDS")


def outdated_ticket(work: Work) -> Iterator[Problem]:
    """A requirement that was reworded after its tasks were done, and has not been checked since."""
    for one in work.requirements:
        covering = work.covering(one)
        is_outdated = covering and all(_finished_before(work, task, one.since) for task in covering)
        runs = [work.last_run(check) for task in covering for check in task.checks] if is_outdated else []
        if is_outdated and not (runs and all(run and run.key > one.since for run in runs)):
            ref = covering[-1].ref
            advice = Message(
                "run `workflow task reopen {ref}`, or its checks if they prove the new wording too", ref=ref
            )
            message = Message("{id} changed after {ref} was done", id=one.id, ref=ref)
            yield Problem("outdated-ticket", one.file, one.line, message, advice)


def dependency_cycle(work: Work) -> Iterator[Problem]:
    """Tasks that wait for each other, as a merge can leave them."""
    for problem in dependency_cycles(work.project, work.state):
        yield problem._replace(rule="dependency-cycle")


def dropped_dependency(work: Work) -> Iterator[Problem]:
    """A ticket that builds on a task that was given up."""
    dropped = {task.ref for task in tasks.with_status(work.state, "dropped")}
    for task in work.examined:
        if missing := [ref for ref in task.after if ref in dropped]:
            message = Message("{ref} comes after {refs}, which was dropped", ref=task.ref, refs=", ".join(missing))
            yield _of_ticket(work, task, "dropped-dependency", message, "--after REF")


def missing_check(work: Work) -> Iterator[Problem]:
    """A ticket that covers a must and names no check, so that the must could never be a fact."""
    for task in work.examined:
        if not task.checks and any(one.priority == "must" for one in work.covered_by(task)):
            message = Message("{ref} names no check that would prove it", ref=task.ref)
            yield _of_ticket(work, task, "missing-check", message, "--check NAMES")


def unknown_check(work: Work) -> Iterator[Problem]:
    """A check that is not a declared command."""
    for task in work.examined:
        if unknown := [name for name in task.checks if name not in work.receipts.commands]:
            message = Message(
                "{ref} is checked by `{names}`, which is not declared", ref=task.ref, names=", ".join(unknown)
            )
            advice = Message("declare it in workflow.toml; `workflow commands` proposes entries")
            yield Problem("unknown-check", *work.place_of_terms(task), message, advice)


def unrunnable_check(work: Work) -> Iterator[Problem]:
    """A check that is declared but may not run, such as a watcher or a manual one."""
    names = {name for task in work.examined for name in task.checks}
    for command in work.receipts.commands.values():
        if command.name in names and (refused := refusal(command, work.project.workspace.root)):
            message = Message("`{name}` can prove no ticket: {why}", name=command.name, why=refused.cause)
            yield Problem("unrunnable-check", command.file, command.line, message, "name another check, or mend it")


def blind_check(work: Work) -> Iterator[Problem]:
    """A ticket with files that none of its checks watches, so that changing them would make nothing stale."""
    commands, doubts = work.receipts.commands, Doubts(work)
    for task in work.examined:
        if missed := doubts.unwatched(task, is_built=isinstance(work, Change)):
            command = next(commands[name] for name in task.checks if name in commands)
            message = Message(
                "`{name}` does not watch what {ref} changes: {paths}",
                name=command.name,
                ref=task.ref,
                paths=clip(", ".join(missed), 120),
            )
            yield Problem("blind-check", command.file, command.line, message, "add those to its `paths`")


def missing_paths(work: Work) -> Iterator[Problem]:
    """A ticket that covers a requirement and does not say which files it may change."""
    for task in work.examined:
        if task.covers and not task.paths:
            message = Message("{ref} does not say which files it may change", ref=task.ref)
            yield _of_ticket(work, task, "missing-paths", message, "--paths GLOBS")


def impossible_path(work: Work) -> Iterator[Problem]:
    """A path that no file of the project can match: it has a drive, starts with `~` or leaves by `..`."""
    root = work.project.workspace.root.replace("\\", "/")
    for task in work.examined:
        for typed in task.paths:
            path = typed.replace("\\", "/")
            if splitdrive(path)[0] or path.startswith(("~/", f"{root}/")) or ".." in path.split("/"):
                message = Message(
                    "{ref} names `{path}`, but paths start at the project's root and stay inside it",
                    ref=task.ref,
                    path=typed,
                )
                yield _of_ticket(work, task, "impossible-path", message, "--paths GLOBS")


def clashing_tickets(work: Work) -> Iterator[Problem]:
    """Two tickets in progress that may change the same files, so that no gate can tell whose a change is."""
    for one, other in combinations([task for task in work.tickets if task.status == "doing"], 2):
        if overlap(one.paths, other.paths):
            message = Message("{ref} and {other} are both in progress on the same files", ref=other.ref, other=one.ref)
            yield _of_ticket(work, other, "clashing-tickets", message, "--paths GLOBS")


def open_finding(work: Work) -> Iterator[Problem]:
    """A reviewer's finding that is grave enough for the regime, and has not been closed."""
    for finding in blocking_findings(work):
        message = Message(
            "{ref} ({severity}, by {by}): {text}",
            ref=finding.ref,
            severity=finding.severity,
            by=finding.by,
            text=clip(finding.message, 300),
        )
        advice = Message('fix it, then run `workflow review --close {ref} --reason "WHAT CHANGED"`', ref=finding.ref)
        yield Problem("open-finding", finding.file, finding.line, message, advice)


def _of_ticket(work: Work, task: Task, rule: str, message: Message, option: str) -> Problem:
    advice = Message("run `workflow task edit {ref} {option}`", ref=task.ref, option=option.split())
    return Problem(rule, *work.place_of_terms(task), message, advice)


def _finished_before(work: Work, task: Task, key: str) -> bool:
    ends = [mark.key for mark in marks.about(work.state, "task", task.id) if mark.kind == kinds.TASK_DONE]
    return task.status == "done" and bool(ends) and ends[0] < key


PLAN_VALIDATORS = [
    uncovered_must,
    unknown_requirement,
    covered_non_goal,
    outdated_ticket,
    dependency_cycle,
    dropped_dependency,
    missing_check,
    unknown_check,
    unrunnable_check,
    blind_check,
    missing_paths,
    impossible_path,
    clashing_tickets,
    open_finding,
]
