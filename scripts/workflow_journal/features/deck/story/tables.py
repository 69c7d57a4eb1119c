"""A CSV file on a slide: rounded, and cut so that the row and the columns of the claim stay."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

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
_LONG_FRACTION = re.compile(r"(?<![\w.])\d+\.\d{5,}(?:[eE][-+]?\d+)?(?!\.?\d)|(?:^|(?<=^-))\d+,\d{7,}$")


def from_sheet(sheet: Sheet, claim: str, metrics: list[Metric], say: Language) -> Iterator[Exhibit]:
    """Its chart if it has one, then as a table with ever fewer rows."""

    def exhibit(kind: str, rows: Rows, stressed: list[int], *remarks: str) -> Exhibit:
        origin = " · ".join(filter(None, [file_name(sheet.path), *(clip(one, _LONGEST_REMARK) for one in remarks)]))
        drawn = tuple(metric for metric in metrics if _is_in(rows, metric))
        stands_out = len(stressed) <= min(_MOST_STRESSED, (len(rows) - 1) / 2)
        return Exhibit(
            kind, origin, (table_of(_rounded(rows), stressed * stands_out),), drawn=drawn, paths=(sheet.path,)
        )

    if sheet.chart:
        total = sheet.total and say("not drawn: {row}", row=sheet.total)
        yield exhibit(sheet.chart, sheet.drawn, rows_meant(sheet.drawn, claim), total, *sheet.titles)
    recorded = "; ".join(f"{metric.label} {metric.value}" for metric in metrics)
    meant = rows_meant(sheet.rows, claim) or rows_meant(sheet.rows, recorded)
    columns, width = _columns_meant(sheet.rows, meant, f"{claim} {recorded}"), len(sheet.rows[0])
    fewer_columns = say("{shown} of {count} columns", shown=len(columns), count=width) * (len(columns) < width)
    sizes = (_WHOLE, *_ROWS) if sheet.length <= _WHOLE else _ROWS
    centre = meant[0] if meant else 0  # The rows around it say more than the top of the file does.
    wanted = [*dict.fromkeys([*meant, 1, *sorted(range(1, len(sheet.rows)), key=lambda number: abs(number - centre))])]
    for most in dict.fromkeys(min(most, len(sheet.rows) - 1) for most in sizes):
        rows, stressed, last = Rows(), list[int](), -1
        for number in [0, *sorted(wanted[:most])]:
            rows += [["…", *[""] * (len(columns) - 1)]] * (number > last + 1)
            stressed += [len(rows)] * (number in meant)
            rows.append([clip(sheet.rows[number][place], _LONGEST_CELL) for place in columns])
            last = number
        fewer_rows = say("{shown} of {count} rows", shown=most, count=f"{sheet.length:,}") * (most < sheet.length)
        yield exhibit("table", rows, stressed, fewer_rows, fewer_columns, *sheet.titles)


def rows_meant(rows: Rows, claim: str) -> list[int]:
    """Those that the claim says most about. None, if that is all of them."""
    is_mentioned = _mentions(rows[0], claim)
    scores = [sum(map(is_mentioned, row, range(len(row)))) for row in rows[1:]]
    best, least = max(scores), min(scores)
    return [number for number, score in enumerate(scores, 1) if score == best > least]


def _columns_meant(rows: Rows, meant: list[int], claim: str) -> list[int]:
    """The first; then those that hold what the claim gives, those that it names, and the others in order."""
    is_mentioned = _mentions(rows[0], claim)

    def remoteness(place: int) -> tuple[bool, ...]:
        is_given = any(is_mentioned(rows[number][place], place) for number in meant[:_WHOLE])
        return bool(place), not is_given, not is_named(rows[0][place], claim)

    return sorted(sorted(range(len(rows[0])), key=remoteness)[:_COLUMNS])


def _mentions(header: list[str], claim: str) -> Callable[[str, int], bool]:
    """A test of a cell: the claim names it, gives it after its column's name, or gives it in three digits or more."""
    telling = [quote for quote in numbers_in(claim) if sum(map(str.isdigit, quote)) > 2]
    after = [
        re.findall(rf"(?i)(?<![a-z]){re.escape(name)} ?[=:]? ?(-?\d+(?:\.\d+)?)", claim) if name else []
        for name in header
    ]

    def is_mentioned(cell: str, place: int) -> bool:
        if not (value := quantity(cell)):
            return len(cell.encode()) > 1 and is_named(cell, claim)
        return is_quoted(value.number, [*telling, *after[place]])

    return is_mentioned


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
    """Before so many digits, a comma is a decimal mark."""
    digits = digits_apart(float(found.replace(",", ".")) for cell in cells for found in _LONG_FRACTION.findall(cell))

    def shorter(found: re.Match[str]) -> str:
        text = with_zeros(rounded(float(found[0].replace(",", ".")), digits), digits)
        return text.replace(".", ",") if "," in found[0] else text

    return [_LONG_FRACTION.sub(shorter, cell) for cell in cells]


def with_zeros(number: str, digits: int) -> str:
    """Rounding drops the last zero of 0.9680, and a column would look ragged without it."""
    shown = len(number.replace(".", "").lstrip("-0"))
    return number + "0" * (digits - shown) if re.fullmatch(r"-?\d+\.\d+", number) else number
