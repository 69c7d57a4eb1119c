"""experiment --again: whether a run's numbers come back."""

from __future__ import annotations

import filecmp
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from ...commands.reply import Reply
from ...core.errors import BadInput, WorkflowError
from ...core.masking import MASK
from ...core.records import Json
from ...core.text import Language, Message, clip, command_line
from ...events import model as events
from ...events.numbers import change_text, listed
from ...events.stale import freshness, read_thoroughly
from ...events.text import has_failed
from ...journal.entry import REDACTED, random_id
from ...journal.event import Event
from ...journal.metrics import read_values
from ...store.cache import State
from ...store.project import Project
from ...workspace.fingerprints import Fingerprints
from ...workspace.folders import files_below
from ...workspace.paths import WholeName, really_within
from ...workspace.shelf import Shelf
from .arguments import params_on
from .command import record_command
from .local import has_run, patch_of
from .sameness import differences, is_timing
from .table import SHORT_COMMIT


def run_again(project: Project, ref: str, is_allowed: bool, fields: Json, inputs: Sequence[str]) -> Reply:
    def look(state: State, files: Fingerprints) -> tuple[Event, list[str]]:
        with freshness(project, state, files) as fresh:
            return fresh.event(n := events.event_row(state, ref)), state.entry(n).links.get("declared", [])

    old, declared = read_thoroughly(project, look)
    command, folder = _runnable(project, old)
    shown = _shown(command, folder)
    project.notify(Message("#{ref} ran: {command}", ref=old.ref, command=shown))
    for change in _changes(project, old):
        project.notify(change)
    if not is_allowed and not has_run(project, folder, command):
        cause = Message("this clone has never run `{command}`, and anyone can edit a journal", command=shown)
        raise BadInput(
            "needs-yes", cause, "if you trust it, run `workflow experiment --again {ref} --yes`", ref=old.ref
        )
    root, on_command = project.workspace.root, params_on(command)
    stated = {name: value for name, value in old.params.items() if name not in on_command}
    fields = {"title": old.title, "tags": old.tags, "task": old.task} | {key: one for key, one in fields.items() if one}
    fields["params"] = stated | fields.get("params", {})
    declared = [WholeName(full) for path in declared if os.path.exists(full := os.path.join(root, path))]
    outcome: Json = {}

    def judge(new: Json, failed: bool) -> Json:
        outcome.update(_outcome(old, read_values(new["metrics"]), failed))
        return {"verify": "\n".join(filter(None, (new.get("verify"), _verdict(old, outcome, project.say))))}

    copies = _copy_outputs(project, old)
    try:
        reply = record_command(project, command, folder, fields, [*declared, *inputs], judge)
    finally:
        kept = _keep_overwritten(project, copies)
    lines = [reply.text, _verdict(old, outcome, project.say)]
    lines += [project.say("Kept what it overwrote: {files}", files=listed(kept, project.say, 3))] if kept else []
    return reply._replace(data={**reply.data, **outcome, "changed": old.stale, "kept": kept}, text="\n".join(lines))


def _runnable(project: Project, event: Event) -> tuple[list[str], str]:
    if not event.command:
        advice = 'run it with `workflow experiment "Title" -- COMMAND`, which records one'
        raise BadInput("no-command", "event {ref} has no command", advice, ref=event.ref)
    if any(MASK in word or REDACTED in word for word in event.command):
        cause = Message(
            "the command of event {ref} had a secret, which was not stored: {command}",
            ref=event.ref,
            command=command_line(event.command),
        )
        raise BadInput("masked-command", cause, "run it with `workflow experiment`, and put the secret back in")
    root, folder = project.workspace.root, str((event.execution or {}).get("folder", ""))
    if not os.path.isdir(place := os.path.join(root, folder)) or not really_within(root, os.path.join(place, "_")):
        cause = Message("event {ref} ran in {folder}, which is no folder of this project", ref=event.ref, folder=folder)
        raise BadInput("no-folder", cause, "restore that folder")
    return event.command, folder


