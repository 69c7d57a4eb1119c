"""Whether a sentence asks for something, and how strongly, in English and Chinese."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..model import PRIORITIES


def named(patterns: Mapping[str, str]) -> re.Pattern[str]:
    """One pattern, of whose match `name_of` says which of them it was."""
    return re.compile("|".join(f"(?P<{name.replace('-', '_')}>{one})" for name, one in patterns.items()), re.I | re.A)


def name_of(match: re.Match[str] | None) -> str:
    return (match.lastgroup or "").replace("_", "-") if match else ""


_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|「[^「」]*」|『[^『』]*』")
_ACTOR = "[者戶户員员統统人客商]"  # How the name of someone who acts ends. After a verb, 得 is only part of it.
_PERHAPS = (
    r" (?:not |already |also )?(?:be (?:slow|that)|seem|take|vary|differ|want|well|notice|wonder|recall"
    r"|have (?:been|seen|heard|noticed|\w+ed (?:that|the|an?|this|it)))\b"
)
_PLAIN = {
    "must": r"\b(?:must(?:n['’]t)?|shall|may(?! not (?:have (?:been|seen|heard|noticed)|notice)) (?:not|never|only)"
    r"|(?:is|are) (?:required|mandatory|forbidden|prohibited|not (?:allowed|permitted)))\b"
    r"|^no\b[^,.;]{1,60}\bmay\b|\bonly\b(?=(?: [\w'-]+){1,8} may\b)"
    r"|(?<![非未])(?<!不是)必[須须]|(?<![無无毋不必])[須须](?!知)|不得(?![不已])|不可(?![能用見见靠逆])|不[准允]|禁止|[嚴严]禁"
    rf"|[務务]必|(?<!不)一定要|[才只僅仅](?:可以|可(?![能用見见])|得(?![到知以]))|始得|(?<={_ACTOR})得先",
    "should": r"\b(?:should(?:n['’]t)?|ought to|(?:is|are) recommended)\b|最好|(?<![便適适事合權权])宜(?!蘭)"
    r"|(?<![回對对反供適适相效感因響响呼答理順顺])[應应](?![用付答收徵變变對对急])",
    "may": rf"\b(?:(?<!in )(?<!of )(?<!by )may(?! \d|{_PERHAPS})|(?:is|are) optional|optionally)\b|可以|可[選选]"
    rf"|(?:(?<={_ACTOR})|(?<=[亦均皆]))得(?![到知以出分獎奖標标票益失了不])",
}
_NEEDS = r"(?<!not )(?<!n't )(?<!n’t )\b(?:ha(?:s|ve)|needs?) to\b|\bcan(?:not|['’]t)\b"
_NEEDS += r"|(?<![無无不所必供毋])需(?!求)要?|不能"
_CAN = r"可(?![能靠用行讀读見见擴扩維维])"
_MODAL = named(_PLAIN)
# These are everyday words too, so they count only where requirements are expected.
_LISTED_MODAL = named(
    {
        "must": rf"{_NEEDS}|\b(?<!we )will\b|^(?:never|always|do not|don['’]t)\b|^only\b.{{1,60}}\bcan\b"
        r"|[才只僅仅]能|[僅仅]限",
        "should": r"^建[議议]",
        "may": rf"\bcould\b|(?<![許许認认不]){_CAN}",
    }
)
# Those of them that also lay down a rule in prose, unless it tells of how things are or of the authors' plans.
_RULE = re.compile(
    rf"{_NEEDS}|^(?:never(?! mind| before| ha[sd]\b)|always) \w|^only\b.{{1,60}}\bcan\b|只有.{{1,30}}才能"
    rf"|(?:系[統统]|使用者|用[戶户]){_CAN}",
    re.I | re.A,
)
_DESCRIBING = re.compile(
    r"(?i)\b(?:we|i|you|our|today|currently|now|at present|at the moment|so far|yet|still|often|old|legacy|used to"
    r"|complain\w*|was|were|team|someone)\b|^(?:this|that)\b"
    r"|我|目前|[現现][在行有況况]|[舊旧]|以往|[過过]去|常常|[經经]常|抱怨|[團团][隊队]"
)
_HEDGE = named(
    {
        "should": r"\b(?:ideally|preferably|(?:is|are|would be) (?:preferred|preferable|desirable))\b"
        r"|理想上|理想情[況况]",
        "may": r"\b(?:would be (?:nice|good|great)|nice[ -]to[ -]have|stretch goal|maybe|perhaps"
        r"|if time (?:permits|allows)"
        r"|(?:not|\w+n['’]t) (?:required|needed|necessary|mandatory|(?:have|need) to)"
        r"|need(?: not|n['’]t)|no need)\b"
        r"|不必(?!要的)|[不無无毋][需須须]|不一定要|(?:非|不是)必[要須须]|不[強强]制|行有[餘余]力|有空再",
    }
)
_SUBORDINATE = re.compile(r"(?i)[,，(（]|\b(?:that|which|who|when|where|so|because|and)\b|\bif\b")
_CLAUSE = re.compile(r"[;；。]|\. |,? but |, and |但")
_NOT_ASKING = re.compile(
    r"(?i)RFC ?2119|BCP ?14|[?？]$|^(?:this|the following) (?:document|section|page|spec\w*)\b"
    # Guesses.
    r"|\b(?:must|should|may) have been \w+ (?:last \w+|\w+ \w+ ago|long ago)|吧[。！]?$"
    r"|[應应][該该](?:是因[為为]|[沒没]有?[問问][題题]|是在?(?:[去前]年|上[個个]?[週周月次]|[之以]前|[當当][初時时]|昨天).{2,20}的。?$)"
)
_STORY = re.compile(r"as an? .{1,80}?\bI (?:want|need|can|would like)\b|[身作][為为].{1,30}我(?:想|希望|需要|要)", re.I)
_FOLLOWING = re.compile(r"(?i)following|these|以下|下列|如下")
_THE_LIST = r"(?:all (?:of )?)?(?:(?:the following|these)(?: [\w-]+)? requirements|the requirements below)"
_ANNOUNCING = re.compile(
    rf"(?i)(?:{_THE_LIST} [\w ]{{1,20}} (?:met|satisfied|fulfilled|implemented|delivered)\b[^:]{{0,60}}"
    rf"|(?:it|the (?:system|product|app\w*|solution)) [\w ]{{1,12}} (?:meet|satisfy|fulfill?|implement) {_THE_LIST}"
    r"|(?:本?系[統统]|上[線线]前).{1,6}(?:[滿满]足|符合|完成)(?:以下|下列|如下).{0,3}[需要]求"
    r"|(?:以下|下列).{0,3}[需要]求.{1,12}(?:[滿满]足|完成|[達达]成))[.。:：]?"
)


def unquoted(text: str) -> str:
    """Without code and quotations, whose words are not the author's."""
    return _QUOTED.sub("□", text)


