"""What can be wrong with a workspace. Each check names a place and the next step."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from ..core.errors import Problem
from ..core.text import clip
from ..tasks import model as tasks
from .cache import State
from .vanished import still_vanished

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .project import Project

# Rule -> what is wrong, and the next step.
_WORDING = {
    "unreadable-time": (
        "`{}` is not clearly a date, so this entry has no time",
        "write it as 2027-01-02 09:45",
    ),
    "unknown-verdict": ("`{}` is no verdict", "start it with PASS, WARN or FAIL, or remove the line"),
    "left-open": ("`{}` is never closed", "close the fence or comment"),
    "stray-marker": (
        "`{}` is left over from a git conflict",
        "see that the entries around it are whole, and remove it",
    ),
    "missed-redaction": ("this mark repeats text that was redacted elsewhere", "run `workflow check --fix`"),
    "stray-field": ("`{}` is outside any event", "move it into its event, above the comment and the rule"),
    "unreadable-entry": (
        "`{}` looks like part of an entry, but does not count as one",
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
    "unknown-task": (
        "this mark names {}, which is not exactly one task",
        "correct the reference, or add the task",
    ),
    "unknown-event": ("this entry answers #{}, which is not exactly one event", "correct the reference"),
    "two-versions": (
        "this entry differs from its copy at {}, which counts",
        "keep the right text in just one of them",
    ),
    "repeated-number": ("another event is #{} too; both count", "give this one a number that is free"),
    "cycle": ("{0} waits for itself, through other tasks", "run `workflow task edit {0} --after none`"),
}


def _problem(project: Project, rule: str, source: str, line: int, found: str = "") -> Problem:
    message, next_step = (text.format(clip(found, 80)) for text in _WORDING[rule])
    return Problem(rule, project.workspace.shown(source), line, message, next_step)


def flaws_in_text(project: Project, state: State, besides: Collection[object] = ()) -> Iterator[Problem]:
    for source, line, rule, found in state.rows("SELECT * FROM flaws ORDER BY source, line"):
        if (source, rule, found) not in besides:
            yield _problem(project, rule, source, line, found)


def damaged_files(project: Project, state: State) -> Iterator[Problem]:
    from ..journal.lines import UNFINISHED
    from .repair import text_of

    for source, rule in state.rows("SELECT name, damaged FROM sources WHERE damaged NOTNULL"):
        text = "\n" + text_of(project, source)
        start = text.find("\n" + ("<<<<<<< " if rule == "conflict" else UNFINISHED))
        yield _problem(project, rule, source, max(1, text.count("\n", 0, start + 1)))


def vanished_entries(project: Project, state: State) -> Iterator[Problem]:
    entries = [block.entry for block in still_vanished(project, state) if block.entry]
    if entries:
        names = [f"#{entry.number}" if entry.kind == "event" else entry.kind for entry in entries]
        yield Problem(
            "vanished",
            project.workspace.shown("JOURNAL.md"),
            1,
            f"entries that were in the journal are gone ({len(names)}): {clip(', '.join(names), 80)}",
            "`workflow check --restore` brings them back; `workflow check --forget` lets them go",
        )


def broken_links(project: Project, state: State) -> Iterator[Problem]:
    misfits = "SELECT rule, source, line, found FROM misfits JOIN copies USING (id) WHERE live"
    yield from (_problem(project, *row) for row in state.rows(misfits))
    unanswered = (
        "SELECT n, source, line FROM answers JOIN copies USING (n)"
        " WHERE target NOT IN (SELECT id FROM events UNION SELECT ref FROM events"
        " UNION SELECT number || '-' || substr(id, 1, 4) FROM events)"
    )
    for n, source, line in state.rows(unanswered):
        fields = state.entry(n).fields
        yield _problem(project, "unknown-event", source, line, fields.get("supersedes") or fields["ref"])


def differing_copies(project: Project, state: State) -> Iterator[Problem]:
    """A copy that nobody touched has merely been outdated, unless it shares a file with the one that counts."""
    pairs = (
        "SELECT spare.n, spare.source, spare.line, chosen.n, chosen.source, chosen.line FROM copies AS spare"
        " JOIN copies AS chosen ON chosen.id = spare.id AND chosen.live WHERE NOT spare.live"
    )
    for n, source, line, chosen, home, home_line in state.rows(pairs):
        spare = state.entry(n)
        if spare.fields != state.entry(chosen).fields and (spare.origin in ("edited", "redacted") or source == home):
            yield _problem(project, "two-versions", source, line, f"{project.workspace.shown(home)}:{home_line}")


def dependency_cycles(project: Project, state: State) -> Iterator[Problem]:
    """Each branch may add half of one."""
    for id in tasks.in_cycles(state):
        [(source, line)] = state.rows("SELECT source, line FROM copies WHERE id = ? AND live", id)
        yield _problem(project, "cycle", source, line, tasks.task(state, id)["ref"])


def repeated_numbers(project: Project, state: State) -> Iterator[Problem]:
    """Twins from two branches are as it should be. A typed twin is most likely a slip."""
    twins = "SELECT n, source, line, number FROM events JOIN copies USING (n) WHERE ref LIKE '%-%'"
    for n, source, line, number in state.rows(twins):
        if state.entry(n).origin == "typed":
            yield _problem(project, "repeated-number", source, line, str(number))


CHECKS: list[Callable[[Project, State], Iterator[Problem]]] = [
    damaged_files,
    vanished_entries,
    flaws_in_text,
    broken_links,
    differing_copies,
    dependency_cycles,
    repeated_numbers,
]
