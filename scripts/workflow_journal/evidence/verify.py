"""`verify`: run what a change calls for, look for shortcuts, and say exactly what that shows."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..errors import Problem
from ..project.batch import Batch
from ..project.git import git_text
from ..project.project import Project
from ..project.write import write
from ..records import Json
from . import locks, process
from .baseline import PROFILES, Baseline, keep_baseline
from .declared import Declared, declared_commands
from .globs import matches
from .invocation import invocation
from .plan import Plan, make_plan
from .running import Run, perform, record
from .shortcuts import shortcuts_since
from .trees import current_tree, differing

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
    receipts = write(project, lambda batch: [record(batch, run) for run in runs]) if runs else []
    tree = current_tree(project) if runs else plan.tree
    files = tree.without_outputs(list(commands.values()))
    unsettled = _unsettled(
        plan, files, runs, {run.command.name: tree.digest_for(run.command, [*commands.values()]) for run in runs}
    )
    passed = (
        all(receipt["verdict"] == "PASS" for receipt in receipts)
        and not any(gap["high_risk"] or profile == "release" for gap in plan.gaps)
        and not (problems and not waiver)
        and not unsettled
    )
    if passed and (runs or plan.changed or plan.reused or (plan.base.commands is None and not plan.deferred)):
        # With nothing put off, a pass for an edit is as good as one for a commit.
        reach = PROFILES[: max(PROFILES.index(profile), 0 if plan.deferred else 1) + 1]
        verified = Baseline(files, {name: command.digest for name, command in commands.items()})
        write(project, lambda batch: _mark_verified(batch, plan, verified, reach, waiver if problems else ""))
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


def _mark_verified(batch: Batch, plan: Plan, verified: Baseline, profiles: tuple[str, ...], waiver: str) -> None:
    say, names = batch.project.say, [step["command"] for step in (*plan.run, *plan.reused)]
    parts = [", ".join(names) or say("no check"), say("gaps: {count}", count=len(plan.gaps)) if plan.gaps else ""]
    parts.append(waiver and say("shortcuts waived: {reason}", reason=waiver))
    head = (
        git_text(batch.project.workspace.root, "rev-parse", "--verify", "-q", "HEAD")
        if batch.project.repository
        else ""
    )
    links: Json = {"about": list(profiles), "digests": verified.commands, **({"head": head} if head else {})}
    links |= {"waived": True} if waiver else {}
    batch.mark("tree.verified", "; ".join(filter(None, parts)), detail=profiles[-1], links=links)
