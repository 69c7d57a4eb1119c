"""A review by another model, through a declared command. Whatever goes wrong with it is a skip, never a failure."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from ....core.errors import BadInput, WorkflowError
from ....core.files import replace
from ....core.records import Json
from ....journal.entry import random_id
from ....store.project import Project
from ....store.transaction import Transaction
from ....store.write import write
from ....workspace.layout import CACHE
from ...checks.declared import declared_commands
from ...checks.locks import WAIT_SECONDS
from ...checks.running import perform, prepare
from ..work import Work, work_at
from .findings import reviews
from .recording import record_review
from .request import request


def is_due(work: Work) -> bool:
    """Whether a command is named, and has yet to see the work as it is."""
    name = _command(work.project)
    seen = {(review.links["as"], review.links["digest"]) for review in reviews(work.state, work.subject)}
    return bool(name) and (name, work.digest) not in seen


def cross_review(project: Project, stage: str, ref: str | None) -> Json:
    """The review, or under `skipped` why there is none."""
    shown = project.read(
        lambda state: ((work := work_at(project, state, stage, ref)).subject, work.digest, request(work))
    )
    (subject, digest, text), name = shown, _command(project)

    def record(tx: Transaction, answer: Json) -> Json:
        return record_review(tx, work_at(project, tx.state, stage, ref), name, answer, f"`{name}`")

    try:
        answer = {**_ask(project, name, text), "digest": digest}
        return write(project, lambda tx: record(tx, answer))
    except WorkflowError as error:
        why = error.cause
    write(project, lambda tx: tx.mark("review.skipped", why, "", stage, {"about": subject}))
    return {"skipped": why}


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
    if ended.trouble or ended.exit_code not in command.get("success_exit_codes"):
        raise BadInput(
            "failed", "`{name}` failed: {trouble}", "", name=name, trouble=ended.trouble or f"exit {ended.exit_code}"
        )
    return _answer_in(name, ended.output)


def _answer_in(name: str, output: str) -> Json:
    """Models wrap their JSON in prose or a fence, and may correct themselves, so the last answer counts."""
    for opening in reversed([*re.finditer(r'\{\s*"(findings|digest|dimensions)"\s*:\s*["\[]', output)][-20:]):
        with suppress(ValueError, RecursionError):
            return dict(json.JSONDecoder().raw_decode(output, opening.start())[0])
    raise BadInput("bad-review", "`{name}` printed no review", "", name=name)