def _shown(command: list[str], folder: str) -> str:
    """Whole, and with nothing that could hide a part of it from whoever has to trust it."""
    line = command_line(command) if not folder else f"cd {command_line([folder])} && {command_line(command)}"
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in line)


def _changes(project: Project, old: Event) -> list[Message]:
    if old.stale:
        changes = [Message("changed since: {files}", files=clip(", ".join(old.stale), 400))]
    elif old.sampled:
        changes = [Message("not checked: {files} may have changed since", files=clip(", ".join(old.sampled), 400))]
    else:
        changes = [Message("its recorded inputs are unchanged" if old.inputs else "its inputs are not known")]
    if rewrote := (old.execution or {}).get("rewrote"):
        changes.append(
            Message(
                "it read and then rewrote {files}, so this starts from other content", files=clip(str(rewrote), 400)
            )
        )
    if old.commit and (now := project.commit()) and now != old.commit:
        changes.append(
            Message("it ran at commit {old}, and this is {new}", old=old.commit[:SHORT_COMMIT], new=now[:SHORT_COMMIT])
        )
    if patch := patch_of(project, old):
        changes.append(Message("it ran with uncommitted changes: {path}", path=project.shown(patch)))
    return changes


def _outcome(old: Event, values: Json, failed: bool) -> Json:
    """`reproduced` is None where there was no number to come back."""
    found, has_numbers = differences(old.values, values), not all(map(is_timing, old.values, old.values.values()))
    reproduced = False if failed != has_failed(old) else not found if has_numbers else None
    return {"reproduced": reproduced, "differences": found}


def _verdict(old: Event, outcome: Json, say: Language) -> str:
    if outcome["differences"]:
        changes = [f"{name} {change_text(*pair)}" for name, pair in outcome["differences"].items()]
        return say("The numbers of #{ref} did not come back: {changes}", ref=old.ref, changes=listed(changes, say))
    if outcome["reproduced"] is None:
        return say("#{ref} has no numbers to come back, timings aside.", ref=old.ref)
    if not outcome["reproduced"]:
        return say(
            "#{ref} failed, and this did not." if has_failed(old) else "This failed, and #{ref} did not.", ref=old.ref
        )
    timings = [name for name, value in old.values.items() if is_timing(name, value)]
    aside = " " + say("Timings were not compared: {names}", names=listed(timings, say)) if timings else ""
    return say("The numbers of #{ref} came back.", ref=old.ref) + aside


def _copy_outputs(project: Project, old: Event) -> dict[str, str]:
    """Each file's copy. These are the user's own results, so nothing ever clears them away."""
    root, copies = project.workspace.root, dict[str, str]()
    listed_paths = [path for one in old.artifacts if (path := really_within(root, os.path.join(root, one)))]
    paths = [*listed_paths, *(path for one in listed_paths for path, _ in files_below(project, f"{one}/"))]
    try:
        top = os.path.join(Shelf(project, "overwritten", 0).folder(), f"{old.ref}-{random_id()[:4]}")
        for path in paths:
            if os.path.isfile(full := os.path.join(root, path)):
                copies[full] = os.path.join(top, path)
                os.makedirs(os.path.dirname(copies[full]), exist_ok=True)
                shutil.copy2(full, copies[full])
    except OSError as error:
        for copy in copies.values():
            _discard(copy)
        cause = Message("its outputs cannot be copied first, so nothing was run: {error}", error=error)
        raise WorkflowError("not-kept", cause, "free some space, or move them away") from None
    return copies


def _keep_overwritten(project: Project, copies: dict[str, str]) -> list[str]:
    kept = []
    for path, copy in copies.items():
        filecmp.clear_cache()
        if os.path.isfile(path) and filecmp.cmp(path, copy, shallow=False):
            _discard(copy)
        else:
            kept.append(project.shown(copy))
    return kept


def _discard(copy: str) -> None:
    with suppress(OSError):
        os.remove(copy)
        os.removedirs(os.path.dirname(copy))
