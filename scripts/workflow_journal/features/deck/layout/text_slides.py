"""The kinds of slide that hold only words and numbers: text, cover, statement, cards, numbers, fix and columns."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..slides import Paragraph, Slide, Span, characters
from .shapes import MARK_COLOURS, Block, Box, Laid, Line, Shape
from .stage import Stage
from .typesetting import figure_line, fill, fits, height, largest, level_top, typeset, width

_MOST_BANDS = 6
_MOST_FIGURES = 4
_STEPS = 3
_WORD = re.compile(r"[\w:.]+", re.ASCII)


def text(slide: Slide, stage: Stage) -> Laid | None:
    if not slide.body:
        return None if slide.pictures or slide.tables else Laid("canvas", [], slide)
    area, size = stage.area, stage.layouts["content"].frames["body"].size
    roomy = stage.is_house and not slide.continued
    if roomy and (lines := largest(slide.body, (28, 24), area.inset(0, area.height / 8), stage)):
        return Laid("content", [Block("Text", area, lines, anchor="t", slot="body")], slide._replace(body=()))
    size = min(size, stage.points(24))
    shown, left = fill(slide.body, size, area, stage)
    block = Block("Text", area, typeset(shown, size, area.width, stage), anchor="t", slot="body")
    return Laid("content", [block], slide._replace(body=left))


def cover(slide: Slide, stage: Stage) -> Laid | None:
    return _front("cover", slide, stage)


def statement(slide: Slide, stage: Stage) -> Laid | None:
    if stage.layouts["statement"] == stage.layouts["content"]:  # The template has no page for one.
        return cards(slide, stage)
    return _front("statement", slide, stage)


def _front(layout: str, slide: Slide, stage: Stage) -> Laid | None:
    if slide.continued:
        return None
    frames = stage.layouts[layout].frames
    body = slide.body
    if slide.kicker and "kicker" not in frames:  # A template's front pages have no other place for it.
        body = (Paragraph(slide.kicker), *body)
    if frame := frames.get("body"):
        for size in (frame.size, min(frame.size, stage.points(20)), stage.points(16), stage.points(12)):
            lines = typeset(body, size, frame.box.width, stage)
            lines = tuple(line._replace(colour="") for line in lines) if layout == "cover" else lines
            if lines and fits(lines, frame.box, stage):
                return Laid(
                    layout, [Block("Subtitle", frame.box, lines, anchor="", slot="body")], slide._replace(body=())
                )
    return Laid(layout, [], slide)


def cards(slide: Slide, stage: Stage) -> Laid | None:
    """A few labelled or numbered points, as bands that share the page between them."""
    sizes = (32, 28, 24, 22, 20, 18)
    shapes = _bands(slide.body, stage.area, stage, sizes[len(slide.body) > 1 :], filled=True)
    return Laid("canvas", shapes, slide._replace(body=())) if shapes else None


def _points(body: Sequence[Paragraph]) -> list[tuple[str, list[Paragraph]]]:
    """Each label or number, with its text and whatever follows under it."""
    found: list[tuple[str, list[Paragraph]]] = []
    for paragraph in body:
        label = paragraph.label or str(paragraph.number or "")
        if label or not found or (not found[-1][0] and paragraph.level < 2):
            found.append((label, [paragraph._replace(label="", number=0, level=0)]))
        else:
            found[-1][1].append(paragraph)
    return [(label, [one for one in under if one.text] or under) for label, under in found]


def _bands(body: Sequence[Paragraph], box: Box, stage: Stage, sizes: Sequence[int], filled: bool) -> list[Shape]:
    """Nothing, if they do not fit."""
    items = _points(body)
    if not 0 < len(items) <= _MOST_BANDS:
        return []
    gap, padding = stage.scaled(10), (stage.scaled(28) * filled, stage.scaled(10 if filled else 4))
    for size in map(stage.points, sizes):
        labels = [_label(label, size, stage) for label, _ in items]
        margin = max(width(one.text, one.size, bold=True) for one in labels) * stage.stretch + stage.scaled(24)
        margins = [margin if label else 0 for label, _ in items]
        rooms = [box.width - margin - 2 * padding[0] for margin in margins]
        texts = [typeset(paragraphs, size, room, stage) for (_, paragraphs), room in zip(items, rooms, strict=True)]
        needs = [height(lines, room, stage) + 2 * padding[1] for lines, room in zip(texts, rooms, strict=True)]
        spare = (box.height - sum(needs) - gap * (len(items) - 1)) / len(items)
        if spare >= (size * 0.8 if size > stage.points(sizes[-1]) else 0) and margin < box.width / 2:
            break
    else:
        return []

    shapes: list[Shape] = []
    even = (box.height - gap * (len(items) - 1)) / len(items)
    for label, lines, need, margin in zip(labels, texts, needs, margins, strict=True):
        band, box = box.above(even if even >= max(needs) + size / 2 else need + spare, gap)
        if filled:
            edge = MARK_COLOURS.get(label.text[0].text[:2], "accent")
            shapes += [Block("Card", band, fill="panel"), Block("Edge", band.beside(stage.scaled(6))[0], fill=edge)]
        elif shapes:
            shapes.append(Block("Rule", band._replace(top=band.top - gap / 2, height=1), fill="rule"))
        left, right = band.inset(*padding).beside(margin)
        shapes += [Block("Label", left, (label,))] if margin else []
        shapes.append(Block("Point", right, lines))
    return shapes


def _label(label: str, size: float, stage: Stage) -> Line:
    size = round(size * 1.3) if label.isdecimal() else min(size, stage.points(20))
    return Line((Span(label),), size, "accent", bold=True)


def numbers(slide: Slide, stage: Stage) -> Laid | None:
    """Big numbers, with the words that go with them beside or below."""
    figures = [paragraph for paragraph in slide.body if paragraph.figure]
    words = tuple(paragraph for paragraph in slide.body if not paragraph.figure)
    if not figures:
        return None
    figures, later = figures[:_MOST_FIGURES], figures[_MOST_FIGURES:]
    area, gap = stage.area, stage.scaled(24)
    if len(figures) == 1:
        row, room = area.beside(area.width * 0.36, gap * 1.5)
    else:
        row, room = area.above(area.height * (0.42 if len(words) > 1 else 0.66), gap / 2)
    points = _bands(words, room, stage, (22, 20, 18), filled=False)
    tiles = _tiles(figures, row if points else area, stage)
    return (
        Laid("canvas", [*tiles, *points], slide._replace(body=(*later, *(() if points else words)))) if tiles else None
    )


def _tiles(figures: list[Paragraph], row: Box, stage: Stage) -> list[Shape]:
    """The first is the one to look at."""
    boxes, padding = row.columns(len(figures), stage.scaled(16)), (stage.scaled(16), stage.scaled(8))
    inner = boxes[0].inset(*padding)
    size = min(
        figure_line(one.figure, min(inner.height * 0.42, inner.width / 3, stage.points(120)), inner.width, stage).size
        for one in figures
    )
    tiles: list[Shape] = []
    for figure, box in zip(figures, boxes, strict=True):
        fill, strong, quiet = ("panel", "accent", "muted") if tiles else ("accent", "on_accent", "on_accent")
        lines = [figure_line(figure.figure, size, inner.width, stage)._replace(colour=strong, align="ctr")]
        if figure.text:
            lines.append(
                Line(
                    figure.text,
                    stage.points(22 if row.height > stage.area.height / 2 else 16),
                    quiet,
                    gap=4,
                    align="ctr",
                )
            )
        if not fits(lines, inner, stage):
            return []
        tiles.append(Block("Figure", box, tuple(lines), fill, padding=padding))
    return tiles


def fix(slide: Slide, stage: Stage) -> Laid | None:
    """Problem, cause and fix from left to right, over the proof that it worked."""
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


def columns(slide: Slide, stage: Stage) -> Laid | None:
    """Up to three labels side by side, each over the list that follows it."""
    if not (slide.body and slide.body[0].label and sum(bool(one.label) for one in slide.body) <= _STEPS):
        return None
    shapes = _steps(list(slide.body), stage.area, stage, is_sequence=False)
    return Laid("canvas", shapes, slide._replace(body=())) if shapes else None


def _steps(words: list[Paragraph], box: Box, stage: Stage, is_sequence: bool = True) -> list[Shape]:
    items, padding = _points(words), (stage.scaled(20), stage.scaled(12))
    columns = [column.above(stage.scaled(48)) for column in box.columns(len(items), stage.scaled(16))]
    inner = columns[0][1].inset(*padding)
    tokens = _WORD.findall(" ".join(characters(one.text) for one in words))
    widest = max((width((Span(token),), 1) for token in tokens), default=0) * stage.stretch
    for size in (26, 24, 22, 20, 18) if is_sequence else (24, 22, 20, 18, 16):
        texts = [largest(paragraphs, [size], inner, stage) for _, paragraphs in items]
        if all(texts) and widest * stage.points(size) <= inner.width * 0.95:  # A narrow card must not break a word.
            break
    else:
        return []
    shapes: list[Shape] = []
    lowered = (
        padding[0],
        padding[1] + min(level_top(texts, inner, stage), inner.height if is_sequence else padding[1]),
    )
    for place, ((label, _), lines, (head, body)) in enumerate(zip(items, texts, columns, strict=True), 1):
        heading = Line((Span(label),), stage.points(20), "on_accent", bold=True)
        if not fits([heading], head.inset(padding[0] * 2, 0), stage):
            return []
        if is_sequence and place < len(items):  # Its point reaches over the gap, to the next step.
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
            shapes.append(Block("Figure", place, tuple(line._replace(align="ctr") for line in lines), "panel"))
    said = _bands(words, box.inset(stage.scaled(20), 0), stage, (22, 20, 18), filled=False)
    return [*said, *shapes] if said or not words else []
