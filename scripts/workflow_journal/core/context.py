"""How far a long job has come. Anyone may say; only the command line, at a terminal, looks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")


class Progress:
    doing = ""
    share: float | None = None  # From 0 to 1, where that is known.
    is_paused = False  # While a person is being asked something.


def counted(items: Sequence[T], doing: str) -> Iterator[T]:
    Progress.doing = doing
    for done, item in enumerate(items):
        Progress.share = done / len(items)
        yield item
    Progress.doing, Progress.share = "", None
