"""context, handoff and mcp."""

from __future__ import annotations

import os

from ..commands.reply import Reply
from .call import Call, Handler, Parser, small_number


def context(parser: Parser) -> Handler:
    from ..brief.context import DEFAULT_BUDGET, context

    parser.add_argument("words", nargs="*", metavar="WORDS", help="a topic or a question")
    parser.add_argument("--task", metavar="REF", help="the task at hand")
    parser.add_argument("--file", help="the file at hand")
    parser.add_argument(
        "--budget", type=small_number, default=DEFAULT_BUDGET, metavar="N", help="tokens (default: 1000)"
    )

    def run(call: Call) -> Reply:
        project, task = call.routed(call.task or "")
        return context(project, " ".join(call.words), task, call.file, call.budget)

    return run


def handoff(parser: Parser) -> Handler:
    from ..brief.handoff import handoff

    return lambda call: handoff(call.project)


def mcp(parser: Parser) -> Handler:
    def run(call: Call) -> Reply:
        from ..frontends.mcp import build_server

        build_server(call.folder or os.environ.get("CLAUDE_PROJECT_DIR")).run()
        return Reply({}, "")

    return run
