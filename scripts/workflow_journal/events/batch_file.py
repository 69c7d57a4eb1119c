"""A file of events for `log --from`: one JSON object a line."""

from __future__ import annotations

import json
import sys

from ..core.encoding import decode_text
from ..core.errors import BadInput, at
from ..core.records import Json
from ..core.text import Message, as_message

MAX_BATCH_BYTES, MAX_BATCH_EVENTS = 100 << 20, 100_000


def read_batch(path: str) -> tuple[list[Json], list[str]]:
    """The events, and the `file:line` of each. `-` is standard input."""
    name = "stdin" if path == "-" else path
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
            content = file.read(MAX_BATCH_BYTES + 1)
    except OSError as error:
        raise BadInput(
            "no-file",
            "cannot read {name}: {strerror}",
            "check the path",
            name=name,
            strerror=Message(error.strerror or ""),
        ) from None
    lines = [] if len(content) > MAX_BATCH_BYTES else decode_text(content, name).split("\n")
    numbered = [(f"{name}:{number}", line) for number, line in enumerate(lines, 1) if line.strip()]
    if len(content) > MAX_BATCH_BYTES or len(numbered) > MAX_BATCH_EVENTS:
        cause = "{name} is over the limit of {events:,} events or {size} MB"
        limits = {"events": MAX_BATCH_EVENTS, "size": MAX_BATCH_BYTES >> 20}
        raise BadInput("too-long", cause, "split it into several files", name=name, **limits)
    return [_event(place, line) for place, line in numbered], [place for place, _ in numbered]


def _event(place: str, line: str) -> Json:
    try:
        event = json.loads(line)
        if isinstance(event, dict):
            return event
        cause = "this is not a JSON object"
    except (ValueError, RecursionError) as error:
        cause = (
            Message("this is not JSON ({msg}, column {colno})", msg=error.msg, colno=error.colno)
            if isinstance(error, json.JSONDecodeError)
            else "this is too large or too deeply nested"
        )
    advice = Message("write one object a line, such as {example}", example='{"title": "What happened"}')
    raise BadInput("bad-json", at(place, as_message(cause)), advice)
