"""goal, the lists beside it, and phase."""

from __future__ import annotations

from ..commands.operation import operation
from ..commands.options import ALL, TEXT, argument, flag, option
from ..commands.reply import Reply, Shape, View, bounded
from ..core.errors import BadInput
from ..core.records import Json
from ..core.text import LINE_LENGTH, clip
from ..journal import kinds
from ..store.project import Project
from ..store.transaction import MAX_TITLE, Transaction, write
from ..workspace.project_types import project_type
from . import items
from . import model as phases
from .items import ITEM, ITEM_LIST, item_list
from .model import Phase

_PHASE = Shape(bounded({"phase": int, "name": str, "criteria": [ITEM]}), "phase")
_WHICH = TEXT._replace(metavar="WHICH", words="?")
_NEW = argument("text", "one to add")
_CLEAR = option("clear", "remove one, by its number or some of its words, or `all`", _WHICH)
_UNMET = option("unmet", "untick one, by its number or some of its words, or `all`", _WHICH)
_MET = option("met", "tick one, by its number or some of its words, or `all`", _WHICH)


@operation(
    "goal",
    "Set, show or clear the goal",
    argument("text", "the new goal"),
    flag("clear", "remove the goal"),
    exclusive=[("text", "clear")],
    answer={"goal": (str, None)},
    example='"Find the wettest hour of the day"',
    writes=True,
)
def goal(project: Project, text: str | None, clear: bool) -> Reply:
    if clear:
        write(project, lambda tx: items.resolve(tx, "goal", "all", "cleared"))
    elif text is not None:
        write(project, lambda tx: items.put(tx, "goal", text))
    now, say = project.read(phases.goal), project.say
    return Reply({"goal": now or None}, say("Goal") + say(": ") + (now or say("not set")))


def change_list(
    project: Project,
    kind: str,
    view: View,
    text: str | None,
    clear: str | None,
    met: str | None = None,
    unmet: str | None = None,
) -> Reply:
    if clear is not None:
        write(project, lambda tx: items.resolve(tx, kind, clear, "cleared"))
    elif met is not None:
        write(project, lambda tx: items.resolve(tx, kind, met, "met"))
    elif unmet is not None:
        write(project, lambda tx: items.untick(tx, unmet))
    elif text is not None:
        write(project, lambda tx: items.put(tx, kind, text))
    listed = item_list(project, view, kind)
    # After adding, the one new line says all. The whole list would only cost tokens.
    return listed._replace(text=listed.text.rpartition("\n")[2]) if text else listed


for _kind, _summary, _example in (
    ("rule", "Add, list or lift standing rules", '"Never edit data/raw"'),
    ("blocker", "Add, list or clear blockers", '"Waiting for an API key"'),
    ("question", "Add, list or close open questions", '"Does snow count?"'),
    ("note", "Add, list or clear notes", '"The lab closes at six"'),
    ("criterion", "Add, list or meet this phase's acceptance criteria", '"No gaps"'),
):
    _options = (_NEW, _CLEAR, _MET, _UNMET) if _kind == "criterion" else (_NEW, _CLEAR)
    operation(
        _kind,
        _summary,
        *_options,
        ALL,
        exclusive=[[one.name for one in _options]],
        answer=ITEM_LIST,
        example=_example,
        writes=True,
        fixed={"kind": _kind},
    )(change_list)


@operation("phase", "Show the open phase and its acceptance criteria", ALL, answer=_PHASE)
def show_phase(project: Project, view: View) -> Reply:
    current, criteria = project.read(phases.phase), item_list(project, view, "criterion")
    listed, left_out = criteria.data["items"], criteria.data["left_out"]
    text = current.line(project.say) + (f"\n{criteria.text}" if listed else "")
    return Reply({"phase": current.number, "name": current.name, "criteria": listed, "left_out": left_out}, text)


@operation(
    "phase name",
    "Name the open phase",
    argument("name", required=True),
    answer=_PHASE,
    example='"Collect the data"',
    writes=True,
)
def name_phase(project: Project, name: str) -> Reply:
    def decide(tx: Transaction) -> None:
        if not name.strip() and not tx.edited_file:  # In a file, deleting the name is plainly meant.
            raise BadInput("empty-text", "the phase's name is empty", 'try `workflow phase name "Clean the data"`')
        tx.mark(kinds.PHASE_NAMED, tx.admit("the name", name, MAX_TITLE), str(tx.phase))

    write(project, decide)
    return show_phase(project, View(project.say, project.context.as_json))


@operation(
    "phase close",
    "Archive the journal and open the next phase",
    option("next", "the next phase's name (default: from the project type)", metavar="NAME"),
    answer={"archive": (str, None), "closed": int, "phase": int, "name": str, "unmet": [str], "carried": int},
    example="--next Analyse",
    writes=True,
)
def close_phase(project: Project, next: str | None = None) -> Reply:
    """Open tasks carry on. Unmet criteria are named, and do not stop the close."""

    def decide(tx: Transaction) -> Json:
        closing = phases.phase(tx.state)
        unmet = [item.text for item in phases.items(tx.state, "criterion") if not item.met]
        planned = project_type(project.workspace.header.type, project.say).phases[closing.number :]
        name = tx.admit("the name", next or (planned[0] if planned else ""), MAX_TITLE)
        tx.mark(kinds.PHASE_CLOSED, closing.name, str(closing.number))
        tx.mark(kinds.PHASE_OPENED, name, str(closing.number + 1))
        carried = tx.state.open_task_count()
        return {"closed": closing.number, "phase": tx.phase, "name": name, "unmet": unmet, "carried": carried}

    closed, say, workspace = write(project, decide), project.say, project.workspace
    source = project.read(lambda state: phases.closing_file(state, closed["closed"]))
    archive = workspace.shown(source) if source.startswith(workspace.name("experiments")) else None
    opened = Phase(closed["phase"], closed["name"]).line(say)
    lines = [
        say("Closed phase {number}", number=closed["closed"]) + (f" → {archive}" if archive else ""),
        *(say("Not met") + say(": ") + clip(text, LINE_LENGTH) for text in closed["unmet"]),
        say("Opened {phase}; open tasks carried on: {count}", phase=opened, count=closed["carried"]),
        say("Slides") + say(": ") + f"{project.context.program} deck --phase {closed['closed']}",
    ]
    return Reply({"archive": archive, **closed}, "\n".join(lines))
