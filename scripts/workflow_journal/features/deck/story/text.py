"""An event's words, as much of them as an audience can take in. The notes hold them all."""

from __future__ import annotations

import re

from ....core.numbers import with_short_numbers
from ....core.text import Language
from ....events.text import commit_of
from ....journal.event import Event
from ....journal.metrics import Metric, read_metrics
from ....journal.params import write_params
from ..layout.pages import title_line
from ..layout.stage import house_stage
from ..layout.typesetting import width
from ..slides import VERDICT_BADGES, Paragraph, Span, Text, characters, clean, file_name, literal, one_line, phrase

_CODE = re.compile(
    r"""
      \b(?:SELECT|CREATE|INSERT|UPDATE|DELETE|ALTER|DROP)\ [A-Za-z*] | \b(?:WHERE|GROUP\ BY)\b
    | [a-z]\w{1,40}\((?!s\)) | [a-z]\.[a-z]{1,20}_[a-z] | \w://     # a call, a member or an address
    | (?<!\S)--[a-z] | \b[A-Za-z]:[\\/] | ```                       # an option, a machine's path or a listing
    | \b[0-9a-f]{8}-[0-9a-f]{4}- | \b(?=\D{0,19}\d)[0-9a-f]{20} | \b[A-Z]{12} | \d{9}    # an identifier
    """,
    re.VERBOSE | re.ASCII,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?= [^a-z\d])|(?<=;)(?= )|(?<=[。！？；])(?![」』）])|(?<=[^:：,，]\n)")
_MACHINE_PATH = re.compile(r"(?<![\w/:.])(?:[A-Za-z]:[\\/]|~?/(?=[^\s/]+/)|\\\\)[^\s`'\"，。；）)]+")
_NUMBER = re.compile(r"(?<![\w.,:-])\d", re.ASCII)
_DIGITS = re.compile(r"(?<![\w#.])\d+(?:[.,]\d+)*", re.ASCII)
_GIST_EMS, _GIST_NUMBERS = 90, 6
_LONGEST_UNIT = 6


def gist(field: str, most_ems: float = _GIST_EMS) -> Text:
    """Its opening sentences, up to the first that is code or one too many. Never part of a sentence."""
    text = re.sub(r"(?m)^\s*(?:[-*•]|#+) +", "", clean(field)).strip()
    kept = ""
    for sentence in _SENTENCE_END.split(text[: int(most_ems * 8)]):
        longer = kept + sentence
        if _CODE.search(sentence) or len(_NUMBER.findall(longer)) > _GIST_NUMBERS or ems(longer) > most_ems:
            break
        kept = longer
    return literal(kept.rstrip(" \n;；"))


def ems(words: str) -> float:
    return width((Span(words),), 1)


def is_quoted(metric: Metric, claim: str) -> bool:
    """Whether the claim gives one of its numbers."""
    return not set(_DIGITS.findall(metric.value)).isdisjoint(_DIGITS.findall(claim))


def is_title(words: str) -> bool:
    stage = house_stage()
    return len(words) < 300 and bool(title_line(phrase(words), stage.layouts["content"].frames["title"], stage))


def name_of(event: Event, say: Language) -> str:
    return one_line(event.title) or say("Event #{ref}", ref=event.ref)


def day_of(event: Event) -> str:
    return (event.time or "")[:10]


def headline(event: Event, say: Language) -> str:
    return one_line(event.slides[0]) if event.slides and is_title(event.slides[0]) else name_of(event, say)


def field_texts(event: Event, is_setback: bool, say: Language) -> dict[str, Paragraph]:
    """Those of its fields that have something for a slide, each under its label."""
    is_fixed = is_setback and event.verdict not in ("FAIL", "WARN")
    labels = {
        "body": say("Note"),
        "phenomenon": say("Problem") if is_setback else say("Phenomenon"),
        "cause": say("Cause"),
        "action": say("Fix") if is_fixed else say("Action"),
        "verify": say("Verify"),
        "metrics": say("Metrics"),
    }
    texts = {name: getattr(event, name) for name in labels} | {"metrics": with_short_numbers(event.metrics)}
    return {name: Paragraph(text, label) for name, label in labels.items() if (text := gist(texts[name]))}


