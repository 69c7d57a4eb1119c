"""Further views of the report. To add one, write a function that returns a section, and list it in SECTIONS."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, TypedDict

from ...brief.subprojects import rollup_table
from ...core.records import Json
from ...core.text import minute
from ...store.cache import State
from ...store.project import Project
from ..checks.receipts import Receipts, ending
from ..specs.trace.chains import FACT, UNKNOWN, Tracer
from ..specs.trace.text import links_of, tally_line
from ..specs.work import Work
from .schedule import gantt_section


class Toned(TypedDict):
    text: str
    tone: Literal["good", "warn", "bad"]


class Table(TypedDict):
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | Toned | None]]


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
    say, receipts = project.say, Receipts(project, state).of_checks()

    def result(receipt: Json) -> Toned:
        if receipt["verdict"] == "FAIL":
            return Toned(text="FAIL", tone="bad")
        return Toned(text=say("stale"), tone="warn") if receipt["stale"] else Toned(text="PASS", tone="good")

    table = Table(
        title=say("Checks"),
        note=say(
            "The latest run of each declared command. A stale one passed before its files or declaration changed."
        ),
        columns=[say("Command"), say("Result"), say("Receipt"), say("Time"), say("Ending")],
        rows=[
            [
                *(one["command"], result(one), one["ref"], minute(one["time"])),
                ending(one, say),
            ]
            for one in receipts
        ],
    )
    return table if receipts else None


def coverage(project: Project, state: State) -> Table | None:
    say, chains = project.say, Tracer(Work(project, state)).everything()

    def label(name: str) -> Toned:
        return Toned(text=name, tone="good" if name == FACT else "bad" if name == UNKNOWN else "warn")

    table = Table(
        title=say("Coverage"),
        note=tally_line(chains),
        columns=[say("ID"), say("Requirement"), say("Priority"), say("Label"), say("Evidence"), say("Why")],
        rows=[[c["id"], c["text"], c["priority"], label(c["label"]), links_of(c), c["why"]] for c in chains],
    )
    return table if chains else None


def subprojects(project: Project, state: State) -> Table | None:
    rows = rollup_table(project)
    return Table(title=project.say("Sub-projects"), note="", columns=rows[0], rows=rows[1:]) if rows else None


# Each gets a tab, in this order. One that has nothing to show returns None.
SECTIONS: list[Callable[[Project, State], Table | Gantt | None]] = [checks, coverage, subprojects, gantt_section]
