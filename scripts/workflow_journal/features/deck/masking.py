"""Entries that were typed by hand have never been masked, and decks and reports get passed around."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from ...core.masking import MASK, is_secret, mask
from ...core.records import Json
from ...journal.event import Event
from ...journal.metrics import read_values
from ...journal.params import read_params, write_params

T = TypeVar("T")


class Masker:
    """Gives a value back with its secrets masked, however deep they lie. Each text is scanned once."""

    def __init__(self) -> None:
        self._masked: Callable[[str], str] = cache(lambda text: mask(text)[0])

    def __call__(self, value: T) -> T:
        return cast(T, self._walk(value))

    def event(self, event: Event) -> Event:
        """A number or a parameter can be a secret by its name alone."""
        masked = self(event)
        if masked.metrics != event.metrics:
            masked = masked._replace(values=read_values(masked.metrics))
        return masked._replace(params=_masked_params(event.params)) if event.params else masked

    def _walk(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._masked(value)
        if isinstance(value, dict):
            return {name: self._walk(inner) for name, inner in value.items()}
        if hasattr(value, "_fields"):
            return type(value)(*[inner and self._walk(inner) for inner in value])
        return [self._walk(inner) for inner in value] if isinstance(value, list | tuple) else value


def _masked_params(params: Json) -> Json:
    written = write_params({name: MASK if is_secret(name, value) else value for name, value in params.items()})
    return read_params(mask(written)[0])
