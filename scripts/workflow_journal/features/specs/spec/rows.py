"""What the cells of a table's rows hold."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....core.records import Record
from ..model import Criterion
from . import wording
from .asking import asks
from .outline import Node, Sentence


class Row(Record):
    whole: Sentence
    id: str
    texts: list[str]  # The last is the statement, and any before it are its title.
    priority: str  # As it is written.
    criteria: list[Criterion]
    is_listed: bool  # Its columns say that it is a requirement.


def rows(table: Node, *, expects_requirements: bool) -> Iterator[Row]:
    head, *body = table.children
    columns = [wording.column(cell.text) for cell in head.children]
    for row in body:
        cells = [(name, cell) for name, cell in zip(columns, row.children, strict=False) if cell.sentences]
        if cells:
            yield _row(Sentence(" | ".join(cell.text for _, cell in cells), row.line), cells, expects_requirements)


def _row(whole: Sentence, cells: list[tuple[str, Node]], expects_requirements: bool) -> Row:
    def under(*names: str) -> list[Node]:
        return [cell for name, cell in cells if name in names]

    first = (under("id") or [cells[0][1]])[0]
    id, beside = wording.split_id(first.text)
    if not id and under("id") and re.fullmatch(r"(?!\d+\.?$)[\w.-]*\d[\w.-]*", first.text):
        id, beside = first.text.upper(), ""  # A bare number only counts the rows.
    worded = [cell.text for cell in under("requirement", "description") if cell is not first or not id]
    others = [cell.text for cell in under("") if cell is not first or not id]
    asking = [text for text in others if asks(text) and not wording.rank(text)]
    texts = [*filter(None, [beside if id else ""]), *worded] or asking or sorted(others, key=len)[-1:]
    ranked = under("priority") or [cell for cell in under("") if wording.heading_rank(cell.text)]
    priority = ranked[0].text if ranked else ""
    criteria = [Criterion(one.text, whole.line) for cell in under("criteria") for one in cell.sentences]
    is_listed = under("requirement") or (worded and (wording.rank(priority) or (expects_requirements and under("id"))))
    return Row(whole, id, texts, priority, criteria, bool(is_listed))
