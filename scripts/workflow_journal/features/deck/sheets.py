"""A CSV file, and whether it can be drawn without guessing."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import dropwhile, islice, pairwise, zip_longest
from math import isclose

from ...core.encoding import decode_text
from ...core.errors import BadInput
from ...core.masking import mask
from ...core.records import Record
from ...journal.metrics import quantity
from .slides import one_line

_MOST_BARS, _MOST_POINTS, _MOST_SERIES = 12, 200, 3
_SECRET_COLUMN = re.compile(
    r"pass(?:word|wd)|secret|(?:api|access|private)[ _-]?(?:key|token)|^token$|密碼", re.IGNORECASE
)
_UNIT = re.compile(r"[(（\[](.+)[)）\]]$")
_CAPTION = re.compile(r"^#.|[:：]\s*$")
_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?totals?\b.*|sum|all|overall|average|mean|.*[總合小共总][計计和]\W*|全部|平均", re.IGNORECASE
)
_NOT_A_MEASURE = re.compile(r"(?:.*[ _])?(?:id|year|zip|code)|年份?|年度|編號|代碼", re.IGNORECASE)
_MIXED = re.compile(r"metrics?|measure|parameter|setting|statistic|key|指標|參數", re.IGNORECASE)
_ONE_GROUP = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_DATE = re.compile(r"\d{4}[-/]\d\d")


class Sheet(Record):
    path: str
    rows: list[list[str]]  # The header, then the first rows.
    length: int  # Of the whole file, in rows after the header.
    chart: str  # The kind of slide that draws it, if any does.


def read_sheet(path: str, content: bytes, encoding: str = "") -> Sheet:
    text = decode_text(content, path, encoding)
    try:
        delimiter = max("\t;,", key=lambda mark: _usual_width(text, mark)[1])
        usual, remaining = _usual_width(text, delimiter)[0], _rows(text, delimiter)
        remaining = dropwhile(lambda row: _is_caption(row, usual), remaining)
        rows = [list(map(one_line, row)) for row in islice(remaining, _MOST_POINTS + 1)]
        length = len(rows) - 1 + sum(1 for _ in remaining)
    except csv.Error as error:
        raise BadInput("bad-table", "it is not valid CSV ({error})", "save it again", error=error) from None
    if length < 1 or max(map(len, rows)) > len(rows[0]):
        raise BadInput("bad-table", "it is not a header with rows under it", "give every column a name")
    if any(map(_SECRET_COLUMN.search, rows[0])) or mask(text)[1]:
        raise BadInput("bad-table", "it seems to hold credentials", "list a copy without them")
    columns = filter(any, zip_longest(*rows, fillvalue=""))
    header, *body = map(list, zip(*columns, strict=True))
    parts = [row for row in body if not _TOTAL.fullmatch(row[0])]
    is_drawable = len(parts) > 1 and length <= _MOST_POINTS and not _has_doubtful_marks(parts, delimiter)
    chart = _chart(header, parts) if is_drawable else ""
    return Sheet(path, [header, *(parts if chart else body)], length, chart)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Those with something in them, up to their last such cell."""
    for row in csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True):
        while row and not row[-1].strip():
            row.pop()
        if row:
            yield row


def _usual_width(text: str, delimiter: str) -> tuple[int, int]:
    """How many cells most rows of several cells have, and how many rows have that many."""
    widths = Counter(len(row) for row in islice(_rows(text, delimiter), _MOST_POINTS) if len(row) > 1)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))


def _is_caption(row: list[str], usual_width: int) -> bool:
    """A title, a comment or a line such as `Exported:,today`, above the header."""
    return len(row) < usual_width or bool(_CAPTION.search(row[0]) and len(row) < 3)


def _has_doubtful_marks(rows: list[list[str]], delimiter: str) -> bool:
    """Where commas do not part the cells, 1,234 and 1.234 may each be about one or over a thousand."""
    for mark in {";": ",.", "\t": ","}.get(delimiter, ""):
        marked = [cell for row in rows for cell in row[1:] if mark in cell]
        if marked and all(map(_ONE_GROUP.fullmatch, marked)):
            return True
    return False


def _chart(header: list[str], rows: list[list[str]]) -> str:
    names, series = [row[0] for row in rows], header[1:]
    values = [value for row in rows for cell in row[1:] if (value := quantity(cell))]
    units = {value.unit for value in values}
    if not 1 <= len(series) <= _MOST_SERIES or len(values) < len(rows) * len(series) or len(units) > 1:
        return ""
    if len(set(names) - {""}) < len(names) or any(map(_NOT_A_MEASURE.fullmatch, series)):
        return ""
    stated = {found[1] if (found := _UNIT.search(name)) else name for name in series}
    if any(map(quantity, series)) or (units == {("", "")} and len(stated) > 1):
        return ""  # There is no header, or nothing says that the columns share a unit.
    if len({found[1] for name in names if (found := _UNIT.search(name))}) > 1 or _MIXED.fullmatch(header[0]):
        return ""  # Each row measures something else.
    *earlier, last = (value.number for value in values[:: len(series)])
    if len(earlier) > 2 and isclose(sum(earlier), last) and not _is_sequence(names):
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
    numbers = [found.number for name in names if (found := quantity(name))]
    return len(numbers) == len(names) and len({round(b - a, 9) for a, b in pairwise(numbers)}) == 1
