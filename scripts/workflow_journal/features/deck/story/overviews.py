"""The slides about the work as a whole: from the cover, goal and summary to the open items and the appendix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress, islice, pairwise

from ....core.files import slug
from ....core.records import Record
from ....core.text import Language
from ....journal.event import Event
from ....journal.metrics import Metric
from ..artifacts import Artifacts
from ..layout.exhibit_slides import MOST_MILESTONES
from ..layout.pages import page_count
from ..layout.shapes import MARK_COLOURS
from ..layout.stage import house_stage
from ..readings import metrics_of
from ..slides import VERDICT_BADGES, Paragraph, Row, Slide, Span, Table, Text, characters, literal, phrase
from ..source import Listing, Source
from .text import (
    badge,
    citation,
    clause_count,
    day_of,
    dead_end_flag,
    ems,
    field_texts,
    figure,
    gist,
    headline,
    in_full,
    is_quoted,
    is_title,
    joined,
    metrics_mark,
    metrics_told,
    missing_mark,
    name_of,
    notes,
    stale_flag,
)

_HIGHLIGHTS, _MOST_CRITERIA, _MILESTONE_EMS = 3, 6, 50

_MOST_CARDS, _MOST_OPEN_ROWS = 4, 8


def cover(source: Source) -> Slide:
    say, selection, count = source.say, source.selection, len(source.events)
    scope = say("Phase {number}", number=selection.phase) if selection.phase else say("All phases")
    days = sorted(day for event in source.events if (day := day_of(event)))
    period = " – ".join(dict.fromkeys(days[:1] + days[-1:]))
    lines = ((source.author, source.group), (period, say("{count} events", count=f"{count:,}") if count > 1 else ""))
    body = tuple(Paragraph(text) for line in lines if (text := phrase(" · ".join(filter(None, line)))))
    title = say(": ").join(filter(None, [source.project, source.phase_name])) or scope
    return Slide("cover", phrase(title), body, kicker=phrase(" · ".join([scope, *selection.tags])))


def goal(source: Source) -> Slide | None:
    say, criteria = source.say, source.criteria
    if not (source.goal or criteria):
        return None
    marks = {True: "✓ " + say("Met"), False: "▲ " + say("Not met")}
    body = [Paragraph(phrase(text), marks[met]) for text, met in criteria[:_MOST_CRITERIA]]
    tally = say("{met} of {count} acceptance criteria met", met=sum(met for _, met in criteria), count=len(criteria))
    kicker, footer = phrase(say("Goal")), phrase(tally) if criteria else ()
    notes = tuple(filter(None, [literal(source.goal), *(literal(text) for text, _ in criteria)]))
    if source.goal and not is_title(source.goal):
        return Slide("text", kicker, (Paragraph(literal(source.goal)), *body), footer=footer, notes=notes)
    kind, kicker = (
        ("cards", phrase(say("Goal and acceptance criteria"))) if len(criteria) > 1 else ("statement", kicker)
    )
    return Slide(kind, phrase(source.goal or tally), tuple(body), kicker=kicker, footer=footer, notes=notes)


def summary(source: Source, ranked: list[Event]) -> Slide | None:
    say, events = source.say, source.events
    if len(events) < _HIGHLIGHTS:
        return None
    latest = {metric.label.casefold(): event.id for event in events for metric in metrics_of(event)}

    def is_overtaken(event: Event) -> bool:
        metric = _leading_metric(event, source)
        return bool(metric and metric.label and latest[metric.label.casefold()] != event.id)

    def doubt(event: Event) -> tuple[bool, bool]:
        return bool(event.doubted) or event.dead_end or event.verdict in ("WARN", "FAIL"), is_overtaken(event)

    quotable = (event for event in ranked if is_title(headline(event, say)))
    chosen = sorted(islice(quotable, _HIGHLIGHTS * 2), key=doubt)[:_HIGHLIGHTS]
    figures = [
        figure(metric, f"#{event.ref}")
        for event in chosen
        if (metric := _leading_metric(event, source)) and not is_overtaken(event)
    ]
    if len(chosen) < 2 or (not figures and len(events) <= MOST_MILESTONES):
        return None  # It would only repeat the few slides that follow.
    claims = (joined(phrase(headline(one, say)), dead_end_flag(one, say), stale_flag(one, say)) for one in chosen)
    points = [Paragraph(claim, f"#{event.ref}") for event, claim in zip(chosen, claims, strict=True)]
    cited = citation(chosen, say)
    title = phrase(say("What the work has shown so far"))
    slide = Slide("cards", title, tuple(points), (), (), phrase(say("Summary")), cited, (cited,))
    fuller = slide._replace(kind="numbers", body=(*figures, *points))
    return fuller if figures and page_count(fuller, house_stage()) == 1 else slide


def _leading_metric(event: Event, source: Source) -> Metric | None:
    """The last that the headline quotes, else the first change."""
    metrics, claim = metrics_of(event), headline(event, source.say)
    quoted = [metric for metric in metrics if is_quoted(metric, claim)]
    return quoted[-1] if quoted else next((metric for metric in metrics if len(metric.steps) > 1), None)


def timeline(source: Source, ranked: list[Event]) -> Slide | None:
    say = source.say
    brief = [event for event in source.events if ems(event.title[:400]) <= _MILESTONE_EMS]
    if len(brief) < 3:
        return None
    rank, total = {event.id: place for place, event in enumerate(ranked)}, len(brief)
    cuts = sorted({total * part // MOST_MILESTONES for part in range(MOST_MILESTONES + 1)})
    events = [min(brief[start:end], key=lambda event: rank[event.id]) for start, end in pairwise(cuts)]
    days, title = {day_of(event) for event in events}, say("How the work went, step by step")
    header = tuple(map(phrase, (say("Date"), say("Event"), say("Result"))))
    rows = [
        (
            phrase(f"{day_of(event)[5:] if len(days) > 1 else ''} · #{event.ref}".strip(" ·")),
            phrase(name_of(event, say)),
            badge(event, say),
        )
        for event in events
    ]
    cited = citation(events, say)
    return Slide("timeline", phrase(title), (), (), ((header, *rows),), phrase(say("Timeline")), cited, (cited,))


class OpenItem(Record):
    status: str
    text: str
    event: Event | None = None


def _still_open(source: Source) -> list[OpenItem]:
    """The gravest first. A failure is closed once its task is; a warning stays open until an event answers it."""
    say = source.say
    sweep_of = {ref: place for place, sweep in enumerate(source.sweeps) for ref in sweep.runs}

    def judged(verdict: str) -> list[OpenItem]:
        """The runs of a sweep are one item."""
        groups: dict[int | str, list[Event]] = {}
        for event in reversed(source.events):
            is_closed = event.dead_end or (verdict == "FAIL" and event.task in source.finished_tasks)
            if event.verdict == verdict and not is_closed:
                groups.setdefault(sweep_of.get(event.ref, event.id), []).append(event)
        return [OpenItem(VERDICT_BADGES[verdict], named(events), events[0]) for events in groups.values()]

    def named(events: list[Event]) -> str:
        name = name_of(events[0], say)
        return say("{run} and {count} more", run=name, count=len(events) - 1) if events[1:] else name

    return [
        *judged("FAIL"),
        *(OpenItem("× " + say("Blocker"), text) for text in source.blockers),
        *(OpenItem("▲ " + say("Not met"), text) for text, met in source.criteria if not met),
        *judged("WARN"),
        *(OpenItem(say("Question"), text) for text in source.questions),
    ]


def open_items(source: Source) -> Slide | None:
    say, items = source.say, _still_open(source)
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
        return slide._replace(kind="table", tables=(filled(header, rows),))

    return within_pages(showing, min(len(items), _MOST_OPEN_ROWS), 1)[0] if items else None


def _described(item: OpenItem) -> Text:
    return (*phrase(item.text), *([Span(f" (#{item.event.ref})")] if item.event else []))


def _last_action(item: OpenItem) -> Text:
    return gist(" ".join(item.event.action.split()), 40) if item.event else ()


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
    return Slide("table", phrase(given.title), tables=(table,), kicker=phrase(given.kicker), key=slug(given.kicker))


def digest(events: list[Event], title: str, artifacts: Artifacts, say: Language) -> Slide:
    """Events that have no slide of their own: their takeaways word for word, or else their title and a field."""
    left_out = sum(clause_count(event.metrics) - metrics_told(event, _first_field(event, say), say) for event in events)
    missing = [path for event in events for path in artifacts.missing(event)]
    footer = joined(metrics_mark(left_out, say), missing_mark(missing, say))
    if len(events) == 1 and len(events[0].slides) < 2 and is_title(claim := headline(events[0], say)):
        [event] = events
        others = (text for text in map(phrase, (name_of(event, say), *event.slides)) if text != phrase(claim))
        body = tuple(map(Paragraph, filter(None, (*others, _detail(event, say)))))
        kicker = joined(phrase(say("Event #{ref}", ref=event.ref)), badge(event, say), stale_flag(event, say))
        return Slide("statement", phrase(claim), body, kicker=kicker, footer=footer, notes=notes(event, say))
    rows = [
        (phrase(f"#{event.ref}"), joined(phrase(claim), stale_flag(event, say)), _detail(event, say), badge(event, say))
        for event in events
        for claim in event.slides or [name_of(event, say)]
    ]
    table = filled((say("Event"), say("Finding"), say("Note"), say("Result")), rows)
    cited = citation(events, say)
    spoken = (text for event in events for text in (phrase(f"#{event.ref} {event.title}"), *in_full(event, say)))
    slide = Slide("table", phrase(title), (), (), (table,), phrase(say("In brief")), footer, (cited, *spoken))
    if len(rows) > _MOST_CARDS:
        return slide
    cards = []
    for ref, finding, detail, verdict in rows:
        heading = tuple(span._replace(bold=True) for span in finding) if detail else finding
        cards += [Paragraph(joined(heading, verdict), characters(ref)), *([Paragraph(detail)] if detail else [])]
    return slide._replace(kind="cards", body=tuple(cards), tables=())


def _first_field(event: Event, say: Language) -> tuple[Paragraph, ...]:
    """None beside a takeaway."""
    return () if event.slides else tuple(field_texts(event, False, say).values())[:1]


def _detail(event: Event, say: Language) -> Text:
    return joined(*(phrase(one.label + say(": ") + characters(one.text)) for one in _first_field(event, say)))


def filled(header: Sequence[str], rows: Sequence[Row]) -> Table:
    """Without the columns that no row has anything in."""
    used = [any(column) for column in zip(*rows, strict=True)]
    return tuple(tuple(compress(row, used)) for row in (map(phrase, header), *rows))


def appendix(events: list[Event], count: int, say: Language) -> Slide:
    rows = [
        (
            phrase(f"#{event.ref}"),
            phrase(day_of(event)),
            phrase(name_of(event, say)),
            joined(badge(event, say), stale_flag(event, say)),
        )
        for event in events
    ]
    table = filled((say("Event"), say("Date"), say("Title"), say("Result")), rows)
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
