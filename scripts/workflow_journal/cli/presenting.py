"""harvest and deck."""

from __future__ import annotations

from ..agents.reply import Reply
from ..present.phases import phase_source
from ..project.paths import within
from .call import Call, Handler, Parser, small_number


def harvest(parser: Parser) -> Handler:
    from ..present.harvest import harvest

    _phase_option(parser)

    def run(call: Call) -> Reply:
        return _written(call, harvest(phase_source(call.project, call.phase), call.project.notify))

    return run


def deck(parser: Parser) -> Handler:
    _phase_option(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="where to save it (default: in _ppt_workspace)")

    def run(call: Call) -> Reply:
        from ..present.deck import build_deck

        return _written(call, build_deck(phase_source(call.project, call.phase), call.output, call.project.notify))

    return run


def _phase_option(parser: Parser) -> None:
    parser.add_argument("--phase", type=small_number, metavar="N", help="default: the latest that has events")


def _written(call: Call, path: str) -> Reply:
    return Reply(
        {"path": path},
        call.project.say(
            "Wrote {path}",
            path=call.project.workspace.shown(path) if within(call.project.workspace.root, path) else path,
        ),
    )
