"""`verify`: choose the checks that a change calls for, run them, and say exactly what that shows."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ...core.errors import Problem
from ...core.records import Json, Record
from ...core.text import Message, clip, joined
from ...journal.kinds import TREE_VERIFIED
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction, write
from ...workspace.globs import matches
from .baseline import OWED, PROFILES, Baseline, baseline, keep_baseline, shortcuts_since
from .declared import Declared, declaration_problems, declared_commands
from .permissions import may_not_run, why_not
from .process import invocation, stop_if_cancelled
from .reasons import is_high_risk, reasons_for
from .receipts import Receipt, Receipts
from .running import Run, end_children_when_terminated, perform, record
from .trees import Files, Tree, current_tree, differing, digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

_SECONDS_ALLOWED = {"edit": 15, "commit": 60, "release": float("inf")}
_MOST_AT_ONCE = 4
_CAUSES_NAMED = 3
_REDECLARED = Message("its declaration is new or changed")
_REDECLARED_AFTER_FAILURE = Message("its declaration changed after it failed")


class Step(Record):
    """A check that is called for."""

    command: str
    why: str
    receipt: str = ""  # The pass that makes another run needless.


class Gap(Record):
    """A change that no check will see, or a check that cannot run."""

    path: str
    reasons: list[str]
    why: str
    high_risk: bool


class Plan(Record):
    tree: Tree
    files: Files  # Of that tree, without what commands generate.
    base: Baseline
    changed: list[str]
    run: list[Step]
    reused: list[Step]
    deferred: list[Step]
    gaps: list[Gap]
    owed: set[str]  # Checks that are called for, and are put off or may not run.


class Outcome(Record):
    profile: str
    changed: int
    plan: list[Step]
    reused: list[Step]
    deferred: list[Step]
    gaps: list[Gap]
    receipts: list[Receipt]
    problems: list[Problem]
    verdict: Literal["PASS", "FAIL"] | None  # None for a mere plan.


def make_plan(project: Project, state: State, profile: str, asked: Sequence[str]) -> Plan:
    receipts = Receipts(project, state)
    commands, base = list(receipts.commands.values()), baseline(project, state, profile)
    files = receipts.tree.without_outputs(commands)
    changed = [path for path in differing(base.files, files) if path in files or path not in receipts.tree.files]
    # What calls for checks: each changed path with its reasons, and each reason given outright.
    causes = {path: reasons_for(path) for path in changed} | {f"--reason {reason}": [reason] for reason in asked}
    plan = Plan(receipts.tree, files, base, changed, [], [], [], [], set())
    uncovered = {cause: Message("no check covers it") for cause in causes if causes[cause]}
    for command in filter(lambda command: command.is_check, commands):
        calling = [cause for cause, reasons in causes.items() if _calls_for(command, cause, reasons)]
        latest = receipts.latest(command.name)
        why = _why(calling, _own_reason(command, profile, base, latest, anything_changed=bool(causes)))
        if not why:
            continue
        if obstacle := _obstacle(project, state, command):
            plan.owed.add(command.name)
            uncovered |= {cause: obstacle for cause in calling if cause in uncovered}
            plan.gaps.extend([] if calling else [_gap(command.name, [], obstacle)])
            continue
        uncovered = {cause: note for cause, note in uncovered.items() if cause not in calling}
        if risks := sorted({reason for cause in calling for reason in causes[cause] if is_high_risk(reason)}):
            why = Message("{why}; high risk: {risks}", why=why, risks=", ".join(risks))
        current = latest if latest and not latest.stale else None
        in_full = bool(risks) or profile == "release" or (current is not None and current.verdict == "FAIL")
        if not in_full and current:
            plan.reused.append(Step(command.name, why, current.ref))
        elif not in_full and command.cost.get("expected_seconds", 0) > _SECONDS_ALLOWED[profile]:
            plan.deferred.append(Step(command.name, why))
            plan.owed.add(command.name)
        else:
            plan.run.append(Step(command.name, why))
    plan.gaps.extend(_gap(cause, causes[cause], note) for cause, note in uncovered.items())
    plan.gaps.sort(key=lambda gap: not gap.high_risk)
    return plan


def _calls_for(command: Declared, cause: str, reasons: list[str]) -> bool:
    wanted = {reason.removesuffix("_change") for reason in command.required_after}
    by_reason = not wanted.isdisjoint(reason.removesuffix("_change") for reason in reasons)
    return by_reason or (not cause.startswith("--reason ") and matches(cause, command.paths))


def _why(calling: list[str], own_reason: Message | None) -> Message | None:
    """Beside the changes that call for a check, only a changed declaration is worth a mention."""
    if not calling:
        return own_reason
    causes, more = clip(", ".join(calling[:_CAUSES_NAMED]), 200), len(calling) - _CAUSES_NAMED
    why = Message(
        "called for by {causes} and {count} more" if more > 0 else "called for by {causes}", causes=causes, count=more
    )
    return joined("; ", [why, own_reason]) if own_reason in (_REDECLARED, _REDECLARED_AFTER_FAILURE) else why


def _own_reason(
    command: Declared, profile: str, base: Baseline, latest: Receipt | None, anything_changed: bool
) -> Message | None:
    """Why a check is due even if no change calls for it."""
    failed, verified_digest = latest is not None and latest.verdict == "FAIL", (base.commands or {}).get(command.name)
    if failed and latest and latest.command_digest != command.digest:
        return _REDECLARED_AFTER_FAILURE
    if profile == "release":
        return Message("a release runs every check")
    if base.commands is None and not anything_changed:
        return Message("nothing has been verified yet")
    if verified_digest == OWED:
        return Message("it was called for earlier, and has not passed since")
    if base.commands is not None and verified_digest != command.digest:
        return _REDECLARED
    if failed:
        return Message("its last run failed")
    return Message("its files changed since it passed") if latest and latest.stale and command.paths else None


def _obstacle(project: Project, state: State, command: Declared) -> Message | None:
    if refused := why_not(project, state, command):
        return may_not_run(command, refused)
    needs_input = any(spec.must_be_given for spec in command.inputs.values())
    return Message("`{name}` needs an input", name=command.name) if needs_input else None


def _gap(path: str, reasons: list[str], why: str) -> Gap:
    return Gap(path, reasons, why, any(map(is_high_risk, reasons)))


def verify_tree(
    project: Project, profile: str, reasons: Sequence[str], *, plan_only: bool, waiver: str, wait: float
) -> Outcome:
    plan = project.read(lambda state: make_plan(project, state, profile, reasons))
    outcome = Outcome(profile, len(plan.changed), plan.run, plan.reused, plan.deferred, plan.gaps, [], [], None)
    if plan_only:
        return outcome
    end_children_when_terminated(project)
    project.keep_cache()
    by_name = declared_commands(project)
    commands = list(by_name.values())
    shortcuts = shortcuts_since(project, plan.base, plan.files, plan.changed)
    runs = _perform_all(project, [by_name[step.command] for step in plan.run], commands, wait)
    stop_if_cancelled(project.context)
    receipts = write(project, lambda tx: [record(tx, run) for run in runs]) if runs else []
    tree = current_tree(project) if runs else plan.tree
    files = tree.without_outputs(commands)
    unsettled = _unsettled(
        plan, files, runs, {run.command.name: tree.digest_for(run.command, commands) for run in runs}
    )
    unsettled += declaration_problems(project)  # A check with a misspelt key would otherwise be a mere gap.
    passed = (
        all(receipt.verdict == "PASS" for receipt in receipts)
        and not any(gap.high_risk or profile == "release" for gap in plan.gaps)
        and not (shortcuts and not waiver)
        and not unsettled
    )
    verified = Baseline(files, {one.name: OWED if one.name in plan.owed else one.digest for one in commands})
    if passed and (verified != plan.base or runs):
        # What a profile put off stays owed, so a pass for an edit serves a commit too.
        reach = PROFILES if profile == "release" else PROFILES[:-1]
        if runs or plan.reused or shortcuts:
            write(project, lambda tx: _mark_verified(tx, plan, verified, profile, reach, waiver if shortcuts else ""))
        keep_baseline(project, tree, verified, reach)
    elif not passed and plan.base.commands is None:  # Or a commit would move the start past what just failed.
        keep_baseline(project, tree._replace(uncommitted=set()), plan.base, (profile,))
    return outcome._replace(receipts=receipts, problems=[*shortcuts, *unsettled], verdict="PASS" if passed else "FAIL")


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
            project.context.is_cancelled = True  # Only the main thread hears Ctrl-C, and this tells the others.
            raise


def _unsettled(plan: Plan, files: Files, runs: list[Run], digests_now: dict[str, str]) -> list[Problem]:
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
    say, names = tx.project.say, [step.command for step in (*plan.run, *plan.reused)]
    parts = [", ".join(names) or say("no check"), say("gaps: {count}", count=len(plan.gaps)) if plan.gaps else ""]
    parts.append(waiver and say("shortcuts waived: {reason}", reason=waiver))
    links: Json = {"about": list(reach), "digests": verified.commands, "tree": digest_of(verified.files)}
    links |= {"waived": True} if waiver else {}
    tx.mark(TREE_VERIFIED, "; ".join(filter(None, parts)), detail=profile, links=links)
