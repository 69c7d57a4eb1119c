"""Reads Python."""

from __future__ import annotations

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterator

from .model import (
    EMPTY,
    SILENCED,
    SKIPPED,
    STUB,
    SWALLOWED,
    TO_IMPLEMENT,
    UNFINISHED,
    Contents,
    Routine,
    Shortcut,
    squeezed,
)
from .python_tests import (
    Function,
    assertions_in,
    can_never_fail,
    compares_with_itself,
    disabled_in,
    ignored_files,
    name_called,
    only_reports_failure,
)

_DIRECTIVE = (
    r"(?i)#\s*((?:(?:ruff|flake8):\s*)?noqa\b|(?:type|pyright|ty|pyrefly):\s*ignore\b|nosec\b|nosemgrep\b|pyre-(?:ignore|fixme)"
    r"|pragma:?\s*no\s*(?:cover|branch)|pylint:\s*(?:disable|skip-file)|mypy:\s*(?:ignore-errors|disable-error-code)"
    r"|ruff:\s*disable|pyright:\s*\w+\s*=\s*false)"
)
_SKIPS = (
    r"(pytest\.(mark\.)?(skip|skipif|xfail|importorskip)|unittest\.(case\.)?(skip|skipIf|skipUnless|expectedFailure|SkipTest)"
    r"|self\.skipTest)"
)
_NOT_FOR_TESTS = r"TYPE_CHECKING|__main__|ImportError|ModuleNotFoundError|sys\.(version_info|platform)|os\.name"
# In the name of a test that has reason to compare a call with itself.
_OF_SAMENESS = (
    r"(?i)determin|stable|cach|memo|same|idempot|repeat|reproduc|consistent|twice|equal|(?<![a-z])eq|hash|singleton"
)
_CATCH_ALLS = {"Exception", "BaseException", "AssertionError"}
_DECLARES_ONLY = r"(?i)abstract|overload|dispatch"
_FOR_SUBCLASSES = r"Protocol|ABC|Abstract|Base|Mixin|Interface"


