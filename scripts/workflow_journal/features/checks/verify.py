"""`verify`: choose the checks that a change calls for, run them, and say exactly what that shows."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ...core.errors import Problem
from ...core.records import Json, Record
from ...core.text import Message, clip
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...store.write import write
from ...workspace.globs import matches
from . import process
from . import running as locks
from .baseline import OWED, PROFILES, Baseline, baseline, keep_baseline, shortcuts_since
from .declared import Declared, declaration_problems, declared_commands
from .permissions import why_not
from .process import invocation
from .reasons import is_high_risk, reasons_for
from .receipts import Receipt, Receipts
from .running import Run, perform, record
from .trees import Files, Tree, current_tree, differing, digest_of

_SECONDS_ALLOWED = {"edit": 15, "commit": 60, "release": float("inf")}

_MOST_AT_ONCE = 4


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
        failing = latest is not None and latest.verdict == "FAIL" and not latest.stale
        in_full = bool(risks) or profile == "release" or failing
        if not in_full and latest and (latest.verdict, latest.stale) == ("PASS", False):
            plan.reused.append({**step, "receipt": latest.ref})
        elif not in_full and command.cost.get("expected_seconds", 0) > _SECONDS_ALLOWED[profile]:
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
    wanted = {reason.removesuffix("_change") for reason in command.required_after}
    by_reason = not wanted.isdisjoint(reason.removesuffix("_change") for reason in reasons)
    return by_reason or (not cause.startswith("--reason ") and matches(cause, command.paths))


def _because_of(calling: list[str]) -> str:
    more = f" and {len(calling) - 3} more" if len(calling) > 3 else ""
    return f"called for by {clip(', '.join(calling[:3]), 200)}{more}" if calling else ""


def _for_its_own_sake(
    command: Declared, profile: str, base: Baseline, latest: Receipt | None, anything_changed: bool
) -> str:
    failed, then = latest is not None and latest.verdict == "FAIL", (base.commands or {}).get(command.name)
    if failed and latest and latest.command_digest != command.digest:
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
    return "its files changed since it passed" if latest and latest.stale and command.paths else ""


def _obstacle(project: Project, state: State, command: Declared) -> str:
    if refused := why_not(project, state, command):
        return Message("`{name}` may not run: {refused}", name=command.name, refused=refused[0])
    needs_input = any(spec.must_be_given for spec in command.inputs.values())
    return Message("`{name}` needs an input", name=command.name) if needs_input else ""


def _gap(path: str, reasons: list[str], why: str) -> Json:
    return {"path": path, "reasons": reasons, "why": why, "high_risk": any(map(is_high_risk, reasons))}


def verify(
    project: Project,
    profile: str = "edit",
    reasons: Sequence[str] = (),
    *,
    plan_only: bool = False,
    waiver: str = "",
    wait: float = locks.WAIT_SECONDS,
) -> Json:
    plan = project.read(lambda state: make_plan(project, state, profile, reasons))
    outcome: Json = {"profile": profile, "changed": len(plan.changed), "plan": plan.run, "reused": plan.reused}
    outcome |= {"deferred": plan.deferred, "gaps": plan.gaps, "receipts": [], "problems": [], "verdict": None}
    if plan_only:
        return outcome
    project.keep_cache()
    commands = declared_commands(project)
    problems = shortcuts_since(project, plan.base, plan.files, plan.changed)
    runs = _perform_all(project, [commands[step["command"]] for step in plan.run], list(commands.values()), wait)
    receipts = write(project, lambda tx: [record(tx, run) for run in runs]) if runs else []
    tree = current_tree(project) if runs else plan.tree
    files = tree.without_outputs(list(commands.values()))
    unsettled = _unsettled(
        plan, files, runs, {run.command.name: tree.digest_for(run.command, [*commands.values()]) for run in runs}
    )
    unsettled += declaration_problems(project)  # A check with a misspelt key would otherwise be a mere gap.
    passed = (
        all(receipt.verdict == "PASS" for receipt in receipts)
        and not any(gap["high_risk"] or profile == "release" for gap in plan.gaps)
        and not (problems and not waiver)
        and not unsettled
    )
    verified = Baseline(files, {name: OWED if name in plan.owed else one.digest for name, one in commands.items()})
    if passed and (verified != plan.base or runs):
        # What a profile put off stays owed, so a pass for an edit serves a commit too.
        reach = PROFILES if profile == "release" else PROFILES[:-1]
        if runs or plan.reused or problems:
            write(project, lambda tx: _mark_verified(tx, plan, verified, profile, reach, waiver * bool(problems)))
        keep_baseline(project, tree, verified, reach)
    elif not passed and plan.base.commands is None:  # Or a commit would move the start past what just failed.
        keep_baseline(project, tree._replace(uncommitted=set()), plan.base, (profile,))
    listed = [problem._asdict() for problem in (*problems, *unsettled)]
    return outcome | {"receipts": receipts, "problems": listed, "verdict": "PASS" if passed else "FAIL"}


def _perform_all(project: Project, chosen: list[Declared], commands: list[Declared], wait: float) -> list[Run]:
    from concurrent.futures import ThreadPoolExecutor

    def one(command: Declared) -> Run:
        return perform(project, command, invocation(command, project.workspace.root, {}), commands, wait)

    if len(chosen) < 2:
        return list(map(one, chosen))
    with ThreadPoolExecutor(max(2, min(_MOST_AT_ONCE, os.cpu_count() or 1))) as pool:
        try:
            return list(pool.map(one, chosen))
        except KeyboardInterrupt:
            process.interrupted.set()
            raise


def _unsettled(plan: Plan, files: dict[str, str], runs: list[Run], digests_now: dict[str, str]) -> list[Problem]:
    """Files that changed during the checks, so that some check did not see them as they are now."""
    changed = differing(plan.files, files)
    if any(run.ended.trouble for run in runs):
        return []
    if not plan.reused and all(digests_now[run.command.name] == run.tree_digest for run in runs):
        changed = [path for path in changed if not any(matches(path, run.command.outputs) for run in runs)]
    return [
        Problem("unsettled", path, 1, "this changed while the checks ran", "run `workflow verify` again")
        for path in changed
    ]


def _mark_verified(
    tx: Transaction, plan: Plan, verified: Baseline, profile: str, reach: tuple[str, ...], waiver: str
) -> None:
    say, names = tx.project.say, [step["command"] for step in (*plan.run, *plan.reused)]
    parts = [", ".join(names) or say("no check"), say("gaps: {count}", count=len(plan.gaps)) if plan.gaps else ""]
    parts.append(waiver and say("shortcuts waived: {reason}", reason=waiver))
    links: Json = {"about": list(reach), "digests": verified.commands, "tree": digest_of(verified.files)}
    links |= {"waived": True} if waiver else {}
    tx.mark("tree.verified", "; ".join(filter(None, parts)), detail=profile, links=links)
