"""Events that have no slide of their own: in brief, or only by name in the appendix."""

from __future__ import annotations

from itertools import islice

from ....journal.event import FIELD_LABELS, Event
from ..artifacts import Artifacts
from ..layout.pages import lays_out
from ..slides import Paragraph, Slide, Span, Text, characters, phrase
from ..source import Source
from .text import (
    citation,
    claim_of,
    clause_count,
    day_of,
    filled,
    gist,
    headline,
    is_title,
    joined,
    marks,
    metrics_mark,
    missing_mark,
    name_of,
    notes,
    takeaways,
)

_MOST_CARDS, _DETAIL_EMS = 4, 60
_DETAILS = ("action", "cause", "phenomenon", "verify", "body")


def digest(events: list[Event], title: str, source: Source, artifacts: Artifacts) -> Slide:
    """Their takeaways word for word, or else their titles, each with a detail."""
    say = source.say
    rows = [(said(event, source), detail(event, source), marks(event, source)) for event in events]
    footer = joined(left_out(events, source, artifacts), citation(events, say))
    slide = Slide("cards", phrase(title), (), (), (), phrase(say("In brief")), footer, notes(events, say), "brief")
    if len(events) == 1 and not events[0].slides[1:] and is_title(claim := headline(events[0], source)):
        body = tuple(map(Paragraph, filter(None, [detail(events[0], source)])))
        return slide._replace(
            kind="statement", title=phrase(claim), body=body, kicker=joined(marks(events[0], source), slide.kicker)
        )
    cards = slide._replace(body=tuple(Paragraph(in_brief(event, source)) for event in events[:_MOST_CARDS]))
    if len(events) <= _MOST_CARDS and lays_out(cards):
        return cards
    return slide._replace(kind="table", tables=(filled((say("Finding"), say("Note"), say("Result")), rows),))


def in_brief(event: Event, source: Source) -> Text:
    more = detail(event, source)
    return (*joined(said(event, source), marks(event, source)), *((Span("\n"), *more) if more else ()))


def said(event: Event, source: Source) -> Text:
    title = headline(event, source)
    claims = takeaways(event) if event.slides and title == claim_of(event, source.say) else [title]
    return joined(*map(phrase, claims))


def detail(event: Event, source: Source) -> Text:
    """Its metrics and one other field, or else the title behind a takeaway."""
    say, fields = source.say, _fields(event, source)
    labels = (say(FIELD_LABELS[name]) + say(": ") if name in FIELD_LABELS else "" for name in fields)
    is_unnamed = event.slides and event.id not in source.reruns
    told = joined(*(phrase(label + words) for label, words in zip(labels, fields.values(), strict=True)))
    return told or (gist(event.title, _DETAIL_EMS) if is_unnamed else ())


def left_out(events: list[Event], source: Source, artifacts: Artifacts) -> Text:
    """The footer's marks for the metrics and files that these events' lines lack."""
    count = sum(clause_count(event.metrics) for event in events if "metrics" not in _fields(event, source))
    missing = [path for event in events for path in artifacts.missing(event)]
    pictures = sum(len(artifacts.pictures(event)) for event in events)
    unshown = phrase(source.say("Pictures: {count} not shown", count=pictures)) if pictures else ()
    return joined(metrics_mark(count, source.say), unshown, missing_mark(missing, source.say))


def _fields(event: Event, source: Source) -> dict[str, str]:
    """Metrics are given whole or not at all. An event that was done again gives nothing, as it may no longer hold."""
    if event.id in source.reruns:
        return {}
    texts = ((name, characters(gist(getattr(event, name), _DETAIL_EMS))) for name in _DETAILS)
    metrics = characters(gist(event.metrics, _DETAIL_EMS))
    first = dict(islice((pair for pair in texts if pair[1]), 1))
    return first | ({"metrics": metrics} if metrics and "…" not in metrics else {})


def appendix(events: list[Event], count: int, source: Source) -> Slide:
    """`count` is how many are on no other slide."""
    say = source.say
    rows = [(phrase(day_of(event)), phrase(name_of(event, say)), marks(event, source)) for event in events]
    table = filled((say("Date"), say("Title"), say("Result")), rows)
    partial = say("{shown} of {count} shown", shown=len(events), count=f"{count:,}") * (len(events) < count)
    footer = joined(phrase(partial), phrase(say("findings.md and decisions.md have every event")))
    title, kicker = phrase(say("The other events")), phrase(say("Appendix"))
    return Slide("appendix", title, (), (), (table,), kicker, footer, (citation(events, say),), "index")
