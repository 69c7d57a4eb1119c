"""The goal, and the short lists beside it: rules, blockers, questions, notes and acceptance criteria."""

from __future__ import annotations

from ..core.errors import BadInput
from ..core.records import Json
from ..store.transaction import Transaction
from . import model as overview
from .model import Item


def put(tx: Transaction, kind: str, text: str) -> None:
    text = tx.admit(f"the {kind}", text)
    if not text:
        raise BadInput("empty-text", f"the {kind} is empty", f'try `workflow {kind} "TEXT"`')
    if not any(item.text == text and not item.met for item in overview.items(tx.state, kind)):
        _mark(tx, kind, "set", text, {})


def resolve(tx: Transaction, kind: str, which: str, change: str) -> None:
    """Mark as `cleared` or `met` the item with this number or these words in it, or the only one, or `all`."""
    for item in _meant(overview.items(tx.state, kind), kind, which.strip()):
        _mark(tx, kind, change, item.text, {"item": item.id})


def _mark(tx: Transaction, kind: str, change: str, text: str, links: Json) -> None:
    """Each agent's mail is a list of its own, `mail:NAME`."""
    family, _, to = kind.partition(":")
    tx.mark(f"{family}.{change}", text, detail=to and f"→ {to}", links={**links, "to": to} if to else links)


def _meant(items: list[Item], kind: str, which: str) -> list[Item]:
    if which == "all":
        return items
    found = [item for number, item in enumerate(items, 1) if which in (item.text, str(number))][:1]
    if not found and not which.isdecimal():
        found = [item for item in items if which.casefold() in item.text.casefold()]
    if len(found) > 1 or (which and not found):
        raise BadInput(
            "ambiguous-ref" if found else "unknown-ref",
            f"{len(found) or 'no'} {kind} entries match `{which}`" if which else f"there is more than one {kind}",
            f"run `workflow {kind}` and give a number from that list, or `all`",
        )
    return found
