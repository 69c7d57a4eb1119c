"""A CSV file, and whether it can be drawn without guessing."""

from __future__ import annotations

import csv
import re
from io import StringIO
from itertools import islice, pairwise

from ..encoding import decode_text
from ..errors import BadInput
from ..project.secrets import mask
from ..records import Record
from .cleaning import one_line
from .metrics import quantity

_MOST_BARS, _MOST_POINTS, _MOST_SERIES = 12, 200, 3
_SECRET_COLUMN = re.compile(
    r"pass(?:word|wd)|secret|(?:api|access|private)[ _-]?(?:key|token)|^token$|密碼", re.IGNORECASE
)
_UNIT = re.compile(r"[(（\[](.+)[)）\]]$")
_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_DATE = re.compile(r"\d{4}[-/]\d\d")


class Sheet(Record):
    path: str
    rows: list[list[str]]  # The header, then the first rows.
    length: int  # Of the whole file, in rows after the header.
    chart: str  # The kind of slide that draws it, if any does.


def read_sheet(path: str, content: bytes) -> Sheet:
    text = decode_text(content, path).strip("\n")
    delimiter = max(",\t;", key=text.partition("\n")[0].count)
    filled = (row for row in csv.reader(StringIO(text), delimiter=delimiter) if "".join(row).strip())
    try:
        rows = [list(map(one_line, row)) for row in islice(filled, _MOST_POINTS + 1)]
        length = len(rows) - 1 + sum(1 for _ in filled)
    except csv.Error as error:
        raise BadInput("bad-table", f"it is not valid CSV ({error})", "save it again") from None
    columns = max((place for row in rows for place, cell in enumerate(row, 1) if cell), default=0)
    if length < 1 or columns > len(rows[0]):
        raise BadInput("bad-table", "it is not a header with rows under it", "give every column a name")
    if any(map(_SECRET_COLUMN.search, rows[0])) or mask(text)[1]:
        raise BadInput("bad-table", "it seems to hold credentials", "list a copy without them")
    rows = [(row + [""] * columns)[:columns] for row in rows]
    return Sheet(path, rows, length, _chart(rows[0], rows[1:]) if 2 <= length <= _MOST_POINTS else "")


def _chart(header: list[str], rows: list[list[str]]) -> str:
    names, series = [row[0] for row in rows], header[1:]
    values = [quantity(cell) for row in rows for cell in row[1:]]
    units = {value.unit for value in values if value}
    if not 1 <= len(series) <= _MOST_SERIES or not all(values) or len(units) > 1 or len(set(names)) < len(names):
        return ""
    stated = {found[1] if (found := _UNIT.search(name)) else name for name in series}
    if any(map(quantity, series)) or (units == {("", "")} and len(stated) > 1):
        return ""  # There is no header, or nothing says that the columns share a unit.
    if len(rows) * len(series) <= _MOST_BARS:
        return "chart"
    return "line" if _is_sequence(names) else ""


def _is_sequence(names: list[str]) -> bool:
    """Dates in order, or evenly spaced times of day or numbers."""
    if all(map(_DATE.match, names)):
        return names == sorted(names)
    if len(clocks := [int(time[1]) * 60 + int(time[2]) for time in map(_CLOCK.fullmatch, names) if time]) == len(names):
        return len({(b - a) % (24 * 60) for a, b in pairwise(clocks)}) == 1
    numbers = [found.number for name in names if (found := quantity(name))]
    return len(numbers) == len(names) and len({round(b - a, 9) for a, b in pairwise(numbers)}) == 1
