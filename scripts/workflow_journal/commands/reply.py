"""An answer in both its forms, the shape of its data, and the bound that keeps lists affordable to read."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ..core.errors import Problem
from ..core.records import Json, Record, plain
from ..core.text import Language

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    R = TypeVar("R")
    T = TypeVar("T")

LIST_BYTES = 10_000
_FRAME_BYTES = 400  # For the keys around a list, or the line that says what was left out.


class Reply(Record):
    data: Json  # It may hold records, which leave `invoke` as dictionaries.
    text: str
    exit_code: int = 0
    following: Iterator[Reply] | None = None  # From a command that goes on reporting.


class Shape:
    """What some data looks like, where a plain form will not do. `commands/schemas.py` lists the plain forms.

    `name` makes it a shared definition, `more` has further keys, and `keywords` are JSON Schema's own.
    With no `form`, it stands for the definition of that name, which a higher package gives.
    """

    def __init__(self, form: object, name: str = "", more: Json | None = None, **keywords: object) -> None:
        self.form, self.name, self.more, self.keywords = form, name, more or {}, keywords


TIME = Shape(
    str,
    "time",
    description="ISO 8601. A time typed by hand may lack its offset or its hour.",
    pattern="^[0-9]{4}-[0-9]{2}-[0-9]{2}",
)
ONE_PATH = Shape({"path": str}, "one_path")
CLIPPED: Json = {"clipped?": {True}}
_BOUNDED = Shape(
    {"left_out": int}, "bounded", description="An answer whose list stops at 10,000 bytes, unless --all is given."
)


def bounded(keys: Json) -> Shape:
    """The shape of an answer that `listing` made."""
    return Shape(_BOUNDED, more=keys)


PROBLEM = Shape(Problem, "problem", CLIPPED)
PROBLEM_LIST = Shape(bounded({"problems": [PROBLEM]}), "problem_list")


class View(Record):
    """How a list will be shown, which decides how much of it fits."""

    say: Language
    as_json: bool = False
    everything: bool = False
    reserved: int = 0  # Bytes that the rest of the answer takes.


def to_json(value: object) -> str:
    """ASCII on Windows: PowerShell decodes it in the console's code page, where UTF-8 can swallow a quote."""
    return json.dumps(plain(value), ensure_ascii=os.name == "nt")


def listing(
    view: View, key: str, items: Sequence[T], describe: Callable[[T], str], *, keep_last: bool = False
) -> Reply:
    """As many `items` as fit: the first ones, or the last."""
    return lazy_listing(view, key, items, lambda item: item, describe, keep_last=keep_last)


def lazy_listing(
    view: View,
    key: str,
    rows: Sequence[R],
    load: Callable[[R], T],
    describe: Callable[[T], str],
    *,
    keep_last: bool = False,
) -> Reply:
    """The same, where only the rows that fit should be loaded."""
    items: list[object] = []
    lines: list[str] = []
    room = LIST_BYTES - _FRAME_BYTES - view.reserved
    for row in reversed(rows) if keep_last else rows:
        loaded = load(row)
        must_fit = view.as_json and not view.everything and not items  # Or a huge first item would empty the list.
        item, line = clipped(loaded, room - 2) if must_fit else loaded, describe(loaded)
        if not view.everything and (room := room - _size(to_json(item) if view.as_json else line) - 2) < 0:
            break
        items.append(item)
        lines.append(line)
    order, left_out, say = -1 if keep_last else 1, len(rows) - len(items), view.say
    if left_out:
        more = say("… {count} earlier left out; add --all") if keep_last else say("… {count} more left out; add --all")
        lines.append(more.format(count=left_out))
    return Reply({key: items[::order], "left_out": left_out}, "\n".join(lines[::order]) or say("(none)"))


def problem_list(view: View, problems: Sequence[Problem], tell: Language) -> Reply:
    listed = listing(view, "problems", problems, lambda problem: tell(problem.text))
    return Reply(listed.data, listed.text if problems else tell("No problems."), 1 if problems else 0)


def clipped(item: object, size: int) -> Json:
    """`item` within `size` bytes of JSON. If its texts and lists had to be cut short, it says `clipped`."""
    data: Json = plain(item)
    length = size
    while _size(to_json(data)) > size and length > 20:
        length //= 2
        data = {**_shorter(data, length), "clipped": True}
    return data


def _size(text: str) -> int:
    return len(text.encode(errors="backslashreplace"))


def _shorter(item: Json, length: int) -> Json:
    def shorten(value: object) -> object:
        if isinstance(value, str):
            return value if len(value) <= length else value[:length] + "…"
        if isinstance(value, list):
            return [shorten(one) for one in value[: max(3, length // 20)]]
        return _shorter(value, length) if isinstance(value, dict) else value

    # The keys of these two are the user's, and may be many.
    named = {
        key: dict(islice(item[key].items(), max(3, length // 20)))
        for key in ("params", "values")
        if isinstance(item.get(key), dict)
    }
    return {name: shorten(value) for name, value in (item | named).items()}
