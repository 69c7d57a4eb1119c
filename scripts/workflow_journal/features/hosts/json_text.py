"""Edits to a JSON document that leave every other character alone. `remove` undoes `append` exactly."""

from __future__ import annotations

import json
import re

from ...core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Place = tuple[str | int, ...]  # The keys and indexes that lead to a value.

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/|\A\ufeff', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")


class _Member(Record):
    key: str | int
    start: int
    value: int
    end: int


class JsonText:
    def __init__(self, text: str, has_comments: bool) -> None:
        """Raises `ValueError` unless `text` is JSON."""
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self._set(text)
        if not has_comments:
            json.loads(text.removeprefix("\ufeff"))

    def get(self, *place: str | int) -> Any:
        value = self._value
        for key in place:
            value = value[key] if isinstance(key, int) else value.get(key) if isinstance(value, dict) else None
        return value

    def line_of(self, place: Place) -> int:
        return self.text.count("\n", 0, self._member(place).start) + 1

    def append(self, place: Place, value: object, key: str | None = None) -> None:
        """Add to the list at `place`, or with a `key` to the object there, in the style of its neighbours."""
        opening, members = self._container(place)
        label = "" if key is None else f"{json.dumps(key)}: "
        if not members:
            outer = self._margin(opening)
            inner = outer + self._indent()
            added = self._line_end + inner + label + self._spelled(value, inner) + self._line_end + outer
            self._splice(opening + 1, opening + 1, added)
        elif "\n" in self.text[opening : members[0].start]:
            margin = self._margin(members[-1].start)
            added = "," + self._line_end + margin + label + self._spelled(value, margin)
            self._splice(members[-1].end, members[-1].end, added)
        else:
            self._splice(members[-1].end, members[-1].end, f", {label}{json.dumps(value, ensure_ascii=False)}")

    def put(self, place: Place, value: object) -> None:
        member = self._member(place)
        self._splice(member.value, member.end, self._spelled(value, self._margin(member.start)))

    def remove(self, place: Place) -> None:
        opening, members = self._container(place[:-1])
        member, text = self._member(place), self.text
        after = text[member.end :]
        if member != members[0]:
            comma = self._bare.rindex(",", 0, member.start)
            self._set(text[:comma] + self._comments_in(comma + 1, member.start) + after)
        elif len(members) > 1:
            comma = self._bare.index(",", member.end)
            self._set(text[: member.start] + text[member.end : comma] + text[comma + 1 :].lstrip())
        else:
            closing = after.removeprefix(self._line_end + self._margin(opening))
            self._set(text[: opening + 1] + self._comments_in(opening + 1, member.start) + closing)

    def _comments_in(self, start: int, end: int) -> str:
        """The gap between two tokens, unless it is blank."""
        return self.text[start:end] if self.text[start:end].strip() else ""

    def _set(self, text: str) -> None:
        self.text = text
        self._bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
        self._value = json.loads(self._bare)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._set(self.text[:start] + text + self.text[end:])

    def _member(self, place: Place) -> _Member:
        """Of two equal keys the last counts, as it does for the host."""
        return {member.key: member for member in self._container(place[:-1])[1]}[place[-1]]

    def _container(self, place: Place) -> tuple[int, list[_Member]]:
        opening = self._member(place).value if place else self._next(0)
        members: list[_Member] = []
        position, decode = self._next(opening + 1), json.JSONDecoder().raw_decode
        while self._bare[position] not in "]}":
            key, after_key = decode(self._bare, position) if self._bare[opening] == "{" else (len(members), position)
            value = self._next(after_key)
            members.append(_Member(key, position, value, decode(self._bare, value)[1]))
            position = self._next(members[-1].end)
        return opening, members

    def _next(self, position: int) -> int:
        found = _SEPARATORS.match(self._bare, position)
        return found.end() if found else position

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent(self) -> str:
        found = re.search(r'\n([ \t]+)"', self.text)
        return found[1] if found else "  "

    def _spelled(self, value: object, margin: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._indent()).replace("\n", self._line_end + margin)
