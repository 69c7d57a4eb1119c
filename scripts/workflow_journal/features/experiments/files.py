"""Which of the project's files a run read, and which it wrote."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable
from functools import cache
from itertools import accumulate

from ...core.records import Record
from ...core.text import Message, clip
from ...store.project import Project
from ...workspace.folders import files_below, is_environment, is_incidental
from ...workspace.ignore import is_secret_file
from .local import Presence
from .startup.sitecustomize import READ, version

MOST_FILES = 30  # Of inputs, and again of outputs. More fold into their folders.
# People edit these while a run goes on, so a run is not taken for their writer unless that was seen.
_EDITED = (
    *(".py", ".ipynb", ".r", ".rmd", ".qmd", ".jl", ".sh", ".ps1", ".js", ".ts", ".c", ".cpp", ".h", ".rs", ".go"),
    *(".java", ".sql", ".md", ".rst", ".tex", ".docx", ".pptx", ".toml", ".yaml", ".yml", ".ini", ".gitignore"),
)


class Opened(Record):
    """By full path."""

    read: dict[str, str]  # With each one's version at that time.
    written: set[str]  # Opened for writing, which need not have changed them.
    named: dict[str, str]  # On the command, with each one's version before the run.

    def note(self, kind: str, path: str, seen: str) -> None:
        if kind == READ:
            self.read.setdefault(path, seen)
        else:
            self.written.add(path)


class Touched(Record):
    """By path from the root."""

    inputs: set[str]
    changed_meanwhile: set[str]  # The inputs that are no longer what the run read.
    outputs: set[str]
    rewritten: set[str]  # The outputs that it had read before, as they were.


def touched(project: Project, opened: Opened, presence: Presence, search_seconds: float) -> Touched:
    """What Python opened was seen. Any other write is found by its time, which cannot tell who made it."""
    root, files = project.workspace.root, _ProjectFiles(project)
    read, named = files.by_path(opened.read), files.by_path(opened.named)
    written = files.by_path(dict.fromkeys(opened.written, ""))

    def is_new(path: str) -> bool:
        return _changed_at(os.path.join(root, path)) >= presence.started

    def now(path: str) -> str:
        return version(os.path.join(root, path))

    moved_folders = [path for path in written if os.path.isdir(os.path.join(root, path))]
    outputs = {path for path in written if now(path) and is_new(path)}
    outputs |= {
        path for folder in moved_folders for path, _ in files_below(project, f"{folder}/") if files.counts(path)
    }
    outputs |= {path for path, before in named.items() if now(path) not in (before, "") and path not in read}
    changed = {path for path, then in read.items() if then and now(path) != then} - {*written}
    found = (
        {path for path in _newer(project, presence.started, search_seconds) if files.counts(path)} - outputs - changed
    )
    found = {path for path in found if not path.lower().endswith(_EDITED)}
    if presence.was_alone:
        outputs |= found
    elif found and not (read or written):
        told = (
            "other runs went on at the same time, so who wrote {files} is not known; list a run's own with --artifacts"
        )
        project.notify(Message(told, files=clip(", ".join(sorted(found)), 120)))
    inputs = {path for path in (*read, *named, *written) if now(path) and (read.get(path) or path not in read)}
    rewritten = {path for path in outputs if read.get(path) and int(read[path].split()[0]) < presence.started}
    return Touched((inputs - outputs) | changed, changed, outputs, rewritten)


def _changed_at(path: str) -> int:
    try:
        stat = os.stat(path)
    except OSError:
        return 0
    return max(stat.st_mtime_ns, stat.st_ctime_ns)


def _newer(project: Project, started: int, seconds: float) -> Iterable[str]:
    deadline, soon = time.monotonic() + seconds, time.time_ns() + 3600 * 10**9
    for path, stat in files_below(project):
        # A copy may keep its old time, and an archive may hold one in the future.
        if stat.st_ctime_ns >= started or (os.name == "nt" and started <= stat.st_mtime_ns < soon):
            yield path
        if time.monotonic() > deadline:
            project.notify(
                Message("the project has too many files to search; list any output that is missing with --artifacts")
            )
            return


class _ProjectFiles:
    def __init__(self, project: Project) -> None:
        self._project, root = project, project.workspace.root
        self._roots = [os.path.normcase(os.path.join(one, "")) for one in (root, os.path.realpath(root))]
        self._is_environment = cache(lambda folder: is_environment(os.path.join(root, folder)))

    def by_path(self, versions: dict[str, str]) -> dict[str, str]:
        paths = {path: seen for full, seen in versions.items() if (path := self._from_root(full))}
        counted = {path: seen for path, seen in paths.items() if self.counts(path)}
        others = (path for path in paths.keys() - counted.keys() if paths[path] and ".env" not in path)
        if secrets := sorted(
            path for path in others if is_secret_file(path) and not is_incidental(self._project, path)
        ):
            told = "{files} may hold a secret by its name, so it is not recorded, and a change to it will go unseen"
            self._project.notify(Message(told, files=clip(", ".join(secrets), 120)))
        return counted

    def counts(self, path: str) -> bool:
        folders = accumulate(path.split("/")[:-1], "{}/{}".format)
        is_left_out = (
            is_incidental(self._project, path) or is_secret_file(path) or any(map(self._is_environment, folders))
        )
        return not is_left_out and path.isprintable()

    def _from_root(self, full: str) -> str:
        inside = (full[len(root) :] for root in self._roots if os.path.normcase(full).startswith(root))
        return next(inside, "").replace(os.sep, "/")


def in_folders(paths: Iterable[str], never_holding: Collection[str] = ()) -> list[str]:
    """The fullest of the deepest folders stand for their files, until few are left. A folder ends with a slash."""
    kept = set(paths)
    barred = {folder + "/" for path in never_holding for folder in accumulate(path.split("/")[:-1], "{}/{}".format)}
    deepest = max((path.rstrip("/").count("/") for path in kept), default=0)
    for fewest in (MOST_FILES // 3, 2):  # A few scripts stay apart while thousands of images can still fold.
        for depth in range(deepest, 0, -1):
            inside: dict[str, list[str]] = {}
            for path in kept if len(kept) > MOST_FILES else ():
                if len(parts := path.rstrip("/").split("/")) > depth:
                    inside.setdefault("/".join(parts[:depth]) + "/", []).append(path)
            for folder in sorted(inside.keys() - barred, key=lambda folder: (-len(inside[folder]), folder)):
                if len(kept) > MOST_FILES and len(inside[folder]) >= fewest:
                    kept.difference_update(inside[folder])
                    kept.add(folder)
    return sorted(kept)
