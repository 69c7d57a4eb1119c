"""A host's call, which skips the parser: that is quicker, and a usage error would block the host."""

from __future__ import annotations

import json
import os
import sys

from ..features.hosts.answer import SWITCH, TRIAL, answer
from ..features.hosts.table import host_called


def answer_host(arguments: list[str], door: str) -> int:
    """Prints one JSON object or nothing. Hosts take any other exit code, or text on stderr, as an objection."""
    try:
        sent = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
        words, folder, pending = [], None, iter(arguments)
        for word in pending:
            if word.startswith("-C"):
                folder = word[2:] or next(pending, None)
            elif not word.startswith("-"):
                words.append(word)
        if len(words) > 1 and (host := host_called(words[0])):
            reply = answer(host, words[1].lower(), sent, folder, door)
            if reply:
                print(json.dumps(reply))  # ASCII, which survives any code page on its way to the host.
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get(SWITCH) == TRIAL:
            print(" ".join(f"{type(error).__name__}: {error}".split()), file=sys.stderr)
    return 0
