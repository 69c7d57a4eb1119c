"""Which events are runs, and which runs belong together."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from ..core.records import Json

_SCRIPTS = (".py", ".ipynb", ".r", ".jl", ".sh", ".ps1", ".bat", ".js", ".mjs", ".ts", ".rb", ".pl", ".lua", ".jar")


def sweep_of(fields: Json) -> str:
    """The name that a run shares with the others of its sweep. Empty for an event that is no run.

    An event that gives a cause, an action or a takeaway is a decision, whatever else it holds.
    """
    tags, has_result = fields.get("tags", ()), "metrics" in fields or fields.get("verdict") == "FAIL"
    has_settings = "params" in fields or "=" in fields["title"] or "sweep" in tags
    if not ("execution" in fields or (has_settings and has_result)) or fields.keys() & {"cause", "action", "slides"}:
        return ""
    words = fields.get("command", "").split()
    parts = [word.replace("\\", "/").rpartition("/")[2].strip("'") for word in words[: program_length(words)]]
    parts = [part for part in parts if "=" not in part][-2:] + [f"#{tag}" for tag in sorted(tags)]
    if not parts:
        settings = str(fields.get("params", fields["title"])).split("=")[:-1]
        parts = [", ".join(sorted(text.replace(",", " ").rpartition(" ")[2] for text in settings)) or fields["title"]]
    return " ".join(parts)[:80]


def program_length(words: Sequence[str]) -> int:
    """How many words name what is run, as in `python -u train.py`, `python -m pkg` and `npm run train`."""
    for index, word in enumerate(words):
        if is_script(word):
            return index + 1
        if word in ("-m", "-c", "-e") and _is_interpreter(words[max(0, index - 5) : index]):
            return index + 2
    return min(len(words), 1 + len([*takewhile(str.isalpha, words[1:])]))


def is_script(word: str) -> bool:
    return word.lower().strip("'").endswith(_SCRIPTS) and "=" not in word


def _is_interpreter(words: Sequence[str]) -> bool:
    name = (
        next((word for word in reversed(words) if not word.startswith("-")), "").replace("\\", "/").rpartition("/")[2]
    )
    return name.lower().startswith(("py", "node", "rscript", "julia", "perl", "ruby"))
