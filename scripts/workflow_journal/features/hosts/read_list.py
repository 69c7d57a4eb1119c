"""Our files in the `read` list of Aider's settings. The user's own `read` waits, commented out, for `--remove`."""

from __future__ import annotations

import json
import re

from ...core.managed_block import block_text, with_block, without_block
from ...core.records import Json
from .parts import Outcome, Part, utf8, with_lines

_SHELVED = "# before workflow: "
_READ_ENTRY = re.compile(r"""(?m)(?:^|(?<=\A\ufeff))["']?read["']? *:.*(?:(?:\n(?:#.*|\r?))*\n(?:[ \t\]]|- ).*)*""")


class ReadList(Part):
    def __init__(self, path: str, files: list[str]) -> None:
        self.path, self._files = path, files

    def add(self, content: bytes, note: Json) -> Outcome:
        settings = _load(utf8(content))
        listed = _listed(settings)
        wanted = listed + [name for name in self._files if name not in listed]
        if wanted == listed:
            return Outcome(content)
        shelved = content
        if block_text(content, "#") is None:
            shelved = _READ_ENTRY.sub(lambda entry: re.sub("(?m)^", _SHELVED, entry[0]), utf8(content)).encode()
        changed = with_block(shelved, _entry(wanted), "#")
        if _load(utf8(changed)) != {**settings, "read": wanted}:
            raise ValueError("its `read` key is not a plain entry")
        return Outcome(changed)

    def remove(self, content: bytes, note: Json) -> Outcome:
        if block_text(content, "#") is None:
            return Outcome(content)
        rest = without_block(content, "#")
        restored = rest.replace(_SHELVED.encode(), b"")
        before = _listed(_load(utf8(restored)))
        theirs = [name for name in _listed(_load(utf8(content))) if name in before or name not in self._files]
        return Outcome(restored) if theirs == before else Outcome(with_lines(rest, [_entry(theirs)]), customised=True)


def _entry(files: list[str]) -> str:
    return f"read: {json.dumps(files, ensure_ascii=False)}"


def _load(text: str) -> Json:
    if not text.strip():
        return {}
    import yaml

    try:
        settings = yaml.load(text, yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    if not isinstance(settings, dict):
        raise ValueError("it is not a mapping")
    return settings


def _listed(settings: Json) -> list[str]:
    value = settings.get("read", "")
    return value if isinstance(value, list) else [] if value in ("", "~", "null") else [value]
