"""Recording a review, whether a person's or another model's, and closing its findings."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from unicodedata import normalize

from ....core.errors import BadInput, WorkflowError
from ....core.files import replace
from ....core.records import Json
from ....core.text import Message, as_message, clip, one_line
from ....journal import kinds
from ....journal.entry import random_id
from ....store import marks
from ....store.cache import State
from ....store.project import Project
from ....store.transaction import MAX_TITLE, Transaction, write
from ....workspace.layout import CACHE
from ....workspace.paths import stored_path, within
from ...checks.declared import declared_commands
from ...checks.running import WAIT_SECONDS, perform, prepare
from ..findings import Finding, Review, SkippedReview, dimensions_of, findings_of, reviews_of
from ..validators.stages import examine
from ..work import Change, Work, work_at
from .request import request, schema

_ABOUT_FINDINGS = ("open-finding", "unfixed-finding")  # These only repeat what a reviewer said.


def record_review(tx: Transaction, work: Work, reviewer: str, answer: Json, source: str) -> Review:
    """`source` names where `answer` came from, for an error to cite."""
    reviewer = _independent(tx, work.subject, reviewer)
    if isinstance(work, Change):
        _leave_out(tx, work, source)
    _check_form(work, answer, source)
    named = {(one.file, one.line) for one in examine(work).problems if one.rule not in _ABOUT_FINDINGS}
    found = [_located(work, finding, source) for finding in answer["findings"]]
    dimensions = {*answer.get("dimensions", dimensions_of(work)), *(finding["dimension"] for finding in found)}
    links = {"about": work.subject, "as": reviewer, "digest": work.digest, "dimensions": sorted(dimensions)}
    links["findings"] = [{**finding, "known": (finding["file"], finding["line"]) in named} for finding in found]
    told = "; ".join(f"{one['file']}:{one['line']} {clip(one['message'], 120)}" for one in found)
    detail = f"{work.ref if isinstance(work, Change) else work.stage}, {reviewer}"
    mark = tx.mark(kinds.REVIEW_RECORDED, told or tx.project.say("no findings"), "", detail, links)
    return Review(reviewer, sorted(dimensions), findings_of(tx.state, mark))


def close_finding(tx: Transaction, finding: Finding, status: str, reason: str, person: str) -> Finding:
    """Anyone may say that it is fixed, and the fix gate looks for a change. Dismissing it takes someone else."""
    if not reason.strip():
        raise BadInput("usage", "closing a finding takes a reason", 'add --reason "WHY"')
    person = _independent(tx, finding.subject, person) if status == "dismissed" else person
    words = {"fixed": tx.project.say("fixed"), "dismissed": tx.project.say("dismissed")}
    detail = ", ".join(filter(None, (finding.ref, words[status], person)))
    tx.mark(kinds.FINDING_CLOSED, reason, "", detail, {"about": finding.ref, "status": status})
    return finding._replace(status=status)


def _leave_out(tx: Transaction, change: Change, source: str) -> None:
    """A review that was saved among the project's files is no part of what it reviewed."""
    if (path := within(tx.project.workspace.root, source)) in change.changed:
        change.changed.remove(path)
        tx.notices.add(Message("delete {file}, or a gate takes it for part of the change", file=path))


def _independent(tx: Transaction, subject: str, person: str) -> str:
    if not (person := tx.admit("the name", person, MAX_TITLE)):
        raise BadInput("usage", "this takes the name of the reviewer", "add --as NAME")
    if _plain(person) in map(_plain, _implementers(tx.state, subject)):
        raise BadInput(
            "own-review", "{person} worked on this task, and so cannot judge it", "ask someone else", person=person
        )
    return person


def _implementers(state: State, subject: str) -> list[str]:
    """Whoever started or finished the task: under the name that they gave, or else under git's."""
    moves = [mark for mark in marks.about(state, "task", subject) if mark.kind in (kinds.TASK_STARTED, kinds.TASK_DONE)]
    return [mark.links.get("as") or mark.author or "" for mark in moves]


