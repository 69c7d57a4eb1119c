"""What one event has to say, as labelled paragraphs, and which of them matter most."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ....journal.event import FIELD_LABELS, Event
from ....journal.metrics import Metric, read_metrics
from ....journal.params import write_params
from ..readings import is_named, is_quoted, metrics_of, numbers_in
from ..slides import Paragraph, Span, Text, bold, characters, literal, one_line, phrase
from ..source import Source
from .text import (
    claim_of,
    clause_count,
    ems,
    figure,
    for_the_room,
    gist,
    headline,
    is_title,
    metrics_mark,
    name_of,
    takeaways,
)

STEPS = ("phenomenon", "cause", "action")
IN_ORDER = ("figure", "takeaway", "title", *STEPS, "verify", "body", "metrics", "params", "later")
MOST_LINES = 6  # Of an event that was typed freely.

# By importance. The action is always the first field, so that no cause is shown without what was done about it.
_USUALLY = ("figure", "action", "cause", "metrics", "phenomenon", "verify", "body", "params")
_UNDER_A_TAKEAWAY = ("figure", "action", "cause", "phenomenon", "verify", "metrics", "body", "params")
_OF_A_FIX = ("action", "cause", "figure", "phenomenon", "verify", "metrics", "body", "params")
_MOST_FIGURES, _MOST_FIGURES_BESIDE = 4, 2
_LINE_EMS = 60

Part = tuple[str, Paragraph]  # Under one of the names of `IN_ORDER`.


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
    found += plain if len(plain) == 2 and not event.slides else []  # Half of a pair would look like the point.
    is_score = plain and "." in plain[0].steps[-1].digits and not any(plain[0].steps[-1].unit)
    return [metric for metric in metrics if metric in found or (is_score and metric is plain[0])][:_MOST_FIGURES]


class Account:
    def __init__(self, event: Event, source: Source) -> None:
        self.event, self.title, self._source, self._say = event, headline(event, source), source, source.say
        self.rerun = source.reruns.get(event.id)
        self.is_doubted = bool(self.rerun and self.rerun.casts_doubt)
        self.metrics = [] if self.is_doubted else metrics_of(event)  # Those in doubt are left to the notes.
        replaced = [one for one in source.replaced.get(event.id, ()) if not one.retracted]
        self.failures = [one for one in replaced if one.verdict in ("FAIL", "WARN")]
        # A result that was corrected is no problem to tell of, and its numbers are wrong.
        remarks = [one for one in replaced if event.action and not (one.verdict or one.metrics or one.slides)]
        self.mended = self.failures or remarks

    def parts(self, drawn: Sequence[Metric], has_exhibit: bool, most_ems: float) -> tuple[list[Part], list[Part]]:
        """What its slide must say, and what it may, the most important first. Nothing, if that is too little."""
        event, say, fields = self.event, self._say, self._fields(most_ems)
        large = [one for one in key_metrics(event, self._source) if one in self.metrics and one not in drawn]
        large = large[: _MOST_FIGURES_BESIDE if has_exhibit or self.mended else None]
        parts = [("figure", figure(metric)) for metric in large] + list(fields.items())
        if fields.keys() == {"body"} and len(points := _points(event.body, most_ems)) > 1:
            parts[-1:] = [("body", point) for point in points]
        if others := self._other_metrics([*large, *drawn]):
            parts.append(("metrics", Paragraph(phrase("; ".join(others)), say("Metrics"))))
        order = _OF_A_FIX if self.mended else _UNDER_A_TAKEAWAY if event.slides else _USUALLY
        parts.sort(key=lambda part: order.index(part[0]))

        needed = [part for part in parts if part[0] in fields][:1]
        needed += [part for part in parts if part[0] == "phenomenon" and self.mended and part not in needed]
        needed, optional = [*self._claims(), *needed], [part for part in parts if part not in needed]
        if has_exhibit or self.mended or self.is_doubted or not _is_thin([*needed, *optional]):
            return needed, optional
        if (needed or optional) and self.title != (name := name_of(event, say)):
            return [*needed, ("title", Paragraph(gist(name), say("Event")))], optional
        return [], []

    def unsaid(self, drawn: Sequence[Metric], parts: list[Part]) -> Iterator[Text]:
        """For the footer: how many of its metrics and points are only in the notes."""
        large = [metric for metric in self.metrics if ("figure", figure(metric)) in parts]
        in_words = sum(len(characters(one.text).split("; ")) for name, one in parts if name == "metrics")
        yield metrics_mark(clause_count(self.event.metrics) - len(large) - len(drawn) - in_words, self._say)
        lines = sum(name == "body" and not one.label for name, one in parts)
        if lines and (more := len(_items(self.event.body)) - lines):
            yield phrase(self._say("Points: +{count} more in the notes", count=more))

    def _claims(self) -> Iterator[Part]:
        """Its takeaways, whole, but for the one that is the title. Then what later work made of it."""
        event, say, changes = self.event, self._say, self.rerun.changes if self.rerun else []
        if not is_title(self.title):
            yield "takeaway", Paragraph(phrase(self.title), say("Title"))
        if self.is_doubted:
            yield from [("later", Paragraph(phrase(name_of(event, say)), say("Recorded then")))] if changes else ()
            return
        others = [text for one in takeaways(event) if one_line(one) != claim_of(event, say) and (text := literal(one))]
        for text in others:
            yield "takeaway", Paragraph(text, level=1) if others[1:] else Paragraph(text, say("Takeaway"))
        if changes:
            yield (
                "later",
                Paragraph(gist("; ".join(f"{new.label} {new.value}" for _, new in changes)), say("Measured later")),
            )

    def _fields(self, most_ems: float) -> dict[str, Paragraph]:
        event, say = self.event, self._say
        labels = {name: say(FIELD_LABELS[name]) for name in (*STEPS, "verify", "params")} | {"body": say("Note")}
        words = {name: getattr(event, name) for name in labels} | {"params": write_params(event.params)}
        texts = {name: gist(words[name], most_ems) for name in labels if not (name == "verify" and self.is_doubted)}
        if self.mended:
            labels["phenomenon"] = say("Problem") if self.failures or event.phenomenon else say("Replaces")
            texts["phenomenon"] = self._problem(most_ems)
            causes = (one.cause for one in (event, *self.failures[::-1]) if one.cause)
            texts["cause"] = gist(next(causes, ""), most_ems)
            if event.verdict not in ("FAIL", "WARN") and not self.is_doubted:
                labels["action"] = say("Fix")
        return {name: Paragraph(text, labels[name]) for name, text in texts.items() if text}

    def _problem(self, most_ems: float) -> Text:
        """The title of what it mended, over what was seen. An earlier attempt at a fix is not the problem."""
        first = [one for one in self.mended if not one.supersedes] or self.mended
        names = gist("\n".join(name_of(one, self._say) for one in first), most_ems)
        seen = gist(self.event.phenomenon, most_ems) or (
            gist(first[-1].phenomenon, most_ems / 2) if self.failures else ()
        )
        if not (self.failures and seen):
            return seen or names
        return (*bold(phrase(characters(names))), Span("\n"), *seen)

    def _other_metrics(self, shown: list[Metric]) -> list[str]:
        """As many as make a short line."""
        clauses = [f"{one.label} {one.value}".strip() for one in self.metrics if one not in shown]
        if not (shown or self.is_doubted):
            clauses += map(for_the_room, read_metrics(self.event.metrics)[1])
        told: list[str] = []
        for clause in clauses[:_LINE_EMS]:
            if ems("; ".join([*told, clause])) <= _LINE_EMS:
                told.append(clause)
        return told


def _is_thin(parts: list[Part]) -> bool:
    """At most one short line, with no big number or formula in it."""
    if len(parts) != 1:
        return not parts
    [(name, paragraph)] = parts
    is_plain = name != "figure" and not any(span.math for span in paragraph.text)
    return is_plain and ems(characters(paragraph.text)[:400]) < _LINE_EMS


def _items(body: str) -> list[str]:
    """The list items and paragraphs of an event that was typed freely, each with what is indented under it."""
    return [item for item in re.split(r"\n\s*\n(?=\S)|\n(?=[-*•] |\d+[.)] )", body) if literal(item)]


def _points(body: str, most_ems: float) -> list[Paragraph]:
    items = (one_line(characters(literal(item))) for item in _items(body)[:MOST_LINES])
    return [Paragraph(text, level=1) for item in items if (text := gist(item, most_ems))]
