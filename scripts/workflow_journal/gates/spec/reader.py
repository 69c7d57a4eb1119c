"""Finding the requirements in a Markdown file. Every word of one comes from the file."""

from __future__ import annotations

import re
from collections import Counter

from ...records import Record
from ..model import BINDING, Criterion, Requirement
from . import wording
from .outline import Node, Sentence, outline
from .reading import Reading, Skipped

_SET_ASIDE = ("background", "non-goal", "assumption", "open-decision")


class _Draft:
    """A requirement whose priority, criteria and further sentences may still follow."""

    def __init__(self, id: str, text: str, line: int, place: _Place) -> None:
        tag, text = wording.split_tag(text)
        self.last_id, shorter = ("", text) if id else wording.split_trailing_id(text)
        self.id, self.line, self.place, self.tag = id, line, place, tag
        self.title, self.sentences, self.without_last_id = "", [text], shorter
        self.heading = ""  # Its text if it gets no other, as `Requirement 2` may not.
        self.criteria: list[Criterion] = []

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
        priority = self.tag or wording.priority(text) or self.place.priority or wording.priority(text, listed=True)
        by_section = self.place.section if self.place.section in (*_SET_ASIDE, "constraint") else "requirement"
        type = "non-goal" if priority == "non-goal" else wording.type_of(id) or by_section
        priority = (priority or "must") if type in BINDING else "may"
        return Requirement(id, text, priority, file, self.line, self.criteria, type)


class _Place(Record):
    """What the headings, lead-ins and items above say about a block."""

    section: str = ""
    priority: str = ""
    owner: _Draft | None = None  # The requirement that the block is part of.
    lead_in: str = ""

    @property
    def expects_requirements(self) -> bool:
        return self.section in ("requirement", "constraint")

    def inside(self, owner: _Draft) -> _Place:
        return _Place("" if self.section == "criteria" else self.section, self.priority, owner)


def read(markdown: str, file: str) -> Reading:
    reader, nodes = _Reader(file), outline(markdown)
    title = next((node for node in nodes if node.kind == "heading"), None)
    is_alone = sum(node.kind == "heading" for node in nodes) == 1
    if title and is_alone and any(child.kind == "heading" for child in title.children):
        reader.title = title
    reader.blocks(nodes, _Place())
    return reader.finish()


