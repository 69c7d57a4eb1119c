"""spec, gate, review and trace."""

from __future__ import annotations

import json
import sys
from collections import Counter

from ...commands.operation import find_operation, operation
from ...commands.options import (
    ALL,
    REF,
    TEXTS,
    argument,
    choice,
    flag,
    option,
)
from ...commands.reply import (
    LIST_BYTES,
    Reply,
    View,
    lazy_listing,
    listing,
    to_json,
)
from ...core.encoding import decode_text
from ...core.errors import BadInput, Problem
from ...core.language import Language
from ...core.records import Json
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...store.write import write
from ...tasks import model as tasks
from ..checks.approvals import approver
from . import trace as tracing
from .doors import door_to
from .regime import AMBIGUOUS, DETECT, RESEARCH, TOOLING, regime, set_regime
from .reviews.cross import cross_review
from .reviews.findings import DIMENSIONS, open_findings
from .reviews.recording import close_finding, record_review
from .reviews.request import request, schema
from .rounds import MOST_ROUNDS
from .runner import run_gate
from .spec import planning, telling
from .spec.changes import SUBJECT, Change, Comparison, compare
from .spec.reading import Skipped
from .spec.recording import named_files, record_spec
from .stats import WINDOW, gate_stats
from .telling import chain_in_full, chain_summary, finding_line, tally_line
from .trace import LABELS, Tracer, named, tally
from .work import Work, work_at

_MAX_REVIEW_BYTES = 1 << 20
_SKIPPED_BYTES = 2_500
_TASK = option("task", "the task (default: the one in progress)", REF)


@operation(
    "spec add",
    "Read the requirements in a Markdown file",
    argument("files", "Markdown files; those added before are read again", TEXTS, default=(), metavar="FILE"),
    ALL,
    answer=dict,
    example="SPEC.md",
    writes=True,
)
def add(project: Project, view: View, files: list[str]) -> Reply:
    def decide(tx: Transaction) -> tuple[list[str], Comparison]:
        named = named_files(project, tx.state, files)
        return named, record_spec(tx, named)

    named, comparison = write(project, decide)
    _notify_of_taken_ids(project, view, comparison)
    if not comparison.found:
        project.notify("found no sentence with must, should or may, and no list under a Requirements heading")
    return _added_json(project, view, named, comparison) if view.as_json else _added_text(project, view, comparison)


@operation(
    "spec diff",
    "Show how the specs changed, and what that affects",
    argument("files", "files to count in that were not added yet", TEXTS, default=(), metavar="FILE"),
    ALL,
    answer=dict,
)
def diff(project: Project, view: View, files: list[str]) -> Reply:
    return project.read(lambda state: _differences(project, view, files, state))


@operation(
    "spec plan",
    "Propose tasks for the requirements that have none",
    flag("yes", "add the tasks"),
    ALL,
    answer=dict,
    writes=True,
)
def plan(project: Project, view: View, yes: bool) -> Reply:
    project.read(lambda state: named_files(project, state, ()))
    if yes:
        proposed = write(project, planning.add_proposals)
        hint = "Give each its files and its check: `workflow task edit REF --paths GLOBS --check NAME`"
    else:
        proposed = project.read(lambda state: planning.proposals(project, state))
        hint = "Add them with `workflow spec plan --yes`, or group them with `workflow task add TITLE --covers IDS`"
    listed = listing(view, "tasks", proposed, _task_text)
    if proposed:
        project.notify(hint)
    return Reply(
        {**listed.data, "added": yes}, listed.text if proposed else project.say("Every requirement has a task.")
    )


def _added_json(project: Project, view: View, files: list[str], comparison: Comparison) -> Reply:
    room = view._replace(reserved=LIST_BYTES - _SKIPPED_BYTES)
    skipped = lazy_listing(room, "skipped", comparison.skipped, Skipped._asdict, str).data
    rest = {
        "changes": Counter(change.kind for change in comparison.changes),
        "skipped": skipped["skipped"],
        "skipped_left_out": skipped["left_out"],
    }
    found = [one.now for one in comparison.found if not files or one.now.file in files]
    view = view._replace(reserved=len(to_json(rest).encode()))
    return Reply(lazy_listing(view, "requirements", found, telling.requirement_json, str).data | rest, "")


