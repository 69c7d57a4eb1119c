"""Wording in the workspace's language. The code speaks English, and a folder of data translates it."""

from __future__ import annotations

import json
import os
import sys
from functools import cache

from .files import bundled, names_in, read_bytes
from .records import Json
from .text import Message, fill


class Language:
    """Call it with a message, or with an English template and its values: `say("Phase {number}", number=2)`."""

    def __init__(self, code: str, program: str = "workflow") -> None:
        """`program` is how the commands in its text are spelled."""
        self.code, self.program = code, program

    def __call__(self, english: str, /, **values: object) -> str:
        if isinstance(english, Message):
            values, english = english.values, english.template
        told = {name: self(value) if isinstance(value, Message) else value for name, value in values.items()}
        words = _table(self.code, "words").get(english)
        return fill(words[0] if words else _table(self.code, "phrases").get(english, english), told, self.program)


@cache
def _table(code: str, name: str) -> Json:
    """`words` are what journals are read by, each as it is written and then as people type it.

    Every language's are needed for that, so they are kept apart from the many `phrases`.
    """
    table: Json = json.loads(read_bytes(bundled("templates", "languages", code, f"{name}.json")) or "{}")
    return table


@cache
def codes() -> list[str]:
    return names_in(bundled("templates", "languages"))


def language(code: str) -> Language:
    return Language(code if code in codes() else "en")


def spellings(english: str) -> list[str]:
    """Every way that a label is written or typed, in any language."""
    return [text for code in codes() for text in _table(code, "words").get(english, [english])]


def nearest_code(locale: str) -> str | None:
    """Our language for a name such as `zh_TW.UTF-8`."""
    wanted = locale.replace("_", "-").partition(".")[0].lower()
    same = [code for code in codes() if code.partition("-")[0] == wanted.partition("-")[0]]
    return min(same, key=lambda code: code.lower() != wanted, default=None)


def users_code() -> str:
    named = [os.environ[name] for name in ("LC_ALL", "LC_MESSAGES", "LANG") if os.environ.get(name)]
    if sys.platform == "win32":
        from ctypes import windll
        from locale import windows_locale

        named.append(windows_locale.get(windll.kernel32.GetUserDefaultUILanguage(), ""))
    return (named and nearest_code(named[0])) or "en"
