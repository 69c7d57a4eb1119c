"""What a host sends and what it wants back. Any field may be missing, or of another type than documented."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from ...core.records import Json
from ...core.text import clip
from .table import HOSTS, NESTED, Hooks

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_PATCH_HEADS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")
_EDITING_WORDS = ("edit", "write", "create", "replace", "patch")
_TRANSCRIPT_TAIL_BYTES = 1 << 18
_MODEL_LENGTH = 200


class Payload:
    def __init__(self, sent: str) -> None:
        self._fields = _object(sent.lstrip("\ufeff"))
        self.session = _text(self._fields, "conversation_id", "session_id", "sessionId")
        self.subagent = _text(self._fields, "agent_id", "subagent_id")
        self.source = _text(self._fields, "source")

    def folders(self) -> list[str]:
        roots = self._fields.get("workspace_roots")
        named = [self._fields.get("cwd"), *(roots if isinstance(roots, list) else ())]
        return [_native(folder) for folder in named if folder and isinstance(folder, str)]

    def is_edit(self) -> bool:
        """VS Code ignores matchers, and calls after every tool."""
        tool = _text(self._fields, "tool_name", "toolName").lower()
        return not tool or any(word in tool for word in _EDITING_WORDS)

    def edited_files(self) -> list[str]:
        given = self._fields.get("tool_input") or self._fields.get("toolArgs")
        arguments = (_object(given) or {"input": given}) if isinstance(given, str) else given
        if not isinstance(arguments, dict):
            return []
        patch = (line.partition(": ") for line in _text(arguments, "command", "input").split("\n"))
        paths = [_text(arguments, *_PATH_KEYS), *(path.strip() for head, _, path in patch if head in _PATCH_HEADS)]
        return [_native(path) for path in paths if path]

    def model(self, *, from_transcript: bool) -> str:
        named = _text(self._fields, "model_id", "model")
        if not named and from_transcript:
            named = _last_speaker(_text(self._fields, "transcript_path"))
        return clip(named, _MODEL_LENGTH)

    def reply(self, host: str, hooks: Hooks, event: str, text: str) -> Json:
        """Cursor and Copilot also run Claude Code's hooks, so the payload outranks the host's name."""
        keys, sent = [hooks.reply_key], self._fields
        if "cursor_version" in sent:
            keys = ["additional_context"]
        elif host in ("claude", "copilot") and "timestamp" in sent:
            # Where the event is named, Copilot CLI and VS Code cannot be told apart.
            names_event = "hook_event_name" in sent or "hookEventName" in sent
            keys, hooks = ["additionalContext", *[NESTED] * names_event], HOSTS["claude"].hooks or hooks
        nested = {"hookEventName": hooks.events.get(event), "additionalContext": text}
        return {key: nested if key == NESTED else text for key in keys}


def _object(text: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}


def _text(fields: Json, *spellings: str) -> str:
    found = next((value for value in map(fields.get, spellings) if value and isinstance(value, str)), "")
    return found.encode(errors="replace").decode()  # JSON can carry half of a surrogate pair.


def _native(path: str) -> str:
    """Cursor writes `/c:/project`, and Claude Code uses backslashes even under Git Bash."""
    path = path.replace("\\", "/")
    return path[1:] if os.name == "nt" and path[:1] + path[2:3] == "/:" else path


def _last_speaker(transcript: str) -> str:
    """The model of the main thread's latest turn, as Claude Code and Gemini record it."""
    if not os.path.isfile(transcript):
        return ""
    with suppress(OSError), open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TRANSCRIPT_TAIL_BYTES))
        for line in reversed(file.read().split(b"\n")):
            row = _object(line.decode(errors="replace")) if b'"model"' in line else {}
            turn = row.get("message") if row.get("type") == "assistant" else row.get("type") == "gemini" and row
            model = _text(turn, "model") if isinstance(turn, dict) and not row.get("isSidechain") else ""
            if model not in ("", "<synthetic>"):
                return model
    return ""
