"""An answer in both its forms, and the bound that keeps lists affordable for an agent to read."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

from ..core.records import Json, Record
from ..store.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

LIST_BYTES = 10_000
_FRAME_BYTES = 400  # For the keys around a list, or the line that says what was left out.


class Reply(Record):
    data: Json
    text: str
    exit_code: int = 0


class View(Record):
    """How a list will be shown, which decides how much of it fits."""

    as_json: bool = False
    everything: bool = False
    reserved: int = 0  # Bytes that the rest of the answer takes.


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def listing(
    project: Project,
    view: View,
    key: str,
    rows: Sequence[T],
    load: Callable[[T], Json],
    describe: Callable[[Json], str],
    *,
    keep_last: bool = False,
) -> Reply:
    """Loads only as many `rows` as fit: the first ones, or the last."""
    items: list[Json] = []
    lines: list[str] = []
    room = LIST_BYTES - _FRAME_BYTES - view.reserved
    for row in reversed(rows) if keep_last else rows:
        item = load(row)
        line = describe(item)
        if not view.everything:
            item = item if items or not view.as_json else clipped(item, room - 2)
            room -= len((to_json(item) if view.as_json else line).encode(errors="backslashreplace")) + 2
            if room < 0:
                break
        items.append(item)
        lines.append(line)
    order, left_out, say = -1 if keep_last else 1, len(rows) - len(items), project.say
    if left_out:
        more = say("… {count} earlier left out; add --all") if keep_last else say("… {count} more left out; add --all")
        lines.append(more.format(count=left_out))
    return Reply({key: items[::order], "left_out": left_out}, "\n".join(lines[::order]) or say("(none)"))


def clipped(item: Json, size: int) -> Json:
    """`item` within `size` bytes of JSON. If its texts and lists had to be cut short, it says `clipped`."""
    length = size
    while len(to_json(item).encode(errors="backslashreplace")) > size and length > 20:
        length //= 2
        item = {**_shorter(item, length), "clipped": True}
    return item


def _shorter(item: Json, length: int) -> Json:
    def shorten(value: object) -> object:
        if isinstance(value, str):
            return value if len(value) <= length else value[:length] + "…"
        if isinstance(value, list):
            return [shorten(one) for one in value[: max(3, length // 20)]]
        return _shorter(value, length) if isinstance(value, dict) else value

    return {name: shorten(value) for name, value in item.items()}
