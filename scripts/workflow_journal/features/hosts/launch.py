"""The command in a hook: how we spell it, how we know it again, and when it is safe to run."""

from __future__ import annotations

import os
import re
import shlex
import sys

from ...core.files import bundled

ANYWHERE = "workflow-journal"  # `workflow` is a reserved word in PowerShell.
PROGRAMS = ("workflow", ANYWHERE)
_AS_MODULE = ["-P", "-m", "workflow_journal"]


def usual_program() -> str:
    return ANYWHERE if os.name == "nt" else PROGRAMS[0]


def on_path(program: str) -> str | None:
    """Unlike `shutil.which`, never in the working folder, whose files a repository chooses."""
    name = program + (".exe" if os.name == "nt" else "")
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def this_installation() -> list[str]:
    script = bundled("scripts", "workflow.py")
    return [
        word.replace(os.sep, "/") for word in (sys.executable, *([script] if os.path.isfile(script) else _AS_MODULE))
    ]


def spell(launcher: list[str], host: str, event: str) -> str:
    """Quotes go around single folders, because PowerShell takes a line that opens with one for a string."""
    words = ("/".join(part and shlex.quote(part) for part in word.split("/")) for word in launcher)
    return " ".join([*words, "hook", host, event])


def calls_us(command: str, host: str, event: str) -> bool:
    """Also inside a longer command of the user's own."""
    return bool(re.search(rf"""\bworkflow([-_]journal)?(\.py|\.exe)?["']? +hook +{host} +{event}\b""", command))


def launcher_of(command: str, host: str, event: str) -> list[str] | None:
    """The words before `hook`, if `setup` on some machine could have written exactly this command."""
    try:
        words = shlex.split(command)[:-3]
    except ValueError:
        return None
    if not words or spell(words, host, event) != command:
        return None
    program, *rest = words
    is_script = len(rest) == 1 and rest[0].endswith("/workflow.py")
    is_ours = os.path.isabs(program) and (is_script or rest == _AS_MODULE) if rest else program in PROGRAMS
    return words if is_ours else None
