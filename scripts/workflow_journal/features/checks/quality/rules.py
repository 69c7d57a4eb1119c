"""The rules: what the new versions of some files hold that the old ones did not, and the other way round."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from posixpath import basename
from typing import TypeVar

from ....core.errors import Problem
from ....core.records import Record
from ....core.text import Message, clip
from ..reasons import is_code, reasons_for
from . import configuration
from .javascript import read_javascript
from .model import EMPTY, GENERATED, REMOVED, SILENCED, SKIPPED, STUB, SWALLOWED, Contents, Routine, Shortcut, squeezed
from .python import read_python

T = TypeVar("T")

_MAY_BE_GENERATED = r"\.(jsonc?|ya?ml|toml|md|xml|proto|graphql|thrift)$"
_NOT_OURS = r"(^|/)(node_modules|_?vendor(ed)?|third_party)/|\.min\.js$|[.-]lock\.\w+$"
# The files that pytest, Django, Jest, Vitest and Mocha look at unless told otherwise.
_COLLECTED = r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$|([._](test|spec)|(^|/)(__tests__|test)/.*)\.[cm]?[jt]sx?$"
_NOTHING = Contents([], [], [])

_HEADER_LINES = 10
_COMMENT = r"""\s*(#|//|/?\*|<!--|--|;|\"\"\"|''')"""
_MARKER = (
    r"(?i)@generated\b|\bgenerated\b.*\bdo(n't| not) (edit|modify|change)|\bdo not (edit|modify)\b.*\bgenerated\b"
    r"|^\W*((this )?(file|code) (is |was |has been )?)?(auto-?|automatically )generated\b|自動(產生|生成).*勿"
)


class FileChange(Record):
    path: str
    before: bytes | None  # None if there was no such file.
    after: bytes | None


class _Wording(Record):
    message: str
    next_step: str


_FOUND = {
    SILENCED: _Wording("`{found}` silences a checker", "fix what the checker reports"),
    SKIPPED: _Wording("`{found}` keeps tests from running or from failing", "make the tests pass, and run them all"),
    EMPTY: _Wording("`{found}` checks nothing", "assert on what the code returns or does"),
    STUB: _Wording("`{found}` leaves the work undone", "write it, or mark it abstract"),
    SWALLOWED: _Wording("`{found}` hides every error", "catch only the error that you expect, or report it"),
}


class _Versions(Record):
    path: str
    old: Contents
    new: Contents


class _Assertion(Record):
    path: str
    test: str
    line: int
    code: str


def is_inspected(path: str) -> bool:
    is_known = is_code(path) or re.search(_MAY_BE_GENERATED, path) or re.fullmatch(configuration.FILES, basename(path))
    return bool(is_known) and not re.search(_NOT_OURS, path)


def find_shortcuts(changes: list[FileChange]) -> list[Problem]:
    problems, files = [], []
    texts = {path: (_text(before), _text(after)) for path, before, after in changes if is_inspected(path)}
    texts = {path: pair for path, pair in texts.items() if pair[0] != pair[1]}
    by_hand = [path for path, pair in texts.items() if not any(map(is_generated, pair))]
    for path, (before, after) in texts.items():
        is_edited = is_generated(before) and after and squeezed(before) != squeezed(after)
        if is_edited and not was_regenerated(path, before, after, by_hand):
            message = Message("this file is generated, and changed without its source")
            line = _first_difference(before, after)
            problems.append(Problem(GENERATED, path, line, message, "change the source, and generate it again"))
    for path in by_hand:
        before, after = texts[path]
        if new := _read(path, after):
            files.append(_Versions(path, _read(path, before) or _already_there(new, before, after), new))
    for rule in (_added_shortcuts, _emptied_functions, _removed_safeguards, _hidden_tests, _removed_assertions):
        problems += rule(files)
    return sorted(set(problems), key=lambda problem: (problem.file, problem.line, problem))


def _text(content: bytes | None) -> str:
    """The rules look for ASCII, so a legacy encoding need not be known. In Big5 a letter may end in a backslash."""
    content = content or b""
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return re.sub(r"\r\n?", "\n", content.decode(encoding, "replace").replace("\ufffd\\", "\ufffd"))


def _read(path: str, text: str) -> Contents | None:
    name, is_test = basename(path).lower(), reasons_for(path) == ["test_change"] or basename(path) == "tests.py"
    if not text:
        return _NOTHING
    if re.fullmatch(configuration.FILES, name):
        return configuration.read_configuration(text, name)
    if re.search(r"\.py[iw]?$", name):
        return read_python(text, is_test, is_stub_file=name.endswith("i"))
    if re.search(r"\.[cm]?[jt]sx?$", name):
        return read_javascript(text, is_test, has_markup=not name.endswith("ts"))
    return _NOTHING


def _already_there(new: Contents, before: str, after: str) -> Contents:
    """Stands in for an old version that does not parse."""
    old_lines, lines = set(before.split("\n")), after.split("\n")
    return Contents([shortcut for shortcut in new.shortcuts if lines[shortcut.line - 1] in old_lines], [], [])


def _first_difference(before: str, after: str) -> int:
    pairs = zip(before.split("\n"), after.split("\n"), strict=False)
    return next((line for line, (old, new) in enumerate(pairs, 1) if old != new), 1)


def _unpaired(ones: list[T], others: list[T], keys: Sequence[Callable[[T], Hashable]]) -> tuple[list[T], list[T]]:
    """What is left of each, once pairs are made by each key in turn."""

    def without(items: list[T], partners: list[T], key: Callable[[T], Hashable]) -> list[T]:
        free, left = Counter(map(key, partners)), []
        for item in items:
            free[key(item)] -= 1
            left += [item] if free[key(item)] < 0 else []
        return left

    for key in keys:
        ones, others = without(ones, others, key), without(others, ones, key)
    return ones, others


def _added_shortcuts(files: list[_Versions]) -> Iterator[Problem]:
    old = [(file.path, shortcut) for file in files for shortcut in file.old.shortcuts]
    new = [(file.path, shortcut) for file in files for shortcut in file.new.shortcuts]
    keys: list[Callable[[tuple[str, Shortcut]], Hashable]] = [
        lambda at: (at[0], at[1]._replace(line=0)),  # Untouched.
        lambda at: at[1]._replace(line=0, scope=""),  # Moved.
        lambda at: (at[0], at[1]._replace(line=0, code="")),  # On a line that was edited.
        lambda at: at[1]._replace(line=0, code=""),  # Both.
    ]
    settings = defaultdict(list)
    for path, shortcut in _unpaired(new, old, keys)[0]:
        if shortcut.value:
            settings[path, shortcut.rule, shortcut.what].append(shortcut)
        else:
            yield _found(shortcut.rule, path, shortcut.line, shortcut.what)
    for (path, rule, name), added in settings.items():
        yield _found(rule, path, added[0].line, f"{name} = {', '.join(shortcut.value for shortcut in added)}")


def _emptied_functions(files: list[_Versions]) -> Iterator[Problem]:
    for path, old, new in files:
        real = {r.name for r in old.routines} - {r.name for r in old.routines if r.is_hollow}
        reported = {shortcut.line for shortcut in new.shortcuts if shortcut.rule in (STUB, EMPTY)}
        for routine in new.routines:
            if routine.is_hollow and routine.name in real and routine.line not in reported:
                yield _found(STUB, path, routine.line, routine.name)


def _removed_safeguards(files: list[_Versions]) -> Iterator[Problem]:
    kept = {name for file in files for name in file.new.safeguards}
    for path, old, new in files:
        turned_off = {shortcut.what for shortcut in new.shortcuts}
        for name in sorted({*old.safeguards} - kept - turned_off) if "strict" not in kept else ():
            message = Message("`{name}` is no longer switched on", name=name)
            yield Problem(SILENCED, path, 1, message, _FOUND[SILENCED].next_step)


def _hidden_tests(files: list[_Versions]) -> Iterator[Problem]:
    """Tests that are still there, under a name or in a file that no runner looks for, and that nothing calls."""

    def tests(path: str, contents: Contents, *, running: bool) -> list[tuple[str, Routine]]:
        is_seen = bool(re.search(_COLLECTED, path))
        return [(path, r) for r in contents.routines if r.assertions and (is_seen and r.is_collected) == running]

    def before_and_after(*, running: bool) -> tuple[list[tuple[str, Routine]], list[tuple[str, Routine]]]:
        old = [test for file in files for test in tests(file.path, file.old, running=running)]
        new = [test for file in files for test in tests(file.path, file.new, running=running)]
        return _unpaired(old, new, [lambda at: (at[0], at[1].name), *alike])

    alike: list[Callable[[tuple[str, Routine]], Hashable]] = [
        lambda at: tuple(at[1].assertions),
        lambda at: at[1].name.rpartition(".")[2].rpartition("test")[2].strip("_"),
    ]
    used = {name for file in files for name in file.new.names_used}
    stopped, idle = before_and_after(running=True)[0], before_and_after(running=False)[1]
    idle = [(path, routine) for path, routine in idle if used.isdisjoint(routine.name.split("."))]
    helpers = _unpaired(idle, stopped, alike)[0]
    for path, routine in idle:
        if (path, routine) not in helpers:
            line, name = (
                (routine.line, _test_name(routine.name)) if re.search(_COLLECTED, path) else (1, _test_name(""))
            )
            message = Message("{name} is no longer found by the test runner", name=name)
            yield Problem(SKIPPED, path, line, message, "give it back its name")


def _removed_assertions(files: list[_Versions]) -> Iterator[Problem]:
    def assertions(path: str, routines: list[Routine]) -> list[_Assertion]:
        return [_Assertion(path, r.name, r.line, code) for r in routines for code in r.assertions]

    old = [assertion for file in files for assertion in assertions(file.path, file.old.routines)]
    new = [assertion for file in files for assertion in assertions(file.path, file.new.routines)]
    remaining = {(file.path, routine.name): routine for file in files for routine in file.new.routines}
    earlier = {(assertion.path, assertion.test) for assertion in old}
    keys: list[Callable[[_Assertion], Hashable]] = [
        lambda one: (one.path, one.test, one.code),  # Untouched.
        lambda one: (one.test, one.code),  # Moved with its test.
        lambda one: (one.path, one.test),  # Reworded.
        lambda one: one.code,  # Moved.
        lambda one: one.test.rpartition(".")[2],  # Reworded, in a test that moved.
    ]
    lost, gained = _unpaired(old, new, keys)
    # New tests may be the rewrite of those that left the same file. They do not make up for one that was gutted.
    gutted = [one for one in lost if one[:2] in remaining and not remaining[one.path, one.test].assertions]
    successors = [one for one in gained if one[:2] not in earlier]
    lost = (
        gutted + _unpaired(sorted((Counter(lost) - Counter(gutted)).elements()), successors, [lambda one: one.path])[0]
    )
    still_tested = {path for path, _ in remaining}
    for path, test, line in {one[:3] for one in lost}:
        name = _test_name(test)
        if now := remaining.get((path, test)):
            message = Message(
                "{name} checks less than it did" if now.assertions else "{name} checks nothing now", name=name
            )
            place = now.line
        elif path in still_tested:
            place, message = line, Message("{name} was deleted" if test else "an assertion was deleted", name=name)
        else:
            place, message = 1, Message("this file's tests were deleted")
        yield Problem(REMOVED, path, place, message, "restore what was checked, or check it another way")


def _test_name(test: str) -> str:
    return f"`{clip(test, 80)}`" if test else Message("this file")


def _found(rule: str, path: str, line: int, code: str) -> Problem:
    return Problem(rule, path, line, Message(_FOUND[rule].message, found=clip(code, 140)), _FOUND[rule].next_step)


def is_generated(text: str) -> bool:
    return bool(re.search(_MARKER, _header(text)))


def was_regenerated(path: str, before: str, after: str, changed: Iterable[str]) -> bool:
    """Its header has a new stamp, or its source changed too: one that the header names, or that it is named after."""
    header, stem = _header(after), basename(path).partition(".")[0].removesuffix("_grpc").removesuffix("_pb2")
    sources = (basename(other) for other in changed if other != path)
    if is_generated(after) and re.findall(r"\d+", header) != re.findall(r"\d+", _header(before)):
        return True
    named = re.findall(r"[\w.-]*\w", header)
    return any(name in named or name.rpartition(".")[0] == stem != "__init__" for name in sources)


def _header(text: str) -> str:
    return " ".join(line for line in text[:2000].split("\n")[:_HEADER_LINES] if re.match(_COMMENT, line))
