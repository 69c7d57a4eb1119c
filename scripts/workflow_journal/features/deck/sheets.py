"""A CSV file, and whether it can be drawn without guessing."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice, pairwise, zip_longest
from math import isclose

from ...core.encoding import decode_text
from ...core.errors import BadInput
from ...core.masking import mask
from ...core.records import Record
from ...journal.metrics import quantity
from .readings import reading_in
from .slides import one_line

_MOST_BARS, _MOST_POINTS, _MOST_SERIES = 12, 200, 3
_MOST_KEPT = 5000  # The row that a claim is about is looked for among so many.
_SECRET_COLUMN = re.compile(
    r"pass(?:word|wd)|secret|(?:api|access|private)[ _-]?(?:key|token)|^token$|密碼", re.IGNORECASE
)
_UNIT = re.compile(r"[(（\[](.+)[)）\]]$")
_TOTAL = re.compile(r"(?:grand )?totals?\b.*|sum|all|overall|.*[總合共总][計计和]\W*|全部", re.IGNORECASE)
_NOT_A_MEASURE = re.compile(r"(?:.*[ _])?(?:id|year|zip|code)|年份?|年度|編號|代碼", re.IGNORECASE)
_MIXED = re.compile(r"metrics?|measure|parameter|setting|statistic|key|指標|參數", re.IGNORECASE)
_SPREADS = {  # The names of the columns after a value, and how they are written with it.
    r"(?:.*[ _])?(?:sd|std|stdev|se|sem)|±|標準差|標準誤": "{} ± {}",
    r"(?:.*[ _])?(?:low|lower|下限)\n(?:.*[ _])?(?:high|upper|上限)": "{} ({}–{})",
}
_ONE_GROUP = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_NARROWED = str.maketrans("０１２３４５６７８９．％－", "0123456789.%-")
_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_DATE = re.compile(r"\d{4}[-/]\d\d")

Rows = list[list[str]]


class Sheet(Record):
    path: str
    rows: Rows  # The header, then the first rows.
    length: int  # Of the whole file, in rows after the header.
    chart: str  # The kind of slide that draws it, if any does.
    titles: list[str]  # What stands above the header.
    drawn: Rows  # What the chart draws, under its header.
    total: str = ""  # A row that it leaves out.


def read_sheet(path: str, content: bytes, encoding: str = "") -> Sheet:
    text = decode_text(content, path, encoding)
    try:
        delimiter = max("\t;,", key=lambda mark: _usual_width(text, mark)[1])
        remaining = _rows(text, delimiter)
        rows = [list(map(_cell, row)) for row in islice(remaining, _MOST_KEPT)]
        unread = sum(1 for _ in remaining)
    except csv.Error as error:
        raise BadInput("bad-table", "it is not valid CSV ({error})", "save it again", error=error) from None
    start = _header_place(rows, _usual_width(text, delimiter)[0])
    above, rows = [" ".join(filter(None, row)) for row in rows[:start] if not row[0].startswith("sep=")], rows[start:]
    if len(rows) < 2 or any(any(row[len(rows[0]) :]) for row in rows):
        raise BadInput("bad-table", "it is not a header with rows under it", "give every column a name")
    if any(map(_SECRET_COLUMN.search, rows[0])) or mask(text)[1]:
        raise BadInput("bad-table", "it seems to hold credentials", "list a copy without them")
    rows = list(map(list, zip(*filter(any, zip_longest(*rows, fillvalue="")), strict=True)))
    if all(map(quantity, rows[0])):  # It has no header.
        rows.insert(0, [""] * len(rows[0]))
    sheet = Sheet(path, rows, len(rows) - 1 + unread, "", above, [])
    if sheet.length > _MOST_POINTS or _has_doubtful_marks(rows[1:], delimiter):
        return sheet
    header, *body = _with_spreads(rows)
    totals = [row for row in body if _TOTAL.fullmatch(row[0]) and _is_sum(row, body)][-1:]
    parts = [row for row in body if row not in totals]
    if len(parts) < 2 or not (chart := _chart(header, parts)):
        return sheet
    return sheet._replace(chart=chart, drawn=[header, *parts], total=" ".join(*totals or [[]]))


def _cell(typed: str) -> str:
    """A number may have been typed in full-width digits."""
    cell = one_line(typed)
    return narrow if not cell.isascii() and quantity(narrow := cell.translate(_NARROWED)) else cell


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Those with something in them."""
    return (
        row for row in csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True) if "".join(row).strip()
    )


