"""From a problem file to a problem, or to a list of all its mistakes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ....core.errors import BadInput, did_you_mean
from ....core.records import Json
from ....core.text import Message
from .documents import read_document
from .notation import MAX_VALUE, NAME, Mistake, Notation, quoted, read_domain, whole_number
from .problem import AllDifferent, Clause, Constraint, Domain, Interval, NoOverlap, Puzzle, Sum, Table

T = TypeVar("T")

MAX_VARIABLES, MAX_CONSTRAINTS, MAX_MEMBERS = 10_000, 50_000, 1_000
_MISTAKES_SHOWN = 40
_KINDS = ["all_different", "table", "any", "no_overlap"]


def read_puzzle(path: str) -> Puzzle:
    reader = _Reader()
    puzzle = reader.puzzle(read_document(path))
    if reader.mistakes:
        lines = [f"{path}: {mistake}" for mistake in reader.mistakes[:_MISTAKES_SHOWN]]
        lines += [Message("… and {more:,} more", more=more)] if (more := len(reader.mistakes) - len(lines)) else []
        raise BadInput("bad-problem", "\n".join(lines), "mend the file; references/scheduling.md shows the format")
    return puzzle


class _Reader:
    """Notes each mistake with its place, and reads on."""

    def __init__(self) -> None:
        self.mistakes: list[str] = []
        self._place = ""
        self._notation = Notation({})

    def puzzle(self, given: Json) -> Puzzle:
        self._keys(given, ["variables", "constraints", "minimize", "maximize", "description"])
        variables = self._at("variables", self._variables, given.get("variables"))
        if not variables:
            return Puzzle({}, [], [], None, False)
        self._notation = Notation(variables[0])
        written = given.get("constraints", [])
        constraints = self._each("constraints", self._constraint, written, MAX_CONSTRAINTS)
        goals = [
            goal
            for key in ("minimize", "maximize")
            if key in given
            for goal in self._at(key, self._notation.sum, given[key])
        ]
        if "minimize" in given and "maximize" in given:
            self.mistakes.append("maximize: there is a `minimize` too; keep one")
        wordings = [] if self.mistakes else [quoted(one) for one in written]
        return Puzzle(variables[0], constraints, wordings, goals[0] if goals else None, "maximize" in given)

    def _variables(self, given: object) -> dict[str, Domain]:
        if not isinstance(given, dict) or not given:
            raise Mistake('give each name its domain, as in {"x": "0..9"}')
        if len(given) > MAX_VARIABLES:
            raise Mistake(f"there are {len(given):,}, and the limit is {MAX_VARIABLES:,}")
        found = {}
        for name, domain in given.items():
            if not re.fullmatch(NAME, name) or len(name) > 80:
                self.mistakes.append(f"variables: {quoted(name)} is no name; use up to 80 letters, digits and _")
            # A stand-in for a wrong domain keeps its uses from being reported as well.
            found[name] = next(iter(self._at(f".{name[:80]}", read_domain, domain)), [(1, 1)])
        return found

    def _constraint(self, given: object) -> Constraint:
        if isinstance(given, str):
            return Clause([self._notation.comparison(given)])
        if not isinstance(given, dict) or not given:
            raise Mistake(f'write a comparison such as "x + y <= 9", or an object with one of: {", ".join(_KINDS)}')
        kind = next((key for key in given if key in _KINDS), None)
        if not kind:
            raise Mistake(f"{quoted(key := next(iter(given)))} is no kind of constraint; {did_you_mean(key, _KINDS)}")
        if kind == "table":
            return self._table(given)
        self._keys(given, [kind])
        if kind == "any":
            return Clause(self._each(".any", self._notation.comparison, given[kind]))
        if kind == "all_different":
            return AllDifferent(self._each(".all_different", self._notation.single, given[kind]))
        return NoOverlap(self._each(".no_overlap", self._interval, given[kind]))

    def _table(self, given: Json) -> Table:
        self._keys(given, ["table", "allowed", "forbidden"])
        columns = self._each(".table", self._notation.variable, given["table"])
        if given["table"] == [] or ("allowed" in given) == ("forbidden" in given):
            raise Mistake("a table needs some variables, and either `allowed` or `forbidden` rows")

        def row(cells: object) -> list[int]:
            if not isinstance(cells, list) or (isinstance(given["table"], list) and len(cells) != len(given["table"])):
                raise Mistake(f"{quoted(cells)} is not a list with one number for each of the table's variables")
            return [whole_number(cell) for cell in cells]

        key = "allowed" if "allowed" in given else "forbidden"
        return Table(columns, self._each(f".{key}", row, given[key], MAX_CONSTRAINTS), key == "allowed")

    def _interval(self, given: object) -> Interval:
        if not isinstance(given, dict) or not {"start", "length"} <= given.keys():
            raise Mistake('an interval needs a start and a length, as in {"start": "x", "length": 3}')
        self._keys(given, ["start", "length", "if"])
        start, length = self._notation.single(given["start"]), self._notation.single(given["length"])
        if self._notation.span(length)[0] < 1:
            raise Mistake("its length could be less than 1; for an interval that may be absent, use `if`")
        if max(map(self._reach, (start, length))) > MAX_VALUE:
            raise Mistake(f"its start and its length may be at most {MAX_VALUE:,} either side of 0")
        return Interval(start, length, self._notation.comparison(given["if"]) if "if" in given else None)

    def _reach(self, total: Sum) -> int:
        return max(map(abs, self._notation.span(total)))

    def _keys(self, given: Json, known: Sequence[str]) -> None:
        for key in given:
            if key not in known:
                place = self._place or "at the top"
                self.mistakes.append(f"{place}: {quoted(key)} does not belong here; {did_you_mean(key, list(known))}")

    def _each(self, step: str, read: Callable[[Any], T], given: object, limit: int = MAX_MEMBERS) -> list[T]:
        if not isinstance(given, list) or len(given) > limit:
            self.mistakes.append(f"{self._place}{step}: this must be a list of at most {limit:,}")
            return []
        return [one for index, item in enumerate(given) for one in self._at(f"{step}[{index}]", read, item)]

    def _at(self, step: str, read: Callable[[Any], T], given: object) -> list[T]:
        """What was read one step further in, or nothing."""
        outer, self._place = self._place, self._place + step
        try:
            return [read(given)]
        except Mistake as mistake:
            self.mistakes.append(f"{self._place}: {mistake}")
            return []
        finally:
            self._place = outer
