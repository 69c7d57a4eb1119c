"""Runs side by side."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...core.numbers import digits_apart, rounded
from ...core.records import Json, Record
from ...core.text import Language, clip
from ...events.numbers import amount, listed
from ...events.text import standing
from ...journal.event import Event
from .comparison import MOST_COLUMNS, Comparison
from .ranking import Reading, Setting, comparable, is_seed, names_in

SHORT_COMMIT = 7
_CELL, _TITLE = 24, 40

Row = tuple[Setting, list[Event]]


class Column(Record):
    heading: str
    cells: list[str]  # Rounded, and cut to fit a terminal.
    exact: Sequence[object]  # What each cell stands for. None where that is missing, or cannot be ranked.


def table(comparison: Comparison, rows: list[Row], say: Language) -> list[str]:
    shown, unshown = columns(comparison, rows, say)
    texts = [
        [say("Run"), *(refs_of(setting, most=3) for setting, _ in rows)],
        *([clip(column.heading, _CELL), *column.cells] for column in shown),
        ["", *(remark(setting, events, say) for setting, events in rows)],
    ]
    more = [say("Not shown, but in --csv: {names}", names=listed(unshown, say))] if unshown else []
    return [*_aligned(texts), *more]


def columns(
    comparison: Comparison, rows: list[Row], say: Language, most: int = MOST_COLUMNS
) -> tuple[list[Column], list[str]]:
    """Those that tell the rows apart, and the names of those past `most`. The name that ranks them leads the values."""
    params, first = _differing(rows), comparison.ranking.name if comparison.ranking else ""
    echoes = _echoed_params(rows)
    names = [*names_in([run for setting, _ in rows for run in setting.runs]).values()]
    names = [name for name in names if name.casefold() != first.casefold() and name not in echoes]
    names = [first, *names] if first else names
    has_programs = len({events[0].sweep for _, events in rows}) > 1
    whole = [one.sweep * has_programs if _is_titled_by_command(one) else one.title for _, (one, *_) in rows]
    titles = [clip(title, _TITLE) for title in whole]
    commits = [", ".join(dict.fromkeys(commit_text(event, say) for event in events)) for _, events in rows]
    shown = [
        *([Column(say("Title"), titles, whole)] if _tell_more(titles, params) else []),
        *params[:most],
        *(_values(name, rows, comparison.extremes.get(name)) for name in names[:most]),
        *([Column(say("Commit"), commits, commits)] if len(set(commits)) > 1 else []),
    ]
    return shown, [column.heading for column in params[most:]] + names[most:]


def param_text(value: object) -> str:
    if isinstance(value, float):
        return rounded(value, 6)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def refs_of(*settings: Setting, most: int = 8) -> str:
    refs = [f"#{run.ref}" for setting in settings for run in sorted(setting.runs, key=lambda run: run.n)]
    return " ".join(refs[:most]) + (f" +{len(refs) - most}" if len(refs) > most else "")


def setting_text(events: list[Event]) -> str:
    return ", ".join(f"{name}={param_text(value)}" for name, value in shared_params(events).items())


def commit_text(event: Event, say: Language) -> str:
    return (event.commit or "")[:SHORT_COMMIT] + (" " + say("dirty") if event.is_dirty else "")


def reading_text(reading: Reading, digits: int) -> str:
    return amount(reading.mean, reading.unit, digits) + (f" ± {rounded(reading.sd, 2)}" if reading.sd else "")


def shared_params(events: list[Event]) -> Json:
    """Those that all the seeds of a setting have."""
    return {
        name: value for name, value in events[0].params.items() if all(one.params.get(name) == value for one in events)
    }


def _differing(rows: list[Row]) -> list[Column]:
    shared = [shared_params(events) for _, events in rows]
    found = []
    for name in dict.fromkeys(name for params in shared for name in params):
        values = [params.get(name, "") for params in shared]
        if len(set(map(repr, values))) > 1 or len(rows) == 1:
            texts = list(map(param_text, values))
            texts = texts if len(set(texts)) >= len(set(map(str, values))) else list(map(str, values))
            found.append(Column(name, _clipped(texts), [params.get(name) for params in shared]))
    return sorted(found, key=lambda column: is_seed(column.heading))


def _clipped(texts: list[str]) -> list[str]:
    """Not where that would hide the very difference."""
    short = [clip(text, _CELL) for text in texts]
    return short if len(set(short)) == len(set(texts)) else [clip(text, 5 * _CELL) for text in texts]


def _is_titled_by_command(event: Event) -> bool:
    program = (event.command or [""])[0].replace("\\", "/").rpartition("/")[2]
    return bool(program) and f"{event.title} ".lstrip("'\"").startswith(f"{program} ")


def _tell_more(titles: list[str], params: list[Column]) -> bool:
    """Whether they say anything that the parameters do not."""
    settings = [tuple(column.cells[row] for column in params) for row in range(len(titles))]
    words = {"".join(filter(str.isalpha, title)) for title in titles}
    return any(titles) and (
        not params or len(words) > 1 or len(set(settings)) < len(set(zip(settings, titles, strict=True)))
    )


def _echoed_params(rows: list[Row]) -> set[str]:
    """Scripts often print their settings."""
    echoes, others = set[str](), set[str]()
    for _, events in rows:
        for event in events:
            for name, value in event.values.items():
                (echoes if event.params.get(name) == value["value"] else others).add(name)
    return echoes - others


def _values(name: str, rows: list[Row], extremes: tuple[float, float] | None) -> Column:
    readings = [setting.reading(name) for setting, _ in rows]
    digits = digits_apart(reading.mean for reading in readings if reading)
    marks = dict(zip(extremes, (" ▼", " ▲"), strict=True)) if extremes else {}
    cells = (
        reading_text(reading, digits) + ("" if setting.is_failure else marks.get(reading.mean, "")) if reading else "–"
        for (setting, _), reading in zip(rows, readings, strict=True)
    )
    exact = [reading and reading.mean for reading in comparable([setting for setting, _ in rows], name)]
    return Column(name, list(cells), exact)


def remark(setting: Setting, events: list[Event], say: Language) -> str:
    event = next((one for one in events if standing(one, say)), events[0])
    error = event.lesson if event.verdict == "FAIL" else ""
    remarks = (
        say("{count} seeds", count=len(setting.counted)) if len(setting.counted) > 1 else "",
        f"{event.verdict} {clip(error, 60)}".strip() if event.verdict in ("FAIL", "WARN") else "",
        say("stale: {files}", files=clip(", ".join(event.doubted), 40))
        if event.doubted and event.in_force
        else standing(event, say),
    )
    return "; ".join(filter(None, remarks))


def _aligned(columns: Sequence[list[str]]) -> list[str]:
    widths = [max(map(_width, column)) for column in columns]
    return [
        "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in zip(*columns, strict=True)
    ]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import east_asian_width

    return sum(2 if east_asian_width(sign) in "WF" else 1 for sign in text)
