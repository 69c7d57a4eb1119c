"""A host's call. Hosts take an exit code, or text on stderr, as an objection, so nothing here may fail aloud."""

from __future__ import annotations

import os
import sys

from ..commands.operation import invoke
from ..core.context import Context
from ..core.text import one_line
from ..features.hosts.hooks import SWITCH, TRIAL


def answer_host(arguments: list[str], program: str) -> int:
    """Prints one JSON object or nothing. A later version's options are passed over."""
    try:
        words, folder, pending = [], None, iter(arguments)
        for word in pending:
            if word.startswith("-C"):
                folder = word[2:] or next(pending, None)
            elif not word.startswith("-"):
                words.append(word)
        sent = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
        given = {**dict(zip(("host", "event"), words, strict=False)), "payload": sent.decode(errors="replace")}
        if text := invoke("hook", Context(folder, program=program), given).text:
            print(text)
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get(SWITCH) == TRIAL:
            print(one_line(f"{type(error).__name__}: {error}"), file=sys.stderr)
    return 0
