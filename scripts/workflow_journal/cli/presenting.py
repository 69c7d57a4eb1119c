"""harvest and deck."""

from __future__ import annotations

from ..commands.reply import Reply
from ..features.deck import harvest as harvesting
from ..features.deck.selection import EVERY_PHASE, Selection
from ..journal.spelling import read_tags
from .call import Call, Handler, Parser, small_number


def harvest(parser: Parser) -> Handler:
    _selection_options(parser)

    def run(call: Call) -> Reply:
        path = harvesting.harvest(call.project, _selection(call)).path
        return Reply({"path": path}, call.wrote(path))

    return run


def deck(parser: Parser) -> Handler:
    _selection_options(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="where to save it (default: in _ppt_workspace)")
    look = parser.add_mutually_exclusive_group()
    look.add_argument("--theme", metavar="NAME", help="light or dark")
    look.add_argument("--template", metavar="FILE", help="your own .pptx or .potx")
    parser.flag("--pdf", "also save a PDF beside it (needs LibreOffice)")

    def run(call: Call) -> Reply:
        from ..features.deck.build import Request, build_deck
        from ..features.deck.pptx.pdf import export_pdf

        selection = _selection(call)
        if selection.phase is None and not selection.tags:
            selection = harvesting.continued(call.project)._replace(max_slides=selection.max_slides)
        path, slides = build_deck(call.project, Request(selection, call.output, call.theme, call.template))
        pdf = export_pdf(path) if call.pdf else None
        return Reply(
            {"path": path, "slides": slides, "pdf": pdf}, "\n".join(call.wrote(one) for one in (path, pdf) if one)
        )

    return run


def _selection_options(parser: Parser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--phase", type=small_number, metavar="N", help="default: the latest that has events")
    scope.add_argument("--all", action="store_true", help="every phase")
    parser.add_argument("--tag", action="append", default=[], metavar="A,B", help="only events with all of these tags")
    parser.add_argument(
        "--max-slides", type=small_number, default=0, metavar="N", help="the talk's length (default: 20)"
    )


def _selection(call: Call) -> Selection:
    tags = tuple(sorted(read_tags(",".join(call.tag))))
    return Selection(EVERY_PHASE if call.all else call.phase, tags, call.max_slides)
