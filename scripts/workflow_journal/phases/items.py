"""The goal, and the short lists beside it: rules, blockers, questions, notes and acceptance criteria."""

from __future__ import annotations

from ..commands.reply import CLIPPED, Reply, Shape, View, bounded, listing
from ..core.errors import BadInput
from ..core.records import Json
from ..core.text import Message, clip
from ..journal.kinds import CRITERION_SET, MARKS
from ..store.project import Project
from ..store.transaction import Transaction, phrase_for
from . import model as phases
from .model import Item

ITEM = Shape({"number": int, "text": str, "met": bool, **CLIPPED}, "item")
ITEM_LIST = Shape(bounded({"items": [ITEM]}), "item_list")


def put(tx: Transaction, kind: str, text: str) -> None:
    text = tx.admit(phrase_for(kind), text)
    if not text:
        cause = Message("the {kind} is empty", kind=Message(kind))
        raise BadInput("empty-text", cause, 'try `workflow {kind} "TEXT"`', kind=kind)
    if not any(item.text == text and not item.met for item in phases.items(tx.state, kind)):
        _mark(tx, kind, "set", text, {})


def resolve(tx: Transaction, kind: str, which: str, change: str) -> None:
    """Mark as `cleared` or `met` the item with this number or these words in it, or the only one, or `all`."""
    for item in _meant(phases.items(tx.state, kind), kind, which.strip()):
        _mark(tx, kind, change, item.text, {"item": item.id})


def untick(tx: Transaction, which: str) -> None:
    for item in _meant(phases.items(tx.state, "criterion"), "criterion", which.strip()):
        if item.met:
            tx.mark(CRITERION_SET, item.text, detail=tx.project.say("unticked"), links={"item": item.id})


def _mark(tx: Transaction, kind: str, change: str, text: str, links: Json) -> None:
    """Each agent's mail is a list of its own, `mail:NAME`."""
    family, _, to = kind.partition(":")
    tx.mark(MARKS[f"{family}.{change}"], text, detail=to and f"→ {to}", links={**links, "to": to} if to else links)


def _meant(items: list[Item], kind: str, which: str) -> list[Item]:
    if which == "all":
        return items
    found = [item for number, item in enumerate(items, 1) if which == str(number)]
    found = found or [item for item in items if item.text == which][:1]
    if not found and not which.isdecimal():
        found = [item for item in items if which.casefold() in item.text.casefold()]
    if len(found) == 1 or not (found or which):
        return found
    values = {"kind": kind, "which": which, "count": len(found)}
    advice = Message("run `workflow {kind}` and give a number from that list, or `all`", kind=kind)
    if not found:
        raise BadInput("unknown-ref", "no {kind} entries match `{which}`", advice, **values)
    if which:
        raise BadInput("ambiguous-ref", "{count} {kind} entries match `{which}`", advice, **values)
    raise BadInput("ambiguous-ref", "there is more than one {kind}", advice, **values)


def item_list(project: Project, view: View, kind: str) -> Reply:
    found = project.read(lambda state: phases.items(state, kind))
    rows = [{"number": number, "text": item.text, "met": item.met} for number, item in enumerate(found, 1)]

    def line(row: Json) -> str:
        box = ("[x] " if row["met"] else "[ ] ") if kind == "criterion" else ""
        return f"{row['number']}. {box}{row['text'] if view.everything else clip(row['text'], 2000)}"

    return listing(view, "items", rows, line, keep_last=True)
