"""The task commands."""

from __future__ import annotations

from functools import partial

from ..agents import lookup
from ..agents.reply import Reply
from ..project import tasks
from ..project.events import split_commas
from ..records import Json
from ..state import tasks as queries
from .call import Call, Handler, Parser

_STATUS_AFTER = {"task start": "doing", "task done": "done", "task drop": "dropped", "task reopen": "todo"}
_LIST_TERMS = {
    "covers": ("--covers", "IDS", "the requirements that it builds"),
    "paths": ("--paths", "GLOBS", "the files that it may change"),
    "checks": ("--check", "NAMES", "the declared commands that prove it"),
}


def add(parser: Parser) -> Handler:
    parser.add_argument("title", metavar="TITLE")
    _particulars(parser)
    return lambda call: _reply(
        call, tasks.add_task(call.project, call.title, split_commas(call.after or ()), call.criticality, _terms(call))
    )


def edit(parser: Parser) -> Handler:
    parser.add_argument("ref", metavar="REF")
    parser.add_argument("--title", help="its new wording")
    _particulars(parser)

    def run(call: Call) -> Reply:
        after = call.after and [ref for ref in split_commas(call.after) if ref != "none"]
        change = partial(tasks.edit, title=call.title, after=after, criticality=call.criticality, terms=_terms(call))
        return _reply(call, tasks.change_task(call.project, call.ref, change))

    return run


def move(parser: Parser) -> Handler:
    parser.add_argument("ref", metavar="REF")
    parser.add_argument("--as", dest="name", metavar="NAME", help="who is doing it")
    return lambda call: _reply(call, tasks.move_task(call.project, call.ref, _STATUS_AFTER[call.command], call.name))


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
    for name, (option, metavar, meaning) in _LIST_TERMS.items():
        parser.add_argument(option, dest=name, action="append", metavar=metavar, help=f"{meaning}, or none")


def _terms(call: Call) -> Json:
    lists = {name: split_commas(given) for name in _LIST_TERMS if (given := getattr(call, name))}
    return {name: None if values == ["none"] else values for name, values in lists.items()}


def _reply(call: Call, task: Json) -> Reply:
    return Reply({"task": task}, lookup.task_summary(task, call.project.say))
