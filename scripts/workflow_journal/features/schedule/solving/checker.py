"""Does an answer hold? Python's exact integers say, with no solver and none of the encoding's code."""

from __future__ import annotations

from itertools import pairwise

from ....core.records import Json
from ....core.text import Message
from .model import AllDifferent, Clause, Comparison, Constraint, NoOverlap, Puzzle, Sum, Table


def violations(puzzle: Puzzle, values: Json, objective: object = None) -> list[str]:
    """`objective` is the figure that the answer claims, if it claims one."""
    found: list[str] = [
        Message("`{name}` is not among the variables", name=name[:80])
        for name in values
        if name not in puzzle.variables
    ]
    found += [
        Message("`{name}` has no whole number", name=name)
        for name in puzzle.variables
        if type(values.get(name)) is not int
    ]
    if found:
        return found
    for name, domain in puzzle.variables.items():
        if not any(low <= values[name] <= high for low, high in domain):
            found.append(Message("variables.{name}: {value} is outside its domain", name=name, value=values[name]))
    for index, constraint in enumerate(puzzle.constraints):
        if not _holds(constraint, values):
            found.append(
                Message("constraints[{index}]: {text} does not hold", index=index, text=puzzle.wordings[index])
            )
    actual = objective_of(puzzle, values)
    if objective is not None and (type(objective) is not int or objective != actual):
        given = "none" if actual is None else actual
        found.append(
            Message("objective: the values give {actual}, not {claimed!r:.80}", actual=given, claimed=objective)
        )
    return found


def objective_of(puzzle: Puzzle, values: dict[str, int]) -> int | None:
    return _total(puzzle.objective, values) if puzzle.objective else None


def _holds(constraint: Constraint, values: dict[str, int]) -> bool:
    match constraint:
        case Clause():
            return any(_is_true(option, values) for option in constraint.options)
        case AllDifferent():
            return len({_total(member, values) for member in constraint.members}) == len(constraint.members)
        case Table():
            return ([values[name] for name in constraint.columns] in constraint.rows) == constraint.allowed
        case NoOverlap():
            present = (one for one in constraint.intervals if not one.condition or _is_true(one.condition, values))
            spans = sorted((_total(one.start, values), _total(one.length, values)) for one in present)
            return all(start + length <= later for (start, length), (later, _) in pairwise(spans))


def _is_true(comparison: Comparison, values: dict[str, int]) -> bool:
    difference = _total(comparison.difference, values)
    fitting = ("<", "<=", "!=") if difference < 0 else (">", ">=", "!=") if difference > 0 else ("==", "<=", ">=")
    return comparison.sign in fitting


def _total(total: Sum, values: dict[str, int]) -> int:
    return total.constant + sum(factor * values[name] for name, factor in total.terms.items())