def _usual_width(text: str, delimiter: str) -> tuple[int, int]:
    """How many cells most rows of several cells have, and how many rows have that many."""
    widths = Counter(len(row) for row in islice(_rows(text, delimiter), _MOST_POINTS) if len(row) > 1)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))


def _header_place(rows: Rows, usual_width: int) -> int:
    """After any title, `Exported:,today` or comment. A row right above the first numbers is no comment."""
    first_numbers = next((place for place, row in enumerate(rows) if any(map(quantity, row[1:]))), 0)
    for place, row in enumerate(rows[:-1]):
        is_title = usual_width > 1 and not any(row[1:])
        is_comment = row[0].startswith("#") and place + 1 < first_numbers
        is_short = len(row) < usual_width and place + 1 != first_numbers
        if not (is_title or is_comment or is_short or row[0].endswith((":", "："))):
            return place
    return 0


def _with_spreads(rows: Rows) -> Rows:
    """`name, mean, std` becomes one column of `mean ± std`."""
    header, *body = rows
    for names, form in _SPREADS.items():
        if re.fullmatch(names, "\n".join(header[2:]), re.IGNORECASE):
            heading = f"{header[1]} ({', '.join(header[2:])})" if header[3:] else form.format(*header[1:])
            return [[header[0], heading], *([row[0], form.format(*row[1:])] for row in body)]
    return rows


def _is_sum(row: list[str], rows: Rows) -> bool:
    """Of the others, in every column, but for rounding."""
    others = [other for other in rows if other is not row]
    for column in list(zip(row, *others, strict=True))[1:]:
        numbers = [reading.steps[0].number for reading in map(reading_in, column) if reading]
        if len(numbers) < len(column) or not isclose(sum(numbers[1:]), numbers[0], rel_tol=0.002):
            return False
    return len(others) > 1


def _has_doubtful_marks(rows: Rows, delimiter: str) -> bool:
    """Where commas do not part the cells, 1,234 and 1.234 may each be about one or over a thousand."""
    for mark in {";": ",.", "\t": ","}.get(delimiter, ""):
        marked = [cell for row in rows for cell in row[1:] if mark in cell]
        if marked and all(map(_ONE_GROUP.fullmatch, marked)):
            return True
    return False


def _chart(header: list[str], rows: Rows) -> str:
    names, series = [row[0] for row in rows], header[1:]
    values = [reading.steps[0] for row in rows for cell in row[1:] if (reading := reading_in(cell))]
    units = {value.unit for value in values}
    if not 1 <= len(series) <= _MOST_SERIES or len(values) < len(rows) * len(series) or len(units) > 1:
        return ""
    if len(set(names) - {""}) < len(names) or any(map(_NOT_A_MEASURE.fullmatch, series)):
        return ""
    stated = {found[1] if (found := _UNIT.search(name)) else name for name in series}
    if any(map(quantity, series)) or not all(series) or (units == {("", "")} and len(stated) > 1):
        return ""  # There is no header, or nothing says that the columns share a unit.
    if len({found[1] for name in names if (found := _UNIT.search(name))}) > 1 or _MIXED.fullmatch(header[0]):
        return ""  # Each row measures something else.
    if len(rows) > 3 and _is_sum(rows[-1], rows) and not _is_sequence(names):
        return ""  # It may be a total under another name.
    if len(values) <= _MOST_BARS:
        return "chart"
    return "line" if _is_sequence(names) else ""


def _is_sequence(names: list[str]) -> bool:
    """Dates in order, or evenly spaced times of day or numbers."""
    if all(map(_DATE.match, names)):
        return names == sorted(names)
    if len(clocks := [int(time[1]) * 60 + int(time[2]) for time in map(_CLOCK.fullmatch, names) if time]) == len(names):
        return len({(b - a) % (24 * 60) for a, b in pairwise(clocks)}) == 1
    numbers = [found.steps[0].number for name in names if (found := reading_in(name))]
    return len(numbers) == len(names) and len({round(b - a, 9) for a, b in pairwise(numbers)}) == 1
