"""What an agent pays to start work, in tokens."""

from __future__ import annotations

import math
import os

from ..commands.operation import operation
from ..commands.options import COUNT, option
from ..commands.reply import Reply
from ..core.context import Context
from ..core.errors import BadInput
from ..core.files import read_bytes, relative
from ..core.records import Record
from ..version03 import OLDEST_FOLDERS
from ..workspace.checkout import Checkout
from ..workspace.layout import JOURNAL, Workspace, find_workspace
from ..workspace.settings import DEFAULTS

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
_BLOAT = 11  # The exit code.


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


@operation(
    "tokens",
    "Estimate what an agent reads at start; exit 11 if too much",
    option("threshold", "default: token_threshold, or 3000", COUNT),
    answer={
        "files": [{"file": str, "tokens": int}],
        "total": int,
        "threshold": int,
        "error_percent": int,
        "remedy": (str, None),
    },
    needs_workspace=False,
)
def tokens(context: Context, threshold: int | None) -> Reply:
    try:
        checkout = Checkout(find_workspace(context.folder), context)
        costs = start_up_costs(checkout.workspace.root, checkout.workspace)
        limit = threshold or checkout.settings.value("token_threshold")
    except BadInput as error:  # The oldest layouts are no workspace, but their cost is still worth knowing.
        costs = start_up_costs(os.path.abspath(context.folder or "."), None)
        limit = threshold or DEFAULTS["token_threshold"]
        if error.code != "no-workspace" or not costs:
            raise
    tell, total = context.tell, sum(cost.tokens for cost in costs)
    remedy = f"{costs[0].file}: {tell(costs[0].remedy)}" if total > limit else None
    in_all = tell("in all, of {limit} allowed (an estimate, ±{error}%)", limit=f"{limit:,}", error=ERROR_PERCENT)
    lines = [*(f"{cost.tokens:>7,}  {cost.file}" for cost in costs), f"{total:>7,}  {in_all}"]
    lines += [f"TOKEN BLOAT — {remedy}"] if remedy else []
    files = [{"file": cost.file, "tokens": cost.tokens} for cost in costs]
    data = {"files": files, "total": total, "threshold": limit, "error_percent": ERROR_PERCENT, "remedy": remedy}
    return Reply(data, "\n".join(lines), _BLOAT if remedy else 0)


def start_up_costs(root: str, workspace: Workspace | None) -> list[Cost]:
    """Dearest first. Our journal is not among them: the brief stands in for it, however long it grows."""
    remedies = {os.path.join(root, name): "move detail into files that are read on demand" for name in _INSTRUCTIONS}
    for folder in (*(os.path.join(root, name) for name in OLDEST_FOLDERS), *([workspace.folder] if workspace else [])):
        is_ours = workspace is not None and workspace.has_header and folder == workspace.folder
        old = dict.fromkeys((*_STATE, JOURNAL), "have agents read `workflow brief` instead, or `workflow phase close`")
        remedies |= {os.path.join(folder, name): remedy for name, remedy in (_STATE if is_ours else old).items()}
    distinct = {os.path.realpath(path): path for path in reversed(remedies) if os.path.isfile(path)}
    costs = [
        Cost(relative(path, root), _estimate(read_bytes(path).replace(b"\0", b"")), remedies[path])
        for path in distinct.values()
    ]
    return sorted(costs, key=lambda cost: (-cost.tokens, cost.file))
