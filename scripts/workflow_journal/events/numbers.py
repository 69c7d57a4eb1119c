"""An event's numbers and parameters in words."""

from __future__ import annotations

from ..core.numbers import DIGITS, digits_apart, rounded
from ..core.records import Json
from ..core.text import Language, clip
from ..journal.event import Event
from ..journal.metrics import read_metrics

_MOST_LISTED = 12
_CURRENCIES = ("$", "NT$", "US$", "€", "£", "¥")


def amount(number: float, unit: str, digits: int = DIGITS) -> str:
    text = rounded(number, digits)
    return unit + text if unit in _CURRENCIES else text + unit if unit in ("", "%") else f"{text} {unit}"


def value_text(value: Json, digits: int = DIGITS) -> str:
    digits = max(digits, digits_apart(value[key] for key in ("before", "value") if key in value))
    text = " → ".join(amount(value[key], value["unit"], digits) for key in ("before", "value") if key in value)
    text += f" ± {rounded(value['sd'], 2)}" if "sd" in value else ""
    return text + (f" [{rounded(value['low'], digits)}, {rounded(value['high'], digits)}]" if "low" in value else "")


def values_line(values: Json, say: Language) -> str:
    digits = digits_apart(value["value"] for value in values.values())
    return listed([f"{name} = {value_text(value, digits)}" for name, value in values.items()], say)


def change_text(old: Json | None, new: Json | None) -> str:
    """With enough digits to tell the two apart."""
    digits = digits_apart(one["value"] for one in (old, new) if one)
    return " → ".join(value_text(one, digits) if one else "–" for one in (old, new))


def listed(texts: list[str], say: Language, most: int = _MOST_LISTED) -> str:
    more = [say("… and {count} more", count=len(texts) - most)] if len(texts) > most else []
    return "; ".join([*(clip(text, 120) for text in texts[:most]), *more])


def as_read(event: Event, say: Language) -> list[str]:
    """What was taken for a number, and what was not."""
    lines = [say("Numbers") + say(": ") + values_line(event.values, say)] if event.values else []
    metrics, others = read_metrics(event.metrics)
    if texts := [f"{one.label} {one.value}".strip() for one in metrics if not one.steps] + others:
        lines.append(say("Kept as text, so not compared or charted") + say(": ") + listed(texts, say, 5))
    return lines
