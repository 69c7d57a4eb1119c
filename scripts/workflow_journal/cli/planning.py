"""The goal, the lists beside it, and phases."""

from __future__ import annotations

from ..commands.reply import Reply, View, listing
from ..core.records import Json
from ..core.text import LINE_LENGTH, clip
from ..phases import items
from ..phases import model as overview
from ..phases import operations as phases
from ..phases.model import phase_line
from ..store.commit import write
from ..store.project import Project
from ..store.transaction import Transaction
from .call import Call, Handler, Parser


def goal(parser: Parser) -> Handler:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("text", nargs="?", metavar="TEXT", help="the new goal")
    either.add_argument("--clear", action="store_true", help="remove the goal")

    def run(call: Call) -> Reply:
        if call.clear:
            write(call.project, lambda tx: items.resolve(tx, "goal", "all", "cleared"))
        elif call.text is not None:
            write(call.project, lambda tx: items.put(tx, "goal", call.text))
        text, say = call.project.read(overview.goal), call.project.say
        return Reply({"goal": text or None}, say("Goal") + say(": ") + (text or say("not set")))

    return run


def item(parser: Parser) -> Handler:
    kind, which = parser.command, "by its number or some of its words, or `all`"
    either = parser.add_mutually_exclusive_group()
    either.add_argument("text", nargs="?", metavar="TEXT", help="one to add")
    either.add_argument("--clear", dest="cleared", nargs="?", const="", metavar="WHICH", help=f"remove one, {which}")
    if kind == "criterion":
        either.add_argument("--met", nargs="?", const="", metavar="WHICH", help=f"tick one, {which}")
    parser.bounded()

    def run(call: Call) -> Reply:
        change = next((change for change in ("cleared", "met") if getattr(call, change, None) is not None), None)

        def decide(tx: Transaction) -> None:
            if change:
                items.resolve(tx, kind, getattr(call, change), change)
            else:
                items.put(tx, kind, call.text)

        if change or call.text is not None:
            write(call.project, decide)
        listed = item_list(call.project, call.view, kind)
        # After adding, the one new line says all. The whole list would only cost tokens.
        return listed._replace(text=listed.text.rpartition("\n")[2]) if call.text else listed

    return run


def phase(parser: Parser) -> Handler:
    parser.bounded()
    return lambda call: _phase(call.project, call.view)


def phase_name(parser: Parser) -> Handler:
    parser.add_argument("name", metavar="NAME")

    def run(call: Call) -> Reply:
        write(call.project, lambda tx: phases.name_phase(tx, call.name))
        return _phase(call.project, View(call.json))

    return run


def phase_close(parser: Parser) -> Handler:
    parser.add_argument("--next", metavar="NAME", help="the next phase's name (default: from the project type)")

    def run(call: Call) -> Reply:
        closed, say = phases.close_phase(call.project, call.next), call.project.say
        opened = phase_line({"number": closed["phase"], "name": closed["name"]}, say)
        lines = [
            say("Closed phase {number}", number=closed["closed"])
            + (f" → {closed['archive']}" if closed["archive"] else ""),
            *(say("Not met") + say(": ") + clip(text, LINE_LENGTH) for text in closed["unmet"]),
            say("Opened {phase}; open tasks carried on: {count}", phase=opened, count=closed["carried"]),
            say("Slides") + say(": ") + f"{call.door} deck --phase {closed['closed']}",
        ]
        return Reply(closed, "\n".join(lines))

    return run


def _phase(project: Project, view: View) -> Reply:
    current, criteria = project.read(overview.phase), item_list(project, view, "criterion")
    text = phase_line(current, project.say) + (f"\n{criteria.text}" if criteria.data["items"] else "")
    return Reply(
        {
            "phase": current["number"],
            "name": current["name"],
            "criteria": criteria.data["items"],
            "left_out": criteria.data["left_out"],
        },
        text,
    )


def item_list(project: Project, view: View, kind: str) -> Reply:
    found = project.read(lambda state: overview.items(state, kind))
    rows = [{"number": number, "text": item.text, "met": item.met} for number, item in enumerate(found, 1)]

    def line(row: Json) -> str:
        box = ("[x] " if row["met"] else "[ ] ") if kind == "criterion" else ""
        return f"{row['number']}. {box}{row['text'] if view.everything else clip(row['text'], 2000)}"

    return listing(project, view, "items", rows, dict, line, keep_last=True)
