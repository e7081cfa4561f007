import os
import subprocess
import sys
from contextlib import contextmanager

from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-m", "fateline", "mcp"]


def over_stdio(*arguments, python=COMMAND[0]):
    return Client(
        StdioServerParameters(command=str(python), args=[*COMMAND[1:], *map(str, arguments)], env=dict(os.environ))
    )


@contextmanager
def http_server(*arguments):
    """The URL of a server on a free loopback port."""
    with subprocess.Popen([*COMMAND, "--port", "0", *map(str, arguments)], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stderr.readline().split()[-1]
        finally:
            server.terminate()


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.structured_content["error"]["code"]
