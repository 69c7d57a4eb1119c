"""The kinds of slide that show a picture, a chart, a table or a timeline."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate

from ....journal.metrics import Metric
from ..readings import reading_in, spread_text
from ..slides import Paragraph, Row, Slide, Span, Table, characters, phrase
from .shapes import MARK_COLOURS, Block, Box, Grid, Image, Laid, Line, Plot, Shape
from .stage import Stage
from .text_slides import text
from .typesetting import EAST_ASIAN, count_whole, fits, height, largest, level_top, opening, typeset, width

_SIDE_SIZES = (20, 18, 16)
_MOST_LABELS, _MOST_BARS = 12, 24
_MOST_PICTURES, _MOST_IN_A_STRIP = 4, 4

_NUMBER = re.compile(r"[~≈<>$€£¥+−-]*\d[\d,.]*(?:e[-+]?\d+)? ?[^\d\s]{0,4}(?: ± [\d.e-]+\S{0,4})?|")
_MOST_ROWS, _MOST_COLUMNS, _MOST_COLUMNS_BESIDE_TEXT = 12, 10, 4
_TALLEST_ROW = 104

MOST_MILESTONES = 6


def _with_side(slide: Slide, stage: Stage) -> tuple[Box, list[Shape], Slide]:
    """The room for an exhibit, the panel beside it, and the slide less the words that the panel took."""
    main, side = stage.area.beside(stage.area.width * 568 / 864, stage.scaled(24))
    padding = (stage.scaled(20), stage.scaled(12))
    count = count_whole(slide.body, stage.points(_SIDE_SIZES[-1]), side.inset(*padding), stage)
    if not count:
        return stage.area, [], slide
    lines = largest(slide.body[:count], (24, *_SIDE_SIZES) if count < 3 else _SIDE_SIZES, side.inset(*padding), stage)
    panel = Block("Side text", side, lines, "panel", padding=padding, slot="side")
    return main, [panel], slide._replace(body=slide.body[count:])


def _with_strip(slide: Slide, stage: Stage) -> tuple[Box, list[Shape], Slide]:
    """The same for an exhibit that needs the page's width: the words stand in a row of panels below it."""
    area, gap, padding = stage.area, stage.scaled(12), (stage.scaled(14), stage.scaled(8))
    for count in range(min(len(slide.body), _MOST_IN_A_STRIP), 0, -1):
        room = area.columns(count, gap)[0].width - 2 * padding[0]
        for size, share in ((20, 0.25), (18, 0.25), (16, 0.36)):
            texts = [typeset([paragraph], stage.points(size), room, stage) for paragraph in slide.body[:count]]
            if (need := max(height(lines, room, stage) for lines in texts) + 2 * padding[1]) <= area.height * share:
                main, strip = area.above(area.height - need - gap, gap)
                boxes = zip(strip.columns(count, gap), texts, strict=True)
                panels: list[Shape] = [Block("Side text", box, lines, "panel", padding=padding) for box, lines in boxes]
                return main, panels, slide._replace(body=slide.body[count:])
    return area, [], slide


def _layout_for(words: list[Shape]) -> str:
    return "split" if any(isinstance(shape, Block) and shape.slot for shape in words) else "content"


