"""An event's words, as much of them as an audience can take in. The notes hold them all."""

from __future__ import annotations

import re

from ...language import Language
from ...records import Json
from ..cleaning import clean, file_name, literal, one_line, phrase
from ..layout.house import house_stage
from ..layout.measure import width
from ..layout.pages import title_line
from ..slides import VERDICT_BADGES, Span, Text

_CODE = re.compile(
    r"""
      \b(?:SELECT|CREATE|INSERT|UPDATE|DELETE|ALTER|DROP)\ [A-Za-z*] | \b(?:WHERE|GROUP\ BY)\b
    | [a-z]\w{1,40}\((?!s\)) | [a-z]\.[a-z]{1,20}_[a-z] | \w://     # a call, a member or an address
    | (?<!\S)--[a-z] | \b[A-Za-z]:[\\/] | ```                       # an option, a machine's path or a listing
    | \b[0-9a-f]{8}-[0-9a-f]{4}- | \b(?=\D{0,19}\d)[0-9a-f]{20} | \b[A-Z]{12} | \d{9}    # an identifier
    """,
    re.VERBOSE | re.ASCII,
)
_CLAUSE_END = re.compile(r"(?<=[.!?;])(?= )|(?<=[。！？；：，\n])")
_MACHINE_PATH = re.compile(r"(?<![\w/:.])(?:[A-Za-z]:[\\/]|~?/(?=[^\s/]+/)|\\\\)[^\s`'\"，。；）)]+")
_NUMBER = re.compile(r"(?<![\w.,:-])\d", re.ASCII)
_GIST_EMS, _GIST_NUMBERS = 80, 4


def gist(field: str, ems: float = _GIST_EMS) -> Text:
    """Its opening clauses, up to the first that is code or one too many. An ellipsis ends half a sentence."""
    text = re.sub(r"(?m)^\s*(?:[-*•]|#+) +", "", clean(field)).strip()
    kept = ""
    for clause in _CLAUSE_END.split(text[: int(ems * 8)]):
        longer = kept + clause
        if _CODE.search(clause) or len(_NUMBER.findall(longer)) > _GIST_NUMBERS or width((Span(longer),), 1) > ems:
            break
        kept = longer
    if (
        not kept
        and not _CODE.search(opening := text[: int(ems * 3)])
        and len(_NUMBER.findall(opening)) <= _GIST_NUMBERS
    ):
        return brief(text, ems)
    if kept == text:
        return literal(text)
    if kept.endswith((".", "。")):
        return literal(kept)
    kept = kept.rstrip(" \n;；：，")
    return literal(f"{kept}…") if width((Span(kept),), 1) > 8 else ()


def brief(words: str, ems: float) -> Text:
    """For an overview, where the whole is a slide or a note away."""
    text = one_line(words[: int(ems * 8)])
    if width((Span(text),), 1) <= ems:
        return phrase(text)
    text = text[: int(ems * 3)]
    while width((Span(text),), 1) > ems - 1:
        text = text[:-4]
    return phrase(re.sub(r" [!-~]{0,20}$", "", text).rstrip(" ,;，；→+") + "…")


def is_title(words: str) -> bool:
    stage = house_stage()
    return len(words) < 300 and bool(title_line(phrase(words), stage.layouts["content"].frames["title"], stage))


def name_of(event: Json, say: Language) -> str:
    return one_line(event["title"]) or say("Event #{ref}", ref=event["ref"])


def headline(event: Json, say: Language) -> str:
    return one_line(event["slides"][0]) if event["slides"] and is_title(event["slides"][0]) else name_of(event, say)


def badge(event: Json) -> Text:
    return (Span(VERDICT_BADGES[event["verdict"]], bold=True),) if event["verdict"] else ()


def stale_flag(event: Json, say: Language) -> Text:
    return (Span("▲ " + say("Files changed since"), bold=True),) if event["stale"] else ()


def joined(*parts: Text) -> Text:
    return tuple(span for part in parts if part for span in (Span(" · "), *part))[1:]


def portable(words: str) -> str:
    """Drafts are committed and decks are sent around, so a path of someone's machine is cut to its last name."""
    return _MACHINE_PATH.sub(lambda path: file_name(path[0]), words)


def citation(events: list[Json], say: Language) -> Text:
    refs = ", ".join(f"#{ref}" for ref in dict.fromkeys(event["ref"] for event in events))
    return phrase(say("Events: {refs}", refs=refs)) if refs else ()


def in_full(event: Json, say: Language) -> list[Text]:
    def listed(paths: list[str]) -> str:
        return ", ".join(file_name(path) if re.match(r"[/\\~]|\.\./|\w:", path) else path for path in paths)

    verdict = " ".join(filter(None, [event["verdict"], event["verdict_note"]]))
    rows = [
        ("", event["body"]),
        (say("Phenomenon"), event["phenomenon"]),
        (say("Cause"), event["cause"]),
        (say("Action"), event["action"]),
        (say("Verify"), event["verify"]),
        (say("Metrics"), event["metrics"]),
        (say("Verdict"), verdict),
        *((say("Takeaway"), takeaway) for takeaway in event["slides"]),
        (say("Files"), listed(event["artifacts"])),
        (say("Changed since"), listed(event["stale"])),
    ]
    return [(Span(label + say(": ")), *text) if label else text for label, words in rows if (text := literal(words))]


def notes(event: Json, say: Language) -> tuple[Text, ...]:
    return (citation([event], say), phrase(name_of(event, say)), *in_full(event, say))
