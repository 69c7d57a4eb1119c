"""gate spec, plan, impl, fix and stats."""

from __future__ import annotations

from ....commands.operation import operation
from ....commands.options import ALL, choice, option
from ....commands.reply import Reply, View, listing, to_json
from ....core.errors import Problem
from ....core.language import Language
from ....core.records import Json
from ....store.project import Project
from ..model import MOST_ROUNDS
from ..regime import AMBIGUOUS, DETECT, RESEARCH, TOOLING, regime, set_regime
from ..text import program_for, review_line
from ..work import TASK_OPTION, work_at
from .runs import WINDOW, gate_stats, run_gate


def gate(project: Project, stage: str, view: View, regime: str | None, task: str | None = None) -> Reply:
    program = project.context.program = program_for(
        project
    )  # From here on, hints lead to the project that `--task` is in.
    project.read(lambda state: work_at(project, state, stage, task))  # A bad call sets no regime.
    if chosen := regime or _asked_regime(project):
        set_regime(project, chosen)
    outcome = run_gate(project, stage, task)
    closing, problems = _verdict_lines(project, outcome, program), [Problem(**one) for one in outcome["problems"]]
    if view.as_json:
        problems = [one._replace(next_step=Language("en", program)(one.next_step)) for one in problems]
    room = view._replace(reserved=len(to_json({**outcome, "problems": closing}).encode()))
    listed = listing(room, "problems", problems, lambda one: project.tell(one.text))
    lines = [listed.text, *closing] if problems else closing
    return Reply({**outcome, **listed.data}, "\n".join(lines), int(outcome["verdict"] == "FAIL"))


for _stage, _summary in (
    ("spec", "Check the requirements"),
    ("plan", "Check the tasks against the requirements"),
    ("impl", "Check a change against its task"),
    ("fix", "Check a round of fixes; the third to fail blocks the task"),
):
    operation(
        f"gate {_stage}",
        _summary,
        *[TASK_OPTION] * (_stage in ("impl", "fix")),
        option("regime", "how hard to gate, from now on", choice(RESEARCH, TOOLING, DETECT)),
        ALL,
        answer=dict,
        example="--task T3" * (_stage in ("impl", "fix")),
        writes=True,
        fixed={"stage": _stage},
    )(gate)


@operation("gate stats", "Show what each check has caught", answer=dict)
def stats(project: Project) -> Reply:
    found = project.read(gate_stats)
    return Reply(found, "\n".join(_stats_lines(found, project.say)))


def _asked_regime(project: Project) -> str | None:
    """Declining to answer is an answer too, so the question comes once."""
    if project.read(lambda state: regime(project, state)).basis:
        return None
    answer = project.context.ask(
        project.say("Is this research (r), gated harder, or tooling (t)? Enter leaves it open: ").strip()
    )
    return None if answer is None else {"r": RESEARCH, "t": TOOLING}.get(answer[:1], AMBIGUOUS)


def _verdict_lines(project: Project, outcome: Json, door: str) -> list[str]:
    """A pass names the checks that ran and those that did not, and claims no more."""
    say, colon, comma = project.say, project.say(": "), project.say(", ")
    name = " ".join(filter(None, (outcome["verdict"], "gate", outcome["stage"], outcome["task"])))
    regimes = {RESEARCH: say("research"), TOOLING: say("tooling"), AMBIGUOUS: say("ambiguous, gated as research")}
    lines = [review_line(outcome["cross_review"], say)] if "cross_review" in outcome else []
    head = f"{name} ({regimes[outcome['regime']]}){colon}"
    if outcome["problems"]:
        failed = len({problem["rule"] for problem in outcome["problems"]})
        lines.append(head + say("{failed} of {count} checks failed", failed=failed, count=len(outcome["ran"])))
        return lines + ([_what_follows(project, outcome, door)] if outcome["task"] else [])
    lines += [head + say("{count} checks ran", count=len(outcome["ran"])), "  " + ", ".join(outcome["ran"])]
    lines += [say("Not run") + colon + ", ".join(outcome["skipped"])] if outcome["skipped"] else []
    return [*lines, say("Judged") + colon + comma.join(_judgement(one, say) for one in outcome["judged"])]


def _judgement(judged: Json, say: Language) -> str:
    if not judged["by"]:
        return say("{dimension} not reviewed", **judged)
    return (
        say("{dimension} by {by} before it changed", **judged)
        if judged["stale"]
        else say("{dimension} by {by}", **judged)
    )


def _what_follows(project: Project, outcome: Json, door: str) -> str:
    if outcome["blocked"]:
        return project.say("{ref} is blocked. Stop, and tell the user what was tried.", ref=outcome["task"])
    call = f"{door} gate fix --task {outcome['task']}"
    left = MOST_ROUNDS - outcome["failed_rounds"]
    return project.say("Mend these, then run `{call}`. Rounds left: {left}.", call=call, left=left)


def _stats_lines(found: Json, say: Language) -> list[str]:
    lines = [say("gate {stage}: {passed} passed, {failed} failed", **one) for one in found["gates"]]
    catching = [one for one in found["validators"] if one["failed"]]
    lines += [say("{rule}: failed {failed} of {runs} runs; problems: {problems}", **one) for one in catching]
    if quiet := [f"{one['rule']} ({one['runs']})" for one in found["validators"] if one["runs"] and not one["failed"]]:
        lines.append(say("Caught nothing (runs)") + say(": ") + ", ".join(quiet))
    for one in found["dimensions"]:
        values = {**one, "beyond": one["recent_beyond_validators"], "window": WINDOW}
        lines.append(
            say("{dimension}: reviews {runs}, findings {findings}, lately beyond the validators {beyond}", **values)
        )
        if one["drop"]:
            lines.append(
                "  " + say("Drop it: its last {window} reviews found nothing beyond the validators.", **values)
            )
    if found["skipped_reviews"]:
        lines.append(say("Cross-model reviews skipped: {count}", count=found["skipped_reviews"]))
    return lines
