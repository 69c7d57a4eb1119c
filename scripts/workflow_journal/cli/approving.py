"""approve. It is on the command line only: an agent is not offered it over MCP."""

from __future__ import annotations

from ..commands.reply import Reply
from ..core.errors import BadInput
from ..core.records import Json
from ..core.text import minute
from ..features.checks import approvals
from ..features.checks.declared import declared, declared_commands
from ..features.specs.spec.changes import SUBJECT, compare
from ..features.specs.spec.recording import named_files
from ..features.specs.spec.telling import losses_text
from ..store.commit import write
from ..store.transaction import Transaction
from .call import Call, Handler, Parser, duration


def approve(parser: Parser) -> Handler:
    parser.add_argument("what", metavar="WHAT", help="a declared command's name, or spec")
    parser.add_argument("files", nargs="*", metavar="FILE", help="with spec: the files that are about to be added")
    parser.add_argument("--by", required=True, metavar="NAME", help="the person who approves")
    parser.add_argument(
        "--expires", type=duration, default="24h", metavar="TIME", help="such as 30m or 7d (default: 24h)"
    )

    def run(call: Call) -> Reply:
        def decide(tx: Transaction) -> tuple[Json, str]:
            subject, digest, content = _spec_losses(call, tx) or _command(call)
            return approvals.approve(tx, subject, digest, call.by, call.expires), content

        approval, content = write(call.project, decide)
        text = call.project.say(
            "{by} approved `{subject}` as it is now, until {until}.",
            **approval | {"until": minute(approval["expires"])},
        )
        return Reply({"approval": approval}, f"{text}\n{content}".rstrip())

    return run


def _spec_losses(call: Call, tx: Transaction) -> tuple[str, str, str] | None:
    """A command that is itself called spec is meant only while no change of the spec waits."""
    if call.what != SUBJECT:
        return None
    files = named_files(call.project, tx.state, call.files) if call.files else []
    comparison = compare(call.project, tx.state, files)
    if comparison.digest:
        return SUBJECT, comparison.digest, losses_text(call.project, comparison)
    if SUBJECT in declared_commands(call.project):
        return None
    raise BadInput("nothing-to-approve", "no requirement is dropped or softened", "run `workflow spec diff` to see")


def _command(call: Call) -> tuple[str, str, str]:
    if call.files:
        raise BadInput("usage", "only `approve spec` takes files", "approve one command at a time")
    return f"run {call.what}", declared(call.project, call.what).digest, ""
