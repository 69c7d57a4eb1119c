"""A CSV file on a slide: rounded, and cut so that the row and the columns of the claim stay."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....core.numbers import digits_apart, rounded
from ....core.text import Language, clip
from ....journal.metrics import Metric, quantity
from ..readings import is_named, is_quoted, numbers_in
from ..sheets import Rows, Sheet
from ..slides import file_name
from .charts import Exhibit, table_of

_ROWS, _COLUMNS = (9, 8, 7, 6, 4), 7
_WHOLE = 12  # A table of so many rows is cut only if it does not fit.
_MOST_STRESSED, _LONGEST_CELL, _LONGEST_REMARK = 2, 80, 60
_LONG_FRACTION = re.compile(r"(?<![\w.])\d+\.\d{5,}(?:[eE][-+]?\d+)?(?!\.?\d)")


def from_sheet(sheet: Sheet, claim: str, metrics: list[Metric], say: Language) -> Iterator[Exhibit]:
    """Its chart if it has one, then as a table with ever fewer rows."""

    def exhibit(kind: str, rows: Rows, stressed: list[int], *remarks: str) -> Exhibit:
        origin = " · ".join(filter(None, [file_name(sheet.path), *(clip(one, _LONGEST_REMARK) for one in remarks)]))
        drawn = tuple(metric for metric in metrics if _is_in(rows, metric))
        return Exhibit(kind, origin, (table_of(_rounded(rows), stressed),), drawn=drawn, paths=(sheet.path,))

    if sheet.chart:
        total = sheet.total and say("not drawn: {row}", row=sheet.total)
        yield exhibit(sheet.chart, sheet.drawn, rows_meant(sheet.drawn, claim), total, *sheet.titles)
    recorded = "; ".join(f"{metric.label} {metric.value}" for metric in metrics)
    meant, header = rows_meant(sheet.rows, claim) or rows_meant(sheet.rows, recorded), sheet.rows[0]
    by_interest = sorted(range(len(header)), key=lambda place: bool(place) and not is_named(header[place], claim))
    columns = sorted(by_interest[:_COLUMNS])
    fewer_columns = say("{shown} of {count} columns", shown=len(columns), count=len(header)) * (len(header) > _COLUMNS)
    for most in dict.fromkeys(
        min(most, len(sheet.rows) - 1) for most in (_WHOLE if sheet.length <= _WHOLE else _ROWS[0], *_ROWS)
    ):
        kept = sorted([*dict.fromkeys([*meant, *range(1, most + 1)])][:most])
        rows: Rows = []
        for before, number in zip([-1, 0, *kept], [0, *kept], strict=False):
            rows += [["…", *[""] * (len(columns) - 1)]] * (number > before + 1)
            rows.append([clip(sheet.rows[number][place], _LONGEST_CELL) for place in columns])
        places = [place for place, row in enumerate(rows) if row[0] != "…" or any(row[1:])]
        stressed = [place for place, number in zip(places[1:], kept, strict=False) if number in meant]
        fewer_rows = say("{shown} of {count} rows", shown=most, count=f"{sheet.length:,}") * (most < sheet.length)
        yield exhibit("table", rows, stressed, fewer_rows, fewer_columns, *sheet.titles)


def rows_meant(rows: Rows, claim: str) -> list[int]:
    """Those that the claim says most about: by a name, a setting such as `depth 12`, or a fraction that it gives."""
    header, *body = rows
    fractions = [quote for quote in numbers_in(claim) if "." in quote[:-2]]
    after = [re.findall(rf"(?i)(?<![a-z]){re.escape(name)} ?[=:]? ?(-?\d+(?:\.\d+)?)", claim) for name in header]

    def is_mentioned(cell: str, place: int) -> bool:
        if not (value := quantity(cell)):
            return len(cell.encode()) > 1 and is_named(cell, claim)
        return is_quoted(value.number, [*fractions, *(after[place] if header[place] else ())])

    scores = [sum(map(is_mentioned, row, range(len(row)))) for row in body]
    best = max(scores)
    meant = [number for number, score in enumerate(scores, 1) if score == best]
    return meant if best and len(meant) <= min(_MOST_STRESSED, len(body) / 2) else []


def _is_in(rows: Rows, metric: Metric) -> bool:
    """Under its name, or in a row of that name."""
    if len(metric.steps) != 1 or metric.sd or metric.interval:
        return False
    name, quotes = metric.label.casefold(), numbers_in(metric.value)
    cells = (
        cell
        for row in rows[1:]
        for heading, cell in zip(rows[0], row, strict=True)
        if name in (heading.casefold(), row[0].casefold())
    )
    return any((value := quantity(cell)) and is_quoted(value.number, quotes) for cell in cells)


def _rounded(rows: Rows) -> Rows:
    return list(map(list, zip(*map(_rounded_column, zip(*rows, strict=True)), strict=True)))


def _rounded_column(cells: tuple[str, ...]) -> list[str]:
    digits = digits_apart(float(found) for cell in cells for found in _LONG_FRACTION.findall(cell))
    return [
        _LONG_FRACTION.sub(lambda found: with_zeros(rounded(float(found[0]), digits), digits), cell) for cell in cells
    ]


def with_zeros(number: str, digits: int) -> str:
    """Rounding drops the last zero of 0.9680, and a column would look ragged without it."""
    shown = len(number.replace(".", "").lstrip("-0"))
    return number + "0" * (digits - shown) if re.fullmatch(r"-?\d+\.\d+", number) else number
