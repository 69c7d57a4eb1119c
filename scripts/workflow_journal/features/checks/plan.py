"""Which checks a change calls for, and why."""

from __future__ import annotations

from collections.abc import Sequence

from ...core.records import Json, Record
from ...core.text import Message, clip
from ...store.cache import State
from ...store.project import Project
from ...workspace.globs import matches
from .baseline import OWED, Baseline, baseline
from .declared import Declared
from .kinds import is_high_risk, reasons_for
from .receipts import Receipts
from .running import why_not
from .trees import Files, Tree, differing

_SECONDS_ALLOWED = {"edit": 15, "commit": 60, "release": float("inf")}


class Plan(Record):
    tree: Tree
    files: Files  # Of that tree, without what commands generate.
    base: Baseline
    changed: list[str]
    run: list[Json]  # Each of these three has `command` and `why`.
    reused: list[Json]
    deferred: list[Json]
    gaps: list[Json]
    owed: set[str]  # Checks that are called for, and are put off or may not run.


def make_plan(project: Project, state: State, profile: str, asked: Sequence[str]) -> Plan:
    receipts = Receipts(project, state)
    commands, base = list(receipts.commands.values()), baseline(project, state, profile)
    files = receipts.tree.without_outputs(commands)
    changed = [path for path in differing(base.files, files) if path in files or path not in receipts.tree.files]
    # What calls for checks: each changed path with its reasons, and each reason given outright.
    causes = {path: reasons_for(path) for path in changed} | {f"--reason {reason}": [reason] for reason in asked}
    plan = Plan(receipts.tree, files, base, changed, [], [], [], [], set())
    uncovered = {cause: "" for cause in causes if causes[cause]}
    for command in filter(lambda command: command.is_check, commands):
        calling = [cause for cause, reasons in causes.items() if _calls_for(command, cause, reasons)]
        latest = receipts.latest(command.name)
        own_sake = _for_its_own_sake(command, profile, base, latest, anything_changed=bool(causes))
        why = "; ".join(
            filter(None, (_because_of(calling), own_sake if not calling or "declaration" in own_sake else ""))
        )
        if not why:
            continue
        if obstacle := _obstacle(project, state, command):
            plan.owed.add(command.name)
            uncovered |= {cause: obstacle for cause in calling if cause in uncovered}
            plan.gaps.extend([] if calling else [_gap(command.name, [], obstacle)])
            continue
        uncovered = {cause: note for cause, note in uncovered.items() if cause not in calling}
        risks = sorted({reason for cause in calling for reason in causes[cause] if is_high_risk(reason)})
        step = {"command": command.name, "why": why + (f"; high risk: {', '.join(risks)}" if risks else "")}
        failing = latest is not None and latest["verdict"] == "FAIL" and not latest["stale"]
        in_full = bool(risks) or profile == "release" or failing
        if not in_full and latest and (latest["verdict"], latest["stale"]) == ("PASS", False):
            plan.reused.append({**step, "receipt": latest["ref"]})
        elif not in_full and command.get("cost").get("expected_seconds", 0) > _SECONDS_ALLOWED[profile]:
            plan.deferred.append(step)
            plan.owed.add(command.name)
        else:
            plan.run.append(step)
    plan.gaps.extend(
        _gap(cause, causes[cause], obstacle or "no check covers it") for cause, obstacle in uncovered.items()
    )
    plan.gaps.sort(key=lambda gap: not gap["high_risk"])
    return plan


def _calls_for(command: Declared, cause: str, reasons: list[str]) -> bool:
    wanted = {reason.removesuffix("_change") for reason in command.get("required_after")}
    by_reason = not wanted.isdisjoint(reason.removesuffix("_change") for reason in reasons)
    return by_reason or (not cause.startswith("--reason ") and matches(cause, command.get("paths")))


def _because_of(calling: list[str]) -> str:
    more = f" and {len(calling) - 3} more" if len(calling) > 3 else ""
    return f"called for by {clip(', '.join(calling[:3]), 200)}{more}" if calling else ""


def _for_its_own_sake(
    command: Declared, profile: str, base: Baseline, latest: Json | None, anything_changed: bool
) -> str:
    failed, then = latest is not None and latest["verdict"] == "FAIL", (base.commands or {}).get(command.name)
    if failed and latest and latest["command_digest"] != command.digest:
        return "its declaration changed after it failed"
    if profile == "release":
        return "a release runs every check"
    if base.commands is None and not anything_changed:
        return "nothing has been verified yet"
    if then == OWED:
        return "it was called for earlier, and has not passed since"
    if base.commands is not None and then != command.digest:
        return "its declaration is new or changed"
    if failed:
        return "its last run failed"
    return "its files changed since it passed" if latest and latest["stale"] and command.get("paths") else ""


def _obstacle(project: Project, state: State, command: Declared) -> str:
    if refused := why_not(project, state, command):
        return Message("`{name}` may not run: {refused}", name=command.name, refused=refused[0])
    needs_input = any(spec.get("required") and "value" not in spec for spec in command.get("inputs").values())
    return Message("`{name}` needs an input", name=command.name) if needs_input else ""


def _gap(path: str, reasons: list[str], why: str) -> Json:
    return {"path": path, "reasons": reasons, "why": why, "high_risk": any(map(is_high_risk, reasons))}
