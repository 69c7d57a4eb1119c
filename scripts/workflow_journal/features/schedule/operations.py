"""schedule and solve."""

from __future__ import annotations

from datetime import timedelta

from ...commands.operation import operation
from ...commands.options import ALL, COUNT, DURATION, MODEL, Kind, argument, flag, option
from ...commands.reply import LIST_BYTES, Reply, View, clipped, listing, to_json
from ...core.context import Context
from ...core.errors import BadInput
from ...core.records import Json
from ...core.text import Message, clip
from ...events.text import event_line
from ...store.project import Project
from ...workspace.layout import find_workspace
from . import plans as planner
from .model import DEFAULT_MINUTES
from .solving import answers
from .solving.problem_file import read_puzzle


def _seconds(value: object) -> float:
    try:
        length: timedelta = DURATION.read(
            f"{value}s" if str(value)[-1:].isdigit() and not isinstance(value, timedelta) else value
        )
    except ValueError:
        raise ValueError(
            Message("`{text}` is no number of seconds above 0, nor a time such as 5m", text=value)
        ) from None
    return length.total_seconds()


_TIME_LIMIT = option(
    "time_limit",
    "seconds to search, or a time such as 5m (default: 10)",
    Kind(_seconds, {"type": "number"}, "S"),
    default=10,
)


@operation(
    "schedule",
    "Plan the open tasks for the shortest finish",
    option("agents", "plan for N alike, not the declared agents", COUNT),
    _TIME_LIMIT,
    ALL,
    answer=dict,
    example="--agents 3",
)
def schedule(project: Project, view: View, agents: int | None, time_limit: float) -> Reply:
    found = planner.shortest(project, agents, time_limit)
    slots = found.pop("plan")
    summary = _summary(found, view)
    found = found if view.everything else clipped(found, LIST_BYTES // 2)
    room = view._replace(reserved=len((to_json(found) if view.as_json else summary).encode()))
    plan = listing(room, "plan", slots, _slot_line)
    return Reply(found | plan.data, f"{plan.text}\n\n{summary}" if slots else summary)


@operation(
    "solve",
    "Solve a finite-domain problem, and check the answer",
    argument("file", "the problem, as JSON or .toml; see `workflow help scheduling`", required=True),
    _TIME_LIMIT,
    flag("record", "log the result as an event, which goes stale when FILE changes"),
    option("check", "only recheck this file, saved from --json", metavar="ANSWER"),
    MODEL,
    ALL,
    answer=dict,
    example="problem.json",
    writes=True,
    needs_workspace=False,
)
def solve(
    context: Context, view: View, file: str, time_limit: float, record: bool, check: str | None, model: str | None
) -> Reply:
    if check is not None:
        if record:
            raise BadInput("usage", "--record keeps the result of a search, and --check runs none", "leave one out")
        return _recheck(view, file, check)
    if record:
        with Project(find_workspace(context.folder), context) as project:
            answer = answers.solve_and_record(project, file, time_limit, project.model_at_work(model))
    else:
        answer = answers.solve(read_puzzle(file), time_limit)
    say = view.say
    lines = [answers.outcome(answer, say), *_fitting(answers.assignments(answer), view), answers.assurance(answer, say)]
    lines += [say("Logged {event}", event=event_line(answer["event"]))] if record else []
    return Reply(answer, "\n".join(lines), 0 if answer["checked"] else 1)


def _recheck(view: View, file: str, answer: str) -> Reply:
    result, say = answers.recheck(read_puzzle(file), answer), view.say
    if not result["valid"]:
        shown = _fitting(result["violations"], view)
        return Reply(result | {"violations": shown}, "\n".join([say("invalid: the answer does not hold"), *shown]), 1)
    if result["objective"] is None:
        return Reply(result, say("valid: these values meet every constraint"))
    return Reply(result, say("valid: the objective is {objective}; whether that is the best is not checked", **result))


def _summary(found: Json, view: View) -> str:
    say = view.say

    def joined(refs: list[str], between: str) -> str:
        return between.join(refs) if view.everything else clip(between.join(refs), 1000)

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
    return "\n".join(lines + _fitting(reasons, view, LIST_BYTES // 4))


def _slot_line(slot: Json) -> str:
    times = f"{planner.clock(slot['start']):>6} –{planner.clock(slot['end']):>6}"
    return (
        f"{times} {'*' if slot['critical'] else ' '} {clip(slot['agent'], 40)}: {slot['ref']} {clip(slot['title'], 80)}"
    )


def _fitting(lines: list[str], view: View, room: int = LIST_BYTES - 1000) -> list[str]:
    for index, line in enumerate(() if view.everything else lines):
        if (room := room - len(to_json(line).encode(errors="replace")) - 2) < 0:
            return [*lines[:index], view.say("… {count} more left out; add --all", count=len(lines) - index)]
    return lines
