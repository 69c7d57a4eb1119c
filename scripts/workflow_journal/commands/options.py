"""What an operation takes, and how each kind of value is read, from whichever interface it came."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from functools import reduce
from operator import add

from ..core.records import Json, Record, entries, is_boolean
from ..core.text import Message
from ..workspace.paths import WholeName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal


class Repeated(list[object]):
    """The values of an option that was given more than once."""


class Kind(Record):
    read: Callable[[object], Any]  # Raises ValueError with a message.
    schema: Json  # For MCP. Of several types, the usual one comes first.
    metavar: str = "TEXT"
    words: Literal["0", "1", "?", "+", "*", "--"] = "1"  # How many it takes on the command line, or all after `--`.
    add: Callable[[Any, Any], Any] | None = None  # Without this, a second value is refused.


class Option(Record):
    name: str
    help: str
    kind: Kind
    default: object
    flags: tuple[str, ...]  # On the command line.
    metavar: str
    is_positional: bool = False
    is_required: bool = False
    from_caller: bool = False  # Where it is left out, the context's attribute of this name stands in.

    @property
    def label(self) -> str:
        """How the command line names it."""
        return self.metavar if self.is_positional and not self.flags else "/".join(self.flags) or self.name

    def read(self, given: object) -> object:
        values = [self.kind.read(value) for value in (given if isinstance(given, Repeated) else [given])]
        if self.kind.add:
            return reduce(self.kind.add, values)
        if len(values) > 1 and (self.kind.words != "0" or len(set(values)) > 1):
            raise ValueError(given_twice(len(values)))
        return values[0]


def given_twice(count: int) -> Message:
    return Message("it is given {count} times, and takes one value", count=count)


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    # A number, a date or a time is taken as it prints. NumPy's are no `int` or `float`, and have no dimensions.
    is_plain = isinstance(value, str) or hasattr(value, "as_integer_ratio") or hasattr(value, "isoformat")
    if not (is_plain or getattr(value, "ndim", None) == 0) or is_boolean(value):
        raise ValueError(Message("it must be text, not {type}", type=type(value).__name__))
    return str(value)


def _items(value: object) -> list[str] | None:
    """Those of a list, or of anything else that Python code would pass for one, such as `Path.glob`."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) != 1:
        return None
    return list(map(_text, value))


def _texts(value: object) -> list[str]:
    items = _items(value)
    return [_text(value)] if items is None else items


def _names(value: object) -> list[str]:
    parts = (part.strip() for text in _texts(value) for part in text.replace("，", ",").split(","))
    return list(filter(None, parts))


def _files(value: object) -> list[str]:
    """Whether a comma parts two names depends on what is on disk, so `named_files` decides that."""
    items = _items([value] if isinstance(value, os.PathLike) else value)
    return [_text(value)] if items is None else list(map(WholeName, items))


def _metrics(value: object) -> str:
    if (pairs := entries(value)) is None:
        return "; ".join(_texts(value))
    from .python_values import as_metrics

    return as_metrics(pairs)


def _params(value: object) -> Json:
    if (pairs := entries(value)) is not None:
        from .python_values import as_params

        return as_params(pairs)
    from ..journal.params import pairs_in

    params: Json = {}
    for text in filter(str.strip, _texts(value)):
        if "=" not in (first := text.partition(",")[0]) and text[0] != '"':
            raise ValueError(Message("`{text}` has no value; write NAME=VALUE", text=first))
        for name, one in pairs_in(text):
            if name in params:
                raise ValueError(Message("`{name}` is given twice", name=name))
            params[name] = one
    return params


def _pairs(value: object) -> dict[str, str]:
    if (given := entries(value)) is not None:
        return {_text(name): str(one).lower() if is_boolean(one) else _text(one) for name, one in given}
    pairs: dict[str, str] = {}
    for text in _texts(value):
        name, equals, one = text.partition("=")
        if not equals:
            raise ValueError(Message("`{text}` has no value; write NAME=VALUE", text=text))
        pairs = _more_pairs(pairs, {name: one})
    return pairs


def _more_pairs(pairs: Json, more: Json) -> Json:
    if twice := pairs.keys() & more.keys():
        raise ValueError(Message("`{name}` is given twice", name=min(twice)))
    return pairs | more


