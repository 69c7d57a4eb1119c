"""The slides of one event: its claim as the title, over the best evidence that it has."""

from __future__ import annotations

import os
import re

from ....core.records import Record
from ....core.text import Language
from ....journal.event import Event
from ....journal.metrics import Metric
from ..artifacts import Artifacts
from ..layout.pages import lays_out
from ..readings import metrics_of
from ..slides import Paragraph, Picture, Slide, Text, file_name, literal, phrase
from . import charts
from .charts import Exhibit
from .text import (
    badge,
    clause_count,
    field_texts,
    figure,
    headline,
    is_quoted,
    is_title,
    joined,
    metrics_mark,
    metrics_told,
    missing_mark,
    name_of,
    notes,
    portable,
    stale_flag,
)

_STEPS = ("phenomenon", "cause", "action")
_BY_IMPORTANCE = ("cause", "action", "verify", "phenomenon", "body", "metrics")
_MOST_FIGURES, _MOST_BESIDE, _MOST_SHEETS = 4, 3, 2


class EventSlides(Record):
    lead: Slide
    fix: Slide | None = None  # How it came about, where the lead has an exhibit.
    extras: tuple[Slide, ...] = ()  # Its other pictures and tables.


def event_slides(event: Event, is_setback: bool, artifacts: Artifacts, say: Language) -> EventSlides | None:
    """None if it has too little for a slide of its own."""
    claim, name = headline(event, say), name_of(event, say)
    takeaways = event.slides[1:] if event.slides and is_title(event.slides[0]) else event.slides
    claims = [Paragraph(text, level=1) for takeaway in takeaways if (text := literal(takeaway))]
    claims = [Paragraph(claims[0].text, say("Takeaway"))] if len(claims) == 1 else claims
    if not is_title(claim):
        claims.insert(0, Paragraph(phrase(claim), say("Title")))
        claim = name = say("Event #{ref}", ref=event.ref)
    recorded, fields = metrics_of(event), field_texts(event, is_setback, say)
    metrics = _relevant(recorded, event, has_words=bool(event.slides or fields.keys() - {"metrics"}))
    exhibits = _exhibits(event, recorded, claim, artifacts, say)
    if metrics or event.slides or any(exhibit.drawn for exhibit in exhibits):
        fields.pop("metrics", None)  # Those that are beside the point stay in the notes.

    def footer(*origin: str, marks: Text = ()) -> Text:
        """The marks come early, since a footer that is too long loses its end."""
        return joined(phrase(say("Event #{ref}", ref=event.ref)), marks, *(phrase(portable(part)) for part in origin))

    def slide(title: str, section: str, exhibit: Exhibit) -> Slide:
        kicker = joined(phrase(section), badge(event, say), stale_flag(event, say))
        origin = footer(exhibit.origin, name if title != name else "")
        return Slide(
            exhibit.kind, phrase(title), (), exhibit.pictures, exhibit.tables, kicker, origin, notes(event, say)
        )

    def marked(lead: Slide, exhibit: Exhibit, is_named: bool = claim == name) -> Slide:
        """Its footer says what of the event it lacks."""
        left_out = clause_count(event.metrics) - len(exhibit.drawn) - metrics_told(event, lead.body, say)
        marks = joined(metrics_mark(left_out, say), missing_mark(artifacts.missing(event), say))
        return lead._replace(footer=footer(exhibit.origin, "" if is_named else name, marks=marks))

    failed = event.verdict == "FAIL"
    setback = say("What failed") if failed else say("What went wrong, and the fix")
    finding = say("Caution") if event.verdict == "WARN" else say("Finding")
    if not exhibits:
        bare = slide(claim, setback if is_setback else finding, Exhibit(""))
        lead = marked(_without_exhibit(bare, claims, _figures(metrics), fields, is_setback), Exhibit(""))
        if claims or len(lead.body) > 1 or lead.kind != "cards":
            return EventSlides(lead)
        if not (event.slides or (is_setback and lead.body)):
            return None
        statement = lead._replace(kind="statement")
        if not lead.body and name != claim:
            named = statement._replace(body=(Paragraph(phrase(portable(name))),))
            statement = marked(named, Exhibit(""), is_named=True)
        return EventSlides(statement if lays_out(statement) or not lead.body else lead)

    first, *others = exhibits
    figures = _figures([metric for metric in metrics if metric not in first.drawn])[: 2 if fields else None]
    fix = None
    if is_setback and not failed and claim != name and is_title(name):
        steps = fields if figures else {step: fields[step] for step in _STEPS if step in fields}
        if fix := _as_steps(slide(name, setback, Exhibit("fix")), [], steps):
            fields = {field: text for field, text in fields.items() if text not in fix.body}  # Each is said once.
    lead = slide(claim, setback if is_setback and not fix else finding, first)._replace(body=tuple(claims))
    lead = _with_evidence(lead, figures, fields, max(_MOST_BESIDE, len(figures) + 1))

    def is_told(chart: Exhibit) -> bool:
        """The event's own picture stands for its numbers."""
        return bool(chart.drawn) and (bool(first.pictures) or all(figure(one) in lead.body for one in chart.drawn))

    untold = (one for one in others if not is_told(one))
    extras = (slide(name if is_title(name) else claim, finding, exhibit) for exhibit in untold)
    return EventSlides(marked(lead, first), fix, tuple(extras))


