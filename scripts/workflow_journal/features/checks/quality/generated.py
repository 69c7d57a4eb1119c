"""Files that say a program wrote them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from posixpath import basename

_HEADER_LINES = 10
_COMMENT = r"""\s*(#|//|/?\*|<!--|--|;|\"\"\"|''')"""
_MARKER = (
    r"(?i)@generated\b|\bgenerated\b.*\bdo(n't| not) (edit|modify|change)|\bdo not (edit|modify)\b.*\bgenerated\b"
    r"|^\W*((this )?(file|code) (is |was |has been )?)?(auto-?|automatically )generated\b|自動(產生|生成).*勿"
)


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
