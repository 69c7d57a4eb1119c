"""The slide of one event: its claim as the title, over the best evidence that it has."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Iterator

from ....journal.event import FIELD_LABELS, TABLES, Event
from ....journal.metrics import Metric, read_metrics
from ....journal.params import write_params
from ..artifacts import Artifacts
from ..layout.pages import lays_out
from ..readings import is_named, is_quoted, metrics_of, numbers_in
from ..slides import Paragraph, Picture, Slide, Span, Text, bold, characters, file_name, literal, one_line, phrase
from ..source import Source
from .charts import Exhibit, from_metrics
from .tables import from_sheet, rows_meant
from .text import (
    GIST_EMS,
    citation,
    claim_of,
    clause_count,
    ems,
    figure,
    for_the_room,
    gist,
    headline,
    is_title,
    joined,
    marks,
    metrics_mark,
    missing_mark,
    name_of,
    notes,
    takeaways,
)

_STEPS = ("phenomenon", "cause", "action")
_IN_ORDER = ("figure", "takeaway", "title", *_STEPS, "verify", "body", "metrics", "params", "then", "later")
_BY_IMPORTANCE = ("figure", "action", "cause", "metrics", "phenomenon", "verify", "body", "params")
_OF_A_FIX = ("action", "cause", "figure", "phenomenon", "verify", "metrics", "body", "params")
_BESIDE_A_TAKEAWAY = ("figure", "action", "cause", "phenomenon", "verify", "metrics", "body", "params")
_MOST_FIGURES, _MOST_POINTS, _MOST_BESIDE, _MOST_SHEETS = 4, 4, 4, 2
_MOST_LINES = 6
_LONGEST_STEP, _LONGEST_METRICS = 60, 60  # In ems.
_NO_EXHIBIT = Exhibit("")

Part = tuple[str, Paragraph]  # Under one of the names of `_IN_ORDER`.


def event_slide(event: Event, source: Source, artifacts: Artifacts, others: Iterable[Slide]) -> Slide | None:
    """None if it has too little for a slide of its own. It repeats no picture or table of the `others`."""
    seen = {one for slide in others for one in (*slide.tables, *(picture.path for picture in slide.pictures))}
    return _Finding(event, source, artifacts, seen).slide()


def key_metrics(event: Event, source: Source) -> list[Metric]:
    """Those to show large: a change, a number that the claim gives, or one that the claim or a criterion names.

    Where the author drew no conclusion, a few plain numbers are the conclusion. `n` only says how many there were.
    """
    metrics = [metric for metric in metrics_of(event) if metric.label.casefold() != "n"]
    claim = " ".join(event.slides or [event.title])
    subject, quotes = " ".join([claim, *(criterion.text for criterion in source.criteria)]), numbers_in(claim)
    plain = [metric for metric in metrics if metric.steps and metric.label]

    def bears(metric: Metric) -> bool:
        if metric.is_change or (metric in plain and is_named(metric.label, subject)):
            return True
        numbers = [step.number for step in metric.steps] or [float(one) for one in numbers_in(metric.value)[:1]]
        return any(is_quoted(number, quotes) for number in numbers)

    if not (found := list(filter(bears, metrics))):
        return [] if event.slides or len(plain) > _MOST_FIGURES else plain
    is_score = plain and "." in plain[0].steps[-1].digits and not any(plain[0].steps[-1].unit)
    return [metric for metric in metrics if metric in found or (is_score and metric is plain[0])][:_MOST_FIGURES]


class _Finding:
    def __init__(self, event: Event, source: Source, artifacts: Artifacts, seen: Container[object]) -> None:
        self._seen = seen
        self._event, self._source, self._artifacts, self._say = event, source, artifacts, source.say
        self._rerun = source.reruns.get(event.id)
        self._is_doubted = bool(self._rerun and self._rerun.casts_doubt)
        self._metrics = [] if self._is_doubted else metrics_of(event)  # Those in doubt are left to the notes.
        self._title = headline(event, source)
        replaced = [one for one in source.replaced.get(event.id, ()) if not one.retracted]
        self._failures = [one for one in replaced if one.verdict in ("FAIL", "WARN")]
        self._replaced = self._failures or [
            one for one in replaced if event.action and not (one.verdict or one.metrics or one.slides)
        ]

    def slide(self) -> Slide | None:
        exhibits = list(self._exhibits())
        for exhibit in [*exhibits, _NO_EXHIBIT]:
            for most_ems in (GIST_EMS, GIST_EMS / 2):
                needed, optional = self._parts(exhibit, most_ems)
                if not exhibit.kind and self._is_thin([*needed, *optional]):
                    if not (needed or optional) or self._title == (name := name_of(self._event, self._say)):
                        return None
                    needed.append(("title", Paragraph(gist(name), self._say("Event"))))
                if slide := self._filled(exhibit, needed, optional):
                    return slide
            if exhibit.pictures:
                break
        exhibit = exhibits[0] if exhibits else _NO_EXHIBIT  # It cannot fit, and goes on over further pages.
        return self._slide(exhibit.kind or "text", exhibit, self._parts(exhibit, GIST_EMS)[0])

    def _exhibits(self) -> Iterator[Exhibit]:
        """The most telling first. Where the story is a problem and its fix, only a drawn result takes its place."""
        event, say = self._event, self._say
        claim = " ".join([event.title, *event.slides, write_params(event.params)])
        if pictures := {path: copy for path, copy in self._artifacts.pictures(event).items() if copy not in self._seen}:
            captions = [_stem(path) for path in pictures] if len(pictures) > 1 else [self._title]
            shown = tuple(map(Picture, pictures.values(), captions))
            yield Exhibit("picture", "" if shown[1:] else file_name(*pictures), pictures=shown, paths=tuple(pictures))
            return
        telling, plain = list[Exhibit](), list[Exhibit]()
        for sheet in self._artifacts.sheets(event, _MOST_SHEETS):
            forms = list(from_sheet(sheet, claim, self._metrics, say))
            if not any(form.tables[0] in self._seen for form in forms):
                is_telling = sheet.chart or (rows_meant(sheet.rows, claim) and not self._replaced)
                (telling if is_telling else plain).extend(forms)
        yield from telling if self._replaced else [*telling, *from_metrics(self._metrics, claim, say), *plain]

    def _parts(self, exhibit: Exhibit, most_ems: float) -> tuple[list[Part], list[Part]]:
        """What the slide must say, and what it may, the most important first."""
        event, say = self._event, self._say
        shown_large = [
            one for one in key_metrics(event, self._source) if one in self._metrics and one not in exhibit.drawn
        ]
        shown_large = shown_large[: 2 if exhibit.kind or self._replaced else None]
        fields = self._fields(most_ems)
        parts = [("figure", figure(metric)) for metric in shown_large] + list(fields.items())
        if fields.keys() == {"body"} and len(points := _points(event.body, most_ems)) > 1:
            parts[-1:] = [("body", point) for point in points]
        if told := self._other_metrics([*shown_large, *exhibit.drawn]):
            parts.append(("metrics", Paragraph(phrase("; ".join(told)), say("Metrics"))))
        order = _OF_A_FIX if self._replaced else _BESIDE_A_TAKEAWAY if event.slides else _BY_IMPORTANCE
        parts.sort(key=lambda part: order.index(part[0]))
        # A cause is never shown without what was done about it.
        needed = [part for part in parts if part[0] in fields][:1]
        needed += [part for part in parts if part[0] == "phenomenon" and self._replaced and part not in needed]
        return [*self._claims(), *needed], [part for part in parts if part not in needed]

    def _claims(self) -> Iterator[Part]:
        """Its takeaways, whole, but for the one that is the title. Then what later work made of it."""
        event, say, rerun = self._event, self._say, self._rerun
        if not is_title(self._title):
            yield "takeaway", Paragraph(phrase(self._title), say("Title"))
        others = [text for one in takeaways(event) if one_line(one) != claim_of(event, say) and (text := literal(one))]
        if self._is_doubted and rerun and rerun.changes:
            yield "then", Paragraph(phrase(name_of(event, say)), say("Recorded then"))
        elif not self._is_doubted:
            yield from (
                ("takeaway", Paragraph(text, say("Takeaway") * (not others[1:]), int(len(others) > 1)))
                for text in others
            )
        if rerun and rerun.changes and not self._is_doubted:
            later = "; ".join(f"{new.label} {new.value}" for _, new in rerun.changes)
            yield "later", Paragraph(gist(later), say("Measured later"))

    def _fields(self, most_ems: float) -> dict[str, Paragraph]:
        event, say = self._event, self._say
        labels = {name: say(FIELD_LABELS[name]) for name in (*_STEPS, "verify", "params")} | {"body": say("Note")}
        words = {name: getattr(event, name) for name in labels} | {"params": write_params(event.params)}
        texts = {name: gist(words[name], most_ems) for name in labels if not (name == "verify" and self._is_doubted)}
        if self._replaced:
            # What a failure recorded still describes the problem. Any other event that was replaced was wrong.
            last, is_problem = [event, *self._failures][-1], self._failures or event.phenomenon
            names = [name_of(one, say) for one in (self._failures if is_problem else self._replaced)]
            heading, detail = (
                gist("\n".join(names), most_ems),
                texts["phenomenon"] or gist(last.phenomenon, most_ems / 2),
            )
            if heading and detail:
                heading = (*bold(phrase(characters(heading))), Span("\n"))
            texts |= {"phenomenon": heading + detail, "cause": texts["cause"] or gist(last.cause, most_ems)}
            labels["phenomenon"] = say("Problem") if is_problem else say("Replaces")
            if event.verdict not in ("FAIL", "WARN") and not self._is_doubted:
                labels["action"] = say("Fix")
        return {name: Paragraph(text, labels[name]) for name, text in texts.items() if text}

    def _other_metrics(self, shown: list[Metric]) -> list[str]:
        """As many as make a short line."""
        clauses = [f"{one.label} {one.value}".strip() for one in self._metrics if one not in shown]
        if not (shown or self._is_doubted):
            clauses += map(for_the_room, read_metrics(self._event.metrics)[1])
        told: list[str] = []
        for clause in clauses[:_LONGEST_METRICS]:
            if ems("; ".join([*told, clause])) <= _LONGEST_METRICS:
                told.append(clause)
        return told

    def _is_thin(self, parts: list[Part]) -> bool:
        spans = [span for _, paragraph in parts for span in paragraph.text]
        is_rich = self._replaced or self._is_doubted or any(name == "figure" for name, _ in parts)
        is_short = ems(characters(tuple(spans))[:400]) < _LONGEST_STEP and not any(span.math for span in spans)
        return not is_rich and len(parts) < 2 and is_short

    def _filled(self, exhibit: Exhibit, needed: list[Part], optional: list[Part]) -> Slide | None:
        """All that is needed and as much of the rest as shares one page with it."""
        if slide := self._fitted(exhibit, [*needed, *optional], len(needed)):
            return slide
        slide, parts = self._fitted(exhibit, needed, len(needed)), needed
        for part in optional if slide else ():
            if fuller := self._fitted(exhibit, [*parts, part], len(needed)):
                slide, parts = fuller, [*parts, part]
        return slide

    def _fitted(self, exhibit: Exhibit, parts: list[Part], fewest: int) -> Slide | None:
        names = [name for name, _ in parts]
        figures, steps = names.count("figure"), [one.text for name, one in parts if name in _STEPS]
        most = _MOST_LINES if names.count("body") > 1 else _MOST_BESIDE if exhibit.kind else _MOST_POINTS + figures
        if len(parts) > max(fewest, most):
            return None
        is_story = len(steps) > 1 and len(parts) > 2 and "action" in names and "takeaway" not in names
        as_steps = is_story and figures < 3 and all(ems(characters(text)) <= _LONGEST_STEP for text in steps)
        kinds = [exhibit.kind] if exhibit.kind else [*["fix"] * as_steps, "numbers" if figures else "cards"]
        return next(filter(lays_out, (self._slide(kind, exhibit, parts) for kind in kinds)), None)

    def _slide(self, kind: str, exhibit: Exhibit, parts: list[Part]) -> Slide:
        event, say = self._event, self._say
        title = self._title if is_title(self._title) else say("Event #{ref}", ref=event.ref)
        body = tuple(paragraph for _, paragraph in sorted(parts, key=lambda part: _IN_ORDER.index(part[0])))
        behind = [event, *self._replaced, *([self._rerun.event] if self._rerun else [])]
        footer = joined(citation(behind, say), phrase(for_the_room(exhibit.origin)), *self._left_out(exhibit, parts))
        spoken = notes([event, *self._failures], say)
        return Slide(
            kind,
            phrase(title),
            body,
            exhibit.pictures,
            exhibit.tables,
            self._kicker(any(name == "title" for name, _ in parts)),
            footer,
            spoken,
            event.id,
        )

    def _kicker(self, is_named_below: bool) -> Text:
        """Under a takeaway, the event's own title says what was done. The marks lead, as a long line loses its end."""
        event, say = self._event, self._say
        name = name_of(event, say)
        if self._is_doubted or is_named_below or name == self._title or ems(name[:400]) > _LONGEST_STEP:
            sections = {"FAIL": say("What failed"), "WARN": say("Caution")}
            usual = say("What went wrong, and the fix") if self._replaced else say("Finding")
            name = say("Earlier result") if self._is_doubted else sections.get(event.verdict or "", usual)
        return joined(marks(event, self._source), phrase(name))

    def _left_out(self, exhibit: Exhibit, parts: list[Part]) -> Iterator[Text]:
        event, say = self._event, self._say
        large = [metric for metric in self._metrics if ("figure", figure(metric)) in parts]
        in_words = [characters(paragraph.text) for name, paragraph in parts if name == "metrics"]
        told = len(large) + len(exhibit.drawn) + sum(len(line.split("; ")) for line in in_words)
        yield metrics_mark(clause_count(event.metrics) - told, say)
        if (lines := sum(name == "body" and not one.label for name, one in parts)) and (
            more := len(_items(event.body)) - lines
        ):
            yield phrase(say("Points: +{count} more in the notes", count=more))
        missing = self._artifacts.missing(event)
        yield missing_mark(missing, say)
        drawn = {_stem(path) for path in exhibit.paths}  # A table named like a picture is what it was drawn from.
        tables = (path for path in event.artifacts if path.lower().endswith(TABLES) and path not in missing)
        if names := [
            file_name(path) for path in (*self._artifacts.pictures(event), *tables) if _stem(path) not in drawn
        ]:
            yield phrase(say("Not shown here: {files}", files=", ".join(names[:2]) + "…" * (len(names) > 2)))


def _items(body: str) -> list[str]:
    """The list items and paragraphs of an event that was typed freely, each with what is indented under it."""
    return [item for item in re.split(r"\n\s*\n(?=\S)|\n(?=[-*•] |\d+[.)] )", body) if literal(item)]


def _points(body: str, most_ems: float) -> list[Paragraph]:
    items = (one_line(characters(literal(item))) for item in _items(body)[:_MOST_LINES])
    return [Paragraph(text, level=1) for item in items if (text := gist(item, most_ems))]


def _stem(path: str) -> str:
    """A figure of a notebook keeps its number."""
    stem, ending = os.path.splitext(file_name(path))
    return stem + "".join(ending.partition(" ")[1:])
