"""What a person meant by editing a projection."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..journal.escapes import shown, unescape
from ..records import Record
from ..state import overview, tasks
from ..state.cache import State
from ..state.fold import tasks_called
from .seal import Seal
from .sheet import Section, header_value, sections
from .todo import ListLine, read_list_line

ITEM_KINDS = ("rule", "blocker", "question", "note", "criterion")
_TASK_REF = r"(?i)T\d{1,9}(?:-[a-z0-9]{4})?(?=\s)"

# What version 0.3 leaves in a new workspace: hints in italics, and two blockers that ask to fill them in.
_TEMPLATE_TEXT = r"\*[（(].*[）)]\*|\*…\*|尚無。?|使用者\w\w `(PROJECT_STATE|TASKS)\.md` 的 (Goal|Phase 1 待辦)"


class Edit(Record):
    """`kind` is that of a mark, or `task.new` for a new line in any `status`."""

    kind: str
    text: str = ""
    task: str = ""
    status: str = ""


class EditReader:
    """Only a difference from the seal is an edit, so an old copy or a deleted line changes nothing.

    A `foreign` file has no seal of its own and is mostly template, so only its lists and goal are read.
    """

    def __init__(self, state: State, name: str, seal: Seal, foreign: bool) -> None:
        self._state, self._seal, self._foreign = state, seal, foreign
        self._takes_tasks = name == "TASKS.md" or not foreign
        self.unreadable: list[tuple[str, str]] = []  # A line, and what is wrong with it.

    def edits(self, text: str) -> Iterator[Edit]:
        for section in sections(text):
            if section.in_header:
                yield from self._header(section)
            elif section.topic == "goal" and not (self._foreign and self._takes_tasks):
                yield from self._goal(section)
            else:
                yield from self._section(section)

    def _is_new(self, line: str) -> bool:
        return not self._seal.covers(line) and not re.fullmatch(_TEMPLATE_TEXT, line.strip("> \t"))

    def _header(self, section: Section) -> Iterator[Edit]:
        if all(map(self._seal.covers, section.lines)):
            return
        kind = {"next_model_suggested": "model.pinned", "current_phase_name": "phase.named"}.get(section.topic)
        if section.topic == "model_in_use" and not self._foreign:
            kind = "model.used"
        if not kind and section.topic != "blockers":
            yield from self._note(section.lines)
            return
        try:
            value = header_value(section)
        except (ValueError, ImportError) as error:
            reason = "needs `pip install pyyaml`" if isinstance(error, ImportError) else "is not valid YAML"
            self.unreadable.append((section.lines[0], f"`{section.topic}` {reason}"))
            return
        values = [_plain_value(one) for one in (value if isinstance(value, list) else [value]) if one]
        yield from [Edit(kind, " ".join(values))] if kind else self._blockers(values)

    def _blockers(self, listed: list[str]) -> Iterator[Edit]:
        yield from (Edit("blocker.set", text) for text in listed if self._is_new(f"- [ ] {shown(text)}"))
        for text in () if self._foreign else overview.texts(self._state, "blocker"):
            if text not in listed and self._seal.covers(f"- [ ] {shown(text)}"):
                yield Edit("blocker.cleared", text)

    def _goal(self, section: Section) -> Iterator[Edit]:
        if any(map(self._is_new, section.lines)):
            lines = (line.strip().removeprefix(">").strip() for line in section.lines)
            if goal := " ".join(line for line in lines if line and not re.fullmatch(_TEMPLATE_TEXT, line)):
                yield Edit("goal.set", unescape(goal))

    def _section(self, section: Section) -> Iterator[Edit]:
        untouched = {
            ref[0] for line in section.lines if self._seal.covers(line) and (ref := re.search(_TASK_REF, line))
        }
        prose = [section.heading] if section.heading and self._is_new(section.heading) else []
        for line in filter(self._is_new, section.lines):
            listed = read_list_line(line)
            if listed and not self._is_new(listed.text):
                continue
            if listed and section.topic in ITEM_KINDS:
                yield from self._item(section.topic, listed)
            elif listed and self._takes_tasks and (listed.status or (section.topic and not self._foreign)):
                yield from self._task(section.topic, listed, untouched)
            else:
                prose.append(line)
        yield from self._note(prose)

    def _note(self, lines: list[str]) -> Iterator[Edit]:
        if lines and not self._foreign:
            yield Edit("note.set", "\n".join(lines).strip())

    def _rendered_status(self, text: str) -> str | None:
        """The box that this wording had, if we rendered it."""
        boxes = {"[ ] ": "todo", "[x] ": "done", "[-] ": "dropped", "": "todo"}
        return next((status for box, status in boxes.items() if self._seal.covers(f"- {box}{shown(text)}")), None)

    def _item(self, kind: str, line: ListLine) -> Iterator[Edit]:
        ticked, before = line.status in ("done", "dropped"), self._rendered_status(line.text)
        text = next((text for text in overview.texts(self._state, kind) if shown(text) == shown(line.text)), line.text)
        if not before or (before == "done" and not ticked):
            yield Edit(f"{kind}.set", text)
        if ticked and before != "done":
            yield Edit("criterion.met" if kind == "criterion" and line.status == "done" else f"{kind}.cleared", text)

    def _task(self, topic: str, line: ListLine, untouched: set[str]) -> Iterator[Edit]:
        ref = re.match(_TASK_REF, line.text)
        wording = re.sub(r" _\([^()]*\)_$", "", line.text[ref.end() :].strip()) if ref else line.text
        before = self._rendered_status(line.text)
        id = self._task_meant(ref[0], wording) if ref and (before or ref[0] not in untouched) else None
        status = line.status or "todo"
        if id is None:
            status = "doing" if (topic, status) == ("doing", "todo") else status
            yield Edit("task.new", wording if ref and ref[0] in untouched else line.text, status=status)
            return
        if not before and not self._foreign:
            yield Edit("task.edited", wording, id)
        before = before or (topic if topic in ("done", "dropped") else "todo")
        if status != before and not (self._foreign and status == "todo"):
            yield Edit("task.status", task=id, status=status)

    def _task_meant(self, ref: str, wording: str) -> str | None:
        """The task that had this reference when the file was rendered. A merge may since have given it a twin."""
        ids = tasks_called(self._state, ref.lower().removeprefix("t"))
        added = "SELECT counter <= ? FROM tasks WHERE id = ?"
        ids = [id for id in ids if self._foreign or self._state.value(added, max(self._seal.counters), id)]
        if len(ids) > 1 or self._foreign:
            ids = [id for id in ids if wording.endswith(unescape(shown(tasks.task(self._state, id)["title"])))]
        return ids[0] if len(ids) == 1 else None


def _plain_value(value: object) -> str:
    """YAML reads `- wait: for keys` as a mapping, where a person meant a sentence."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {item}" for key, item in value.items())
    return str(value).strip()
