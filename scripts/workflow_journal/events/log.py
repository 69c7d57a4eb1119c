"""log: from what a caller says to an event in the journal."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property

from ..commands.operation import operation
from ..commands.options import (
    COMMAND,
    FILES,
    METRICS,
    MODEL,
    NAMES,
    PAIRS,
    PARAMS,
    REFS,
    TEXT,
    TEXTS,
    Kind,
    Option,
    argument,
    option,
)
from ..commands.reply import Reply, Shape
from ..core.context import counted
from ..core.errors import BadInput, at, did_you_mean
from ..core.masking import MASK, is_secret
from ..core.records import Json, entries
from ..core.registry import contributions
from ..core.text import Language, Message, clip
from ..journal.entry import Entry, read_refs
from ..journal.event import FIELDS, Event, Field, holds_figures
from ..journal.spelling import read_tags, read_verdict
from ..journal.sweeps import sweep_of
from ..store.index import answered, fingerprints_in
from ..store.project import Project
from ..store.transaction import Transaction, write
from ..tasks import model as tasks
from ..workspace.fingerprints import ABSENT, FileState, Fingerprints, note_files, with_every_file
from ..workspace.paths import named_files, stored_path, within
from .model import EVENT_SHAPE, find, link_to, resting_on, with_id
from .model import event as event_at

UNKNOWN_MODEL = Message("the model is saved as `unknown`; name it with --model or WORKFLOW_MODEL")
_READ_UNDER_LOCK_BYTES = 16 << 20
_OWN_OPTIONS: dict[str, Json] = {
    "task": {"metavar": "REF"},
    "supersedes": {"kind": REFS},
    "params": {"kind": PARAMS, "flags": ["--params", "--param"]},
    "metrics": {"kind": METRICS},
    "slides": {"kind": TEXTS, "flags": ["--slide"]},
    "artifacts": {"kind": FILES},
    "tags": {"kind": NAMES, "flags": ["--tags", "--tag"]},
}


def _option_for(field: Field) -> Option:
    return MODEL if field.name == MODEL.name else option(field.name, field.meaning, **_OWN_OPTIONS.get(field.name, {}))


def _read_mappings(value: object) -> list[object]:
    given = list(map(entries, value)) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else None
    if given is None or None in given:
        raise ValueError(Message("it must be a list of events, each a mapping"))
    return [dict(pairs or ()) for pairs in given]


_FIELD_OPTIONS = (
    argument("title", "what happened, in one line")._replace(flags=("--title",)),
    *map(_option_for, FIELDS),
    option("time", "when it happened, for history that is logged after the fact", flags=[]),
    option("author", "who did it", flags=[]),
)
RUN_OPTIONS = (
    *(one for one in _FIELD_OPTIONS if one.name != "time"),
    option("inputs", "files or folders that it reads, where Python does not show that", FILES, default=()),
)
_KINDS = {one.name: one.kind for one in _FIELD_OPTIONS} | {"body": TEXT, "verdict_note": TEXT}
_KINDS |= {"commit": TEXT, "command": COMMAND, "inputs": TEXTS, "execution": PARAMS, "supersedes_all": REFS}
_ALSO_CALLED = {"slide": "slides", "files": "artifacts"}


@operation(
    "log",
    "Record a decision, a failure or a result",
    *_FIELD_OPTIONS,
    option("run", "run this declared command, and take the verdict from it", metavar="NAME"),
    option("inputs", "with --run: an input for it", PAIRS, flags=["--input"]),
    option("from_file", "one JSON event a line; - is stdin", flags=["--from"], metavar="FILE"),
    option("events", "many at once, all saved or none", Kind(_read_mappings, {"type": "array"}), flags=[]),
    answer=Shape(
        {"event?": EVENT_SHAPE, "events?": [EVENT_SHAPE], "receipt?": Shape(None, "receipt")},
        description="`events` with --from. --run adds `receipt`.",
        oneOf=[{"required": ["event"]}, {"required": ["events"]}],
    ),
    example='"Cloud IPs are blocked" --cause "The site bans them" --verdict FAIL',
    writes=True,
)
def log(
    project: Project,
    model: str | None,
    run: str | None,
    inputs: dict[str, str] | None,
    from_file: str | None,
    events: Sequence[Mapping[str, object]] | None,
    **fields: object,
) -> Reply:
    model, say = project.model_at_work(model), project.say
    if inputs and not run:
        raise BadInput("usage", "--input goes with --run", "add --run NAME, or leave it out")
    if not from_file and events is None:
        if run:
            return _log_run(project, fields, model, run, inputs or {})
        [event] = save(project, [fields], model)
        return Reply({"event": event}, "" if project.context.as_json else logged_text(event, say))
    if run or any(fields.values()) or (from_file and events):
        raise BadInput("usage", "--from takes every field from its file", "drop the other fields")
    from .event_file import read_events

    requests, places = read_events(from_file) if from_file else (events or (), ())
    logged = log_events(project, requests, model, places)
    span = f" (#{logged[0].ref}–#{logged[-1].ref})" if logged else ""
    return Reply({"events": logged}, say("Logged {count} events", count=len(logged)) + span)


def _log_run(project: Project, fields: Json, model: str | None, name: str, inputs: dict[str, str]) -> Reply:
    if fields["verdict"]:
        raise BadInput("usage", "with --run, the run gives the verdict", "drop --verdict")
    rehearse(project, fields, model)
    [run_for_event] = contributions("run_for_event")
    ran, ending = run_for_event(project, name, inputs)
    receipt = ran.data["receipt"]
    fields |= {"verdict": receipt["verdict"], "verify": fields["verify"] or f"`{name}`: {ending}"}
    [event] = save(project, [fields], model, links={"receipt": receipt["id"]})
    return Reply({"event": event, **ran.data}, f"{ran.text}\n{logged_text(event, project.say)}", ran.exit_code)


def logged_text(event: Event, say: Language) -> str:
    lines = [say("Logged {event}", event=event.line())]
    if event.metrics:
        from .numbers import as_read

        lines += as_read(event, say)
    return "\n  ".join(lines)


def rehearse(project: Project, fields: Json, model: str | None) -> Entry:
    """What would be refused after a long run is refused before it. Gives the entry as it would be."""
    unread = Fingerprints(project, limit=0)
    return project.read(lambda state: _Logger(Transaction(project, state, is_preview=True), model, unread).log(fields))


def log_events(
    project: Project, requests: Sequence[Mapping[str, object]], model: str | None, places: Sequence[str] = ()
) -> list[Event]:
    """All or nothing. `model` is for events that name none, and `places` says where each request came from."""
    return save(project, requests, model, places, read=_read_request)


def save(
    project: Project,
    requests: Sequence[Mapping[str, object]],
    model: str | None,
    places: Sequence[str] = (),
    links: Json | None = None,
    read: Callable[[Mapping[str, object]], Json] = dict,
    id: str | None = None,
) -> list[Event]:
    """`id` is for the first event, where files already carry it."""

    def decide(tx: Transaction, files: Fingerprints) -> list[str]:
        logger, ids = _Logger(tx, model, files), []
        tx.next_id = id
        for index, request in enumerate(counted(requests, "log")):
            try:
                ids.append(logger.log(read(request), links).id)
            except BadInput as error:
                cause = at(places[index], error.cause) if places else error.cause
                raise BadInput(error.code, cause, error.next_step) from None
        files.require_read()
        if absent := [path for path, (_, content) in logger.files.items() if content == ABSENT]:
            tx.notices.add(Message("logged as absent: {files}", files=clip(", ".join(absent), 200)))
        if logger.replaced:
            tx.notices.add(_may_replace(logger.replaced))
        if logger.files:
            tx.after_saving.append(lambda: note_files(project.workspace, logger.files))
        if figures := logger.figures:
            from ..workspace.versions import keep_versions

            tx.after_saving.append(lambda: keep_versions(project, figures))
        return ids

    limit = float("inf") if project.transaction else _READ_UNDER_LOCK_BYTES  # An open one cannot start again.
    ids = with_every_file(project, lambda files: write(project, lambda tx: decide(tx, files)), limit)
    return project.read(lambda state: [with_id(state, one) for one in ids], edits=False)


def _may_replace(earlier: dict[str, tuple[str, list[str]]]) -> Message:
    refs = sorted(earlier, key=lambda ref: -int(ref.partition("-")[0]))
    title, paths = earlier[refs[0]]
    return Message(
        "this may replace {events}, logged before {files} changed; if so, run `workflow retract {ref}`,"
        " or next time give --supersedes",
        events=clip(", ".join([f"#{refs[0]} ({clip(title, 60)})", *(f"#{ref}" for ref in refs[1:])]), 120),
        files=clip(", ".join(paths), 120),
        ref=refs[0],
    )


def _read_request(request: Mapping[str, object]) -> Json:
    """As the options of `log` are read. What we work out is passed over, so that `events --json` can go back in."""
    fields: Json = {}
    for given, value in request.items():
        key = _ALSO_CALLED.get(str(given).lower(), str(given).lower())
        if key not in _KINDS and key not in Event._fields:
            raise BadInput("unknown-key", "an event has no `{given}`", did_you_mean(key, _KINDS), given=given)
        if key in fields:
            raise BadInput("bad-value", "`{name}` is given twice", "leave one out", name=key)
        if key in _KINDS and value is not None and not (isinstance(value, list) and not value):
            try:
                fields[key] = _KINDS[key].read(value)
            except ValueError:
                raise BadInput("bad-value", "`{key}` must be text", "put its value in double quotes", key=key) from None
    if not set(commit := fields.get("commit", "0" * 7)) <= set("0123456789abcdef") or not 6 < len(commit) < 65:
        raise BadInput("bad-value", "`{given}` is no commit's hash", "give one, or leave it out", given=commit[:80])
    if "execution" in fields:
        fields["execution"] = {"exit_code": None, **fields["execution"]}  # The line is known by this key.
    if "supersedes_all" in fields:
        fields["supersedes"] = fields.pop("supersedes_all")
    if body := fields.pop("body", ""):  # Only typed events have one.
        fields["phenomenon"] = f"{fields.get('phenomenon', '')}\n\n{body}"
    return fields


class _Logger:
    """Turns the requests of one transaction into events, and remembers the files that they list."""

    def __init__(self, tx: Transaction, model: str | None, fingerprints: Fingerprints) -> None:
        self._tx, self._model, self._fingerprints = tx, model, fingerprints
        self._root = tx.project.workspace.root
        self._ids: dict[str, str] = {}  # Of this transaction's events, which later ones in it may supersede.
        self._paths: dict[str, str] = {}
        self.files: dict[str, FileState] = {}
        self.replaced: dict[str, tuple[str, list[str]]] = {}  # Earlier events' titles and changed files, by ref.
        self.figures: dict[str, str] = {}  # The fingerprint of each picture, table and notebook.

    def log(self, request: Json, links: Json | None = None) -> Entry:
        fields, links = {name: value for name, value in request.items() if value}, dict(links or {})
        if not fields.get("title", "").strip():
            raise BadInput("empty-title", "the title is empty", 'say what happened: `workflow log "Title"`')
        time, author = _logged_time(fields.pop("time", "")), self._tx.admit("the author", fields.pop("author", ""))
        fields["model"] = fields.get("model", "").strip() or self._default_model()
        fields["tags"] = read_tags(self._tx.admit("the tags", ",".join(fields.get("tags", ()))))
        self._read_verdict(fields)
        self._link(fields, links)
        files = dict(map(self._file, named_files(self._root, fields.get("artifacts", ()))))
        fields["artifacts"] = list(files)
        if known := {path: content for path, content in files.items() if content}:
            links["files"] = known
        self._write_as_text(fields)
        # History that is logged after the fact was not made at this commit.
        fields["commit"] = fields.get("commit") or ("" if time else self._commit)
        entry = self._tx.event(fields, links, time, author)
        self.figures |= {path: content for path, content in known.items() if holds_figures(path) and content != ABSENT}
        self._note_replaced(entry)
        self._ids[str(entry.number)] = entry.id
        return entry

    @cached_property
    def _commit(self) -> str:
        return "" if self._tx.is_preview else self._tx.project.commit()

    def _write_as_text(self, fields: Json) -> None:
        if "params" in fields or "execution" in fields:
            from ..journal.params import write_params

            params = fields.get("params", {})
            if self._tx.project.masks_secrets and (
                secrets := [name for name in params if is_secret(name, params[name])]
            ):
                params = params | dict.fromkeys(secrets, MASK)
                self._tx.notices.add(Message("masked {kind} before saving", kind=Message("a secret")))
            fields |= {"params": write_params(params), "execution": write_params(fields.get("execution", {}))}
        if "command" in fields:
            from shlex import join

            fields["command"] = join(fields["command"])

    def _note_replaced(self, entry: Entry) -> None:
        """This event accounts for its files, which would take the stale mark from earlier ones in silence."""
        state, earlier = self._tx.state, dict[int, list[str]]()
        for path, content in fingerprints_in(entry).items():
            for n in resting_on(state, path, other_than=content):
                earlier.setdefault(n, []).append(path)
        answers, sweep = {id for id, _ in answered(entry)}, earlier and sweep_of(entry.fields)
        for n, paths in earlier.items():
            old = event_at(state, n)
            if old.id not in answers and not old.execution and not (sweep and old.sweep == sweep):
                self.replaced.setdefault(old.ref, (old.title, paths))

    def _default_model(self) -> str:
        project = self._tx.project
        if not self._model and project.settings.value("require_model"):
            raise BadInput("no-model", "workflow.toml requires a model for each event", "add --model MODEL_ID")
        if not self._model:
            self._tx.notices.add(UNKNOWN_MODEL)
        return self._model or "unknown"

    def _read_verdict(self, fields: Json) -> None:
        if given := fields.get("verdict", "").strip():
            fields["verdict"], note = read_verdict(given)
            if not fields["verdict"]:
                raise BadInput(
                    "bad-value", "`{given}` is no verdict", "use PASS, WARN or FAIL, or leave it out", given=given[:80]
                )
            fields["verdict_note"] = note or fields.get("verdict_note", "")

    def _link(self, fields: Json, links: Json) -> None:
        state = self._tx.state
        refs = read_refs(fields.get("supersedes", ""))
        for ref in (fields.get("task", ""), *refs):
            if any(sign in ref[1:] for sign in "/#"):
                raise BadInput(
                    "unknown-ref", "{ref} is in another workspace's journal", "log it there, with -C", ref=ref
                )
        if fields.get("task"):
            task = tasks.find(state, fields["task"])
            links["task"], fields["task"] = task.id, task.ref
        answers: dict[str, Json] = {}
        for ref in refs:
            old = None if ref in self._ids else find(state, ref)
            answers[old.ref if old else ref] = link_to(state, old) if old else {"answers": self._ids[ref]}
        fields["supersedes"] = ", ".join(answers)
        if answers:
            first, *more = answers.values()
            links |= {**first, "more_answers": more} if more else first
        if len(answers) > 1:
            self._tx.needs_format = 2  # An earlier reader would leave all but the first in force.

    def _file(self, typed: str) -> tuple[str, str | None]:
        if typed not in self._paths:
            path = self._paths[typed] = stored_path(self._root, self._tx.admit("a file's name", typed, limit=4096))
            if within(self._root, os.path.join(self._root, path)):
                self.files[path] = self._fingerprints.state(path)
                if not self.files[path][1]:  # A folder accounts for the files in it, in this checkout.
                    self.files |= Fingerprints(self._tx.project).in_folder(path)
        path = self._paths[typed]
        return path, self.files[path][1] if path in self.files else None


def _logged_time(given: str) -> str | None:
    """For history that is logged after the fact. Without an offset it is local time."""
    try:
        time = datetime.fromisoformat(given) if given else None
        if time and not 1971 <= time.year < 3000:
            raise ValueError(given)
    except ValueError:
        raise BadInput("bad-value", "`{given}` is no time", "write it as 2027-01-02T09:45", given=given[:80]) from None
    return (time if time.tzinfo else time.astimezone()).isoformat(timespec="seconds") if time else None
