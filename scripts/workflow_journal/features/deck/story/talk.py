"""The order of a talk, and which events get its limited slides."""

from __future__ import annotations

from collections.abc import Callable
from math import ceil

from ....core.records import Record
from ....journal.event import Event
from ..artifacts import Artifacts
from ..layout.pages import page_count
from ..layout.stage import house_stage
from ..slides import Slide
from ..source import Source
from . import charts, overviews
from .findings import EventSlides, event_slides
from .leaderboard import Leaderboard, leaderboard

_DIGEST_ROWS, _INDEX_ROWS, _MOST_INDEX_PAGES = 6, 11, 5
_MOST_STATEMENTS = 3  # A sentence alone on a slide stands out only while that is rare.
_SWEEP_WEIGHT = 10  # Above a bare takeaway, and below one with numbers behind it.
_EXPENDABLE = ("trend", "timeline", "goal", "next", "summary", "open")  # In a short talk, in this order.


class Talk(Record):
    slides: list[Slide]
    shown: int  # Events on a slide,
    indexed: int  # only in the appendix,
    left_out: int  # and nowhere.


def plan_talk(whole: Source, artifacts: Artifacts, most: int) -> Talk:
    """`most` counts every page, the cover and the appendix too."""
    sweeps = (leaderboard(sweep, whole.say) for sweep in whole.sweeps)
    boards = {board.stand_in.id: board for board in sweeps}
    runs = {run.id: run for board in boards.values() for run in board.runs}
    # From here on, a sweep is one event.
    events = [boards[one.id].stand_in if one.id in boards else one for one in whole.events]
    events = [event for event in events if event.id in boards or event.id not in runs]
    source = whole._replace(events=events)
    ranked = sorted(events, key=lambda event: _SWEEP_WEIGHT if event.id in boards else _weight(event, artifacts))[::-1]
    cover, listings = overviews.cover(whole), list(map(overviews.listing, source.listings))
    index_pages = min(ceil(len(events) / _INDEX_ROWS), _MOST_INDEX_PAGES, (most + 1) // 7) if len(events) > 2 else 0
    frame = _frame(source, whole, ranked)
    if "timeline" in frame and len(frame["timeline"].tables[0]) > len(events):
        index_pages = 0  # The timeline names every event already.
    room = most - index_pages - _pages(cover, *listings, *frame.values())
    for name in _EXPENDABLE:
        if room < min(len(events), most / 3) and name in frame:
            room += _pages(frame.pop(name))

    setbacks = _setbacks(events)
    featured, room = _feature(ranked, setbacks, boards, max(room, 1), artifacts, source)
    digest, in_digest = _digest(ranked, featured, room, artifacts, source)
    findings, fixes = _sections(events, featured, setbacks, room - _pages(*digest))

    shown = featured.keys() | in_digest | {run.id for id in featured.keys() & boards.keys() for run in boards[id].runs}
    # What is on no slide is listed first, and the runs that lead no sweep last.
    wanted = [runs.get(event.id, event) for event in sorted(ranked, key=lambda event: event.id in shown)]
    index, listed = _index([*wanted, *(run for run in runs.values() if run.id not in boards)], index_pages, whole)

    def framing(*names: str) -> list[Slide]:
        return [frame[name]._replace(key=name) for name in names if name in frame]

    opening = [cover._replace(key="cover"), *framing("goal", "summary", "timeline")]
    ending = [*listings, *framing("open", "next"), *index]
    slides = [*opening, *findings, *framing("trend"), *digest, *fixes, *ending]
    return Talk(slides, len(shown), len(listed - shown), len(whole.events) - len(listed | shown))


def _weight(event: Event, artifacts: Artifacts) -> int:
    """What its author marked for a slide leads, above all with a number. Among equals the later event wins."""
    takeaway = "".join(event.slides[:1])
    signs = (takeaway, any(map(str.isdigit, takeaway)), artifacts.pictures(event), event.metrics, event.verdict)
    return sum(points for points, sign in zip((8, 2, 1, 2, 1), signs, strict=True) if sign)


def _frame(source: Source, whole: Source, ranked: list[Event]) -> dict[str, Slide]:
    slides = {
        "goal": overviews.goal(source),
        "summary": overviews.summary(source, ranked),
        "timeline": overviews.timeline(source, ranked),
        "trend": charts.trend(whole.events, source.say),
        "open": overviews.open_items(whole),
        "next": overviews.next_steps(source),
    }
    return {name: slide for name, slide in slides.items() if slide}


def _setbacks(events: list[Event]) -> set[str]:
    """Failures, corrections that say what was done, and the first success on a task that had failed."""
    found, failing = set(), set()
    for event in events:
        if event.verdict == "FAIL":
            found.add(event.id)
            failing.add(event.task)
        elif event.action and (event.supersedes or (event.task and event.task in failing)):
            found.add(event.id)
            failing.discard(event.task)
    return found


def _feature(
    ranked: list[Event],
    setbacks: set[str],
    boards: dict[str, Leaderboard],
    room: int,
    artifacts: Artifacts,
    source: Source,
) -> tuple[dict[str, EventSlides], int]:
    """Give the weightiest events a slide each, and return the room left. Some is kept for other takeaways."""
    featured: dict[str, EventSlides] = {}
    waiting = sum(len(event.slides) for event in ranked)
    most_kept = room // 2 if waiting <= room * _DIGEST_ROWS else room // 5  # Not all of them can be shown anyway.
    for event in ranked[: room * 3]:
        kept = min(ceil((waiting - len(event.slides)) / _DIGEST_ROWS), most_kept)
        if room <= kept:
            continue
        board = boards.get(event.id)
        slides = EventSlides(board.slide) if board else event_slides(event, event.id in setbacks, artifacts, source.say)
        statements = sum(one.lead.kind == "statement" for one in featured.values())
        if slides is None or (slides.lead.kind == "statement" and statements == _MOST_STATEMENTS):
            waiting += not event.slides
        elif _pages(slides.lead) <= room - kept or not featured:
            featured[event.id] = slides
            room -= _pages(slides.lead)
            waiting -= len(event.slides)
    return featured, room


def _digest(
    ranked: list[Event], featured: dict[str, EventSlides], room: int, artifacts: Artifacts, source: Source
) -> tuple[list[Slide], set[str]]:
    others = [event for event in ranked if event.id not in featured][: max(room, 0) * _INDEX_ROWS]
    if not others:
        return [], set()
    say = source.say
    title = say("What else was done and found") if featured else say("What was done and found")
    slide, shown = _first_of(others, lambda events: overviews.digest(events, title, artifacts, say), room, source)
    return ([slide._replace(key="brief")], shown) if _pages(slide) <= room or not featured else ([], set())


def _index(ranked: list[Event], pages: int, source: Source) -> tuple[list[Slide], set[str]]:
    if not pages:
        return [], set()
    count, say = len(source.events), source.say
    slide, listed = _first_of(
        ranked[: pages * _INDEX_ROWS], lambda one: overviews.appendix(one, count, say), pages, source
    )
    return [slide._replace(key="index")], listed


def _first_of(
    ranked: list[Event], make: Callable[[list[Event]], Slide], pages: int, source: Source
) -> tuple[Slide, set[str]]:
    """A slide of as many of the events as fit so many pages, in the journal's order; and their ids."""
    order = {event.id: place for place, event in enumerate(source.events)}

    def showing(count: int) -> Slide:
        return make(sorted(ranked[:count], key=lambda event: order[event.id]))

    slide, count = overviews.within_pages(showing, len(ranked), pages)
    return slide, {event.id for event in ranked[:count]}


def _sections(
    events: list[Event], featured: dict[str, EventSlides], setbacks: set[str], room: int
) -> tuple[list[Slide], list[Slide]]:
    """The findings, and what failed. Second slides take the room that first ones have left."""
    findings: list[Slide] = []
    fixes: list[Slide] = []
    seen = [slides.lead.tables + slides.lead.pictures for slides in featured.values()]
    for event in (event for event in events if event.id in featured):
        lead, fix, extras = featured[event.id]
        section = fixes if event.id in setbacks and not fix else findings
        section.append(lead._replace(key=event.id))
        for place, slide in enumerate(filter(None, (fix, *extras)), 2):
            if _pages(slide) <= room and (slide is fix or slide.tables + slide.pictures not in seen):
                (fixes if slide is fix else section).append(slide._replace(key=f"{event.id}-{place}"))
                seen.append(slide.tables + slide.pictures)
                room -= _pages(slide)
    return findings, fixes


def _pages(*slides: Slide) -> int:
    return sum(page_count(slide, house_stage()) for slide in slides)
