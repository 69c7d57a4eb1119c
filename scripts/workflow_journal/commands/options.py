"""What an operation takes, and how each kind of value is read, from whichever interface it came."""

from __future__ import annotations

from collections.abc import Sequence


def split_commas(values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.replace("，", ",").split(",") if part.strip()]
