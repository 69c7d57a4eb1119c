"""What a source file offers to others, and what it imports. Patterns are enough for a sketch, and quick."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from ..core.records import Record
from ..workspace.paths import really_within

_READ_BYTES = 1 << 17
_DEFINITIONS = {
    "py pyi pyw": r"(?:async +)?(?:def|class) +([^\W_]\w*)",
    "js jsx mjs cjs ts tsx mts cts vue svelte": (
        r"(?:export +(?:(?:default|declare|abstract|async) +)*(?:function\*?|class|const|let|interface|type|enum) +"
        r"|(?:async +)?(?:function|class) +|(?:module\.)?exports\.)([\w$]+)"
    ),
    "go": r"(?:func|type) +([A-Z]\w*|main\b)",
    "rs": r"(?:pub(?:\(\w+\))? +(?:(?:async|unsafe|const) +)*(?:fn|struct|enum|trait|type|mod) +|fn (?=main\b))(\w+)",
    "java kt scala cs swift php rb": (
        r" {0,4}(?:[a-z]+ +){0,4}(?:class|interface|enum|record|struct|object|trait|module|protocol) +([A-Z]\w*)"
    ),
    "c h cc cpp hpp": r"(?!static)(?:\w[\w:<>]*[ *&]+){1,5}([\w:]+)\(",
    "r": r"([\w.]+) *(?:<-|=) *function\b",
    "jl lua sh ps1": r"(?:function +|(?=\w+\(\) *\{))([\w.-]+)",
}
_BY_EXTENSION = {extension: pattern for names, pattern in _DEFINITIONS.items() for extension in names.split()}
_LONG_TEXT = r'(?s)""".*?"""|\'\'\'.*?\'\'\'|(?<!\S)/\*.*?\*/'
_IMPORT = (
    r"""(?m)^[ \t]*(?:(?:from|import|use|mod|using|#include|\} from)[ \t].*|\t"[\w./-]+"$)|\b(?:require|source)\(.*"""
)


class Source(Record):
    symbols: list[str]  # In the order of the file.
    imported: set[str]  # Each word of its import lines.


def extension_of(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def is_source(path: str) -> bool:
    return extension_of(path) in _BY_EXTENSION


def read_source(root: str, path: str) -> Source:
    """Empty for anything but a source file inside the project."""
    full, text = os.path.join(root, path), ""
    if is_source(path) and os.path.isfile(full) and really_within(root, full):
        with suppress(OSError), open(full, "rb") as file:
            text = re.sub(_LONG_TEXT, "", file.read(_READ_BYTES).decode("utf-8-sig", "replace"))
    symbols = re.findall(f"(?m)^{_BY_EXTENSION[extension_of(path)]}", text) if text else []
    return Source(list(dict.fromkeys(symbols)), set(re.findall(r"[\w-]+", " ".join(re.findall(_IMPORT, text)))))
