"""The four files that show the state. Each is bounded, so that a write costs the same in any journal."""

from __future__ import annotations

import json
import os
from binascii import b2a_base64, crc32
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import repeat

from ..core.files import keep_copy, replace, signature
from ..core.masking import mask_bytes
from ..core.records import Json
from ..core.text import Language, Message, minute
from ..events import model as events
from ..journal.markup import LINTER_OFF, shown, unstyled
from ..phases import model as phases
from ..store.cache import Rendered, State
from ..store.index import REFS_PER_TOPIC
from ..store.project import EditedFile, Project
from ..tasks import model as tasks
from ..tasks.model import Task, suggestion, task_detail, task_line
from ..workspace.layout import CHECKSUMS_OPENING, PROJECTION_NAMES

OPEN_TASKS, DONE_TASKS, ITEMS, PHASES, TOPICS = 200, 10, 50, 30, 2500
BOXES = {"doing": "[ ]", "todo": "[ ]", "done": "[x]", "dropped": "[-]"}
HEADINGS = {
    "goal": "Goal",
    "rule": "Standing rules",
    "blocker": "Blockers",
    "question": "Open questions",
    "note": "Notes",
    "criterion": "Acceptance criteria",
    "doing": "In progress",
    "todo": "To do",
    "done": "Done",
    "dropped": "Dropped",
}

DIGEST_BYTES = 4


class Page:
    """What the projections of one moment share, each part worked out once."""

    def __init__(self, project: Project, state: State) -> None:
        self.project_name, self.say, self.phase = project.workspace.header.project, project.say, phases.phase(state)
        self._settings, self._state = project.settings, state

    @cached_property
    def suggested_model(self) -> str | None:
        return suggested.model if (suggested := suggestion(self._settings, self._state)) else None

    @cached_property
    def latest_events(self) -> list[str]:
        return _latest_events(self._state, self.say)

    @cached_property
    def phase_list(self) -> list[str]:
        return _phases(self._state, self.say)


def refresh(
    project: Project, state: State, taken_in: list[EditedFile], names: Sequence[str] = PROJECTION_NAMES
) -> None:
    """Replace the projections that a write has changed. `taken_in` are those whose hand edits it has recorded."""
    state.set_local("unrendered", False)
    rendered, edited, page = state.rendered(), {file.name: file for file in taken_in}, Page(project, state)
    basis = f"{project.workspace.header} {page.phase}"
    for name in names:
        path, seen, last = project.workspace.path(name), edited.get(name), rendered.get(name, Rendered())
        now = signature(path)
        if os.path.islink(path):  # Someone else's repository must not make us overwrite a file outside it.
            os.remove(path)
            project.notify(Message("{name} was a link, and is a file again; what it led to is unchanged", name=name))
            now, seen = "", None
        elif now and now != (seen or last).signature:
            continue  # Someone saved it during this write. The next one takes their edit in.
        is_intact = bool(now) and now == last.signature
        if name == "TASKS.md" and is_intact and basis == last.basis:
            continue  # It shows no event, and no mark has been folded since.
        content = render(name, state, page)
        crc = crc32(content)
        is_as_wanted = seen.content.replace(b"\r\n", b"\n") == content if seen else is_intact and crc == last.crc
        try:
            if seen and (seen.unreadable or seen.is_foreign):
                _keep_original(project, seen)
            if not is_as_wanted:
                replace(path, content, durable=False)
        except OSError as error:
            project.notify(Message("saved, but {name} has to wait for the next write: {error}", name=name, error=error))
            continue
        state.note_rendered(name, Rendered(signature(path), crc, basis))


def _keep_original(project: Project, projection: EditedFile) -> None:
    content = projection.content
    if project.masks_secrets:
        content = mask_bytes(content)
    # Another branch may keep one too, and two files of one name would conflict.
    name = projection.name.replace(".", f".{crc32(content):08x}.") if project.workspace.parts() else projection.name
    copy = keep_copy(project.workspace.path(f"experiments/originals/{name}"), content)
    project.notify(
        Message("kept the earlier {name} as {copy}", name=projection.name, copy=project.workspace.shown(copy))
    )


def render(name: str, state: State, page: Page) -> bytes:
    text = "\n".join([*PROJECTIONS[name](state, page), "", LINTER_OFF, ""])
    return with_checksums(text, int(state.fact("marks") or 0))


def checkpoint_header(state: State, page: Page) -> Json:
    phase = page.phase
    return {
        "updated": last.time if (last := state.last_entry()) else None,
        "current_phase": phase.number,
        "current_phase_name": phase.name,
        "last_event": state.last_number("events"),
        "model_in_use": events.model_in_use(state),
        "next_model_suggested": page.suggested_model,
        "blockers": phases.texts(state, "blocker", ITEMS),
    }


def _checkpoint(state: State, page: Page) -> list[str]:
    say, phase, header = page.say, page.phase, checkpoint_header(state, page)
    now = [phase.line(say), *map(task_line, tasks.with_status(state, "doing", DONE_TASKS))]
    return [
        "---",
        *(f"{key}: {_yaml(value)}" for key, value in header.items()),
        "---",
        "",
        _title("CHECKPOINT", page),
        *_section(say("Now"), _bullets(now)),
        *_items(state, say, "blocker", box="[ ] "),
        *_section(say("Next"), _bullets(map(task_line, tasks.ready(state, 3)))),
        *page.latest_events,
    ]


