"""Further views of the report. To add one, write a function that returns a section, and list it in SECTIONS."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, TypedDict

from ...project.project import Project
from ...state.cache import State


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


# Each gets a tab, in this order. One that has nothing to show returns None.
SECTIONS: list[Callable[[Project, State], Table | Gantt | None]] = []
