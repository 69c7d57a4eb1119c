"""Requirements, changes and skipped text, as JSON and for a reader."""

from __future__ import annotations

from collections import Counter, defaultdict

from ....commands.reply import Shape
from ....core.records import Record
from ....core.text import Language
from ....store.project import Project
from ..model import BINDING, PRIORITIES, Requirement, Skipped, criteria_of
from .changes import KINDS, Change, Comparison

_TEXT_BYTES, _LOSSES, _LINES, _GROUPS = 140, 20, 12, 12


class ShownRequirement(Record):
    id: str
    text: str
    priority: str
    type: str
    file: str
    line: int
    criteria: list[str]


class ShownChange(Record):
    """A requirement's fields, how it changed, and the references of what that affects."""

    id: str
    text: str
    priority: str
    type: str
    file: str
    line: int
    criteria: list[str]
    change: str
    loss: str
    before: ShownRequirement | None
    tasks: list[str]
    receipts: list[str]
    events: list[str]


_TYPES = {*BINDING, "non-goal", "assumption", "open-decision"}
REQUIREMENT = Shape(ShownRequirement, "requirement", {"priority": {*PRIORITIES}, "type": _TYPES})
CHANGE = Shape(
    REQUIREMENT,
    more={
        "change": {*KINDS},
        "loss": str,
        "before": (REQUIREMENT, None),
        **{name: [str] for name in ("tasks", "receipts", "events")},
    },
)


def shortened(text: str) -> str:
    start = text.encode()[:_TEXT_BYTES].decode(errors="ignore")
    return text if start == text else start.rstrip() + "…"


def shown_requirement(one: Requirement) -> ShownRequirement:
    return ShownRequirement(one.id, one.text, one.priority, one.type, one.file, one.line, criteria_of(one))


def shown_change(change: Change) -> ShownChange:
    before = shown_requirement(change.before) if change.before and change.kind != "removed" else None
    return ShownChange(*shown_requirement(change.subject), change.kind, change.loss, before, [], [], [])


def change_text(change: ShownChange, say: Language) -> str:
    before, kind = change.before or change, _kinds(say)[change.change]
    rank = change.priority if change.type in BINDING else change.type
    loss = f" ({change.loss})" if change.change == "softened" else ""
    lines = [f"{kind}{loss} {change.id} [{rank}] {change.file}:{change.line} {shortened(change.text)}"]
    pairs = ((getattr(before, name), getattr(change, name)) for name in ("id", "priority", "file", "text"))
    was = [shortened(old) for old, new in pairs if old != new]
    was += [shortened(text) for text in before.criteria if text not in change.criteria][:3]
    if was:
        lines.append("  " + say("was: {what}", what=" · ".join(was)))
    refs = [*change.tasks, *change.receipts, *(f"#{ref}" for ref in change.events)]
    if refs:
        lines.append("  " + say("affects: {refs}", refs=", ".join(refs)))
    return "\n".join(lines)


def tally_text(changes: list[Change], say: Language) -> str:
    counts = Counter(change.kind for change in changes)
    return say(", ").join(f"{count} {_kinds(say)[kind]}" for kind, count in counts.items()) or say("no changes")


def losses_text(project: Project, comparison: Comparison) -> str:
    losses = comparison.losses
    lines = [f"  {one.id} ({loss}) {one.file}:{one.line} {shortened(one.text)}" for _, one, _, loss in losses[:_LOSSES]]
    more = project.tell("… and {count} more; `workflow spec diff --all` lists them", count=len(losses) - _LOSSES)
    return "\n".join([*lines, f"  {more}"] if losses[_LOSSES:] else lines)


def skipped_lines(skipped: list[Skipped], say: Language, *, everything: bool) -> list[str]:
    reasons = {
        "prose": say("text that asks nothing"),
        "background": say("background"),
        "code": say("code"),
        "html": "HTML",
        "open-fence": say("a fence or comment that is never closed"),
        "broken-table": say("a table whose header does not fit it"),
        "non-goal": say("non-goals"),
        "assumption": say("assumptions"),
        "open-decision": say("open questions"),
        "loose-criterion": say("criteria that name no requirement"),
        "stray-criterion": say("criteria for an unknown id"),
        "unknown-priority": say("unknown priorities (write must, should or may)"),
    }
    if everything:
        told = ((f"{one.file}:{one.line} {shortened(one.text)}", one.reason) for one in skipped)
        return [say("skipped {reason}: {where}", reason=reasons[reason], where=where) for where, reason in told]
    groups: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for one in skipped:
        value = f' "{one.text[:20]}"' if one.reason == "unknown-priority" else ""
        groups[one.file, one.reason][f"{one.line}{value}"] = None
    lines = []
    for (file, reason), numbers in groups.items():
        where = f"{file}:{', '.join([*numbers][:_LINES])}" + (" …" if len(numbers) > _LINES else "")
        lines.append(say("skipped {reason}: {where}", reason=reasons[reason], where=where))
    more = say("… {count} more left out; add --all", count=len(lines) - _GROUPS)
    return [*lines[:_GROUPS], more] if lines[_GROUPS:] else lines


def _kinds(say: Language) -> dict[str, str]:
    return {
        "added": say("added"),
        "removed": say("removed"),
        "changed": say("changed"),
        "softened": say("softened"),
        "renamed": say("renamed"),
        "moved": say("moved"),
    }
