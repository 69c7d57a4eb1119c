"""The task commands."""

from __future__ import annotations

from collections.abc import Callable

from ..agents import lookup
from ..agents.reply import Reply
from ..project import tasks
from ..project.batch import Batch
from ..project.events import split_commas
from ..project.write import write
from ..state import tasks as queries
from .call import Call, Handler, Parser

_STATUS_AFTER = {"task start": "doing", "task done": "done", "task drop": "dropped", "task reopen": "todo"}


def add(parser: Parser) -> Handler:
    parser.add_argument("title", metavar="TITLE")
    _particulars(parser)
    return lambda call: _change(
        call, lambda batch: tasks.add(batch, call.title, split_commas(call.after or ()), call.criticality)
    )


def edit(parser: Parser) -> Handler:
    parser.add_argument("ref", metavar="REF")
    parser.add_argument("--title", help="its new wording")
    _particulars(parser)

    def run(call: Call) -> Reply:
        after = call.after and [ref for ref in split_commas(call.after) if ref != "none"]
        return _change_existing(call, lambda batch, id: tasks.edit(batch, id, call.title, after, call.criticality))

    return run


def move(parser: Parser) -> Handler:
    parser.add_argument("ref", metavar="REF")
    parser.add_argument("--as", dest="name", metavar="NAME", help="who is doing it")
    return lambda call: _change_existing(
        call, lambda batch, id: tasks.move(batch, id, _STATUS_AFTER[call.command], call.name)
    )


def list_all(parser: Parser) -> Handler:
    parser.bounded()
    return lambda call: lookup.task_list(call.project, call.view)


def next_ready(parser: Parser) -> Handler:
    def run(call: Call) -> Reply:
        ready, say = call.project.read(lambda state: queries.ready(state, 1)), call.project.say
        if not ready:
            return Reply({"task": None}, say("No task is ready."))
        return Reply({"task": ready[0]}, lookup.task_summary(ready[0], say))

    return run


def _particulars(parser: Parser) -> None:
    parser.add_argument("--after", action="append", metavar="REF", help="the tasks that it waits for, or none")
    parser.add_argument("--criticality", metavar="LEVEL", help="high (🔴), medium (🟡), low (🟢) or none")


def _change_existing(call: Call, change: Callable[[Batch, str], None]) -> Reply:
    def decide(batch: Batch) -> str:
        id = queries.task_id(batch.state, call.ref)
        change(batch, id)
        return id

    return _change(call, decide)


def _change(call: Call, decide: Callable[[Batch], str]) -> Reply:
    task = write(call.project, lambda batch: queries.task(batch.state, decide(batch)))
    return Reply({"task": task}, lookup.task_summary(task, call.project.say))
