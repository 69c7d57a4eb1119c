"""The JSON or TOML of a problem or an answer, before any meaning is read into it."""

from __future__ import annotations

import json
import tomllib
from collections import Counter

from ....core.encoding import decode_text
from ....core.errors import BadInput
from ....core.records import Json
from ....core.text import Message

MAX_BYTES = 2 << 20


def read_document(path: str) -> Json:
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(
            "no-file", "cannot read {path}: {strerror}", "check the path", path=path, strerror=error.strerror
        ) from None
    if len(content) > MAX_BYTES:
        raise BadInput(
            "too-long", "{path} is over the limit of {limit} MB", "split the problem", path=path, limit=MAX_BYTES >> 20
        )
    text = decode_text(content, path)
    try:
        found = tomllib.loads(text) if path.lower().endswith(".toml") else json.loads(text, object_pairs_hook=_unique)
        if isinstance(found, dict):
            return found
        cause = f"{path}: this is not a JSON object"
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno}: this is not JSON ({error.msg}, column {error.colno})"
    except RecursionError:
        cause = f"{path}: this is nested too deeply"
    except ValueError as error:
        cause = f"{path}: {error}"
    raise BadInput("bad-file", cause, "mend that; references/scheduling.md shows the format")


def _unique(pairs: list[tuple[str, object]]) -> Json:
    """Left to itself, `json` keeps the last of two equal keys, which would lose constraints in silence."""
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(Message("the key `{repeated}` is given twice", repeated=repeated[0][:80]))
    return dict(pairs)
