"""An author at work under `--watch`, in this process."""

import asyncio
import os
from contextlib import asynccontextmanager
from pathlib import Path

from fateline.cli.backend import open_backend
from fateline.cli.watching import first_build, watching
from fateline.sessions.transfer import session_state

PATIENCE = 60
HOUSE = """\
VAR coins = 0
A hall, with a long stair.
* [Go up] -> attic
* [Stay] -> END
== attic
An attic, full of trunks.
* [Open a trunk]
    ~ coins += 5
* [Walk on]
- A hatch is overhead.
* [Climb out] -> roof
== roof
A roof, high over the town. You have {coins}.
* [Jump] -> END
* [Wave] -> END
"""
TO_THE_ROOF = ("Go up", "Open a trunk", "Climb out")


def write(path, text):
    """As an editor saves: whole, in place of the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_name(".draft")).write_bytes(text if isinstance(text, bytes) else text.encode())
    draft.replace(path)
    return path


class Author:
    def __init__(self, source, backend, watch):
        self.source, self.backend, self.watch = Path(source), backend, watch
        self.session_id = None

    async def play(self, *labels, seed="test"):
        self.session_id = (
            await self.backend.sessions.create_session(self.backend.games[0], seed, profile_id="author")
        ).session_id
        await self.choose(*labels)

    async def choose(self, *labels):
        for label in labels:
            scene = await self.backend.sessions.get_scene(self.session_id)
            [action] = [each for each in scene.actions if each.label == label]
            assert (await self.backend.sessions.submit_action(self.session_id, action.id)).ok

    async def save(self, text):
        """Saves the source and builds it at once. Returns what the author is told."""
        write(self.source, text)
        await self.watch.build()
        return await self._told(self.watch.reload(self.session_id))

    async def noticed(self, words):
        """Waits until the watch, by itself, has news with these words."""
        async with asyncio.timeout(PATIENCE):
            while True:
                await self.watch.changed()
                if words in (told := f"{await self._told(self.watch.reload(self.session_id))} {await self.text()}"):
                    return told

    async def resume(self):
        return await self._told(self.watch.resumed(self.backend.games[0]))

    async def text(self):
        """Of the last turn."""
        if self.session_id is None:
            return ""
        handle = await self.backend.sessions.resume_session(self.session_id)
        return " ".join(each.text for each in (*handle.passages, handle.scene.body)).strip()

    async def game(self):
        return await session_state(self.backend.sessions, self.session_id)

    async def _told(self, reloading):
        reload = await reloading
        self.session_id = (reload and reload.session_id) or self.session_id
        return reload and reload.message


@asynccontextmanager
async def at_work(source, argument=None, database=None):
    arguments = [str(argument or source)]
    built = first_build(arguments)
    async with (
        open_backend(built, database=database or os.environ["FATELINE_DB"], watched=True) as backend,
        watching(backend, arguments, built, "author") as watch,
    ):
        yield Author(source, backend, watch)
