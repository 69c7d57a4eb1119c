"""setup and hook."""

from __future__ import annotations

import json

from ...commands.operation import operation
from ...commands.options import (
    argument,
    flag,
    option,
)
from ...commands.reply import (
    Reply,
)
from ...core.context import Context
from ...core.errors import BadInput, did_you_mean
from ...core.text import Message
from ...store.project import Project
from .answer import answer
from .table import COMPACT, EDIT, END, HOSTS, START, host_called


@operation(
    "setup",
    "Give an agent host the hooks, the skill and the instructions",
    argument("host", Message("{hosts}; leave it out to see them all", hosts=", ".join(HOSTS))),
    flag("dry_run", "show what would change, and write nothing"),
    flag("remove", "take out all that set-up added; the journal stays"),
    answer=dict,
    example="claude",
    writes=True,
)
def setup(project: Project, host: str | None, dry_run: bool, remove: bool) -> Reply:
    from . import summary

    if host is None and not remove:
        return summary.status(project)
    if not (known := host_called(host or "")):
        cause = Message("there is no host `{host}`", host=host) if host else "no host is named"
        raise BadInput("bad-value", cause, did_you_mean(host or "", HOSTS))
    return summary.outcome(project, known, remove, dry_run)


@operation(
    "hook",
    "Answer an agent host; `setup` installs these",
    argument(
        "host", Message("{names}", names=", ".join(name for name, host in HOSTS.items() if host.hooks)), required=True
    ),
    argument(
        "event", Message("{names}; JSON comes on stdin", names=", ".join((START, EDIT, COMPACT, END))), required=True
    ),
    option("payload", "the JSON that the host sent", default="", flags=[]),
    answer=None,
    example="claude session-start",
    needs_workspace=False,
)
def hook(context: Context, host: str, event: str, payload: str) -> Reply:
    reply = answer(known, event.lower(), payload, context) if (known := host_called(host)) else None
    return Reply(reply or {}, json.dumps(reply) if reply else "")  # ASCII, which survives any code page.
