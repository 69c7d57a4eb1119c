"""The journal for MCP clients."""

from __future__ import annotations

from ..commands.operation import operation
from ..commands.reply import (
    Reply,
)
from ..core.context import Context


@operation("mcp", "Serve the journal to an MCP client over stdio", answer=None, needs_workspace=False)
def mcp(context: Context) -> Reply:
    raise NotImplementedError
