"""Shell completion. The shell's part only hands us the line, so it never goes out of date."""

from __future__ import annotations

import re

from ..commands.reply import Reply
from ..core.files import bundled, names_in, read_any_text
from .call import Call, Handler, Parser
from .commands import GROUPS
from .main import parser_for


def completion(parser: Parser) -> Handler:
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument(
        "shell", nargs="?", choices=names_in(bundled("templates", "completion")), help="print its script"
    )
    either.add_argument("--line", help="print what could come next on this command line; the scripts call this")

    def run(call: Call) -> Reply:
        if call.shell:
            script = read_any_text(bundled("templates", "completion", call.shell)).rstrip()
            return Reply({"script": script}, script)
        *typed, begun = re.split(r"\s+", call.line.lstrip())[1:] or [""]
        words = sorted(word for word in _following(typed, begun) if word.startswith(begun))
        return Reply({"words": words}, "\n".join(words))

    return run


def _following(typed: list[str], begun: str) -> set[str]:
    names = [name.split() for group in GROUPS.values() for name in group]
    if not begun.startswith("-"):
        return {name[len(typed)] for name in names if name[: len(typed)] == typed and len(name) > len(typed)}
    command = max((name for name in names if typed[: len(name)] == name), key=len, default=None)
    usage = parser_for(" ".join(command), "workflow")[0].format_usage() if command else ""
    return {"--help", *re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", usage)}
