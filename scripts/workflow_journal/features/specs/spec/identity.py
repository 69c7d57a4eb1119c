"""Which requirement in the files is which recorded one."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import count

from ....core.records import Record
from ....journal.entry import derived_id
from ..model import Recorded, Requirement, criteria_of
from .meaning import likeness, terms

# Shares of their terms that two wordings have in common. Below these, one was dropped and another added.
_ALIKE, _ALIKE_IN_PLACE = 0.55, 0.3
_SAME_CRITERIA = 0.4  # Added to the share: a test that stays the same says much.
# A term that more requirements share is no clue. Leaving those out keeps a rewrite of all of them linear.
_MOST_SHARING, _CANDIDATES = 40, 5

_New = dict[int, Requirement]  # By position among those found.
_Old = dict[str, Requirement]
_Pairs = dict[int, str]


class Identified(Record):
    now: Requirement
    before: Requirement | None
    written_id: str  # Differs from its id if it has none, or if that one belongs to another.


def identify(found: list[Requirement], record: Recorded) -> list[Identified]:
    """By the id that is written, then by the same text, then by a like one, then by its place."""
    owners = _owners_of_ids(found, record)
    pairs = {index: id for id, index in owners.items() if id in record.in_force}
    for match in (_by_text, _by_likeness, _by_place):
        paired = set(pairs.values())
        new = {index: one for index, one in enumerate(found) if index not in pairs}
        old = {id: one for id, one in record.in_force.items() if id not in paired}
        for index, id in match(new, old, pairs) if new and old else ():
            if index not in pairs and id not in paired:
                pairs[index] = id
                paired.add(id)
    unused = _id_maker({*record.in_force, *record.dropped, *owners})
    identified = []
    for index, one in enumerate(found):
        id = one.id if owners.get(one.id) == index else pairs.get(index) or unused(one.text)
        identified.append(Identified(one._replace(id=id), record.in_force.get(pairs.get(index, "")), one.id))
    return identified


def _id_maker(used: set[str]) -> Callable[[str], str]:
    """Ids come from the first wording, so that two branches agree on one requirement and differ on two."""
    attempts: dict[str, Iterator[int]] = defaultdict(count)

    def unused(text: str) -> str:
        ids = ("REQ-" + derived_id(text, attempt)[:5].upper() for attempt in attempts[text])
        used.add(id := next(id for id in ids if id not in used))
        return id

    return unused


def _owners_of_ids(found: list[Requirement], record: Recorded) -> dict[str, int]:
    """An id written twice stays with its recorded text. A dropped one comes back only with its own requirement."""
    owners: dict[str, int] = {}
    for index, one in enumerate(found):
        last_wording, before = record.dropped.get(one.id), record.in_force.get(one.id)
        if not one.id or (last_wording not in (None, one.text) and _likeness(last_wording or "", one.text) < _ALIKE):
            continue
        first = found[owners.setdefault(one.id, index)]
        if before and first is not one and _likeness(before.text, one.text) > _likeness(before.text, first.text):
            owners[one.id] = index
    return owners


def _likeness(one: str, other: str) -> float:
    return likeness(terms(one), terms(other))


def _by_text(new: _New, old: _Old, pairs: _Pairs) -> Iterator[tuple[int, str]]:
    """Among twins, those with the same file and criteria pair first."""
    for is_strict in (True, False):
        waiting: dict[object, deque[str]] = defaultdict(deque)
        paired = set(pairs.values())
        for id, one in old.items():
            if id not in paired:
                waiting[one.text, is_strict and (one.file, *criteria_of(one))].append(id)
        for index, one in new.items():
            if index not in pairs and (ids := waiting.get((one.text, is_strict and (one.file, *criteria_of(one))))):
                yield index, ids.popleft()


def _by_likeness(new: _New, old: _Old, pairs: _Pairs) -> Iterator[tuple[int, str]]:
    """The likest pairs come first. A new id of the author's on new words is a new requirement."""
    old_terms = {id: terms(one.text) for id, one in old.items()}
    sharing = defaultdict(list)
    for id, one in old.items():
        for clue in (*old_terms[id], *criteria_of(one)):
            sharing[clue].append(id)
    scored = []
    for index, one in new.items():
        own = terms(one.text)
        rare = (ids for clue in (*sorted(own), *criteria_of(one)) if len(ids := sharing.get(clue, ())) <= _MOST_SHARING)
        for id, _ in Counter(id for ids in rare for id in ids).most_common(_CANDIDATES):
            score = likeness(own, old_terms[id])
            score += _SAME_CRITERIA if one.criteria and criteria_of(one) == criteria_of(old[id]) else 0
            if score >= _ALIKE and _may_succeed(one, id):
                scored.append((-score, abs(one.line - old[id].line), index, id))
    return ((index, id) for *_, index, id in sorted(scored))


def _by_place(new: _New, old: _Old, pairs: _Pairs) -> Iterator[tuple[int, str]]:
    """What is left of a file, in order, if as many went as came."""
    came, went = defaultdict(list), defaultdict(list)
    for index, one in new.items():
        came[one.file].append(index)
    for one in sorted(old.values(), key=lambda one: one.line):
        went[one.file].append(one.id)
    for file, indexes in came.items():
        for index, id in zip(indexes, went[file], strict=True) if len(indexes) == len(went[file]) else ():
            if _may_succeed(new[index], id) and _likeness(new[index].text, old[id].text) >= _ALIKE_IN_PLACE:
                yield index, id


def _may_succeed(one: Requirement, id: str) -> bool:
    is_ours = id.startswith("REQ-") and len(id) == len("REQ-K3F9A")
    return not one.id or is_ours
