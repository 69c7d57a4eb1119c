"""The tables of the cache. Everything in them follows from the journal files."""

# Raise this with any change to the tables, the parser or the fold: caches of another version are rebuilt.
VERSION = 7

TABLES = """
-- What has been read.
CREATE TABLE sources (name TEXT PRIMARY KEY, signature, phase, settled, crc, place, damaged) WITHOUT ROWID;
CREATE TABLE flaws (source, line, rule, found);
CREATE TABLE copies (
    n INTEGER PRIMARY KEY, id, kind, key, counter, phase, source, line, text, entry,
    live, -- The one copy of its id that counts.
    gone  -- Not seen yet in the catch-up under way.
);
CREATE INDEX copies_by_id ON copies (id);
CREATE INDEX copies_by_place ON copies (source, line);
CREATE INDEX live_copies ON copies (key) WHERE live;
CREATE INDEX live_marks ON copies (key) WHERE live AND kind NOT IN ('event', 'legacy');
CREATE INDEX spare_copies ON copies (id) WHERE NOT live;
CREATE INDEX closes ON copies (source) WHERE kind = 'phase.closed';
CREATE INDEX gone_copies ON copies (gone) WHERE gone;
CREATE TABLE rendered (name TEXT PRIMARY KEY, signature, crc) WITHOUT ROWID;
CREATE TABLE local (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Events, which may arrive in any order.
CREATE TABLE events (
    n INTEGER PRIMARY KEY, id, key, number, ref, phase, time, title, verdict, model,
    retracted DEFAULT 0, superseded_by, in_force DEFAULT 1
);
CREATE INDEX events_by_key ON events (key);
CREATE INDEX events_by_number ON events (number);
CREATE INDEX events_by_phase ON events (phase, number);
CREATE INDEX troubles ON events (key) WHERE in_force AND verdict IN ('FAIL', 'WARN');
CREATE INDEX events_by_model ON events (key) WHERE model NOT IN ('', 'human', 'unknown');
CREATE TABLE answers (n INTEGER PRIMARY KEY, target, wording);
CREATE INDEX answers_by_target ON answers (target);
CREATE TABLE mentions (kind, name, key, n, content, PRIMARY KEY (kind, name, key, n)) WITHOUT ROWID;
CREATE TABLE topics (
    kind, name, label, count, latest, refs,
    content, -- A file's fingerprint in the latest event that lists it.
    result,  -- That event's reference, while it is in force.
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
CREATE INDEX topics_by_age ON topics (kind, latest);
CREATE VIRTUAL TABLE words USING fts5 (title, topics, rest, content='', tokenize='porter unicode61');

-- Marks, folded in order.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, key, counter, number, ref, title, status, criticality, owner, phase, changed,
    terms,  -- JSON: what a ticket or a claim asks beyond that, such as `covers` or `role`.
    blocked -- Why it waits for a person.
);
CREATE INDEX tasks_by_number ON tasks (number);
CREATE INDEX tasks_by_status ON tasks (status, key);
CREATE INDEX tasks_by_change ON tasks (status, changed);
CREATE INDEX blocked_tasks ON tasks (key) WHERE blocked NOTNULL;
CREATE TABLE needs (task, needed, PRIMARY KEY (task, needed)) WITHOUT ROWID;
CREATE TABLE items (id, key, kind, text, phase, met DEFAULT 0);
CREATE INDEX items_by_kind ON items (kind, key);
CREATE TABLE phases (number INTEGER PRIMARY KEY, name DEFAULT '', opened, closed);
CREATE TABLE facts (name TEXT PRIMARY KEY, value, key) WITHOUT ROWID;
CREATE TABLE subjects (family, subject, key, id, PRIMARY KEY (family, subject, key)) WITHOUT ROWID;
CREATE TABLE spending (task, phase, tokens, seconds, attempts);
CREATE INDEX spending_by_task ON spending (task);
CREATE TABLE misfits (id, rule, found);
"""

FOLDED_FROM_MARKS = ("tasks", "needs", "items", "phases", "facts", "subjects", "spending", "misfits")
