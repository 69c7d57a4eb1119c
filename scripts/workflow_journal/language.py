"""Wording in the workspace's language. The code speaks English, and one data file translates it."""

from __future__ import annotations

import json
from functools import cache

from .files import bundled, names_in, read_bytes


class Language:
    """Call it with an English phrase: `say("Phase {number}", number=2)`."""

    def __init__(self, code: str, phrases: dict[str, str], also_typed: dict[str, list[str]]) -> None:
        self.code, self.phrases, self.also_typed = code, phrases, also_typed

    def __call__(self, english: str, /, **values: object) -> str:
        phrase = self.phrases.get(english, english)
        return phrase.format(**values) if values else phrase


@cache
def languages() -> dict[str, Language]:
    found = {}
    for name in names_in(bundled("templates", "languages")):
        if name.endswith(".json"):
            data = json.loads(read_bytes(bundled("templates", "languages", name)))
            found[name[:-5]] = Language(name[:-5], data["phrases"], data["also_typed"])
    return found


def language(code: str) -> Language:
    return languages().get(code) or languages()["en"]


def spellings(english: str) -> list[str]:
    """Every way that a label is written or typed, in any language."""
    return [text for say in languages().values() for text in (say(english), *say.also_typed.get(english, ()))]