def read_python(text: str, is_test: bool, is_stub_file: bool) -> Contents | None:
    """None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        comments = {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}
        return _Source(text, module, comments, is_test, is_stub_file).read()
    except (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError):
        return None


class _Source:
    def __init__(self, text: str, module: ast.Module, comments: dict[int, str], is_test: bool, is_stub_file: bool):
        self._lines, self._module, self._comments = text.split("\n"), module, comments
        self._is_test, self._is_stub_file = is_test, is_stub_file
        self._parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
        self._functions = [node for node in self._parents if isinstance(node, Function)]
        self._bases = {name_called(b) for node in self._parents if isinstance(node, ast.ClassDef) for b in node.bases}
        self._imported = {
            alias.asname or alias.name: f"{node.module}.{alias.name}"
            if isinstance(node, ast.ImportFrom)
            else alias.name
            for node in self._parents
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        }

    def read(self) -> Contents:
        shortcuts = [
            Shortcut(rule, what, node.lineno, self._scope(node), self._code(node))
            for node in self._parents
            if isinstance(node, ast.stmt | ast.expr | ast.ExceptHandler)
            for rule, what in self._shortcuts_at(node)
        ]
        shortcuts += [*self._in_comments(), *(self._disabled() if self._is_test else ())]
        used = frozenset(name_called(node) for node in self._parents if isinstance(node, ast.Name | ast.Attribute))
        return Contents(shortcuts, list(self._routines()), [], used)

    def _disabled(self) -> Iterator[Shortcut]:
        for node in (self._module, *self._parents):
            for statement, what in disabled_in(node):
                yield Shortcut(SKIPPED, what, statement.lineno, self._scope(statement), self._code(statement))
            for file in ignored_files(node):
                yield Shortcut(SKIPPED, "collect_ignore", file.lineno, value=ast.unparse(file))

    def _shortcuts_at(self, node: ast.AST) -> Iterator[tuple[str, str]]:
        if isinstance(node, ast.Attribute | ast.Name) and re.fullmatch(_SKIPS, name := self._full_name(node)):
            yield SKIPPED, name
        elif isinstance(node, ast.ExceptHandler) and _catches_all(node.type) and self._swallows(node):
            yield SWALLOWED, f"except {ast.unparse(node.type)}" if node.type else "except"
        elif isinstance(node, ast.Call) and name_called(node) == "suppress" and any(map(_catches_all, node.args)):
            yield SWALLOWED, ast.unparse(node)
        elif isinstance(node, Function):
            if self._is_test and _is_hollow(node) and self._is_collected(node):
                yield EMPTY, node.name
            elif self._is_stub(node):
                yield STUB, node.name
        elif can_never_fail(node) or (compares_with_itself(node) and not re.search(_OF_SAMENESS, self._scope(node))):
            yield EMPTY, ast.unparse(node)

    def _swallows(self, handler: ast.ExceptHandler) -> bool:
        attempt = self._parents[handler]
        hides_failure = self._is_test and isinstance(attempt, ast.Try) and only_reports_failure(attempt, handler)
        return hides_failure or all(map(_gives_up, handler.body))

    def _is_stub(self, function: Function) -> bool:
        body, owner = _statements(function), self._parents[function]
        if len(body) > 1 or self._only_declares(function):
            return False
        span = range(function.lineno, (function.end_lineno or 0) + 1)
        notes = [ast.get_docstring(function) or "", *(self._comments.get(line, "") for line in span)]
        is_unfinished = any(re.search(UNFINISHED, note) for note in notes)
        if body and isinstance(body[0], ast.Raise) and name_called(body[0].exc) == "NotImplementedError":
            is_explained = re.search(r"(?i)subclass|overrid|support|cannot|can't", ast.unparse(function))
            return is_unfinished or not (self._is_test or is_explained or self._is_for_subclasses(owner))
        if is_unfinished:
            return _is_hollow(function) or (isinstance(body[0], ast.Return) and _is_fixed(body[0].value))
        # Hooks and command groups are empty on purpose: methods, callbacks, decorated functions, a docstring alone.
        if len(function.body) == 1 and ast.get_docstring(function):
            return False
        is_plain = isinstance(owner, ast.Module) and not function.decorator_list and not self._is_test
        return is_plain and _is_hollow(function) and not re.search(r"no_?op|nothing|null|dummy", function.name)

    def _only_declares(self, function: Function) -> bool:
        owner = self._parents[function]
        return (
            self._is_stub_file
            or any(re.search(_DECLARES_ONLY, ast.unparse(decorator)) for decorator in function.decorator_list)
            or (isinstance(owner, ast.ClassDef) and "Protocol" in map(name_called, owner.bases))
            or any(isinstance(n, ast.If) and name_called(n.test) == "TYPE_CHECKING" for n in self._around(function))
        )

    def _is_for_subclasses(self, owner: ast.AST) -> bool:
        if not isinstance(owner, ast.ClassDef):
            return False
        is_abc = any(name_called(base).startswith("ABC") for base in (*owner.bases, *(k.value for k in owner.keywords)))
        return is_abc or owner.name in self._bases or bool(re.search(_FOR_SUBCLASSES, owner.name))

    def _is_collected(self, function: Function) -> bool:
        is_fixture = any(name_called(decorator) == "fixture" for decorator in function.decorator_list)
        owner = self._parents[function]
        if isinstance(owner, ast.ClassDef) and not owner.bases and owner.name not in self._bases:
            has_constructor = any(isinstance(one, Function) and one.name == "__init__" for one in owner.body)
            if has_constructor or not owner.name.startswith("Test"):
                return False
        return function.name.startswith("test") and not is_fixture and not self._is_nested(function)

    def _in_comments(self) -> Iterator[Shortcut]:
        uncoverable = {line for node in self._parents for line in _lines_no_test_covers(node)}
        for line, comment in self._comments.items():
            code = squeezed(self._lines[line - 1].removesuffix(comment))
            directives = re.findall(_DIRECTIVE, comment)
            found = [(SILENCED, f"# {d}") for d in directives if not (d.startswith("pragma") and line in uncoverable)]
            found += [(STUB, comment)] if re.search(TO_IMPLEMENT, comment) else []
            for rule, what in found:
                holders = [f for f in self._functions if f.lineno <= line <= (f.end_lineno or 0)]
                if not (rule == STUB and holders and self._is_stub(holders[-1])):
                    yield Shortcut(rule, what, line, self._scope(holders[-1]) if holders else "", code)

    def _routines(self) -> Iterator[Routine]:
        outermost = [function for function in self._functions if not self._is_nested(function)]
        helpers = {f.name for f in outermost if self._is_test and assertions_in(f, set())}
        for function in outermost:
            if not self._only_declares(function):
                assertions = assertions_in(function, helpers) if self._is_test else []
                yield Routine(
                    self._scope(function),
                    function.lineno,
                    assertions,
                    _is_hollow(function),
                    self._is_collected(function),
                )

    def _full_name(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._full_name(node.value)}.{node.attr}"
        return self._imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])

    def _is_nested(self, function: Function) -> bool:
        return any(isinstance(node, Function) for node in self._around(function))

    def _scope(self, node: ast.AST) -> str:
        return ".".join([n.name for n in (node, *self._around(node)) if isinstance(n, Function | ast.ClassDef)][::-1])

    def _code(self, node: ast.AST) -> str:
        """The statement that holds it. A decorator goes with a body, so that it survives a new name."""
        statement = next(n for n in (node, *self._around(node)) if isinstance(n, ast.stmt))
        if statement is not node and isinstance(statement, Function | ast.ClassDef):
            return "\n".join(map(ast.unparse, statement.body))
        return ast.unparse(statement)


def _lines_no_test_covers(node: ast.AST) -> range:
    """A branch that depends on how, where or with what Python runs."""
    if isinstance(node, ast.If | ast.ExceptHandler):
        condition = node.test if isinstance(node, ast.If) else node.type
        if condition and re.search(_NOT_FOR_TESTS, ast.unparse(condition)):
            return range(node.lineno, (node.end_lineno or 0) + 1)
    return range(0)


def _statements(function: Function) -> list[ast.stmt]:
    return [statement for statement in function.body if not _does_nothing(statement)]


def _is_hollow(function: Function) -> bool:
    return not _statements(function)


def _does_nothing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def _gives_up(statement: ast.stmt) -> bool:
    return _does_nothing(statement) or ast.unparse(statement) in ("continue", "break", "return", "return None")


def _is_fixed(value: ast.expr | None) -> bool:
    return value is None or not any(isinstance(node, ast.Name) for node in ast.walk(value))


def _catches_all(caught: ast.expr | None) -> bool:
    if isinstance(caught, ast.Tuple):
        return any(map(_catches_all, caught.elts))
    return caught is None or name_called(caught) in _CATCH_ALLS
