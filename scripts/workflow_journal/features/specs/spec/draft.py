"""A requirement while it is being read, and where in the file the reader stands."""

from __future__ import annotations

from ....core.records import Record
from ..model import BINDING, Criterion, Requirement
from . import asking, wording

SET_ASIDE = ("background", "non-goal", "assumption", "open-decision")


class Draft:
    """A requirement whose priority, criteria and further sentences may still follow."""

    def __init__(self, id: str, text: str, line: int, place: Place) -> None:
        tag, text = wording.split_tag(text)
        self.last_id, shorter = ("", text) if id else wording.split_trailing_id(text)
        self.id, self.line, self.place, self.tag = id, line, place, tag
        self.title, self.sentences, self.without_last_id = "", [text], shorter
        self.heading = ""  # Its text if it gets no other, as `Requirement 2` may not.
        self.criteria: list[Criterion] = []
        self.is_itemised = False  # Its heading only names it, and the items below say what it asks.

    def is_stated_by(self, item: str) -> bool:
        is_open = self.is_itemised or not (self.sentences or asking.priority(self.title))
        return is_open and (asking.asks(item) or asking.states_a_rule(item))

    def finish(self, file: str, taken: set[str]) -> Requirement:
        id, sentences = self.id, self.sentences
        if self.last_id and self.last_id not in taken:  # Otherwise it points at another requirement.
            id, sentences = self.last_id, [self.without_last_id, *sentences[1:]]
        body = wording.joined(sentences)
        colon = " " if self.title.endswith((".", "。", ":", "：")) else ": " if self.title.isascii() else "："
        text = (
            wording.joined([self.title + colon.rstrip(), body])
            if self.title and body
            else self.title or body or self.heading
        )
        worded = asking.priority(text) or asking.hedge(text)
        priority = self.tag or worded or self.place.priority or asking.priority(text, listed=True)
        by_section = self.place.section if self.place.section in (*SET_ASIDE, "constraint") else "requirement"
        type = "non-goal" if priority == "non-goal" else wording.type_of(id) or by_section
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
