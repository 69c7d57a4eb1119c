"""Whether a new version of a requirement asks for less. Where the words leave that open, a person is asked."""

from __future__ import annotations

import re

from ....core.text import Language
from ..model import BINDING, PRIORITIES, Requirement, criteria_of
from . import meaning, modals
from .meaning import without_loose_words

_WAY_OUT = re.compile(
    r"(?i)\b(?:(?:where|when|if|as)(?:ever| far as| much as)? (?:possible|feasible|practica(?:ble|l)|appropriate|needed"
    r"|necessary|applicable|convenient|time (?:permits|allows))|best[ -]effort|(?:try|aim|attempt|strive) to|ideally"
    r"|preferably|usually|normally|generally|in most cases|unless|except|excluding|other than)\b"
    r"|[盡儘尽](?:量|可能|力)|原[則则]上|[視视]情[況况]|必要[時时]|可行[時时]|[如若]果?可[能行]|除非|除外|除了"
)
# What parts clauses, or the items of a list. A comma does so only before a short one.
_PARTING = re.compile(
    r"(?i),? \b(?:and|or|as well as)\b| & |,(?=(?: (?!and\b|or\b)[\w.+#-]+){1,2}(?:,| and\b| or\b|$))"
    r"|\. |[;；。、]|以及|(?<![涉普])及(?![時时格])|(?<![參参])[與与]|[和或且]|[並并]且?"
)


def softening(say: Language, before: Requirement, now: Requirement, added: list[Requirement]) -> str:
    """What is lost, if anything. `added` are the new requirements, which may have taken over a part of this one."""
    if now.type not in BINDING:
        return f"{before.priority} → {now.type}"
    if PRIORITIES.index(now.priority) > PRIORITIES.index(before.priority):
        return f"{before.priority} → {now.priority}"
    if len(now.criteria) < len(before.criteria):
        return say("fewer criteria")
    if _has_a_weaker_clause(before.text, now.text):
        return say("a weaker clause")
    if _is_reversed(before.text, now.text):
        return say("reversed")
    gone = [text for text in criteria_of(before) if text not in criteria_of(now)]
    come = [text for text in criteria_of(now) if text not in criteria_of(before)]
    pairs = list(zip([before.text, *gone], [now.text, *come], strict=False))
    if any(step > 0 for old, new in pairs for step, _ in _loosenings(old, new)):
        return say("a looser limit")
    if any(_ways_out(new) > _ways_out(old) for old, new in pairs):
        return say("a new exception")
    lost = _lost_words(before.text, now.text)
    if lost and any(one.priority == before.priority and lost <= meaning.terms(one.text) for one in added):
        return ""
    if lost:
        return say("a part left out")
    return say("a changed figure") if _has_lost_a_figure(before.text, now.text, come) else ""


def _has_a_weaker_clause(before: str, after: str) -> bool:
    old, new = modals.modals(before), modals.modals(after)
    return len(old) == len(new) > 1 and sum(map(PRIORITIES.index, new)) > sum(map(PRIORITIES.index, old))


def _is_reversed(before: str, after: str) -> bool:
    return meaning.forbids(before) != meaning.forbids(after) and meaning.gist(before) == meaning.gist(after)


def _ways_out(text: str) -> int:
    return len(_WAY_OUT.findall(modals.unquoted(text)))


def _loosenings(before: str, after: str) -> list[tuple[float, meaning.Limit]]:
    """Each old limit, after how far it gave way: below zero if it is tighter, and zero if that cannot be told."""
    old, new = meaning.limits(before), meaning.limits(after)
    if [one.unit for one in old] != [one.unit for one in new]:
        return []
    return [(_loosening(was, now), was) for was, now in zip(old, new, strict=True)]


def _loosening(was: meaning.Limit, now: meaning.Limit) -> float:
    if was.side != now.side:
        return {was.side, now.side} == {"least", "most"} or (was.side, now.side) == ("exactly", "most")
    return {"most": 1, "least": -1, "exactly": 0}[was.side] * (now.amount - was.amount)


def _lost_words(before: str, after: str) -> set[str]:
    """Those that went with an item of a list, or with a whole clause. A vague item is no loss."""
    old, new = _parts(before), _parts(after)
    return set().union(*old).difference(*new) if len(new) < len(old) else set()


def _parts(text: str) -> list[frozenset[str]]:
    pieces = map(without_loose_words, _PARTING.split(text))
    return [words for piece in pieces if (words := meaning.terms(piece).intersection(meaning.gist(piece)))]


def _has_lost_a_figure(before: str, after: str, new_criteria: list[str]) -> bool:
    tightened = [(limit.amount, limit.unit) for step, limit in _loosenings(before, after) if step < 0]
    kept = [figure for text in (after, *new_criteria) for figure in meaning.figures(text)]
    return bool(set(meaning.figures(before)).difference(kept, tightened))
