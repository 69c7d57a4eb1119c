"""schedule and solve."""

from __future__ import annotations

from datetime import timedelta

from ...commands.operation import find_operation, operation
from ...commands.options import ALL, COUNT, DURATION, MODEL, Kind, argument, flag, option
from ...commands.reply import CLIPPED, LIST_BYTES, Reply, Shape, View, bounded, clipped, listing, to_json
from ...core.context import Context
from ...core.errors import BadInput
from ...core.text import Message, clip
from ...events.model import EVENT_SHAPE
from ...store.project import Project
from ...tasks.model import TASK_REF
from ...workspace.layout import find_workspace
from . import plans as planner
from .model import DEFAULT_MINUTES, Schedule, Step, Unplanned
from .solving import answers
from .solving.model import Answer, Recheck
from .solving.problem_file import read_puzzle

_DEFAULT_SECONDS = 10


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
)
_SCHEDULE = Shape(
    bounded(
        {
            "status": {"optimal", "feasible"},
            "length": int,
            "bound": int,
            "checked": bool,
            "agents": [str],
            "critical_path": [str],
            "defaulted": [str],
            "unplanned": [Shape(Unplanned, more={"ref": TASK_REF})],
            "plan": [Shape(Step, more={"ref": TASK_REF})],
            **CLIPPED,
        }
    ),
    description="Times are minutes from the start.",
)
_FIGURE = (Shape(int, minimum=None), None)
_ANSWER = Shape(Answer, more={"objective": _FIGURE, "bound": _FIGURE, "event?": EVENT_SHAPE})
_RECHECK = Shape(Recheck, more={"objective": _FIGURE}, description="With --check.")


@operation(
    "schedule",
    "Plan the open tasks for the shortest finish",
    option("agents", "plan for N alike, not the declared agents", COUNT),
    _TIME_LIMIT,
    ALL,
    answer=_SCHEDULE,
    example="--agents 3",
)
def schedule(project: Project, view: View, agents: int | None, time_limit: float | None) -> Reply:
    found = planner.shortest(project, agents, time_limit or _DEFAULT_SECONDS)
    summary, facts = _summary(found, view), found._asdict()
    del facts["plan"]
    facts = facts if view.everything else clipped(facts, LIST_BYTES // 2)
    room = view._replace(reserved=len((to_json(facts) if view.as_json else summary).encode()))
    plan = listing(room, "plan", found.plan, _step_line)
    return Reply(facts | plan.data, f"{plan.text}\n\n{summary}" if found.plan else summary)


@operation(
    "solve",
    "Solve a finite-domain problem, and check the answer",
    argument("file", "the problem, as JSON or .toml; see `workflow help scheduling`", required=True),
    _TIME_LIMIT,
    flag("record", "log the result as an event, which goes stale when FILE changes"),
    option("check", "only recheck this file, saved from --json", metavar="ANSWER"),
    MODEL,
    ALL,
    answer=(_ANSWER, _RECHECK),
    example="problem.json",
    writes=True,
    needs_workspace=False,
)
def solve(
    context: Context,
    view: View,
    file: str,
    time_limit: float | None,
    record: bool,
    check: str | None,
    model: str | None,
) -> Reply:
    usage_error, say = find_operation("solve").usage_error, view.say
    if model != context.model and not record:
        raise usage_error("--model goes with --record")
    if check is not None:
        if record:
            raise BadInput("usage", "--record keeps the result of a search, and --check runs none", "leave one out")
        if time_limit:
            raise usage_error("--time-limit bounds a search, and --check runs none")
        return _recheck(view, file, check)
    seconds, event = time_limit or _DEFAULT_SECONDS, None
    if record:
        with Project(find_workspace(context.folder), context) as project:
            answer, event = answers.solve_and_record(project, file, seconds, project.model_at_work(model))
    else:
        answer = answers.solve(read_puzzle(file), seconds)
    data = answer._asdict()
    lines = [answers.outcome(answer, say), *_fitting(answers.assignments(answer), view), answers.assurance(answer, say)]
    if event:
        data["event"] = event
        lines.append(say("Logged {event}", event=event.line()))
    return Reply(data, "\n".join(lines), 0 if answer.checked else 1)


def _recheck(view: View, file: str, answer: str) -> Reply:
    result, say = answers.recheck(read_puzzle(file), answer), view.say
    if not result.valid:
        shown = _fitting(result.violations if view.as_json else list(map(say, result.violations)), view)
        text = "\n".join([say("invalid: the answer does not hold"), *shown])
        return Reply(result._replace(violations=shown)._asdict(), text, 1)
    if result.objective is None:
        text = say("valid: these values meet every constraint")
    else:
        text = say(
            "valid: the objective is {objective}; whether that is the best is not checked", objective=result.objective
        )
    return Reply(result._asdict(), text)


def _summary(found: Schedule, view: View) -> str:
    say = view.say

    def listed(refs: list[str], between: str) -> str:
        return between.join(refs) if view.everything else clip(between.join(refs), 1000)

    lines = [say("Nothing to plan")]
    if found.length:
        lines = [planner.outcome(found, say), f"{say('Critical path')} (*): {listed(found.critical_path, ' → ')}"]
        lines.append(say("The checker confirmed the plan."))
    if found.defaulted:
        refs = listed(found.defaulted, ", ")
        lines.append(say("No estimate, so {minutes} minutes each: {tasks}.", minutes=DEFAULT_MINUTES, tasks=refs))
    reasons = [
        say("Not planned: {ref}, {reason}", ref=one.ref, reason=clip(one.reason, 300)) for one in found.unplanned
    ]
    return "\n".join(lines + _fitting(reasons, view, LIST_BYTES // 4))


def _step_line(step: Step) -> str:
    times = f"{planner.clock(step.start):>6} –{planner.clock(step.end):>6}"
    return f"{times} {'*' if step.critical else ' '} {clip(step.agent, 40)}: {step.ref} {clip(step.title, 80)}"


def _fitting(lines: list[str], view: View, room: int = LIST_BYTES - 1000) -> list[str]:
    for index, line in enumerate(() if view.everything else lines):
        if (room := room - len(to_json(line).encode(errors="replace")) - 2) < 0:
            return [*lines[:index], view.say("… {count} more left out; add --all", count=len(lines) - index)]
    return lines
