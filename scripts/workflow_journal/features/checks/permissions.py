"""Whether a declared command may run: what is always refused, and what a person can approve."""

from __future__ import annotations

import os
import re
from datetime import UTC, datetime, timedelta

from ...core.errors import BadInput
from ...core.records import Record
from ...core.text import Message, as_message, joined
from ...journal.kinds import APPROVAL_GIVEN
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


class Refusal(Record):
    cause: Message
    next_step: Message


class Approval(Record):
    """A named person's yes, to one exact content, for a while. It is a record, not authentication."""

    subject: str
    digest: str
    by: str
    expires: str


def refusal(command: Declared, root: str) -> Refusal | None:
    """Why it may not run, whoever approves."""

    def refuse(cause: str, next_step: str, **values: object) -> Refusal:
        return Refusal(as_message(cause, **values), Message(next_step, where=command.place))

    for key, wanted in _REQUIRED.items():
        if (given := getattr(command, key)) != wanted:
            cause = Message("its {key} is `{given}`, and only `{wanted}` runs", key=key, given=given, wanted=wanted)
            if notes := [note for note in (command.reason, command.agent_action) if note]:
                cause = Message("{cause} ({notes})", cause=cause, notes=joined("; ", notes))
            return refuse(cause, "run it yourself, or change {where}")
    if command.timeout_seconds < 1 or command.max_output_bytes < 1:
        return refuse("it needs a positive timeout_seconds and max_output_bytes", "set them at {where}")
    if (policy := command.env_policy) not in ("minimal", "allowlist", "inherit"):
        return refuse(
            "there is no env_policy `{policy}`", "use minimal, allowlist or inherit at {where}", policy=policy
        )
    shell = (command.mode == "shell", bool(command.cmd), command.allow_shell)
    if any(shell[:2]) and not all(shell):
        return refuse('a shell takes all of mode = "shell", cmd and allow_shell = true', "prefer argv at {where}")
    if not command.argv and not command.cmd:
        return refuse("it has no argv", "add one at {where}")
    folder = os.path.realpath(os.path.join(root, command.cwd))
    if not within(os.path.realpath(root), os.path.join(folder, "x")) or not os.path.isdir(folder):
        return refuse("its cwd `{cwd}` is no folder inside the project", "correct it at {where}", cwd=command.cwd)
    is_shell, line = _effective_line(command)
    if is_shell and re.search(_IN_BACKGROUND, line):
        return refuse("it starts a background process", "start that yourself, outside workflow")
    if re.search(_NEVER_ENDS, line) and not command.allow_long_running_command_patterns:
        return refuse(
            "it looks like a server or a watcher, which never ends",
            "start it yourself; if it does end, set allow_long_running_command_patterns = true at {where}",
        )
    return None


def _effective_line(command: Declared) -> tuple[bool, str]:
    """Whether it starts a shell, and in lower case what that is given, or else the command itself."""
    program, *arguments = command.argv or ["sh", command.cmd]
    program = re.sub(r"\.(exe|cmd|bat)$", "", os.path.basename(program).lower())
    is_shell = program in _SHELLS
    return is_shell, (arguments[-1] if is_shell and arguments else " ".join([program, *arguments])).lower()


def why_not(project: Project, state: State, command: Declared) -> Refusal | None:
    """Why it may not run now."""
    if refused := refusal(command, project.workspace.root):
        return refused
    risks = [*(key for key in ("destructive", "network") if getattr(command, key)), *command.approval_actions]
    if (marked := ", ".join(risks)) and not approver(state, f"run {command.name}", command.digest):
        return Refusal(
            Message("it is marked {marked}, so it needs an approval", marked=marked),
            Message("ask a person to run `workflow approve {name} --by NAME`", name=command.name),
        )
    return None


def may_not_run(command: Declared, refused: Refusal) -> Message:
    return Message("`{name}` may not run: {cause}", name=command.name, cause=refused.cause)


def record_approval(tx: Transaction, subject: str, digest: str, person: str, lasts: timedelta) -> Approval:
    if not person.strip():
        raise BadInput("bad-value", "an approval needs the name of the person who gives it", "add --by NAME")
    until = (datetime.fromisoformat(tx.now) + lasts).isoformat()
    links = {"about": subject, "digest": digest, "until": until, "as": tx.admit("the name", person, MAX_TITLE)}
    tx.mark(APPROVAL_GIVEN, subject, detail=f"{links['as']}, → {until[:10]}", links=links)
    return Approval(subject, digest, links["as"], until)


def approver(state: State, subject: str, digest: str) -> str | None:
    """Who approved exactly this, if that still holds."""
    for mark in marks.about(state, "approval", subject):
        if mark.links.get("digest") == digest and datetime.fromisoformat(mark.links["until"]) > datetime.now(UTC):
            return str(mark.links["as"])
    return None
