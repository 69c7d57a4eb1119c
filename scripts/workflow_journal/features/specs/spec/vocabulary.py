"""What the words of a spec mean, in English and Chinese: ids, priorities, labels and the names of sections."""

from __future__ import annotations

import re
from collections.abc import Iterable
from unicodedata import normalize

from .modals import name_of, named, priority

_PREFIXES = "REQ|RQ|N?FR|[BSU]R|SRS|US|UC|AC|CON|NG|ASM|OD|OQ|[CR]"
_STANDARDS = "UTF|SHA|MD|AES|RSA|ISO|IEC|IEEE|RFC|PEP|CVE|CWE|TLS|HTTP|WCAG|GPT|COVID|FIPS|ES|IPV|RS|UTC|GMT"
_NUMBER = r"\d{1,6}(?:[-._]\d{1,6}){0,5}[a-z]?"
_FAMILIAR_ID = (
    rf"(?i:{_PREFIXES})(?:[-_][A-Za-z]\w{{0,15}}?){{0,3}}[-_.]?{_NUMBER}|(?:REQ|N?FR)(?:-[A-Z\d]{{2,20}}){{1,4}}"
)
_OTHER_ID = rf"(?!(?:{_STANDARDS})[-_])[A-Z][A-Z\d]{{0,9}}(?:[-_][A-Z][A-Z\d]{{0,15}}){{0,3}}[-_]{_NUMBER}"
_END = r"(?![A-Za-z\d]|[-_.][A-Za-z\d])"
ID = re.compile(rf"(?<![A-Za-z\d_/-])(?:{_FAMILIAR_ID}|{_OTHER_ID}){_END}")
_LEADING_ID = re.compile(
    rf"(?:(?:Requirement|需求) ?)?(?P<open>[`\[【(（]?)(?:(?P<familiar>{_FAMILIAR_ID})|(?P<other>{_OTHER_ID})"
    rf"|(?P<loose>(?![PQHV]\d|{_STANDARDS})(?:[A-Z]{{1,4}}|需求-?){_NUMBER})|(?P<clause>\d{{1,3}}(?:\.\d{{1,3}})+)){_END}"
    r"[`\]】)）]?\s*(?P<colon>[:：.、|–—-]+(?!\d))?\s*"
)
_TRAILING_ID = re.compile(rf"\s?[(\[（【]`?({ID.pattern})`?[)\]）】](?=[.。]?$)")
_TALKS_OF_IT = re.compile(
    r"(?:is|are|was|has|and|or|to|depends|covers|applies|needs|says|does|must|should)\b|[的與与和及是,，']"
)

_RANKS = {
    "must": r"must(?:[ -]haves?)?|shall|required|mandatory|essential|critical|必[須须要備备需]",
    "should": r"should(?:[ -]haves?)?|recommended|desirable|important|[應应][該该當当]?|建[議议]|重要",
    "may": r"may|could(?:[ -]haves?)?|optional|nice[ -]to[ -]haves?|stretch(?: goals?)?|次要|可[以選选]|[選选][配用]",
    "non-goal": r"won['’]?t(?:[ -]haves?)?|will not have|[暫暂]?不做",
}
_LEVELS = {
    "must": "m|high(?:est)?|p[01]|[最極]?高",
    "should": "s|med(?:ium)?|p2|中",
    "may": "c|low|p[34]|低",
    "non-goal": "w",
}
_RANK = named({name: f"{words}|{_LEVELS[name]}" for name, words in _RANKS.items()})
# Plain as the value of a priority, though as a heading they may mean anything.
_VALUE = named(
    {
        "must": r"[01]|now|mvp|core|blocker|urgent|very high|主要|核心|[緊紧]急",
        "should": r"2|next|normal|moderate|一般|普通|中等",
        "may": r"[3-5]|p5|later|future|someday|minor|trivial|lowest|very low|not required"
        r"|[最極]低|[之以日稍延][後后]|未[來来]|非必要",
        "non-goal": r"never|out of scope|[暫暂]不(?:考[慮虑]|[處处]理|支[援持]|實作)",
    }
)
_ANY_RANK = "|".join(_RANKS.values())
_TAG = re.compile(
    rf"\s?[(\[（【](?:(?:priority|優先[級序度]?)[:：]?\s?(\w[\w ]{{0,12}})|({_ANY_RANK}|p[0-4]))[)\]）】][:：]?"
    rf"|^({_ANY_RANK}|p[0-4])\s?(?:[:：]|[–—-] )|\s[–—-] ({_ANY_RANK})$",
    re.I,
)

