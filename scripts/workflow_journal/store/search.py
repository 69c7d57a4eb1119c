"""Ranked search over everything in the journal."""

from __future__ import annotations

import re

from ..core.errors import BadInput
from ..core.records import Json
from ..core.text import clip
from .cache import State
from .index import is_unspaced, with_bigrams

MAX_QUERY_TOKENS = 200
_NOTE_LENGTH = 200

# Words that shape a question without saying what it is about.
_ASKING_WORDS = (
    "a|an|and|are|at|be|by|did|do|does|for|from|how|in|is|it|of|on|or|our|that|the|this|to|was|we|were|what"
    "|when|where|which|who|why|with"
)
_ASKING_CHINESE = "為什麼|為甚麼|為何|怎麼樣|怎麼|如何|什麼|是不是|有沒有|哪[一個些裡]?|我們|[嗎呢了的]"

# A title says most about an event. Results that no longer stand still show, but lower.
_RANKED = """
SELECT n, key NOTNULL OR (SELECT kind FROM copies WHERE copies.n = found.n) = 'legacy'
FROM (SELECT rowid AS n, bm25(words, 5.0, 3.0, 1.0) AS score FROM words WHERE words MATCH ?) AS found
LEFT JOIN events USING (n) ORDER BY score * (CASE WHEN in_force = 0 THEN 0.5 ELSE 1 END), key DESC
"""


def search(state: State, words: str) -> tuple[list[int], list[int]]:
    """Events and marks, each best first: what holds every word, or failing that, the most telling ones."""
    found = exactly(state, words) or loosely(state, words)
    return [n for n, is_event in found if is_event], [n for n, is_event in found if not is_event]


def notes(state: State, rows: list[int], limit: int) -> list[Json]:
    """The best of the marks found. A task that was reworded is among them once, under its present title."""
    found: dict[str, Json] = {}
    for mark in map(state.entry, rows[: limit * 4]):
        id, kind = mark.links.get("task", mark.id), mark.kind.partition(".")[0]
        [(ref, text)] = state.rows("SELECT ref, title FROM tasks WHERE id = ?", id) or [("", mark.fields["text"])]
        found.setdefault(id, {"kind": kind, "ref": ref, "text": clip(text, _NOTE_LENGTH)})
    return list(found.values())[:limit]


def exactly(state: State, words: str) -> list[tuple[int, bool]]:
    phrases = [tokens for word in words.split() if (tokens := _tokens(word))]
    if not phrases or sum(map(len, phrases)) > MAX_QUERY_TOKENS:
        raise BadInput(
            "bad-query",
            "a search takes 1 to {limit} words",
            "try `workflow search timeout retry`",
            limit=MAX_QUERY_TOKENS,
        )
    return state.rows(_RANKED, " AND ".join(map(_phrase, phrases)))


def loosely(state: State, words: str) -> list[tuple[int, bool]]:
    terms = []
    for word in re.sub(_ASKING_CHINESE, " ", words).split():
        tokens = _tokens(word)
        if any(map(is_unspaced, tokens)):
            terms += [_phrase([token]) for token in tokens if len(token) > 1 or len(tokens) == 1]
        elif tokens and not re.fullmatch(_ASKING_WORDS, " ".join(tokens).lower()):
            terms.append(_phrase(tokens, prefix=len(tokens[-1]) > 3))
    return state.rows(_RANKED, " OR ".join(list(dict.fromkeys(terms))[:MAX_QUERY_TOKENS])) if terms else []


def _tokens(word: str) -> list[str]:
    return re.findall(r"[^\W_]+", with_bigrams(word))


def _phrase(tokens: list[str], prefix: bool = False) -> str:
    """The last character of an unspaced run may start a bigram in the text, so it matches as a prefix."""
    return f'"{" ".join(tokens)}"' + ("*" if prefix or is_unspaced(tokens[-1]) else "")
