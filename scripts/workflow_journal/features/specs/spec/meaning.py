"""What can be told of a requirement's meaning from its words alone: its terms, its limit, and whether it forbids."""

from __future__ import annotations

import re
from itertools import islice, pairwise
from unicodedata import normalize, numeric

from ....core.records import Record
from . import modals, vocabulary

_WORD = re.compile(r"[\u3400-\u9fff]|\d+(?:\.\d+)?|[^\W\d_\u3400-\u9fff]+|[<>=≤≥%+#]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
_FILLERS = frozenset(("a", "an", "the", "be", "is", "are", "not", "never", "always", "can", "will", *"不的該该能夠"))
_COMMON = re.compile(
    r"(?i)\b(?:system|app|application|users?|able|to|of|in|on|for|and|or|it|its|as|by|with|that)\b|系[統统]|使用者|用[戶户]"
)
_FORBIDS = re.compile(
    r"(?i)\b(?:not|never|no|cannot|forbidden|prohibited)\b|n['’]t\b|不[得可能准允應应宜]|禁止|[嚴严]禁"
)

_MOST_AMOUNTS = 20  # Each costs a pass over the text, and a sentence has few.
_SCALES = {
    "ms|milliseconds?|毫秒": ("s", 0.001),
    "s|secs?|seconds?|秒[鐘钟]?": ("s", 1),
    "mins?|minutes?|分[鐘钟]": ("s", 60),
    "h|hours?|小[時时]": ("s", 3600),
    "days?|[天日]": ("s", 86400),
    "weeks?|[週周]": ("s", 7 * 86400),
    "months?|[個个]月": ("s", 30 * 86400),
    "years?|年": ("s", 365 * 86400),
    "kb": ("B", 1e3),
    "mb": ("B", 1e6),
    "gb": ("B", 1e9),
}
_AMOUNT = re.compile(
    rf"(?i)(?<![\w.-])(\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d+)?) ?(?:({'|'.join(_SCALES)})(?![a-z]))?", re.A
)
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_NUMBERS |= {"ten": 10, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90}
# "One" and 一 are mostly articles or parts of words, so they count only before a unit.
_SPELLED = re.compile(
    rf"(?i)\b(?!one(?! (?:{'|'.join(_SCALES)})\b))(?:{'|'.join(_NUMBERS)})\b"
    rf"|(?<![唯同每統统單单任第])(?!一[次個个筆笔位](?!月))[一二兩两三四五六七八九十百千]{{1,7}}(?={'|'.join(_SCALES)}|[次個个筆笔位])"
)
_BEFORE = re.compile(
    r"(?i)(?:(?P<most>\b(?:within|under|below|at most|up to|(?:less|fewer) than|(?:no|not) (?:be )?(?:more|longer) than"
    r"|not exceed|a maximum of)|[<≤]=?|不得?超[過过]|[最至]多|[低少小][於于])"
    r"|(?P<least>\b(?:at least|(?:no|not) (?:be )?(?:less|fewer) than|a minimum of)|[>≥]=?|[至最]少|不得?[低少][於于])"
    r"|(?P<exactly>\b(?:for|(?:expires?|times? out) (?:after|in))|保[留存])) ?$"
)
_AFTER = re.compile(r"(?P<most>[以之]?[內内]|以下| ?or (?:less|fewer))|(?P<least>以上| ?or more)")

VAGUE = re.compile(
    r"(?i)\b(?:(?<!fail )fast(?![- ]forward)|quickly|promptly|soon|timely|efficient(?:ly)?|performant|scalable"
    r"|user-friendly|easy|easily|intuitive(?:ly)?|seamless(?:ly)?|robust|reasonabl[ey]|adequate(?:ly)?|as needed"
    r"|(?:as|where|if|when) (?:appropriate|possible|necessary|practical))\b"
    r"|快速(?![鍵键排])|迅速|[盡儘尽][快速量]|[盡儘尽]可能"
    r"|高效|友善|友好|易[於于用]|直[覺觉]|流[暢畅]|適當|适当|合理|必要[時时]|視情況"
)
OPEN_ENDED = re.compile(
    r"(?i)\b(?:etc|and so on|and more|and the like|but not limited to)\b|等等|諸如此類|但不限[於于]"
)
UNTESTABLE = re.compile(
    r"(?i)\b(?:(?:bug|error)-free|(?:no|zero|without|free of) (?:bugs|defects)|future-proof"
    r"|100 ?% (?:uptime|availab\w+|reliable|secure|safe)|(?:completely|perfectly|totally) (?:secure|safe|reliable)"
    r"|(?:all|every|any) (?:possible|conceivable)|(?:try|strive|aim|attempt) to be)\b"
    r"|\b(?:never (?:fail|crash|go down)|works? (?:well|correctly|properly|as expected))(?=\W*$)"
    r"|永不(?:當機|故障|出錯)|[絕绝][對对]安全|零(?:錯誤|缺陷|故障)|沒有任何(?:錯誤|缺陷)"
    r"|所有可能|完美|(?:正常運作|運作正常)(?=\W*$)"
)
PLACEHOLDER = re.compile(
    r"(?a)\b(?:TBD|TBC|TBA|TODO(?! (?:list|item|comment))|FIXME|XXX|(?i:tbd|to be (?:determined|decided|defined)"
    r"|lorem ipsum|needs clarification))\b|[?？]{3}|\{\{[^{}]{1,200}\}\}|待[定補补](?![位貨])|待填(?![寫写])"
)


class Limit(Record):
    side: str  # most, least or exactly
    amount: float
    unit: str
    of: str  # The text without it.


def words(text: str) -> list[str]:
    """Blind to case, width and punctuation. Each Chinese character is a word."""
    return _WORD.findall(normalize("NFKC", text).casefold())


def gist(text: str) -> tuple[str, ...]:
    """What is asked, apart from how strongly and whether for or against."""
    return tuple(_ENDING.sub("", word) for word in words(modals.without_modals(text)) if word not in _FILLERS)


def terms(text: str) -> frozenset[str]:
    """The words that tell one requirement from another. In Chinese, pairs of characters too."""
    distinctive = gist(_COMMON.sub(" ", modals.without_modals(text)))
    return frozenset(distinctive).union(a + b for a, b in pairwise(distinctive) if a[0] >= "\u3400" <= b[0])


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def forbids(text: str) -> bool:
    return len(_FORBIDS.findall(modals.unquoted(text))) % 2 == 1


def limits(text: str) -> list[Limit]:
    """Bounds such as `within 2 s` or `至少 12`. One inside a condition or a prohibition may point either way."""
    found, text = [], _in_digits(text)
    for amount in islice(_AMOUNT.finditer(text), _MOST_AMOUNTS):
        before = _BEFORE.search(text, max(0, amount.start() - 24), amount.start())
        after = _AFTER.match(text, amount.end())
        head = text[: before.start() if before else amount.start()]
        is_condition = re.search(r"(?i)(?:\b(?:if|when|unless|with)\b|[若當当]|如果)[^,，]*$", head[-200:])
        if (bound := before or after) and not is_condition and not forbids(head):
            size, unit = _measured(amount)
            rest = head + " " + text[after.end() if after else amount.end() :]
            if unit or bound.lastgroup != "exactly":
                found.append(Limit(bound.lastgroup or "", size, unit, rest))
    return found


def figures(text: str) -> list[tuple[float, str]]:
    """Each amount with its unit, whatever it bounds. That of `AES-256` counts, and that of `FR-2` does not."""
    text = _in_digits(vocabulary.ID.sub(" ", text)).replace("-", " ")
    return [_measured(amount) for amount in _AMOUNT.finditer(text)]


def _measured(amount: re.Match[str]) -> tuple[float, str]:
    scales = (scale for units, scale in _SCALES.items() if re.fullmatch(units, amount[2] or "", re.I))
    unit, scale = next(scales, ("", 1))
    return round(float(amount[1].replace(",", "")) * scale, 9), unit


def _in_digits(text: str) -> str:
    return _SPELLED.sub(lambda number: str(_value(number[0].lower())), normalize("NFKC", text))


def _value(spelled: str) -> int:
    if spelled.isascii():
        return _NUMBERS[spelled]
    total = last = 0
    for digit in (int(numeric(character)) for character in spelled.replace("两", "二").replace("兩", "二")):
        total, last = (total + (last or 1) * digit, 0) if digit >= 10 else (total, digit)
    return total + last


def without_loose_words(text: str) -> str:
    for pattern in (VAGUE, OPEN_ENDED, UNTESTABLE, PLACEHOLDER):
        text = pattern.sub(" ", text)
    return text
