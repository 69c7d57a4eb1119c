"""brief, events, search, why and show."""

from __future__ import annotations

from functools import partial

from ..commands.reply import LIST_BYTES, Reply, clipped, listing
from .call import Call, Handler, Parser, small_number


def brief(parser: Parser) -> Handler:
    from ..brief.brief import brief
    from ..workspace.caller import model_at_work

    parser.model()
    parser.agent("show only this agent's mail")

    def run(call: Call) -> Reply:
        facts = brief(call.project, model_at_work(call.project, call.model), call.name)
        text = facts.pop("text")
        return Reply(clipped(facts, LIST_BYTES - 1) if call.json else facts, text)

    return run


def events(parser: Parser) -> Handler:
    from ..events import lookup

    parser.add_argument("--tag", "--tags", metavar="A,B", help="with all of these tags")
    parser.add_argument("--file", help="that list this file, or one in this folder")
    parser.add_argument("--phase", type=small_number, metavar="N", help="of this phase")
    parser.add_argument("--verdict", help="PASS, WARN or FAIL")
    parser.add_argument("--since", metavar="DATE", help="from this day or minute on, by the writer's clock")
    parser.bounded()
    filters = ("tag", "file", "phase", "verdict", "since")
    return lambda call: lookup.events(call.project, call.view, **{name: getattr(call, name) for name in filters})


def search(parser: Parser) -> Handler:
    from ..events import lookup

    parser.add_argument("words", nargs="+", metavar="WORDS", help="a few words, or a question")
    parser.bounded()
    return lambda call: lookup.search(call.project, call.view, " ".join(call.words))


def why(parser: Parser) -> Handler:
    from ..events import lookup

    parser.add_argument("file", metavar="FILE", help="a path, a folder or just a file's name")
    parser.bounded()
    return lambda call: lookup.why(call.project, call.view, call.file)


def show(parser: Parser) -> Handler:
    from ..events import lookup

    parser.add_argument("ref", metavar="REF", help="an event such as 12, or a task such as T7")
    return lambda call: lookup.show(call.project, call.ref)


def projects(parser: Parser) -> Handler:
    from ..brief.subprojects import rollup, subproject_line

    parser.bounded()

    def run(call: Call) -> Reply:
        line = partial(subproject_line, say=call.project.say)
        return listing(call.project, call.view, "projects", rollup(call.project), dict, line)

    return run
