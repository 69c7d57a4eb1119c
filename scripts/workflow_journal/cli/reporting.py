"""report."""

from __future__ import annotations

from ..commands.reply import Reply
from .call import Call, Handler, Parser


def report(parser: Parser) -> Handler:
    parser.add_argument("-o", "--output", metavar="FILE", help="where to save it (default: _ppt_workspace/report.html)")

    def run(call: Call) -> Reply:
        from ..features.report.page import write_report

        path = write_report(call.project, call.output)
        return Reply({"path": path}, call.wrote(path))

    return run
