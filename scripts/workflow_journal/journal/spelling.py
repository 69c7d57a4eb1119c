"""Labels, times, tags and verdicts, as people really type them."""

from __future__ import annotations

import re
from datetime import datetime
from functools import cache

from ..core.text import spellings
from .event import FIELD_LABELS, VERDICTS
from .kinds import MARKS

_EXACT_TIME_LENGTH = len("2027-01-02 09:45")
_DATE = r"(\d{1,4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,4})|(\d{4})(\d\d)(\d\d)"
_CLOCK = r"(\d{1,2})[:：時点點](\d\d)"


# Patterns see only ASCII punctuation: one wide character in a class triples the time to compile it.
_NARROWED = str.maketrans("【（】）＃：—–、。\u3000\xa0", "[(])#:--..  ")


def narrowed(text: str) -> str:
    """The start of a line with its wide punctuation as ASCII, each character in its place."""
    return text[:160] if text.isascii() else text[:160].translate(_NARROWED)


def plain(label: str) -> str:
    return "".join(label.casefold().split())


@cache
def field_names() -> dict[str, str]:
    return {plain(text): name for name, label in FIELD_LABELS.items() for text in spellings(label)}


@cache
def mark_kinds() -> dict[str, str]:
    return {plain(text.format(ref="")): kind for kind in MARKS.values() for text in spellings(kind.head)}


@cache
def _verdict_words() -> list[tuple[str, str]]:
    pairs = [(word.casefold(), verdict) for verdict in VERDICTS for word in spellings(verdict)]
    return sorted(pairs, key=lambda pair: -len(pair[0]))


def read_time(text: str) -> str | None:
    """ISO text, to the minute or the day. None unless there is just one way to read it."""
    try:
        if len(text) == _EXACT_TIME_LENGTH and text[4] == "-" and text[13] == ":":
            return datetime.fromisoformat(text).isoformat(timespec="minutes")
        day = _read_date(text)
        clock = re.search(_CLOCK, text)
        if not day or not clock:
            return day.date().isoformat() if day else None
        hour = int(clock[1])
        if half := re.search(r"(?i)([ap])\.?m\b|[上下]午|晚上", text):
            hour = hour % 12 + (0 if half[0][0] in "aA上" else 12)
        return day.replace(hour=hour, minute=int(clock[2])).isoformat(timespec="minutes")
    except ValueError:
        return None


def _read_date(text: str) -> datetime | None:
    if date := re.search(_DATE, text):
        first, second, third = (int(part) for part in date.groups() if part)
        if first > 1900:
            return datetime(first, second, third)
        if third > 1900 and (first == second or max(first, second) > 12):
            return datetime(third, min(first, second), max(first, second))
    return None


def read_verdict(text: str) -> tuple[str | None, str]:
    """The verdict that opens `text`, and the remark that follows it."""
    if text in VERDICTS:
        return text, ""
    words = re.sub(r"^[\W_]+", "", text)
    for word, verdict in _verdict_words():
        rest = words[len(word) :]
        if words[: len(word)].casefold() == word and not re.match(r"(?i)[a-z]|\s*/\s*(pass|warn|fail)", rest):
            note = rest.lstrip("*_`:：,，—- ")
            enclosed = note[:1] in ("(", "（") and note[-1] in ")）"
            return verdict, note[1:-1] if enclosed else note
    return None, text


def read_tags(text: str) -> list[str]:
    for separator in ",，、;；`":
        text = text.replace(separator, " ")
    tags = (word.lstrip("#＃").lower() for word in text.split() if word not in ("-", "*"))
    return list(dict.fromkeys(filter(None, tags)))
