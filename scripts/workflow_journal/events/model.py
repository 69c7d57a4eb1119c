"""Questions about events. A query gives row numbers, so that only the events shown are ever loaded."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from itertools import chain, repeat

from ..commands.reply import CLIPPED, TIME, Shape
from ..core.errors import BadInput
from ..core.records import Json
from ..journal import kinds
from ..journal.entry import Entry, read_ref
from ..journal.event import FIELDS, Event
from ..store import marks
from ..store.cache import State, load_entry
from ..store.index import answered, fingerprints_in, wording_of
from ..workspace.paths import composed, folded, is_same_file, on_disk

_TROUBLE = "in_force AND verdict IN ('FAIL', 'WARN') AND NOT dead_end"  # Word for word as in its index.
_VALUE = {
    "type": "object",
    "required": ["value", "unit"],
    "properties": {"unit": {"type": "string"}}
    | {name: {"type": "number"} for name in ("value", "before", "sd", "low", "high")},
}
EVENT_SHAPE = Shape(
    Event,
    "event",
    {
        "values": Shape(dict, additionalProperties=_VALUE),
        "time": (TIME, None),
        "tags": [Shape(str, pattern="^[^#]")],
        **CLIPPED,
    },
    description="`number` is null for a passage of an adopted file. `stale` has its files that changed since.",
)


def find(state: State, ref: str) -> Event:
    return event(state, event_row(state, ref))


def event_row(state: State, ref: str) -> int:
    number, _, suffix = read_ref(ref).partition("-")
    wanted = int(number) if number.isdecimal() and len(number) < 10 else -1
    rows = state.rows("SELECT n, id, ref, title FROM events WHERE number = ? ORDER BY key", wanted)
    rows = [row for row in rows if row[1].startswith(suffix)]
    if not rows:
        raise BadInput("unknown-ref", "there is no event {ref}", "run `workflow events` to see them", ref=ref)
    if len(rows) > 1:
        twins = " and ".join(f"{twin} ({title})" for _, _, twin, title in rows)
        raise BadInput(
            "ambiguous-ref",
            "two branches both made event {ref}: {twins}",
            "name one of them in full",
            ref=ref,
            twins=twins,
        )
    return int(rows[0][0])


def row_of(state: State, id: str) -> int:
    return int(state.value("SELECT n FROM copies WHERE id = ? AND live", id))


def event(state: State, n: int) -> Event:
    [(stored, ref, retracted, superseded_by, dead_end, sweep, numbers)] = state.rows(
        "SELECT entry, ref, retracted, superseded_by, dead_end, sweep, numbers"
        " FROM copies LEFT JOIN events USING (n) WHERE n = ?",
        n,
    )
    entry = load_entry(stored)
    fields, links = entry.fields, entry.links
    given = {field.name: fields.get(field.name, [] if field.form == "list" else "") for field in FIELDS}
    given |= {name: fields.get(name, "") for name in ("title", "body", "verdict_note")}
    # A merge may since have given the task or the events that it names a twin, and so a longer reference.
    task = "task" in links and state.value("SELECT ref FROM tasks WHERE id = ?", links["task"])
    superseded = [
        state.value("SELECT ref FROM copies JOIN events USING (n) WHERE copies.id = ?", target) or written
        for (target, _), written in zip(
            answered(entry), chain(fields.get("supersedes", "").split(", "), repeat("?")), strict=False
        )
    ]
    given |= {
        "verdict": fields.get("verdict"),
        "model": fields.get("model", "unknown"),
        "task": (task or fields["task"]) if "task" in fields else None,
        "supersedes": superseded[0] if superseded else None,
        "params": _pairs(fields["params"]) if "params" in fields else {},
    }
    return Event(
        ref=ref or fields["at"],
        number=entry.number if ref else None,
        id=entry.id,
        time=entry.time,
        phase=entry.phase,
        author=entry.author,
        superseded_by=superseded_by,
        retracted=bool(retracted),
        receipt=_receipt_behind(state, entry),
        values=json.loads(numbers) if numbers else {},
        commit=fields.get("commit"),
        command=_words(fields["command"]) if "command" in fields else None,
        inputs=fields.get("inputs", []),
        supersedes_all=superseded,
        stale=[],
        unlogged=[],
        execution=_pairs(fields["execution"]) if "execution" in fields else None,
        sweep=sweep or "",
        dead_end=bool(dead_end),
        **given,
    )


def _pairs(text: str) -> Json:
    from ..journal.params import read_params

    return read_params(text)


def _words(command: str) -> list[str]:
    import shlex

    try:
        return shlex.split(command)
    except ValueError:  # Someone typed it with a quote left open.
        return command.split()


def fingerprints(state: State, event: Event) -> dict[str, str]:
    """Of its files and inputs, as it was logged. A typed event has none."""
    return fingerprints_in(state.entry(row_of(state, event.id)))


def link_to(state: State, event: Event) -> Json:
    """For an entry that answers it."""
    is_typed = state.entry(row_of(state, event.id)).origin == "typed"
    return {"answers": event.id, **({"wording": wording_of(event.title)} if is_typed else {})}


def with_id(state: State, id: str) -> Event:
    return event(state, row_of(state, id))


def _receipt_behind(state: State, event: Entry) -> str | None:
    """The run that gave this event its verdict. Without one, the verdict is a claim."""
    runs = marks.with_id(state, "run", event.links.get("receipt", ""))
    agrees = runs and (runs[0].kind == kinds.RUN_PASSED) == (event.fields.get("verdict") == "PASS")
    return marks.receipt_ref(runs[0].id) if agrees else None


def reason_given(state: State, event: Event) -> str:
    """Why it was retracted, or closed as a dead end."""
    kind = kinds.EVENT_RETRACTED if event.retracted else kinds.DEAD_END
    answers = state.column("SELECT n FROM answers WHERE target IN (?, ?) AND kind = ?", event.id, event.ref, kind)
    return "; ".join(filter(None, (state.entry(n).fields.get("text") for n in answers)))


def latest_in_force(state: State, limit: int) -> list[int]:
    """Oldest first. A sweep is there as its last run, beside the `limit` others, so that it pushes none out."""
    latest = state.rows("SELECT key, n FROM events WHERE in_force AND sweep = '' ORDER BY key DESC LIMIT ?", limit)
    sweeps = state.column(
        "SELECT name FROM topics WHERE kind = 'sweep' AND latest > ? ORDER BY latest DESC LIMIT ?",
        *(latest[-1][0] if len(latest) == limit else "", limit),
    )
    for sweep in sweeps:
        latest += state.rows(
            "SELECT mentions.key, n FROM mentions JOIN events USING (n)"
            " WHERE kind = 'sweep' AND name = ? AND in_force ORDER BY mentions.key DESC LIMIT 1",
            sweep,
        )
    return [n for _, n in sorted(latest)]


def withdrawn(state: State) -> dict[str, str]:
    """The ref of each event that was retracted or superseded, by its id."""
    return dict(state.rows("SELECT id, ref FROM events WHERE NOT in_force"))


def matching(
    state: State,
    *,
    tags: list[str] | None = None,
    files: list[str] | None = None,
    phase: int | None = None,
    verdict: str | None = None,
    since: str | None = None,
) -> list[int]:
    """Oldest first. An event must have every tag, and any of the files."""
    topics = [("tag", [tag]) for tag in tags or ()] + ([] if files is None else [("file", files)])
    condition, values = where(topics, {"phase = ?": phase, "verdict = ?": verdict, "time >= ?": since})
    return state.column(f"SELECT n FROM events WHERE {condition} ORDER BY key", *values)


def where(topics: list[tuple[str, list[str]]], tests: Json) -> tuple[str, list[object]]:
    """A condition on events, with its values. Each topic is a kind and its names, of which an event needs one."""
    mentions = "n IN (SELECT n FROM mentions WHERE kind = ? AND name IN ({}))"
    conditions = [(mentions.format(", ".join("?" * len(names))), [kind, *names]) for kind, names in topics]
    conditions += [(test, [value]) for test, value in tests.items() if value is not None]
    return " AND ".join(test for test, _ in conditions) or "1", [value for _, values in conditions for value in values]


def files_called(state: State, path: str, root: str) -> list[str]:
    """The logged paths that `path` means: itself, or else a folder of them or the end of them, in any case."""
    if same := spellings(state, path, root):
        return same
    names = _files_with(state, path)
    if os.path.lexists(os.path.join(root, path)):  # A file that was never logged is not its twin that was.
        names = [name for name in names if folded(name) != folded(path)]
    return names[:5000]


def spellings(state: State, path: str, root: str) -> list[str]:
    """Each name that this file was logged under: another system, or an older version, may have spelt it otherwise."""
    return [name for name in _files_with(state, path) if is_same_file(root, name, path)]


def _files_with(state: State, part: str) -> list[str]:
    """SQLite knows nothing of accents, or of case beyond ASCII, so it finds too many and we choose among them."""
    part = folded(f"/{part.strip('/')}/")
    pattern = "".join(sign if _has_one_form(sign) else "%" for sign in part[:1000])
    names = state.column("SELECT name FROM topics WHERE kind = 'file' AND '/' || name || '/' LIKE ?", f"%{pattern}%")
    return [name for name in names if part in folded(f"/{name}/")]


def _has_one_form(sign: str) -> bool:
    """As far as LIKE can tell. An accent on its own is printable, and no letter."""
    return sign.isascii() or not sign.isprintable() or (sign.isalpha() and sign == composed(sign.upper(), "NFD"))


def mentioning(state: State, kind: str, name: str, limit: int) -> list[int]:
    """The newest events with this tag, file or task, newest first."""
    return state.column(
        "SELECT n FROM mentions WHERE kind = ? AND name = ? ORDER BY key DESC LIMIT ?", kind, name, limit
    )


def next_to_list(state: State, event: Event, path: str) -> list[int]:
    """The first later event that lists another version of the file, and stands. None, if there is none."""
    return state.column(
        "SELECT later.n FROM mentions AS own JOIN mentions AS later USING (kind, name)"
        " JOIN events ON events.n = later.n"
        " WHERE kind = 'file' AND name = ?1 AND own.key = (SELECT key FROM events WHERE n = ?2) AND later.key > own.key"
        " AND later.content != own.content AND in_force AND NOT dead_end ORDER BY later.key LIMIT 1",
        *(path, row_of(state, event.id)),
    )


def measured_or_failed(state: State, phase: int, words: str) -> list[tuple[str, int]]:
    """Keys and rows of failures, and of events with a value that the words name. Newest first, retracted too."""
    return state.rows(
        "SELECT key, n FROM events WHERE phase = ? AND superseded_by ISNULL AND (verdict = 'FAIL' OR EXISTS"
        " (SELECT 1 FROM json_each(numbers) AS value WHERE instr(lower(?), lower(value.key)))) ORDER BY key DESC",
        *(phase, words),
    )


def unresolved(state: State) -> list[int]:
    """Failures and warnings that are neither answered nor closed, newest first."""
    return state.column(f"SELECT n FROM events WHERE {_TROUBLE} ORDER BY key DESC")


def current_row(state: State, n: int) -> int | None:
    """The event that now stands for this one: itself, its last correction, or none if it was retracted."""
    seen = set()
    while n not in seen:
        seen.add(n)
        [(retracted, by)] = state.rows("SELECT retracted, superseded_by FROM events WHERE n = ?", n) or [(False, None)]
        if not by:
            return None if retracted else n
        n = event_row(state, by)
    return None  # Typed corrections can go round in a circle.


def logged_content(state: State, path: str, root: str) -> str | None:
    """The file's fingerprint in the latest event that lists it."""
    if not path.isprintable():  # A name that is not valid Unicode cannot have been logged.
        return None
    rows = state.rows(  # Asked of every changed file, so only spellings that the index can find.
        "SELECT name, content FROM topics WHERE kind = 'file' AND name IN (?, ?, ?, ?) ORDER BY +latest DESC",
        *(path, composed(path), composed(path, "NFD"), on_disk(root, path)),
    )
    return next((content for name, content in rows if is_same_file(root, name, path)), None)


