"""Lists of things to do, as people write them."""

from __future__ import annotations

import re

from ..core.records import Record
from ..journal.lines import classify
from ..journal.markup import unescape
from .sections import topic_of

_LIST_LINE = (
    r"\s*+(?:(?:[-*+•]|\d{1,3}[.)、])\s*+|(?=[\[［]))"
    r"(?:[\[［]\s?([xXｘＸvV✓✔√~/-]?)\s?[\]］](?!\()\s*+|(?<=[\s、•]))(\S.*)"
)
_STATUS_OF_BOX = {"": "todo", "/": "doing", "-": "dropped", "~": "dropped"}
_DONE = r"(?i)(?:done[:：] ?|[✅☑✔✓]\ufe0f? ?)(.+)|~~([^~]+)~~|(.+?) ?(?:[✅✔✓]\ufe0f?|[(（](?:done|已?完成)[)）])"


class ListLine(Record):
    text: str
    status: str | None  # None without a checkbox.


def read_list_line(line: str) -> ListLine | None:
    match = re.fullmatch(_LIST_LINE, line.rstrip())
    if not match:
        return None
    return ListLine(unescape(match[2]), None if match[1] is None else _STATUS_OF_BOX.get(match[1], "done"))


def read_todos(text: str) -> list[ListLine]:
    """Every checkbox and every outermost bullet. In a file with no list at all, every line but a title."""
    lines = [
        (role, line) for role, line, _ in classify(text.split("\n")) if role in ("text", "mark", "section", "blank")
    ]
    listed = [read_list_line(line) if role != "section" else None for role, line in lines]
    margin = min((_indent(line) for (_, line), item in zip(lines, listed, strict=True) if item), default=None)
    todos: list[ListLine] = []
    topics: dict[int, str] = {}  # By rank of heading, so that `### March` under `## Done` is done.
    wraps = False
    for index, ((role, line), item) in enumerate(zip(lines, listed, strict=True)):
        topic, count = next(filter(None, reversed(topics.values())), ""), len(todos)
        if wraps and not item and role == "text" and _indent(line):
            todos[-1] = todos[-1]._replace(text=f"{todos[-1].text} {line.strip()}")
            continue
        if role == "section" or (not item and (line.rstrip().endswith((":", "：")) or topic_of(line))):
            rank = len(line) - len(line.lstrip("#")) or 9
            topics = {higher: name for higher, name in topics.items() if higher < rank} | {rank: topic_of(line)}
        elif margin is None and line.strip("=- \t") and not _is_title(lines, index):
            done = line.startswith("x ")  # As in todo.txt.
            todos.append(_todo(ListLine(line[2 * done :].strip(), "done" if done else None), topic))
        elif item and (item.status or _indent(line) == margin):
            todos.append(_todo(item, topic))
        wraps = margin is not None and len(todos) > count
    return todos


def _todo(line: ListLine, topic: str) -> ListLine:
    if line.status is None and (done := re.fullmatch(_DONE, line.text)):
        return ListLine(done[done.lastindex or 0], "done")
    by_heading = topic if topic in ("done", "dropped", "doing") and line.status is None else "todo"
    return ListLine(line.text.removeprefix("☐").strip() or line.text, line.status or by_heading)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_title(lines: list[tuple[str, str]], index: int) -> bool:
    """The first line, if it alone is set apart from the rest."""
    if index > 10 or any(line.strip() for _, line in lines[:index]):
        return False
    filled = [bool(line.strip("=- \t")) for _, line in lines[index + 1 : index + 4]]
    return filled == [False, True, True]
