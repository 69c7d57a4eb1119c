"""schedule and solve."""

from __future__ import annotations

import argparse
from contextlib import suppress

from ..commands.reply import LIST_BYTES, Reply, clipped, listing, to_json
from ..core.errors import BadInput, WorkflowError
from ..core.language import Language, language
from ..core.records import Json
from ..core.text import clip
from ..events.text import event_line
from ..features.schedule import plans as planner
from ..features.schedule.solving import answers
from ..features.schedule.solving.reading import read_puzzle
from ..features.schedule.work import DEFAULT_MINUTES
from ..workspace.caller import model_at_work
from ..workspace.layout import find_workspace
from .call import Call, Handler, Parser, duration, small_number

DEFAULT_SECONDS = 10


def schedule(parser: Parser) -> Handler:
    parser.add_argument("--agents", type=small_number, metavar="N", help="plan for N alike, not the declared agents")
    _time_limit(parser)
    parser.bounded()

    def run(call: Call) -> Reply:
        found = planner.shortest(call.project, call.agents, call.time_limit)
        slots = found.pop("plan")
        summary = _summary(found, call)
        found = found if call.all else clipped(found, LIST_BYTES // 2)
        view = call.view._replace(reserved=len((to_json(found) if call.json else summary).encode()))
        plan = listing(call.project, view, "plan", slots, dict, _slot_line)
        return Reply(found | plan.data, f"{plan.text}\n\n{summary}" if slots else summary)

    return run


def solve(parser: Parser) -> Handler:
    parser.add_argument("file", metavar="FILE", help="the problem, as JSON or .toml; see references/scheduling.md")
    _time_limit(parser)
    parser.flag("--record", "log the result as an event, which goes stale when FILE changes")
    parser.add_argument("--check", metavar="ANSWER", help="only recheck this file, saved from --json")
    parser.model()
    parser.bounded()

    def run(call: Call) -> Reply:
        if call.check is not None:
            return _recheck(call)
        if call.record:
            model = model_at_work(call.project, call.model)
            answer = answers.solve_and_record(call.project, call.file, call.time_limit, model)
        else:
            answer = answers.solve(read_puzzle(call.file), call.time_limit)
        say = _language(call)
        lines = [answers.outcome(answer, say), *_fitting(answers.assignments(answer), call, say)]
        lines.append(answers.assurance(answer, say))
        lines += [say("Logged {event}", event=event_line(answer["event"]))] if call.record else []
        return Reply(answer, "\n".join(lines), 0 if answer["checked"] else 1)

    return run


def _recheck(call: Call) -> Reply:
    if call.record:
        raise BadInput("usage", "--record keeps the result of a search, and --check runs none", "leave one out")
    result, say = answers.recheck(read_puzzle(call.file), call.check), _language(call)
    if not result["valid"]:
        shown = _fitting(result["violations"], call, say)
        return Reply(result | {"violations": shown}, "\n".join([say("invalid: the answer does not hold"), *shown]), 1)
    if result["objective"] is None:
        return Reply(result, say("valid: these values meet every constraint"))
    return Reply(result, say("valid: the objective is {objective}; whether that is the best is not checked", **result))


def _summary(found: Json, call: Call) -> str:
    say = call.project.say

    def joined(refs: list[str], between: str) -> str:
        return between.join(refs) if call.all else clip(between.join(refs), 1000)

    lines = [say("Nothing to plan")]
    if found["length"]:
        lines = [planner.outcome(found, say), f"{say('Critical path')} (*): {joined(found['critical_path'], ' → ')}"]
        lines.append(say("The checker confirmed the plan."))
    if found["defaulted"]:
        refs = joined(found["defaulted"], ", ")
        lines.append(say("No estimate, so {minutes} minutes each: {tasks}.", minutes=DEFAULT_MINUTES, tasks=refs))
    reasons = [
        say("Not planned: {ref}, {reason}", ref=x["ref"], reason=clip(x["reason"], 300)) for x in found["unplanned"]
    ]
    return "\n".join(lines + _fitting(reasons, call, say, LIST_BYTES // 4))


def _slot_line(slot: Json) -> str:
    times = f"{planner.clock(slot['start']):>6} –{planner.clock(slot['end']):>6}"
    return (
        f"{times} {'*' if slot['critical'] else ' '} {clip(slot['agent'], 40)}: {slot['ref']} {clip(slot['title'], 80)}"
    )


def _fitting(lines: list[str], call: Call, say: Language, room: int = LIST_BYTES - 1000) -> list[str]:
    """`listing` needs a workspace, and `solve` does not."""
    for index, line in enumerate(() if call.all else lines):
        if (room := room - len(to_json(line).encode(errors="replace")) - 2) < 0:
            return [*lines[:index], say("… {count} more left out; add --all", count=len(lines) - index)]
    return lines


def _language(call: Call) -> Language:
    with suppress(WorkflowError):
        return language(find_workspace(call.folder).header.lang)
    return language("en")


def _time_limit(parser: Parser) -> None:
    meaning = f"seconds to search, or a time such as 5m (default: {DEFAULT_SECONDS})"
    parser.add_argument("--time-limit", type=_seconds, default=DEFAULT_SECONDS, metavar="S", help=meaning)


def _seconds(text: str) -> float:
    try:
        return duration(f"{text}s" if text[-1:].isdigit() else text).total_seconds()
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(f"`{text}` is no number of seconds above 0, nor a time such as 5m") from None