def resting_on(state: State, path: str, other_than: str) -> list[int]:
    """Events in force that hold the file as it was last logged, if that was not as `other_than`. Newest first."""
    return state.column(
        "SELECT n FROM (SELECT n, key, content, is_output FROM mentions"
        "   WHERE kind = 'file' AND name = ?1 ORDER BY key DESC LIMIT 20) AS latest JOIN events USING (n)"
        " WHERE content = (SELECT content FROM topics WHERE kind = 'file' AND name = ?1) AND content != ?2"
        " AND in_force AND NOT is_output ORDER BY latest.key DESC",
        *(path, other_than),
    )


def latest_results(state: State, newest: int, also: Iterable[str]) -> list[tuple[str, str, str]]:
    """Path, fingerprint and event, for the files logged last and for `also`. Newest first."""
    results = "SELECT latest, name, content, result FROM topics WHERE kind = 'file'"
    rows = set(state.rows(f"{results} ORDER BY latest DESC LIMIT ?", newest))
    rows.update(row for path in also if path.isprintable() for row in state.rows(f"{results} AND name = ?", path))
    return [row[1:] for row in sorted(rows, key=lambda row: row[:2], reverse=True) if row[2] and row[3]]


def latest_phase_with_events(state: State) -> int | None:
    number: int | None = state.value("SELECT phase FROM events WHERE in_force ORDER BY phase DESC LIMIT 1")
    return number


