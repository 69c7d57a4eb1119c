"""One run, from just before it starts to its event. A command and a block of Python both go through this."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from ...core.errors import BadInput, WorkflowError
from ...core.masking import MASK, mask
from ...core.records import Json
from ...core.text import Message, clip
from ...events import model as events
from ...events.log import rehearse, save
from ...events.numbers import values_line
from ...events.stale import freshness
from ...journal.entry import Entry, random_id
from ...journal.event import Event
from ...journal.params import write_params
from ...store.cache import State
from ...store.index import setup_topic
from ...store.project import Project
from ...store.transaction import MAX_FIELD, MAX_LIST
from ...workspace.fingerprints import ABSENT, Fingerprints, note_files
from ...workspace.ignore import is_secret_file
from ...workspace.paths import WholeName, named_files, stored_path, within
from ...workspace.versions import keep_versions
from .files import Opened, folded, touched
from .local import Presence, run_files
from .uncommitted import Uncommitted

CHANGED = "changed"  # In place of the fingerprint of an input that changed during the run. No file has it.
_ROOM = MAX_FIELD // 4  # For each of metrics, parameters, inputs and outputs, so that together they always fit.
_EARLIER_RUNS = 10


class Recording:
    """Whatever can be refused is refused as this is made. `stack` holds what must last until the event is saved."""

    def __init__(
        self, project: Project, fields: Json, model: str | None, inputs: Sequence[str], stack: ExitStack
    ) -> None:
        self._project, self.fields, self._model = project, fields, model
        self.id, self.secrets = random_id(), list[str]()
        self._uncommitted = Uncommitted(project)
        try:
            self._planned = rehearse(project, fields, model)
            self._declared = _declared(project, inputs)
            self._presence = Presence(project, self.id, stack)
        finally:
            self._uncommitted.wait()
        self._start = time.monotonic()

    def tell_of_earlier_run(self) -> None:
        if earlier := self._project.read(lambda state: _earlier(self._project, state, self._planned, self._declared)):
            gave = values_line(earlier.values, self._project.say) or Message("no numbers")
            gave = f"FAIL {clip(earlier.phenomenon.rpartition(chr(10))[2], 120)}" if earlier.verdict == "FAIL" else gave
            self._project.notify(
                Message(
                    "#{ref} already ran this on the same inputs, and gave: {result}"
                    if earlier.inputs
                    else "#{ref} already ran this, on inputs that are not known, and gave: {result}",
                    ref=earlier.ref,
                    result=gave,
                )
            )

    def start(self) -> None:
        self._project.close()  # A run may last for days, and Windows lets nobody replace a file that is open.
        self._start = time.monotonic()

    def hide(self, text: str) -> str:
        if not self._project.masks_secrets:
            return text
        for secret in self.secrets:
            text = text.replace(secret, MASK) if len(secret) > 3 else text
        return mask(text)[0]

    def finish(
        self, opened: Opened, exit_code: int, error: str, folder: str = "", search_seconds: float = 0.5
    ) -> Event:
        """No limit refuses a run that has happened: what does not fit is cut, with a notice."""
        project, fields, seconds = self._project, dict(self.fields), time.monotonic() - self._start
        root = project.workspace.root
        read, changed, written = touched(project, opened, self._presence, max(search_seconds, seconds / 20))
        listed = [stored_path(root, name) for name in named_files(root, fields.get("artifacts") or ())]
        inputs = self._fingerprints(folded(read - changed, never_holding=written), changed) | self._declared
        inputs = {path: inputs[path] for path in self._fitting(sorted(inputs), "inputs")}
        outputs = self._fitting([*dict.fromkeys([*listed, *(path.rstrip("/") for path in folded(written))])], "outputs")
        is_dirty, patch = self._uncommitted.apart_from(written, inputs)
        execution = {"exit_code": exit_code, "seconds": round(seconds, 3), "dirty": is_dirty, "folder": folder or None}
        fields |= {
            "execution": {name: value for name, value in execution.items() if value is not None},
            "commit": self._uncommitted.commit,
            "inputs": list(inputs),
            "artifacts": [WholeName(os.path.join(root, path)) for path in outputs],
        }
        if exit_code:
            fields |= {"verdict": "FAIL", "phenomenon": "\n\n".join(filter(None, (fields.get("phenomenon"), error)))}
        event = self._save(fields, {"inputs": inputs, **({"declared": [*self._declared]} if self._declared else {})})
        with suppress(OSError):
            if patch:
                text = self.hide(patch.decode(errors="surrogateescape"))
                run_files(project).put(f"{self.id}.patch", text.encode(errors="surrogateescape"))
        return event

    def _fingerprints(self, paths: list[str], changed: set[str]) -> dict[str, str]:
        """Small inputs are also kept, so that `compare` can show how they changed."""
        project, files = self._project, Fingerprints(self._project, limit=float("inf"))
        found = {path: content for path in paths if (content := _fingerprint(files, path))}
        plain = {path: content for path, content in found.items() if not path.endswith("/")}
        keep_versions(project, plain)
        note_files(project.workspace, {path: files.state(path) for path in plain})
        if changed:
            told = "{files} changed during the run, so its result is stale already"
            project.notify(Message(told, files=clip(", ".join(sorted(changed)), 120)))
        return found | dict.fromkeys(changed, CHANGED)

    def _fitting(self, paths: list[str], what: str) -> list[str]:
        size = 0
        kept = [path for path in paths[:MAX_LIST] if (size := size + len(path) + 4) < _ROOM]
        if len(kept) < len(paths):
            told = "only {kept:,} of {count:,} {what} are listed; put them in a folder of their own"
            self._project.notify(Message(told, kept=len(kept), count=len(paths), what=Message(what)))
        return kept

    def _save(self, fields: Json, links: Json) -> Event:
        """Failing that, the run is kept as a file that `log --from` takes."""
        project = self._project
        for name in ("metrics", "phenomenon"):
            text = (fields.get(name) or "").encode(errors="replace").decode()
            fields[name] = (
                text if len(text) <= 2 * _ROOM else text[-2 * _ROOM :].partition("; " if name == "metrics" else "\n")[2]
            )
            if fields[name] != text:
                project.notify(Message("the {field} were too long, so only their end is recorded", field=Message(name)))
        if len(write_params(params := fields.get("params") or {})) > _ROOM:
            short = {name: one if len(str(one)) <= 100 else clip(str(one), 100) for name, one in params.items()}
            fields["params"] = {name[:100]: short[name] for name in [*short][: _ROOM // 210]}
            project.notify(Message("the parameters were too long, so they are cut short"))
        try:
            return save(project, [fields], self._model, links=links, id=self.id)[0]
        except (WorkflowError, OSError) as error:
            request = {name: value for name, value in fields.items() if value}
            line = self.hide(json.dumps({"model": self._model, **request}))
            path = run_files(project).put(f"{self.id}.json", line.encode())
            cause = Message("the run ended, but could not be logged: {error}", error=getattr(error, "cause", error))
            raise WorkflowError(
                "not-saved", cause, "mend that, and run `workflow log --from {path}`", path=path
            ) from None


def _declared(project: Project, names: Sequence[str]) -> dict[str, str]:
    """Each one's fingerprint, from before the run."""
    root, files, found = project.workspace.root, Fingerprints(project, limit=float("inf")), {}
    for name in named_files(root, names):
        path = stored_path(root, name)
        if not os.path.exists(full := os.path.join(root, path)):
            raise BadInput("no-input", "there is no input {path}", "check its name, or leave it out", path=name)
        if is_secret_file(path) or not within(root, full):
            project.notify(Message("{path} is a secret or outside the project, so it is not recorded", path=name))
        elif content := _fingerprint(files, path := path.rstrip("/") + "/" * os.path.isdir(full)):
            found[path] = content
    keep_versions(project, found)
    return found


def _fingerprint(files: Fingerprints, path: str) -> str | None:
    content = files.of_folder(path) if path.endswith("/") else files.state(path)[1]
    return None if content == ABSENT else content


def _earlier(project: Project, state: State, planned: Entry, declared: dict[str, str]) -> Event | None:
    """The latest run of the same command, with the same parameters, whose inputs are still as they were."""
    folder = planned.fields.get("execution", "").partition("folder=")[2]
    with freshness(project, state) as fresh:
        for event in map(fresh.event, events.mentioning(state, "setup", setup_topic(planned.fields), _EARLIER_RUNS)):
            is_same = not (event.stale or event.sampled or event.retracted) and declared.keys() <= {*event.inputs}
            if is_same and (event.execution or {}).get("folder", "") == folder.strip('"'):
                return event
    return None
