"""The command line: words in, and text, JSON and an exit code out."""

from __future__ import annotations

import io
import os
import re
import sys
from contextlib import suppress
from itertools import pairwise

from ..commands.operation import explained, find_operation, invoke
from ..commands.reply import Reply, to_json
from ..core.context import Context, Progress
from ..core.errors import WorkflowError
from ..core.registry import COMMANDS
from ..core.system import is_at_terminal, is_closed_pipe, is_terminal
from ..core.text import Language, command_line
from .words import read_words, split_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO


_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_COLOURS = {
    r"(?m)^(?:#\d[\w-]*|\[\w+\] T\d[\w-]*)": "36",
    r"\bPASS\b": "32",
    r"\bWARN\b": "33",
    r"\bFAIL\b": "31",
    r"(?m)^ *[^\W\d][\w /]{0,20}(?:: |：|:$)": "1",
}


def main(words: list[str], program: str = "workflow") -> int:
    use_utf8()
    context = Context(program=program, as_json="--json" in words, is_command_line=True, ask=ask)
    context.show_notices = lambda: show_notices(context)
    context.folder = dict(pairwise(words)).get("-C")  # Until the words are read, for the language of a refusal.
    try:
        name, rest = split_command(words)
        if name == "hook" and not {"-h", "--help"} & set(rest):
            from .hook import answer_host

            return answer_host(rest, program)
        reply = _answer(name, rest, context)
        show(reply, context)
        for later in reply.following or ():
            show(later, context)
        return reply.exit_code
    except (WorkflowError, OSError) as error:
        failure = explained(error, context)
        show_failure(failure, context)
        return failure.exit_code
    except KeyboardInterrupt:
        show_notices(context)
        return 130


def _answer(name: str, rest: list[str], context: Context) -> Reply:
    if name not in COMMANDS:  # Nothing was named, or only a group such as `task`.
        asked = {"version": True} if "--version" in rest else {"topic": name}
        read_words(find_operation("help"), [word for word in rest if word != "--version"], context)
        return invoke("help", context, {**asked, "options_only": True})
    given = read_words(find_operation(name), rest, context)
    if given is None:
        return invoke("help", context, {"topic": name, "options_only": True})
    if name in ("watch", "mcp", "experiment") or "-" in rest or not is_terminal(sys.stderr):
        return invoke(name, context, given)
    from .meter import meter

    with meter(name):
        return invoke(name, context, given)


def program_name(path: str) -> str:
    """How the user ran us, for the commands that we print."""
    if not path.endswith(".py"):
        return "workflow.exe" if os.name == "nt" else "workflow"  # The bare word is reserved in PowerShell.
    python = "python3" if os.path.basename(sys.executable).startswith("python3") else "python"
    if path.endswith("__main__.py"):
        return f"{python} -m workflow_journal"
    return command_line([python, os.path.join(os.path.dirname(path), "workflow.py").replace(os.sep, "/")])


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def show(reply: Reply, context: Context) -> None:
    show_notices(context)
    if context.as_json:
        _show_json(reply.data)
    elif reply.text:
        text = harmless(reply.text, sys.stdout)
        for pattern, colour in _COLOURS.items() if _takes_colour() else ():
            text = re.sub(pattern, f"\x1b[{colour}m\\g<0>\x1b[0m", text)
        _write(sys.stdout, text)
    flush()


def show_notices(context: Context) -> None:
    notices, context.notices = context.notices, []
    for notice in notices:
        _write(sys.stderr, harmless(f"workflow: {context.tell(notice)}", sys.stderr))


def show_failure(error: WorkflowError, context: Context) -> None:
    """Scripts get it in English too."""
    context.notices.append(error.message)
    show_notices(context)
    if context.as_json:
        next_step = Language("en", context.program)(error.next_step)
        _show_json({"error": {"code": error.code, "message": error.cause, "next_step": next_step}})


def harmless(text: str, stream: TextIO) -> str:
    """Text from a journal or a file's name must not steer a terminal."""
    return re.sub(_CONTROLS, "\ufffd", text) if is_terminal(stream) else text


def ask(question: str) -> str | None:
    """The answer in lower case, or None where there is no terminal to ask at."""
    if not is_at_terminal():
        return None
    Progress.is_paused = True
    print(f"\r{harmless(question, sys.stderr)} ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline().strip().lower()
    Progress.is_paused = False
    return answer


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()


def _show_json(data: object) -> None:
    text = to_json(data)
    if is_terminal(sys.stdout):  # JSON escapes only the lower half of the control characters.
        text = re.sub(_CONTROLS, lambda control: f"\\u{ord(control[0]):04x}", text)
    _write(sys.stdout, text)


def _takes_colour() -> bool:
    """The old Windows console prints colour codes as they are. Its successors all set one of these."""
    modern = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
    return is_terminal(sys.stdout) and modern and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text + "\n")
    except OSError as error:
        if not is_closed_pipe(error):  # The reader, such as `head`, has what it wanted.
            raise
