"""Text for people: messages that can be translated, commands that can be pasted, and lines cut to fit."""

from __future__ import annotations

LINE_LENGTH = 400


def minute(time: str | None) -> str:
    return (time or "")[:16].replace("T", " ")


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    line = one_line(text)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
