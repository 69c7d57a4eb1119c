"""A picture or a chart, with its numbers and words in a panel at the side."""

from __future__ import annotations

from ...metrics import Quantity, quantity
from ...slides import Slide, Table, characters
from ..measure import width
from ..prose import count_whole, largest
from ..shapes import Block, Box, Image, Laid, Plot, Shape
from ..stage import Stage

_SIDE_SIZES = (20, 18, 16)
_MOST_LABELS, _MOST_BARS = 12, 24


def with_side(slide: Slide, stage: Stage) -> tuple[Box, list[Shape], Slide]:
    """The room for an exhibit, the panel beside it, and the slide less the words that the panel took."""
    main, side = stage.area.beside(stage.area.width * 568 / 864, stage.scaled(24))
    padding = (stage.scaled(20), stage.scaled(12))
    count = count_whole(slide.body, stage.points(_SIDE_SIZES[-1]), side.inset(*padding), stage)
    if not count:
        return stage.area, [], slide
    lines = largest(slide.body[:count], (24, *_SIDE_SIZES) if count == 1 else _SIDE_SIZES, side.inset(*padding), stage)
    panel = Block("Side text", side, lines, "panel", padding=padding, slot="side")
    return main, [panel], slide._replace(body=slide.body[count:])


def picture(slide: Slide, stage: Stage) -> Laid | None:
    if not slide.pictures:
        return None
    box, side, rest = with_side(slide, stage)
    return Laid(
        "split" if side else "content",
        [Image(box, slide.pictures[0]), *side],
        rest._replace(pictures=slide.pictures[1:]),
    )


def chart(slide: Slide, stage: Stage) -> Laid | None:
    return _plot(slide, stage, as_line=False)


def line(slide: Slide, stage: Stage) -> Laid | None:
    return _plot(slide, stage, as_line=True)


def series_in(table: Table) -> list[tuple[str, list[Quantity]]]:
    """The columns after the first, if all their cells are numbers in one unit."""
    header, *rows = table
    series = [
        (characters(name), [value for row in rows if (value := quantity(characters(row[place])))])
        for place, name in enumerate(header[1:], 1)
    ]
    units = {value.unit for _, values in series for value in values}
    return series if len(units) == 1 and all(len(values) == len(rows) for _, values in series) else []


def _plot(slide: Slide, stage: Stage, as_line: bool) -> Laid | None:
    if not slide.tables or not (series := series_in(slide.tables[0])):
        return None
    header, *rows = slide.tables[0]
    box, side, rest = with_side(slide, stage)
    size, count = stage.points(16 if len(rows) <= 8 else 14), len(rows) * len(series)
    widest_name = max(width(row[0], size) for row in rows)
    widest_value = max(width(cell, size, bold=True) for row in rows for cell in row[1:])
    crowded = widest_name > box.width / len(rows) * (1.6 if len(rows) < 5 else 0.95) or widest_value > box.width / count
    style = "line" if as_line else "bars" if crowded else "columns"
    if not as_line and (count > _MOST_BARS or (crowded and (widest_name > box.width / 2 or len(rows) > _MOST_LABELS))):
        return None
    labelled = not as_line or (len(series) == 1 and count <= _MOST_LABELS and widest_value < box.width / count)
    stressed = [place for place, row in enumerate(rows) if row[0] and row[0][0].bold]
    plot = Plot(
        box, style, [characters(row[0]) for row in rows], series, stressed, size, labelled, characters(header[0])
    )
    return Laid("split" if side else "content", [plot, *side], rest._replace(tables=slide.tables[1:]))
