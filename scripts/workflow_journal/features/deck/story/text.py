"""An event's words, as much of them as an audience can take in. The notes hold them all."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress

from ....core.numbers import with_short_numbers
from ....core.text import Language
from ....events.text import commit_of
from ....journal.event import Event
from ....journal.metrics import Metric, read_metrics
from ....journal.params import write_params
from ..layout.pages import page_count, title_line
from ..layout.stage import house_stage
from ..layout.typesetting import line_starts, width
from ..readings import as_plotted
from ..slides import (
    VERDICT_BADGES,
    Paragraph,
    Row,
    Slide,
    Span,
    Table,
    Text,
    characters,
    clean,
    cut,
    file_name,
    literal,
    one_line,
    phrase,
)
from ..source import Source

GIST_EMS = 90
_SENTENCE_END = re.compile(r"[.!?](?= [^a-z\d])|;(?= )|[。！？；](?![」』）])|[^:：,，](?=\n)")
_MACHINE_PATH = re.compile(r"(?<![\w/:.])(?:[A-Za-z]:[\\/]|~/|/(?:home|Users|root)/|\\\\)[^\s`'\"，。；）)]+")
_LONG_ADDRESS = re.compile(r"(\w://[!-&(*-~]{10,40}/)[!-&(*-~]{32,}(?<![.,;:])", re.ASCII)
_HASH = (  # Only as a word of its own: a piece cut out of a longer one would hide that from `redact`.
    r"(?<![^\s(（`:=，；])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=(?:\d*[a-f]){2})(?=(?:[a-f]*\d){2})[0-9a-f]{7,})"
    r"(?=[.,;]?(?:\s|$)|[)）`，；。])"
)
_CITED_HASH = re.compile(rf" ?[(（](?:commit )?`?{_HASH}`?[)）]|[,，] ?(?:commit )?`?{_HASH}`?$", re.ASCII)
_LABELLED_HASH = re.compile(rf"(?:^|(?<=[;；] ))\w+ ?[:=] ?`?{_HASH}`?(?:[;；] ?|$)", re.ASCII | re.MULTILINE)
_LONGEST_UNIT = 6


@lru_cache(maxsize=1024)  # Fitting a list to its pages asks for the same lines again and again.
def gist(field: str, most_ems: float = GIST_EMS) -> Text:
    """Whole, or else its opening sentences or words and a `…`. Hashes are left to the notes."""
    words = re.sub(r"(?m)^\s*(?:[-*•]|#+) +", "", clean(field[: GIST_EMS * 20])).strip()
    words = re.sub(_HASH, "…", for_the_room(_LABELLED_HASH.sub("", words)), flags=re.ASCII)
    text = literal(words.rstrip(" ;；"))
    plain = characters(text)
    starts = line_starts((Span(plain.replace("\n", " ")),), 1, False, most_ems)
    if not (limit := next(filter(None, starts), 0)):
        return text
    ends = [end.end() for end in _SENTENCE_END.finditer(plain, limit // 3, limit + 1)]
    return (*cut(text, max(ends, default=limit))[0], Span(" …"))


def for_the_room(words: str) -> str:
    """Without the long fractions, paths, addresses and commits that programs print."""
    return with_short_numbers(_LONG_ADDRESS.sub(r"\1…", portable(_CITED_HASH.sub("", words))))


def ems(words: str) -> float:
    return width((Span(words),), 1)


def is_title(words: str) -> bool:
    stage = house_stage()
    return len(words) < 300 and bool(title_line(phrase(words), stage.layouts["content"].frames["title"], stage))


def day_of(event: Event) -> str:
    return (event.time or "")[:10]


def name_of(event: Event, say: Language) -> str:
    return for_the_room(one_line(event.title)) or say("Event #{ref}", ref=event.ref)


def takeaways(event: Event) -> list[str]:
    return [with_short_numbers(takeaway) for takeaway in event.slides if takeaway.strip()]


def claim_of(event: Event, say: Language) -> str:
    """Its first takeaway, or else its title."""
    return next(filter(is_title, map(one_line, takeaways(event)[:1])), name_of(event, say))


def headline(event: Event, source: Source) -> str:
    """Its claim, unless later work has put that in doubt."""
    say, rerun = source.say, source.reruns.get(event.id)
    if not (rerun and rerun.casts_doubt):
        return claim_of(event, say)
    if not rerun.changes:
        return say("Since put in doubt: {claim}", claim=claim_of(event, say))
    old, new = (step.text for step in as_plotted(metric.steps[-1] for metric in rerun.changes[0]))
    told = {"metric": rerun.changes[0][0].label, "old": old, "new": new}
    return say("{metric} was {old} here, but later work on the same files gave {new}", **told)


def figure(metric: Metric) -> Paragraph:
    """A big number. Its caption takes an aside such as an interval, and the words of `10 rows returned`."""
    value, bracket, aside = metric.value.partition(" (")
    label, unit = metric.label, metric.steps[0].suffix if len(metric.steps) == 1 else ""
    if not label and len(unit) > _LONGEST_UNIT:
        label, value = unit, value.removesuffix(unit)
    return Paragraph(phrase(label + bracket + aside), figure=one_line(value))


def clause_count(metrics: str) -> int:
    """Those that are no number count too."""
    figures, others = read_metrics(metrics)
    return len(figures) + len(others)


def metrics_mark(left_out: int, say: Language) -> Text:
    return phrase(say("Metrics: +{count} more in the notes", count=left_out)) if left_out > 0 else ()


def missing_mark(paths: list[str], say: Language) -> Text:
    files = ", ".join(dict.fromkeys(map(file_name, paths)))
    return phrase(say("▲ Not shown, as the logged version is not at hand: {files}", files=files)) if files else ()


def marks(event: Event, source: Source) -> Text:
    """Its verdict, and any reason not to rely on it. A PASS that is in doubt is not shown."""
    say, rerun = source.say, source.reruns.get(event.id)
    if rerun and rerun.casts_doubt:
        words = [VERDICT_BADGES[event.verdict] if event.verdict in ("WARN", "FAIL") else "", "▲ " + say("In doubt")]
    else:
        words = [VERDICT_BADGES.get(event.verdict or "", "")]
    words.append(say("tried, no gain") if event.dead_end else "")
    if doubt := say("Files changed since") if event.doubted else event.sampled and say("Files not checked"):
        words.append(f"▲ {doubt}")
    return joined(*((Span(word, bold=True),) for word in words if word))


def joined(*parts: Text) -> Text:
    return tuple(span for part in parts if part for span in (Span(" · "), *part))[1:]


def portable(words: str) -> str:
    """Drafts are committed and decks are sent around, so a path of someone's machine is cut to its last name."""
    return _MACHINE_PATH.sub(lambda path: "…/" + file_name(path[0]), words)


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
    return [
        (Span(label + say(": ")), *text) if label else text
        for label, words in rows
        if words and (text := literal(words))
    ]


def notes(events: list[Event], say: Language) -> tuple[Text, ...]:
    """Each in full. One of several is headed by its number."""
    names = (f"#{event.ref} {event.title}" if events[1:] else event.title for event in events)
    told = (
        text
        for event, name in zip(events, names, strict=True)
        for text in (phrase(portable(name)), *in_full(event, say))
    )
    return tuple(filter(None, (citation(events, say), *told)))


def filled(header: Sequence[str], rows: Sequence[Row]) -> Table:
    """Without the columns that no row has anything in."""
    used = [any(column) for column in zip(*rows, strict=True)]
    return tuple(tuple(compress(row, used)) for row in (map(phrase, header), *rows))


def within_pages(make: Callable[[int], Slide], count: int, pages: int) -> tuple[Slide, int]:
    """The slide with as many of its items as fit so many pages, but at least one; and how many that is."""
    fewest = 1
    while fewest < count:
        middle = (fewest + count + 1) // 2
        if page_count(make(middle), house_stage(), pages) <= pages:
            fewest = middle
        else:
            count = middle - 1
    return make(fewest), fewest
