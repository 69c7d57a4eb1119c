"""Words that ask for nothing that could be checked."""

import re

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


def without_loose_words(text: str) -> str:
    for pattern in (VAGUE, OPEN_ENDED, UNTESTABLE, PLACEHOLDER):
        text = pattern.sub(" ", text)
    return text
