"""Which way text runs. Hebrew and Arabic go from right to left, and Latin words and sums inside them do not."""

from __future__ import annotations

import re

_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
LEFT_TO_RIGHT_MARK = "\u200e"
_WORD = re.compile(r"[^\W\d_]+")
_LANGUAGES = {"he-IL": "[\u0590-\u05ff\ufb1d-\ufb4f]", "fa-IR": "[پچژگکی]", "ar-SA": f"[{_LETTERS}]"}
_NUMBER = r"(?:(?<!\S)[-+−])?\$?[0-9](?:[!-'*-~]*[A-Za-z0-9%])?"  # Also a date, a ratio or a hash.
_LATIN = rf"[A-Za-z](?>(?:[^{_LETTERS}()\n]*(?:[A-Za-z0-9%+#]|(?<! )\([^{_LETTERS}()\n]*\)))*)"
# Left to themselves, -3 would show as 3- and 9 → 2 as 2 → 9.
_LEFT_TO_RIGHT = re.compile(rf"((?:{_NUMBER}(?: ?[A-Za-z]*+ ?(?:→|->|±) ?{_NUMBER})*(?: ?{_LATIN})?|{_LATIN}))")


def runs_leftward(words: str) -> bool:
    """By its first word, or else by half of them: a Hebrew sentence may well open with a product's name."""
    if not RIGHT_TO_LEFT.search(words):
        return False
    leftward = [bool(RIGHT_TO_LEFT.match(word)) for word in _WORD.findall(words)]
    return bool(leftward) and (leftward[0] or 2 * sum(leftward) >= len(leftward))


def leftward_language(words: str) -> str:
    return next((language for language, letters in _LANGUAGES.items() if re.search(letters, words)), "")


def stretches(words: str) -> list[tuple[str, bool]]:
    """The parts of right-to-left text, each with whether it runs the other way."""
    return [(part, place % 2 == 1) for place, part in enumerate(_LEFT_TO_RIGHT.split(words)) if part]
