"""What the reader builds on its way: a requirement in the making, its place in the file, and a table's rows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....core.records import Record
from ..model import BINDING, Criterion, Requirement
from . import modals, vocabulary
from .modals import asks
from .outline import Node, Sentence

SET_ASIDE = ("background", "non-goal", "assumption", "open-decision")


class Draft:
    """A requirement whose priority, criteria and further sentences may still follow."""

    def __init__(self, id: str, text: str, line: int, place: Place) -> None:
        tag, text = vocabulary.split_tag(text)
        self.last_id, shorter = ("", text) if id else vocabulary.split_trailing_id(text)
        self.id, self.line, self.place, self.tag = id, line, place, tag
        self.title, self.sentences, self.without_last_id = "", [text], shorter
        self.heading = ""  # Its text if it gets no other, as `Requirement 2` may not.
        self.criteria: list[Criterion] = []
        self.is_itemised = False  # Its heading only names it, and the items below say what it asks.

    def is_stated_by(self, item: str) -> bool:
        is_open = self.is_itemised or not (self.sentences or modals.priority(self.title))
        return is_open and (modals.asks(item) or modals.states_a_rule(item))

    def finish(self, file: str, taken: set[str]) -> Requirement:
        id, sentences = self.id, self.sentences
        if self.last_id and self.last_id not in taken:  # Otherwise it points at another requirement.
            id, sentences = self.last_id, [self.without_last_id, *sentences[1:]]
        body = vocabulary.joined(sentences)
        colon = " " if self.title.endswith((".", "。", ":", "：")) else ": " if self.title.isascii() else "："
        text = (
            vocabulary.joined([self.title + colon.rstrip(), body])
            if self.title and body
            else self.title or body or self.heading
        )
        worded = modals.priority(text) or modals.hedge(text)
        priority = self.tag or worded or self.place.priority or modals.priority(text, listed=True)
        by_section = self.place.section if self.place.section in (*SET_ASIDE, "constraint") else "requirement"
        type = "non-goal" if priority == "non-goal" else vocabulary.type_of(id) or by_section
        priority = (priority or "must") if type in BINDING else "may"
        return Requirement(id, text, priority, file, self.line, self.criteria, type)


class Place(Record):
    """What the headings, lead-ins and items above say about a block."""

    section: str = ""
    priority: str = ""
    owner: Draft | None = None  # The requirement that the block is part of.
    lead_in: str = ""
    is_nested: bool = False  # Under one of its owner's items.
    has_asking_items: bool = False  # Most items here are requirements, whatever the heading says.

    @property
    def expects_requirements(self) -> bool:
        return self.section in ("requirement", "constraint")

    def inside(self, owner: Draft) -> Place:
        return Place("" if self.section == "criteria" else self.section, self.priority, owner)


class Row(Record):
    whole: Sentence
    id: str
    texts: list[str]  # The last is the statement, and any before it are its title.
    priority: str  # As it is written.
    criteria: list[Criterion]
    is_listed: bool  # Its columns say that it is a requirement.


def rows(table: Node, *, expects_requirements: bool) -> Iterator[Row]:
    head, *body = table.children
    columns = [vocabulary.column(cell.text) for cell in head.children]
    for row in body:
        cells = [(name, cell) for name, cell in zip(columns, row.children, strict=False) if cell.sentences]
        if cells:
            yield _row(Sentence(" | ".join(cell.text for _, cell in cells), row.line), cells, expects_requirements)


def _row(whole: Sentence, cells: list[tuple[str, Node]], expects_requirements: bool) -> Row:
    def under(*names: str) -> list[Node]:
        return [cell for name, cell in cells if name in names]

    first = (under("id") or [cells[0][1]])[0]
    id, beside = vocabulary.split_id(first.text)
    if not id and under("id") and re.fullmatch(r"(?!\d+\.?$)[\w.-]*\d[\w.-]*", first.text):
        id, beside = first.text.upper(), ""  # A bare number only counts the rows.
    worded = [cell.text for cell in under("requirement", "description") if cell is not first or not id]
    others = [cell.text for cell in under("") if cell is not first or not id]
    asked = [text for text in others if asks(text) and not vocabulary.rank(text)]
    texts = [*filter(None, [beside if id else ""]), *worded] or asked or sorted(others, key=len)[-1:]
    ranked = under("priority") or [cell for cell in under("") if vocabulary.heading_rank(cell.text)]
    priority = ranked[0].text if ranked else ""
    criteria = [Criterion(one.text, whole.line) for cell in under("criteria") for one in cell.sentences]
    is_listed = under("requirement") or (
        worded and (vocabulary.rank(priority) or (expects_requirements and under("id")))
    )
    return Row(whole, id, texts, priority, criteria, bool(is_listed))
