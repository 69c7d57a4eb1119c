"""One run, from just before it starts to its event. A command and a block of Python both go through this."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from ...core.errors import BadInput, WorkflowError
from ...core.masking import mask
from ...core.records import Json
from ...core.text import Message, clip
from ...events import model as events
from ...events.log import rehearse, save
from ...events.numbers import values_line
from ...events.stale import freshness
from ...events.text import has_failed
from ...journal.entry import random_id, suffixed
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
from .arguments import without
from .files import Opened, in_folders, touched
from .local import Presence, run_files
from .uncommitted import Uncommitted

CHANGED = "changed"  # In place of the fingerprint of an input that changed during the run. No file has it.
_ROOM = MAX_FIELD // 4  # For each of metrics, parameters, inputs and outputs, so that together they always fit.
_EARLIER_RUNS = 10


class Recording:
    """Whatever can be refused is refused as this is made. `stack` holds what must last until the event is saved."""

    def __init__(
        self,
        project: Project,
        fields: Json,
        model: str | None,
        inputs: Sequence[str],
        stack: ExitStack,
        secrets: Sequence[str] = (),
    ) -> None:
        fields["params"] = _fitting_params(project, fields["params"] or {})
        self._project, self.fields, self._model = project, fields, model
        self.id, self._secrets = random_id(), secrets
        self._failed_before: Event | None = None
        self._uncommitted = Uncommitted(project)
        try:
            self._planned = rehearse(project, fields, model)
            self._declared = _declared(project, inputs)
            self._presence = Presence(project, self.id, stack)
        finally:
            self._uncommitted.wait()
        self._start = time.monotonic()

    def recall_earlier_runs(self) -> None:
        """Say what the same run gave before. If it last failed, this one will supersede that."""
        project, same = self._project, self._project.read(self._same_runs)
        if same and has_failed(same[0]) and not (same[0].superseded_by or same[0].dead_end):
            self._failed_before = same[0] if same[0].title == self._planned.fields["title"] else None
        for event in same:
            if not (event.stale or event.sampled) and self._declared.keys() <= {*event.inputs}:
                gave = values_line(event.values, project.say) or Message("no numbers")
                project.notify(
                    Message(
                        "#{ref} already ran this on the same recorded inputs, and gave: {result}"
                        if event.inputs and "rewrote" not in (event.execution or {})
                        else "#{ref} already ran this, on inputs that are not known, and gave: {result}",
                        ref=event.ref,
                        result=f"FAIL {clip(event.lesson, 120)}" if event.verdict == "FAIL" else gave,
                    )
                )
                return

    def _same_runs(self, state: State) -> list[Event]:
        """The latest of this command with these parameters, in this folder."""
        rows = events.mentioning(state, "setup", setup_topic(self._planned.fields), _EARLIER_RUNS)
        if not rows:
            return []
        folder = self.fields["execution"].get("folder")
        with freshness(self._project, state) as fresh:
            found = map(fresh.event, rows)
            return [one for one in found if not one.retracted and (one.execution or {}).get("folder") == folder]

    def start(self) -> None:
        self._project.close()  # A run may last for days, and Windows lets nobody replace a file that is open.
        self._start = time.monotonic()

    def hide(self, text: str) -> str:
        return mask(without(self._secrets, text))[0] if self._project.masks_secrets else text

    def finish(self, opened: Opened, ending: Json, error: str, search_seconds: float = 0.5) -> Event:
        """`error` makes it a FAIL. No limit refuses a run that has happened: what does not fit is cut, and said."""
        project, fields, seconds = self._project, dict(self.fields), time.monotonic() - self._start
        root = project.workspace.root
        read, changed, written, rewritten = touched(project, opened, self._presence, max(search_seconds, seconds / 20))
        listed = [stored_path(root, name) for name in named_files(root, fields.get("artifacts") or ())]
        inputs = self._fingerprints(in_folders(read - changed, never_holding=written), changed) | self._declared
        inputs = {path: inputs[path] for path in self._fitting(sorted(inputs), "inputs")}
        outputs = self._fitting(
            [*dict.fromkeys([*listed, *(path.rstrip("/") for path in in_folders(written))])], "outputs"
        )
        is_dirty, patch = self._uncommitted.apart_from(written, inputs)
        execution = {**fields["execution"], **ending, "seconds": round(seconds, 3), "dirty": is_dirty}
        execution["rewrote"] = " ".join(sorted(rewritten)[:5]) or None
        fields |= {
            "execution": {name: value for name, value in execution.items() if value is not None},
            "commit": self._uncommitted.commit,
            "inputs": list(inputs),
            "artifacts": [WholeName(os.path.join(root, path)) for path in outputs],
        }
        if (failed := self._failed_before) and not fields.get("supersedes") and fields["params"] == failed.params:
            fields["supersedes"] = suffixed(failed.number or 0, failed.id)  # A pull may have brought it a twin.
        if error:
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
        fields["params"] = _fitting_params(project, fields["params"])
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


def _fitting_params(project: Project, params: Json) -> Json:
    if len(write_params(params)) <= _ROOM:
        return params
    project.notify(Message("the parameters were too long, so they are cut short"))
    first = [*params.items()][: _ROOM // 210]
    return {name[:100]: value if len(str(value)) <= 100 else clip(str(value), 100) for name, value in first}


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
