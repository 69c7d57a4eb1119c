"""The order of a talk, and which events get its limited slides."""

from __future__ import annotations

from collections.abc import Callable
from math import ceil

from ....core.records import Record
from ....journal.event import Event
from ..artifacts import Artifacts
from ..layout.pages import lays_out, page_count
from ..layout.stage import house_stage
from ..slides import Paragraph, Slide, characters
from ..source import Source
from ..sweeps import is_only_readings
from . import charts, lists, overviews, status
from .findings import event_slide
from .leaderboard import leaderboard
from .status import Closing
from .summary import summary
from .text import clause_count, joined, within_pages

_DIGEST_ROWS, _INDEX_ROWS, _MOST_INDEX_PAGES = 6, 11, 5
_DIGEST_PAGES = 2  # Past these, only takeaways earn more. Bare titles are for the appendix.
_SWEEP_WEIGHT = 10  # Above a bare takeaway, and below one with numbers behind it.


class Talk(Record):
    slides: list[Slide]
    shown: int  # Events on a slide,
    indexed: int  # only in the appendix,
    left_out: int  # and nowhere.
    pages: int


def plan_talk(source: Source, artifacts: Artifacts, most: int) -> Talk:
    """`most` counts every page, the cover and the appendix too."""
    planner = _Planner(source, artifacts)
    talk = planner.talk(most, index_pages=0)
    index_pages = min(ceil(talk.left_out / _INDEX_ROWS), _MOST_INDEX_PAGES, (most + 1) // 7)
    talk = planner.talk(most, index_pages) if index_pages else talk
    if (excess := talk.pages - most) > 0:  # The length of the status was only estimated.
        return min(talk, planner.talk(max(most - excess, 2), index_pages), key=lambda one: one.pages)
    return talk


class _Planner:
    def __init__(self, whole: Source, artifacts: Artifacts) -> None:
        self._whole, self._artifacts = whole, artifacts
        boards = {board.runs[-1].id: board for board in (leaderboard(sweep, whole) for sweep in whole.sweeps)}
        runs = {run.id for board in boards.values() for run in board.runs}
        # From here on, a sweep is one event, in the place of its last run.
        events = [
            boards[one.id].stand_in if one.id in boards else one
            for one in whole.events
            if one.id in boards or one.id not in runs
        ]
        self._source = whole._replace(events=events)
        self._sizes = {board.stand_in.id: len(board.runs) for board in boards.values()}
        self._slides: dict[str, Slide | None] = {board.stand_in.id: board.slide for board in boards.values()}
        self._order = {event.id: place for place, event in enumerate(events)}
        self._ranked = sorted(events, key=self._weight)[::-1]
        self._listings = list(map(overviews.listing, whole.listings))
        trend, self._points = charts.trend(whole.events, whole.say)
        self._frame = {  # In a short talk they give way, in this order.
            "timeline": list(filter(None, [overviews.timeline(self._source, self._ranked)])),
            "trend": list(filter(None, [trend])),
            "summary": summary(self._source, self._ranked),
            "status": [one.slide for one in status.closing(status.groups(self._source, artifacts, ()), self._source)],
        }

    def talk(self, most: int, index_pages: int) -> Talk:
        source, listings, frame = self._source, self._listings, dict(self._frame)
        room = most - 1 - index_pages - _pages(*listings, *(slide for slides in frame.values() for slide in slides))
        for name in list(frame):
            if room < min(len(source.events), most / 3):
                room += _pages(*frame.pop(name))

        shown = {
            event.id
            for event in self._points
            if "trend" in frame and is_only_readings(event) and clause_count(event.metrics) == 1
        }
        featured, room = self._feature([one for one in self._ranked if one.id not in shown], max(room, 1))
        shown |= featured.keys()
        slides = [
            overviews.cover(self._whole, with_goal=not frame.get("summary")),
            *frame.get("summary", ()),
            *frame.get("timeline", ()),
            *(featured[id] for id in sorted(featured, key=self._order.__getitem__)),
            *frame.get("trend", ()),
        ]
        digest, closing, named = self._ending(shown, room + _pages(*frame.get("status", ())), "status" in frame)
        slides = _with_status([*slides, *digest, *listings], closing, shown, source, self._artifacts)
        shown |= named

        rest, listed = [event for event in self._ranked if event.id not in shown], set[str]()
        if rest and index_pages:
            index, listed = self._first_of(rest, lambda some: lists.appendix(some, len(rest), source), index_pages)
            slides.append(index)
        on_slides, indexed = (sum(self._sizes.get(id, 1) for id in ids) for ids in (shown, listed))
        return Talk(slides, on_slides, indexed, len(self._whole.events) - on_slides - indexed, _pages(*slides))

    def _weight(self, event: Event) -> int:
        """What its author marked for a slide leads, above all with a number. Among equals the later event wins."""
        takeaway, pictures = "".join(event.slides[:1]), self._artifacts.pictures(event)
        has_change = any("before" in value for value in event.values.values())
        signs = (takeaway, any(map(str.isdigit, takeaway)), pictures, event.metrics, has_change, event.verdict)
        weight = sum(points for points, sign in zip((8, 2, 1, 2, 1, 1), signs, strict=True) if sign)
        return _SWEEP_WEIGHT if event.id in self._sizes else weight

    def _feature(self, ranked: list[Event], room: int) -> tuple[dict[str, Slide], int]:
        """Give the weightiest events a slide each, and return the room left. Some is kept for other takeaways."""
        featured: dict[str, Slide] = {}
        waiting = sum(bool(event.slides) for event in ranked)
        most_kept = room // 2 if waiting <= room * _DIGEST_ROWS else room // 5  # Not all can be shown anyway.
        for event in ranked[: room * 3]:
            others = max(waiting - bool(event.slides), len(ranked) - len(featured) > 1)
            spare = room - min(ceil(others / _DIGEST_ROWS), most_kept)
            if spare > 0 and event.id not in self._slides:
                self._slides[event.id] = event_slide(
                    event, self._source, self._artifacts, self._elsewhere(event, featured)
                )
            if spare > 0 and (slide := self._slides[event.id]) and ((pages := _pages(slide)) <= spare or not featured):
                featured[event.id] = slide
                room, waiting = room - pages, waiting - bool(event.slides)
        return featured, room

    def _elsewhere(self, event: Event, featured: dict[str, Slide]) -> set[object]:
        """The tables and pictures of other slides. A run leaves its pictures to a finding that lists them too."""
        found: set[object] = {table for slide in featured.values() for table in slide.tables}
        found |= {picture.path for slide in featured.values() for picture in slide.pictures}
        findings = (one for one in self._ranked if event.sweep and one.artifacts and not one.sweep)
        return found | {copy for one in findings for copy in self._artifacts.pictures(one).values()}

    def _ending(self, told: set[str], room: int, with_status: bool) -> tuple[list[Slide], list[Closing], set[str]]:
        """The other events in brief; the status; and the events that these show."""
        source, say = self._source, self._source.say
        closing = status.closing(status.groups(source, self._artifacts, told), source) if with_status else []
        named = {one.id for one in _events_in(closing) if not one.slides[1:]}
        others = [event for event in self._ranked if event.id not in told and event.id not in named]
        if len(others) == 1 and with_status and (closing or told):  # One line is no slide, so it joins the status.
            stray = others[0]
            fuller = status.closing(status.groups(source, self._artifacts, told, stray), source)
            if _pages(*(one.slide for one in fuller)) <= room:
                return [], fuller, {event.id for event in _events_in(fuller)}
        room -= _pages(*(one.slide for one in closing))
        if others and (room > 0 or not told):
            title = say("What else was done and found") if told else say("What was done and found")
            pages = min(max(room, 1), _DIGEST_PAGES + sum(bool(one.slides) for one in others) // _DIGEST_ROWS)
            digest, ids = self._first_of(others, lambda some: lists.digest(some, title, source, self._artifacts), pages)
            if _pages(digest) <= room or not told:
                return [digest], closing, named | ids
        return [], closing, named

    def _first_of(
        self, ranked: list[Event], make: Callable[[list[Event]], Slide], pages: int
    ) -> tuple[Slide, set[str]]:
        """A slide of as many of the events as fit so many pages, in the journal's order; and their ids."""

        def showing(count: int) -> Slide:
            return make(sorted(ranked[:count], key=lambda event: self._order[event.id]))

        slide, count = within_pages(showing, min(len(ranked), pages * _INDEX_ROWS), pages)
        return slide, {event.id for event in ranked[:count]}


def _events_in(closing: list[Closing]) -> list[Event]:
    return [item.event for one in closing for _, item in one.items if item.event]


def _with_status(
    slides: list[Slide], closing: list[Closing], told: set[str], source: Source, artifacts: Artifacts
) -> list[Slide]:
    """A part of one line joins the summary or the last slide, if it says something new and there is room."""
    slides = [*slides, *(one.slide for one in closing if one.items[1:])]
    for slide, [(label, item)] in (one for one in closing if not one.items[1:]):
        lists_at = [place for place, one in enumerate(slides) if one.key in ("summary", "brief")]
        said = (characters(paragraph.text) for place in lists_at for paragraph in slides[place].body)
        if item.event and (item.event.id in told or any(characters(item.text) in words for words in said)):
            continue
        hosts = [(place, Paragraph(item.text, item.mark or label)) for place in lists_at]
        if not item.event:
            hosts.append((len(slides) - 1, Paragraph(item.text, item.mark or label)))
        elif not lists.detail(item.event, source):  # Its verdict must not pass for that of the slide's own event.
            hosts.append((len(slides) - 1, Paragraph(item.marked, source.say("Another event"))))
        for place, line in hosts:
            host = slides[place]
            fuller = host._replace(
                body=(*host.body, line), footer=joined(host.footer, slide.footer), notes=host.notes + slide.notes
            )
            if place and lays_out(fuller):
                slides[place] = fuller
                break
        else:
            slides.append(
                lists.digest([item.event], label, source, artifacts)._replace(key=slide.key) if item.event else slide
            )
    return slides


def _pages(*slides: Slide) -> int:
    return sum(page_count(slide, house_stage()) for slide in slides)
