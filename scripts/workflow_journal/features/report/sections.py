"""Further views of the report. To add one, write a function that returns a section, and list it in SECTIONS."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, TypedDict

from ...brief.subprojects import rollup_table
from ...core.errors import BadInput
from ...core.text import clip
from ...store.cache import State
from ...store.project import Project
from ..checks.receipts import Receipt, Receipts, ending
from ..schedule import plans as schedule
from ..schedule.model import DEFAULT_MINUTES, Step
from ..specs.trace.chains import FACT, UNKNOWN, chains_if_known
from ..specs.trace.text import links_of, tally_line
from .times import with_zone


class Toned(TypedDict):
    text: str
    tone: Literal["good", "warn", "bad"]


class Subproject(TypedDict):
    text: str
    subproject: str  # Its path. The cell leads to its events.


class Table(TypedDict):
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | Toned | Subproject | None]]


class Bar(TypedDict):
    lane: str
    label: str
    start: float  # In any one unit, which the chart's note should name.
    end: float
    critical: bool


class Gantt(TypedDict):
    title: str
    note: str
    bars: Sequence[Bar]


def checks(project: Project, state: State) -> Table | None:
    say, receipts = project.say, Receipts(project, state, only_shown=True).of_checks()

    def result(receipt: Receipt) -> Toned:
        if receipt.verdict == "FAIL":
            return Toned(text="FAIL", tone="bad")
        if receipt.unchecked:
            return Toned(text=say("not checked since"), tone="warn")
        return Toned(text=say("stale"), tone="warn") if receipt.stale else Toned(text="PASS", tone="good")

    table = Table(
        title=say("Checks"),
        note=say(
            "The latest run of each declared command. A stale one passed before its files or declaration changed."
        ),
        columns=[say("Command"), say("Result"), say("Receipt"), say("Time"), say("Ending")],
        rows=[
            [
                *(one.command, result(one), one.ref, with_zone(one.time)),
                ending(one, say),
            ]
            for one in receipts
        ],
    )
    return table if receipts else None


def coverage(project: Project, state: State) -> Table | None:
    say, chains = project.say, chains_if_known(project, state)

    def label(name: str) -> Toned:
        return Toned(text=name, tone="good" if name == FACT else "bad" if name == UNKNOWN else "warn")

    table = Table(
        title=say("Coverage"),
        note=tally_line(chains),
        columns=[say("ID"), say("Requirement"), say("Priority"), say("Label"), say("Evidence"), say("Why")],
        rows=[[c.id, c.text, c.priority, label(c.label), links_of(c), c.why] for c in chains],
    )
    return table if chains else None


def subprojects(project: Project, state: State) -> Table | None:
    if not (table := rollup_table(project)):
        return None
    rows: list[list[str | Subproject]] = [[Subproject(text=path, subproject=path), *rest] for path, *rest in table[1:]]
    unread = sorted(project.subprojects.keys() - {row[0] for row in table[1:]})
    note = " ".join(
        project.say("The sub-project {path} could not be read, so nothing of it is here.", path=path) for path in unread
    )
    return Table(title=project.say("Sub-projects"), note=note, columns=table[0], rows=rows)


def gantt_section(project: Project, state: State) -> Gantt | None:
    """Only for those who plan: they ran `schedule`, or gave a task an estimate."""
    say, tasks, run = project.say, schedule.open_tasks(state), schedule.last_run(project)
    if not tasks or not (run or any(task.minutes for task in tasks)):
        return None
    notes = []
    if run and schedule.still_fits(project, run, tasks):
        found = run.found
    else:
        notes += [say("The tasks or the agents have changed since the last schedule.")] if run else []
        try:
            found = schedule.quick(project, tasks, run.alike if run else None)
        except BadInput:
            notes.append(say("No draft could be made here. Run workflow schedule, then build the report again."))
            return {"title": say("Schedule"), "note": " ".join(notes), "bars": []}
        notes.append(say("This is a quick draft. For the shortest plan, run workflow schedule."))
    notes.append(say("In hours from now ({outcome}).", outcome=schedule.outcome(found, say)))
    if found.defaulted:
        refs = clip(", ".join(found.defaulted), 200)
        notes.append(say("No estimate, so {minutes} minutes each: {tasks}.", minutes=DEFAULT_MINUTES, tasks=refs))
    if found.unplanned:
        reasons = clip(", ".join(f"{one.ref} ({one.reason})" for one in found.unplanned), 400)
        notes.append(say("Not planned: {tasks}.", tasks=reasons))
    return {"title": say("Schedule"), "note": " ".join(notes), "bars": [_bar(slot) for slot in found.plan]}


def _bar(slot: Step) -> Bar:
    return {
        "lane": slot.agent,
        "label": f"{slot.ref} {slot.title}",
        "start": round(slot.start / 60, 2),
        "end": round(slot.end / 60, 2),
        "critical": slot.critical,
    }


# Each gets a tab, in this order. One that has nothing to show returns None.
SECTIONS: list[Callable[[Project, State], Table | Gantt | None]] = [checks, coverage, subprojects, gantt_section]
