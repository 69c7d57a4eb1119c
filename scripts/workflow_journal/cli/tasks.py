"""The task commands."""

from __future__ import annotations

from argparse import BooleanOptionalAction
from functools import partial

from ..commands.options import split_commas
from ..commands.reply import Reply
from ..core.records import Json
from ..events import lookup
from ..tasks import rules as tasks
from ..tasks.text import task_summary
from .call import Call, Handler, Parser, duration, small_number

_STATUS_AFTER = {"task start": "doing", "task done": "done", "task drop": "dropped", "task reopen": "todo"}
_LIST_TERMS = {
    "covers": ("--covers", "IDS", "the requirements that it builds"),
    "paths": ("--paths", "GLOBS", "the files that it may change"),
    "checks": ("--check", "NAMES", "the declared commands that prove it"),
    "skills": ("--skills", "NAMES", "the skills that an agent needs to claim it"),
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
        project, ref = call.routed(call.ref)
        change = partial(tasks.edit, title=call.title, after=after, criticality=call.criticality, terms=_terms(call))
        return _reply(call, tasks.change_task(project, ref, change))

    return run


def move(parser: Parser) -> Handler:
    from ..features.claims.moves import move_task

    parser.add_argument("ref", metavar="REF")
    parser.agent("who is doing it", lease=True)
    parser.add_argument("--tokens", type=small_number, default=0, metavar="N", help="how many it took, for budgets")

    def run(call: Call) -> Reply:
        status = _STATUS_AFTER[call.command]
        return _reply(call, move_task(*call.routed(call.ref), status, call.name, call.lease_id, call.tokens))

    return run


def list_all(parser: Parser) -> Handler:
    parser.bounded()
    return lambda call: lookup.task_list(call.project, call.view)


def _particulars(parser: Parser) -> None:
    parser.add_argument("--after", action="append", metavar="REF", help="the tasks that it waits for, or none")
    parser.add_argument("--criticality", metavar="LEVEL", help="high (🔴), medium (🟡), low (🟢) or none")
    for name, (option, metavar, meaning) in _LIST_TERMS.items():
        parser.add_argument(option, dest=name, action="append", metavar=metavar, help=f"{meaning}, or none")
    parser.add_argument("--role", help="the role that an agent needs to claim it, or none")
    parser.add_argument("--tier", help="the least model that may claim it: strong, standard, light or none")
    parser.add_argument("--estimate", type=duration, metavar="TIME", help="how long it should take, such as 90m or 2d")
    parser.add_argument("--side-effects", action=BooleanOptionalAction, help="it acts outside, so it is never retried")


def _terms(call: Call) -> Json:
    lists = {name: split_commas(given) for name in _LIST_TERMS if (given := getattr(call, name))}
    minutes = call.estimate and max(1, round(call.estimate.total_seconds() / 60))
    others = {"role": call.role, "tier": call.tier, "minutes": minutes, "side_effects": call.side_effects}
    given = lists | {name: value for name, value in others.items() if value is not None}
    return {name: None if value in (["none"], "none", False) else value for name, value in given.items()}


def _reply(call: Call, task: Json) -> Reply:
    return Reply({"task": task}, task_summary(task, call.project.say))
