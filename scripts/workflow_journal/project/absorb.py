"""One edited projection, as marks."""

from __future__ import annotations

from itertools import count

from ..encoding import decode_text
from ..errors import BadInput
from ..journal.entry import derived_id
from ..state import overview, tasks
from ..views.projections import render
from ..views.seal import is_untouched, read_seal
from . import items
from . import tasks as task_marks
from .batch import Batch
from .hand_edits import Touched
from .refresh import page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..views.edits import Edit

MAX_PROJECTION_BYTES = 16 << 20


def absorb(batch: Batch, projection: Touched) -> None:
    if len(projection.content) > MAX_PROJECTION_BYTES:
        raise BadInput("too-long", f"it is over {MAX_PROJECTION_BYTES >> 20} MB", "")
    text = decode_text(projection.content, projection.name)
    if not text.strip() or is_untouched(text):
        return
    from ..views.edits import EditReader

    seal = read_seal(text)
    foreign = seal is None
    if seal is None:
        ours = read_seal(render(projection.name, batch.state, page(batch.project, batch.state)).decode())
        assert ours
        seal = ours._replace(counters=[0])
    reader = EditReader(batch.state, projection.name, seal, foreign)
    for edit in list(dict.fromkeys(reader.edits(text))):
        if id := _unused_id(batch, edit, min(seal.counters)):
            batch.next_id = id
            try:
                _apply(batch, edit, id)
            except BadInput as error:
                reader.unreadable.append((edit.text, error.cause))
            finally:
                batch.next_id = None
    for found, reason in reader.unreadable:
        projection.unreadable.append((text.count("\n", 0, max(0, text.find(found))) + 1, reason))


def _unused_id(batch: Batch, edit: Edit, rendered_at: int) -> str | None:
    """None if this very edit is in the journal. The same words typed into a later rendering are a new edit."""
    for repeat in count():
        id = derived_id(*edit, batch.phase if edit.kind.startswith("criterion") else 0, repeat)
        recorded_at = batch.state.value("SELECT max(counter) FROM copies WHERE id = ?", id)
        if recorded_at is None:
            return None if any(entry.id == id for entry in batch.entries) else id
        if recorded_at > rendered_at:
            break
    return None


def _apply(batch: Batch, edit: Edit, id: str) -> None:
    kind, _, change = edit.kind.partition(".")
    if edit.kind == "task.new":
        task_marks.add(batch, edit.text)
        batch.next_id = derived_id(id, edit.status)
        task_marks.move(batch, id, edit.status)
    elif edit.kind == "task.status":
        task_marks.move(batch, edit.task, edit.status)
    elif edit.kind == "task.edited":
        title, criticality = task_marks.split_sign(edit.text)
        criticality = criticality or ("none" if tasks.task(batch.state, edit.task)["criticality"] else None)
        task_marks.edit(batch, edit.task, title or None, criticality=criticality)
    elif edit.kind == "phase.named":
        if edit.text != overview.phase(batch.state)["name"]:
            batch.mark(edit.kind, edit.text, str(batch.phase))
    elif kind == "model":
        batch.mark(edit.kind, "" if edit.text in ("null", "~") else edit.text)
    elif change == "set":
        items.put(batch, kind, edit.text)
    elif item := next((item for item in overview.items(batch.state, kind) if item.text == edit.text), None):
        batch.mark(edit.kind, item.text, links={"item": item.id})
