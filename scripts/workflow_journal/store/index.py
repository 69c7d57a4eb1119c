"""The tables derived from events. Adding and removing commute, so a pull costs only what it brought."""

from __future__ import annotations

import json
import re
from binascii import crc32
from collections import Counter
from itertools import groupby

from ..core.records import Json
from ..journal import kinds
from ..journal.entry import Entry, suffixed
from ..journal.event import PROSE_FIELDS
from ..journal.markup import shown
from ..journal.sweeps import sweep_of
from .cache import State

REFS_PER_TOPIC = 20

# Letters past Latin-1, among which are the unspaced ones. Their own ranges would take ten times as long to compile.
_BEYOND_LATIN = r"[^\x00-\xff\W]+"


def wording_of(title: str) -> int:
    """Tells apart typed events that two branches gave one number and time, and so one id."""
    return crc32(title.encode()) % 10_000


class EventIndex:
    def __init__(self, state: State) -> None:
        self._state = state
        self._topics: Counter[tuple[str, str]] = Counter()
        self._numbers: set[int] = set()  # Of events whose reference or force may have changed.

    def add(self, n: int, entry: Entry) -> None:
        state, fields = self._state, entry.fields
        state.do("INSERT INTO words (rowid, title, topics, rest) VALUES (?, ?, ?, ?)", n, *_searchable(entry))
        for target, wording in answered(entry):
            state.do("REPLACE INTO answers VALUES (?, ?, ?, ?)", n, target, wording, entry.kind)
            self._numbers.add(self._number_of(target))
        if entry.kind != kinds.EVENT:
            return
        if state.value(
            "SELECT 1 FROM events WHERE number = ?1 UNION ALL SELECT 1 FROM answers WHERE target IN (?2, ?3, ?4)",
            *(entry.number, entry.id, str(entry.number), suffixed(entry.number, entry.id)),
        ):
            self._numbers.add(entry.number)
        state.do(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL, 1, 0)",
            *(n, entry.id, entry.key, entry.number, str(entry.number), entry.phase, entry.time),
            *(fields["title"], fields.get("verdict"), fields.get("model", "")),
            *(sweep_of(fields), fields.get("params", ""), _numbers(fields["metrics"]) if "metrics" in fields else None),
        )
        topics, contents = _topics(entry), fingerprints_in(entry)
        outputs = {*fields.get("artifacts", ())} - {*fields.get("inputs", ())} if "execution" in fields else ()
        mentions = [(kind, name, entry.key, n, contents.get(name), name in outputs) for kind, name in topics]
        state.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?)", mentions)
        self._topics.update(topics)

    def remove(self, n: int, entry: Entry) -> None:
        state = self._state
        state.do(
            "INSERT INTO words (words, rowid, title, topics, rest) VALUES ('delete', ?, ?, ?, ?)",
            *(n, *_searchable(entry)),
        )
        for target, _ in answered(entry):
            state.do("DELETE FROM answers WHERE n = ?", n)
            self._numbers.add(self._number_of(target))
        if state.do("DELETE FROM events WHERE n = ?", n):
            for topic in _topics(entry):
                state.do("DELETE FROM mentions WHERE (kind, name, key, n) = (?, ?, ?, ?)", *topic, entry.key, n)
                self._topics[topic] -= 1
            self._numbers.add(entry.number)

    def settle(self) -> None:
        while self._numbers:
            self._review(self._numbers.pop())
        for topic, change in self._topics.items():
            self._summarise(topic, change)

    def _number_of(self, target: str) -> int:
        found = self._state.value("SELECT number FROM copies JOIN events USING (n) WHERE copies.id = ?", target)
        digits = target.partition("-")[0]
        return int(found if found is not None else digits if digits.isdecimal() and len(digits) < 10 else 0)

    def _review(self, number: int) -> None:
        """Work out the reference of each event with this number, and whether it is in force."""
        state = self._state
        twins = state.rows(
            "SELECT n, id, title, ref, retracted, superseded_by, dead_end FROM events WHERE number = ? ORDER BY key",
            number,
        )
        by_wording = {wording_of(title): n for n, _, title, *_ in twins}
        answers_to: dict[int, list[tuple[str, str, str | None, bool]]] = {n: [] for n, *_ in twins}
        for n, id, *_ in twins:
            for wording, key, kind, by, withdrawn in state.rows(
                "SELECT wording, coalesce(events.key, ''), kind, events.ref, events.retracted"
                " FROM answers LEFT JOIN events USING (n) WHERE target IN (?, ?, ?) AND n != ?",
                *(id, suffixed(number, id), str(number) if len(twins) == 1 else id, n),
            ):
                answers_to[by_wording.get(wording, n)].append((key, kind, by, withdrawn))
        for n, id, _, *before in twins:
            ref = suffixed(number, id) if len(twins) > 1 else str(number)
            answers = sorted(answers_to[n], key=lambda answer: answer[0], reverse=True)
            marks = {kind for _, kind, _, _ in answers}
            retracted, dead_end = kinds.EVENT_RETRACTED in marks, kinds.DEAD_END in marks
            superseded_by = next((by for _, _, by, withdrawn in answers if by and not withdrawn), None)
            if before != [ref, retracted, superseded_by, dead_end]:
                state.do(
                    "UPDATE events SET (ref, retracted, superseded_by, in_force, dead_end) = (?, ?, ?, ?, ?)"
                    " WHERE n = ?",
                    *(ref, retracted, superseded_by, not retracted and not superseded_by, dead_end, n),
                )
                entry = state.entry(n)
                self._topics.update(dict.fromkeys(_topics(entry), 0))
                self._numbers.update(self._number_of(target) for target, _ in answered(entry))

    def _summarise(self, topic: tuple[str, str], change: int) -> None:
        state = self._state
        newest = state.rows(
            "SELECT mentions.key, ref, in_force, content, is_output FROM mentions JOIN events USING (n)"
            " WHERE kind = ? AND name = ? ORDER BY mentions.key DESC LIMIT ?",
            *(*topic, REFS_PER_TOPIC),
        )
        if not newest:
            state.do("DELETE FROM topics WHERE kind = ? AND name = ?", *topic)
            return
        refs = ", ".join(f"#{ref}" if in_force else f"~~#{ref}~~" for _, ref, in_force, *_ in reversed(newest))
        count = change + (state.value("SELECT count FROM topics WHERE kind = ? AND name = ?", *topic) or 0)
        key, ref, in_force, content, is_output = newest[0]
        state.do(
            "REPLACE INTO topics VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(*topic, shown(topic[1]), count, key, refs, content, ref if in_force and not is_output else None),
        )


