"""Which parts a host needs in this project, on this machine."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...core.files import bundled, names_in, read_bytes
from ...store.project import Project
from ...workspace.git import git
from . import launch
from .hook_file import HookFile
from .parts import Block, Copy, Line, Part
from .read_list import ReadList
from .receipt import Receipt
from .table import HOSTS, Host

INSTRUCTIONS = "AGENTS.md"


def plan(project: Project, name: str, receipt: Receipt) -> tuple[list[Part], list[Part]]:
    """The parts that it needs, and those that an earlier set-up may have left and it needs no more."""
    host, workspace = HOSTS[name], project.workspace
    needed: list[Part] = [Block(INSTRUCTIONS, _instructions(project))]
    spare: list[Part] = []
    if host.imports and not _is_link_between(workspace.root, host.imports[0], INSTRUCTIONS):
        needed.append(Line(*host.imports))
    if host.read_list:
        needed.append(ReadList(host.read_list, [INSTRUCTIONS, workspace.shown("CHECKPOINT.md")]))
    if host.hooks:
        shared, *private = hook_files(name)
        for hooks in private:
            folder, _, file = hooks.path.rpartition("/")
            ignore = Line(f"{folder}/.gitignore", f"/{file}", "#")
            if launch.on_path(launch.usual_program()) or git(workspace.root, "ls-files", "--", hooks.path):
                spare += [hooks, ignore]
            else:
                needed += [ignore, hooks]
        if not any(part in needed for part in private):
            needed.append(shared)
    copies = {path: read_bytes(source) for path, source in _copies(host)}
    needed += [Copy(path, content) for path, content in copies.items()]
    folders = tuple(f"{folder}/" for folder in (host.skills, host.agents) if folder)
    spare += [
        Copy(path) for path in receipt.notes if path.startswith(folders) and path not in copies and ".." not in path
    ]
    return needed, spare


def hook_files(name: str) -> list[HookFile]:
    """The committed one calls us by name. The private one, where the host has one, calls us by path."""
    if not (hooks := HOSTS[name].hooks):
        return []
    launchers = {hooks.file: [launch.usual_program()], hooks.private_file: launch.this_installation()}
    return [HookFile(path, name, hooks, launcher) for path, launcher in launchers.items() if path]


def _instructions(project: Project) -> str:
    texts = (read_bytes(bundled("templates", "agents", f"{code}.md")) for code in (project.say.code, "en"))
    return next(filter(None, texts)).decode().replace("\r\n", "\n").strip()


def _is_link_between(root: str, *names: str) -> bool:
    return len({os.path.realpath(os.path.join(root, name)) for name in names}) == 1


def _copies(host: Host) -> Iterator[tuple[str, str]]:
    if host.skills:
        for name in ("SKILL.md", "workflows", "references"):
            yield from _tree(f"{host.skills}/workflow/{name}", bundled(name))
        yield from _tree(host.skills, bundled("skills"))
    if host.agents:
        yield from _tree(host.agents, bundled("agents"))


def _tree(target: str, source: str) -> Iterator[tuple[str, str]]:
    if os.path.isfile(source):
        yield target, source
    for name in names_in(source):
        if not name.startswith((".", "__pycache__")):
            yield from _tree(f"{target}/{name}", os.path.join(source, name))