def _command(value: object) -> list[str]:
    if (words := _items(value)) is None:
        raise ValueError(Message("it must be a list of words"))
    return words


def _flag(value: object) -> bool:
    if not is_boolean(value):
        raise ValueError(Message("it must be true or false"))
    return bool(value)


def _count(value: object) -> int:
    text = value if isinstance(value, str) else _text(value).removesuffix(".0")
    if not text.isdecimal() or not 0 < len(text.lstrip("0")) < 10:
        raise ValueError(Message("`{text}` is not a whole number from 1 to 999,999,999", text=text))
    return int(text)


def _duration(value: object) -> timedelta:
    if isinstance(value, timedelta) and value > timedelta():
        return value
    text = _text(value)
    match = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]+)?) ?([smhd])", text.lower())
    if not match or not float(match[1]):
        raise ValueError(Message("`{text}` is no length of time such as 90s, 30m, 2h or 7d", text=text))
    return timedelta(seconds=float(match[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[match[2]])


_STRING: Json = {"type": ["string", "number"]}
_STRINGS: Json = {"type": ["array", "string", "number"], "items": _STRING}
_PROSE: Json = {"type": ["string", "number", "array"], "items": _STRING}
_FIGURES: Json = {"type": ["string", "object", "number", "array"], "items": _STRING}

TEXT = Kind(_text, _STRING)
REF = Kind(_text, _STRING, "REF")  # `etl/T3` sends the whole call to that sub-project.
WORDS = Kind(lambda value: " ".join(_texts(value)), _PROSE, "WORDS", "+", "{} {}".format)
TEXTS = Kind(_texts, _STRINGS, "TEXT", "+", add)
NAMES = Kind(_names, _STRINGS, "A,B", "1", add)
FILES = Kind(_files, _STRINGS, "FILE", "+", add)
METRICS = Kind(_metrics, _FIGURES, "TEXT", "1", lambda *both: "; ".join(filter(None, both)))
PAIRS = Kind(_pairs, {"type": ["object", "array", "string"], "items": {"type": "string"}}, "K=V", "1", _more_pairs)
PARAMS = Kind(_params, {"type": ["string", "object", "array"], "items": {"type": "string"}}, "K=V,…", "1", _more_pairs)
REFS = Kind(
    lambda value: ", ".join(_texts(value)),
    {**_STRINGS, "type": ["string", "number", "array"]},
    "REF",
    "1",
    "{}, {}".format,
)
COMMAND = Kind(_command, {"type": "array", "items": _STRING}, "COMMAND", "--", add)
FLAG = Kind(_flag, {"type": ["boolean", "string"]}, "", "0")
COUNT = Kind(_count, {"type": ["integer", "string"]}, "N")
DURATION = Kind(_duration, {"type": "string"}, "TIME")


def choice(*known: str) -> Kind:
    """In any letter case."""

    def read(value: object) -> str:
        if found := [name for name in known if name.lower() == _text(value).lower()]:
            return found[0]
        names = ", ".join(map(repr, known))
        raise ValueError(Message("invalid choice: {text!r} (choose from {names})", text=value, names=names))

    return Kind(read, {"type": "string", "enum": list(known)}, f"{{{','.join(known)}}}")


def option(
    name: str,
    help: str,
    kind: Kind = TEXT,
    *,
    default: object = None,
    flags: Sequence[str] | None = None,
    metavar: str = "",
    required: bool = False,
) -> Option:
    """`--name VALUE`. With no `flags`, the command line does not offer it."""
    flags = [f"--{name.replace('_', '-')}"] if flags is None else flags
    return Option(name, help, kind, default, tuple(flags), metavar or kind.metavar, False, required)


def flag(name: str, help: str) -> Option:
    return option(name, help, FLAG, default=False)


def argument(
    name: str, help: str = "", kind: Kind = TEXT, *, default: object = None, metavar: str = "", required: bool = False
) -> Option:
    """One that the command line knows by its position."""
    return Option(name, help, kind, default, (), metavar or name.upper(), True, required)


def agent_option(help: str) -> Option:
    return option("agent", help, flags=["--as"], metavar="NAME")._replace(from_caller=True)


MODEL = option("model", "the model at work (default: WORKFLOW_MODEL)", metavar="MODEL")._replace(from_caller=True)
ALL = option("all", "print everything, even past 10,000 bytes", FLAG, default=False)  # Arrives as `view`.
