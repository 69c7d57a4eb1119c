"""setup and hook."""

from __future__ import annotations

from ..commands.reply import Reply
from ..core.errors import BadInput, did_you_mean
from ..features.hosts.table import COMPACT, EDIT, END, HOSTS, START, host_called
from .call import Call, Handler, Parser


def setup(parser: Parser) -> Handler:
    from ..features.hosts import summary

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
