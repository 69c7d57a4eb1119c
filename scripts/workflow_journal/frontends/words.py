"""The words of a command line, as a command and its arguments."""

from __future__ import annotations

import os
from itertools import islice

from ..commands.operation import Operation, unknown_command
from ..commands.options import FILES, FLAG, Option, Repeated, given_twice, option
from ..core.context import Context
from ..core.errors import BadInput
from ..core.records import Json
from ..core.registry import COMMANDS, GROUPS
from ..core.text import Message, command_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COMMON_OPTIONS = (
    option("folder", "look for the workspace from this folder", flags=["-C"], metavar="DIR"),
    option("json", "print JSON", FLAG),
    option("help", "show this help", FLAG, flags=["-h", "--help"]),
)


def split_command(words: list[str]) -> tuple[str, list[str]]:
    """A command's words, or a group's, and the rest. `-C DIR` and `--json` may stand anywhere."""
    name, rest, pending = "", [], iter(words)
    for word in pending:
        longer = f"{name} {word}".strip()
        if word.startswith(("-C", "--json")):
            rest += [word, *islice(pending, word == "-C")]
        elif word and (longer in COMMANDS or longer in GROUPS):
            name = longer
        elif name in COMMANDS and (word.startswith("-") or name not in GROUPS):
            return name, [*rest, word, *pending]
        elif word in ("-h", "--help", "help", "--version"):
            rest += ["--version" if word == "--version" else "--help"]
        else:
            raise unknown_command(longer)
    return name, rest


def read_words(op: Operation, words: list[str], context: Context) -> Json | None:
    """The arguments for `invoke`, or None if help is asked for. The common options go to `context`.

    `argparse` cannot take a value that starts with a dash, and importing it costs a tenth of a daily command.
    """
    line = _Line(op, words)
    folders = [folder for folder in line.given.pop("folder", ()) if folder] or [None]
    context.folder, context.as_json = folders[0], bool(line.given.pop("json", False))
    if len(folders) > 1:
        line.errors.append(op.usage_error("argument {name}: {why}", name="-C", why=given_twice(len(folders))))
    if line.errors:
        raise line.errors[0]
    if line.given.pop("help", False):
        return None
    if line.unknown and "--" not in words and any(one.kind.words == "--" for one in op.options):
        cause = Message("unrecognized arguments: {words}", words=" ".join(line.unknown))
        raise BadInput("usage", cause, "put -- before the command to run")
    if line.unknown:
        op.parse(line.given, context)  # What is missing is told first, since it may be what was misspelt.
        raise op.usage_error("unrecognized arguments: {words}", words=" ".join(line.unknown))
    return line.given


class _Line:
    """Which words belong to which option. What they mean is for the operation to say."""

    def __init__(self, op: Operation, words: list[str]) -> None:
        self._op, self._pending = op, words[::-1]
        self._by_flag = {flag: one for one in (*op.options, *COMMON_OPTIONS) for flag in one.flags}
        self.given: dict[str, Any] = {}
        self.unknown: list[str] = []
        self._further: list[tuple[str, str]] = []  # Each word after the first of a list of files, with its option.
        self.errors: list[BadInput] = []
        loose: list[str] = []
        while self._pending:
            word = self._pending.pop()
            if word == "--":
                if takes_rest := next((one.name for one in op.options if one.kind.words == "--"), None):
                    self.given[takes_rest] = Repeated([self._pending[::-1]])
                else:
                    loose += reversed(self._pending)
                break
            flag, attached = self._split(word)
            if flag:
                self._take(self._by_flag[flag], flag, attached)
            else:
                (self.unknown if _looks_like_a_flag(word, "-") else loose).append(word)
        self._place(loose)

    def _split(self, word: str) -> tuple[str, str | None]:
        """The flag that opens a word such as `--tag=a` or `-Cdir`, and the value attached to it."""
        flag, equals, value = word.partition("=")
        if flag in self._by_flag:
            return flag, value if equals else None
        is_short = word[:2] in self._by_flag and self._by_flag[word[:2]].kind.words != "0"
        return (word[:2], word[2:]) if is_short else ("", None)

    def _take(self, one: Option, flag: str, attached: str | None) -> None:
        count = one.kind.words
        values: list[object] = [] if attached is None else [attached]
        if count == "0":
            is_negation = flag.startswith("--no-") and flag != one.flags[0]
            if values:
                self.errors.append(self._op.usage_error("argument {name}: it takes no value", name=flag))
            values = [not is_negation]
        elif attached is None:
            while self._has_value(is_expected=count in "1+" and not values) and (count in "+*" or not values):
                values.append(self._pending.pop())
        self._further += [(one.name, str(word)) for word in values[1:] if one.kind is FILES]
        if not values and count in "1+":
            error = self._op.usage_error("argument {name}: expected one argument", name=one.label)
            if self._pending:
                whole = command_line([f"{flag}={self._pending[-1]}"])
                advice = Message("give it a value, or write {whole} if that is one", whole=whole)
                error = BadInput(error.code, error.cause, advice)
            self.errors.append(error)
        self.given.setdefault(one.name, Repeated()).extend(values or [[] if count == "*" else ""])

    def _has_value(self, is_expected: bool) -> bool:
        """Where a value must follow, `-12%` and `-O2` are values. Elsewhere only the first is."""
        if not self._pending or (word := self._pending[-1]) == "--" or word.partition("=")[0] in self._by_flag:
            return False
        return not _looks_like_a_flag(word, "--" if is_expected else "-")

    def _place(self, loose: list[str]) -> None:
        for one in self._op.options:
            if one.is_positional and one.kind.words != "--" and (loose := loose or self._after_files(one)):
                count = len(loose) if one.kind.words in "+*" else 1
                if one.name in self.given:
                    cause = Message("`{word}` is neither a folder nor the title", word=loose[0])
                    self.errors.append(BadInput("usage", cause, "put each value in quotes"))
                self.given, loose = {one.name: Repeated(loose[:count]), **self.given}, loose[count:]
        self.unknown += loose

    def _after_files(self, wanted: Option) -> list[str]:
        """In `--artifacts figs/*.png "Title"`, a shell lists only what is on disk, and the other word is the title."""
        if wanted.name in self.given:
            return []
        others = [(name, word) for name, word in self._further if not os.path.lexists(word)]
        if not others and len(self._further) == 1:  # A title such as "tests" may name a folder too.
            others = [(name, word) for name, word in self._further if os.path.isdir(word)]
        if len(others) > 1:
            cause = Message(
                "cannot tell which of these is the title: {words}", words=command_line(w for _, w in others)
            )
            self.errors.append(BadInput("usage", cause, "put the title first, in quotes"))
        for name, word in others:
            self.given[name].remove(word)
        return [word for _, word in others]


def _looks_like_a_flag(word: str, dashes: str) -> bool:
    letter = word.lstrip("-")[:1]
    return word.startswith(dashes) and letter.isascii() and letter.isalpha() and " " not in word
