"""Putting the page together, and saving it where it harms nothing."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ...core.errors import BadInput, WorkflowError
from ...core.files import bundled, replace
from ...core.records import Json
from ...core.text import Language, Message, bare_reason
from ...store.project import Project
from ...workspace.outputs import remember_output
from ..deck.artifacts import WORKSPACE
from .contents import contents
from .saved import MARK, is_report
from .times import with_zone

_SCRIPTS = (
    *("base", "journal", "search", "route", "history", "lists", "links", "tables"),
    *("overview", "timeline", "board", "runs", "trends", "sections", "detail"),
    *("views", "controls", "gestures", "theme", "main"),
)


def write_report(project: Project, output: str | None = None, start: str | None = None) -> str:
    """Returns the report's absolute path."""
    path = project.workspace.path(f"{WORKSPACE}/report.html") if output is None else output
    if not path.lower().endswith((".html", ".htm")) or os.path.isdir(path):
        raise BadInput(
            "bad-output", "`{path}` does not name an .html file", "give one, as in -o report.html", path=path
        )
    if os.path.lexists(path) and not is_report(path):
        cause = Message("{path} is not a report of ours, so it stays as it is", path=path)
        raise BadInput("not-a-report", cause, "name another file with -o, or move this one away")
    page = _render(contents(project, start), project.say)
    try:
        replace(path, page.encode(errors="replace"))
    except OSError as error:
        cause = Message("{path}: {reason}; the report was not saved", path=path, reason=bare_reason(error))
        raise WorkflowError("report-not-saved", cause, "name another file with -o") from error
    remember_output(project, path)
    return os.path.abspath(path)


def _render(report: Json, say: Language) -> str:
    style = "\n".join(_template(f"{name}.css") for name in ("report", "print"))
    script = "\n".join(_template(f"{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_allowing(script)}; style-src {_allowing(style)}; img-src data:;"
        " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    )
    jinja = Environment(autoescape=True, undefined=StrictUndefined)
    jinja.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return jinja.from_string(_template("page.html")).render(
        report={**report, "phrases": _phrases(script, say)},
        say=say,
        style=style,
        script=script,
        policy=policy,
        mark=MARK,
        made=with_zone(datetime.now().astimezone().isoformat()),
    )


def _phrases(script: str, say: Language) -> dict[str, str]:
    """The translation of each phrase that the script hands to its own `say`, with the placeholders left in."""
    return {english: say(english) for english in re.findall(r'\bsay\("([^"]+)"', script) if say(english) != english}


def _template(name: str) -> str:
    """With LF line ends even in a Windows checkout, since that is what a browser hashes."""
    return Path(bundled("templates", "report", name)).read_text(encoding="utf-8")


def _allowing(inline: str) -> str:
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"
