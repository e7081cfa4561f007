"""`mcp`: a game behind Fateline's MCP tools, in a child process whose end can be proven."""

import asyncio
import importlib
import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from fateline.extensions import ChildProcess, Control, Ending, Host, OnRunning, StartRequest, play_turns
from fateline.host.connectors.settings import require_known


def parse_command(pairs: Mapping[str, str]) -> Sequence[str]:
    require_known(pairs, "command")
    try:
        command = shlex.split(pairs.get("command", "fateline mcp"))
    except ValueError:
        raise ValueError("command has a quotation mark that is not closed.") from None
    if not command or not command[0]:
        raise ValueError('command must name a program, as in command="fateline mcp /games/harbour.ink".')
    for word in command:
        if word.startswith(("./", "../", "~/")) or (word is command[0] and "/" in word and not word.startswith("/")):
            raise ValueError(f"write {word} as an absolute path. The command runs in another folder, with no shell.")
    return command


class Mcp:
    recover = staticmethod(ChildProcess.recover)

    def __init__(self, host: Host) -> None:
        self._host = host

    async def execute(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        child = ChildProcess(self._host, request.run_id)
        try:
            await _spawn(child, request.settings)
            # The SDK takes over a second to import, so do that in a thread, where it blocks no other game.
            await asyncio.to_thread(importlib.import_module, "fateline.host.connectors.mcp_game")
            from fateline.host.connectors.mcp_game import connected

            async with connected(child) as game:
                await control.guard()
                await game.start(request.game, request.seed)
                await on_running()
                return await play_turns(self._host, request.run_id, control, game.observe, game.act)
        finally:
            if await child.end():
                control.confirm_stopped()


async def _spawn(child: ChildProcess, command: Sequence[str]) -> None:
    """The command `fateline` means this installation, whether or not it is on the path."""
    if command[0] != "fateline":
        return await child.start(command)
    packages = os.pathsep.join(each for each in sys.path[1:] if Path(each).is_absolute())
    return await child.start([sys.executable, "-P", "-m", *command], env={"PYTHONPATH": packages})
