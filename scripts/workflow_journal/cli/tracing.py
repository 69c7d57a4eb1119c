"""trace."""

from __future__ import annotations

from ..commands.reply import Reply, listing
from ..features.specs.telling import chain_in_full, chain_summary, tally_line
from ..features.specs.trace import LABELS, Tracer, assume, named, tally
from ..features.specs.work import Work
from ..store.cache import State
from ..store.commit import write
from .call import Call, Handler, Parser


def trace(parser: Parser) -> Handler:
    parser.add_argument("id", nargs="?", metavar="REQ", help="one requirement, in full")
    parser.add_argument("--label", type=str.upper, choices=LABELS, help="only the requirements with this label")
    parser.add_argument("--assume", metavar="REASON", help="declare REQ an assumption, or withdraw that with none")
    parser.bounded()

    def run(call: Call) -> Reply:
        if call.assume is not None:
            if not call.id:
                parser.error("--assume needs a requirement")
            write(call.project, lambda tx: assume(tx, call.id, call.assume))
        return call.project.read(lambda state: _one(call, state) if call.id else _every(call, state))

    return run


def _one(call: Call, state: State) -> Reply:
    work = Work(call.project, state)
    chain = Tracer(work).chain(named(work, call.id))
    return Reply({"requirements": [chain]}, chain_in_full(chain, call.project.say))


def _every(call: Call, state: State) -> Reply:
    project = call.project
    chains = Tracer(Work(project, state)).everything()
    chosen = [chain for chain in chains if call.label in (None, chain["label"])]
    listed = listing(project, call.view, "requirements", chosen, dict, chain_summary)
    nothing = project.say("There are no requirements. Read a spec with `{door} spec add FILE`.", door=project.door)
    text = f"{listed.text}\n{tally_line(chains)}" if chains else nothing
    return Reply({**listed.data, "labels": tally(chains)}, text)