def answered(entry: Entry) -> list[tuple[str, int | None]]:
    """The events that this entry is about or supersedes: each one's id and wording, or the reference that was typed."""
    typed = entry.fields.get("ref" if entry.kind.startswith("event.") else "supersedes")
    if typed and "answers" in entry.links:
        return [
            (str(one["answers"]), one.get("wording")) for one in (entry.links, *entry.links.get("more_answers", ()))
        ]
    return [(ref, None) for ref in typed.split(", ")] if typed else []


def fingerprints_in(entry: Entry) -> dict[str, str]:
    """Of an event's files and inputs, as it was logged."""
    return {**entry.links.get("files", {}), **entry.links.get("inputs", {})}


def sweep_topic(phase: int, sweep: str) -> str:
    return f"{phase} {sweep}"


def setup_topic(fields: Json) -> str:
    """What a run shares with the same run made again."""
    return f"{crc32(ascii((fields.get('command') or fields['title'], fields.get('params'))).encode()):08x}"


def _numbers(metrics: str) -> str | None:
    from ..journal.metrics import read_values

    return json.dumps(values, ensure_ascii=False) if (values := read_values(metrics)) else None


def _topics(entry: Entry) -> set[tuple[str, str]]:
    fields = entry.fields
    topics = {("tag", tag) for tag in fields.get("tags", ())}
    topics.update(
        ("file", path.replace("\\", "/")) for name in ("artifacts", "inputs") for path in fields.get(name, ())
    )
    if "task" in entry.links:
        topics.add(("task", entry.links["task"]))
    if "execution" in fields:
        topics.add(("setup", setup_topic(fields)))
    if sweep := sweep_of(fields):
        topics.add(("sweep", sweep_topic(entry.phase, sweep)))
    return topics


def _searchable(entry: Entry) -> tuple[str, str, str]:
    # Other marks only repeat the words of what they change.
    has_own_words = "." not in entry.kind or entry.kind.endswith((".set", ".added", ".edited"))
    fields = entry.fields if has_own_words else {}
    rest = [
        fields[name] for name in (*PROSE_FIELDS, "params", "command", "verdict_note", "body", "text") if name in fields
    ]
    topics = [*fields.get("tags", ()), *fields.get("artifacts", ())]
    title, rest_text = fields.get("title", ""), "\n".join([*rest, *fields.get("slides", ())])
    return with_bigrams(title), with_bigrams(" ".join(topics)), with_bigrams(rest_text)


def with_bigrams(text: str) -> str:
    """Text as FTS5 should index it, since its tokenizers take a whole Chinese sentence for one word.

    Each character of an unspaced run starts one token, so a prefix query finds a single one too.
    """
    if text.isascii():
        return text
    from unicodedata import normalize

    return re.sub(_BEYOND_LATIN, _bigrams, normalize("NFKC", text))


def _bigrams(match: re.Match[str]) -> str:
    if not is_unspaced(min(match[0])):
        runs = (("".join(letters), unspaced) for unspaced, letters in groupby(match[0], is_unspaced))
        return "".join(with_bigrams(run) if unspaced else run for run, unspaced in runs)
    run = match[0]
    return f" {' '.join(map(str.__add__, run, run[1:]))} {run[-1]} "


def is_unspaced(token: str) -> bool:
    return token[0] > "\u2e7f"
