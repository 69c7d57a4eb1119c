"""What one version of a file holds, in terms that do not depend on its language or its layout."""

from __future__ import annotations

import re

from ....core.records import Record

SILENCED, SKIPPED, STUB, SWALLOWED = "silenced-checker", "skipped-test", "stub", "swallowed-exception"
EMPTY, REMOVED, GENERATED = "empty-assertion", "removed-assertion", "generated-file"

UNFINISHED = r"\b(TODO|FIXME|XXX)\b"
TO_IMPLEMENT = rf"{UNFINISHED}\W*(?i:implement\b|stub\b|實作)"


class Shortcut(Record):
    rule: str
    what: str  # The code that a message quotes.
    line: int
    scope: str = ""  # The function or test that holds it.
    code: str = ""  # What it applies to, by which it is known after a move.
    value: str = ""  # Of a setting. Those that one setting gains are reported together.


class Routine(Record):
    """A function, or a test."""

    name: str
    line: int
    assertions: list[str]
    is_hollow: bool = False
    is_collected: bool = False  # A runner would take it for a test, in a file that it looks at.


class Contents(Record):
    shortcuts: list[Shortcut]
    routines: list[Routine]
    safeguards: list[str]  # Settings that make a checker stricter.
    names_used: frozenset[str] = frozenset()


def squeezed(code: str) -> str:
    """Without anything that a formatter adds or takes away."""
    return re.sub(r"""[\s'"`(),;]+""", "", code)
