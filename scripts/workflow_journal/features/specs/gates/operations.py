"""gate spec, plan, impl, fix and stats."""

from __future__ import annotations

from ....commands.operation import operation
from ....commands.options import ALL, choice, option
from ....commands.reply import PROBLEM_LIST, Reply, Shape, View, listing, to_json
from ....core.records import plain
from ....core.text import Language
from ....store.project import Project
from ..findings import REVIEW, Judgement
from ..regime import AMBIGUOUS, DETECT, RESEARCH, TOOLING, regime, set_regime
from ..validators.stages import VALIDATORS
from ..work import TASK_OPTION, TASK_STAGES, work_at
from .runs import StageStats, Stats, gate_stats, run_gate
from .text import stats_lines, verdict_lines

_GATE = Shape(
    PROBLEM_LIST,
    "gate",
    {
        "stage": {*VALIDATORS},
        "task": (str, None),
        "verdict": {"PASS", "FAIL"},
        "regime": {RESEARCH, TOOLING, AMBIGUOUS},
        "ran": [str],
        "skipped": [str],
        "judged": [Judgement],
    },
)
_TASK_GATE = Shape(_GATE, "task_gate", {"failed_rounds": int, "blocked": bool, "cross_review?": REVIEW})
_STATS = Shape(Stats, more={"gates": [Shape(StageStats, more={"stage": {*VALIDATORS}})]})


def gate(project: Project, stage: str, view: View, regime: str | None, task: str | None = None) -> Reply:
    project.lead_hints_here()
    project.read(lambda state: work_at(project, state, stage, task))  # A bad call sets no regime.
    if chosen := regime or _asked_regime(project):
        set_regime(project, chosen)
    outcome = run_gate(project, stage, task)
    closing, problems = verdict_lines(outcome, project.tell), outcome.problems
    if view.as_json:
        in_english = Language("en", project.context.program)
        problems = [one._replace(next_step=in_english(one.next_step)) for one in problems]
    data = plain(outcome._replace(problems=[]))
    room = view._replace(reserved=len(to_json(data | {"problems": closing}).encode()))
    listed = listing(room, "problems", problems, lambda one: project.tell(one.text))
    lines = [listed.text, *closing] if problems else closing
    return Reply(data | listed.data, "\n".join(lines), int(outcome.verdict == "FAIL"))


for _stage, _summary in (
    ("spec", "Check the requirements"),
    ("plan", "Check the tasks against the requirements"),
    ("impl", "Check a change against its task"),
    ("fix", "Check a round of fixes; the third to fail blocks the task"),
):
    operation(
        f"gate {_stage}",
        _summary,
        *[TASK_OPTION] * (_stage in TASK_STAGES),
        option("regime", "how hard to gate, from now on", choice(RESEARCH, TOOLING, DETECT)),
        ALL,
        answer=_TASK_GATE if _stage in TASK_STAGES else _GATE,
        example="--task T3" * (_stage in TASK_STAGES),
        writes=True,
        fixed={"stage": _stage},
    )(gate)


@operation("gate stats", "Show what each check has caught", answer=_STATS)
def stats(project: Project) -> Reply:
    found = project.read(gate_stats)
    return Reply(found._asdict(), "\n".join(stats_lines(found, project.say)))


def _asked_regime(project: Project) -> str | None:
    """Declining to answer is an answer too, so the question comes once."""
    if project.read(lambda state: regime(project, state)).basis:
        return None
    answer = project.context.ask(
        project.say("Is this research (r), gated harder, or tooling (t)? Enter leaves it open: ").strip()
    )
    return None if answer is None else {"r": RESEARCH, "t": TOOLING}.get(answer[:1], AMBIGUOUS)
