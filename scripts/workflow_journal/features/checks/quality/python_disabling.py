"""Ways to keep a Python test from running, or from failing, that leave its assertions in the file."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from .python_tests import Function, assertions_in, name_called

_IGNORE_LISTS = ("collect_ignore", "collect_ignore_glob")
_REPORTS = r"p?print(_exc)?|debug|info|warn(ing)?|error|exception|log|write"


def disabled_in(node: ast.AST) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement that switches tests or assertions off, and how it is told."""
    if isinstance(node, ast.Module | ast.ClassDef):
        yield from _redefinitions(node.body)
    elif isinstance(node, Function) and node.name == "pytest_ignore_collect":
        yield node, node.name
    elif isinstance(node, Function) and node.name.startswith("test"):
        yield from _early_returns(node.body)
    elif isinstance(node, ast.If | ast.While) and (truth := _truth(node.test)) is not None:
        if _asserts(node.orelse if truth else node.body):
            yield node, ast.unparse(node).partition("\n")[0]
    elif isinstance(node, ast.For) and _truth(node.iter) is False and _asserts(node.body):
        yield node, ast.unparse(node).partition("\n")[0]
    elif isinstance(node, ast.Assign) and name_called(node.targets[0]) == "__test__" and _truth(node.value) is False:
        yield node, ast.unparse(node)


def ignored_files(node: ast.AST) -> list[ast.expr]:
    """What a statement adds to pytest's `collect_ignore`."""
    match node:
        case (
            ast.Assign([ast.Name(name)], value)
            | ast.AugAssign(ast.Name(name), _, value)
            | ast.AnnAssign(ast.Name(name), _, ast.expr() as value)
            | ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value])
        ) if name in _IGNORE_LISTS:
            return value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
    return []


def only_reports_failure(attempt: ast.Try, handler: ast.ExceptHandler) -> bool:
    """A handler that keeps the error for later, or tries again, does more than that."""
    calls = [statement.value if isinstance(statement, ast.Expr) else None for statement in handler.body]
    reports = [bool(re.fullmatch(_REPORTS, name_called(call))) for call in calls]
    rest = [statement for statement, is_report in zip(handler.body, reports, strict=True) if not is_report]
    moves_on = all(isinstance(statement, ast.Pass | ast.Return | ast.Continue | ast.Break) for statement in rest)
    return moves_on and _asserts(attempt.body) and not _asserts(attempt.orelse)


def _redefinitions(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, str]]:
    seen = set()
    for statement in body:
        if isinstance(statement, Function | ast.ClassDef) and statement.name.startswith(("test", "Test")):
            if statement.name in seen:
                yield statement, f"{'class' if isinstance(statement, ast.ClassDef) else 'def'} {statement.name} (again)"
            seen.add(statement.name)


def _early_returns(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, str]]:
    for position, statement in enumerate(body):
        if _leaves(statement) and _asserts(body[position + 1 :]):
            yield statement, "return"
        elif isinstance(statement, ast.If | ast.With | ast.AsyncWith | ast.For | ast.Try):
            yield from _early_returns(statement.body)


def _leaves(statement: ast.stmt) -> bool:
    """A branch that asserts something of its own before it returns is another case of the test."""
    if isinstance(statement, ast.If):
        return _leaves(statement.body[-1]) and not _asserts(statement.body)
    return isinstance(statement, ast.Return)


def _asserts(statements: list[ast.stmt]) -> bool:
    return any(assertions_in(statement, set()) for statement in statements)


def _truth(test: ast.expr) -> bool | None:
    """None if it is known only when the code runs."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.List([]) | ast.Tuple([]):
            return False
        case ast.UnaryOp(ast.Not(), operand) if (truth := _truth(operand)) is not None:
            return not truth
        case ast.BoolOp(operator, values) if (decisive := isinstance(operator, ast.Or)) in map(_truth, values):
            return decisive
    return None
