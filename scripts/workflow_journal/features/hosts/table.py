"""What each host requires. A new host is a row here and a row in AGENT_COMPAT.md."""

from __future__ import annotations

from ...core.records import Json, Record
from ...core.text import Message

START, EDIT, COMPACT, END = "session-start", "post-edit", "pre-compact", "session-end"
NESTED = "hookSpecificOutput"


class Hooks(Record):
    file: str
    events: dict[str, str]  # Our name for each, and the host's. No COMPACT where START fires again after one.
    edit_tools: str
    handler: Json  # What stands beside the command.
    reply_key: str = NESTED
    grouped: bool = True  # Handlers sit in an inner `hooks` list, and the matcher beside that.
    version: int | None = None  # Of the file's format, where it must state one.
    has_comments: bool = False
    private_file: str | None = None  # Never committed, so it may hold this machine's paths.


class Host(Record):
    title: str
    hooks: Hooks | None = None
    skills: str | None = None
    agents: str | None = None
    imports: tuple[str, str] | None = None  # The file that it reads instead of AGENTS.md, and the line that links them.
    read_list: str | None = None  # A YAML file whose `read` key lists the files to load.
    last_step: str = ""  # What only the user can do.


HOSTS = {
    "claude": Host(
        "Claude Code",
        Hooks(
            ".claude/settings.json",
            {START: "SessionStart", EDIT: "PostToolUse", END: "SessionEnd"},
            "Edit|MultiEdit|Write|NotebookEdit",
            {"type": "command", "timeout": 10},
            private_file=".claude/settings.local.json",
        ),
        skills=".claude/skills",
        agents=".claude/agents",
        imports=("CLAUDE.md", "@AGENTS.md"),
    ),
    "cursor": Host(
        "Cursor",
        Hooks(
            ".cursor/hooks.json",
            {START: "sessionStart", EDIT: "postToolUse", COMPACT: "preCompact", END: "sessionEnd"},
            "Write",
            {"timeout": 10},
            reply_key="additional_context",
            grouped=False,
            version=1,
        ),
        skills=".agents/skills",
        last_step=Message("Cursor runs hooks only in a trusted workspace."),
    ),
    "codex": Host(
        "Codex CLI",
        Hooks(
            ".codex/hooks.json",
            {START: "SessionStart", EDIT: "PostToolUse"},
            "apply_patch",
            {"type": "command", "timeout": 10},
        ),
        skills=".agents/skills",
        last_step=Message("In Codex, trust the project and approve each hook under /hooks."),
    ),
    "gemini": Host(
        "Gemini CLI",
        Hooks(
            ".gemini/settings.json",
            {START: "SessionStart", EDIT: "AfterTool", COMPACT: "PreCompress", END: "SessionEnd"},
            "write_file|replace",
            {"type": "command", "timeout": 10_000},
            has_comments=True,
        ),
        skills=".agents/skills",
        imports=("GEMINI.md", "@./AGENTS.md"),
        last_step=Message("Gemini warns once about a project's new hooks."),
    ),
    "copilot": Host(
        "Copilot",
        Hooks(
            ".github/hooks/workflow.json",
            {START: "sessionStart", EDIT: "postToolUse", COMPACT: "preCompact", END: "sessionEnd"},
            "create|edit|apply_patch|str_replace_editor",
            {"type": "command", "timeoutSec": 10},
            reply_key="additionalContext",
            grouped=False,
            version=1,
        ),
        skills=".agents/skills",
    ),
    "aider": Host("Aider", read_list=".aider.conf.yml"),
    "roo": Host("Roo"),
}


def host_called(typed: str) -> str | None:
    """`claude`, `Claude Code` and `claude-code` are one host."""
    name = typed.lower().replace(" ", "-").removesuffix("-code").removesuffix("-cli")
    return name if name in HOSTS else None
