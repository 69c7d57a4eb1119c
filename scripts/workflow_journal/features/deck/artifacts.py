"""The pictures and tables of a deck's events, and the copies of them that its draft points to."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from functools import cached_property

from ...core.errors import BadInput
from ...core.files import names_in, read_bytes, replace
from ...core.text import Message
from ...journal.event import TABLES, Event
from ...store.project import Project
from ...workspace.git import GitFailed
from ...workspace.ignore import ignored_among
from ...workspace.paths import really_within
from .figures import RASTER, Figure, figures_in, formats_in, picture_as_logged, picture_left_out
from .listed import Unusable, Version, VersionMissing, listed_path, read_as_logged
from .sheets import Sheet, read_sheet
from .slides import file_name

WORKSPACE = "_ppt_workspace"
_NAMED_FAILURES = 10
_LARGEST_SHEET_COPY = 1_000_000


class Artifacts:
    """Reads a table only when asked. Copies are only planned, until `save`."""

    def __init__(self, project: Project, events: list[Event], fingerprints: Mapping[str, Mapping[str, str]]) -> None:
        self._project, self._root = project, project.workspace.root
        self._events, self._fingerprints = events, fingerprints
        self._sheets: dict[Version, Sheet | None] = {}
        self._copies: dict[Version, dict[str, str]] = {}  # By name, where each one's copies go, from the draft.
        self._contents: dict[str, bytes] = {}  # Of each copy.
        self._missing: set[Version] = set()
        self._failures: list[Message] = []
        self._pictures = {event.id: self._plan_pictures(event) for event in events if event.artifacts}
        for failure in self._failures[:_NAMED_FAILURES]:
            project.notify(failure)
        if unnamed := self._failures[_NAMED_FAILURES:]:
            project.notify(Message("left out {count:,} more pictures", count=len(unnamed)))

    def pictures(self, event: Event) -> dict[str, str]:
        """The copy of each, by the path that the event lists. Several in one file are numbered: `a.ipynb (2)`."""
        return self._pictures.get(event.id, {})

    def copies(self, event: Event) -> dict[str, str]:
        """The same, with the tables that have been read."""
        tables = (pair for one in self._tables(event) for pair in self._copies.get(one, {}).items())
        return self.pictures(event) | dict(tables)

    def missing(self, event: Event) -> list[str]:
        """Its files that would be shown, if they were at hand as it was logged with them."""
        lost = [formats[0] for formats in self._formats(event) if not any(map(self._copies.get, formats))]
        return [version.path for version in lost + self._tables(event) if version in self._missing]

    def sheets(self, event: Event, most: int) -> list[Sheet]:
        """An event that lists more than `most` is listing its input, not its results."""
        versions = self._tables(event)
        return [sheet for one in versions if len(versions) <= most and (sheet := self._sheet(one, event.ref))]

    def save(self, folder: str) -> None:
        os.makedirs(os.path.join(folder, "artifacts"), exist_ok=True)
        for copy, content in self._contents.items():
            if not os.path.exists(os.path.join(folder, copy)):
                replace(os.path.join(folder, copy), content, durable=False)

    def _formats(self, event: Event) -> list[list[Version]]:
        return formats_in(event, self._fingerprints.get(event.id, {}))

    def _tables(self, event: Event) -> list[Version]:
        known = self._fingerprints.get(event.id, {})
        return [Version(path, known.get(path, "")) for path in dict.fromkeys(event.artifacts) if _is_table(path)]

    def _plan_pictures(self, event: Event) -> dict[str, str]:
        pictures: dict[str, str] = {}
        for formats in self._formats(event):
            usable = (copies for version in formats if (copies := self._figures(version, event.ref)))
            pictures |= next(usable, {})
            for version in formats[1:]:  # A PDF of several pages is more than the picture that has its name.
                if version.path.lower().endswith(".pdf") and len(pages := self._figures(version, event.ref)) > 1:
                    pictures |= pages
        return pictures

    def _figures(self, version: Version, ref: str) -> dict[str, str]:
        if version not in self._copies:
            self._copies[version] = {}
            try:
                figures = figures_in(picture_as_logged(self._project, version))
            except Unusable as reason:
                self._note(version, reason)
                self._failures.append(picture_left_out(ref, version.path, reason))
                return {}
            for number, figure in enumerate(figures, 1):
                name = f"{version.path} ({number})" if figures[1:] else version.path
                if figure.content:
                    self._copies[version][name] = self._plan_copy(version, figure)
                else:
                    interactive = Unusable("only a browser can draw it; save it as a picture too")
                    self._failures.append(picture_left_out(ref, name, interactive))
        return self._copies[version]

    def _note(self, version: Version, reason: Exception) -> None:
        if isinstance(reason, VersionMissing):
            self._missing.add(version)

    def _sheet(self, version: Version, ref: str) -> Sheet | None:
        if version not in self._sheets:
            try:
                self._sheets[version] = self._read_sheet(version)
            except (Unusable, BadInput, GitFailed) as reason:
                self._sheets[version], path = None, version.path
                self._note(version, reason)
                self._project.notify(
                    Message("event #{ref}: left out the table {path}: {reason}", ref=ref, path=path, reason=reason)
                )
        return self._sheets[version]

    def _read_sheet(self, version: Version) -> Sheet:
        content = read_as_logged(self._project, version)
        sheet = read_sheet(version.path, content, self._project.settings.value("encoding"))
        if self._real(version.path) in self._ignored:  # It may be private data, and drafts are committed.
            if not sheet.chart:
                raise Unusable("git ignores it, so its rows are not quoted; paste those that you want into the draft")
            notice = Message(
                "git ignores {path}, but the names and numbers of its chart are now in the draft", path=version.path
            )
            self._project.notify(notice)
        elif len(content) <= _LARGEST_SHEET_COPY:
            self._copies[version] = {version.path: self._plan_copy(version, Figure(content))}
        return sheet

    @cached_property
    def _ignored(self) -> set[str]:
        listed = {path for event in self._events for path in event.artifacts if _is_table(path)}
        return ignored_among(self._project, sorted(filter(None, map(self._real, listed))))

    def _plan_copy(self, version: Version, figure: Figure) -> str:
        """Named by content, so a redrawn chart never changes what an older draft shows."""
        stem, ending = os.path.splitext(file_name(version.path))
        stem = (
            stem if re.fullmatch(r"[\w.-]{1,50}", stem) else "file"
        )  # `redact` would not know a name that we respelt.
        copy = f"artifacts/{stem}-{_digest(figure.content)}{figure.ending or ending}"
        self._contents[copy] = figure.content
        return f"{copy}#page={figure.page}" if figure.page else copy

    def _real(self, path: str) -> str:
        return really_within(self._root, listed_path(self._root, path).replace("\0", "")) or ""


def prune(folder: str) -> None:
    """Delete the copies that no Markdown file here names. One that is not ours, or was retouched, stays."""
    texts = (read_bytes(os.path.join(folder, name)) for name in names_in(folder) if name.endswith(".md"))
    named = {digest for text in texts for digest in re.findall(rb"-([0-9a-f]{8})\.", text.replace(b"\0", b""))}
    for name in names_in(os.path.join(folder, "artifacts")):
        path, digest = os.path.join(folder, "artifacts", name), os.path.splitext(name)[0][-8:]
        if os.fsencode(digest) not in named and os.path.isfile(path) and _digest(read_bytes(path)) == digest:
            os.remove(path)


def _is_table(path: str) -> bool:
    return path.lower().endswith(TABLES)


def _digest(content: bytes) -> str:
    is_raster = RASTER.match(content)  # git may change the line ends of a table or an SVG.
    return hashlib.sha256(content if is_raster else content.replace(b"\r\n", b"\n")).hexdigest()[:8]
