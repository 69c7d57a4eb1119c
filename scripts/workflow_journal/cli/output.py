"""Results go to stdout and notices to stderr, as UTF-8 whatever the locale."""

from __future__ import annotations

import io
import json
import os
import re
import sys
from contextlib import suppress

from ..core.context import Progress
from ..core.errors import WorkflowError, through
from ..core.language import Language, language, users_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from ..commands.reply import Reply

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


def reply(answer: Reply, as_json: bool) -> None:
    if as_json:
        _write(sys.stdout, json.dumps(answer.data, ensure_ascii=False))
    elif answer.text:
        result(answer.text)


def result(text: str) -> None:
    if sys.stdout.isatty():
        text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)  # Journal text must not steer a terminal.
        for pattern, colour in _COLOURS.items() if _takes_colour() else ():
            text = re.sub(pattern, f"\x1b[{colour}m\\g<0>\x1b[0m", text)
    _write(sys.stdout, text)


class Voice:
    """Tells notices and failures in the workspace's language, or before one is found, in the user's."""

    def __init__(self, door: str, as_json: bool) -> None:
        self.door, self.as_json = door, as_json
        self.say: Language | None = None

    def tell(self, notices: list[str]) -> None:
        for text in notices:
            _write(sys.stderr, f"workflow: {through(self.door, (self.say or _likely_language()).retell(text))}")

    def failure(self, error: WorkflowError) -> None:
        """Scripts get it in English too."""
        self.tell([str(error)])
        if self.as_json:
            problem = {"code": error.code, "message": error.cause, "next_step": through(self.door, error.next_step)}
            _write(sys.stdout, json.dumps({"error": problem}, ensure_ascii=False))


def _likely_language() -> Language:
    from ..workspace.layout import find_workspace

    with suppress(WorkflowError, OSError):
        return language(find_workspace().header.lang)
    return language(users_code())


def ask(question: str) -> str | None:
    """The answer in lower case, or None where there is no terminal to ask at."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    Progress.is_paused = True
    print(f"\r{question} ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline().strip().lower()
    Progress.is_paused = False
    return answer


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()


def _takes_colour() -> bool:
    """The old Windows console prints colour codes as they are. Its successors all set one of these."""
    modern = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
    return modern and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO, text: str) -> None:
    with suppress(BrokenPipeError):  # The reader, such as `head`, has what it wanted.
        stream.write(text + "\n")
