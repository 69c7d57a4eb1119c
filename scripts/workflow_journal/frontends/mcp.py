"""The journal for MCP clients: the tools of `registry.MCP_TOOLS`, each answered by an operation."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress

from ..commands.operation import Operation, explained, find_operation, invoke, operation, unknown_argument
from ..commands.options import Option
from ..commands.reply import Reply
from ..core import __version__
from ..core.context import Context
from ..core.errors import BadInput, WorkflowError, did_you_mean
from ..core.records import Json, Record
from ..core.registry import EVENT_FIELDS, MCP_TOOLS
from ..core.system import is_closed_pipe
from ..journal.event import FIELDS

_CALLS_AT_ONCE = 40  # Most of a long call is spent waiting for a child, so this is not the number of cores.


@operation("mcp", "Serve the journal to an MCP client over stdio", answer=None, needs_workspace=False)
def mcp(context: Context) -> Reply:
    if not context.is_command_line:
        raise BadInput("usage", "the MCP server needs a process of its own", "have the client run `workflow mcp`")
    import asyncio

    folder = context.folder or os.environ.get("CLAUDE_PROJECT_DIR") or None
    try:
        asyncio.run(_serve(lambda: Context(folder, program=context.program)))
    except* OSError as errors:
        if errors.split(is_closed_pipe)[1]:  # Anything but a client that has gone.
            raise
    return Reply({}, "")


class _Action(Record):
    """What a tool does, or one of the things that it can do."""

    op: Operation
    options: dict[str, Option]  # By the tool's name for each. No other option of the operation can be given.
    fixed: Json


def _actions(tool: Json) -> dict[str, _Action]:
    """A tool that does one thing has it under the empty name."""
    return {name: _action(row) for name, row in tool.get("actions", {"": tool}).items()}


def _action(row: Json) -> _Action:
    op = find_operation(row["command"])
    names: dict[str, str] = {}
    for entry in row.get("takes", ()):
        own, _, called = entry.partition(" as ")
        names |= {field.name: field.name for field in FIELDS} if own == EVENT_FIELDS else {own: called or own}
    options = {option.name: option for option in op.options}
    return _Action(op, {called: options[own] for own, called in names.items()}, row.get("fixed", {}))


def _definition(name: str, tool: Json) -> Json:
    """As `tools/list` gives it."""
    actions = _actions(tool)
    properties: Json = {} if "" in actions else {"action": {"type": "string", "enum": list(actions)}}
    required = [*properties, *tool.get("needs", ())]
    for action in actions.values():
        for called, option in action.options.items():
            required += [called] if option.is_required and "" in actions else []
            properties.setdefault(called, _schema(option, may_be_null=called not in required))
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    writes = any(action.op.writes for action in actions.values())
    runs_commands = tool.get("runs_commands", False)
    annotations = {"readOnlyHint": not writes, "openWorldHint": runs_commands or tool.get("reaches_remote", False)}
    if writes:  # The journal is only ever added to, but a project's own command may do anything.
        annotations |= {"destructiveHint": runs_commands, "idempotentHint": False}
    return {
        "name": name,
        "description": tool["about"],
        "inputSchema": schema | ({"required": required} if required else {}),
        "annotations": annotations,
    }


def _schema(option: Option, may_be_null: bool) -> Json:
    schema = dict(option.kind.schema)
    if may_be_null:
        schema["type"] = [*_types(option), "null"]
        if "enum" in schema:
            schema["enum"] = [*schema["enum"], None]
    return schema


def _types(option: Option) -> list[str]:
    types = option.kind.schema["type"]
    return [types] if isinstance(types, str) else types


def _answer(name: str, arguments: Json, context: Context) -> Json:
    """The result of `tools/call`. A check that fails is an answer like any other, and no error."""
    try:
        text, is_error = _call(name, arguments, context), False
    except WorkflowError as error:
        text, is_error = str(explained(error, context)), True
    text = "\n".join([text, *map(context.tell, context.notices)])
    # A file's name can hold stray bytes, which JSON cannot carry.
    return {"content": [{"type": "text", "text": text.encode(errors="backslashreplace").decode()}], "isError": is_error}


def _call(name: str, arguments: Json, context: Context) -> str:
    if name not in MCP_TOOLS:
        raise BadInput("usage", "there is no tool `{name}`", did_you_mean(name, MCP_TOOLS), name=name)
    actions = _actions(MCP_TOOLS[name])
    known = {called: None for action in actions.values() for called in action.options}
    _refuse_others(name, arguments, known if "" in actions else ["action", *known])
    given = {key: value for key, value in arguments.items() if value not in (None, "")}
    chosen = "" if "" in actions else str(given.pop("action", ""))
    if chosen not in actions:
        raise BadInput("usage", "`{tool}` needs an `action` that it knows", did_you_mean(chosen, actions), tool=name)
    op, options, fixed = actions[chosen]
    if "agent" in given and "agent" not in options:  # It says who is calling, which is never out of place.
        context.agent = str(given.pop("agent"))
    _refuse_others(f"{name} {chosen}", given, options)
    given = {key: _decoded(value, options[key]) for key, value in given.items()}
    # Read once under the tool's own names, so that a refusal speaks of `value` to a caller who knows no `ref`.
    op._replace(options=tuple(one._replace(name=called) for called, one in options.items())).parse(given, context)
    reply = invoke(op.name, context, {options[key].name: value for key, value in given.items()} | fixed)
    if op.name == "log":  # Its first line says no more than the event's own.
        return "\n".join([reply.data["event"].line(), *reply.text.split("\n")[1:]])
    return reply.text or context.tell("(none)")


def _refuse_others(name: str, given: Json, known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise unknown_argument(name, key, known)


def _decoded(value: object, option: Option) -> object:
    """Some clients send every list, object and boolean as JSON inside a string."""
    types = _types(option)
    # Where text is the usual form, as for metrics, it is meant as it is written.
    if isinstance(value, str) and types[0] != "string":
        with suppress(ValueError, RecursionError):
            decoded = json.loads(value)
            if {list: "array", dict: "object", bool: "boolean"}.get(type(decoded)) in types:
                return decoded
    return value


async def _serve(new_context: Callable[[], Context]) -> None:
    """Until the client goes away. The process ends only after its calls have, so that none leaves a child behind."""
    import asyncio
    import signal
    from concurrent.futures import ThreadPoolExecutor

    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server

    loop, threads = asyncio.get_running_loop(), ThreadPoolExecutor(_CALLS_AT_ONCE)
    running: set[Context] = set()

    async def list_tools(request: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool(**_definition(*tool)) for tool in MCP_TOOLS.items()])

    async def call_tool(request: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        running.add(context := new_context())
        try:
            result = await loop.run_in_executor(threads, _answer, params.name, params.arguments or {}, context)
            return types.CallToolResult(**result)
        except asyncio.CancelledError:
            context.is_cancelled = True
            raise
        finally:
            running.remove(context)

    def end_calls() -> None:
        for context in running:
            context.is_cancelled = True
        threads.shutdown(cancel_futures=True)

    def terminate(number: int) -> None:
        end_calls()
        os._exit(128 + number)  # The SDK's thread that reads stdin cannot be interrupted.

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, frame: loop.call_soon_threadsafe(terminate, number))
    server = Server("workflow", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        end_calls()
