"""What a Python test asserts."""

from __future__ import annotations

import ast
import re

Function = ast.FunctionDef | ast.AsyncFunctionDef

_ASSERTING = r"_*(assert|check|verify|expect)([_A-Z].*)?|raises|warns|deprecated_call|fail|AssertionError"
_SAME = ("assertEqual", "assertIs", "assertAlmostEqual")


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
