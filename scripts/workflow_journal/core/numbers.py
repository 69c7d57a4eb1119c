"""Numbers as they are shown. What is stored is never rounded."""

from __future__ import annotations

import re
from collections.abc import Iterable

DIGITS = 4
_MOST_DIGITS = 12  # Past this, two floats differ only by the order in which they were added up.
_LONG_FRACTION = r"(?<![\w.])\d+\.\d{7,}(?:e[-+]?\d+)?(?!\.?\d)"


def rounded(number: float, digits: int = DIGITS) -> str:
    """To so many significant digits. The whole part stays whole, and 0.99996 does not pass for 1."""
    if isinstance(number, int):
        return str(number)
    digits = max(digits, len(f"{abs(number):.0f}")) if abs(number) < 1e15 else digits
    while (text := f"{number:.{digits}g}") in ("1", "100") and float(text) != number and digits < _MOST_DIGITS:
        digits += 1
    return text


def digits_apart(numbers: Iterable[float]) -> int:
    """The fewest digits at which these still look different from each other."""
    distinct = {rounded(number, _MOST_DIGITS): number for number in numbers}.values()
    enough = (n for n in range(DIGITS, _MOST_DIGITS) if len({rounded(one, n) for one in distinct}) == len(distinct))
    return next(enough, _MOST_DIGITS)


def with_short_numbers(text: str) -> str:
    """Rounds the long fractions that programs print. Those that a person would type stay as they are."""
    if "." not in text or not re.search(_LONG_FRACTION, text):
        return text
    digits = digits_apart(map(float, re.findall(r"\d+(?:\.\d+(?:e[-+]?\d+)?)?", text)))
    return re.sub(_LONG_FRACTION, lambda found: rounded(float(found[0]), digits), text)
