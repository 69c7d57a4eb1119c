"""Logging events, and answering wrong ones."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..errors import BadInput
from ..journal.entry import Entry
from ..journal.escapes import clip
from ..journal.spelling import read_ref, read_tags, read_verdict
from ..progress import counted
from ..records import Json
from ..state import history, tasks
from ..state.events import wording_of
from .batch import Batch
from .paths import ABSENT, stored_path, within
from .project import Project
from .requests import checked, logged_time
from .sightings import Sighting, note_sightings, sight, sight_folder
from .write import write


def log_events(
    project: Project, requests: Sequence[Json], model: str | None, places: Sequence[str] = (), links: Json | None = None
) -> list[Json]:
    """All or nothing. `model` is for events that name none, and `places` says where each request came from."""

    def decide(batch: Batch) -> tuple[list[str], dict[str, Sighting]]:
        logger, ids = EventLogger(batch, model), []
        for index, request in enumerate(counted(requests, "log")):
            try:
                ids.append(logger.log(request, links).id)
            except BadInput as error:
                place = f"{places[index]}: " if places else ""
                raise BadInput(error.code, place + error.cause, error.next_step) from None
        if logger.missing_files:
            names = clip(", ".join(logger.missing_files), 200)
            batch.notices.add(project.say("logged as absent: {files}", files=names))
        return ids, logger.sightings

    ids, sightings = write(project, decide)
    if sightings:
        note_sightings(project.workspace, sightings)
    return project.read(lambda state: [history.event(state, history.row_of(state, id)) for id in ids])


def try_event(project: Project, request: Json, model: str | None) -> None:
    """Raise what logging it would, and save nothing."""
    project.read(lambda state: EventLogger(Batch(project, state, author=None), model).log(request))


def retract(project: Project, ref: str, reason: str = "") -> Json:
    def decide(batch: Batch) -> str:
        event = history.event(batch.state, history.event_row(batch.state, ref))
        if not event["retracted"]:
            batch.mark("event.retracted", reason or event["title"], event["ref"], links=_answering(batch, event))
        return str(event["id"])

    id = write(project, decide)
    return project.read(lambda state: history.event(state, history.row_of(state, id)))


class EventLogger:
    def __init__(self, batch: Batch, model: str | None) -> None:
        self._batch, self._model = batch, model
        self._root = batch.project.workspace.root
        self._ids: dict[str, str] = {}  # Of this batch's events, which later ones in it may supersede.
        self._paths: dict[str, str] = {}
        self.sightings: dict[str, Sighting] = {}

    @property
    def missing_files(self) -> list[str]:
        return [path for path, (_, content) in self.sightings.items() if content == ABSENT]

    def log(self, request: Json, links: Json | None = None) -> Entry:
        fields, links = checked(request), dict(links or {})
        time, author = (
            logged_time(fields.pop("time", "")),
            self._batch.admit("the author", fields.pop("author", "")),
        )
        fields["model"] = fields.get("model", "").strip() or self._default_model()
        fields["tags"] = read_tags(self._batch.admit("the tags", ",".join(fields.get("tags", ()))))
        self._read_verdict(fields)
        self._link(fields, links)
        files = dict(map(self._file, filter(str.strip, fields.get("artifacts", ()))))
        fields["artifacts"] = list(files)
        if known := {path: content for path, content in files.items() if content}:
            links["files"] = known
        entry = self._batch.event(fields, links, time, author)
        self._ids[str(entry.number)] = entry.id
        return entry

    def _default_model(self) -> str:
        project = self._batch.project
        if not self._model and project.settings.value("require_model"):
            raise BadInput("no-model", "workflow.toml requires a model for each event", "add --model MODEL_ID")
        if not self._model:
            notice = project.say("the model is saved as `unknown`; name it with --model or WORKFLOW_MODEL")
            self._batch.notices.add(notice)
        return self._model or "unknown"

    def _read_verdict(self, fields: Json) -> None:
        if given := fields.get("verdict", "").strip():
            fields["verdict"], note = read_verdict(given)
            if not fields["verdict"]:
                raise BadInput("bad-value", f"`{given[:80]}` is no verdict", "use PASS, WARN or FAIL, or leave it out")
            fields["verdict_note"] = note or fields.get("verdict_note", "")

    def _link(self, fields: Json, links: Json) -> None:
        state = self._batch.state
        for ref in (fields.get("task", ""), fields.get("supersedes", "")):
            if any(sign in ref[1:] for sign in "/#"):
                raise BadInput("unknown-ref", f"{ref} is in another workspace's journal", "log it there, with -C")
        if fields.get("task"):
            links["task"] = tasks.task_id(state, fields["task"])
            fields["task"] = tasks.task(state, links["task"])["ref"]
        if ref := read_ref(fields.get("supersedes", "")):
            old = None if ref in self._ids else history.event(state, history.event_row(state, ref))
            fields["supersedes"] = old["ref"] if old else ref
            links |= _answering(self._batch, old) if old else {"answers": self._ids[ref]}

    def _file(self, typed: str) -> tuple[str, str | None]:
        if typed not in self._paths:
            path = self._paths[typed] = stored_path(self._root, self._batch.admit("a file's name", typed, limit=4096))
            if within(self._root, os.path.join(self._root, path)):
                self.sightings[path] = sight(self._root, path)
                if not self.sightings[path][1]:  # A folder accounts for the files in it, in this checkout.
                    self.sightings |= sight_folder(self._root, path)
        path = self._paths[typed]
        return path, self.sightings[path][1] if path in self.sightings else None


def _answering(batch: Batch, event: Json) -> Json:
    is_typed = batch.state.entry(history.row_of(batch.state, event["id"])).origin == "typed"
    return {"answers": event["id"], **({"wording": wording_of(event["title"])} if is_typed else {})}
