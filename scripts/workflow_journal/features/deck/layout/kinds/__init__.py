"""The kinds of slide. Each lays out one page and hands back the rest, or answers None if the content does not suit."""

from __future__ import annotations

from collections.abc import Callable

from ...slides import Slide
from ..shapes import Laid
from ..stage import Stage
from . import cards, exhibits, fix, numbers, tables, text, timeline

KINDS: dict[str, Callable[[Slide, Stage], Laid | None]] = {
    "cover": text.cover,
    "statement": text.statement,
    "text": text.text,
    "cards": cards.cards,
    "numbers": numbers.numbers,
    "fix": fix.fix,
    "timeline": timeline.timeline,
    "picture": exhibits.picture,
    "chart": exhibits.chart,
    "line": exhibits.line,
    "table": tables.table,
    "appendix": tables.appendix,
}
FALLBACKS = ("picture", "table", "numbers", "text")  # Between them they take anything.
