"""What a command is given: a parser to declare its options on, then the parsed call."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Callable
from datetime import timedelta
from functools import cached_property

from ..commands.reply import Reply, View
from ..core.errors import BadInput
from ..store.project import Project
from ..workspace.layout import find_workspace
from .commands import COMMANDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# Python ships no translations for argparse, and looking for them would add a twentieth to a daily command.
vars(argparse)["_"] = str


class Call(argparse.Namespace):
    command: str
    door: str
    folder: str | None
    json: bool

    @cached_property
    def project(self) -> Project:
        return Project(find_workspace(self.folder), self.door)

    def routed(self, ref: str) -> tuple[Project, str]:
        """The project that `etl/T3` or `etl#12` is in, and the reference there."""
        from ..workspace.subprojects import route

        return route(self.project, ref)

    def wrote(self, path: str) -> str:
        from ..workspace.paths import within

        return self.project.say("Wrote {path}", path=within(self.project.workspace.root, path) or path)

    @property
    def view(self) -> View:
        return View(self.json, self.all)


Handler = Callable[[Call], Reply]


class Parser(argparse.ArgumentParser):
    def __init__(self, door: str, command: str) -> None:
        self.command = command
        _, summary, example = COMMANDS[command]
        super().__init__(
            f"{door} {command}",
            description=summary + ".",
            epilog=f"example: {door} {command} {example}".replace("%", "%%"),
            # Left to itself, argparse imports shutil and three compressors to measure the terminal.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 28, 100),
            allow_abbrev=False,
        )
        self.add_argument("-C", dest="folder", metavar="DIR", help="look for the workspace from this folder")
        self.add_argument("--json", action="store_true", help="print JSON")

    def flag(self, name: str, help: str) -> None:
        self.add_argument(name, action="store_true", help=help)

    def bounded(self) -> None:
        self.flag("--all", "print everything, even past 10,000 bytes")

    def model(self) -> None:
        self.add_argument("--model", help="the model at work (default: WORKFLOW_MODEL)")

    def agent(self, meaning: str, lease: bool = False) -> None:
        default = os.environ.get("WORKFLOW_AGENT") or None
        self.add_argument(
            "--as", dest="name", default=default, metavar="NAME", help=f"{meaning} (default: WORKFLOW_AGENT)"
        )
        if lease:
            self.add_argument("--lease-id", metavar="ID", help="from the claim; refuses if that lease has ended")

    def error(self, message: str) -> NoReturn:
        raise BadInput("usage", message, f"run `workflow {self.command} --help`")


def small_number(text: str) -> int:
    if not text.isdecimal() or not 0 < len(text.lstrip("0")) < 10:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number from 1 to 999,999,999")
    return int(text)


def duration(text: str) -> timedelta:
    """`90s`, `30m`, `1.5h` or `7d`."""
    match = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]+)?) ?([smhd])", text.lower())
    if not match or not float(match[1]):
        raise argparse.ArgumentTypeError(f"`{text}` is no length of time such as 90s, 30m, 2h or 7d")
    return timedelta(seconds=float(match[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[match[2]])
