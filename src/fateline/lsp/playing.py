"""Play from here: the lenses and actions that offer it, and the command."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeAlias

from lsprotocol import types

from fateline.desk.examination import NoAnswer, Place
from fateline.lsp.checks import Checks
from fateline.lsp.client import Client
from fateline.lsp.documents import Document
from fateline.lsp.finder import Finder
from fateline.lsp.navigation import outlined
from fateline.lsp.snapshots import Snapshot
from fateline.lsp.texts import Point, Stretch
from fateline.lsp.workspace import Workspace

PLAY, VERDICT = "fateline.play", "fateline.verdict"
PLAY_KIND = "source.play"

Opener: TypeAlias = Callable[[Path, Place | str], Awaitable[str | None]]
"""From a main file and a line or a witness, to a URL, or None if an open page has gone there. Raises `NoAnswer`."""


def play_command(title: str, uri: str, line: int, witness: str | None = None) -> types.Command:
    return types.Command(title=title, command=PLAY, arguments=[uri, line, *filter(None, [witness])])


def lenses(document: Document, uri: str) -> list[types.CodeLens]:
    if not document.finder.is_playable(document.snapshot):
        return []
    places = (document.text.stretch(each.span) for each in outlined(document) if each.sort == "place")
    return [types.CodeLens(each.as_range(), play_command("Play from here", uri, each.start.line)) for each in places]


def verdict_lens(uri: str, summary: str) -> types.CodeLens:
    top = Stretch(Point(0, 0), Point(0, 0))
    return types.CodeLens(top.as_range(), types.Command(title=summary, command=VERDICT, arguments=[uri]))


async def play(
    workspace: Workspace, checks: Checks, client: Client, opener: Opener, file: str, target: Place | str
) -> None:
    """A watch plays the saved files, and its last good build at that, so both must be what the author sees."""
    try:
        snapshot = await workspace.ask(lambda finder: _saved_game(finder, file))
        with client.progress(f"Opening {snapshot.name}"):
            if errors := (await checks.build(snapshot)).errors:
                at = f"{Path(errors[0].file or snapshot.main).name}:{errors[0].line or 1}"
                raise NoAnswer(f"{snapshot.name} does not build, so it can't be played. {at}: {errors[0].message}")
            url = await opener(Path(snapshot.main), target)
    except NoAnswer as error:
        client.tell(str(error), types.MessageType.Warning)
    else:
        if url is None:
            client.tell("The game is in the page that you have open.")
        else:
            await client.open_page(url)


def _saved_game(finder: Finder, file: str) -> Snapshot:
    finder.rescan()
    if not (snapshots := finder.snapshots_of(file)):
        raise NoAnswer(f"{Path(file).name} is not part of a game.")
    if names := [Path(each).name for each in finder.unsaved_in(snapshots[0])]:
        raise NoAnswer(f"Save {', '.join(names)} first: the game is played from the saved files.")
    return snapshots[0]
