"""Whether a declared command may run: what is always refused, and what a person can approve."""

from __future__ import annotations

import os
import re
from datetime import UTC, datetime, timedelta

from ...core.errors import BadInput
from ...core.records import Json
from ...core.text import Message
from ...store import marks
from ...store.cache import State
from ...store.project import Project
from ...store.transaction import MAX_TITLE, Transaction
from ...workspace.paths import within
from .declared import Declared

_REQUIRED = {"status": "configured", "lifecycle": "oneshot", "run_policy": "agent_allowed", "stdin": "closed"}
_NEVER_ENDS = (
    r"(^| )(--watch(all)?(=true)?|--reload|runserver)( |$)|-m (http\.server|uvicorn)\b"
    r"|\b(tsc|webpack|rollup) (.* )?-w( |$)|^tail .*-f\b|^vite( dev| serve| preview|$)"
    r"|^(npm|pnpm|yarn|bun)( run)? (dev|start|serve|watch|preview)(:\S+)?( |$)"
    r"|^((npx|uv run|poetry run) )?(nodemon|watch|watchexec|ptw|uvicorn|gunicorn|http-server|live-server"
    r"|cargo watch|flask run|streamlit run|jupyter[ -](lab|notebook)|(mkdocs|jekyll|hugo|ng|webpack) serve"
    r"|(next|nuxt|astro) dev)( |$)|^docker[ -]compose up(?!.* --(abort|exit))"
)
_IN_BACKGROUND = r"(?<![&>|])&(?![&>\d])\s*($|;|\n)|\b(nohup|disown|start-process|start /b)\b"
_SHELLS = ("sh", "bash", "zsh", "dash", "cmd", "pwsh", "powershell")


def refusal(command: Declared, root: str) -> tuple[str, str] | None:
    """The cause and the next step, if it may not run. An approval is another matter."""
    where = command.place
    for key, wanted in _REQUIRED.items():
        if getattr(command, key) != wanted:
            why = "; ".join(filter(None, (command.reason, command.agent_action)))
            cause = Message(
                "its {key} is `{other_key}`, and only `{wanted}` runs",
                key=key,
                other_key=getattr(command, key),
                wanted=wanted,
            ) + (f" ({why})" if why else "")
            return cause, Message("run it yourself, or change {where}", where=where)
    if command.timeout_seconds < 1 or command.max_output_bytes < 1:
        return "it needs a positive timeout_seconds and max_output_bytes", Message("set them at {where}", where=where)
    if command.env_policy not in ("minimal", "allowlist", "inherit"):
        return Message("there is no env_policy `{value}`", value=command.env_policy), Message(
            "use minimal, allowlist or inherit at {where}", where=where
        )
    shell = (command.mode == "shell", bool(command.cmd), command.allow_shell)
    if any(shell[:2]) and not all(shell):
        return 'a shell takes all of mode = "shell", cmd and allow_shell = true', Message(
            "prefer argv at {where}", where=where
        )
    if not command.argv and not command.cmd:
        return "it has no argv", Message("add one at {where}", where=where)
    folder = os.path.realpath(os.path.join(root, command.cwd))
    if not within(os.path.realpath(root), os.path.join(folder, "x")) or not os.path.isdir(folder):
        return Message("its cwd `{value}` is no folder inside the project", value=command.cwd), Message(
            "correct it at {where}", where=where
        )
    return _endless(command, where)


def _endless(command: Declared, where: str) -> tuple[str, str] | None:
    program, *arguments = command.argv or ["sh", command.cmd]
    program = re.sub(r"\.(exe|cmd|bat)$", "", os.path.basename(program).lower())
    is_shell = program in _SHELLS
    line = (arguments[-1] if is_shell and arguments else " ".join([program, *arguments])).lower()
    if is_shell and re.search(_IN_BACKGROUND, line):
        return "it starts a background process", "start that yourself, outside workflow"
    if re.search(_NEVER_ENDS, line) and not command.allow_long_running_command_patterns:
        advice = Message(
            "start it yourself; if it does end, set allow_long_running_command_patterns = true at {where}", where=where
        )
        return "it looks like a server or a watcher, which never ends", advice
    return None


def needs_approval(command: Declared) -> str:
    """What it is marked as that a person must agree to, if anything."""
    return ", ".join([*(key for key in ("destructive", "network") if getattr(command, key)), *command.approval_actions])


def approve(tx: Transaction, subject: str, digest: str, person: str, lasts: timedelta) -> Json:
    if not person.strip():
        raise BadInput("bad-value", "an approval needs the name of the person who gives it", "add --by NAME")
    until = (datetime.fromisoformat(tx.now) + lasts).isoformat()
    links = {"about": subject, "digest": digest, "until": until, "as": tx.admit("the name", person, MAX_TITLE)}
    tx.mark("approval.given", subject, detail=f"{links['as']}, → {until[:10]}", links=links)
    return {"subject": subject, "digest": digest, "by": links["as"], "expires": until}


def approver(state: State, subject: str, digest: str) -> str | None:
    """Who approved exactly this, if that still holds."""
    for mark in marks.about(state, "approval", subject):
        if mark.links.get("digest") == digest and datetime.fromisoformat(mark.links["until"]) > datetime.now(UTC):
            return str(mark.links["as"])
    return None


def why_not(project: Project, state: State, command: Declared) -> tuple[str, str] | None:
    """The cause and the next step, if it may not run now."""
    if refused := refusal(command, project.workspace.root):
        return refused
    marked = needs_approval(command)
    if marked and not approver(state, f"run {command.name}", command.digest):
        return (
            Message("it is marked {marked}, so it needs an approval", marked=marked),
            Message("ask a person to run `workflow approve {name} --by NAME`", name=command.name),
        )
    return None