def picture(slide: Slide, stage: Stage) -> Laid | None:
    """Up to four share a page, each under its caption: two or three in a row, and four in a square."""
    if not slide.pictures:
        return None
    count = 3 if len(slide.pictures) in (5, 6) else min(len(slide.pictures), _MOST_PICTURES)
    box, words, rest = (_with_strip if count in (2, 3) else _with_side)(slide, stage)
    rest, gap = rest._replace(pictures=slide.pictures[count:]), stage.scaled(12)
    if count == 1 and not slide.continued:
        return Laid(_layout_for(words), [Image(box, slide.pictures[0]), *words], rest)
    rows = box.above((box.height - gap) / 2, gap) if count == _MOST_PICTURES else (box,)
    cells = [cell for row in rows for cell in row.columns(count // len(rows), gap)]
    shapes: list[Shape] = []
    for shown, cell in zip(slide.pictures, cells, strict=False):
        line = Line(phrase(shown.description), stage.points(14), "muted", align="ctr")
        image, caption = cell.above(cell.height - line.size * 1.6)
        image = image.fitting(shown.aspect)
        caption = caption._replace(top=image.bottom)
        shapes += [Image(image, shown), Block("Caption", caption, (opening(line, caption, stage),))]
    return Laid(_layout_for(words), [*shapes, *words], rest)


def chart(slide: Slide, stage: Stage) -> Laid | None:
    return _plot(slide, stage, as_line=False)


def line(slide: Slide, stage: Stage) -> Laid | None:
    return _plot(slide, stage, as_line=True)


def _series_in(table: Table) -> list[tuple[str, list[Metric]]]:
    """The columns after the first, if all their cells are numbers in one unit."""
    header, *rows = table
    series = [
        (characters(name), [value for row in rows if (value := reading_in(characters(row[place])))])
        for place, name in enumerate(header[1:], 1)
    ]
    units = {value.steps[0].unit for _, values in series for value in values}
    return series if len(units) == 1 and all(len(values) == len(rows) for _, values in series) else []


def _plot(slide: Slide, stage: Stage, as_line: bool) -> Laid | None:
    if not slide.tables or not (series := _series_in(slide.tables[0])):
        return None
    header, *rows = slide.tables[0]
    box, side, rest = _with_side(slide, stage)
    size, count = stage.points(16 if len(rows) <= 8 else 14), len(rows) * len(series)
    widest_name = max(width(row[0], size) for row in rows)
    readings = [reading for _, values in series for reading in values]
    widest_value = max(width((Span(reading.steps[0].text),), size, bold=True) for reading in readings)
    crowded = widest_name > box.width / len(rows) * (1.6 if len(rows) < 5 else 0.95) or widest_value > box.width / count
    # Bars start at zero, which would make error bars too small to read.
    has_spread = any(map(spread_text, readings)) and widest_name <= box.width / len(rows) * 1.6
    style = "line" if as_line else "dots" if has_spread else "bars" if crowded else "columns"
    if not as_line and (count > _MOST_BARS or (crowded and (widest_name > box.width / 2 or len(rows) > _MOST_LABELS))):
        return None
    labelled = not as_line or (len(series) == 1 and count <= _MOST_LABELS and widest_value < box.width / count)
    stressed = [place for place, row in enumerate(rows) if row[0] and row[0][0].bold]
    plot = Plot(
        box, style, [characters(row[0]) for row in rows], series, stressed, size, labelled, characters(header[0])
    )
    return Laid(_layout_for(side), [plot, *side], rest._replace(tables=slide.tables[1:]))


def table(slide: Slide, stage: Stage) -> Laid | None:
    """Rows grow to fill a page, and those that do not fit continue under the same header."""
    return _table(slide, stage, (22, 20, 18, 16))


def appendix(slide: Slide, stage: Stage) -> Laid | None:
    return _table(slide, stage, (18, 16, 14))


def _table(slide: Slide, stage: Stage, sizes: Sequence[int]) -> Laid | None:
    if not slide.tables:
        return None
    whole, others = slide.tables[0], slide.tables[1:]
    is_narrow = len(whole[0]) <= _MOST_COLUMNS_BESIDE_TEXT
    box, side, rest = _with_side(slide, stage) if is_narrow else _with_strip(slide, stage)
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
    return Laid(_layout_for(side), [grid, *side], rest._replace(tables=later + others))


def _grid(rows: Table, size: float, box: Box, stage: Stage) -> Grid:
    padding = (stage.scaled(12), size * 0.15)
    aligns = ["r" if place and _is_numeric(column[1:]) else "l" for place, column in enumerate(zip(*rows, strict=True))]
    colours = ["accent" if row[0] and _is_stressed(row) else "" for row in rows]
    heading = min(size, stage.points(16))
    cells = [
        [Line(cell, heading, "on_accent", bold=True, align=align) for cell, align in zip(rows[0], aligns, strict=True)],
        *(
            [Line(cell, size, colour, align=align) for cell, align in zip(row, aligns, strict=True)]
            for row, colour in zip(rows[1:], colours[1:], strict=True)
        ),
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


def _is_stressed(row: Row) -> bool:
    """Its first cells are bold, and not as a verdict is."""
    return all(span.bold and span.text[:2] not in MARK_COLOURS for cell in row[:2] for span in cell)


def _cell_height(cell: Line, room: float, stage: Stage) -> float:
    """In a table, LibreOffice spaces lines as the font asks, and Chinese fonts ask for more."""
    ink = height([cell], room, stage)
    return max(
        ink + cell.size * 0.4, ink * 1.25 if EAST_ASIAN.search(characters(cell.text)) or stage.stretch > 1 else 0
    )


def _is_numeric(column: Row) -> bool:
    """A few cells may say NA."""
    cells = list(map(characters, filter(None, column)))
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) * 0.7


def _shared(wishes: list[float], total: float) -> list[float]:
    """Narrow columns get what they wish for, and the wide ones share the rest."""
    granted = list(wishes)
    left = total
    for done, place in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        granted[place] = min(wishes[place], left / (len(wishes) - done))
        left -= granted[place]
    return [one * total / sum(granted) for one in granted]


def _as_text(slide: Slide, stage: Stage) -> Laid | None:
    """A row that no page holds, or a table too wide for one, is written out cell by cell."""
    header, *rows = slide.tables[0]
    body = [
        Paragraph((*name, Span(": "), *cell) if name else cell, level=min(place, 1) + 1)
        for row in rows or [((),) * len(header)]
        for place, (name, cell) in enumerate(zip(header, row, strict=True))
    ]
    return text(slide._replace(kind="text", body=(*body, *slide.body), tables=slide.tables[1:]), stage)


def timeline(slide: Slide, stage: Stage) -> Laid | None:
    """Milestones along a line, in turn above and below it. A row of the table is when, what, and maybe a verdict."""
    if not slide.tables or len(slide.tables[0][0]) not in (2, 3) or len(slide.tables[0]) < 3:
        return None
    header, *rows = slide.tables[0]
    rows, later = rows[:MOST_MILESTONES], rows[MOST_MILESTONES:]
    area, gap, stem, dot = stage.area, stage.scaled(16), stage.scaled(30), stage.scaled(18)
    width = min(area.width * 0.42, 2 * (area.width + gap) / (len(rows) + 1) - gap)
    card, padding = Box(0, 0, width, area.height / 2 - stem), (stage.scaled(16), stage.scaled(8))
    for size in (22, 20, 18, 16):
        texts = [_milestone_lines(row, size, stage) for row in rows]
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


def _milestone_lines(row: Row, size: int, stage: Stage) -> tuple[Line, ...]:
    when, what, *verdict = row
    heading = (*when, Span("   "), *verdict[0]) if verdict and verdict[0] else when
    return Line(heading, stage.points(14), "muted"), Line(what, stage.points(size), "strong", gap=6)