def model_in_use(state: State) -> str | None:
    """The model of the latest event or report that names one."""
    model: str | None = state.value(
        "SELECT * FROM (SELECT model, key FROM events WHERE model NOT IN ('', 'human', 'unknown')"
        " ORDER BY key DESC LIMIT 1) UNION ALL SELECT value, key FROM facts WHERE name = 'model.used'"
        " ORDER BY key DESC"
    )
    return model


def count(state: State) -> int:
    return int(state.value("SELECT count(*) FROM events"))


def failure_count(state: State) -> int:
    return int(state.value(f"SELECT count(*) FROM events WHERE {_TROUBLE} AND verdict = 'FAIL'"))


def last_time(state: State) -> str | None:
    time: str | None = state.value("SELECT time FROM events ORDER BY key DESC LIMIT 1")
    return time


def tags(state: State) -> list[str]:
    return state.column("SELECT name FROM topics WHERE kind = 'tag'")


def most_logged_files(state: State) -> list[tuple[str, int]]:
    """Each with its number of events."""
    return state.rows("SELECT name, count FROM topics WHERE kind = 'file' ORDER BY count DESC, latest DESC, name")


def most_telling(state: State, files: list[str], limit: int) -> list[tuple[str, Event]]:
    """Events in force that list any of these, each with one such file: failures, then warnings, then the newest."""
    rows = state.rows(
        "SELECT min(name), n FROM mentions JOIN events USING (n)"
        f" WHERE kind = 'file' AND name IN ({', '.join('?' * len(files))}) AND in_force GROUP BY n"
        " ORDER BY verdict IS 'FAIL' DESC, verdict IS 'WARN' DESC, events.key DESC LIMIT ?",
        *(*files, limit),
    )
    return [(name, event(state, n)) for name, n in rows]


def topic_lines(state: State, kind: str, line: str, limit: int) -> tuple[str, int]:
    """The latest tags or files, each as `line` with its name, count and events. Then how many are left out."""
    too_old = state.value("SELECT latest FROM topics WHERE kind = ? ORDER BY latest DESC LIMIT ?, 1", kind, limit)
    lines = state.value(  # Thousands of rows, at every write: SQLite formats them five times as fast as Python.
        "SELECT group_concat(printf(?, label, count, refs), char(10))"
        " FROM (SELECT * FROM topics WHERE kind = ? AND +latest > ? ORDER BY name)",
        *(line, kind, too_old or ""),
    )
    more = too_old and state.value("SELECT count(*) FROM topics WHERE kind = ? AND latest <= ?", kind, too_old)
    return lines or "", more or 0
