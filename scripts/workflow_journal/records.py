"""Typed records that do not import `typing`, which would add a tenth to every daily command."""

from __future__ import annotations

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
    from typing import NamedTuple as Record

    Json = dict[str, Any]
else:
    Json = dict

    class _RecordType(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = list(body["__annotations__"])
            defaults = [body.pop(field) for field in fields if field in body]
            return type(name, (namedtuple(name, fields, defaults=defaults),), {**body, "__slots__": ()})

    class Record(metaclass=_RecordType):
        """`typing.NamedTuple`, as far as type checkers and callers can tell."""


__all__ = ["Json", "Record"]
