"""Path patterns, as in .gitignore: `**` crosses folders, a bare name is found at any depth, `!` takes away."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import cache


def matches(path: str, patterns: Sequence[str]) -> bool:
    """The last pattern that fits decides."""
    fitting = (pattern for pattern in reversed(patterns) if _compiled(pattern.removeprefix("!"))(path.split("/")))
    return not next(fitting, "!").startswith("!")


def may_overlap(one: str, other: str) -> bool:
    """Whether some path could fit both. In doubt, yes."""
    if not any(sign in one for sign in "*?["):
        return matches(one.strip("/"), [other]) or _start(other).startswith(_start(one).rstrip("/") + "/")
    if not any(sign in other for sign in "*?["):
        return may_overlap(other, one)
    ends = sorted((re.split(r"[*?\]]", pattern)[-1] for pattern in (one, other)), key=len)
    starts = sorted((_start(one), _start(other)), key=len)
    return starts[1].startswith(starts[0]) and ("." not in ends[0] or ends[1].endswith(ends[0]))


def _start(pattern: str) -> str:
    return re.split(r"[*?\[]", pattern.removeprefix("./").lstrip("/"))[0]


@cache
def _compiled(pattern: str) -> Callable[[list[str]], bool]:
    pattern = pattern.replace("\\", "/")
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    parts = parts if "/" in pattern.rstrip("/") else ["**", *parts]
    tests = [None if part == "**" else re.compile(translate(part)).match for part in parts]

    def fits(names: list[str]) -> bool:
        """`reached` holds how many names the parts so far can have used. A folder that fits takes all below it."""
        reached = {0}
        for test in tests:
            if test is None:
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {used + 1 for used in reached if used < len(names) and test(names[used])}
        return bool(reached)

    return fits
