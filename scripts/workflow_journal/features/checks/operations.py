"""commands, run, verify, quality and approve."""

from __future__ import annotations

from datetime import timedelta

from ...commands.operation import operation
from ...commands.options import ALL, COUNT, DURATION, PAIRS, TEXTS, argument, choice, flag, option
from ...commands.reply import PROBLEM_LIST, Reply, View, lazy_listing, problem_list
from ...core.errors import BadInput
from ...core.records import Json
from ...core.registry import contributions
from ...core.text import as_message, joined, minute
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...store.write import write
from . import permissions as approvals
from . import running
from .baseline import PROFILES, Baseline
from .declared import declared
from .permissions import why_not
from .receipts import Receipts
from .running import WAIT_SECONDS
from .text import run_reply, verify_reply
from .trees import tree_at

_WAITING = (
    option("wait_timeout", "for a lock (default: 300)", COUNT, default=WAIT_SECONDS, metavar="S"),
    flag("no_wait", "fail at once if a lock is held"),
)


@operation("commands", "List the declared commands, and propose more", ALL, answer=dict)
def commands(project: Project, view: View) -> Reply:
    from .proposals import propose_commands

    say = project.say

    def query(state: State) -> Reply:
        receipts = Receipts(project, state)

        def load(name: str) -> Json:
            command = receipts.commands[name]
            refused = why_not(project, state, command)
            row = {"name": name, "argv": command.words, "check": command.is_check, "runnable": not refused}
            return {
                **row,
                "reason": refused and joined("; ", map(as_message, refused)),
                "receipt": receipts.latest(name),
            }

        proposed = propose_commands(project.workspace.root, receipts.commands)
        room = view._replace(reserved=len(str(proposed).encode()))
        listed = lazy_listing(room, "commands", list(receipts.commands), load, line)
        advice = ["", say("Found in the project, and not declared. Paste what you want into workflow.toml:"), ""]
        text = "\n".join([listed.text, *(advice if proposed else []), "".join(one["toml"] for one in proposed)])
        return Reply({**listed.data, "proposals": proposed}, text.rstrip())

    def line(row: Json) -> str:
        receipt = row["receipt"]
        last = receipt and receipt.verdict + (f", {say('stale')}" if receipt.stale else "")
        remark = say("may not run: {reason}", reason=row["reason"]) if row["reason"] else last
        return f"{row['name']}: {' '.join(row['argv'])}"[:200] + (f" ({remark})" if remark else "")

    return project.read(query)


@operation(
    "run",
    "Run one declared command, and keep its receipt",
    argument("name", "a declared command", required=True),
    option("inputs", "a value for a declared input", PAIRS, flags=["--input"]),
    *_WAITING,
    flag("dry_run", "only say what would run"),
    exclusive=[("wait_timeout", "no_wait")],
    answer=dict,
    example="test",
    writes=True,
)
def run(
    project: Project,
    name: str,
    inputs: dict[str, str] | None,
    wait_timeout: int = WAIT_SECONDS,
    no_wait: bool = False,
    dry_run: bool = False,
) -> Reply:
    if not dry_run:
        return run_reply(project, running.run_command(project, name, inputs, 0 if no_wait else wait_timeout))
    command, process = running.prepare(project, name, inputs or {})
    argv = ["[MASKED]" if word in process.secrets else word for word in process.argv]
    plan = {"argv": argv, "cwd": command.cwd, "timeout_seconds": command.timeout_seconds}
    plan |= {"writes": command.outputs, "environment": sorted(process.environment)}
    return Reply({"receipt": None, **plan}, "\n".join(f"{key}: {value}" for key, value in plan.items()))


@operation(
    "verify",
    "Run the checks that your changes call for",
    option("profile", "how slow a check may be (default: edit)", choice(*PROFILES), default="edit"),
    option("reason", "also run what is `required_after` this", TEXTS._replace(words="1"), default=(), metavar="REASON"),
    flag("plan_only", "only say what would run, and why"),
    option("waive", "accept the shortcuts found, and record why", default="", metavar="REASON"),
    *_WAITING,
    ALL,
    exclusive=[("wait_timeout", "no_wait")],
    answer=dict,
    example="--profile commit",
    writes=True,
)
def verify(
    project: Project,
    view: View,
    profile: str,
    reason: list[str],
    plan_only: bool,
    waive: str,
    wait_timeout: int,
    no_wait: bool,
) -> Reply:
    from .verify import verify as verify_tree

    running.end_children_when_terminated(project)
    outcome = verify_tree(
        project, profile, list(reason), plan_only=plan_only, waiver=waive, wait=0 if no_wait else wait_timeout
    )
    return verify_reply(project, outcome, view.everything)


@operation(
    "quality",
    "Find shortcuts in the lines that changed",
    option("since", "default: the last verified tree", metavar="COMMIT"),
    ALL,
    answer=PROBLEM_LIST,
    example="--since HEAD",
)
def quality(project: Project, view: View, since: str | None) -> Reply:
    from .baseline import unverified_shortcuts

    files = tree_at(project, since) if since else None
    if since and files is None:
        raise BadInput("unknown-ref", "git knows no commit `{since}` here", "see `git log --oneline`", since=since)
    found = unverified_shortcuts(project, None if files is None else Baseline(files, {}))
    return problem_list(view, found, project.tell)


@operation(
    "approve",
    "Record a person's yes to a risky command or a softer spec",
    argument("what", "a declared command's name, or spec", required=True),
    argument("files", "with spec: the files that are about to be added", TEXTS, default=(), metavar="FILE"),
    option("by", "the person who approves", metavar="NAME", required=True),
    option("expires", "such as 30m or 7d (default: 24h)", DURATION, default=timedelta(hours=24)),
    answer=dict,
    example="deploy --by Lin",
    writes=True,
)
def approve(project: Project, what: str, files: list[str], by: str, expires: timedelta) -> Reply:
    def decide(tx: Transaction) -> tuple[Json, str]:
        others = (approvable(tx, what, files) for approvable in contributions("approvable"))
        subject, digest, content = next(filter(None, others), None) or _approvable_command(project, what, files)
        return approvals.approve(tx, subject, digest, by, expires), content

    approval, content = write(project, decide)
    until = minute(approval["expires"])
    text = project.say("{by} approved `{subject}` as it is now, until {until}.", **approval, until=until)
    return Reply({"approval": approval}, f"{text}\n{content}".rstrip())


def _approvable_command(project: Project, name: str, files: list[str]) -> tuple[str, str, str]:
    if files:
        raise BadInput("usage", "only `approve spec` takes files", "approve one command at a time")
    return f"run {name}", declared(project, name).digest, ""
