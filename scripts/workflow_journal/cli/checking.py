"""commands, run, verify and quality."""

from __future__ import annotations

import signal

from ..commands.reply import Reply, listing
from ..core.errors import BadInput
from ..core.records import Json
from ..features.checks.locks import WAIT_SECONDS
from ..store.cache import State
from .call import Call, Handler, Parser, small_number


def commands(parser: Parser) -> Handler:
    from ..features.checks.proposals import propose_commands
    from ..features.checks.receipts import Receipts
    from ..features.checks.running import why_not

    parser.bounded()

    def run(call: Call) -> Reply:
        project, say = call.project, call.project.say

        def query(state: State) -> Reply:
            receipts = Receipts(project, state)

            def load(name: str) -> Json:
                command = receipts.commands[name]
                refused = why_not(project, state, command)
                argv = command.words
                row = {"name": name, "argv": argv, "check": command.is_check, "runnable": not refused}
                return {**row, "reason": refused and "; ".join(refused), "receipt": receipts.latest(name)}

            proposed = propose_commands(project.workspace.root, receipts.commands)
            view = call.view._replace(reserved=len(str(proposed).encode()))
            listed = listing(project, view, "commands", list(receipts.commands), load, line)
            advice = ["", say("Found in the project, and not declared. Paste what you want into workflow.toml:"), ""]
            text = "\n".join([listed.text, *(advice if proposed else []), "".join(one["toml"] for one in proposed)])
            return Reply({**listed.data, "proposals": proposed}, text.rstrip())

        def line(row: Json) -> str:
            receipt = row["receipt"]
            last = receipt and receipt["verdict"] + (f", {say('stale')}" if receipt["stale"] else "")
            remark = say("may not run: {reason}", reason=say.retell(row["reason"])) if row["reason"] else last
            return f"{row['name']}: {' '.join(row['argv'])}"[:200] + (f" ({remark})" if remark else "")

        return project.read(query)

    return run


def run(parser: Parser) -> Handler:
    from ..features.checks import running
    from ..features.checks.text import run_reply

    parser.add_argument("name", metavar="NAME", help="a declared command")
    running_options(parser)
    parser.flag("--dry-run", "only say what would run")

    def handle(call: Call) -> Reply:
        if not call.dry_run:
            return run_reply(call.project, run_declared(call, call.name))
        command, process = running.prepare(call.project, call.name, _inputs(call))
        argv = ["[MASKED]" if word in process.secrets else word for word in process.argv]
        plan = {"argv": argv, "cwd": command.get("cwd"), "timeout_seconds": command.get("timeout_seconds")}
        plan |= {"writes": command.writes, "environment": sorted(process.environment)}
        return Reply({"receipt": None, **plan}, "\n".join(f"{key}: {value}" for key, value in plan.items()))

    return handle


def verify(parser: Parser) -> Handler:
    from ..features.checks.baseline import PROFILES
    from ..features.checks.text import verify_reply
    from ..features.checks.verify import verify

    parser.add_argument("--profile", choices=PROFILES, default="edit", help="how slow a check may be (default: edit)")
    parser.add_argument("--reason", action="append", default=[], help="also run what is `required_after` this")
    parser.flag("--plan-only", "only say what would run, and why")
    parser.add_argument("--waive", default="", metavar="REASON", help="accept the shortcuts found, and record why")
    _waiting(parser)
    parser.bounded()

    def run(call: Call) -> Reply:
        _end_children_when_terminated()
        options = {"plan_only": call.plan_only, "waiver": call.waive, "wait": call.wait}
        return verify_reply(call.project, verify(call.project, call.profile, call.reason, **options), call.all)

    return run


def quality(parser: Parser) -> Handler:
    from ..features.checks.baseline import Baseline
    from ..features.checks.shortcuts import unverified_shortcuts
    from ..features.checks.trees import tree_at
    from .upkeep import problem_list

    parser.add_argument("--since", metavar="COMMIT", help="default: the last verified tree")
    parser.bounded()

    def run(call: Call) -> Reply:
        files = tree_at(call.project, call.since) if call.since else None
        if call.since and files is None:
            raise BadInput("unknown-ref", f"git knows no commit `{call.since}` here", "see `git log --oneline`")
        return problem_list(call, unverified_shortcuts(call.project, None if files is None else Baseline(files, {})))

    return run


def running_options(parser: Parser) -> None:
    parser.add_argument("--input", action="append", default=[], metavar="K=V", help="a value for a declared input")
    _waiting(parser)


def run_declared(call: Call, name: str) -> Json:
    from ..features.checks.running import run_command

    _end_children_when_terminated()
    return run_command(call.project, name, _inputs(call), getattr(call, "wait", WAIT_SECONDS))


def _waiting(parser: Parser) -> None:
    waiting: Json = {"dest": "wait", "default": WAIT_SECONDS}
    parser.add_argument("--wait-timeout", type=small_number, metavar="S", help="for a lock (default: 300)", **waiting)
    parser.add_argument("--no-wait", action="store_const", const=0, help="fail at once if a lock is held", **waiting)


def _inputs(call: Call) -> dict[str, str]:
    if malformed := next((pair for pair in call.input if "=" not in pair), None):
        raise BadInput("usage", f"--input {malformed} has no value", "write --input NAME=VALUE")
    return dict(pair.split("=", 1) for pair in call.input)


def _end_children_when_terminated() -> None:
    """They are in a session of their own, so a signal to us would not reach them."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
