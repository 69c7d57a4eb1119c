"""A native table."""

from __future__ import annotations

from typing import Any

from pptx.util import Pt

from ..layout.shapes import Grid
from ..layout.stage import Stage
from .markup import elements, solid, write

_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid".


def add_table(slide: Any, grid: Grid, stage: Stage) -> Any:
    shape = slide.shapes.add_table(len(grid.heights), len(grid.widths), *map(Pt, grid.box))
    table = shape.table
    shape.element.xpath(".//a:tableStyleId")[0].text = _NO_STYLE
    for column, width in zip(table.columns, grid.widths, strict=True):
        column.width = Pt(width)
    borders = "".join(f'<a:{side} w="0"><a:noFill/></a:{side}>' for side in ("lnL", "lnR", "lnT", "lnB"))
    for number, (row, height, lines) in enumerate(zip(table.rows, grid.heights, grid.cells, strict=True)):
        row.height = Pt(height)
        fill = "<a:noFill/>" if number % 2 else solid("panel" if number else "accent", stage)
        for cell, line in zip(row.cells, lines, strict=True):
            write(cell.text_frame._txBody, [line], stage)
            cell.margin_left = cell.margin_right = Pt(grid.padding[0])
            cell.margin_top = cell.margin_bottom = Pt(grid.padding[1])
            cell._tc.tcPr.set("anchor", "ctr")
            cell._tc.tcPr.extend(elements(borders + fill))
    return shape
