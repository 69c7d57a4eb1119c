"""approve. It is on the command line only: an agent is not offered it over MCP."""

from __future__ import annotations

from ..agents.reply import Reply
from ..evidence import approvals
from ..evidence.declared import declared
from ..journal.writer import minute
from ..project.batch import Batch
from ..project.write import write
from ..records import Json
from .call import Call, Handler, Parser, duration


def approve(parser: Parser) -> Handler:
    parser.add_argument("what", metavar="WHAT", help="a declared command's name")
    parser.add_argument("--by", required=True, metavar="NAME", help="the person who approves")
    parser.add_argument(
        "--expires", type=duration, default="24h", metavar="TIME", help="such as 30m or 7d (default: 24h)"
    )

    def run(call: Call) -> Reply:
        def decide(batch: Batch) -> Json:
            subject, digest = f"run {call.what}", declared(call.project, call.what).digest
            return approvals.approve(batch, subject, digest, call.by, call.expires)

        approval = write(call.project, decide)
        text = call.project.say(
            "{by} approved `{subject}` as it is now, until {until}.", **approval | {"until": minute(approval["until"])}
        )
        return Reply({"approval": approval}, text)

    return run
