"""Running a declared command, and writing its receipt."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from ...core.errors import BadInput
from ...core.files import names_in, replace
from ...core.masking import MASK, mask
from ...core.records import Json, Record
from ...core.text import Message, clip
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import Transaction
from ...store.write import write
from ...workspace.git import git_text
from ...workspace.globs import matches
from . import locks
from .approvals import approver
from .declared import Declared, declared, declared_commands
from .invocation import Invocation, invocation
from .kinds import is_code
from .process import Ended, execute
from .receipts import as_receipt, output_path
from .refusals import needs_approval, refusal
from .trees import current_tree, differing

_OUTPUTS_KEPT = 200


class Run(Record):
    command: Declared
    call: Invocation
    ended: Ended
    tree_digest: str


def why_not(project: Project, state: State, command: Declared) -> tuple[str, str] | None:
    """The cause and the next step, if it may not run now."""
    if refused := refusal(command, project.workspace.root):
        return refused
    marked = needs_approval(command)
    if marked and not approver(state, f"run {command.name}", command.digest):
        return (
            Message("it is marked {marked}, so it needs an approval", marked=marked),
            Message("ask a person to run `workflow approve {name} --by NAME`", name=command.name),
        )
    return None


def prepare(project: Project, name: str, inputs: dict[str, str]) -> tuple[Declared, Invocation]:
    command = declared(project, name)
    if refused := project.read(lambda state: why_not(project, state, command)):
        raise BadInput("refused", "`{name}` may not run: {refused}", refused[1], name=name, refused=refused[0])
    return command, invocation(command, project.workspace.root, inputs)


def run_command(
    project: Project, name: str, inputs: dict[str, str] | None = None, wait: float = locks.WAIT_SECONDS
) -> Json:
    """Returns the receipt."""
    project.keep_cache()
    run = perform(project, *prepare(project, name, inputs or {}), list(declared_commands(project).values()), wait)
    return write(project, lambda tx: record(tx, run))


def perform(project: Project, command: Declared, call: Invocation, commands: list[Declared], wait: float) -> Run:
    """Touches neither the journal nor its cache, so several can go at once."""
    with locks.holding_locks(project, command, commands, wait):
        start, before = time.time(), current_tree(project)
        ended = execute(call, *map(command.get, ("timeout_seconds", "kill_after_seconds", "max_output_bytes")))
        after = current_tree(project)
        changed = differing(before.files, after.files)
        others = [p for other in commands if changed and locks.was_busy(project, other, start) for p in other.writes]
    if strays := [path for path in changed if not matches(path, [*command.writes, *others])]:
        trouble = Message(
            "files outside its `writes` changed while it ran: {strays}", strays=clip(", ".join(strays), 200)
        )
        ended = ended._replace(trouble=ended.trouble or trouble.encode(errors="replace").decode())
    # The receipt is for the files that it found, and what it generated. Code that changed under a check is unchecked.
    own = {path for path in changed if matches(path, command.writes) and not (command.is_check and is_code(path))}
    files = {path: content for path, content in before.files.items() if path not in own}
    files |= {path: after.files[path] for path in own if path in after.files}
    return Run(command, call, ended, after._replace(files=files).digest_for(command, commands))


def record(tx: Transaction, run: Run) -> Json:
    project, (command, call, ended, tree_digest) = tx.project, run
    passed = ended.exit_code in command.get("success_exit_codes") and not ended.trouble
    links = {"about": command.name, "command": command.digest, "tree": tree_digest}
    details = {"exit": ended.exit_code, "seconds": round(ended.seconds, 2)}
    # Only a failure needs replaying, and asking git for the commit takes time.
    head = "" if passed or not project.repository else git_text(project.workspace.root, "rev-parse", "--short", "HEAD")
    extras = {
        name: value for name, value in (("inputs", call.inputs), ("trouble", ended.trouble), ("head", head)) if value
    }
    summary = f"{ended.trouble or f'exit {ended.exit_code}'}, {ended.seconds:.1f} s"
    mark = tx.mark(
        "run.passed" if passed else "run.failed", f"{command.name} ({summary})", links=links | details | extras
    )
    _keep_output(project, mark.id, ended.output, call.secrets)
    return as_receipt(mark)


def _keep_output(project: Project, id: str, output: str, secrets: list[str]) -> None:
    for secret in secrets:
        output = output.replace(secret, MASK)
    path = output_path(project, id)
    with suppress(OSError):
        if output:
            replace(path, mask(output)[0].encode(), durable=False)
        kept = [os.path.join(os.path.dirname(path), name) for name in names_in(os.path.dirname(path))]
        for old in sorted(kept, key=os.path.getmtime)[: -_OUTPUTS_KEPT // 2] if len(kept) > _OUTPUTS_KEPT else ():
            os.remove(old)
