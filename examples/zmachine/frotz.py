"""Talking to dfrotz over its pipes."""

import asyncio
import os
import re
import secrets
import shutil
import zlib
from pathlib import Path

from fateline.extensions import ChildProcess, RunError

# `-r lt` starts each line with a mark and a space, which is how a prompt is told from text that is still coming.
_OPTIONS = ("-m", "-p", "-q", "-w", "250", "-h", "250", "-r", "lt")
_MARK = re.compile(r"^[ .\]>T)t}D] ", re.MULTILINE)
_PROMPT = re.compile(rb"[>T)t}D] .*|Please enter a filename \[.*\]: |Overwrite existing file\? ")
_ANSWER_SECONDS = 30
_LONGEST_COMMAND = 150
_LONGEST_SCREEN = 256 * 1024


def find_dfrotz(given: str | None) -> str:
    """Debian puts it in /usr/games, which is seldom on a server's path."""
    found = shutil.which(given or "dfrotz", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
    if found is None:
        raise RunError("dfrotz was not found. Install frotz, or add the module with the option dfrotz=PATH.")
    return str(Path(found).absolute())


def fault_in(command: str) -> str | None:
    if "\\" in command:  # dfrotz would take it as an order to itself.
        return "A command can't have a backslash."
    if len(command.encode()) > _LONGEST_COMMAND:
        return f"A command may have {_LONGEST_COMMAND} characters."
    return None


class Frotz:
    """`screen` is what the story has printed since the last command."""

    def __init__(self, child: ChildProcess) -> None:
        self._child = child
        self.screen = ""
        self.has_exited = False

    async def start(self, dfrotz: str, story: Path, seed: str | None, saves: str) -> None:
        """The story can read and write files only in the folder `saves`."""
        number = zlib.crc32((seed or secrets.token_hex()).encode()) % 32_767 + 1
        await self._child.start([dfrotz, *_OPTIONS, "-s", str(number), "-R", saves, str(story)])
        await self._read()
        self.screen = self.screen.removeprefix("Line-type display ON").strip()
        if self.has_exited:
            raise RunError(f"dfrotz did not start {story.name}. If it gave a cause, that is in the host's log.")

    async def type(self, command: str) -> None:
        self._child.stdin.write(f"{command}\n".encode())
        await self._read()
        if self.has_exited and await self._child.wait() != 0:
            raise RunError("dfrotz failed in the middle of the story.")

    async def _read(self) -> None:
        printed = b""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                while not (self.has_exited or _PROMPT.fullmatch(printed.rpartition(b"\n")[2])):
                    chunk = await self._child.stdout.read(65_536)
                    printed, self.has_exited = printed + chunk, not chunk
                    if len(printed) > _LONGEST_SCREEN:
                        raise RunError("The story prints without end.")
        except TimeoutError:
            raise RunError(f"The story asked for no command within {_ANSWER_SECONDS} s.") from None
        text = _MARK.sub("", printed.decode(errors="replace"))
        self.screen = re.sub(r"\n\s*\n", "\n\n", text).strip().removesuffix(">").strip()
