"""task next, renew and cancel; budget; mail."""

from __future__ import annotations

from ..commands.reply import Reply, listing
from ..core.errors import BadInput
from ..core.records import Json
from ..features.claims.board import is_in_use
from ..phases import model as overview
from ..store.cache import State
from ..store.commit import write
from ..store.transaction import Transaction
from ..tasks import model as tasks
from ..tasks.rules import change_task
from ..tasks.text import task_summary
from .call import Call, Handler, Parser, duration, small_number


def next_ready(parser: Parser) -> Handler:
    parser.agent("the agent that would do it")
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--claim", action="store_true", help="take it, under a lease; the JSON is a whole work order")
    either.add_argument("--why", action="store_true", help="say why each open task is not ready")
    _lease_length(parser)
    parser.bounded()

    def run(call: Call) -> Reply:
        project = call.project
        if call.claim and (claimed := _claim(call)):
            return claimed
        reply = project.read(lambda state: _next(call, state))
        return reply._replace(data={**reply.data, "task": None}) if call.claim else reply

    return run


def _claim(call: Call) -> Reply | None:
    from ..features.claims.claims import claim
    from ..features.claims.work_order import lease_reply, work_order

    claimed = claim(call.project, _holder(call), call.lease and call.lease.total_seconds())
    return claimed and (work_order if call.json else lease_reply)(call.project, *claimed)


def _next(call: Call, state: State) -> Reply:
    project, say = call.project, call.project.say
    if not (call.why or call.name or is_in_use(project)) and (ready := tasks.ready(state, 1)):
        return Reply({"task": ready[0]}, task_summary(ready[0], say))
    from ..features.claims.agents import agent
    from ..features.claims.situation import look

    situation, who = look(project, state), agent(project.settings, call.name) if call.name else None
    best = None if call.claim else situation.best(who)
    if best and not call.why:
        return Reply({"task": best}, task_summary(best, say))

    def load(id: str) -> Json:
        task = tasks.task(state, id)
        return {"ref": task["ref"], "title": task["title"], "why_not": situation.obstacle(task, who) or None}

    ids = tasks.open_ids(state)
    view = call.view if call.why else call.view._replace(reserved=8500)
    listed = listing(
        project,
        view,
        "tasks",
        ids,
        load,
        lambda row: f"{row['ref']}{say(': ')}{say.retell(row['why_not'] or '') or say('ready')}",
    )
    first = task_summary(best, say) if best else say("No task is ready.")
    return Reply({"task": best, **listed.data}, f"{first}\n{listed.text}" if ids else first)


def renew(parser: Parser) -> Handler:
    from ..features.claims.claims import renew
    from ..features.claims.work_order import lease_reply

    parser.add_argument("ref", metavar="REF")
    parser.agent("its holder", lease=True)
    _lease_length(parser)

    def run(call: Call) -> Reply:
        project, ref = call.routed(call.ref)
        return lease_reply(
            project, *renew(project, ref, _holder(call), call.lease_id, call.lease and call.lease.total_seconds())
        )

    return run


def cancel(parser: Parser) -> Handler:
    from ..features.claims.claims import end_claim
    from ..features.claims.leases import FREED

    parser.add_argument("ref", metavar="REF")
    parser.add_argument("reason", nargs="?", default="", metavar="REASON", help="why it is given back")
    parser.agent("its holder; a person leaves this out", lease=True)
    parser.add_argument("--tokens", type=small_number, default=0, metavar="N", help="how many the attempt took")

    def run(call: Call) -> Reply:
        def change(tx: Transaction, id: str) -> None:
            end_claim(tx, tasks.task(tx.state, id), FREED, call.name, call.lease_id, call.tokens, call.reason)

        task = change_task(*call.routed(call.ref), change)
        return Reply({"task": task}, task_summary(task, call.project.say))

    return run


def budget(parser: Parser) -> Handler:
    from ..features.claims import budgets

    parser.add_argument("--task", metavar="REF", help="default: the open phase")
    parser.add_argument("--tokens", type=small_number, metavar="N", help="as agents report them when they finish")
    parser.add_argument("--time", type=duration, metavar="TIME", help="under claims, such as 8h")
    parser.add_argument("--attempts", type=small_number, metavar="N", help="claims")
    parser.flag("--clear", "lift every limit")

    def run(call: Call) -> Reply:
        (project, task), say = call.routed(call.task or ""), call.project.say
        given = zip(
            budgets.MEASURES,
            (call.tokens, call.time and max(1, round(call.time.total_seconds())), call.attempts),
            strict=True,
        )
        limits = {measure: limit for measure, limit in given if limit or call.clear}

        def scope(state: State) -> str | None:
            return tasks.task_id(state, task) if task else None

        if limits:
            write(project, lambda tx: budgets.set_budget(tx, scope(tx.state), limits))
        found = project.read(lambda state: budgets.budget(state, scope(state), overview.current_phase(state)))
        lines = [
            f"{say(name)}{say(': ')}{spent:,} / {found['limits'].get(name, '∞')}"
            for name, spent in found["spent"].items()
        ]
        return Reply({"budget": found}, "\n".join(lines))

    return run


def mail(parser: Parser) -> Handler:
    from ..phases import items
    from .planning import item_list

    parser.add_argument("text", nargs="?", metavar="TEXT", help="a note to send")
    parser.add_argument("--to", metavar="NAME", help="whose brief it shows in, until they acknowledge it")
    parser.agent("who sends it, or whose mail to list")
    parser.add_argument("--ack", nargs="?", const="all", metavar="WHICH", help="by number or some words (default: all)")
    parser.bounded()

    def run(call: Call) -> Reply:
        if (call.text is None) != (call.to is None):
            parser.error("sending takes both TEXT and --to")
        box = f"mail:{call.to or _holder(call)}"
        if call.to:
            write(
                call.project,
                lambda tx: items.put(tx, box, f"{call.text} — {call.name}" if call.name else call.text),
            )
        elif call.ack:
            write(call.project, lambda tx: items.resolve(tx, box, call.ack, "cleared"))
        return item_list(call.project, call.view, box)

    return run


def _lease_length(parser: Parser) -> None:
    parser.add_argument("--lease", type=duration, metavar="TIME", help="how long it holds, such as 10m (default: 30m)")


def _holder(call: Call) -> str:
    if not (call.name or "").strip():
        raise BadInput("usage", "this needs the agent's name", "add --as NAME, or set WORKFLOW_AGENT")
    return str(call.name).strip()
