"""What a Python test asserts, and the ways to keep it from running or from failing."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef

_ASSERTING = r"_*(assert|check|verify|expect)([_A-Z].*)?|raises|warns|deprecated_call|fail|AssertionError"
_SAME = ("assertEqual", "assertIs", "assertAlmostEqual")


_IGNORE_LISTS = ("collect_ignore", "collect_ignore_glob")
_REPORTS = r"p?print(_exc)?|debug|info|warn(ing)?|error|exception|log|write"


def name_called(node: ast.AST | None) -> str:
    """`c` for `a.b.c`, `a.b.c(…)` and `a.b.c[…]`."""
    if isinstance(node, ast.Call | ast.Subscript):
        return name_called(node.func if isinstance(node, ast.Call) else node.value)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def assertions_in(code: ast.stmt, helpers: set[str]) -> list[str]:
    """Once for each listed case, so that folding several tests into a parametrized one loses none."""
    found: list[ast.AST] = []
    for node in ast.walk(code):
        if isinstance(node, ast.Assert):
            is_joined = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And)
            found += getattr(node.test, "values", []) if is_joined else [node.test]
        elif isinstance(node, ast.Call) and ((name := name_called(node)) in helpers or re.fullmatch(_ASSERTING, name)):
            found.append(node)
    cases = [
        len(call.args[1].elts)
        for call in (code.decorator_list if isinstance(code, Function) else ())
        if isinstance(call, ast.Call) and name_called(call) == "parametrize" and len(call.args) > 1
        if isinstance(call.args[1], ast.List | ast.Tuple)
    ]
    return [*map(ast.unparse, found)] * max(cases, default=1)


def can_never_fail(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        return _is_always_true(node.test)
    if not isinstance(node, ast.Call) or not node.args:
        return False
    if name_called(node) in _SAME:
        return len(node.args) > 1 and _are_one_literal(*node.args[:2])
    first = node.args[0]
    if name_called(node) == "assertFalse":
        return isinstance(first, ast.Constant) and not first.value
    return name_called(node) == "assertTrue" and _is_always_true(first)


def compares_with_itself(node: ast.AST) -> bool:
    """As `f(x) == f(x)` does. Two new objects test `__eq__` or `__hash__`, and two reads of a stream may differ."""
    match node:
        case ast.Assert(ast.Compare(left, [ast.Eq()], [right])):
            pass
        case ast.Call(ast.Attribute(_, "assertEqual" | "assertAlmostEqual"), [left, right, *_]):
            pass
        case _:
            return False
    return ast.dump(left) == ast.dump(right) and not re.fullmatch(r"_*[A-Z]\w*|hash|next|read\w*", name_called(left))


def _is_always_true(test: ast.expr) -> bool:
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(items) | ast.List(items):
            return any(not isinstance(item, ast.Starred) for item in items)
        case ast.UnaryOp(ast.Not(), ast.Constant(value)):
            return not value
        case ast.BoolOp(operator, values):
            return (any if isinstance(operator, ast.Or) else all)(map(_is_always_true, values))
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            return _are_one_literal(left, right)
    return False


def _are_one_literal(left: ast.expr, right: ast.expr) -> bool:
    """Or one name."""
    return isinstance(left, ast.Constant | ast.Name) and ast.dump(left) == ast.dump(right)


def disabled_in(node: ast.AST) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement that switches tests or assertions off, and the code to quote for it."""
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
