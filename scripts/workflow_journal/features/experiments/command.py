"""A run that is a command: from its words to its event, and what is told of it."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress

from ...commands.reply import Reply
from ...core.files import read_bytes
from ...core.records import Json
from ...core.text import Message, clip, command_line
from ...events.log import logged_text
from ...events.numbers import listed
from ...events.text import ending
from ...journal.event import Event
from ...journal.metrics import read_values, write_metrics
from ...store.project import Project
from . import process
from .arguments import named_in, params_on, without, without_secrets
from .files import Opened
from .local import note_command, remove, run_files, where_kept
from .output import MOST_BYTES, Output
from .printed import MOST_NAMES
from .recording import Recording
from .startup.sitecustomize import version
from .table import commit_text


def record_command(
    project: Project,
    command: list[str],
    folder: str,
    fields: Json,
    inputs: Sequence[str],
    judge: Callable[[Json, bool], Json] = lambda fields, failed: {},
) -> Reply:
    """`folder` starts at the root. `judge` gives further fields, once the run has ended."""
    root, context, say = project.workspace.root, project.context, project.say
    place = os.path.normpath(os.path.join(root, folder))
    program = process.program_for(command[0], place)
    shown, secrets = without_secrets(command) if project.masks_secrets else (command, [])
    model = project.model_at_work(fields.pop("model", None))
    fields = {name: without(secrets, one) if isinstance(one, str) else one for name, one in fields.items()}
    fields |= {
        "title": fields.get("title") or clip(command_line([os.path.basename(shown[0]), *shown[1:]]), 200),
        "params": params_on(shown) | (fields.get("params") or {}),
        "command": shown,
        "execution": {"exit_code": 0, **({"folder": folder} if folder else {})},
    }
    signals = process.Signals()
    with ExitStack() as stack:
        recording = Recording(project, fields, model, inputs, stack, secrets)
        recording.recall_earlier_runs()
        context.show_notices()
        named = (os.path.normpath(os.path.join(place, name)) for name in named_in(command))
        opened = Opened({}, set(), {path: version(path) for path in named})
        shelf = run_files(project)
        output = Output(os.path.join(shelf.folder(), f"{recording.id}.log"), secrets, recording.hide)
        stack.callback(remove, notes := shelf.put(f".{recording.id}.opened", b""))
        stack.enter_context(signals.caught())
        recording.start()
        environment = process.watching_environment(notes, root)
        exit_code = process.run([program, *command[1:]], place, environment, output, signals, context.as_json)
        stopped_by = _signal_name(signals.received or max(0, -exit_code))  # It has not finished, whatever it says.
        failed = bool(exit_code or stopped_by)
        words = os.fsdecode(read_bytes(notes)).split("\0")
        for kind, seen, path in zip(words[::3], words[1::3], words[2::3], strict=False):
            opened.note(kind, path, seen)
        fields["metrics"] = _metrics(project, fields.get("metrics") or "", output)
        fields |= judge(fields, failed)
        note_command(project, folder, shown)
        error = _error(project, exit_code, stopped_by, output).replace(os.path.join(root, ""), "") if failed else ""
        event = recording.finish(opened, {"exit_code": exit_code, "signal": stopped_by}, error)
        _tell_of_output(project, output)
        if secrets:
            project.notify(Message("masked {kind} before saving", kind=Message("a secret")))
    text = "\n  ".join([logged_text(event, say), *_account(project, event, bool(fields.get("artifacts")))])
    # A shell leaves its loop only if its child dies of the Ctrl-C.
    status = -signal.SIGINT if signals.is_at_keyboard and os.name != "nt" else 128 + signal.SIGINT
    return Reply({"event": event}, text, status if signals.received == signal.SIGINT else int(failed))


def _metrics(project: Project, given: str, output: Output) -> str:
    if output.printed.has_dropped:
        project.notify(Message("it printed over {most} named numbers, so only the last are recorded", most=MOST_NAMES))
    stated = read_values(given)
    printed = ((name, text, True) for name, text in output.printed.figures.items() if name not in stated)
    return "; ".join(filter(None, (write_metrics(printed), given)))


def _signal_name(number: int) -> str | None:
    """On Windows, 0 has a name too."""
    return (signal.Signals(number).name if number in set(signal.Signals) else str(number)) if number else None


def _error(project: Project, exit_code: int, stopped_by: str | None, output: Output) -> str:
    if stopped_by:
        return f"{project.say('stopped by {signal}', signal=stopped_by)}\n{output.error()}".strip()
    return output.error() or project.say("exit code {code}", code=exit_code)


def _tell_of_output(project: Project, output: Output) -> None:
    if not output.path:
        project.notify(Message("its output could not be kept in full; check the free space"))
        return
    with suppress(OSError):
        run_files(project).count(output.path)
    if output.left_out:
        project.notify(Message("only the first {most} MB and the end of its output are kept", most=MOST_BYTES >> 20))


def _account(project: Project, event: Event, has_listed: bool) -> Iterator[str]:
    say, colon = project.say, project.say(": ")
    if not (event.metrics or event.verdict):
        yield say("No numbers: it printed no `name: number`, `name=number` or JSON line")
    if event.supersedes:
        yield say("Supersedes") + colon + ", ".join(f"#{ref}" for ref in event.supersedes_all)
    commit = event.commit and say("commit {commit}", commit=commit_text(event, say))
    yield " · ".join(filter(None, (ending(event, say), commit)))
    for label, paths in ((say("Read"), event.inputs), (say("Files" if has_listed else "Wrote"), event.artifacts)):
        if paths:
            yield label + colon + listed(paths, say, 6)
    if event.verdict == "FAIL":
        yield from where_kept(project, event)
