"""`fateline mcp`: the thirteen tools, for an AI player."""

import asyncio
import socket
from contextlib import ExitStack, suppress
from typing import Annotated

import typer

from fateline.cli.backend import open_backend
from fateline.cli.content import read_content
from fateline.cli.support import CommandError, DatabaseOption, TraceOption, complain

_SHORTEST_TOKEN = 16


def command(
    content: Annotated[
        list[str] | None,
        typer.Argument(metavar="CONTENT", help="Source files, portable files or folders. Default: bundled games."),
    ] = None,
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP, not standard input and output.")] = False,
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="0 takes any free one. Default: 8766.")] = None,
    token: Annotated[
        str | None,
        typer.Option(envvar="FATELINE_MCP_TOKEN", help="The bearer token that HTTP clients must send."),
    ] = None,
    sealed: Annotated[bool, typer.Option("--sealed", help="No looking ahead, going back or choosing seeds.")] = False,
    database: DatabaseOption = None,
    trace: TraceOption = None,
) -> None:
    """Let an AI play, over the Model Context Protocol. --host and --port imply --http."""
    from fateline.mcp.server import mcp_server
    from fateline.mcp.transports import serve_http, serve_stdio, url_host

    built = read_content(content or ())

    async def serve(listener: socket.socket | None) -> None:
        async with open_backend(built, database=database, trace=trace, sealed=sealed) as backend:
            server = mcp_server(backend.sessions)
            if listener is None:
                return await serve_stdio(server)
            address, bound_port = listener.getsockname()[:2]
            complain(f"Serving MCP at http://{url_host(address)}:{bound_port}/mcp")
            return await serve_http(server, listener, token)

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = None
        if http or host is not None or port is not None:
            listener = stack.enter_context(_listening(host or "127.0.0.1", 8766 if port is None else port, token))
        asyncio.run(serve(listener))


def _listening(host: str, port: int, token: str | None) -> socket.socket:
    from fateline.mcp.transports import is_loopback

    if token is None and not is_loopback(host):
        raise CommandError(f"Anyone who can reach {host} could play and delete saves. Set FATELINE_MCP_TOKEN first.")
    if token is not None and not (len(token) >= _SHORTEST_TOKEN and all("!" <= letter <= "~" for letter in token)):
        raise CommandError(f"The token must be at least {_SHORTEST_TOKEN} ASCII letters, digits or marks, no spaces.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CommandError(f"Can't listen on {host}, port {port}: {error.strerror}.") from None
