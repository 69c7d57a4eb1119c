"""What an agent pays to start work, in tokens."""

from __future__ import annotations

import math
import os

from ..core.files import read_bytes, relative
from ..core.records import Record
from ..workspace.layout import JOURNAL, Workspace

# Tokens for each byte of UTF-8, by kind. benchmarks/token_error.py measures how far off they are.
_LETTERS, _DIGITS = bytes(range(65, 91)) + bytes(range(97, 123)) + b" ", b"0123456789"
_PER_LETTER, _PER_DIGIT, _PER_SIGN, _PER_WIDE_BYTE = 0.2, 0.9, 0.7, 0.38
ERROR_PERCENT = 25

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules")
_STATE = {
    "CHECKPOINT.md": "clear old blockers: `workflow blocker --clear N`",
    "TASKS.md": "finish or drop old tasks: `workflow task drop REF`",
    "PROJECT_STATE.md": "clear old notes: `workflow note --clear N`",
}
_OLD_FOLDERS = ("_workflow", "_internal_experiments")


class Cost(Record):
    file: str
    tokens: int
    remedy: str


def estimate(text: str) -> int:
    return _estimate(text.encode(errors="replace"))


def _estimate(content: bytes) -> int:
    not_letters = content.translate(None, _LETTERS)
    not_digits = not_letters.translate(None, _DIGITS)
    wide = len(not_digits.translate(None, bytes(range(128))))
    letters, digits, signs = len(content) - len(not_letters), len(not_letters) - len(not_digits), len(not_digits) - wide
    return math.ceil(letters * _PER_LETTER + digits * _PER_DIGIT + signs * _PER_SIGN + wide * _PER_WIDE_BYTE)


def start_up_costs(root: str, workspace: Workspace | None) -> list[Cost]:
    """Dearest first. Our journal is not among them: the brief stands in for it, however long it grows."""
    remedies = {os.path.join(root, name): "move detail into files that are read on demand" for name in _INSTRUCTIONS}
    for folder in (*(os.path.join(root, name) for name in _OLD_FOLDERS), *([workspace.folder] if workspace else [])):
        is_ours = workspace is not None and workspace.has_header and folder == workspace.folder
        old = dict.fromkeys((*_STATE, JOURNAL), "have agents read `workflow brief` instead, or `workflow phase close`")
        remedies |= {os.path.join(folder, name): remedy for name, remedy in (_STATE if is_ours else old).items()}
    distinct = {os.path.realpath(path): path for path in reversed(remedies) if os.path.isfile(path)}
    costs = [
        Cost(
            relative(path, root),
            _estimate(read_bytes(path).replace(b"\0", b"")),
            remedies[path],
        )
        for path in distinct.values()
    ]
    return sorted(costs, key=lambda cost: (-cost.tokens, cost.file))