def figure(metric: Metric, source: str = "") -> Paragraph:
    """A big number. Its caption takes an aside such as an interval, and the words of `10 rows returned`."""
    value, bracket, aside = metric.value.partition(" (")
    label, unit = metric.label, metric.steps[0].suffix if len(metric.steps) == 1 else ""
    if not label and len(unit) > _LONGEST_UNIT:
        label, value = unit, value.removesuffix(unit)
    return Paragraph(phrase(label + bracket + aside + (source and f" ({source})")), figure=one_line(value))


def clause_count(metrics: str) -> int:
    """Those that are no number count too."""
    figures, others = read_metrics(metrics)
    return len(figures) + len(others)


def metrics_told(event: Event, body: tuple[Paragraph, ...], say: Language) -> int:
    """How many of its metrics these paragraphs give, as big numbers or as the field's text."""
    field = field_texts(event, False, say).get("metrics")
    as_text = clause_count(characters(field.text)) if field and field in body else 0
    return as_text + sum(bool(paragraph.figure) for paragraph in body)


def metrics_mark(left_out: int, say: Language) -> Text:
    return phrase(say("Metrics: +{count} more in the notes", count=left_out)) if left_out > 0 else ()


def missing_mark(paths: list[str], say: Language) -> Text:
    files = ", ".join(dict.fromkeys(map(file_name, paths)))
    return phrase(say("▲ Not shown, as the logged version is not at hand: {files}", files=files)) if files else ()


def badge(event: Event, say: Language) -> Text:
    return joined((Span(VERDICT_BADGES[event.verdict], bold=True),) if event.verdict else (), dead_end_flag(event, say))


def dead_end_flag(event: Event, say: Language) -> Text:
    return (Span(say("tried, no gain"), bold=True),) if event.dead_end else ()


def stale_flag(event: Event, say: Language) -> Text:
    doubt = say("Files changed since") if event.doubted else event.sampled and say("Files not checked")
    return (Span(f"▲ {doubt}", bold=True),) if doubt else ()


def joined(*parts: Text) -> Text:
    return tuple(span for part in parts if part for span in (Span(" · "), *part))[1:]


def portable(words: str) -> str:
    """Drafts are committed and decks are sent around, so a path of someone's machine is cut to its last name."""
    return _MACHINE_PATH.sub(lambda path: file_name(path[0]), words)


def citation(events: list[Event], say: Language) -> Text:
    refs = ", ".join(f"#{ref}" for ref in dict.fromkeys(event.ref for event in events))
    return phrase(say("Events: {refs}", refs=refs)) if refs else ()


def in_full(event: Event, say: Language) -> list[Text]:
    def listed(paths: list[str]) -> str:
        return ", ".join(file_name(path) if re.match(r"[/\\~]|\.\./|\w:", path) else path for path in paths)

    verdict = " ".join(filter(None, [event.verdict, event.verdict_note]))
    rows = [
        ("", event.body),
        (say("Phenomenon"), event.phenomenon),
        (say("Cause"), event.cause),
        (say("Action"), event.action),
        (say("Verify"), event.verify),
        (say("Parameters"), portable(write_params(event.params))),
        (say("Metrics"), event.metrics),
        (say("Verdict"), verdict),
        *((say("Takeaway"), takeaway) for takeaway in event.slides),
        (say("Files"), listed(event.artifacts)),
        (say("Changed since"), listed(event.doubted)),
        (say("Commit"), commit_of(event, say)),
    ]
    return [(Span(label + say(": ")), *text) if label else text for label, words in rows if (text := literal(words))]


def notes(event: Event, say: Language) -> tuple[Text, ...]:
    return (citation([event], say), phrase(name_of(event, say)), *in_full(event, say))
