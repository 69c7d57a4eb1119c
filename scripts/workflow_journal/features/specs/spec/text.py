"""Requirements, changes and skipped text, as JSON and for a reader."""

from __future__ import annotations

from collections import Counter, defaultdict

from ....core.language import Language
from ....core.records import Json
from ....store.project import Project
from ..model import BINDING, Requirement, Skipped, criteria_of
from .changes import Change, Comparison

_TEXT_BYTES, _LOSSES, _LINES, _GROUPS = 140, 20, 12, 12


def shortened(text: str) -> str:
    start = text.encode()[:_TEXT_BYTES].decode(errors="ignore")
    return text if start == text else start.rstrip() + "…"


def requirement_json(one: Requirement) -> Json:
    names = ("id", "text", "priority", "type", "file", "line")
    return {**{name: getattr(one, name) for name in names}, "criteria": criteria_of(one)}


def change_json(change: Change) -> Json:
    before = change.before if change.kind != "removed" else None
    told = {"change": change.kind, "loss": change.loss, "before": before and requirement_json(before)}
    return requirement_json(change.subject) | told


def change_text(change: Json, say: Language) -> str:
    before, kind = change["before"] or change, _kinds(say)[change["change"]]
    rank = change["priority"] if change["type"] in BINDING else change["type"]
    loss = f" ({change['loss']})" if change["change"] == "softened" else ""
    lines = [f"{kind}{loss} {change['id']} [{rank}] {change['file']}:{change['line']} {shortened(change['text'])}"]
    was = [shortened(before[name]) for name in ("id", "priority", "file", "text") if before[name] != change[name]]
    was += [shortened(text) for text in before["criteria"] if text not in change["criteria"]][:3]
    if was:
        lines.append("  " + say("was: {what}", what=" · ".join(was)))
    refs = [*change.get("tasks", ()), *change.get("receipts", ()), *(f"#{ref}" for ref in change.get("events", ()))]
    if refs:
        lines.append("  " + say("affects: {refs}", refs=", ".join(refs)))
    return "\n".join(lines)


def tally_text(changes: list[Change], say: Language) -> str:
    counts = Counter(change.kind for change in changes)
    return say(", ").join(f"{count} {_kinds(say)[kind]}" for kind, count in counts.items()) or say("no changes")


def losses_text(project: Project, comparison: Comparison) -> str:
    losses = comparison.losses
    lines = [f"  {one.id} ({loss}) {one.file}:{one.line} {shortened(one.text)}" for _, one, _, loss in losses[:_LOSSES]]
    more = project.say("… and {count} more; `workflow spec diff --all` lists them", count=len(losses) - _LOSSES)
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
