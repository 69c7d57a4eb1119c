"""review."""

from __future__ import annotations

import json
import sys

from ....commands.operation import operation
from ....commands.options import ALL, argument, choice, flag, option
from ....commands.reply import Reply, View, lazy_listing
from ....core.encoding import decode_text
from ....core.errors import BadInput
from ....core.records import Json
from ....store.cache import State
from ....store.project import Project
from ....store.write import write
from ....tasks import model as tasks
from ..findings import DIMENSIONS, open_findings
from ..text import finding_line, program_for, review_line
from ..work import TASK_OPTION, Work, work_at
from .recording import close_finding, cross_review, record_review
from .request import request, schema

_MAX_REVIEW_BYTES = 1 << 20


@operation(
    "review",
    "Record an independent reviewer's findings",
    argument("stage", "what is reviewed (default: impl)", choice(*DIMENSIONS)),
    TASK_OPTION,
    flag("rubric", "print the rubrics, the work and the answer's schema"),
    option("from_file", "record the review in this JSON file; - is stdin", flags=["--from"], metavar="FILE"),
    flag("cross", "have the `gates.cross_review` command review it"),
    option("close", "close a finding that has been fixed", metavar="FINDING"),
    option("dismiss", "close a finding that is wrong or not worth fixing", metavar="FINDING"),
    option("reviewer", "the reviewer, never the implementer", default="", flags=["--as"], metavar="NAME"),
    option("reason", "why the finding is closed", default="", metavar="REASON"),
    ALL,
    exclusive=[("rubric", "from_file", "cross", "close", "dismiss")],
    answer=dict,
    example="--task T3 --as Lin --from -",
    writes=True,
)
def review(
    project: Project,
    view: View,
    stage: str | None,
    task: str | None,
    rubric: bool,
    from_file: str | None,
    cross: bool,
    close: str | None,
    dismiss: str | None,
    reviewer: str,
    reason: str,
) -> Reply:
    project.context.program = program_for(project)
    say, reviewed = project.say, stage or "impl"

    def work(state: State) -> Work:
        return work_at(project, state, reviewed, task)

    if rubric:
        text, form = project.read(lambda state: (request(shown := work(state)), schema(shown)))
        return Reply({"request": text, "schema": form}, text)
    if ref := close or dismiss:
        status = "fixed" if close else "dismissed"
        finding = write(project, lambda tx: close_finding(tx, ref, status, reason, reviewer))
        return Reply({"finding": finding}, say("Finding closed") + say(": ") + finding_line(finding))
    if cross:
        recorded = cross_review(project, reviewed, task)
    elif from_file:
        answer, source = _read_answer(from_file)
        recorded = write(project, lambda tx: record_review(tx, work(tx.state), reviewer, answer, source))
    elif reviewer or reason:
        raise BadInput("usage", "there is no review to record", "add --from FILE; --rubric prints its form")
    else:
        standing = project.read(lambda state: _standing(state, stage, task))
        return lazy_listing(view, "findings", standing, dict, finding_line)
    lines = [review_line(recorded, say), *map(finding_line, recorded.get("findings", ()))]
    return Reply({"review": recorded}, "\n".join(lines))


def _standing(state: State, stage: str | None, ref: str | None) -> list[Json]:
    if ref or stage != "impl":
        return open_findings(state, tasks.task_id(state, ref) if ref else stage)
    return [finding for finding in open_findings(state) if finding["subject"] not in DIMENSIONS]


def _read_answer(path: str) -> tuple[Json, str]:
    source = "stdin" if path == "-" else path
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
            content = file.read(_MAX_REVIEW_BYTES + 1)
        if len(content) > _MAX_REVIEW_BYTES:
            raise BadInput(
                "too-long", "{source} is over the limit of 1 MB", "keep the findings that matter most", source=source
            )
        return json.loads(decode_text(content, source)), source
    except OSError as error:
        raise BadInput(
            "no-file", "cannot read {source}: {strerror}", "check the path", source=source, strerror=error.strerror
        ) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(
            "bad-json",
            "{source} is not JSON: {error}",
            "`workflow review --rubric` has the form",
            source=source,
            error=error,
        ) from None
