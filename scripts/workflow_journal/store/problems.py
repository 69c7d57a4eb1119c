"""What can be wrong with a workspace. Each check names a place and the next step."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from ..core.errors import Problem
from ..core.text import Message, clip
from ..journal.kinds import EVENT
from ..journal.lines import UNFINISHED
from ..workspace.checkout import Checkout
from ..workspace.layout import JOURNAL
from ..workspace.sparse import hidden_files, how_to_show
from .cache import State
from .vanished import still_vanished

# Rule -> what is wrong, and the next step.
_WORDING = {
    "unreadable-time": (
        "`{found}` is not clearly a date, so this entry has no time",
        "write it as 2027-01-02 09:45",
    ),
    "unknown-verdict": ("`{found}` is no verdict", "start it with PASS, WARN or FAIL, or remove the line"),
    "left-open": ("`{found}` is never closed", "close the fence or comment"),
    "stray-marker": (
        "`{found}` is left over from a git conflict",
        "see that the entries around it are whole, and remove it",
    ),
    "missed-redaction": ("this mark repeats text that was redacted elsewhere", "run `workflow check --fix`"),
    "stray-field": ("`{found}` is outside any event", "move it into its event, above the comment and the rule"),
    "unreadable-entry": (
        "`{found}` looks like part of an entry, but does not count as one",
        "an event starts `### [2027-01-02 09:45] Event #12 — Title`; restore a changed line from git",
    ),
    "conflict": (
        "git left a conflict here; both sides count",
        "run `workflow check --fix`, or just write again",
    ),
    "cut-write": (
        "a write was cut short here, and does not count",
        "run `workflow check --fix`, or just write again",
    ),
    "reformatted": (
        "a formatter has changed entries here; they count as they were written",
        "run `workflow check --fix`, or just write again",
    ),
    "unredacted": (
        "an old copy of this file has brought back text that was redacted",
        "run `workflow check --fix`, or just write again",
    ),
    "conflicted-copy": (
        "this is a second copy of the journal, as sync services leave them; its entries count",
        "`workflow check --fix` merges it and moves it to the backups",
    ),
    "secret": ("this holds {found}", 'revoke it, and run `workflow redact "THE SECRET"`'),
    "unknown-task": (
        "this mark names {found}, which is not exactly one task",
        "correct the reference, or add the task",
    ),
    "unknown-event": ("this entry answers #{found}, which is not exactly one event", "correct the reference"),
    "two-versions": (
        "this entry differs from its copy at {found}, which counts",
        "keep the right text in just one of them",
    ),
    "repeated-number": ("another event is #{found} too; both count", "give this one a number that is free"),
    "cycle": ("{found} waits for itself, through other tasks", "run `workflow task edit {found} --after none`"),
}


def problem_at(checkout: Checkout, rule: str, source: str, line: int, found: str = "") -> Problem:
    shown = Message(found) if rule == "secret" else clip(found, 80)
    message, next_step = (Message(text, found=shown) for text in _WORDING[rule])
    return Problem(rule, checkout.workspace.shown(source), line, message, next_step)


def flaws_in_text(checkout: Checkout, state: State, besides: Collection[object] = ()) -> Iterator[Problem]:
    for source, line, rule, found in state.rows("SELECT * FROM flaws ORDER BY source, line"):
        if (source, rule, found) not in besides:
            yield problem_at(checkout, rule, source, line, found)


def damaged_files(checkout: Checkout, state: State) -> Iterator[Problem]:
    for source, rule in state.rows("SELECT name, damaged FROM sources WHERE damaged NOTNULL"):
        text = "\n" + checkout.workspace.text_of(source)
        start = text.find("\n" + {"conflict": "<<<<<<< ", "cut-write": UNFINISHED}.get(rule, ""))
        yield problem_at(checkout, rule, source, max(1, text.count("\n", 0, start + 1)))


def vanished_entries(checkout: Checkout, state: State) -> Iterator[Problem]:
    entries = [block.entry for block in still_vanished(checkout, state) if block.entry]
    if entries:
        names = [
            f"#{one.number}" if one.kind == EVENT else clip(f"{one.kind} {one.fields['ref'] or one.fields['text']}", 40)
            for one in entries
        ]
        yield Problem(
            "vanished",
            checkout.workspace.shown(JOURNAL),
            1,
            Message(
                "entries that were in the journal are gone ({count}): {names}",
                count=len(names),
                names=clip(", ".join(names), 200),
            ),
            "`workflow check --restore` brings them back; `workflow check --forget` lets them go",
        )


def hidden_entries(checkout: Checkout, state: State) -> Iterator[Problem]:
    workspace = checkout.workspace
    if hidden := checkout.repository and hidden_files(
        checkout.repository, workspace.folder, workspace.journal_patterns
    ):
        cause = Message("this sparse checkout hides {path}, so entries are missing", path=hidden[0])
        yield Problem("hidden", workspace.shown(JOURNAL), 1, cause, how_to_show(hidden[0]))


def broken_links(checkout: Checkout, state: State) -> Iterator[Problem]:
    mark_problems = "SELECT rule, source, line, found FROM mark_problems JOIN copies USING (id) WHERE live"
    yield from (problem_at(checkout, *row) for row in state.rows(mark_problems))
    unanswered = (
        "SELECT DISTINCT n, source, line FROM answers JOIN copies USING (n)"
        " WHERE target NOT IN (SELECT id FROM events UNION SELECT ref FROM events"
        " UNION SELECT number || '-' || substr(id, 1, 4) FROM events)"
    )
    for n, source, line in state.rows(unanswered):
        fields = state.entry(n).fields
        yield problem_at(checkout, "unknown-event", source, line, fields.get("supersedes") or fields["ref"])


def differing_copies(checkout: Checkout, state: State) -> Iterator[Problem]:
    """A copy that nobody touched has merely been outdated, unless it shares a file with the one that counts."""
    pairs = (
        "SELECT spare.n, spare.source, spare.line, chosen.n, chosen.source, chosen.line FROM copies AS spare"
        " JOIN copies AS chosen ON chosen.id = spare.id AND chosen.live WHERE NOT spare.live"
    )
    for n, source, line, chosen, home, home_line in state.rows(pairs):
        spare = state.entry(n)
        if spare.fields != state.entry(chosen).fields and (spare.origin in ("edited", "redacted") or source == home):
            yield problem_at(checkout, "two-versions", source, line, f"{checkout.workspace.shown(home)}:{home_line}")


def repeated_numbers(checkout: Checkout, state: State) -> Iterator[Problem]:
    """Twins from two branches are as it should be. A typed twin is most likely a slip."""
    twins = "SELECT n, source, line, number FROM events JOIN copies USING (n) WHERE ref LIKE '%-%'"
    for n, source, line, number in state.rows(twins):
        if state.entry(n).origin == "typed":
            yield problem_at(checkout, "repeated-number", source, line, str(number))


CHECKS: list[Callable[[Checkout, State], Iterator[Problem]]] = [
    damaged_files,
    vanished_entries,
    hidden_entries,
    flaws_in_text,
    broken_links,
    differing_copies,
    repeated_numbers,
]
