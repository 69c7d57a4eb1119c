"""The numbers and settings that Python code passes, whichever library made them."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.records import Json, entries, is_boolean
from ..core.text import Message
from ..journal.metrics import write_metrics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEEPEST = 20


def as_metrics(pairs: list[tuple[object, object]]) -> str:
    return write_metrics((name, str(one := _plain(given)), type(one) in (int, float)) for name, given in _flat(pairs))


def as_params(pairs: list[tuple[object, object]]) -> Json:
    return {name: _setting(one) for name, one in _flat(pairs)}


def _flat(pairs: list[tuple[object, object]], within: str = "") -> Iterator[tuple[str, object]]:
    """A mapping inside a mapping gives names such as `test.f1`."""
    if within.count(".") > _DEEPEST:
        raise ValueError(Message("this is too large or too deeply nested"))
    for name, value in pairs:
        inner = entries(value)
        yield from _flat(inner, f"{within}{name}.") if inner else [(f"{within}{name}", value)]


def _plain(value: Any) -> object:
    """A number of NumPy's, PyTorch's or the standard library's as an `int` or a `float`. Anything else as it is."""
    if is_boolean(value):
        return bool(value)
    if hasattr(value, "as_integer_ratio") and not hasattr(value, "denominator"):
        return float(str(value)) if not isinstance(value, float) else float(value)  # A 32-bit 0.9 must not widen.
    if hasattr(value, "denominator"):
        return int(value) if value.denominator == 1 else float(value)
    is_one_number = hasattr(value, "item") and set(getattr(value, "shape", (0,))) <= {1}
    return value.item() if is_one_number else value


def _setting(value: Any, depth: int = 0) -> object:
    """As JSON can hold it. What it cannot, such as an estimator or NaN, is taken as it prints."""
    if (isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1) and depth < 2:
        return [_setting(one, depth + 1) for one in value]
    value = _plain(value)
    is_held = value is None or isinstance(value, int) or (isinstance(value, float) and value - value == 0)
    return value if is_held else getattr(value, "__name__", None) or str(value)
