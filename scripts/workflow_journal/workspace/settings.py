"""`workflow.toml`: every setting, its default, and what a wrong one is told."""

from __future__ import annotations

import os
from collections.abc import Iterator

from .. import __version__
from ..core.errors import BadInput, Problem, did_you_mean
from ..core.files import read_any_text, signature
from ..core.records import Json, Record
from .checkout import Memo
from .layout import SETTINGS, Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


ANY = "*"  # As a key: the user names the keys of this table.

DEFAULTS: Json = {
    "author": "",
    "require_model": False,
    "mask_secrets": True,
    "hooks": True,
    "token_threshold": 3000,
    "deck": {"group": "", "theme": "light", "template": "", "font": "", "chinese_font": "", "max_slides": 20},
    "gates": {"regime": "", "cross_review": ""},
    "team": {"remote": "", "lease_seconds": 1800, "skew_seconds": 60, "max_attempts": 3},
    "agents": {ANY: {"role": "", "skills": [], "model": "", "tier": ""}},
    "models": {"strong": ["opus", "fable"], "standard": ["sonnet"], "light": ["haiku"]},
    "policy": {ANY: {"high": "strong", "medium": "standard", "low": "light"}},
}
_DECLARATIONS = ("commands", "intents", "defaults", "resources", "include")  # evidence/declared.py reads these.
_TYPE_NAMES = {
    str: "text in quotes",
    bool: "true or false, without quotes",
    int: "a whole number",
    list: 'a list such as ["a", "b"]',
    dict: "a table",
}

TIERS = tuple(DEFAULTS["models"])  # Strongest first.


class Settings(Record):
    given: Json
    problems: list[Problem]

    def value(self, *keys: str) -> Any:
        given, default = self.given, DEFAULTS
        for key in keys[:-1]:
            given, default = given.get(key, {}), default.get(key) or default[ANY]
        return given.get(keys[-1], default[keys[-1]])


def settings_path(workspace: Workspace) -> str:
    """Beside the journal, or else in the project root."""
    beside = workspace.path(SETTINGS)
    return beside if os.path.exists(beside) else os.path.join(workspace.root, SETTINGS)


def load_settings(workspace: Workspace, memo: Memo) -> Settings:
    path = settings_path(workspace)
    if not (version := signature(path)):
        return Settings({}, [])
    given, problems = memo.get("settings", f"{__version__} {version}", lambda: _read(path, workspace.shown(path)))
    return Settings(given, [Problem(*problem) for problem in problems])


def read_toml(path: str) -> tuple[Json, str]:
    import tomllib

    text = read_any_text(path)
    try:
        return tomllib.loads(text), text
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput("bad-settings", f"{path} is not valid TOML: {error}", "mend that line") from None


def _read(path: str, name: str) -> tuple[Json, list[Problem]]:
    given, text = read_toml(path)
    given = {key: value for key, value in given.items() if key not in _DECLARATIONS}
    return given, list(validate(given, DEFAULTS, name, text))


def validate(given: Json, known: Json, file: str, text: str, prefix: str = "") -> Iterator[Problem]:
    """Drop and name unknown keys. A value of the wrong type is an error, since no default would be safe."""
    for key, value in list(given.items()):
        line, default = line_of(text, prefix + key), known.get(key, known.get(ANY))
        if default is None:
            del given[key]
            advice = did_you_mean(key, [name for name in known if name != ANY])
            yield Problem("unknown-setting", file, line, f"unknown setting `{prefix}{key}`", advice)
            continue
        if type(default) is int and type(value) is float and abs(value) < 1e9:
            given[key] = value = -int(-value // 1)
        if isinstance(default, list) and isinstance(value, str):
            given[key] = value = [value]
        item_type = type(default[0]) if isinstance(default, list) and default else str
        if type(value) is not type(default) or (type(value) is list and any(type(v) is not item_type for v in value)):
            raise BadInput(
                "bad-settings",
                f"{file}:{line}: `{prefix}{key}` must be {_TYPE_NAMES[type(default)]}",
                "mend that line",
            )
        if isinstance(default, dict):
            yield from validate(given[key], default, file, text, f"{prefix}{key}.")


def line_of(text: str, dotted_key: str) -> int:
    """tomllib keeps no positions, so find each part of the key in turn."""
    import re

    position = 0
    for part in dotted_key.split("."):
        found = re.compile(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(part)})(?=[\"']?\s*[=.\]])").search(text, position)
        position = text.rfind("\n", 0, found.start(1)) + 1 if found else position
    return text.count("\n", 0, position) + 1
