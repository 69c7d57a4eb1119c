"""Milestones along a line, in turn above and below it. Each row of the table is when, what, and maybe a verdict."""

from __future__ import annotations

from ...slides import Row, Slide, Span
from ..prose import fits, level_top
from ..shapes import MARK_COLOURS, Block, Box, Laid, Line, Shape
from ..stage import Stage

MOST_MILESTONES = 6


def timeline(slide: Slide, stage: Stage) -> Laid | None:
    if not slide.tables or len(slide.tables[0][0]) not in (2, 3) or len(slide.tables[0]) < 3:
        return None
    header, *rows = slide.tables[0]
    rows, later = rows[:MOST_MILESTONES], rows[MOST_MILESTONES:]
    area, gap, stem, dot = stage.area, stage.scaled(16), stage.scaled(30), stage.scaled(18)
    width = min(area.width * 0.42, 2 * (area.width + gap) / (len(rows) + 1) - gap)
    card, padding = Box(0, 0, width, area.height / 2 - stem), (stage.scaled(16), stage.scaled(8))
    for size in (22, 20, 18, 16):
        texts = [_lines(row, size, stage) for row in rows]
        if all(fits(lines, card.inset(*padding), stage) for lines in texts):
            break
    else:
        return None

    lowered = (padding[0], padding[1] + level_top(texts, card.inset(*padding), stage))
    middle = area.top + area.height / 2
    shapes: list[Shape] = [Block("Line", Box(area.left, middle - 1.5, area.width, 3), fill="rule")]
    for place, (row, lines) in enumerate(zip(rows, texts, strict=True)):
        left, below = area.left + place * (area.width - width) / (len(rows) - 1), place % 2
        colour, x = MARK_COLOURS.get(row[-1][0].text[:2] if row[-1] else "", "accent"), left + width / 2
        box = card._replace(left=left, top=middle + stem if below else area.top)
        shapes += [
            Block("Stem", Box(x - 1, middle if below else middle - stem, 2, stem), fill=colour),
            Block("Dot", Box(x - dot / 2, middle - dot / 2, dot, dot), fill=colour, outline="ellipse"),
            Block("Milestone", box, lines, "panel", "t", lowered),
        ]
    tables = ((header, *later),) if later else ()
    return Laid("canvas", shapes, slide._replace(tables=tables + slide.tables[1:]))


def _lines(row: Row, size: int, stage: Stage) -> tuple[Line, ...]:
    when, what, *verdict = row
    heading = (*when, Span("   "), *verdict[0]) if verdict and verdict[0] else when
    return Line(heading, stage.points(14), "muted"), Line(what, stage.points(size), "strong", gap=6)
