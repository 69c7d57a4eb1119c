"""Patterns whose alternatives have names."""

from __future__ import annotations

import re
from collections.abc import Mapping


def named(patterns: Mapping[str, str]) -> re.Pattern[str]:
    """One pattern, of whose match `name_of` says which of them it was."""
    return re.compile("|".join(f"(?P<{name.replace('-', '_')}>{one})" for name, one in patterns.items()), re.I | re.A)


def name_of(match: re.Match[str] | None) -> str:
    return (match.lastgroup or "").replace("_", "-") if match else ""