def _added_text(project: Project, view: View, comparison: Comparison) -> Reply:
    say, changes = project.say, comparison.changes
    tally = telling.tally_text(changes, say)
    ending = telling.skipped_lines(comparison.skipped, say, everything=view.everything)
    ending.append(say("Requirements recorded: {count} ({tally})", count=len(comparison.found), tally=tally))
    view = view._replace(reserved=len("\n".join(ending).encode()))
    listed = lazy_listing(view, "", changes, telling.change_json, lambda one: telling.change_text(one, say))
    return Reply({}, "\n".join([listed.text, *ending] if changes else ending))


def _notify_of_taken_ids(project: Project, view: View, comparison: Comparison) -> None:
    taken = [one for one in comparison.found if one.written_id not in ("", one.now.id)]
    for one, _, written in taken[:3]:
        notice = project.say("{written} is taken, so this one is {id}", written=written, id=one.id)
        project.notify(f"{one.file}:{one.line}: {notice}")


def _differences(project: Project, view: View, files: list[str], state: State) -> Reply:
    project, say = project, project.say
    comparison = compare(project, state, named_files(project, state, files))
    covering = planning.tasks_by_requirement(state)

    def load(change: Change) -> Json:
        id = (change.before or change.subject).id
        return telling.change_json(change) | planning.affected(state, id, covering.get(id, []))

    listed = lazy_listing(view, "changes", comparison.changes, load, lambda one: telling.change_text(one, say))
    approved_by = comparison.digest and approver(state, SUBJECT, comparison.digest)
    lines = [listed.text] if comparison.changes else []
    lines.append(telling.tally_text(comparison.changes, say))
    if approved_by:
        lines.append(say("{by} approved what is dropped or softened.", by=approved_by))
    elif comparison.digest:
        lines.append(say("What is dropped or softened needs a person's approval."))
    data = {"needs_approval": bool(comparison.digest and not approved_by), "approved_by": approved_by}
    return Reply(listed.data | data, "\n".join(lines))


def _task_text(task: Json) -> str:
    return f"{task['ref'] or '+'} {task['covers'][0]} [{task['priority']}] {task['title']}"


def gate(project: Project, stage: str, view: View, regime: str | None, task: str | None = None) -> Reply:
    program = project.context.program = door_to(project)  # From here on, hints lead to the project that `--task` is in.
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
        *[_TASK] * (_stage in ("impl", "fix")),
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


@operation(
    "review",
    "Record an independent reviewer's findings",
    argument("stage", "what is reviewed (default: impl)", choice(*DIMENSIONS)),
    _TASK,
    flag("rubric", "print the rubrics, the work and the answer's schema"),
    option("from_file", "record the review in this JSON file; - is stdin", flags=["--from"], metavar="FILE"),
    flag("cross", "have the `gates.cross_review` command review it"),
    option("close", "close a finding that has been fixed", metavar="FINDING"),
    option("dismiss", "close a finding that is wrong or not worth fixing", metavar="FINDING"),
    option("reviewer", "the reviewer, never the implementer", default="", flags=["--as"], metavar="NAME"),
    option("reason", "why the finding is closed", default="", metavar="REASON"),
    ALL,
    exclusive=[("rubric", "from_file", "cross", "close", "dismiss")],
    answer=dict,
    example="--task T3 --as Lin --from -",
    writes=True,
)
def review(
    project: Project,
    view: View,
    stage: str | None,
    task: str | None,
    rubric: bool,
    from_file: str | None,
    cross: bool,
    close: str | None,
    dismiss: str | None,
    reviewer: str,
    reason: str,
) -> Reply:
    project.context.program = door_to(project)
    say, reviewed = project.say, stage or "impl"

    def work(state: State) -> Work:
        return work_at(project, state, reviewed, task)

    if rubric:
        text, form = project.read(lambda state: (request(shown := work(state)), schema(shown)))
        return Reply({"request": text, "schema": form}, text)
    if ref := close or dismiss:
        status = "fixed" if close else "dismissed"
        finding = write(project, lambda tx: close_finding(tx, ref, status, reason, reviewer))
        return Reply({"finding": finding}, say("Finding closed") + say(": ") + finding_line(finding))
    if cross:
        recorded = cross_review(project, reviewed, task)
    elif from_file:
        answer, source = _read_answer(from_file)
        recorded = write(project, lambda tx: record_review(tx, work(tx.state), reviewer, answer, source))
    elif reviewer or reason:
        raise BadInput("usage", "there is no review to record", "add --from FILE; --rubric prints its form")
    else:
        standing = project.read(lambda state: _standing(state, stage, task))
        return lazy_listing(view, "findings", standing, dict, finding_line)
    lines = [_review_line(recorded, say), *map(finding_line, recorded.get("findings", ()))]
    return Reply({"review": recorded}, "\n".join(lines))