def _exhibits(event: Event, metrics: list[Metric], claim: str, artifacts: Artifacts, say: Language) -> list[Exhibit]:
    paths = artifacts.pictures(event)
    pictures = [Exhibit("picture", file_name(path), pictures=(Picture(copy, claim),)) for path, copy in paths.items()]
    drawn = {_stem(path) for path in paths}  # A table named like a picture is what the picture was drawn from.
    sheets = [sheet for sheet in artifacts.sheets(event, _MOST_SHEETS) if _stem(sheet.path) not in drawn]
    others = [*charts.from_metrics(metrics, claim, say), *(charts.from_sheet(sheet, claim, say) for sheet in sheets)]
    return [*pictures, *sorted(others, key=lambda exhibit: exhibit.kind != "line")]  # A series says more than its ends.


def _stem(path: str) -> str:
    return os.path.splitext(file_name(path))[0]


def _figures(metrics: list[Metric]) -> list[Paragraph]:
    return list(map(figure, metrics[:_MOST_FIGURES]))


def _relevant(metrics: list[Metric], event: Event, has_words: bool) -> list[Metric]:
    """Those that bear on the claim: a change, a number that it gives, or an exact reading of what it names."""
    claim = " ".join(event.slides or [event.title]).casefold()

    def bears(metric: Metric) -> bool:
        is_named = re.search(rf"(?<![a-z]){re.escape(metric.label.casefold())}s?(?![a-z])", claim)
        is_subject = bool(metric.steps and metric.label) and bool(is_named or not has_words)
        return is_subject or metric.is_change or is_quoted(metric, claim)

    return list(filter(bears, metrics))


def _without_exhibit(
    bare: Slide, claims: list[Paragraph], figures: list[Paragraph], fields: dict[str, Paragraph], is_setback: bool
) -> Slide:
    has_steps = not claims and (is_setback or (len(figures) < 2 and {"cause", "action"} <= fields.keys()))
    if has_steps and (steps := _as_steps(bare._replace(kind="fix"), figures[:1], fields)):
        return steps
    slide = bare._replace(kind="numbers" if figures else "cards", body=tuple(claims))
    if claims and not lays_out(slide._replace(body=(*figures[:1], *claims))):
        return slide._replace(kind="text")
    return _with_evidence(slide, figures, fields, len(figures) + (2 if len(figures) > 1 else 3))


def _as_steps(slide: Slide, figures: list[Paragraph], fields: dict[str, Paragraph]) -> Slide | None:
    steps = [fields[name] for name in _STEPS if name in fields]
    proof = [fields["verify"]] if "verify" in fields else []
    options = (slide._replace(body=(*steps, *more)) for more in ([*proof, *figures], figures))
    return next(filter(lays_out, options), None) if len(steps) > 1 else None


def _with_evidence(slide: Slide, figures: list[Paragraph], fields: dict[str, Paragraph], most: int) -> Slide:
    """Every claim, with as many figures and fields as share one page with them."""
    in_order = [*figures, *slide.body, *fields.values()]
    for candidate in [*figures, *(fields[name] for name in _BY_IMPORTANCE if name in fields)]:
        fuller = slide._replace(body=tuple(one for one in in_order if one in slide.body or one is candidate))
        if len(fuller.body) <= most and lays_out(fuller):
            slide = fuller
    return slide
