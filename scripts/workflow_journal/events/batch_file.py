"""A file of events for `log --from`: one JSON object a line."""

from __future__ import annotations

import json
import sys

from ..core.encoding import decode_text
from ..core.errors import BadInput
from ..core.records import Json

MAX_BATCH_BYTES, MAX_BATCH_EVENTS = 100 << 20, 100_000


def read_batch(path: str) -> tuple[list[Json], list[str]]:
    """The events, and the `file:line` of each. `-` is standard input."""
    name = "stdin" if path == "-" else path
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
            content = file.read(MAX_BATCH_BYTES + 1)
    except OSError as error:
        raise BadInput("no-file", f"cannot read {name}: {error.strerror}", "check the path") from None
    lines = [] if len(content) > MAX_BATCH_BYTES else decode_text(content, name).split("\n")
    numbered = [(f"{name}:{number}", line) for number, line in enumerate(lines, 1) if line.strip()]
    if len(content) > MAX_BATCH_BYTES or len(numbered) > MAX_BATCH_EVENTS:
        limit = f"{MAX_BATCH_EVENTS:,} events or {MAX_BATCH_BYTES >> 20} MB"
        raise BadInput("too-long", f"{name} is over the limit of {limit}", "split it into several files")
    return [_event(place, line) for place, line in numbered], [place for place, _ in numbered]


def _event(place: str, line: str) -> Json:
    try:
        event = json.loads(line)
        if isinstance(event, dict):
            return event
        cause = "this is not a JSON object"
    except (ValueError, RecursionError) as error:
        cause = (
            f"this is not JSON ({error.msg}, column {error.colno})"
            if isinstance(error, json.JSONDecodeError)
            else "this is too large or too deeply nested"
        )
    raise BadInput("bad-json", f"{place}: {cause}", 'write one object a line, such as {"title": "What happened"}')
