"""The close of a talk: what was finished, what is open and what comes next."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator
from itertools import chain
from math import ceil

from ....core.records import Record
from ....journal.event import Event
from ..artifacts import Artifacts
from ..layout.pages import lays_out
from ..slides import VERDICT_BADGES, Paragraph, Slide, Span, Text, characters, phrase
from ..source import Source
from .lists import detail, in_brief, left_out
from .text import citation, filled, gist, headline, joined, notes, within_pages

_MOST_CARDS, _MOST_ROWS, _MOST_NEXT, _MOST_NOTED = 5, 20, 5, 100


class Item(Record):
    text: Text
    mark: str = ""
    event: Event | None = None
    lacks: Text = ()  # For the footer: what of its event it does not show.

    @property
    def marked(self) -> Text:
        return (Span(self.mark, bold=True), Span(" "), *self.text) if self.mark else self.text


class Group(Record):
    key: str
    label: str  # Heads its column.
    title: str  # Of a slide that it has to itself.
    items: list[Item]
    most: int = _MOST_ROWS  # The rest are counted.


def groups(source: Source, artifacts: Artifacts, told: Collection[str], stray: Event | None = None) -> list[Group]:
    """`told` are the events that have a slide. `stray` is a lone event with too little for one."""
    say, outlook = source.say, source.outlook
    done = [Item(phrase(task.title)) for task in source.finished]
    noted = [Item(in_brief(stray, source), "", stray, left_out([stray], source, artifacts))] if stray else []
    found = [
        Group("done", say("Finished"), say("{count} tasks were finished", count=f"{len(done):,}"), done),
        Group("noted", say("Also noted"), say("Also noted"), noted),
        Group("open", say("Open items"), say("What is still open"), _still_open(source, artifacts, told)),
        Group(
            "next", say("Next steps"), say("What comes next"), [Item(phrase(one)) for one in outlook.tasks], _MOST_NEXT
        ),
    ]
    return [group for group in found if group.items]


def is_open(event: Event, source: Source, told: Container[str]) -> bool:
    """Of a FAIL or WARN. With no task to go by, one that is told with its action is not called open."""
    if event.dead_end or (event.task and event.verdict == "FAIL"):
        return not event.dead_end and event.task in source.open_tasks
    return not (event.action and event.id in told)


def _still_open(source: Source, artifacts: Artifacts, told: Collection[str]) -> list[Item]:
    """The gravest first."""
    say, is_short = source.say, len(source.events) - len(told) <= _MOST_CARDS  # Then the others are told in brief.
    in_view = {event.id for event in source.events} if is_short else told

    def judged(verdict: str) -> Iterator[Item]:
        events = [one for one in reversed(source.events) if one.verdict == verdict and is_open(one, source, in_view)]
        for place, event in enumerate(events):
            item = Item(phrase(headline(event, source)), VERDICT_BADGES[verdict], event)
            if place < _MOST_ROWS and event.id not in told and (more := detail(event, source)):
                item = item._replace(text=(*item.text, Span(" — "), *more), lacks=left_out([event], source, artifacts))
            yield item

    return [
        *judged("FAIL"),
        *(Item(gist(text), "× " + say("Blocker")) for text in source.outlook.blockers),
        *judged("WARN"),
        *(Item(gist(text), say("Question")) for text in source.outlook.questions),
    ]


class Closing(Record):
    slide: Slide
    items: list[tuple[str, Item]]  # Those that it shows, each with its group's label.


def closing(every: list[Group], source: Source) -> list[Closing]:
    """On one slide where they fit; otherwise the longest has a slide to itself."""
    if len(every) < 2:
        return [_alone(group, source) for group in every]
    say, items = source.say, [(group.label, item) for group in every for item in group.items[: group.most]]
    body = tuple(paragraph for group in every for paragraph in _listed(group.label, group.items, group.most, source))
    slide = _framed(say("Where the work stands"), say("Status"), every, [item for _, item in items], source)
    for kind in ("cards", "columns"):
        if lays_out(together := slide._replace(kind=kind, body=body)):
            return [Closing(together, items)]
    longest = max(every, key=lambda group: sum(len(characters(item.text)) for item in group.items[: group.most]))
    own, rest = _alone(longest, source), closing([group for group in every if group is not longest], source)
    return [*rest, own] if longest is every[-1] else [own, *rest]


def _alone(group: Group, source: Source) -> Closing:
    say, items = source.say, group.items

    def showing(count: int) -> Slide:
        shown = items[:count]
        slide = _framed(group.title, group.label, [group], shown, source)
        partial = say("{shown} of {count} shown", shown=count, count=f"{len(items):,}") * (count < len(items))
        slide = slide._replace(footer=joined(phrase(partial), slide.footer))
        if count <= _MOST_CARDS:
            return slide._replace(body=tuple(Paragraph(item.text, item.mark) for item in shown))
        if not any(item.mark for item in shown):
            half = ceil(count / 2)
            lists = (_listed(group.label, part, half, source) for part in (shown[:half], shown[half:]))
            return slide._replace(kind="columns", body=tuple(chain(*lists)))
        rows = [((Span(item.mark, bold=True),), item.text) for item in shown]
        return slide._replace(kind="table", tables=(filled((say("Status"), say("Item")), rows),))

    slide, count = within_pages(showing, min(len(items), group.most), 1)
    return Closing(slide, [(group.label, item) for item in items[:count]])


def _framed(title: str, kicker: str, every: list[Group], shown: list[Item], source: Source) -> Slide:
    """With no body yet. Its notes hold the lines that it has no room for, too."""
    events = [item.event for item in shown if item.event]
    footer = joined(*(item.lacks for item in shown), citation(events, source.say))
    lines = (item.text for group in every for item in group.items[:_MOST_NOTED] if not item.event)
    spoken = (*notes(events, source.say), *lines)
    key = (
        "done" if [group.key for group in every] == ["done"] else "status"
    )  # The same as the other groups come and go.
    return Slide("cards", phrase(title), (), (), (), phrase(kicker), footer, spoken, key)


def _listed(label: str, items: list[Item], most: int, source: Source) -> Iterator[Paragraph]:
    yield Paragraph((), label)
    for item in items[:most]:
        yield Paragraph(item.marked, level=1)
    if len(items) > most:
        yield Paragraph(phrase(source.say("… and {count} more", count=f"{len(items) - most:,}")))
