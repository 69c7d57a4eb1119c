"""The slides about the work as a whole that only list it: the cover, the timeline, and tables from other features."""

from __future__ import annotations

from collections import Counter
from datetime import date
from itertools import pairwise

from ....core.files import slug
from ....journal.event import Event
from ..layout.exhibit_slides import MOST_MILESTONES
from ..layout.shapes import MARK_COLOURS
from ..slides import Paragraph, Slide, Span, Text, phrase
from ..source import Listing, Source
from .text import citation, day_of, ems, gist, joined, marks, name_of

_MOST_AUTHORS = 4
_MILESTONE_EMS, _FEWEST_DAYS = 50, 15  # The slides follow the work anyway, so a timeline is for a long period.


def cover(source: Source, with_goal: bool) -> Slide:
    say, selection = source.say, source.selection
    scope = [say("Phase {number}", number=selection.phase)] if selection.phase else []
    scope += [say("Since {date}", date=selection.since[:10])] if selection.since else []
    authors = [name for name, _ in Counter(event.author for event in source.events).most_common() if name]
    named = say(", ").join(authors[:_MOST_AUTHORS])
    if others := authors[_MOST_AUTHORS:]:
        named = say("{run} and {count} more", run=named, count=len(others))
    days = sorted(day for event in source.events if (day := day_of(event)))
    lines = (
        gist(source.goal, _MILESTONE_EMS) if with_goal else (),
        joined(phrase(named), phrase(source.group)),
        phrase(" – ".join(dict.fromkeys(days[:1] + days[-1:]))),
    )
    kicker = " · ".join([*(scope or [say("All phases")]), *selection.tags])
    body = tuple(map(Paragraph, filter(None, lines)))
    return Slide("cover", phrase(source.title or kicker), body, kicker=phrase(kicker), key="cover")


def timeline(source: Source, ranked: list[Event]) -> Slide | None:
    say, rank = source.say, {event.id: place for place, event in enumerate(ranked)}
    dated = [
        one
        for one in sorted(source.events, key=day_of)
        if day_of(one) and one.id not in source.reruns and ems(one.title[:400]) <= _MILESTONE_EMS
    ]
    days = sorted({date.fromisoformat(day_of(event)) for event in dated})
    if len(dated) <= MOST_MILESTONES or len(days) < 3 or (days[-1] - days[0]).days < _FEWEST_DAYS:
        return None
    cuts = [len(dated) * part // MOST_MILESTONES for part in range(MOST_MILESTONES + 1)]
    events = [min(dated[start:end], key=lambda event: rank[event.id]) for start, end in pairwise(cuts)]
    header = tuple(map(phrase, (say("Date"), say("Event"), say("Result"))))
    rows = [(phrase(day_of(event)), phrase(name_of(event, say)), marks(event, source)) for event in events]
    cited, title = citation(events, say), phrase(say("How the work went, step by step"))
    return Slide("timeline", title, (), (), ((header, *rows),), phrase(say("Timeline")), cited, (cited,), "timeline")


def listing(given: Listing) -> Slide:
    def cell(words: str) -> Text:
        return (Span(words, bold=True),) if words[:2] in MARK_COLOURS else phrase(words)

    table = tuple(tuple(map(cell, row)) for row in given.rows)
    key = slug(given.kicker or given.title)
    return Slide("table", phrase(given.title), tables=(table,), kicker=phrase(given.kicker), key=key)
