"""Logging events, and answering wrong ones."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import datetime

from ..commands.options import split_commas
from ..core.context import counted
from ..core.errors import BadInput, did_you_mean
from ..core.records import Json
from ..core.text import clip
from ..journal.entry import Entry, read_ref
from ..journal.event import PROSE_FIELDS
from ..journal.spelling import read_tags, read_verdict
from ..store.commit import write
from ..store.index import wording_of
from ..store.project import Project
from ..store.transaction import Transaction
from ..tasks import model as tasks
from ..workspace.paths import ABSENT, FileState, file_state, folder_states, note_files, stored_path, within
from . import model as history

_TEXT_KEYS = (
    "title",
    "body",
    *PROSE_FIELDS,
    "verdict",
    "verdict_note",
    "model",
    "task",
    "supersedes",
    "time",
    "author",
)
_LIST_KEYS = ("slides", "artifacts", "tags")
_ALSO_CALLED = {"slide": "slides", "files": "artifacts"}
# What we work out ourselves. Accepting them lets the output of `events --json` go back in.
_DERIVED_KEYS = (
    "ref",
    "number",
    "id",
    "phase",
    "stale",
    "unlogged",
    "sampled",
    "receipt",
    "superseded_by",
    "retracted",
)


def log_events(
    project: Project, requests: Sequence[Json], model: str | None, places: Sequence[str] = (), links: Json | None = None
) -> list[Json]:
    """All or nothing. `model` is for events that name none, and `places` says where each request came from."""

    def decide(tx: Transaction) -> tuple[list[str], dict[str, FileState]]:
        logger, ids = EventLogger(tx, model), []
        for index, request in enumerate(counted(requests, "log")):
            try:
                ids.append(logger.log(request, links).id)
            except BadInput as error:
                place = f"{places[index]}: " if places else ""
                raise BadInput(error.code, place + error.cause, error.next_step) from None
        if logger.missing_files:
            names = clip(", ".join(logger.missing_files), 200)
            tx.notices.add(project.say("logged as absent: {files}", files=names))
        return ids, logger.sightings

    ids, sightings = write(project, decide)
    if sightings:
        note_files(project.workspace, sightings)
    return project.read(lambda state: [history.event(state, history.row_of(state, id)) for id in ids])


def try_event(project: Project, request: Json, model: str | None) -> None:
    """Raise what logging it would, and save nothing."""
    project.read(lambda state: EventLogger(Transaction(project, state, author=None), model).log(request))


def retract(project: Project, ref: str, reason: str = "") -> Json:
    def decide(tx: Transaction) -> str:
        event = history.event(tx.state, history.event_row(tx.state, ref))
        if not event["retracted"]:
            tx.mark("event.retracted", reason or event["title"], event["ref"], links=_answering(tx, event))
        return str(event["id"])

    id = write(project, decide)
    return project.read(lambda state: history.event(state, history.row_of(state, id)))


class EventLogger:
    def __init__(self, tx: Transaction, model: str | None) -> None:
        self._tx, self._model = tx, model
        self._root = tx.project.workspace.root
        self._ids: dict[str, str] = {}  # Of this transaction's events, which later ones in it may supersede.
        self._paths: dict[str, str] = {}
        self.sightings: dict[str, FileState] = {}

    @property
    def missing_files(self) -> list[str]:
        return [path for path, (_, content) in self.sightings.items() if content == ABSENT]

    def log(self, request: Json, links: Json | None = None) -> Entry:
        fields, links = checked(request), dict(links or {})
        time, author = (
            logged_time(fields.pop("time", "")),
            self._tx.admit("the author", fields.pop("author", "")),
        )
        fields["model"] = fields.get("model", "").strip() or self._default_model()
        fields["tags"] = read_tags(self._tx.admit("the tags", ",".join(fields.get("tags", ()))))
        self._read_verdict(fields)
        self._link(fields, links)
        files = dict(map(self._file, filter(str.strip, fields.get("artifacts", ()))))
        fields["artifacts"] = list(files)
        if known := {path: content for path, content in files.items() if content}:
            links["files"] = known
        entry = self._tx.event(fields, links, time, author)
        self._ids[str(entry.number)] = entry.id
        return entry

    def _default_model(self) -> str:
        project = self._tx.project
        if not self._model and project.settings.value("require_model"):
            raise BadInput("no-model", "workflow.toml requires a model for each event", "add --model MODEL_ID")
        if not self._model:
            notice = project.say("the model is saved as `unknown`; name it with --model or WORKFLOW_MODEL")
            self._tx.notices.add(notice)
        return self._model or "unknown"

    def _read_verdict(self, fields: Json) -> None:
        if given := fields.get("verdict", "").strip():
            fields["verdict"], note = read_verdict(given)
            if not fields["verdict"]:
                raise BadInput("bad-value", f"`{given[:80]}` is no verdict", "use PASS, WARN or FAIL, or leave it out")
            fields["verdict_note"] = note or fields.get("verdict_note", "")

    def _link(self, fields: Json, links: Json) -> None:
        state = self._tx.state
        for ref in (fields.get("task", ""), fields.get("supersedes", "")):
            if any(sign in ref[1:] for sign in "/#"):
                raise BadInput("unknown-ref", f"{ref} is in another workspace's journal", "log it there, with -C")
        if fields.get("task"):
            links["task"] = tasks.task_id(state, fields["task"])
            fields["task"] = tasks.task(state, links["task"])["ref"]
        if ref := read_ref(fields.get("supersedes", "")):
            old = None if ref in self._ids else history.event(state, history.event_row(state, ref))
            fields["supersedes"] = old["ref"] if old else ref
            links |= _answering(self._tx, old) if old else {"answers": self._ids[ref]}

    def _file(self, typed: str) -> tuple[str, str | None]:
        if typed not in self._paths:
            path = self._paths[typed] = stored_path(self._root, self._tx.admit("a file's name", typed, limit=4096))
            if within(self._root, os.path.join(self._root, path)):
                self.sightings[path] = file_state(self._root, path)
                if not self.sightings[path][1]:  # A folder accounts for the files in it, in this checkout.
                    self.sightings |= folder_states(self._root, path)
        path = self._paths[typed]
        return path, self.sightings[path][1] if path in self.sightings else None


def _answering(tx: Transaction, event: Json) -> Json:
    is_typed = tx.state.entry(history.row_of(tx.state, event["id"])).origin == "typed"
    return {"answers": event["id"], **({"wording": wording_of(event["title"])} if is_typed else {})}


def checked(request: Json) -> Json:
    fields: Json = {}
    for given, value in request.items():
        key = _ALSO_CALLED.get(given.lower(), given.lower())
        if value in (None, "", []) or key in _DERIVED_KEYS:
            continue
        if key in _LIST_KEYS:
            fields[key] = _list(key, value)
        elif key not in _TEXT_KEYS:
            raise BadInput("unknown-key", f"an event has no `{given}`", did_you_mean(given, [*_TEXT_KEYS, *_LIST_KEYS]))
        elif isinstance(value, Mapping) and key == "metrics":
            fields[key] = "; ".join(f"{name} {figure}" for name, figure in value.items())
        else:
            fields[key] = _text(key, value)
    if body := fields.pop("body", ""):  # Only typed events have one.
        fields["phenomenon"] = f"{fields.get('phenomenon', '')}\n\n{body}"
    if not fields.get("title", "").strip():
        raise BadInput("empty-title", "the title is empty", 'say what happened: `workflow log "Title"`')
    return fields


def _list(key: str, value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [_text(key, item) for item in value]
    return [_text(key, value)] if key == "slides" else split_commas([_text(key, value)])


def _text(key: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | os.PathLike):
        raise BadInput("bad-value", f"`{key}` must be text", "put its value in double quotes")
    return str(value)


def logged_time(given: str) -> str | None:
    """For history that is logged after the fact. Without an offset it is local time."""
    try:
        time = datetime.fromisoformat(given) if given else None
        if time and not 1971 <= time.year < 3000:
            raise ValueError(given)
    except ValueError:
        raise BadInput("bad-value", f"`{given[:80]}` is no time", "write it as 2027-01-02T09:45") from None
    return (time if time.tzinfo else time.astimezone()).isoformat(timespec="seconds") if time else None
