"""`workflow.toml`: every setting, and its default."""

from __future__ import annotations

import os

from ..core.errors import Problem
from ..core.records import Json, Record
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
    "encoding": "",
    "token_threshold": 3000,
    "deck": {
        "title": "",
        "group": "",
        "theme": "light",
        "template": "",
        "font": "",
        "chinese_font": "",
        "max_slides": 20,
    },
    "compare": {"max": [], "min": []},
    "gates": {"regime": "", "cross_review": ""},
    "team": {"remote": "", "lease_seconds": 1800, "skew_seconds": 60, "max_attempts": 3},
    "agents": {ANY: {"role": "", "skills": [], "model": "", "tier": ""}},
    "models": {"strong": ["opus", "fable"], "standard": ["sonnet"], "light": ["haiku"]},
    "policy": {ANY: {"high": "strong", "medium": "standard", "low": "light"}},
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
