"""The command `report`."""

from __future__ import annotations

from ...commands.operation import operation
from ...commands.options import option
from ...commands.reply import ONE_PATH, Reply
from ...events.since import SINCE, start_of
from ...store.project import Project


@operation(
    "report",
    "Write the whole journal as one HTML page to browse",
    option(
        "output", "where to save it (default: _ppt_workspace/report.html)", flags=["-o", "--output"], metavar="FILE"
    ),
    SINCE,
    answer=ONE_PATH,
    example="--since 7d -o week.html",
    writes=True,
)
def report(project: Project, output: str | None, since: str | None) -> Reply:
    from .page import write_report

    path = write_report(project, output, start_of(since))
    return Reply({"path": path}, project.wrote(path))
