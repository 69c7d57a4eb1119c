"""Runs as CSV: one to a row, with exact values."""

from __future__ import annotations

import csv
import io
import json
from collections import Counter

from ...journal.event import Event

_FACT, _PARAM, _VALUE = "", "param.", "value."  # In this order. Written only before a name that two of them have.

Cells = dict[tuple[str, str], object]


def as_csv(events: list[Event]) -> str:
    spellings: dict[str, str] = {}
    records = [_record(event, spellings) for event in events]
    keys = sorted(dict.fromkeys(key for record in records for key in record), key=lambda key: key[0])
    uses = Counter(name for _, name in keys)
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(_cell(kind + name if uses[name] > 1 else name) for kind, name in keys)
    writer.writerows([_cell(record.get(key)) for key in keys] for record in records)
    return text.getvalue().removesuffix("\n")


def _record(event: Event, spellings: dict[str, str]) -> Cells:
    """A unit is part of its column's name."""
    facts = {"ref": event.ref, "time": event.time, "title": event.title, "verdict": event.verdict}
    facts |= {"commit": event.commit, **(event.execution or {}), "stale": " ".join(event.doubted)}
    record: Cells = {(_FACT, name): fact for name, fact in facts.items()}
    record |= {(_PARAM, name): value for name, value in event.params.items()}
    for name, value in event.values.items():
        shared = spellings.setdefault(name.casefold(), name)
        column = (name if shared in event.values else shared) + (f" ({value['unit']})" if value["unit"] else "")
        record |= {
            (_VALUE, column + ("" if part == "value" else f" {part}")): value[part] for part in value if part != "unit"
        }
    return record


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    value = json.dumps(value, ensure_ascii=False) if isinstance(value, list | bool) else value
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
