"""The session API as MCP tools, one for each operation."""
