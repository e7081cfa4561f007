"""Extensions' tools over MCP, for the owner. They are separate from the thirteen session tools that players get."""

import json
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from fateline.core.version import VERSION
from fateline.extensions import Caller, ExtensionError
from fateline.extensions.registry import STATUS_SECONDS
from fateline.host.game_host import GameHost
from fateline.table.protocol.values import Limits


async def serve_tools(host: GameHost, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer one authenticated request. The server is stateless, so it always lists the current tools."""

    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        await host.extensions.await_loads(STATUS_SECONDS)
        tools = (tool for each in host.extensions.all() for tool in each.entry.projection.tools)
        described = ({"name": t.name, "description": t.description, "input_schema": t.schema} for t in tools)
        return types.ListToolsResult(tools=[types.Tool(**host.redactor.data(each)) for each in described])

    async def call_tool(context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        loaded = await host.extensions.once_loaded(request.name.partition("_")[0])
        tools = loaded.entry.projection.tools if loaded else ()
        tool = next((tool for tool in tools if tool.name == request.name), None)
        if loaded is None or tool is None:
            raise MCPError(types.INVALID_PARAMS, "There is no such tool.")
        try:
            return _result(host.redactor.data(await loaded.call_tool(tool, request.arguments or {}, Caller(True))))
        except ExtensionError as error:
            return _result({"error": {"code": error.code, "message": host.redactor.text(str(error))}}, failed=True)

    server = Server("fateline-extensions", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=Limits().body_bytes
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


def _result(value: Any, failed: bool = False) -> types.CallToolResult:
    text = types.TextContent(text=json.dumps(value, ensure_ascii=False))
    structured = value if isinstance(value, dict) else None
    return types.CallToolResult(content=[text], structured_content=structured, is_error=failed)
