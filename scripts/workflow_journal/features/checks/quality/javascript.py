"""Reads JavaScript and TypeScript. A lexer blanks out comments and strings, and patterns do the rest."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator

from .model import EMPTY, SILENCED, SKIPPED, STUB, SWALLOWED, TO_IMPLEMENT, Contents, Routine, Shortcut, squeezed

_DIRECTIVE = (
    r"^[/*\s]*(@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable|tslint:disable|biome-ignore|deno-lint-ignore"
    r"|(?:istanbul|[cv]8) ignore|eslint [\w@/-]+: *\W?(?:off|0))"
)
_ALONE = r"(?<![\w$.])"
_TEST = rf"{_ALONE}(?:[xf]?it|x?test)(?:\s*\.\s*(?:only|skip|concurrent|serial|failing|fails|fixme))*\s*\("
_TABLE = rf"{_ALONE}(?:it|test)\s*\.\s*(?:each|for|skipIf|runIf)\s*\("
_SKIP = (
    rf"{_ALONE}(?:(?:it|test|describe|suite|context)(?:\s*\.\s*\w+)??\s*\.\s*(?:skip|skipIf|only|todo|fixme|failing|fails)\b"
    r"|(?:xit|xtest|xdescribe|fit|fdescribe)(?=\s*\(\s*['\"`])|(?:this|t|ctx)\.skip(?=\s*\())"
)
_SKIP_OPTION = r"(?<=[{,])\s*\b(?:skip|only|todo)\s*:\s*true(?=[^{}]{0,200}\}\s*,\s*(?:async|function|\(|\w+\s*=>))"
_ASSERTION = (
    rf"{_ALONE}(?:(?:t\.)?(?:expect|assert)[\w.]*|t\.(?:is|not|ok|true|false|(?:deepE|e)qual|throws\w*))\s*\("
    r"|\.should\b"
)
_ALWAYS_TRUE = (
    r"expect(?P<value>[\w.]+)\.to(?:Be|Equal|StrictEqual|\.equal|\.be\.)(?P=value)|expect(?:true|1)\.toBeTruthy"
    r"|assert(?:\.ok)?(?:true|1)|assert\.\w*[eE]qual(?P<same>true|false|\d)(?P=same)|expect[^.]*"
)
_NO_BODY = r"\{\s*(?:(?:return(?:\s+(?:null|undefined))?|continue)\s*;?\s*)?\}"
_SWALLOW = (
    rf"{_ALONE}catch\s*(?:\([^()]*\)\s*)?{_NO_BODY}"
    rf"|\.catch\s*\(\s*(?:async\s*)?(?:(?:\([^()]*\)|\w+)\s*=>|function\s*\([^()]*\))\s*(?:{_NO_BODY}|undefined|null)\s*,?\s*\)"
)
_THROWS_ONLY = r"(?:\)|=>|\)\s*:[^(){};]{1,200})\s*\{\s*(throw\s+new\s+\w+\s*\([^()]*\))\s*;?\s*\}"


def read_javascript(text: str, is_test: bool, has_markup: bool) -> Contents:
    source = _Source(text, is_test, has_markup)
    return Contents(list(source.shortcuts()), list(source.routines()), [])


class _Source:
    def __init__(self, text: str, is_test: bool, has_markup: bool) -> None:
        from pygments.lexers import get_lexer_by_name

        self._is_test, self._comments = is_test, {}
        code, bare = [], []
        # The lexer would take the apostrophe in `<p>Don't</p>` for the start of a string.
        lexed = re.sub(r"(?<=\w)'(?=\w)", "_", text) if has_markup else text
        for start, kind, token in get_lexer_by_name("tsx" if has_markup else "ts").get_tokens_unprocessed(lexed):
            token, is_comment = text[start : start + len(token)], "Comment" in tuple(kind)
            if is_comment:
                self._comments[start] = token
            code.append(" " * len(token) if is_comment else token)
            bare.append('"' * len(token) if "String" in tuple(kind) else code[-1])
        # Both are as long as the text. Neither has its comments, and `_bare` has only quotes for its strings.
        self._code, self._bare = "".join(code), "".join(bare)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._closers = _closers(self._bare)
        self._tests = sorted(self._find_tests()) if is_test else []

    def shortcuts(self) -> Iterator[Shortcut]:
        for start, comment in self._comments.items():
            if directive := re.search(_DIRECTIVE, comment):
                yield self._shortcut(SILENCED, directive[1], start)
            elif re.search(TO_IMPLEMENT, comment):
                yield self._shortcut(STUB, comment, start)
        for match in re.finditer(_SWALLOW, self._bare):
            yield self._shortcut(SWALLOWED, "catch", match.start())
        for match in re.finditer(_THROWS_ONLY, self._bare):
            thrown = self._code[slice(*match.span(1))]
            if not self._is_test and re.search(r"(?i)(not ?(yet )?|un)implemented|\btodo\b|未實作", thrown):
                yield self._shortcut(STUB, thrown, match.start(1))
        if self._is_test:
            yield from self._in_tests()

    def _in_tests(self) -> Iterator[Shortcut]:
        for match in re.finditer(f"{_SKIP}|{_SKIP_OPTION}", self._bare):
            yield self._shortcut(SKIPPED, "".join(match[0].split()), match.start())
        for start, assertion in self._assertions():
            is_statement = self._bare[:start].rstrip(" \t")[-1:] in "\n;{"
            if is_statement and re.fullmatch(_ALWAYS_TRUE, squeezed(assertion)) and _is_plain(assertion):
                yield self._shortcut(EMPTY, assertion, start)
        for start, end, title in self._tests:
            if (
                re.search(r"(=>|\))\s*\{\s*\}\s*,?\s*\)$", self._bare[start:end])
                and self._bare.count("{", start, end) == 1
            ):
                yield self._shortcut(EMPTY, title or "test", start)

    def routines(self) -> Iterator[Routine]:
        """What is asserted outside any test goes under the empty name."""
        held: dict[tuple[str, int], list[str]] = {(title, self._line(start)): [] for start, _, title in self._tests}
        for start, assertion in self._assertions() if self._is_test else ():
            held.setdefault(self._test_at(start), []).append(squeezed(assertion))
        return (
            Routine(title, line, assertions, is_collected=bool(title)) for (title, line), assertions in held.items()
        )

    def _find_tests(self) -> Iterator[tuple[int, int, str]]:
        for match in re.finditer(f"{_TEST}|({_TABLE})", self._bare):
            opening = self._after(match.end() - 1) if match[1] else match.end() - 1
            if title := re.compile(r'\(\s*("+)').match(self._bare, opening):
                yield match.start(), self._after(opening), self._code[slice(*title.span(1))].strip("'\"`")

    def _assertions(self) -> Iterator[tuple[int, str]]:
        """Each with the whole of its chain of calls."""
        link = re.compile(r"\s*\.\s*\w+|\(")
        for match in re.finditer(_ASSERTION, self._bare):
            end = match.end() - match[0].endswith("(")
            while step := link.match(self._bare, end):
                end = self._after(end) if step[0] == "(" else step.end()
            if not re.match(r"expect\.(?!soft|poll)", match[0]):  # Those build matchers.
                yield match.start(), self._code[match.start() : end]

    def _shortcut(self, rule: str, what: str, start: int) -> Shortcut:
        line = self._line(start)
        code = self._code[self._line_starts[line - 1] :].lstrip().partition("\n")[0]
        return Shortcut(rule, what, line, self._test_at(start)[0], squeezed(code))

    def _test_at(self, position: int) -> tuple[str, int]:
        holders = ((title, self._line(start)) for start, end, title in reversed(self._tests) if start <= position < end)
        return next(holders, ("", 1))

    def _after(self, opening: int) -> int:
        return self._closers.get(opening, opening) + 1

    def _line(self, position: int) -> int:
        return bisect(self._line_starts, position)


def _closers(code: str) -> dict[int, int]:
    closers, still_open = {}, []
    for match in re.finditer(r"[()]", code):
        if match[0] == "(":
            still_open.append(match.start())
        elif still_open:
            closers[still_open.pop()] = match.start()
    return closers


def _is_plain(assertion: str) -> bool:
    """Not a helper such as `expectRows(…)`, nor a comparison of two calls."""
    return bool(re.match(r"(expect|assert)\b", assertion)) and not re.search(r"\([^()]*\(", assertion)
