"""Finding the requirements in a Markdown file. Every word of one comes from the file."""

from __future__ import annotations

import re
from collections import Counter

from ..model import BINDING, Criterion, Reading, Skipped
from . import modals, vocabulary
from .draft import SET_ASIDE, Draft, Place, Row, rows
from .outline import Node, Sentence, outline


def read(markdown: str, file: str) -> Reading:
    reader, nodes = _Reader(file), outline(markdown)
    title = next((node for node in nodes if node.kind == "heading"), None)
    is_alone = sum(node.kind == "heading" for node in nodes) == 1
    if title and is_alone and any(child.kind == "heading" for child in title.children):
        reader.title = title
    reader.blocks(nodes, Place())
    return reader.finish()


class _Reader:
    def __init__(self, file: str) -> None:
        self.file = file
        self.title: Node | None = None  # "Requirements for X" at the top does not make every list a list of them.
        self.drafts: list[Draft] = []
        self.ids: set[str] = set()
        self.skipped: list[Skipped] = []
        self.addressed: list[tuple[str, Criterion]] = []  # Criteria that name their requirement.
        self.last: Draft | None = None  # The one that a criterion with no other home would follow.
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

    def start(self, id: str, text: str, line: int, place: Place) -> Draft:
        self.last, self.scenario = Draft(id, text, line, place), None
        self.drafts.append(self.last)
        self.ids.add(id or self.last.last_id)
        return self.last

    def rank(self, draft: Draft, value: Sentence) -> None:
        if known := vocabulary.rank(value.text):
            draft.tag = known
        elif value.text.strip("-–— "):
            self.skip("unknown-priority", value)

    def blocks(self, nodes: list[Node], place: Place) -> None:
        if not place.section and not place.owner:
            place = place._replace(has_asking_items=_most_items_ask(nodes))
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
                if inside.section == "criteria" and not node.children and not vocabulary.split_field(node.text)[1]:
                    below = inside  # A label whose list was not indented.
            elif node.kind == "table":
                for row in rows(node, expects_requirements=below.expects_requirements):
                    self.row(row, below)
            elif node.kind == "open-fence" or not re.fullmatch(r"(?:<!--.*?-->|<[^<>]*>|\s)*+", node.text):
                self.skip(node.kind, node.sentences[0])

    def heading(self, node: Node, place: Place) -> None:
        id, title = vocabulary.split_id(node.text)
        field, rest = vocabulary.split_field(title)
        is_one, name = vocabulary.split_title(title)
        section, rank = vocabulary.section(title), vocabulary.heading_rank(title)
        self.scenario = None
        if place.section == "background" or (node is self.title and not id and not is_one):
            pass
        elif field == "scenario" or vocabulary.type_of(id) == "criterion":
            place = place._replace(section="criteria", owner=place.owner or self.last)
            self.criterion(id, Sentence(rest, node.line), place, opens=True)
        elif id or is_one or (_is_sentence(title) and not rank):
            id, name = (id, name) if id else vocabulary.split_trailing_id(name)
            draft = self.start(id, name, node.line, place)
            draft.title = draft.sentences.pop()
            draft.heading, place = title, place.inside(draft)
        elif section == "criteria":
            # Beside a section of several requirements, it does not say which one it means.
            is_sole = self.last and (len(self.drafts) == 1 or self.drafts[-2].place is not self.last.place)
            place = place._replace(section=section, owner=place.owner or (self.last if is_sole else None))
        else:
            section = "non-goal" if rank == "non-goal" else "requirement" if rank else section
            owner = place.owner if field == "statement" or place.section == "criteria" else None
            place = Place(_within(place.section, section), rank or place.priority, owner)
            self.last = self.last if place.owner or place.section == "background" else None
        self.blocks(node.children, place)

    def statements(self, node: Node, place: Place) -> Place:
        """Read a paragraph or an item. Returns the place of the list below it."""
        below = opened = place
        whole = node.kind == "item" or place.section in ("criteria", *SET_ASIDE)
        for sentence in _statements(node, whole=whole):
            is_under = sentence.has_bullet or (opened.section == "criteria" and vocabulary.step(sentence.text))
            below = self.statement(sentence, node, opened if is_under else place)
            opened = opened if is_under else below
        return below

    def statement(self, sentence: Sentence, node: Node, place: Place) -> Place:
        id, text = vocabulary.split_id(sentence.text)
        field, rest = vocabulary.split_field(text)
        owner, is_item = place.owner or self.last, node.kind == "item" or sentence.has_bullet
        if place.section == "background" or (place.section in SET_ASIDE and not id and not place.owner):
            self.skip(place.section, sentence)
        elif id and self.is_criterion(id, place):
            self.criterion(
                id, Sentence(rest, sentence.line), place if place.section == "criteria" else Place(owner=owner)
            )
        elif id:
            draft = self.start(id, rest if field == "statement" else text, sentence.line, place)
            return place.inside(draft)
        elif field == "priority" and owner and rest:
            self.rank(owner, Sentence(rest, sentence.line))
        elif field in ("criteria", "scenario"):
            place = place._replace(section="criteria", owner=place.owner if place.section == "criteria" else owner)
            self.scenario = None
            if rest:
                self.criterion("", Sentence(rest, sentence.line), place, opens=field == "scenario")
        elif field in ("aside", "priority", *SET_ASIDE):
            place = Place(field if field in SET_ASIDE else "background")
            self.skip(place.section, sentence)
        elif place.section == "criteria" or self.is_step(text, owner):
            self.criterion("", sentence, place if place.section == "criteria" else Place(owner=owner))
        elif place.owner and is_item and not field:
            if place.is_nested or not place.owner.is_stated_by(text):
                self.criterion("", sentence, place)
            else:
                place.owner.sentences.append(text)
                place.owner.is_itemised = True
            return place._replace(is_nested=node.kind == "item")
        elif place.owner:
            place.owner.sentences.append(rest)
        else:
            return self.unlabelled(sentence._replace(text=rest), node, place, is_declared=bool(field))
        return place

    def unlabelled(self, sentence: Sentence, node: Node, place: Place, *, is_declared: bool) -> Place:
        text, is_item = sentence.text, node.kind == "item" or sentence.has_bullet
        if modals.announces_requirements(text):
            self.skip("prose", sentence)
            return Place("requirement", "should" if modals.priority(text) == "should" else "")
        if stem := modals.lead_in(text):
            return Place("requirement", modals.priority(text), lead_in=stem)
        is_label = text.endswith((":", "：")) or (
            len(text.split()) < 4 and len(text.encode()) < 28 and text[-1:] not in ".。"
        )
        rank = vocabulary.heading_rank(text) if is_label else ""
        is_group = is_label and not sentence.has_bullet and _names_a_group(node)
        is_listed = is_item and place.expects_requirements and not is_group
        is_asked = (
            modals.asks(text, listed=place.expects_requirements or (is_item and place.has_asking_items))
            or vocabulary.split_tag(text)[0]
            or (place.section != "overview" and modals.states_a_rule(text))
        )
        if text and not rank and (is_declared or is_listed or is_asked):
            gap = " " if place.lead_in[-1:].isascii() else ""
            draft = self.start("", (place.lead_in + gap + text).strip(), sentence.line, place)
            return Place(place.section, owner=draft) if is_item or text.endswith((":", "：")) else place
        section = "requirement" if rank else vocabulary.section(text) if is_label else ""
        if not section and text:
            self.skip("prose", sentence)
        return place._replace(section=section or place.section, priority=rank or place.priority)

    def is_criterion(self, id: str, place: Place) -> bool:
        """Among criteria, a known id says which requirement one is for. A new id starts a requirement."""
        return vocabulary.type_of(id) == "criterion" or (place.section == "criteria" and (not id or id in self.ids))

    def is_step(self, text: str, owner: Draft | None) -> bool:
        step = vocabulary.step(text)
        if not step or not owner:
            return False
        has_outcome = vocabulary.has_outcome(text)
        if step == "given":
            return has_outcome or not (modals.asks(text) or text.lower().startswith("given that"))
        is_trigger = step == "when" and modals.asks(text)  # "When X, the system shall Y" is a requirement.
        return not is_trigger and (self.scenario is not None or (step == "when" and has_outcome))

    def criterion(self, id: str, sentence: Sentence, place: Place, *, opens: bool = False) -> None:
        text, step = sentence.text, vocabulary.step(sentence.text)
        target = _target(id) or ("" if place.owner else vocabulary.split_trailing_id(text)[0])
        if not text:
            return
        if self.scenario and step and not id and (step == "then" or not vocabulary.has_outcome(self.scenario[-1].text)):
            earlier = self.scenario[-1]
            self.scenario[-1] = earlier._replace(text=vocabulary.joined([earlier.text, text]))
            return
        self.scenario = None
        if target:
            self.addressed.append((target, Criterion(text, sentence.line)))
        elif place.owner:
            place.owner.criteria.append(Criterion(text, sentence.line))
            self.scenario = place.owner.criteria if opens or step else None
        else:
            self.skip("loose-criterion", sentence)

    def row(self, row: Row, place: Place) -> None:
        whole, id, texts, priority, criteria, is_listed = row
        if place.section == "background" or (place.section in SET_ASIDE and not id):
            self.skip(place.section, whole)
        elif self.is_criterion(id, place) or (id and criteria and not texts):
            text = vocabulary.joined(one.text for one in criteria) or (
                whole.text.partition(" | ")[2] if id else whole.text
            )
            self.criterion(id, Sentence(text, whole.line), place)
        elif texts and (id or is_listed or any(map(modals.asks, texts))):
            draft = self.start(id, texts[-1], whole.line, place)
            draft.title, draft.criteria = " ".join(texts[:-1]), criteria
            self.rank(draft, Sentence(priority, whole.line))
        else:
            self.skip("prose", whole)


