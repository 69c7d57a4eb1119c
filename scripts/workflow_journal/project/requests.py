"""What a request to log an event may hold, from whichever door it came."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import datetime

from ..errors import BadInput
from ..journal.entry import PROSE_FIELDS
from ..records import Json
from .settings import did_you_mean

_TEXT_KEYS = (
    "title",
    "body",
    *PROSE_FIELDS,
    "verdict",
    "verdict_note",
    "model",
    "task",
    "supersedes",
    "time",
    "author",
)
_LIST_KEYS = ("slides", "artifacts", "tags")
_ALSO_CALLED = {"slide": "slides", "files": "artifacts"}
# What we work out ourselves. Accepting them lets the output of `events --json` go back in.
_DERIVED_KEYS = (
    "ref",
    "number",
    "id",
    "phase",
    "stale",
    "unlogged",
    "sampled",
    "receipt",
    "superseded_by",
    "retracted",
)


def checked(request: Json) -> Json:
    fields: Json = {}
    for given, value in request.items():
        key = _ALSO_CALLED.get(given.lower(), given.lower())
        if value in (None, "", []) or key in _DERIVED_KEYS:
            continue
        if key in _LIST_KEYS:
            fields[key] = _list(key, value)
        elif key not in _TEXT_KEYS:
            raise BadInput("unknown-key", f"an event has no `{given}`", did_you_mean(given, [*_TEXT_KEYS, *_LIST_KEYS]))
        elif isinstance(value, Mapping) and key == "metrics":
            fields[key] = "; ".join(f"{name} {figure}" for name, figure in value.items())
        else:
            fields[key] = _text(key, value)
    if body := fields.pop("body", ""):  # Only typed events have one.
        fields["phenomenon"] = f"{fields.get('phenomenon', '')}\n\n{body}"
    if not fields.get("title", "").strip():
        raise BadInput("empty-title", "the title is empty", 'say what happened: `workflow log "Title"`')
    return fields


def _list(key: str, value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [_text(key, item) for item in value]
    return [_text(key, value)] if key == "slides" else split_commas([_text(key, value)])


def split_commas(values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.replace("，", ",").split(",") if part.strip()]


def _text(key: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | os.PathLike):
        raise BadInput("bad-value", f"`{key}` must be text", "put its value in double quotes")
    return str(value)


def logged_time(given: str) -> str | None:
    """For history that is logged after the fact. Without an offset it is local time."""
    try:
        time = datetime.fromisoformat(given) if given else None
        if time and not 1971 <= time.year < 3000:
            raise ValueError(given)
    except ValueError:
        raise BadInput("bad-value", f"`{given[:80]}` is no time", "write it as 2027-01-02T09:45") from None
    return (time if time.tzinfo else time.astimezone()).isoformat(timespec="seconds") if time else None
