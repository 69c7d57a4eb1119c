"""The slides that close a talk: further results, open items, next steps and the appendix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress

from ....core.language import Language
from ....core.records import Json, Record
from ..cleaning import literal, phrase
from ..layout.house import house_stage
from ..layout.pages import page_count
from ..layout.shapes import MARK_COLOURS
from ..slides import VERDICT_BADGES, Paragraph, Row, Slide, Span, Table, Text, characters
from ..source import Listing, Source
from .wording import badge, citation, field_texts, gist, headline, in_full, is_title, joined, name_of, notes, stale_flag

_MOST_CARDS, _MOST_OPEN_ROWS = 4, 8


class OpenItem(Record):
    status: str
    text: str
    event: Json | None = None


def open_items(source: Source) -> list[OpenItem]:
    """The gravest first. A failure is closed once its task is; a warning stands until an event answers it."""
    say = source.say

    def judged(verdict: str) -> list[OpenItem]:
        events = (event for event in reversed(source.events) if event["verdict"] == verdict)
        standing = (event for event in events if verdict == "WARN" or event["task"] not in source.finished_tasks)
        return [OpenItem(VERDICT_BADGES[verdict], name_of(event, say), event) for event in standing]

    return [
        *judged("FAIL"),
        *(OpenItem("× " + say("Blocker"), text) for text in source.blockers),
        *(OpenItem("▲ " + say("Not met"), text) for text, met in source.criteria if not met),
        *judged("WARN"),
        *(OpenItem(say("Question"), text) for text in source.questions),
    ]


def attention(items: list[OpenItem], say: Language) -> Slide | None:
    count, title = f"{len(items):,}", phrase(say("What is still open"))

    def showing(most: int) -> Slide:
        shown = items[:most]
        cited = citation([item.event for item in shown if item.event], say)
        partial = phrase(say("{shown} of {count} shown", shown=most, count=count)) if most < len(items) else ()
        spoken = tuple(filter(None, (cited, *(literal(item.text) for item in shown))))
        slide = Slide("cards", title, kicker=phrase(say("Open items")), footer=joined(partial, cited), notes=spoken)
        if len(items) == 1 and is_title(items[0].text):
            kicker = joined(slide.kicker, (Span(items[0].status, bold=True),))
            return slide._replace(kind="statement", title=_described(items[0]), kicker=kicker)
        if most <= _MOST_CARDS:
            return slide._replace(body=tuple(Paragraph(_described(item), item.status) for item in shown))
        header = (say("Status"), say("Item"), say("Last action"))
        rows = [((Span(one.status, bold=True),), _described(one), _last_action(one)) for one in shown]
        return slide._replace(kind="table", tables=(_filled(header, rows),))

    return within_pages(showing, min(len(items), _MOST_OPEN_ROWS), 1)[0] if items else None


def _described(item: OpenItem) -> Text:
    return (*phrase(item.text), *([Span(f" (#{item.event['ref']})")] if item.event else []))


def _last_action(item: OpenItem) -> Text:
    return gist(" ".join(item.event["action"].split()), 40) if item.event else ()


def next_steps(source: Source) -> Slide | None:
    say, tasks = source.say, source.next_tasks
    body = tuple(Paragraph(phrase(task), level=1, number=number) for number, task in enumerate(tasks, 1))
    kicker, spoken = phrase(say("Next steps")), tuple(filter(None, map(literal, tasks)))
    if len(tasks) == 1 and is_title(tasks[0]):
        return Slide("statement", body[0].text, kicker=kicker, notes=spoken)
    return Slide("cards", phrase(say("What comes next")), body, kicker=kicker, notes=spoken) if tasks else None


def listing(given: Listing) -> Slide:
    def cell(words: str) -> Text:
        return (Span(words, bold=True),) if words[:2] in MARK_COLOURS else phrase(words)

    table = tuple(tuple(map(cell, row)) for row in given.rows)
    return Slide("table", phrase(given.title), tables=(table,), kicker=phrase(given.kicker))


def digest(events: list[Json], title: str, say: Language) -> Slide:
    """Events that have no slide of their own: their takeaways word for word, or else their title and a field."""
    if len(events) == 1 and len(events[0]["slides"]) < 2 and is_title(claim := headline(events[0], say)):
        [event] = events
        others = (text for text in map(phrase, (name_of(event, say), *event["slides"])) if text != phrase(claim))
        body = tuple(map(Paragraph, filter(None, (*others, _detail(event, say)))))
        kicker = joined(phrase(say("Event #{ref}", ref=event["ref"])), badge(event), stale_flag(event, say))
        return Slide("statement", phrase(claim), body, kicker=kicker, notes=notes(event, say))
    rows = [
        (phrase(f"#{event['ref']}"), joined(phrase(claim), stale_flag(event, say)), _detail(event, say), badge(event))
        for event in events
        for claim in event["slides"] or [name_of(event, say)]
    ]
    table = _filled((say("Event"), say("Finding"), say("Note"), say("Result")), rows)
    cited = citation(events, say)
    spoken = (text for event in events for text in (phrase(f"#{event['ref']} {event['title']}"), *in_full(event, say)))
    slide = Slide("table", phrase(title), (), (), (table,), phrase(say("In brief")), (), (cited, *spoken))
    if len(rows) > _MOST_CARDS:
        return slide
    cards = []
    for ref, finding, detail, verdict in rows:
        heading = tuple(span._replace(bold=True) for span in finding) if detail else finding
        cards += [Paragraph(joined(heading, verdict), characters(ref)), *([Paragraph(detail)] if detail else [])]
    return slide._replace(kind="cards", body=tuple(cards), tables=())


def _detail(event: Json, say: Language) -> Text:
    first = None if event["slides"] else next(iter(field_texts(event, False, say).values()), None)
    return phrase(first.label + say(": ") + characters(first.text)) if first else ()


def _filled(header: Sequence[str], rows: Sequence[Row]) -> Table:
    """Without the columns that no row has anything in."""
    used = [any(column) for column in zip(*rows, strict=True)]
    return tuple(tuple(compress(row, used)) for row in (map(phrase, header), *rows))


def appendix(events: list[Json], count: int, say: Language) -> Slide:
    rows = [
        (
            phrase(f"#{event['ref']}"),
            phrase((event["time"] or "")[:10]),
            phrase(name_of(event, say)),
            joined(badge(event), stale_flag(event, say)),
        )
        for event in events
    ]
    table = _filled((say("Event"), say("Date"), say("Title"), say("Result")), rows)
    title, footer = say("Index of events"), ""
    if len(events) < count:
        title = say("Index of {shown} of the {count} events", shown=len(events), count=f"{count:,}")
        footer = say("findings.md and decisions.md have every event")
    cited = citation(events, say)
    return Slide("appendix", phrase(title), (), (), (table,), phrase(say("Appendix")), phrase(footer), (cited,))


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
