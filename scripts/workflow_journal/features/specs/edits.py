"""A change, line by line."""

from __future__ import annotations

from functools import cached_property

from ...store.project import Project
from ..checks.baseline import earlier_contents, source_bytes
from ..checks.trees import Files


class Edit:
    """One file's. A version is empty if there was no such file, and None if it is binary, huge or lost."""

    def __init__(self, before: bytes | None, after: bytes | None) -> None:
        self.before, self.after = _lines(before), _lines(after)

    @cached_property
    def added(self) -> list[tuple[int, str]]:
        known = set(self.before or ())
        return [(number, line) for number, line in enumerate(self.after or (), 1) if line not in known]

    @property
    def first_line(self) -> int:
        before, after = self.before or [], self.after or []
        differing = (number for number, pair in enumerate(zip(before, after, strict=False), 1) if pair[0] != pair[1])
        return next(differing, max(1, min(len(before) + 1, len(after))))


def edits(project: Project, before: Files, after: Files, paths: list[str]) -> dict[str, Edit]:
    earlier = earlier_contents(project, {path: before[path] for path in paths if path in before})
    return {
        path: Edit(earlier.get(path) if path in before else b"", source_bytes(project, path) if path in after else b"")
        for path in paths
    }


def _lines(content: bytes | None) -> list[str] | None:
    if content is None or b"\0" in content:
        return None
    return [line.decode("utf-8-sig", "replace") for line in content.splitlines()]
