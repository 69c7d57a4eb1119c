"""Names and values on one line of the journal: `lr=0.1, optimizer=adam, layers=[64, 32]`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite

from ..core.records import Json

_STRING = r'"(?:[^"\\]|\\.)*+"'
_PIECE = rf"""(?:(?<![^=,\s]){_STRING}|(?<==)\[(?:{_STRING}|[^]["]|\[[^][]*\])*+\]|[^,，;；\n])+"""
_NUMBER = r"[-+]?(?:(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,3})?"
_WORDS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}


def read_params(text: str) -> Json:
    return dict(pairs_in(text))


def pairs_in(text: str) -> Iterator[tuple[str, object]]:
    """In `layers=64,32` the comma parts no pair, since no name follows it."""
    pairs: list[list[str]] = []
    for piece in filter(None, map(str.strip, re.findall(_PIECE, text))):
        quoted = re.match(f"({_STRING})=", piece) if piece.startswith('"') else None
        name, equals, value = (quoted[1], "=", piece[quoted.end() :]) if quoted else piece.partition("=")
        if equals or not pairs:
            pairs.append([name.strip(), value.strip()])
        else:
            pairs[-1].append(piece)
    return ((str(typed(name)) if name[:1] == '"' else name, typed(",".join(value))) for name, *value in pairs)


def typed(text: str) -> object:
    """What a word stands for. `007` and `3.10` stay text, because as numbers they would lose a digit."""
    if number := re.fullmatch(_NUMBER, text):
        fraction = number[1] or number[2] or ""
        if not (fraction or number[3]):
            return int(text)
        may_be_a_version = len(fraction) > 2 and fraction.endswith("0") and text[0] not in "0.-" and not number[3]
        return text if may_be_a_version else _finite(text)
    with suppress(ValueError, RecursionError):
        if text[:1] in ('"', "["):
            value = json.loads(text, parse_constant=str, parse_float=_finite)
            return value if "\\ud" not in text.lower() else text  # Half a surrogate pair can be stored nowhere.
    return _WORDS.get(text, text)


def _finite(text: str) -> float | str:
    return number if isfinite(number := float(text)) else text


def write_params(params: Json) -> str:
    return ", ".join(f"{_written(name, is_name=True)}={_written(value)}" for name, value in params.items())


def _written(value: object, is_name: bool = False) -> str:
    """Text is bare where it reads back as itself."""
    is_word = isinstance(value, str) and re.fullmatch(r"[\w./@+-]+(?: [\w./@+-]+)*|\[MASKED\]", value)
    return str(value) if is_word and (is_name or typed(str(value)) == value) else json.dumps(value, ensure_ascii=False)