def _plain(name: str) -> str:
    return one_line(normalize("NFKC", name)).casefold()


def _check_form(work: Work, answer: Json, source: str) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    if error := best_match(Draft202012Validator(schema(work)).iter_errors(answer)):
        fault = error.message if len(error.message) < 200 else Message("this breaks `{rule}`", rule=error.validator)
        raise BadInput(
            "bad-review",
            "{source}: {json_path}: {fault}",
            "`workflow review --rubric` has the form",
            source=source,
            json_path=error.json_path,
            fault=fault,
        )
    if answer.get("digest", work.digest) != work.digest:
        raise BadInput(
            "stale-review", "{source}: the work has changed since it was reviewed", "review it again", source=source
        )


def _located(work: Work, finding: Json, source: str) -> Json:
    root = work.project.workspace.root
    path = stored_path(root, finding["file"])
    exists = within(root, os.path.join(root, path)) and os.path.isfile(os.path.join(root, path))
    if not exists and not (isinstance(work, Change) and path in work.changed):
        cause = Message("{source}: the project has no file `{file}`", source=source, file=clip(finding["file"], 100))
        raise BadInput("bad-review", cause, "for something missing, name the nearest line that exists")
    return {**finding, "file": path, "line": int(finding["line"])}


def is_due(work: Work) -> bool:
    """Whether a command is named, and has yet to see the work as it is."""
    name = _command(work.project)
    seen = {(review.links["as"], review.links["digest"]) for review in reviews_of(work.state, work.subject)}
    return bool(name) and (name, work.digest) not in seen


def cross_review(project: Project, stage: str, ref: str | None) -> Review | SkippedReview:
    """By another model, through a declared command. Whatever goes wrong with that is a skip, never a failure."""
    shown = project.read(
        lambda state: ((work := work_at(project, state, stage, ref)).subject, work.digest, request(work))
    )
    (subject, digest, text), name = shown, _command(project)

    def record(tx: Transaction, answer: Json) -> Review:
        return record_review(tx, work_at(project, tx.state, stage, ref), name, answer, f"`{name}`")

    try:
        answer = {**_ask(project, name, text), "digest": digest}
        return write(project, lambda tx: record(tx, answer))
    except WorkflowError as error:
        if error.code == "cancelled":
            raise
        why = error.cause
    write(project, lambda tx: tx.mark(kinds.REVIEW_SKIPPED, why, "", stage, {"about": subject}))
    return SkippedReview(why)


def _command(project: Project) -> str:
    return str(project.settings.value("gates", "cross_review"))


def _ask(project: Project, name: str, text: str) -> Json:
    if not name:
        raise BadInput("no-command", "workflow.toml names no `gates.cross_review` command", "")
    command, call = prepare(project, name, {})
    path = project.workspace.path(f"{CACHE}/review-{random_id()}.md")
    argv = [path if word == "{request}" else word for word in call.argv]
    call = call._replace(argv=argv, environment={**call.environment, "WORKFLOW_REVIEW_REQUEST": path})
    replace(path, text.encode(), durable=False)
    try:
        ended = perform(project, command, call, list(declared_commands(project).values()), WAIT_SECONDS).ended
    finally:
        with suppress(OSError):
            os.remove(path)
    if ended.trouble or ended.exit_code not in command.success_exit_codes:
        trouble = as_message(ended.trouble) if ended.trouble else Message("exit {code}", code=ended.exit_code)
        raise BadInput("failed", "`{name}` failed: {trouble}", "", name=name, trouble=trouble)
    return _answer_in(name, ended.output)


def _answer_in(name: str, output: str) -> Json:
    """Models wrap their JSON in prose or a fence, and may correct themselves, so the last answer counts."""
    for opening in reversed([*re.finditer(r'\{\s*"(findings|digest|dimensions)"\s*:\s*["\[]', output)][-20:]):
        with suppress(ValueError, RecursionError):
            return dict(json.JSONDecoder().raw_decode(output, opening.start())[0])
    raise BadInput("bad-review", "`{name}` printed no review", "", name=name)
