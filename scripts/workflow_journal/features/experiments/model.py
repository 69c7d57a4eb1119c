"""Runs, as little of each as ranking thousands takes."""

from __future__ import annotations

import json

from ...core.records import Json, Record
from ...events.model import where
from ...store.cache import State


class Run(Record):
    n: int
    ref: str
    verdict: str | None
    sweep: str
    params: str  # As the journal has them.
    values: Json

    def value(self, name: str) -> Json | None:
        """In any letter case."""
        found: Json | None = self.values.get(name)
        return found or next((one for key, one in self.values.items() if key.casefold() == name.casefold()), None)


def runs(state: State, topics: list[tuple[str, list[str]]], since: str | None = None) -> list[Run]:
    """The events in force that are runs or have numbers, oldest first."""
    condition, values = where(topics, {"time >= ?": since})
    return _read(state, f"in_force AND (numbers NOTNULL OR sweep != '') AND {condition}", values)


def runs_at(state: State, rows: list[int]) -> list[Run]:
    return _read(state, "n IN (SELECT value FROM json_each(?))", [json.dumps(rows)])


def _read(state: State, condition: str, values: list[object]) -> list[Run]:
    rows = state.rows(
        f"SELECT n, ref, verdict, sweep, params, numbers FROM events WHERE {condition} ORDER BY key", *values
    )
    numbers = json.loads(f"[{','.join([row[-1] or '{}' for row in rows])}]")  # In one call, which is twice as fast.
    return [
        Run(n, ref, verdict, sweep, params, one)
        for (n, ref, verdict, sweep, params, _), one in zip(rows, numbers, strict=True)
    ]


def journal_version(state: State) -> str:
    return str(state.rows("SELECT name, signature FROM sources"))
