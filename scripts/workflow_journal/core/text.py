"""Text for people: messages and their translation, commands that can be pasted, and lines cut to fit."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Container, Iterable, Mapping
from functools import cache

from .files import bundled, names_in, read_bytes
from .records import Json

LINE_LENGTH = 400


class Message(str):
    """English text that keeps its template and its values, so that it can be told again in any language.

    Only a value that is itself a message is translated, so a user's own words stay as they are.
    """

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Message:
        values = {name: reason(value) if isinstance(value, Exception) else value for name, value in values.items()}
        message = super().__new__(cls, fill(template, values))
        message.template, message.values = template, values
        return message


def as_message(text: str, /, **values: object) -> Message:
    return text if isinstance(text, Message) else Message(text, **values)


def joined(separator: str, parts: Iterable[str]) -> Message:
    """`str.join`, for parts that must stay translatable."""
    values = {f"part{index}": part for index, part in enumerate(parts)}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)


def recognised(english: str, templates: Iterable[str], ours: Container[str] = ()) -> str:
    """Text that a journal holds, as a message again if it was made from one of `templates`.

    `ours` names the values that are phrases themselves.
    """
    for template in templates if english else ():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*)", re.escape(template))
        if match := re.fullmatch(pattern, english, re.DOTALL):
            values = {name: Message(text) if name in ours else text for name, text in match.groupdict().items()}
            return Message(template, **values)
    return english


def reason(error: Exception) -> str:
    """What an exception says, as a message where it has one."""
    if isinstance(error, OSError) and error.strerror and error.filename and not error.filename2:
        why = Message(error.strerror)
        return Message("[Errno {number}] {why}: {path!r}", number=error.errno, why=why, path=error.filename)
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def bare_reason(error: Exception) -> str:
    """Without the error number and the path, for a message that names the file itself."""
    return Message(error.strerror) if isinstance(error, OSError) and error.strerror else reason(error)


def fill(template: str, values: Mapping[str, object], program: str = "workflow") -> str:
    """A template's `workflow …` is a command to paste, so its values are quoted. A list stands for several words."""
    if "`workflow " not in template:
        return template.format_map(values) if values else template
    words = {name: command_line(value if isinstance(value, list) else [value]) for name, value in values.items()}
    spans = []
    for index, span in enumerate(template.split("`")):
        is_command = index % 2 and span.startswith("workflow ")
        text = span.format_map(words if is_command else values) if values else span
        spans.append(program + text.removeprefix("workflow") if is_command else text)
    return "`".join(spans)


def command_line(words: Iterable[object]) -> str:
    """For the shells of this platform."""
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    if word[:1] not in ("", "#") and all(character.isalnum() or character in "_-./:=+#" for character in word):
        return word
    if os.name != "nt":
        from shlex import quote

        return quote(word)
    # cmd, PowerShell and Git Bash all take double quotes. Only PowerShell's single ones keep these signs as text.
    if any(sign in word for sign in '"“”„$`%!'):
        return "'" + "".join(character * (1 + (character in "'‘’‚‛")) for character in word) + "'"
    return f'"{word}"'


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, length: int) -> str:
    """One line of at most `length` characters. A message that is one already stays a message."""
    line = one_line(text)
    if len(line) > length:
        return line[: length - 1].rstrip() + "…"
    return text if line == text else line


def minute(time: str | None) -> str:
    return (time or "")[:16].replace("T", " ")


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
