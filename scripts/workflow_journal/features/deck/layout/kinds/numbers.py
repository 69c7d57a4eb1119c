"""Big numbers, with what goes with them beside or below."""

from __future__ import annotations

from ...slides import Paragraph, Slide
from ..prose import figure_line, fits
from ..shapes import Block, Box, Laid, Line, Shape
from ..stage import Stage
from .cards import bands

_MOST_FIGURES = 4


def numbers(slide: Slide, stage: Stage) -> Laid | None:
    figures = [paragraph for paragraph in slide.body if paragraph.figure]
    words = tuple(paragraph for paragraph in slide.body if not paragraph.figure)
    if not figures:
        return None
    figures, later = figures[:_MOST_FIGURES], figures[_MOST_FIGURES:]
    area, gap = stage.area, stage.scaled(24)
    if len(figures) == 1:
        row, room = area.beside(area.width * 0.36, gap * 1.5)
    else:
        row, room = area.above(area.height * (0.42 if len(words) > 1 else 0.66), gap / 2)
    points = bands(words, room, stage, (22, 20, 18), filled=False)
    tiles = _tiles(figures, row if points else area, stage)
    return (
        Laid("canvas", [*tiles, *points], slide._replace(body=(*later, *(() if points else words)))) if tiles else None
    )


def _tiles(figures: list[Paragraph], row: Box, stage: Stage) -> list[Shape]:
    """The first is the one to look at."""
    boxes, padding = row.columns(len(figures), stage.scaled(16)), (stage.scaled(16), stage.scaled(8))
    inner = boxes[0].inset(*padding)
    size = min(
        figure_line(one.figure, min(inner.height * 0.42, inner.width / 3, stage.points(120)), inner.width, stage).size
        for one in figures
    )
    tiles: list[Shape] = []
    for figure, box in zip(figures, boxes, strict=True):
        fill, strong, quiet = ("panel", "accent", "muted") if tiles else ("accent", "on_accent", "on_accent")
        lines = [figure_line(figure.figure, size, inner.width, stage)._replace(colour=strong, align="ctr")]
        if figure.text:
            lines.append(
                Line(
                    figure.text,
                    stage.points(22 if row.height > stage.area.height / 2 else 16),
                    quiet,
                    gap=4,
                    align="ctr",
                )
            )
        if not fits(lines, inner, stage):
            return []
        tiles.append(Block("Figure", box, tuple(lines), fill, padding=padding))
    return tiles
