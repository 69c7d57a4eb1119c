"""What the words of a command say: its parameters, its secrets and the files that it names."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...core.masking import MASK, is_secret, mask
from ...core.records import Json
from ...journal.params import typed
from ...journal.sweeps import is_script, program_length

_SHELL = r"\b(?:ba|z|da)?sh(?:\.exe)?$"
_ASSIGNMENT = r"(?s)\+{0,2}([^\W\d][\w.@/-]*)=(.*)"
_INSIDE_A_WORD = r"""(?<!\S)(?:--?([\w.-]+)[ =]|([\w.-]+)=)(?!-)("[^"]*"|'[^']*'|[^\s;&|]+)"""


def params_on(words: list[str]) -> Json:
    """Options, assignments and further words. Those of the interpreter, such as `-u`, are none."""
    words = (
        _first_command_in(words[2])
        if len(words) > 2 and words[1] in ("-c", "-lc") and re.search(_SHELL, words[0])
        else words
    )
    start, given = program_length(words), dict[str, list[object]]()
    assignments = [word for word in words[:start] if re.fullmatch(r"(?s)\w+=\S*", word)]
    for name, value in _pairs([*assignments, *words[start:]]):
        given.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in given.items()}


def _first_command_in(line: str) -> list[str]:
    """The first that runs a script, or else the very first."""
    lexer, commands = shlex.shlex(re.sub(r"\d?>&\d", "", line), posix=True, punctuation_chars=True), [list[str]()]
    lexer.whitespace_split = True
    with suppress(ValueError):
        for word in lexer:
            if word and not word.strip("();<>|&"):
                commands.append([])
            else:
                commands[-1].append(word)
    return next((words for words in commands if any(map(is_script, words))), commands[0])


def _pairs(words: list[str]) -> Iterator[tuple[str, object]]:
    pending, count = words[::-1], 0
    while pending:
        word = pending.pop()
        if _is_option(word):
            name, equals, value = word.lstrip("-").partition("=")
            if not equals and (not pending or _is_option(pending[-1]) or pending[-1] == "--"):
                yield name, True
                continue
            yield name, (first := typed(value if equals else pending.pop()))
            while not equals and _is_number(first) and pending and _is_number(typed(pending[-1])):  # `--layers 64 32`
                yield name, typed(pending.pop())
        elif assignment := re.fullmatch(_ASSIGNMENT, word):
            yield assignment[1], typed(assignment[2])
        elif word != "--":
            yield f"arg{(count := count + 1)}", typed(word)


def _is_option(word: str) -> bool:
    return bool(re.match(r"--?[^\W\d]", word))


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def without_secrets(words: list[str]) -> tuple[list[str], list[str]]:
    """The words with each secret masked, and the secrets. A word may be a whole line for a shell."""
    secrets: list[str] = []

    def hidden(name: str, value: str) -> str:
        if not is_secret(name.lstrip("-+"), typed(value)):
            return value
        secrets.append(value.strip("'\""))
        return MASK

    def inside(found: re.Match[str]) -> str:
        return found[0].removesuffix(found[3]) + hidden(found[1] or found[2], found[3])

    masked = []
    for before, word in zip(["", *words], words, strict=False):
        name, equals, value = word.partition("=")
        if _is_option(before) and "=" not in before and not word.startswith("--"):
            word = hidden(before, word)
        if word != MASK:
            word = f"{name}={hidden(name, value)}" if equals and " " not in name else word
            word = re.sub(_INSIDE_A_WORD, inside, word) if " " in word else word
        masked.append(word)
    # Some are known only by their place in the whole, as after `curl -u`, and must not live on as parameters.
    whole, kinds = mask(" ".join(masked))
    if kinds:
        left = set(whole.split(" "))
        gone = {word for word in masked if not left.issuperset(word.split(" "))}
        secrets += gone
        masked = [_masked_word(word) if word in gone else word for word in masked]
    return [without(secrets, word) for word in masked], secrets


def without(secrets: Iterable[str], text: str) -> str:
    """One of a few characters would be found everywhere."""
    for secret in secrets:
        text = text.replace(secret, MASK) if len(secret) > 3 else text
    return text


def _masked_word(word: str) -> str:
    masked, kinds = mask(word)
    return masked if kinds else MASK


def named_in(words: list[str]) -> set[str]:
    """Whatever may be a file's name, also inside a line for a shell."""
    parts = (part for word in words for part in re.split(r"""[\s=<>|;,'"]+""", word[:10_000]))
    return {name for name in (*words, *(word.partition("=")[2] for word in words), *parts) if 0 < len(name) < 1000}
