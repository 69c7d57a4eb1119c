"""Running a declared command under its locks, and writing its receipt."""

from __future__ import annotations

import os
import signal
import time
from binascii import crc32
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ...core.context import Context
from ...core.errors import BadInput, WorkflowError
from ...core.files import names_in, read_bytes, replace, slug
from ...core.masking import MASK, mask
from ...core.records import Record
from ...core.text import Message, clip
from ...journal.append import locked
from ...journal.kinds import RUN_FAILED, RUN_PASSED
from ...store.project import Project
from ...store.transaction import Transaction, write
from ...workspace.globs import matches, may_overlap
from ...workspace.layout import CACHE
from .declared import Declared, declared, declared_commands
from .permissions import may_not_run, why_not
from .process import Ended, Invocation, execute, invocation, stop_if_cancelled
from .reasons import is_code
from .receipts import WROTE_ELSEWHERE, Receipt, as_receipt, output_path
from .trees import current_tree, differing

WAIT_SECONDS = 300
_LOCK_ATTEMPT_SECONDS = 0.2
_OUTPUTS_KEPT = 200


class Run(Record):
    command: Declared
    call: Invocation
    ended: Ended
    tree_digest: str


def prepare(project: Project, name: str, inputs: dict[str, str]) -> tuple[Declared, Invocation]:
    command = declared(project, name)
    if refused := project.read(lambda state: why_not(project, state, command)):
        raise BadInput("refused", may_not_run(command, refused), refused.next_step)
    return command, invocation(command, project.workspace.root, inputs)


def run_command(project: Project, name: str, inputs: dict[str, str], wait: float = WAIT_SECONDS) -> Receipt:
    end_children_when_terminated(project)
    project.keep_cache()
    run = perform(project, *prepare(project, name, inputs), list(declared_commands(project).values()), wait)
    return write(project, lambda tx: record(tx, run))


def perform(project: Project, command: Declared, call: Invocation, commands: list[Declared], wait: float) -> Run:
    """Touches neither the journal nor its cache, so several can go at once."""
    with _holding_locks(project, command, commands, wait):
        start, before = time.time(), current_tree(project)
        ended = execute(command, call, project.context)
        after = current_tree(project)
        changed = differing(before.files, after.files)
        others = [p for other in commands if changed and _was_busy(project, other, start) for p in other.outputs]
    if undeclared := [path for path in changed if not matches(path, [*command.outputs, *others])]:
        paths = clip(", ".join(undeclared), 200).encode(errors="replace").decode()
        ended = ended._replace(trouble=ended.trouble or Message(WROTE_ELSEWHERE, paths=paths))
    # The receipt is for the files that it found, and what it generated. Code that changed under a check is unchecked.
    own = {path for path in changed if matches(path, command.outputs) and not (command.is_check and is_code(path))}
    files = {path: content for path, content in before.files.items() if path not in own}
    files |= {path: after.files[path] for path in own if path in after.files}
    return Run(command, call, ended, after._replace(files=files).digest_for(command, commands))


def record(tx: Transaction, run: Run) -> Receipt:
    project, (command, call, ended, tree_digest) = tx.project, run
    passed = ended.exit_code in command.success_exit_codes and not ended.trouble
    links = {"about": command.name, "command": command.digest, "tree": tree_digest}
    details = {"exit": ended.exit_code, "seconds": round(ended.seconds, 2)}
    head = project.commit()[:7]
    extras = {
        name: value for name, value in (("inputs", call.inputs), ("trouble", ended.trouble), ("head", head)) if value
    }
    summary = f"{ended.trouble or f'exit {ended.exit_code}'}, {ended.seconds:.1f} s"
    mark = tx.mark(RUN_PASSED if passed else RUN_FAILED, f"{command.name} ({summary})", links=links | details | extras)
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


@contextmanager
def _holding_locks(project: Project, command: Declared, others: list[Declared], wait: float) -> Iterator[None]:
    """A named lock is one file. Paths cannot be, so each pair of commands whose paths clash has one."""
    wanted: dict[str, bool] = {}  # Lock file -> whether sharing it will do.
    for effect in command.effects:
        if effect.lock:
            path = _lock_path(project, effect.lock, effect.scope)
            wanted[path] = wanted.get(path, True) and effect.is_shared
    for other in others:
        pairs = ((mine, theirs) for mine in _paths_used(command) for theirs in _paths_used(other))
        if any(may_overlap(mine[0], theirs[0]) and not (mine[1] and theirs[1]) for mine, theirs in pairs):
            wanted[_lock_path(project, " and ".join(sorted((command.name, other.name))))] = False
    deadline = time.monotonic() + wait
    with ExitStack() as stack:
        for path, shared in sorted(wanted.items()):  # One order for all, so that none can deadlock.
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _take_lock(stack, path, shared, max(0, deadline - time.monotonic()), project.context)
        _note_busy(project, command, command.timeout_seconds)
        stack.callback(_note_busy, project, command, 0)
        yield


def _take_lock(stack: ExitStack, path: str, shared: bool, wait: float, context: Context) -> None:
    """In short attempts, because nothing can interrupt SQLite while it waits."""
    deadline = time.monotonic() + wait
    while True:
        stop_if_cancelled(context)
        try:
            stack.enter_context(locked(path, min(wait, _LOCK_ATTEMPT_SECONDS), shared))
        except WorkflowError as error:
            if time.monotonic() >= deadline:  # Tell of the whole wait, not of the last attempt.
                cause = Message(error.cause.template, **error.cause.values | {"wait": wait})
                raise WorkflowError(error.code, cause, error.next_step) from None
        else:
            return


def _was_busy(project: Project, command: Declared, since: float) -> bool:
    """Whether it ran at some time since then. What it may write is then no other command's doing."""
    with suppress(ValueError):
        return bool(command.outputs) and float(read_bytes(_lock_path(project, command.name) + ".until")) >= since
    return False


def _note_busy(project: Project, command: Declared, seconds: float) -> None:
    if command.outputs:
        replace(_lock_path(project, command.name) + ".until", str(time.time() + seconds).encode(), durable=False)


def _paths_used(command: Declared) -> list[tuple[str, bool]]:
    """Each path pattern, and whether it is only a shared read."""
    if not command.effects:
        return [(pattern, False) for pattern in command.outputs]
    return [(p, effect.is_shared) for effect in command.effects for p in command.from_root(effect.patterns)]


def _lock_path(project: Project, name: str, scope: str = "worktree") -> str:
    folder = project.workspace.path(f"{CACHE}/locks")
    if scope == "repository" and project.repository:
        folder = os.path.join(project.repository.common_dir, "workflow-locks")
    elif scope == "host":
        folder = os.path.join(os.path.expanduser("~"), ".cache", "workflow-locks")
    return os.path.join(folder, f"{slug(name)}-{crc32(name.encode()):08x}")


def end_children_when_terminated(project: Project) -> None:
    """They are in a session of their own, so a signal to us would not reach them. A script keeps its own handlers."""
    for name in ("SIGTERM", "SIGHUP") if project.context.is_command_line else ():
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
