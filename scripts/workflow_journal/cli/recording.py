"""log and retract."""

from __future__ import annotations

import os

from ..commands.options import split_commas
from ..commands.reply import Reply
from ..core.errors import BadInput
from ..core.records import Json
from ..events import log as events
from ..events.text import event_line
from ..workspace.caller import model_at_work
from .call import Call, Handler, Parser

_FIELDS = {
    "title": "what happened, in one line",
    "phenomenon": "what was seen",
    "cause": "why it happened",
    "action": "what was done about it",
    "verify": "how that was checked",
    "metrics": 'the numbers, such as "failures 100%% → 0%%"',
    "verdict": "PASS, WARN or FAIL",
    "task": "the task that this belongs to",
    "supersedes": "the event that this one corrects, or the failure that it fixes",
}


def log(parser: Parser) -> Handler:
    parser.add_argument("headline", nargs="?", metavar="TITLE", help="the same as --title")
    for name, meaning in _FIELDS.items():
        parser.add_argument(f"--{name}", metavar="REF" if name in ("task", "supersedes") else "TEXT", help=meaning)
    parser.add_argument("--slide", action="extend", nargs="+", metavar="TEXT", help="a takeaway for the deck")
    parser.add_argument("--tags", "--tag", action="append", default=[], metavar="A,B", help="topics to find it by")
    parser.add_argument("--artifacts", action="append", default=[], metavar="A,B", help="files that it is about")
    parser.model()
    parser.add_argument("--run", metavar="NAME", help="run this declared command, and take the verdict from it")
    parser.add_argument("--input", action="append", default=[], metavar="K=V", help="with --run: an input for it")
    parser.add_argument("--from", dest="batch", metavar="FILE", help="one JSON event a line; - is stdin")

    def run(call: Call) -> Reply:
        if call.headline is not None and call.title is not None:
            raise BadInput("usage", f"`{call.headline}` is neither a folder nor the title", "put each value in quotes")
        request = {name: getattr(call, name) for name in _FIELDS}
        request |= {"title": call.headline or call.title, "slides": call.slide, "tags": call.tags}
        request["artifacts"] = [
            path for given in call.artifacts for path in ([given] if os.path.exists(given) else split_commas([given]))
        ]
        project = call.project
        model, say = model_at_work(project, call.model), project.say
        if call.run and not call.batch:
            return _log_run(call, request, model)
        if not call.batch:
            [event] = events.log_events(project, [request], model)
            return Reply({"event": event}, say("Logged {event}", event=event_line(event)))
        if call.run or any(request.values()):
            raise BadInput("usage", "--from takes every field from its file", "drop the other fields")
        from ..events.batch_file import read_batch

        requests, places = read_batch(call.batch)
        logged = events.log_events(project, requests, model, places)
        span = f" (#{logged[0]['ref']}–#{logged[-1]['ref']})" if logged else ""
        return Reply({"events": logged}, say("Logged {count} events", count=len(logged)) + span)

    return run


def _log_run(call: Call, request: Json, model: str | None) -> Reply:
    from ..features.checks.receipts import ending
    from ..features.checks.text import run_reply
    from .checking import run_declared

    if call.verdict:
        raise BadInput("usage", "with --run, the run gives the verdict", "drop --verdict")
    project = call.project
    events.try_event(project, request, model)
    receipt = run_declared(call, call.run)
    ran = run_reply(project, receipt)
    request |= {"verdict": receipt["verdict"], "verify": call.verify or f"`{call.run}`: {ending(receipt, project.say)}"}
    [event] = events.log_events(project, [request], model, links={"receipt": receipt["id"]})
    logged = project.say("Logged {event}", event=event_line(event))
    return Reply({"event": event, **ran.data}, f"{ran.text}\n{logged}", ran.exit_code)


def retract(parser: Parser) -> Handler:
    parser.add_argument("ref", metavar="REF", help="the event's number")
    parser.add_argument("reason", nargs="?", default="", metavar="REASON", help="what was wrong with it")

    def run(call: Call) -> Reply:
        event = events.retract(*call.routed(call.ref), call.reason)
        return Reply(
            {"event": event, "events": [event]},
            call.project.say("Retracted {event}", event=event_line(event)),
        )

    return run
