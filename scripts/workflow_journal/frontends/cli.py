"""The command line: words in, and text, JSON and an exit code out."""

from __future__ import annotations

import gc
import os
import sys

from ..commands.operation import explained, find_operation, invoke
from ..commands.reply import Reply
from ..core.context import Context
from ..core.errors import WorkflowError
from ..core.registry import COMMANDS
from ..core.text import command_line
from . import terminal
from .words import read_words, split_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


def run(command: str | None = None) -> NoReturn:
    """A script that stands for one `command` takes the project's path first, as version 0.3's did."""
    gc.set_threshold(100_000)  # Most commands end before a collection would pay for itself.
    words = sys.argv[1:]
    if command:
        has_path = command.split()[0] != "init" and words and os.path.isdir(words[0])
        words = ["-C", words[0], *command.split(), *words[1:]] if has_path else command.split() + words
    status = main(words, _program(sys.argv[0]))
    terminal.flush()
    os._exit(status)  # Tearing the interpreter down would add a tenth to a daily command.


def main(words: list[str], program: str = "workflow") -> int:
    terminal.use_utf8()
    context = Context(program=program, as_json="--json" in words, is_command_line=True, ask=terminal.ask)
    try:
        name, rest = split_command(words)
        if name == "hook" and "--help" not in rest:
            from .hook import answer_host

            return answer_host(rest, program)
        reply = _answer(name, rest, context)
        terminal.show(reply, context)
        for later in reply.following or ():
            terminal.show(later, context)
        return reply.exit_code
    except (WorkflowError, OSError) as error:
        failure = explained(error, context)
        terminal.show_failure(failure, context)
        return failure.exit_code
    except KeyboardInterrupt:
        terminal.show_notices(context)
        return 130


def _answer(name: str, rest: list[str], context: Context) -> Reply:
    if name not in COMMANDS:  # Nothing was named, or only a group such as `task`.
        asked = {"version": True} if "--version" in rest else {"topic": name}
        read_words(find_operation("help"), [word for word in rest if word != "--version"], context)
        return invoke("help", context, {**asked, "options_only": True})
    given = read_words(find_operation(name), rest, context)
    if given is None:
        return invoke("help", context, {"topic": name, "options_only": True})
    if name in ("watch", "mcp") or "-" in rest or not sys.stderr.isatty():
        return invoke(name, context, given)
    from .meter import meter

    with meter(name):
        return invoke(name, context, given)


def _program(path: str) -> str:
    """How the user ran us, for the commands that we print."""
    if not path.endswith(".py"):
        return "workflow.exe" if os.name == "nt" else "workflow"  # The bare word is reserved in PowerShell.
    python = "python3" if os.path.basename(sys.executable).startswith("python3") else "python"
    if path.endswith("__main__.py"):
        return f"{python} -m workflow_journal"
    return command_line([python, os.path.join(os.path.dirname(path), "workflow.py").replace(os.sep, "/")])