class _Reader:
    def __init__(self, file: str) -> None:
        self.file = file
        self.title: Node | None = None  # "Requirements for X" at the top does not make every list a list of them.
        self.drafts: list[_Draft] = []
        self.ids: set[str] = set()
        self.skipped: list[Skipped] = []
        self.addressed: list[tuple[str, Criterion]] = []  # Criteria that name their requirement.
        self.last: _Draft | None = None  # The one that a criterion with no other home would follow.
        self.scenario: list[Criterion] | None = None  # Ends with a criterion that a further step would continue.

    def finish(self) -> Reading:
        by_id = {draft.id or draft.last_id: draft for draft in reversed(self.drafts)}
        for id, criterion in self.addressed:
            if id in by_id:
                by_id[id].criteria.append(criterion)
            else:
                self.skip("stray-criterion", Sentence(f"{id}: {criterion.text}", criterion.line))
        last_ids = Counter(draft.last_id for draft in self.drafts)
        taken = {draft.id for draft in self.drafts} | {id for id, count in last_ids.items() if count > 1}
        found = [draft.finish(self.file, taken) for draft in self.drafts]
        for one in found:
            if not one.text or (one.type not in BINDING and not one.id):
                self.skip(one.type if one.text else "prose", Sentence(one.text or one.id, one.line))
        kept = [one for one in found if one.text and (one.id or one.type in BINDING)]
        return Reading(kept, sorted(self.skipped))

    def skip(self, reason: str, sentence: Sentence) -> None:
        self.skipped.append(Skipped(self.file, sentence.line, reason, sentence.text))

    def start(self, id: str, text: str, line: int, place: _Place) -> _Draft:
        self.last, self.scenario = _Draft(id, text, line, place), None
        self.drafts.append(self.last)
        self.ids.add(id or self.last.last_id)
        return self.last

    def blocks(self, nodes: list[Node], place: _Place) -> None:
        below = place  # A paragraph can introduce the list or table after it.
        for node in nodes:
            if node.kind == "heading":
                self.heading(node, place)
            elif node.kind == "paragraph":
                below = self.statements(node, place)
                self.blocks(node.children, place)
            elif node.kind == "item":
                inside = self.statements(node, below)
                self.blocks(node.children, inside)
                if inside.section == "criteria" and not node.children and not wording.split_field(node.text)[1]:
                    below = inside  # A label whose list was not indented.
            elif node.kind == "table":
                self.table(node, below)
            elif node.kind == "open-fence" or not re.fullmatch(r"(?:<!--.*?-->|<[^<>]*>|\s)*+", node.text):
                self.skip(node.kind, node.sentences[0])

    def heading(self, node: Node, place: _Place) -> None:
        id, title = wording.split_id(node.text)
        field, rest = wording.split_field(title)
        is_one, name = wording.split_title(title)
        section, rank = wording.section(title), wording.heading_rank(title)
        self.scenario = None
        if place.section == "background" or (node is self.title and not id and not is_one):
            pass
        elif field == "scenario" or wording.type_of(id) == "criterion":
            place = place._replace(section="criteria", owner=place.owner or self.last)
            self.criterion(id, Sentence(rest, node.line), place, opens=True)
        elif id or is_one or (_is_sentence(title) and not rank):
            id, name = (id, name) if id else wording.split_trailing_id(name)
            draft = self.start(id, name, node.line, place)
            draft.title = draft.sentences.pop()
            draft.heading, place = title, place.inside(draft)
        elif section == "criteria":
            # Beside a section of several requirements, it does not say which one it means.
            is_sole = self.last and (len(self.drafts) == 1 or self.drafts[-2].place is not self.last.place)
            place = place._replace(section=section, owner=place.owner or (self.last if is_sole else None))
        else:
            section = "non-goal" if rank == "non-goal" else "requirement" if rank else section
            is_within = place.section in _SET_ASIDE and section in ("requirement", "constraint")
            owner = place.owner if field == "statement" or place.section == "criteria" else None
            place = _Place(place.section if is_within else section or place.section, rank or place.priority, owner)
            self.last = self.last if place.owner or place.section == "background" else None
        self.blocks(node.children, place)

    def statements(self, node: Node, place: _Place) -> _Place:
        """Read a paragraph or an item. Returns the place of the list below it."""
        below = opened = place
        whole = node.kind == "item" or place.section in ("criteria", *_SET_ASIDE)
        for sentence in _statements(node, whole=whole):
            is_under = sentence.has_bullet or (opened.section == "criteria" and wording.step(sentence.text))
            below = self.statement(sentence, node, opened if is_under else place)
            opened = opened if is_under else below
        return below

    def statement(self, sentence: Sentence, node: Node, place: _Place) -> _Place:
        id, text = wording.split_id(sentence.text)
        field, rest = wording.split_field(text)
        owner, is_item = place.owner or self.last, node.kind == "item" or sentence.has_bullet
        if place.section == "background" or (place.section in _SET_ASIDE and not id and not place.owner):
            self.skip(place.section, sentence)
        elif id and self.is_criterion(id, place):
            self.criterion(
                id, Sentence(rest, sentence.line), place if place.section == "criteria" else _Place(owner=owner)
            )
        elif id:
            draft = self.start(id, rest if field == "statement" else text, sentence.line, place)
            return place.inside(draft)
        elif field == "priority" and owner and wording.rank(rest):
            owner.tag = wording.rank(rest)
        elif field in ("criteria", "scenario"):
            place = place._replace(section="criteria", owner=place.owner if place.section == "criteria" else owner)
            self.scenario = None
            if rest:
                self.criterion("", Sentence(rest, sentence.line), place, opens=field == "scenario")
        elif field in ("aside", "priority", *_SET_ASIDE):
            place = _Place(field if field in _SET_ASIDE else "background")
            self.skip(place.section, sentence)
        elif place.section == "criteria" or self.is_step(text, owner):
            self.criterion("", sentence, place if place.section == "criteria" else _Place(owner=owner))
        elif place.owner and is_item and not field and not _awaits_its_statement(place.owner, text):
            self.criterion("", sentence, place)
        elif place.owner:
            place.owner.sentences.append(rest)
        else:
            return self.unlabelled(sentence._replace(text=rest), node, place, is_declared=bool(field))
        return place

    def unlabelled(self, sentence: Sentence, node: Node, place: _Place, *, is_declared: bool) -> _Place:
        text, is_item = sentence.text, node.kind == "item" or sentence.has_bullet
        if stem := wording.lead_in(text):
            return _Place("requirement", wording.priority(text), lead_in=stem)
        is_label = text.endswith((":", "：")) or (
            len(text.split()) < 4 and len(text.encode()) < 28 and text[-1:] not in ".。"
        )
        rank = wording.heading_rank(text) if is_label else ""
        is_group = is_label and not sentence.has_bullet and _names_a_group(node)
        is_listed = is_item and place.expects_requirements and not is_group
        is_asked = wording.asks(text, listed=place.expects_requirements) or wording.split_tag(text)[0]
        if text and not rank and (is_declared or is_listed or is_asked):
            gap = " " if place.lead_in[-1:].isascii() else ""
            draft = self.start("", (place.lead_in + gap + text).strip(), sentence.line, place)
            return _Place(place.section, owner=draft) if is_item or text.endswith((":", "：")) else place
        section = "requirement" if rank else wording.section(text) if is_label else ""
        if not section and text:
            self.skip("prose", sentence)
        return place._replace(section=section or place.section, priority=rank or place.priority)

    def is_criterion(self, id: str, place: _Place) -> bool:
        """Among criteria, a known id says which requirement one is for. A new id starts a requirement."""
        return wording.type_of(id) == "criterion" or (place.section == "criteria" and (not id or id in self.ids))

    def is_step(self, text: str, owner: _Draft | None) -> bool:
        step = wording.step(text)
        if not step or not owner:
            return False
        has_outcome = wording.has_outcome(text)
        if step == "given":
            return has_outcome or not (wording.asks(text) or text.lower().startswith("given that"))
        is_trigger = step == "when" and wording.asks(text)  # "When X, the system shall Y" is a requirement.
        return not is_trigger and (self.scenario is not None or (step == "when" and has_outcome))

    def criterion(self, id: str, sentence: Sentence, place: _Place, *, opens: bool = False) -> None:
        text, step = sentence.text, wording.step(sentence.text)
        target = _target(id) or ("" if place.owner else wording.split_trailing_id(text)[0])
        if not text:
            return
        if self.scenario and step and not id and (step == "then" or not wording.has_outcome(self.scenario[-1].text)):
            earlier = self.scenario[-1]
            self.scenario[-1] = earlier._replace(text=wording.joined([earlier.text, text]))
            return
        self.scenario = None
        if target:
            self.addressed.append((target, Criterion(text, sentence.line)))
        elif place.owner:
            place.owner.criteria.append(Criterion(text, sentence.line))
            self.scenario = place.owner.criteria if opens or step else None
        else:
            self.skip("loose-criterion", sentence)

    def table(self, node: Node, place: _Place) -> None:
        head, *rows = node.children
        columns = [wording.column(cell.text) for cell in head.children]
        for row in rows:
            cells = [(name, cell) for name, cell in zip(columns, row.children, strict=False) if cell.sentences]
            if cells:
                self.row(Sentence(" | ".join(cell.text for _, cell in cells), row.line), cells, place)

    def row(self, whole: Sentence, cells: list[tuple[str, Node]], place: _Place) -> None:
        def under(*names: str) -> list[Node]:
            return [cell for name, cell in cells if name in names]

        first = (under("id") or [cells[0][1]])[0]
        id, beside = wording.split_id(first.text)
        if not id and under("id") and re.fullmatch(r"(?!\d+\.?$)[\w.-]*\d[\w.-]*", first.text):
            id, beside = first.text.upper(), ""  # A bare number only counts the rows.
        worded = [cell.text for cell in under("requirement", "description") if cell is not first or not id]
        others = [cell.text for cell in under("") if cell is not first or not id]
        asking = [text for text in others if wording.asks(text) and not wording.rank(text)]
        texts = [*filter(None, [beside if id else ""]), *worded] or asking or sorted(others, key=len)[-1:]
        ranked = under("priority") or [cell for cell in under("") if wording.heading_rank(cell.text)]
        rank = wording.rank(ranked[0].text) if ranked else ""
        criteria = [Criterion(one.text, whole.line) for cell in under("criteria") for one in cell.sentences]
        is_listed = under("requirement") or (worded and (rank or (place.expects_requirements and under("id"))))
        if place.section == "background" or (place.section in _SET_ASIDE and not id):
            self.skip(place.section, whole)
        elif self.is_criterion(id, place) or (id and criteria and not texts):
            text = wording.joined(one.text for one in criteria) or (
                whole.text.partition(" | ")[2] if id else whole.text
            )
            self.criterion(id, Sentence(text, whole.line), place)
        elif texts and (id or is_listed or any(map(wording.asks, texts))):
            draft = self.start(id, texts[-1], whole.line, place)
            draft.title, draft.tag, draft.criteria = " ".join(texts[:-1]), rank or draft.tag, criteria
        else:
            self.skip("prose", whole)


