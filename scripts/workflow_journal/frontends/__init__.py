"""The command line, hooks and MCP. They hold no rules of their own."""
