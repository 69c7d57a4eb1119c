"""Why a declared command may not run."""

from __future__ import annotations

import os
import re

from ...core.text import Message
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
    where, get = f"{command.file}:{command.line}", command.get
    for key, wanted in _REQUIRED.items():
        if get(key) != wanted:
            why = "; ".join(filter(None, (get("reason"), get("agent_action"))))
            cause = Message(
                "its {key} is `{other_key}`, and only `{wanted}` runs", key=key, other_key=get(key), wanted=wanted
            ) + (f" ({why})" if why else "")
            return cause, Message("run it yourself, or change {where}", where=where)
    if get("timeout_seconds") < 1 or get("max_output_bytes") < 1:
        return "it needs a positive timeout_seconds and max_output_bytes", Message("set them at {where}", where=where)
    if get("env_policy") not in ("minimal", "allowlist", "inherit"):
        return Message("there is no env_policy `{value}`", value=get("env_policy")), Message(
            "use minimal, allowlist or inherit at {where}", where=where
        )
    shell = (get("mode") == "shell", bool(get("cmd")), get("allow_shell"))
    if any(shell[:2]) and not all(shell):
        return 'a shell takes all of mode = "shell", cmd and allow_shell = true', Message(
            "prefer argv at {where}", where=where
        )
    if not get("argv") and not get("cmd"):
        return "it has no argv", Message("add one at {where}", where=where)
    folder = os.path.realpath(os.path.join(root, get("cwd")))
    if not within(os.path.realpath(root), os.path.join(folder, "x")) or not os.path.isdir(folder):
        return Message("its cwd `{value}` is no folder inside the project", value=get("cwd")), Message(
            "correct it at {where}", where=where
        )
    return _endless(command, where)


def _endless(command: Declared, where: str) -> tuple[str, str] | None:
    program, *arguments = command.get("argv") or ["sh", command.get("cmd")]
    program = re.sub(r"\.(exe|cmd|bat)$", "", os.path.basename(program).lower())
    is_shell = program in _SHELLS
    line = (arguments[-1] if is_shell and arguments else " ".join([program, *arguments])).lower()
    if is_shell and re.search(_IN_BACKGROUND, line):
        return "it starts a background process", "start that yourself, outside workflow"
    if re.search(_NEVER_ENDS, line) and not command.get("allow_long_running_command_patterns"):
        advice = Message(
            "start it yourself; if it does end, set allow_long_running_command_patterns = true at {where}", where=where
        )
        return "it looks like a server or a watcher, which never ends", advice
    return None


def needs_approval(command: Declared) -> str:
    """What it is marked as that a person must agree to, if anything."""
    return ", ".join(
        [*(key for key in ("destructive", "network") if command.get(key)), *command.get("approval_actions")]
    )
