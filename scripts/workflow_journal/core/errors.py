"""Failures that a user can act on. Anything else is a bug, and keeps its traceback."""

from __future__ import annotations

from .records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


class WorkflowError(Exception):
    """The work could not be done."""

    exit_code = 1

    def __init__(self, code: str, cause: str, next_step: str) -> None:
        super().__init__(f"{cause}\n  next: {next_step}")
        self.code, self.cause, self.next_step = code, cause, next_step


class BadInput(WorkflowError):
    """The call was wrong, and nothing was written."""

    exit_code = 2


class Problem(Record):
    rule: str
    file: str
    line: int
    message: str
    next_step: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}\n  next: {self.next_step}"


def through(door: str, hint: str) -> str:
    """A hint, with its commands spelled the way that the user called us."""
    return hint.replace("`workflow ", f"`{door} ")


def missing_library(error: ImportError) -> WorkflowError:
    extra = {"mcp": "mcp", "ortools": "solve"}.get((error.name or "").partition(".")[0])
    target = f'".[{extra}]"' if extra else "."
    return WorkflowError(
        "missing-library",
        f"this needs the Python module `{error.name}`, which is not installed",
        f"run `python -m pip install {target}` in your clone of workflow",
    )


def did_you_mean(word: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    return f"did you mean `{close[0]}`?" if close else "use one of: " + ", ".join(known)
