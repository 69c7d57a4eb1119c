"""references/schemas.json, from the shape that each operation gives for its answer.

str, int, float, bool, dict, None    that type; a whole number is a count
[X]                                  a list of X
(X, Y), or X | Y                     either
{"PASS", "FAIL"}                     one of these values
{"key": X, "other?": Y}              an object, which may lack `other`
a record class                       an object of its fields, which may lack those that have a default
"""

from __future__ import annotations

import json
import sys
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ..core.records import Json
from ..core.registry import COMMANDS
from .operation import find_operation
from .reply import Shape

_TYPES: dict[object, str] = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}
_ERROR = Shape({"code": str, "message": str, "next_step": str}, "error")


def published() -> str:
    """A line for each command and each shared shape, so that a diff shows which one changed."""
    shared: Json = {}
    answers = {"error": _ERROR} | {name: shape for name in COMMANDS if (shape := find_operation(name).answer)}
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "What workflow prints with --json",
        "description": (
            'Validate {"task add": OUTPUT}, under the command\'s name. A failure validates as it is.'
            " Any answer may gain keys."
        ),
        "type": "object",
        "additionalProperties": False,
    }
    tables = {"properties": {name: _schema(shape, shared) for name, shape in answers.items()}, "$defs": shared}
    parts = [_lines(head, "  "), *(f'  "{key}": {{\n{_lines(table, "    ")}\n  }}' for key, table in tables.items())]
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _lines(table: Json, margin: str) -> str:
    return ",\n".join(f"{margin}{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())


def _schema(form: Any, shared: Json) -> Json:
    if isinstance(form, Shape):
        return _of_shape(form, shared)
    if get_origin(form) is Literal or isinstance(form, set):
        return {"enum": sorted(get_args(form) or form, key=str)}
    if get_origin(form) in (list, tuple) or isinstance(form, list):
        return {"type": "array", "items": _schema((get_args(form) or form)[0], shared)}
    if get_origin(form) in (Union, UnionType) or isinstance(form, tuple):
        return {"anyOf": [_schema(one, shared) for one in get_args(form) or form]}
    if isinstance(form, dict):
        properties = {key.removesuffix("?"): _schema(value, shared) for key, value in form.items()}
        return {"type": "object", "required": [key for key in form if not key.endswith("?")], "properties": properties}
    if hasattr(form, "_fields"):
        return _schema(_keys_of(form), shared)
    if form in (None, NoneType):
        return {"type": "null"}
    return {"type": _TYPES[get_origin(form) or form], **({"minimum": 0} if form is int else {})}


def _of_shape(shape: Shape, shared: Json) -> Json:
    if shape.form is None:
        return {"$ref": f"#/$defs/{shape.name}"}
    form = _keys_of(shape.form) if hasattr(shape.form, "_fields") else shape.form
    if isinstance(form, dict):
        schema = _schema(form | shape.more, shared)
    else:
        schema = _schema(form, shared) | (_schema(shape.more, shared) if shape.more else {})
    schema = {key: value for key, value in (schema | shape.keywords).items() if value is not None}
    if not shape.name:
        return schema
    if shared.setdefault(shape.name, schema) != schema:
        raise ValueError(f"two shapes are called {shape.name}")
    return {"$ref": f"#/$defs/{shape.name}"}


def _keys_of(record: Any) -> Json:
    hints = get_type_hints(record, {**vars(sys.modules[record.__module__]), "Literal": Literal})
    return {name + "?" * (name in record._field_defaults): hint for name, hint in hints.items()}
