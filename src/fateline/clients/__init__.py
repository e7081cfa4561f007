"""The terminal and MCP clients. They use the session API and nothing under it."""
