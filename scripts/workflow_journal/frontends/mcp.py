"""The journal for MCP clients. Every word of a description is paid for in every session, so they are few."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from .. import __version__
from ..brief import brief as briefs
from ..brief import context as contexts
from ..commands.reply import View
from ..core.errors import WorkflowError
from ..events import lookup
from ..events.log import log_events
from ..events.text import event_line
from ..features.checks import text as checks
from ..features.checks.running import run_command
from ..features.checks.verify import verify as verify_tree
from ..features.claims import claims
from ..features.claims.moves import move_task
from ..features.claims.work_order import lease_reply
from ..store.project import Project
from ..tasks import rules as tasks
from ..tasks.text import task_summary
from ..workspace.caller import model_at_work
from ..workspace.layout import find_workspace
from ..workspace.subprojects import route

_STATUS_AFTER = {"start": "doing", "done": "done", "drop": "dropped"}


def build_server(folder: str | None) -> MCPServer:
    """The workspace is found anew for each call, so the server may start before `init`."""
    server = MCPServer("workflow", version=__version__, log_level="WARNING")

    def tool(*, reads: bool) -> Callable[[Callable[..., str]], Any]:
        return server.tool(annotations=ToolAnnotations(read_only_hint=reads), structured_output=False)

    def answer(ask: Callable[[Project], str]) -> str:
        try:
            with Project(find_workspace(folder)) as project:
                return "\n".join([ask(project), *project.notices])
        except (WorkflowError, OSError) as error:
            raise ToolError(str(error)) from None

    @tool(reads=True)
    def brief(model: str = "") -> str:
        """Resume work: goal, rules, tasks, latest events. Call first, with your model id."""
        return answer(lambda project: briefs.brief(project, model_at_work(project, model))["text"])

    @tool(reads=True)
    def search(words: str = "", task: str = "", file: str = "", budget: int = contexts.DEFAULT_BUDGET) -> str:
        """Past causes and fixes for a topic, task or file."""
        return answer(
            lambda project: contexts.context(project, words, task, file, budget).text or project.say("(none)")
        )

    @tool(reads=True)
    def show(ref: str) -> str:
        """One event (12) or task (T7) in full."""
        return answer(lambda project: lookup.show(project, ref).text)

    @tool(reads=False)
    def log(
        title: str,
        phenomenon: str = "",
        cause: str = "",
        action: str = "",
        verify: str = "",
        metrics: str = "",
        verdict: str = "",
        slide: str = "",
        tags: str = "",
        artifacts: str = "",
        task: str = "",
        supersedes: str = "",
        model: str = "",
    ) -> str:
        """Record a decision, failure or result. verdict: PASS, WARN or FAIL. tags and artifacts take commas."""
        request = {name: value for name, value in locals().items() if isinstance(value, str)}
        return answer(lambda project: event_line(log_events(project, [request], model_at_work(project, model))[0]))

    @tool(reads=False)
    def task(
        action: Literal["list", "add", "start", "done", "drop", "claim", "renew"], value: str = "", agent: str = ""
    ) -> str:
        """value: a title to add, else a ref such as T7. Claiming, and finishing a claim, take your agent name."""

        def act(project: Project) -> str:
            if action == "list":
                return lookup.task_list(project, View()).text
            if action in ("claim", "renew"):
                if not agent:
                    raise ToolError("give your agent name")
                held = (
                    claims.renew(project, value, agent, None, None)
                    if action == "renew"
                    else claims.claim(project, agent)
                )
                return lease_reply(project, *held).text if held else project.say("No task is ready.")
            if action == "add":
                return task_summary(tasks.add_task(project, value), project.say)
            return task_summary(move_task(*route(project, value), _STATUS_AFTER[action], agent or None), project.say)

        return answer(act)

    @tool(reads=False)
    def run(name: str, inputs: dict[str, str] | None = None) -> str:
        """Run a command declared in workflow.toml and keep its receipt."""
        return answer(lambda project: checks.run_reply(project, run_command(project, name, inputs)).text)

    @tool(reads=False)
    def verify(profile: Literal["edit", "commit", "release"] = "edit", plan_only: bool = False) -> str:
        """Run the checks that the changes call for. Do so before claiming that work is done."""
        return answer(
            lambda project: checks.verify_reply(project, verify_tree(project, profile, plan_only=plan_only)).text
        )

    return server
