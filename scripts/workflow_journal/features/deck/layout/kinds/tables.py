"""Tables. Rows grow to fill a page, and those that do not fit continue under the same header."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate

from ...slides import Paragraph, Row, Slide, Span, Table, characters
from ..measure import EAST_ASIAN, width
from ..prose import height
from ..shapes import Box, Grid, Laid, Line
from ..stage import Stage
from .exhibits import with_side
from .text import text

_NUMBER = re.compile(r"[~≈<>$€£¥+−-]*\d[\d,.]*(?:e[-+]?\d+)? ?[^\d\s]{0,4}|")
_MOST_ROWS, _MOST_COLUMNS, _MOST_COLUMNS_BESIDE_TEXT = 11, 10, 4
_TALLEST_ROW = 104


def table(slide: Slide, stage: Stage) -> Laid | None:
    return _table(slide, stage, (22, 20, 18, 16))


def appendix(slide: Slide, stage: Stage) -> Laid | None:
    return _table(slide, stage, (18, 16, 14))


def _table(slide: Slide, stage: Stage, sizes: Sequence[int]) -> Laid | None:
    if not slide.tables:
        return None
    whole, others = slide.tables[0], slide.tables[1:]
    is_narrow = len(whole[0]) <= _MOST_COLUMNS_BESIDE_TEXT
    box, side, rest = with_side(slide, stage) if is_narrow else (stage.area, [], slide)
    for size in sizes[-1:] if slide.continued else sizes:
        grid = _grid(whole[: _MOST_ROWS + 1], stage.points(size), box, stage)
        count = sum(bottom <= box.height for bottom in accumulate(grid.heights))
        if count == len(whole):
            break
    if count < min(2, len(whole)) or len(whole[0]) > _MOST_COLUMNS:
        return _as_text(slide, stage)
    if 0 < len(whole) - count < count / 2:  # Two even pages look better than a full one and a stray row.
        count = min(count, len(whole) // 2 + 1)
    header, *needs = grid.heights[:count]
    spare = (box.height - header - sum(needs)) / max(len(needs), 1)
    heights = [header, *(min(need + spare, max(need, stage.scaled(_TALLEST_ROW))) for need in needs)]
    grid = grid._replace(box=box._replace(height=sum(heights)), heights=heights, cells=grid.cells[:count])
    later = ((whole[0], *whole[count:]),) if whole[count:] else ()
    return Laid("split" if side else "content", [grid, *side], rest._replace(tables=later + others))


def _grid(rows: Table, size: float, box: Box, stage: Stage) -> Grid:
    padding = (stage.scaled(12), size * 0.2)
    aligns = ["r" if place and _is_numeric(column[1:]) else "l" for place, column in enumerate(zip(*rows, strict=True))]
    heading = min(size, stage.points(16))
    cells = [
        [Line(cell, heading, "on_accent", bold=True, align=align) for cell, align in zip(rows[0], aligns, strict=True)],
        *([Line(cell, size, align=align) for cell, align in zip(row, aligns, strict=True)] for row in rows[1:]),
    ]
    wishes = [
        max(width(cell.text, cell.size, cell.bold) for cell in column) * stage.stretch + 2 * padding[0]
        for column in zip(*cells, strict=True)
    ]
    widths = _shared(wishes, box.width)
    heights = [
        max(_cell_height(cell, room - 2 * padding[0], stage) for cell, room in zip(row, widths, strict=True))
        + 2 * padding[1]
        for row in cells
    ]
    return Grid(box, widths, heights, cells, padding)


def _cell_height(cell: Line, room: float, stage: Stage) -> float:
    """In a table, LibreOffice spaces lines as the font asks, and Chinese fonts ask for more."""
    ink = height([cell], room, stage)
    return max(
        ink + cell.size * 0.4, ink * 1.25 if EAST_ASIAN.search(characters(cell.text)) or stage.stretch > 1 else 0
    )


def _is_numeric(column: Row) -> bool:
    return any(column) and all(_NUMBER.fullmatch(characters(cell)) for cell in column)


def _shared(wishes: list[float], total: float) -> list[float]:
    """Narrow columns get what they wish for, and the wide ones share the rest."""
    granted = list(wishes)
    left = total
    for done, place in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        granted[place] = min(wishes[place], left / (len(wishes) - done))
        left -= granted[place]
    return [one * total / sum(granted) for one in granted]


def _as_text(slide: Slide, stage: Stage) -> Laid | None:
    """A row that no page holds, or a table too wide for one, is told cell by cell."""
    header, *rows = slide.tables[0]
    body = [
        Paragraph((*name, Span(": "), *cell) if name else cell, level=min(place, 1) + 1)
        for row in rows or [((),) * len(header)]
        for place, (name, cell) in enumerate(zip(header, row, strict=True))
    ]
    return text(slide._replace(kind="text", body=(*body, *slide.body), tables=slide.tables[1:]), stage)
