"""The summary: the goal, the results that stand, the gravest thing still open, and the criteria."""

from __future__ import annotations

from itertools import islice

from ....core.records import Record
from ....journal.event import Event
from ....journal.metrics import Metric
from ..doubts import Criterion
from ..layout.pages import lays_out
from ..readings import metrics_of
from ..slides import VERDICT_BADGES, Paragraph, Slide, Span, literal, phrase
from ..source import Source
from .account import key_metrics
from .status import is_open
from .text import citation, ems, figure, filled, gist, headline, is_title, joined, name_of

_HIGHLIGHTS, _MOST_BESIDE_CRITERIA = 3, 4
_FEWEST_TO_SUM_UP = 4  # Findings. A summary of fewer would only repeat the next slides.
_GOAL_EMS, _CAPTION_EMS = 50, 22


class _Highlight(Record):
    event: Event
    metric: Metric | None = None


def summary(source: Source, ranked: list[Event]) -> list[Slide]:
    """One slide, unless the criteria need their own. None, if it would have nothing to add."""
    criteria = [_criterion(one, source) for one in source.criteria]
    if len(criteria) <= _MOST_BESIDE_CRITERIA and (whole := _results(source, ranked, criteria)):
        return [whole]
    return list(filter(None, [_results(source, ranked, []), _criteria_alone(source, criteria) if criteria else None]))


def _results(source: Source, ranked: list[Event], criteria: list[Paragraph]) -> Slide | None:
    say, goal = source.say, source.goal
    is_long = len(ranked) >= _FEWEST_TO_SUM_UP
    highlights = _highlights(source, ranked) if is_long or len(criteria) == 1 else []
    failures = [one for one in source.events if one.verdict == "FAIL" and is_open(one, source, {one.id})]
    failures = [one for one in failures[-1:] if (highlights or criteria) and one not in _against(source)]
    told = [*(one.event for one in highlights[: max(1, _HIGHLIGHTS - len(criteria) - len(failures))]), *failures]
    labels = {verdict: VERDICT_BADGES[verdict] for verdict in ("WARN", "FAIL")}
    usual = say("Result") if criteria or any(event.verdict in labels for event in told) else ""
    claims = [Paragraph(gist(headline(event, source)), labels.get(event.verdict or "", usual)) for event in told]
    figures = {one.event.id: large for one in highlights if (large := _figure(one, one.event in told, source))}
    if not (criteria or (claims[1:] and (figures or len(ranked) >= 2 * _FEWEST_TO_SUM_UP))):
        return None
    cited = citation([*told, *(one.event for one in highlights if one.event.id in figures), *_against(source)], say)
    slide = Slide(
        "cards",
        title=phrase(goal if goal and is_title(goal) else say("What the work has shown so far")),
        body=(*([] if not goal or is_title(goal) else [Paragraph(gist(goal), say("Goal"))]), *claims, *criteria),
        kicker=phrase(say("Goal and results") if goal and claims else say("Goal") if goal else say("Summary")),
        footer=cited,
        notes=tuple(filter(None, (cited, literal(goal)))),
        key="summary",
    )
    return next(filter(lays_out, [slide._replace(kind="numbers", body=(*figures.values(), *slide.body)), slide]), None)


def _highlights(source: Source, ranked: list[Event]) -> list[_Highlight]:
    """The weightiest results that nothing has put in doubt, and whose numbers no later event has overtaken."""
    measured = (event for event in source.events if not event.dead_end and event.verdict != "FAIL")
    latest = {name.casefold(): event.id for event in measured for name in event.values}

    def stands(event: Event) -> bool:
        if event.doubted or event.id in source.reruns or event.dead_end or event.verdict == "FAIL":
            return False
        if event.sweep:  # A whole sweep has its result in its title. One run is no conclusion.
            return not event.metrics and event.verdict != "PASS"
        return bool(event.slides or event.verdict) or any(one.is_change for one in metrics_of(event))

    current, overtaken = list[_Highlight](), list[_Highlight]()
    for event in islice(filter(stands, ranked), _HIGHLIGHTS * 2):
        metrics = key_metrics(event, source)
        if any(latest.get(metric.label.casefold(), event.id) != event.id for metric in metrics):
            overtaken.append(_Highlight(event))
        else:  # One of several settings, such as `k=5`, says little alone.
            alone = (metric for metric in metrics if "=" not in metric.label)
            current.append(_Highlight(event, max(alone, key=_is_a_gain, default=None)))
    return (current or overtaken)[:_HIGHLIGHTS]


def _is_a_gain(metric: Metric) -> bool:
    """A change or a ratio needs nothing beside it to be understood."""
    return metric.is_change or any(step.suffix.startswith(("%", "x", "×")) for step in metric.steps)


def _figure(highlight: _Highlight, is_told: bool, source: Source) -> Paragraph | None:
    """Its caption says which event it is from, so that it cannot pass for the whole project's number."""
    if not highlight.metric:
        return None
    large, name = figure(highlight.metric), name_of(highlight.event, source.say)
    if is_told and (highlight.event.slides or ems(name[:400]) > _CAPTION_EMS):
        return large
    return large._replace(text=joined(large.text, gist(name, _CAPTION_EMS)))


def _against(source: Source) -> list[Event]:
    return [criterion.against for criterion in source.criteria if criterion.against]


def _criterion(criterion: Criterion, source: Source) -> Paragraph:
    """One that nobody ticked may be met all the same, so it is not called unmet."""
    say = source.say
    ticked = "▲ " + say("In doubt") if criterion.doubted else "✓ " + say("Met")
    return Paragraph(phrase(criterion.in_words(say)), ticked if criterion.met else say("Not confirmed"))


def _criteria_alone(source: Source, criteria: list[Paragraph]) -> Slide:
    say, met = source.say, sum(one.met and not one.doubted for one in source.criteria)
    title = say("{met} of {count} acceptance criteria met", met=met, count=len(criteria))
    kicker = joined(phrase(say("Goal")), gist(source.goal, _GOAL_EMS))
    slide = Slide(
        "cards", phrase(title), tuple(criteria), (), (), kicker, citation(_against(source), say), key="criteria"
    )
    if lays_out(slide):
        return slide
    rows = [((Span(one.label, bold=True),), one.text) for one in criteria]
    return slide._replace(kind="table", body=(), tables=(filled((say("Status"), say("Item")), rows),))
