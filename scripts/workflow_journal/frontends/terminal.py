"""Results go to stdout and notices to stderr, as UTF-8 whatever the locale."""

from __future__ import annotations

import io
import os
import re
import sys
from contextlib import suppress

from ..commands.reply import Reply, to_json
from ..core.context import Context, Progress
from ..core.errors import WorkflowError
from ..core.language import Language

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
    return re.sub(_CONTROLS, "\ufffd", text) if stream.isatty() else text


def ask(question: str) -> str | None:
    """The answer in lower case, or None where there is no terminal to ask at."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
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
    if sys.stdout.isatty():  # JSON escapes only the lower half of the control characters.
        text = re.sub(_CONTROLS, lambda control: f"\\u{ord(control[0]):04x}", text)
    _write(sys.stdout, text)


def _takes_colour() -> bool:
    """The old Windows console prints colour codes as they are. Its successors all set one of these."""
    modern = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
    return sys.stdout.isatty() and modern and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO, text: str) -> None:
    with suppress(BrokenPipeError):  # The reader, such as `head`, has what it wanted.
        stream.write(text + "\n")
