"""`verify`: run what a change calls for, look for shortcuts, and say exactly what that shows."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ...core.errors import Problem
from ...core.records import Json
from ...store.project import Project
from ...store.transaction import Transaction
from ...store.write import write
from ...workspace.globs import matches
from . import locks, process
from .baseline import OWED, PROFILES, Baseline, keep_baseline
from .declared import Declared, declaration_problems, declared_commands
from .invocation import invocation
from .plan import Plan, make_plan
from .running import Run, perform, record
from .shortcuts import shortcuts_since
from .trees import current_tree, differing, digest_of

_MOST_AT_ONCE = 4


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
        all(receipt["verdict"] == "PASS" for receipt in receipts)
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
        changed = [path for path in changed if not any(matches(path, run.command.writes) for run in runs)]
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
