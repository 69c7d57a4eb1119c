"""A few labelled or numbered points, as bands that share the page between them."""

from __future__ import annotations

from collections.abc import Sequence

from ...slides import Paragraph, Slide, Span
from ..measure import width
from ..prose import height, typeset
from ..shapes import MARK_COLOURS, Block, Box, Laid, Line, Shape
from ..stage import Stage

_MOST_BANDS = 6


def cards(slide: Slide, stage: Stage) -> Laid | None:
    sizes = (32, 28, 24, 22, 20, 18)
    shapes = bands(slide.body, stage.area, stage, sizes[len(slide.body) > 1 :], filled=True)
    return Laid("canvas", shapes, slide._replace(body=())) if shapes else None


def points(body: Sequence[Paragraph]) -> list[tuple[str, list[Paragraph]]]:
    """Each label or number, with its text and whatever follows under it."""
    found: list[tuple[str, list[Paragraph]]] = []
    for paragraph in body:
        label = paragraph.label or str(paragraph.number or "")
        if label or not found or (not found[-1][0] and paragraph.level < 2):
            found.append((label, [paragraph._replace(label="", number=0, level=0)]))
        else:
            found[-1][1].append(paragraph)
    return found


def bands(body: Sequence[Paragraph], box: Box, stage: Stage, sizes: Sequence[int], filled: bool) -> list[Shape]:
    """Nothing, if they do not fit."""
    items = points(body)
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