_CRITERIA = r"acceptance(?: criteri(?:a|on)| tests?| scenarios?)?"
_CRITERIA += r"|(?:success |fit )?criteri(?:a|on)|ac ?\d*|done when|verif(?:y|ication)"
_CRITERIA += r"|[驗验]收(?:標準|标准|條件|条件|準則|方式|情境|[場场]景)?"
_PRIORITY = r"priority|prio|moscow|importance|[優优]先(?:[級级序度權]|順序)?|重要性"
_FIELD = named(
    {
        "criteria": _CRITERIA + "|(?:independent )?tests?|[獨独]立[測测][試试]",
        "scenario": r"scenario(?: outline| \d+)?|情境|[場场]景",
        "priority": _PRIORITY,
        "statement": r"requirement(?: [\d.]+)?|description|statement|(?:user )?story|需求(?:描述|說明)?|描述|[說说]明",
        "aside": r"rationale|why(?: [a-z ]{1,20})?|reason|notes?|source|owner|status"
        r"|examples?|see(?: also)?|depends on|related"
        r"|理由|原因|[備备][註注]|[來来]源|[狀状][態态]|負責人|[範范]例",
        "open-decision": r"open (?:question|decision|issue)|question|待決(?:事項|問題)?",
        "assumption": r"assumption",
        "non-goal": r"non-?goal|out of scope",
    }
)
_SECTION = named(
    {
        "non-goal": r"non-?goals?|out[ -]of[ -]scope|not in scope|future work|won['’]?t[ -]have"
        r"|非目[標标]|不在.{0,4}[範范][圍围]|[範范][圍围]之?外|不做",
        "open-decision": r"(?:open|unresolved) (?:questions?|decisions?|issues?)|^questions$"
        r"|[待未](?:[決决]|[確确][認认]|討論)",
        "assumption": r"^assumptions?$|^(?:前提|假[設设])(?:條件|事項)?$",
        "criteria": rf"^(?:{_CRITERIA}|(?:acceptance )?scenarios)$",
        "background": r"^(?:background|context|motivation|problem(?: statement)?|glossary|definitions|terminology"
        r"|references|rationale|examples?|risks|alternatives(?: considered)?|(?:table of )?contents|change ?log"
        r"|(?:revision |change |version )?history|(?:requirements? )?traceability(?: matrix)?"
        r"|(?:key )?entities|.{0,30}checklist|[關关][鍵键][實实][體体]"
        r"|(?:專案)?背景|[動动][機机]|[現现][況况]|名[詞词].{0,2}|[術术][語语]表?|[參参]考.{0,2}|目[錄录]|(?:修訂|變更|版本).{2})$",
        "overview": r"^(?:overview|introduction|(?:executive )?summary|about|purpose|why\b.*|current \w+|pain points"
        r"|next steps|概[述要]|[簡简]介|前言|摘要|目的|[緣缘]起|痛[點点])$",
        "constraint": r"constraints?$|限制(?:條件)?$|[約约]束",
        "requirement": r"requirements?\b|\b(?:features|stories|(?:non-?)?functional|capabilities)\b|需求|功能|要求",
    }
)
_SECTION_NUMBER = re.compile(
    r"^\W*(?:[\d.]+[\s、]|[一二三四五六七八九十壹貳參肆伍]+[、.)）])?\s*|\s*(?:[(（][^()]*[)）])?\W*$"
)
_COLUMN = named(
    {
        "id": r"(?:req(?:uirement)?\.? ?)?(?:id|key|ref|no\.?|#)|(?:需求)?(?:[編编][號号]|代[號碼])",
        "priority": _PRIORITY + "|level",
        "criteria": _CRITERIA + "|tests?",
        "requirement": r"(?:\w+ )?requirements?(?: \w+)?|(?:user )?story"
        r"|(?:功能)?需求(?:描述|[說说]明|[內内]容|項目)?",
        "description": r"description|statement|details?|feature|title|name|summary"
        r"|(?:功能)?(?:描述|[說说]明|名[稱称])|功能|[內内]容",
    }
)
_STEP = named(
    {
        "given": r"(?-i:Given|GIVEN)\b|假[設设如定]|[給给]定",
        "when": r"(?-i:When|WHEN)\b|[當当](?![天日月前然地])",
        "then": r"(?-i:Then|THEN|And|AND|But|BUT)\b|那[麼么]|[則则]|而且|[並并]且",
    }
)
_ONE_REQUIREMENT = re.compile(
    r"(?i)(?:requirement|(?:user )?story|需求|(?:使用者|用[戶户])?故事) ?(?:[\d.]+ ?(?:[:：–—-]|$)|[:：](?=.)) ?"
)
_HAS_OUTCOME = re.compile(r"(?i)\bthen\b|那[麼么]|[，,] ?[則则]|^[則则]")
_TYPES = {"C": "constraint", "CON": "constraint", "NG": "non-goal", "ASM": "assumption", "AC": "criterion"}
_TYPES |= dict.fromkeys(("OD", "OQ"), "open-decision")


