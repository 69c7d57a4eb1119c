"""Problem, cause and fix from left to right, over the proof that it worked."""

from __future__ import annotations

import re

from ...slides import Paragraph, Slide, Span, characters
from ..measure import width
from ..prose import fits, largest, level_top
from ..shapes import Block, Box, Laid, Line, Shape
from ..stage import Stage
from .cards import bands, cards, points

_STEPS = 3
_WORD = re.compile(r"[\w:.]+", re.ASCII)


def fix(slide: Slide, stage: Stage) -> Laid | None:
    figures = [paragraph for paragraph in slide.body if paragraph.figure]
    words = [paragraph for paragraph in slide.body if not paragraph.figure]
    labelled = [place for place, paragraph in enumerate(words) if paragraph.label]
    end = labelled[_STEPS] if len(labelled) > _STEPS else len(words)
    if len(labelled) < 2 or labelled[0]:
        return None
    area, has_proof = stage.area, bool(figures or words[end:])
    top, bottom = area.above(area.height * 0.72, stage.scaled(16))
    steps, proof = _steps(words[:end], top if has_proof else area, stage), _proof(figures, words[end:], bottom, stage)
    if not steps or (has_proof and not proof):
        return None if figures else cards(slide, stage)
    return Laid("canvas", [*steps, *proof], slide._replace(body=()))


def _steps(words: list[Paragraph], box: Box, stage: Stage) -> list[Shape]:
    items, padding = points(words), (stage.scaled(20), stage.scaled(12))
    columns = [column.above(stage.scaled(48)) for column in box.columns(len(items), stage.scaled(16))]
    inner = columns[0][1].inset(*padding)
    tokens = _WORD.findall(" ".join(characters(one.text) for one in words))
    widest = max((width((Span(token),), 1) for token in tokens), default=0) * stage.stretch
    for size in (26, 24, 22, 20, 18):
        texts = [largest(paragraphs, [size], inner, stage) for _, paragraphs in items]
        if all(texts) and widest * stage.points(size) <= inner.width * 0.95:  # A narrow card must not break a word.
            break
    else:
        return []
    shapes: list[Shape] = []
    lowered = (padding[0], padding[1] + level_top(texts, inner, stage))
    for place, ((label, _), lines, (head, body)) in enumerate(zip(items, texts, columns, strict=True), 1):
        heading = Line((Span(label),), stage.points(20), "on_accent", bold=True)
        if not fits([heading], head.inset(padding[0] * 2, 0), stage):
            return []
        if place < len(items):  # Its point reaches over the gap, to the next step.
            arrow = head._replace(width=head.width + stage.scaled(10))
            shapes.append(Block("Step", arrow, (heading,), "muted", padding=(padding[0], 0), outline="homePlate"))
        else:
            shapes.append(Block("Step", head, (heading,), "accent", padding=(padding[0], 0)))
        shapes.append(Block("Card", body, lines, "panel", "t", lowered))
    return shapes


def _proof(figures: list[Paragraph], words: list[Paragraph], box: Box, stage: Stage) -> list[Shape]:
    shapes: list[Shape] = []
    if figures:
        box, corner = box.beside(box.width * 2 / 3 - stage.scaled(12), stage.scaled(36)) if words else (box, box)
        for figure, place in zip(figures, corner.columns(len(figures), stage.scaled(16)), strict=True):
            if not (lines := largest([figure], (20, 18), place, stage)):
                return []
            shapes.append(Block("Figure", place, lines))
    said = bands(words, box.inset(stage.scaled(20), 0), stage, (22, 20, 18), filled=False)
    return [*said, *shapes] if said or not words else []
