"""gate, gate stats and review."""

from __future__ import annotations

import json
import sys

from ..commands.reply import Reply, listing, to_json
from ..core.encoding import decode_text
from ..core.errors import BadInput, Problem, through
from ..core.language import Language
from ..core.records import Json
from ..features.specs.doors import door_to
from ..features.specs.regime import AMBIGUOUS, DETECT, RESEARCH, TOOLING, regime, set_regime
from ..features.specs.reviews.cross import cross_review
from ..features.specs.reviews.findings import DIMENSIONS, open_findings
from ..features.specs.reviews.recording import close_finding, record_review
from ..features.specs.reviews.request import request, schema
from ..features.specs.rounds import MOST_ROUNDS
from ..features.specs.runner import run_gate
from ..features.specs.stats import WINDOW, gate_stats
from ..features.specs.telling import finding_line
from ..features.specs.work import Work, work_at
from ..store.cache import State
from ..store.commit import write
from ..store.project import Project
from ..tasks import model as tasks
from .call import Call, Handler, Parser
from .output import ask

_MAX_REVIEW_BYTES = 1 << 20


def gate(parser: Parser) -> Handler:
    stage = parser.command.split()[1]
    if stage in ("impl", "fix"):
        _task_option(parser)
    parser.add_argument(
        "--regime", type=str.lower, choices=(RESEARCH, TOOLING, DETECT), help="how hard to gate, from now on"
    )
    parser.bounded()

    def run(call: Call) -> Reply:
        project, ref = _routed(call)
        project.read(lambda state: work_at(project, state, stage, ref))  # A bad call sets no regime.
        if chosen := call.regime or _asked_regime(project):
            set_regime(project, chosen)
        outcome = run_gate(project, stage, ref)
        closing, problems = _verdict_lines(project, outcome, call.door), outcome["problems"]
        if call.json:  # A line is retold first, since its translation is looked up by the plain wording.
            problems = [{**one, "next_step": through(call.door, one["next_step"])} for one in problems]
        view = call.view._replace(reserved=len(to_json({**outcome, "problems": closing}).encode()))
        listed = listing(
            project,
            view,
            "problems",
            problems,
            dict,
            lambda one: through(call.door, project.say.retell(str(Problem(**one)))),
        )
        lines = [listed.text, *closing] if outcome["problems"] else closing
        return Reply({**outcome, **listed.data}, "\n".join(lines), int(outcome["verdict"] == "FAIL"))

    return run


def stats(parser: Parser) -> Handler:
    def run(call: Call) -> Reply:
        found = call.project.read(gate_stats)
        return Reply(found, "\n".join(_stats_lines(found, call.project.say)))

    return run


def review(parser: Parser) -> Handler:
    parser.add_argument("stage", nargs="?", choices=list(DIMENSIONS), help="what is reviewed (default: impl)")
    _task_option(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--rubric", action="store_true", help="print the rubrics, the work and the answer's schema")
    action.add_argument("--from", dest="file", metavar="FILE", help="record the review in this JSON file; - is stdin")
    action.add_argument("--cross", action="store_true", help="have the `gates.cross_review` command review it")
    action.add_argument("--close", metavar="FINDING", help="close a finding that has been fixed")
    action.add_argument("--dismiss", metavar="FINDING", help="close a finding that is wrong or not worth fixing")
    parser.add_argument("--as", dest="name", default="", metavar="NAME", help="the reviewer, never the implementer")
    parser.add_argument("--reason", default="", help="why the finding is closed")
    parser.bounded()
    return _review


def _review(call: Call) -> Reply:
    project, task = _routed(call)
    say, stage = project.say, call.stage or "impl"

    def work(state: State) -> Work:
        return work_at(project, state, stage, task)

    if call.rubric:
        text, form = project.read(lambda state: (request(shown := work(state)), schema(shown)))
        return Reply({"request": text, "schema": form}, text)
    if ref := call.close or call.dismiss:
        status = "fixed" if call.close else "dismissed"
        finding = write(project, lambda tx: close_finding(tx, ref, status, call.reason, call.name))
        return Reply({"finding": finding}, say("Finding closed") + say(": ") + finding_line(finding))
    if call.cross:
        recorded = cross_review(project, stage, task)
    elif call.file:
        answer, source = _read_answer(call.file)
        recorded = write(project, lambda tx: record_review(tx, work(tx.state), call.name, answer, source))
    elif call.name or call.reason:
        raise BadInput("usage", "there is no review to record", "add --from FILE; --rubric prints its form")
    else:
        standing = project.read(lambda state: _standing(state, call.stage, task))
        return listing(project, call.view, "findings", standing, dict, finding_line)
    lines = [_review_line(recorded, say), *map(finding_line, recorded.get("findings", ()))]
    return Reply({"review": recorded}, "\n".join(lines))


def _task_option(parser: Parser) -> None:
    parser.add_argument("--task", metavar="REF", help="the task (default: the one in progress)")


def _routed(call: Call) -> tuple[Project, str | None]:
    """The project that `--task` is in. From here on, hints lead there."""
    project, ref = call.routed(getattr(call, "task", None) or "")
    call.door = door_to(project)
    return project, ref or None


def _standing(state: State, stage: str | None, ref: str | None) -> list[Json]:
    if ref or stage != "impl":
        return open_findings(state, tasks.task_id(state, ref) if ref else stage)
    return [finding for finding in open_findings(state) if finding["subject"] not in DIMENSIONS]


def _asked_regime(project: Project) -> str | None:
    """Declining to answer is an answer too, so the question comes once."""
    if project.read(lambda state: regime(project, state)).basis:
        return None
    answer = ask(project.say("Is this research (r), gated harder, or tooling (t)? Enter leaves it open: ").strip())
    return None if answer is None else {"r": RESEARCH, "t": TOOLING}.get(answer[:1], AMBIGUOUS)


def _read_answer(path: str) -> tuple[Json, str]:
    source = "stdin" if path == "-" else path
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
            content = file.read(_MAX_REVIEW_BYTES + 1)
        if len(content) > _MAX_REVIEW_BYTES:
            raise BadInput("too-long", f"{source} is over the limit of 1 MB", "keep the findings that matter most")
        return json.loads(decode_text(content, source)), source
    except OSError as error:
        raise BadInput("no-file", f"cannot read {source}: {error.strerror}", "check the path") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(
            "bad-json", f"{source} is not JSON: {error}", "`workflow review --rubric` has the form"
        ) from None


def _verdict_lines(project: Project, outcome: Json, door: str) -> list[str]:
    """A pass names the checks that ran and those that did not, and claims no more."""
    say, colon, comma = project.say, project.say(": "), project.say(", ")
    name = " ".join(filter(None, (outcome["verdict"], "gate", outcome["stage"], outcome["task"])))
    regimes = {RESEARCH: say("research"), TOOLING: say("tooling"), AMBIGUOUS: say("ambiguous, gated as research")}
    lines = [_review_line(outcome["cross_review"], say)] if "cross_review" in outcome else []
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


def _review_line(review: Json, say: Language) -> str:
    if "skipped" in review:
        return say("Review skipped") + say(": ") + str(review["skipped"])
    dimensions, count = ", ".join(review["dimensions"]), len(review["findings"])
    return say("{by} judged {dimensions}. Findings: {count}.", by=review["by"], dimensions=dimensions, count=count)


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