def _statements(node: Node, *, whole: bool) -> list[Sentence]:
    """Prose goes sentence by sentence. An item, or what follows an id or a label, holds together."""
    groups: list[list[Sentence]] = []
    holds = False
    for sentence in node.sentences:
        is_marked = (
            sentence.has_bullet or vocabulary.split_id(sentence.text)[0] or vocabulary.split_field(sentence.text)[0]
        )
        is_step = (
            groups
            and vocabulary.step(sentence.text)
            and (vocabulary.step(sentence.text) == "given" or vocabulary.step(groups[-1][0].text))
        )
        if holds and not is_marked and not is_step:
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
            holds = bool(whole or is_marked)
    return [group[0]._replace(text=vocabulary.joined(one.text for one in group)) for group in groups]


def _within(outer: str, inner: str) -> str:
    """The section of a heading inside another."""
    is_overruled = inner == "overview" or (outer in SET_ASIDE and inner in ("requirement", "constraint"))
    return (outer or inner) if is_overruled else (inner or outer)


def _target(id: str) -> str:
    """The requirement that `FR-1` or `AC-FR-1-02` stands for in front of a criterion."""
    if vocabulary.type_of(id) != "criterion":
        return id
    match = re.fullmatch(r"AC[-_]([A-Z].*)[-_.]\d+", id)
    return match[1] if match and vocabulary.ID.fullmatch(match[1]) else ""


def _is_sentence(title: str) -> bool:
    is_long = len(title.split()) > 3 or (not title.isascii() and len(title) > 7)
    return is_long and modals.asks(title) and not re.match(r"(?i)(?:what|why|how|who|things)\b", title)


def _most_items_ask(nodes: list[Node]) -> bool:
    """Half or more, leaving out the one that is in doubt."""
    items = [node.text for node in nodes if node.kind == "item"]
    items += [one.text for node in nodes if node.kind == "paragraph" for one in node.sentences if one.has_bullet]
    return 2 * sum(map(modals.asks, items)) >= max(1, len(items) - 1)


def _names_a_group(item: Node) -> bool:
    """Whether a short item names a group, rather than being a requirement with criteria of its own."""
    below = [*item.sentences[1:], *(one for child in item.children[:1] for one in child.sentences)]
    first = below[0].text if below else ""
    if not first or vocabulary.split_field(first)[0] or vocabulary.step(first) == "given":
        return False
    id = vocabulary.split_id(first)[0]
    return vocabulary.type_of(id) != "criterion" and bool(id or modals.asks(first) or item.text.endswith((":", "：")))
