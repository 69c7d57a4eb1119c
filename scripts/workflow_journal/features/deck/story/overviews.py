"""The slides that open a talk: the cover, the summary with the goal and criteria, and the timeline."""

from __future__ import annotations

from collections import Counter
from datetime import date
from itertools import islice, pairwise

from ....core.files import slug
from ....journal.event import Event
from ....journal.metrics import Metric
from ..doubts import Criterion
from ..layout.exhibit_slides import MOST_MILESTONES
from ..layout.pages import lays_out
from ..layout.shapes import MARK_COLOURS
from ..readings import metrics_of
from ..slides import VERDICT_BADGES, Paragraph, Slide, Span, Text, literal, phrase
from ..source import Listing, Source
from .findings import key_metrics
from .text import citation, day_of, ems, figure, filled, gist, headline, is_title, joined, marks, name_of

_HIGHLIGHTS, _MOST_AUTHORS, _MOST_BESIDE_CRITERIA = 3, 4, 4
_FEWEST_TO_SUM_UP = 4  # Findings. A summary of fewer would only repeat the next slides.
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


def summary(source: Source, ranked: list[Event]) -> list[Slide]:
    """The goal, the results that stand and the criteria: on one slide, unless the criteria need their own."""
    say, criteria = source.say, [_criterion(one, source) for one in source.criteria]
    has_title = bool(source.goal) and is_title(source.goal)
    title = source.goal if has_title else say("What the work has shown so far")
    aim = (Paragraph(gist(source.goal), say("Goal")),) if source.goal and not has_title else ()
    highlights = _highlights(source, ranked) if len(ranked) >= _FEWEST_TO_SUM_UP or len(criteria) == 1 else []
    against = [criterion.against[0] for criterion in source.criteria if criterion.against]

    def with_results(points: list[Paragraph], cited: list[Event]) -> Slide | None:
        count = max(1, _HIGHLIGHTS - len(points))
        claims = [
            Paragraph(phrase(headline(event, source)), _label(event, source, bool(points)))
            for event, _ in highlights[:count]
        ]
        figures = [large for _, large in highlights if large]
        footer = citation(
            [*(event for place, (event, large) in enumerate(highlights) if large or place < count), *cited], say
        )
        kicker = phrase(
            say("Goal and results") if source.goal and claims else say("Goal") if source.goal else say("Summary")
        )
        spoken = tuple(filter(None, (footer, literal(source.goal))))
        slide = Slide("cards", phrase(title), (*aim, *claims, *points), (), (), kicker, footer, spoken, "summary")
        options = [slide._replace(kind="numbers", body=(*figures, *slide.body))] * bool(figures) + [slide]
        is_worth_it = points or (claims[1:] and (figures or len(ranked) >= 2 * _FEWEST_TO_SUM_UP))
        return next(filter(lays_out, options), None) if is_worth_it else None

    if len(criteria) <= _MOST_BESIDE_CRITERIA and (whole := with_results(criteria, against)):
        return [whole]
    return list(filter(None, [with_results([], []), _criteria_alone(source, criteria, against) if criteria else None]))


def _highlights(source: Source, ranked: list[Event]) -> list[tuple[Event, Paragraph | None]]:
    """The weightiest results that nothing has put in doubt, each with its number. A later reading goes first."""
    measured = (event for event in source.events if not event.dead_end and event.verdict != "FAIL")
    latest = {metric.label.casefold(): event.id for event in measured for metric in metrics_of(event)}

    def stands(event: Event) -> bool:
        is_result = event.slides or event.verdict or event.sweep or any(one.is_change for one in metrics_of(event))
        is_doubted = event.doubted or event.id in source.reruns or event.dead_end or event.verdict == "FAIL"
        return bool(is_result) and not is_doubted and is_title(headline(event, source))

    current, overtaken = list[tuple[Event, Paragraph | None]](), list[tuple[Event, Paragraph | None]]()
    for event in islice(filter(stands, ranked), _HIGHLIGHTS * 2):
        metrics = key_metrics(event, source)
        if any(metric.label and latest[metric.label.casefold()] != event.id for metric in metrics):
            overtaken.append((event, None))
        else:  # One of several readings that are set side by side says little alone.
            leading = [
                metric
                for metric in metrics
                if "=" not in metric.label and (event.slides or event.verdict or metric.is_change)
            ]
            current.append((event, figure(max(leading, key=_is_a_gain)) if leading else None))
    return (current or overtaken)[:_HIGHLIGHTS]


def _is_a_gain(metric: Metric) -> bool:
    """A change or a ratio needs nothing beside it to be understood."""
    return metric.is_change or any(step.suffix.startswith(("%", "x", "×")) for step in metric.steps)


def _label(event: Event, source: Source, is_among_criteria: bool) -> str:
    if event.verdict == "WARN":
        return VERDICT_BADGES["WARN"]
    return source.say("Result") if is_among_criteria else ""


def _criterion(criterion: Criterion, source: Source) -> Paragraph:
    """One that nobody ticked may be met all the same, so it is not called unmet."""
    say = source.say
    ticked = "▲ " + say("In doubt") if criterion.doubted else "✓ " + say("Met")
    return Paragraph(phrase(criterion.in_words(say)), ticked if criterion.met else say("Not confirmed"))


def _criteria_alone(source: Source, criteria: list[Paragraph], against: list[Event]) -> Slide:
    say, met = source.say, sum(one.met and not one.doubted for one in source.criteria)
    title = say("{met} of {count} acceptance criteria met", met=met, count=len(criteria))
    kicker = joined(phrase(say("Goal")), gist(source.goal, _MILESTONE_EMS))
    slide = Slide("cards", phrase(title), tuple(criteria), (), (), kicker, citation(against, say), key="criteria")
    rows = [((Span(one.label, bold=True),), one.text) for one in criteria]
    return (
        slide
        if lays_out(slide)
        else slide._replace(kind="table", body=(), tables=(filled((say("Status"), say("Item")), rows),))
    )


def timeline(source: Source, ranked: list[Event]) -> Slide | None:
    say, rank = source.say, {event.id: place for place, event in enumerate(ranked)}
    dated = [
        one
        for one in source.events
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
