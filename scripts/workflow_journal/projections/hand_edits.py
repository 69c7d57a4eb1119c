"""Edits to the projections become marks: for good in a write, and for the moment in a read."""

from __future__ import annotations

from itertools import count

from ..core.encoding import decode_text
from ..core.errors import BadInput, WorkflowError
from ..journal.entry import derived_id
from ..phases import items
from ..phases import model as overview
from ..store.project import EditedFile
from ..store.transaction import Transaction
from ..tasks import model as tasks
from ..tasks import rules as task_marks
from .checksums import is_untouched, read_checksums
from .pages import page, render

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..store.transaction import Transaction
    from .edits import Edit


MAX_PROJECTION_BYTES = 16 << 20


def absorb_hand_edits(tx: Transaction, touched: list[EditedFile]) -> None:
    for projection in touched:
        try:
            absorb(tx, projection)
        except (WorkflowError, ImportError) as error:
            reason = error.cause if isinstance(error, WorkflowError) else "its encoding needs charset-normalizer"
            projection.unreadable.append((1, reason))
        for line, reason in projection.unreadable:
            tx.project.notify(f"{projection.name}:{line}: this edit was not taken in: {reason}")


def absorb(tx: Transaction, projection: EditedFile) -> None:
    if len(projection.content) > MAX_PROJECTION_BYTES:
        raise BadInput("too-long", f"it is over {MAX_PROJECTION_BYTES >> 20} MB", "")
    text = decode_text(projection.content, projection.name)
    if not text.strip() or is_untouched(text):
        return
    from .edits import EditReader

    seal = read_checksums(text)
    foreign = seal is None
    if seal is None:
        ours = read_checksums(render(projection.name, tx.state, page(tx.project, tx.state)).decode())
        assert ours
        seal = ours._replace(counters=[0])
    reader = EditReader(tx.state, projection.name, seal, foreign)
    for edit in list(dict.fromkeys(reader.edits(text))):
        if id := _unused_id(tx, edit, min(seal.counters)):
            tx.next_id = id
            try:
                _apply(tx, edit, id)
            except BadInput as error:
                reader.unreadable.append((edit.text, error.cause))
            finally:
                tx.next_id = None
    for found, reason in reader.unreadable:
        projection.unreadable.append((text.count("\n", 0, max(0, text.find(found))) + 1, reason))


def _unused_id(tx: Transaction, edit: Edit, rendered_at: int) -> str | None:
    """None if this very edit is in the journal. The same words typed into a later rendering are a new edit."""
    for repeat in count():
        id = derived_id(*edit, tx.phase if edit.kind.startswith("criterion") else 0, repeat)
        recorded_at = tx.state.value("SELECT max(counter) FROM copies WHERE id = ?", id)
        if recorded_at is None:
            return None if any(entry.id == id for entry in tx.entries) else id
        if recorded_at > rendered_at:
            break
    return None


def _apply(tx: Transaction, edit: Edit, id: str) -> None:
    kind, _, change = edit.kind.partition(".")
    if edit.kind == "task.new":
        task_marks.add(tx, edit.text)
        tx.next_id = derived_id(id, edit.status)
        task_marks.move(tx, id, edit.status)
    elif edit.kind == "task.status":
        task_marks.move(tx, edit.task, edit.status)
    elif edit.kind == "task.edited":
        title, criticality = task_marks.split_sign(edit.text)
        criticality = criticality or ("none" if tasks.task(tx.state, edit.task)["criticality"] else None)
        task_marks.edit(tx, edit.task, title or None, criticality=criticality)
    elif edit.kind == "phase.named":
        if edit.text != overview.phase(tx.state)["name"]:
            tx.mark(edit.kind, edit.text, str(tx.phase))
    elif kind == "model":
        tx.mark(edit.kind, "" if edit.text in ("null", "~") else edit.text)
    elif change == "set":
        items.put(tx, kind, edit.text)
    elif item := next((item for item in overview.items(tx.state, kind) if item.text == edit.text), None):
        tx.mark(edit.kind, item.text, links={"item": item.id})
