"""The slides that open a talk: cover, goal, summary and timeline."""

from __future__ import annotations

from itertools import islice, pairwise

from ....core.records import Json
from ..cleaning import literal, phrase
from ..layout.house import house_stage
from ..layout.kinds.timeline import MOST_MILESTONES
from ..layout.pages import page_count
from ..metrics import Metric, read_metrics
from ..slides import Paragraph, Slide
from ..source import Source
from .wording import badge, citation, ems, headline, is_quoted, is_title, joined, name_of, stale_flag

_HIGHLIGHTS, _MOST_CRITERIA, _MILESTONE_EMS = 3, 6, 50


def cover(source: Source) -> Slide:
    say, selection, count = source.say, source.selection, len(source.events)
    scope = say("Phase {number}", number=selection.phase) if selection.phase else say("All phases")
    days = sorted(day for event in source.events if (day := _day(event)))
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


def summary(source: Source, ranked: list[Json]) -> Slide | None:
    say, events = source.say, source.events
    if len(events) < _HIGHLIGHTS:
        return None
    latest = {metric.label: event["id"] for event in events for metric in read_metrics(event["metrics"])[0]}

    def is_overtaken(event: Json) -> bool:
        metric = _leading_metric(event, source)
        return bool(metric and metric.label and latest[metric.label] != event["id"])

    def doubt(event: Json) -> tuple[bool, bool]:
        return bool(event["stale"]) or event["verdict"] in ("WARN", "FAIL"), is_overtaken(event)

    quotable = (event for event in ranked if is_title(headline(event, say)))
    chosen = sorted(islice(quotable, _HIGHLIGHTS * 2), key=doubt)[:_HIGHLIGHTS]
    figures = [
        Paragraph(phrase(f"{metric.label} (#{event['ref']})"), figure=metric.value)
        for event in chosen
        if (metric := _leading_metric(event, source)) and not is_overtaken(event)
    ]
    if len(chosen) < 2 or (not figures and len(events) <= MOST_MILESTONES):
        return None  # It would only repeat the few slides that follow.
    claims = (joined(phrase(headline(event, say)), stale_flag(event, say)) for event in chosen)
    points = [Paragraph(claim, f"#{event['ref']}") for event, claim in zip(chosen, claims, strict=True)]
    cited = citation(chosen, say)
    title = phrase(say("What the work has shown so far"))
    slide = Slide("cards", title, tuple(points), (), (), phrase(say("Summary")), cited, (cited,))
    fuller = slide._replace(kind="numbers", body=(*figures, *points))
    return fuller if figures and page_count(fuller, house_stage()) == 1 else slide


def _leading_metric(event: Json, source: Source) -> Metric | None:
    """The last that the headline quotes, else the first change."""
    metrics, claim = read_metrics(event["metrics"])[0], headline(event, source.say)
    quoted = [metric for metric in metrics if is_quoted(metric, claim)]
    return quoted[-1] if quoted else next((metric for metric in metrics if len(metric.steps) > 1), None)


def timeline(source: Source, ranked: list[Json]) -> Slide | None:
    say = source.say
    brief = [event for event in source.events if ems(event["title"][:400]) <= _MILESTONE_EMS]
    if len(brief) < 3:
        return None
    rank, total = {event["id"]: place for place, event in enumerate(ranked)}, len(brief)
    cuts = sorted({total * part // MOST_MILESTONES for part in range(MOST_MILESTONES + 1)})
    events = [min(brief[start:end], key=lambda event: rank[event["id"]]) for start, end in pairwise(cuts)]
    days, title = {_day(event) for event in events}, say("How the work went, step by step")
    header = tuple(map(phrase, (say("Date"), say("Event"), say("Result"))))
    rows = [
        (
            phrase(f"{_day(event)[5:] if len(days) > 1 else ''} · #{event['ref']}".strip(" ·")),
            phrase(name_of(event, say)),
            badge(event),
        )
        for event in events
    ]
    cited = citation(events, say)
    return Slide("timeline", phrase(title), (), (), ((header, *rows),), phrase(say("Timeline")), cited, (cited,))


def _day(event: Json) -> str:
    return str(event["time"] or "")[:10]