def _standing(state: State, stage: str | None, ref: str | None) -> list[Json]:
    if ref or stage != "impl":
        return open_findings(state, tasks.task_id(state, ref) if ref else stage)
    return [finding for finding in open_findings(state) if finding["subject"] not in DIMENSIONS]


def _asked_regime(project: Project) -> str | None:
    """Declining to answer is an answer too, so the question comes once."""
    if project.read(lambda state: regime(project, state)).basis:
        return None
    answer = project.context.ask(
        project.say("Is this research (r), gated harder, or tooling (t)? Enter leaves it open: ").strip()
    )
    return None if answer is None else {"r": RESEARCH, "t": TOOLING}.get(answer[:1], AMBIGUOUS)


def _read_answer(path: str) -> tuple[Json, str]:
    source = "stdin" if path == "-" else path
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
            content = file.read(_MAX_REVIEW_BYTES + 1)
        if len(content) > _MAX_REVIEW_BYTES:
            raise BadInput(
                "too-long", "{source} is over the limit of 1 MB", "keep the findings that matter most", source=source
            )
        return json.loads(decode_text(content, source)), source
    except OSError as error:
        raise BadInput(
            "no-file", "cannot read {source}: {strerror}", "check the path", source=source, strerror=error.strerror
        ) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(
            "bad-json",
            "{source} is not JSON: {error}",
            "`workflow review --rubric` has the form",
            source=source,
            error=error,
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


@operation(
    "trace",
    "Show each requirement's task, run and event, and what is a fact",
    argument("id", "one requirement, in full", metavar="REQ"),
    option("label", "only the requirements with this label", choice(*LABELS)),
    option("assume", "declare REQ an assumption, or withdraw that with none", metavar="REASON"),
    ALL,
    answer=dict,
    writes=True,
)
def trace(project: Project, view: View, id: str | None, label: str | None, assume: str | None) -> Reply:
    if assume is not None:
        if not id:
            raise find_operation("trace").usage_error("--assume needs a requirement")
        write(project, lambda tx: tracing.assume(tx, id, assume))
    return project.read(lambda state: _one(project, id, state) if id else _every(project, view, label, state))


def _one(project: Project, id: str, state: State) -> Reply:
    work = Work(project, state)
    chain = Tracer(work).chain(named(work, id))
    return Reply({"requirements": [chain]}, chain_in_full(chain, project.say))


def _every(project: Project, view: View, label: str | None, state: State) -> Reply:
    chains = Tracer(Work(project, state)).everything()
    chosen = [chain for chain in chains if label in (None, chain["label"])]
    listed = lazy_listing(view, "requirements", chosen, dict, chain_summary)
    nothing = project.tell("There are no requirements. Read a spec with `workflow spec add FILE`.")
    text = f"{listed.text}\n{tally_line(chains)}" if chains else nothing
    return Reply({**listed.data, "labels": tally(chains)}, text)