def _tasks(state: State, page: Page) -> list[str]:
    say = page.say
    lines = [
        _title("TASKS", page),
        "",
        "> " + say("Tick, reword or add `- [ ]` lines here. The next write records them in the journal."),
        "",
        shown(page.phase.line(say)),
        *_items(state, say, "criterion", box="[ ] "),
    ]
    for status, box in BOXES.items():
        limit = OPEN_TASKS if status in tasks.OPEN else DONE_TASKS
        rows = [f"- {box} {_task_text(task, say)}" for task in tasks.with_status(state, status, limit)]
        if len(rows) == limit and (more := tasks.count(state, status) - limit):
            rows += _more(say, more, "task list --all")
        if rows or status == "todo":
            lines += _section(say(HEADINGS[status]), rows)
    return lines


def _project_state(state: State, page: Page) -> list[str]:
    say = page.say
    goal = shown(phases.goal(state)) or f"*({say('Write the goal here, in one sentence.')})*"
    return [
        _title("PROJECT STATE", page),
        *_section(say("Goal"), [f"> {goal}"]),
        *_items(state, say, "rule"),
        *page.phase_list,
        *page.latest_events,
        *_items(state, say, "question", box="[ ] "),
        *_items(state, say, "note"),
    ]


def _index(state: State, page: Page) -> list[str]:
    say = page.say
    return [
        _title("INDEX", page),
        "",
        "> " + say("A count, then the newest {count} events. Struck ones no longer hold.", count=REFS_PER_TOPIC),
        *_section(say("Tags → events"), _topics(state, say, "tag", "- #%s (%d) → %s", "events --tag TAG")),
        *_section(say("Files → events"), _topics(state, say, "file", "- `%s` (%d) → %s", "why FILE")),
        *page.phase_list,
    ]


PROJECTIONS: dict[str, Callable[[State, Page], list[str]]] = {
    "CHECKPOINT.md": _checkpoint,
    "TASKS.md": _tasks,
    "PROJECT_STATE.md": _project_state,
    "INDEX.md": _index,
}


def _title(name: str, page: Page) -> str:
    return f"# {name} — {shown(page.project_name)}"


def _section(heading: str, lines: list[str]) -> list[str]:
    return ["", f"## {heading}", *([""] if lines else []), *lines]


def _bullets(texts: Iterable[str]) -> list[str]:
    return [f"- {shown(text)}" for text in texts]


def _more(say: Language, count: int, command: str) -> list[str]:
    return ["", say("… and {count} more: `{command}`", count=count, command=f"workflow {command}")]


def _task_text(task: Task, say: Language) -> str:
    detail = task_detail(task, say)
    return shown(task_line(task, len(task.title)) + (f" _({detail})_" if detail else ""))


def _items(state: State, say: Language, kind: str, box: str = "") -> list[str]:
    items = phases.items(state, kind, ITEMS + 1)
    rows = [f"- {'[x] ' if item.met else box}{shown(item.text)}" for item in items[-ITEMS:]]
    if len(items) > ITEMS:
        rows += _more(say, len(phases.items(state, kind)) - ITEMS, f"{kind} --all")
    return _section(say(HEADINGS[kind]), rows)


def _latest_events(state: State, say: Language) -> list[str]:
    latest = [events.event(state, n) for n in reversed(events.latest_in_force(state, 3))]
    lines = (" — ".join(filter(None, (event.line(), minute(event.time)))) for event in latest)
    return _section(say("Latest events"), _bullets(lines))


def _phases(state: State, say: Language) -> list[str]:
    current, lines = state.current_phase(), []
    for number in range(max(1, current - PHASES + 1), current + 1):
        span = phases.event_span(state, number)
        details = ["–".join(f"#{end}" for end in dict.fromkeys(span))] if span else []
        details += [say("open")] if number == current else []
        lines.append(" · ".join([phases.phase(state, number).line(say), *details]))
    return _section(say("Phases"), _bullets(lines))


def _topics(state: State, say: Language, kind: str, line: str, command: str) -> list[str]:
    lines, more = events.topic_lines(state, kind, line, TOPICS)
    return [lines, *(_more(say, more, command) if more else [])] if lines else []


def _yaml(value: object) -> str:
    """JSON is YAML, once the characters that YAML forbids or folds are escaped."""
    text = json.dumps(value, ensure_ascii=False).replace("<!--", "\\u003c!--")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in text)


def with_checksums(text: str, counter: int) -> bytes:
    """A digest of each line, and of how a formatter might leave it. It leaves INDEX's many file names."""
    content = text.encode()
    lines = content.split(b"\n")
    prose = b"\n".join([line for line in lines if line[:3] != b"- `" or b"` (" not in line]).decode()
    if (bare := unstyled(prose)) != prose:
        lines += [new.encode() for old, new in zip(prose.split("\n"), bare.split("\n"), strict=False) if new != old]
    digests = b"".join(map(int.to_bytes, map(crc32, filter(None, lines)), repeat(DIGEST_BYTES)))
    return b"%b\n%b%d %b -->\n" % (content, CHECKSUMS_OPENING.encode(), counter, b2a_base64(digests, newline=False))