def _statements(node: Node, *, whole: bool) -> list[Sentence]:
    """Prose goes sentence by sentence. An item, or what follows an id or a label, holds together."""
    groups: list[list[Sentence]] = []
    holds = False
    for sentence in node.sentences:
        is_marked = sentence.has_bullet or wording.split_id(sentence.text)[0] or wording.split_field(sentence.text)[0]
        is_step = (
            groups
            and wording.step(sentence.text)
            and (wording.step(sentence.text) == "given" or wording.step(groups[-1][0].text))
        )
        if holds and not is_marked and not is_step:
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
            holds = bool(whole or is_marked)
    return [group[0]._replace(text=wording.joined(one.text for one in group)) for group in groups]


def _target(id: str) -> str:
    """The requirement that `FR-1` or `AC-FR-1-02` stands for in front of a criterion."""
    if wording.type_of(id) != "criterion":
        return id
    match = re.fullmatch(r"AC[-_]([A-Z].*)[-_.]\d+", id)
    return match[1] if match and wording.ID.fullmatch(match[1]) else ""


def _is_sentence(title: str) -> bool:
    is_long = len(title.split()) > 3 or (not title.isascii() and len(title) > 7)
    return is_long and wording.asks(title) and not re.match(r"(?i)(?:what|why|how|who|things)\b", title)


def _awaits_its_statement(owner: _Draft, text: str) -> bool:
    return not owner.sentences and not wording.priority(owner.title) and wording.asks(text)


def _names_a_group(item: Node) -> bool:
    """Whether a short item names a group, rather than being a requirement with criteria of its own."""
    below = [*item.sentences[1:], *(one for child in item.children[:1] for one in child.sentences)]
    first = below[0].text if below else ""
    if not first or wording.split_field(first)[0] or wording.step(first) == "given":
        return False
    id = wording.split_id(first)[0]
    return wording.type_of(id) != "criterion" and bool(id or wording.asks(first) or item.text.endswith((":", "：")))
