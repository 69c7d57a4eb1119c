"""setup and hook."""

from __future__ import annotations

import json
import os
import sys

from ..agents.hosts.answer import SWITCH, TRIAL, answer
from ..agents.hosts.table import COMPACT, EDIT, END, HOSTS, START, host_called
from ..agents.reply import Reply
from ..errors import BadInput
from ..project.settings import did_you_mean
from .call import Call, Handler, Parser


def setup(parser: Parser) -> Handler:
    from ..agents.hosts import summary

    parser.add_argument("host", nargs="?", metavar="HOST", help=f"{', '.join(HOSTS)}; leave it out to see them all")
    parser.flag("--dry-run", "show what would change, and write nothing")
    parser.flag("--remove", "take out all that set-up added; the journal stays")

    def run(call: Call) -> Reply:
        if call.host is None and not call.remove:
            return summary.status(call.project)
        if not (host := host_called(call.host or "")):
            cause = f"there is no host `{call.host}`" if call.host else "no host is named"
            raise BadInput("bad-value", cause, did_you_mean(call.host or "", [*HOSTS]))
        return summary.outcome(call.project, host, call.remove, call.dry_run)

    return run


def hook(parser: Parser) -> Handler:
    """Only for `--help`: a real call goes straight to `answer_host`."""
    parser.add_argument("host", metavar="HOST", help=", ".join(name for name, host in HOSTS.items() if host.hooks))
    parser.add_argument("event", metavar="EVENT", help=f"{START}, {EDIT}, {COMPACT} or {END}; JSON comes on stdin")
    return lambda call: Reply({}, parser.format_help())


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
