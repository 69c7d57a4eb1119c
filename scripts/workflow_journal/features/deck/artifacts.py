"""The pictures and CSV files that events list, as they were then. Only the project's own are read, and no secret."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from functools import cached_property

from ...core.errors import BadInput
from ...core.files import names_in, read_bytes, replace
from ...core.records import Record
from ...core.text import Message, bare_reason
from ...journal.event import Event
from ...store.project import Project
from ...workspace.fingerprints import ABSENT, SAMPLED, sample
from ...workspace.git import GitFailed
from ...workspace.ignore import ignored_among, is_secret_file
from ...workspace.paths import really_within, within
from ...workspace.versions import version_as_logged
from .sheets import Sheet, read_sheet
from .slides import file_name, one_line

WORKSPACE = "_ppt_workspace"
PICTURE_NAME = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp|svg|eps|emf|wmf|heic|avif)\Z", re.IGNORECASE)
_NEVER_RASTER = re.compile(r"\.(svg|eps|emf|wmf)\Z", re.IGNORECASE)  # No version of these is worth looking for.
_SHEET_NAME = re.compile(r"\.[ct]sv\Z", re.IGNORECASE)
# Content decides, so a link named chart.png cannot smuggle in some other file.
_RASTER = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_MOST_MEGABYTES = 50
_NAMED_FAILURES = 10
_LARGEST_SHEET_COPY = 1_000_000


class Unusable(Exception):
    """Says why a file cannot be shown. Callers give a notice and go on without it."""

    def __init__(self, cause: str, /, **values: object) -> None:
        super().__init__(Message(cause, **values))


class VersionMissing(Unusable):
    """The file has changed, and what it was is not at hand."""


class Version(Record):
    """A file as an event listed it."""

    path: str
    fingerprint: str  # Empty in a typed event, for which the present file is all there is.


def versions_in(event: Event, fingerprints: Mapping[str, str], name: re.Pattern[str] = PICTURE_NAME) -> list[Version]:
    return [Version(path, fingerprints.get(path, "")) for path in dict.fromkeys(event.artifacts) if name.search(path)]


def picture_left_out(ref: str, path: str, reason: Unusable) -> Message:
    return Message("event #{ref}: left out the picture {path}: {reason}", ref=ref, path=one_line(path), reason=reason)


def listed_path(root: str, path: str) -> str:
    """Where a file that an event lists is. It may have been logged on Windows."""
    return os.path.join(root, path.replace("\\", "/"))


def read_picture(path: str, root: str) -> bytes:
    return _raster(_read(path, root))


def picture_as_logged(project: Project, version: Version) -> bytes:
    return _raster(b"" if _NEVER_RASTER.search(version.path) else _as_logged(project, version))


def _raster(content: bytes) -> bytes:
    if not _RASTER.match(content):
        raise Unusable("it is not a PNG, JPEG, GIF, BMP, TIFF or WebP; save it as one")
    return content


def _as_logged(project: Project, version: Version) -> bytes:
    root, (path, fingerprint) = project.workspace.root, version
    full = listed_path(root, path)
    if not fingerprint:
        return _read(full, root)
    _check_place(full, root)
    if fingerprint == ABSENT:
        raise Unusable("there was no such file when the event was logged")
    if fingerprint.startswith(SAMPLED) and sample(full) == fingerprint:
        return _read(full, root)
    try:
        content = version_as_logged(project, path.replace("\\", "/"), fingerprint)
    except GitFailed as error:
        raise VersionMissing("git failed, so it is not known whether it has the version that was logged") from error
    if content is None:
        _check_size(os.path.getsize(full) if os.path.isfile(full) else 0)  # Then it was not even compared.
        raise VersionMissing("it has changed, and the version that was logged is neither kept here nor in git")
    _check_size(len(content))
    return content


def _read(path: str, root: str) -> bytes:
    _check_place(path, root)
    if not os.path.isfile(path):
        raise Unusable("there is no such file")
    try:
        _check_size(os.path.getsize(path))
        return read_bytes(path)
    except OSError as error:
        raise _unreadable(error) from error


def _check_place(path: str, root: str) -> None:
    try:
        inside = really_within(root, path)
    except (OSError, ValueError) as error:
        raise _unreadable(error) from error
    if not inside:
        raise Unusable("it is outside the project; copy it in to show it")
    if is_secret_file(inside) or is_secret_file(within(root, path) or ""):
        raise Unusable("its path is that of a secret; rename it if it is none")


def _check_size(size: int) -> None:
    if size > _MOST_MEGABYTES * 1_000_000:
        raise Unusable("it is over {most} MB; save a smaller copy", most=_MOST_MEGABYTES)


def _unreadable(error: Exception) -> Unusable:
    return Unusable("it cannot be read ({error})", error=bare_reason(error))


class Artifacts:
    """Reads a table only when asked. Copies are only planned, until `save`."""

    def __init__(self, project: Project, events: list[Event], fingerprints: Mapping[str, Mapping[str, str]]) -> None:
        self._project, self._root = project, project.workspace.root
        self._events, self._fingerprints = events, fingerprints
        self._sheets: dict[Version, Sheet | None] = {}
        self._copies: dict[Version, str] = {}  # Where each one's copy goes, relative to the draft.
        self._contents: dict[str, bytes] = {}  # Of each copy.
        self._missing: set[Version] = set()
        mentions = {version: event.ref for event in events for version in self._versions(event, PICTURE_NAME)}
        failures = []
        for version, ref in mentions.items():
            try:
                self._plan_copy(version, picture_as_logged(project, version))
            except Unusable as reason:
                self._note(version, reason)
                failures.append(picture_left_out(ref, version.path, reason))
        for failure in failures[:_NAMED_FAILURES]:
            project.notify(failure)
        if unnamed := failures[_NAMED_FAILURES:]:
            project.notify(Message("left out {count:,} more pictures", count=len(unnamed)))

    def pictures(self, event: Event) -> dict[str, str]:
        """The copy of each, by the path that the event lists."""
        return self._copies_of(event, PICTURE_NAME)

    def copies(self, event: Event) -> dict[str, str]:
        """The same, with the tables that have been read."""
        return self.pictures(event) | self._copies_of(event, _SHEET_NAME)

    def missing(self, event: Event) -> list[str]:
        """Its files that would be shown, if they were at hand as it was logged with them."""
        versions = self._versions(event, PICTURE_NAME) + self._versions(event, _SHEET_NAME)
        return [version.path for version in versions if version in self._missing]

    def sheets(self, event: Event, most: int) -> list[Sheet]:
        """An event that lists more than `most` is listing its input, not its results."""
        versions = self._versions(event, _SHEET_NAME)
        return [sheet for one in versions if len(versions) <= most and (sheet := self._sheet(one, event.ref))]

    def save(self, folder: str) -> None:
        os.makedirs(os.path.join(folder, "artifacts"), exist_ok=True)
        for copy, content in self._contents.items():
            if not os.path.exists(os.path.join(folder, copy)):
                replace(os.path.join(folder, copy), content, durable=False)

    def _versions(self, event: Event, name: re.Pattern[str]) -> list[Version]:
        return versions_in(event, self._fingerprints.get(event.id, {}), name)

    def _copies_of(self, event: Event, name: re.Pattern[str]) -> dict[str, str]:
        return {one.path: self._copies[one] for one in self._versions(event, name) if one in self._copies}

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
        content = _as_logged(self._project, version)
        sheet = read_sheet(version.path, content, self._project.settings.value("encoding"))
        if self._real(version.path) in self._ignored:  # It may be private data, and drafts are committed.
            if not sheet.chart:
                raise Unusable("git ignores it, so its rows are not quoted; paste those that you want into the draft")
        elif len(content) <= _LARGEST_SHEET_COPY:
            self._plan_copy(version, content)
        return sheet

    @cached_property
    def _ignored(self) -> set[str]:
        listed = {path for event in self._events for path in event.artifacts if _SHEET_NAME.search(path)}
        return ignored_among(self._project, sorted(filter(None, map(self._real, listed))))

    def _plan_copy(self, version: Version, content: bytes) -> None:
        """Named by content, so a redrawn chart never changes what an older draft shows."""
        stem, extension = os.path.splitext(re.sub(r"[^\w.-]+", "-", file_name(version.path)))
        copy = self._copies[version] = f"artifacts/{stem[:50]}-{_digest(content)}{extension}"
        self._contents[copy] = content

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


def _digest(content: bytes) -> str:
    is_picture = _RASTER.match(content)  # git may change a table's line ends.
    return hashlib.sha256(content if is_picture else content.replace(b"\r\n", b"\n")).hexdigest()[:8]
