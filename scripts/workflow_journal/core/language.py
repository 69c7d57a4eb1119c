"""Wording in the workspace's language. The code speaks English, and one data file translates it."""

from __future__ import annotations

import json
import os
import re
import sys
from functools import cache

from .files import bundled, names_in, read_bytes
from .records import Json


class Language:
    """Call it with an English phrase: `say("Phase {number}", number=2)`."""

    def __init__(self, code: str, data: Json) -> None:
        self.code = code
        self.phrases: dict[str, str] = data["phrases"]
        self.also_typed: dict[str, list[str]] = data.get("also_typed", {})
        self.messages: dict[str, str] = data.get("messages", {})

    def __call__(self, english: str, /, **values: object) -> str:
        phrase = self.phrases.get(english, english)
        return phrase.format(**values) if values else phrase

    def retell(self, text: str) -> str:
        """An error, a problem or a notice, which code that knows no language has already put in English.

        In `messages`, a `{}` stands for whatever was filled in. A line that fits none stays as it is.
        """
        return "\n".join(map(self._retold, text.split("\n"))) if self.messages else text

    def _retold(self, line: str) -> str:
        likely = [
            english for english in self.messages if len(line) < 1000 and all(p in line for p in english.split("{}"))
        ]
        for english in sorted(likely, key=len, reverse=True):
            if filled := re.fullmatch("(.*?)".join(map(re.escape, english.split("{}"))), line):
                return self.messages[english].format(*map(self._retold, filled.groups()))
        place, colon, rest = line.partition(": ")
        return place + colon + self._retold(rest) if likely and colon else line


@cache
def codes() -> list[str]:
    return [name[:-5] for name in names_in(bundled("templates", "languages")) if name.endswith(".json")]


@cache
def language(code: str) -> Language:
    code = code if code in codes() else "en"
    return Language(code, json.loads(read_bytes(bundled("templates", "languages", f"{code}.json"))))


def languages() -> dict[str, Language]:
    return {code: language(code) for code in codes()}


def spellings(english: str) -> list[str]:
    """Every way that a label is written or typed, in any language."""
    return [text for say in map(language, codes()) for text in (say(english), *say.also_typed.get(english, ()))]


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