def modals(text: str, *, listed: bool = False) -> list[str]:
    """One priority for each clause that has one. Its first modal verb decides: later ones are subordinate."""
    clauses = _CLAUSE.split(unquoted(text))
    found = (_MODAL.search(clause) or (_LISTED_MODAL.search(clause.strip()) if listed else None) for clause in clauses)
    return [name_of(match) for match in found if match]


def priority(text: str, *, listed: bool = False) -> str:
    return min(modals(text) or (modals(text, listed=True) if listed else ()), key=PRIORITIES.index, default="")


def hedge(text: str) -> str:
    """The priority of a wish or a waiver. One in a later clause, as in `Export, ideally as CSV`, is about a detail."""
    clause = _CLAUSE.split(unquoted(text))[0]
    match = _HEDGE.search(clause)
    is_detail = match and (_SUBORDINATE.search(clause, 0, match.start()) or re.search("即可|就能|也能", clause))
    return "" if is_detail else name_of(match)


def asks(sentence: str, *, listed: bool = False) -> bool:
    """Whether a sentence is a requirement by its own words."""
    has_words = priority(sentence, listed=listed) or _STORY.match(sentence) or (listed and hedge(sentence))
    return bool(has_words) and not _NOT_ASKING.search(sentence)


def states_a_rule(sentence: str) -> bool:
    """In everyday words, such as `needs to` and `cannot`."""
    words = unquoted(sentence)
    return bool(_RULE.search(words)) and not _DESCRIBING.search(words) and not _NOT_ASKING.search(sentence)


def announces_requirements(sentence: str) -> bool:
    return bool(_ANNOUNCING.fullmatch(sentence))


def without_modals(text: str) -> str:
    return _MODAL.sub(" ", text)


def lead_in(text: str) -> str | None:
    """The words that each item below completes, as after `The site must:`. None if this is no such opening."""
    stem = re.sub(r"(?i)(?: not| never| be able to| support| provide|能夠?|支[援持]|提供)?\s?[:：]$", "", text)
    if stem == text or not (priority(text) or states_a_rule(text)):
        return None
    if _FOLLOWING.search(stem):
        return text
    return None if _RULE.sub(" ", without_modals(stem))[-1:].strip("該该當当 ") else text[:-1].rstrip()