def joined(texts: Iterable[str]) -> str:
    """Chinese has no space after its punctuation."""
    return re.sub(r"(?<=[。！？，；：]) ", "", " ".join(filter(None, texts)))


def split_id(text: str) -> tuple[str, str]:
    """The id that a statement starts with, if any, and the rest."""
    head = re.sub(r"[Ａ-Ｚａ-ｚ０-９－]", lambda wide: normalize("NFKC", wide[0]), text[:80]).replace("\u2011", "-")
    match = _LEADING_ID.match(head)
    if not match:
        return "", text
    rest = text[match.end() :]
    if match["clause"]:
        is_id = bool(priority(rest)) and not rest[:1].islower() and not re.match(r"[秒分小天倍個%]|[KMGT]B", rest)
    elif match["colon"] or match["loose"]:
        is_id = bool(match["colon"]) or match["open"] in ("[", "【")
    else:
        is_id = bool(match["open"] or match["familiar"] or not rest[:1].islower()) and not _TALKS_OF_IT.match(rest)
    id = match["familiar"] or match["other"] or match["loose"] or match["clause"]
    return (id.upper(), rest) if is_id else ("", text)


def split_trailing_id(text: str) -> tuple[str, str]:
    match = _TRAILING_ID.search(text, max(0, len(text) - 80))
    return (match[1].upper(), text[: match.start()] + text[match.end() :]) if match else ("", text)


def type_of(id: str) -> str:
    return _TYPES.get(re.split(r"[-_.\d]", id)[0], "")


def split_field(text: str) -> tuple[str, str]:
    """What a label such as `Priority:` announces, and the rest."""
    label, *rest = re.split(r"\s?[:：]\s?", text, maxsplit=1)
    field = name_of(_FIELD.fullmatch(label))
    is_label = field and (rest or field in ("criteria", "statement"))
    return (field, "".join(rest)) if is_label else ("", text)


def split_tag(text: str) -> tuple[str, str]:
    """The priority that a tag such as `(should)` gives, and the text without it."""
    match = _TAG.search(text)
    tagged = rank(match[match.lastindex or 0]) if match else ""
    return (tagged, (text[: match.start()] + text[match.end() :]).strip()) if match and tagged else ("", text)


def rank(word: str) -> str:
    """The priority that a cell or a field names, or `non-goal`."""
    word = _bare(normalize("NFKC", word)).lstrip("-–— ")
    first = re.split(r"[\s,/]", word)[0]
    return name_of(_RANK.fullmatch(word) or _VALUE.fullmatch(word) or _RANK.fullmatch(first))


def heading_rank(title: str) -> str:
    name = re.sub(r"(?i)\s?(?:requirements|features|priority|需求|功能)$", "", _bare(title))
    return name_of(_RANK.fullmatch(name)) if len(name) > 1 else ""


def split_title(heading: str) -> tuple[bool, str]:
    """Whether a heading says that it is one requirement, as `User story 2 - Refunds` does, and the rest of it."""
    match = _ONE_REQUIREMENT.match(heading)
    return bool(match), heading[match.end() if match else 0 :]


def has_outcome(scenario: str) -> bool:
    return bool(_HAS_OUTCOME.search(scenario))


def section(title: str) -> str:
    return name_of(_SECTION.search(_bare(title)))


def column(title: str) -> str:
    return name_of(_COLUMN.fullmatch(title))


def step(text: str) -> str:
    return name_of(_STEP.match(text))


def _bare(name: str) -> str:
    """A section's or a priority's name, without its number, signs and brackets. No name is long."""
    return _SECTION_NUMBER.sub("", name[:120])
