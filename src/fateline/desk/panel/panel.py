"""What the panel knows of the watched sources: the last good build with its text, its check, and any faults since."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from fateline.content.files import is_source, read_text
from fateline.core.canonical import Json
from fateline.core.findings import ContentError, Finding
from fateline.core.state import GameState
from fateline.desk.examination import Arrival, Examination, Examiner, NoAnswer, Place
from fateline.desk.inspection import full_name
from fateline.desk.panel.games import Game
from fateline.desk.panel.protocol import Check, Destination, Fault, Status
from fateline.sessions.results import SessionHandle

T = TypeVar("T")
_log = logging.getLogger(__name__)

OpenSession = Callable[[GameState, str], Awaitable[SessionHandle]]
"""Gives a guest, by id, a new session at a state."""


class Page:
    """An open panel. Only the latest status is worth sending, so one that reads slowly holds nothing up."""

    def __init__(self) -> None:
        self.destination: Destination | None = None
        self.has_news = asyncio.Event()
        self.has_news.set()


class Panel:
    """Nothing is checked until an author asks."""

    def __init__(
        self,
        content: Sequence[str],
        new_examiner: Callable[[], Examiner],
        open_session: OpenSession,
        settle: Callable[[], Awaitable[None]],
    ) -> None:
        """`content` are the command's arguments. `settle` returns once the panel has been told of what is on disk."""
        self._settle = settle
        self._new_examiner = new_examiner
        self._examiner: Examiner | None = None
        self.open_session = open_session
        self.sources: dict[str, list[str]] = {}
        """The lines of each file as they were built, which is what every place refers to."""
        self.pages: list[Page] = []
        """The one that was looked at last comes last."""
        self._content = content
        self._games: dict[str, Game] = {}
        self._builds = 0
        self._faults: list[Fault] = []
        self._notes: list[str] = []
        self._checking: asyncio.Task[None] | None = None
        self._examinations: dict[str, Examination] = {}
        self._questions: set[asyncio.Future[Any]] = set()
        self._is_checked = False
        self._why_failed = ""

    def built(self, games: Iterable[Game], notes: Iterable[str]) -> None:
        self._games, self._notes, self._faults = {each.campaign.id: each for each in games}, list(notes), []
        self.sources = _read(file for each in self._games.values() for file in each.files)
        self._builds += 1
        if self._checking:
            self._checking.cancel()
        self._checking, self._is_checked, self._why_failed = None, False, ""
        if self.pages:
            self._check()
        self._tell_pages()

    def is_stale(self) -> bool:
        """Whether it tells of faults, or has text that has changed since, if only in a comment."""
        return bool(self._faults) or _read(self.sources) != self.sources

    def failed(self, findings: Sequence[Finding]) -> None:
        located = list(map(_named_in_full, findings))
        texts = _read(each.file for each in located if each.file)
        quoted = (texts.get(each.file or "", [])[(each.line or 0) - 1 : each.line or 0] for each in located)
        self._faults = [Fault(each, next(iter(line), None)) for each, line in zip(located, quoted, strict=True)]
        self._tell_pages()

    def status(self) -> Status:
        games = [each.listed(self._examinations.get(each.campaign.own_id)) for each in self._games.values()]
        files = [*self.sources, *(each.finding.file for each in self._faults if each.finding.file)]
        folder = ""
        with suppress(ValueError):  # There are none, or they are on several drives.
            folder = os.path.commonpath([Path(each).parent for each in files])
        check: Check = "failed" if self._why_failed else "done" if self._is_checked else "running"
        return Status(self._builds, self._faults, self._notes, games, check, self._why_failed, folder)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Page]:
        self.pages.append(page := Page())
        self._check()
        try:
            yield page
        finally:
            self.pages.remove(page)
            # A server that is stopping closes its sockets, and then waits for its requests.
            for asking in () if self.pages else self._questions:
                asking.cancel()

    def looked_at(self, page: Page) -> None:
        self.pages.remove(page)
        self.pages.append(page)

    def game(self, campaign_id: str) -> Game:
        if campaign_id not in self._games:
            raise NoAnswer("This game is not among the watched sources.")
        return self._games[campaign_id]

    async def arrival(self, campaign_id: str, target: Place | str) -> tuple[Arrival, GameState]:
        if isinstance(target, Place) and (lines := self.sources.get(target.file)) and target.line > len(lines):
            raise NoAnswer(f"That file ends at line {len(lines) - (not lines[-1])}.")
        game, arrival = await self._asked(campaign_id, partial(self._open_examiner().arrive, target))
        return arrival, game.state_in(arrival.save)

    async def chart(self, campaign_id: str) -> Json:
        return (await self._asked(campaign_id, self._open_examiner().chart))[1]

    async def destination(self, story: str, target: Place | str) -> Destination:
        """For an editor, which may have saved a moment ago, and may spell a file's name in another way."""
        await self._settle()
        game = next((each for each in self._games.values() if _is_same(each.files[0], story)), None)
        if game and isinstance(target, Place):
            target = replace(target, file=next((at for at in game.files if _is_same(at, target.file)), target.file))
        return Destination(target, game.campaign.id if game else None)

    async def close(self) -> None:
        if self._checking:
            self._checking.cancel()
        if self._examiner:
            await self._examiner.close()

    async def _asked(self, campaign_id: str, question: Callable[[str], Awaitable[T]]) -> tuple[Game, T]:
        game = self.game(campaign_id)
        self._check()
        await asyncio.sleep(0)  # The examiner answers for what it was last given, so the check has to have begun.
        self._questions.add(asking := asyncio.ensure_future(question(game.campaign.own_id)))
        try:
            await asyncio.wait([asking])
        finally:
            self._questions.remove(asking)
            asking.cancel()
        if asking.cancelled():
            raise NoAnswer("The panel was closed.")
        answer = asking.result()
        if self.game(campaign_id) is not game:
            raise NoAnswer("The story has changed since. Try again.")
        return game, answer

    def _open_examiner(self) -> Examiner:
        self._examiner = self._examiner or self._new_examiner()
        return self._examiner

    def _check(self) -> None:
        self._checking = self._checking or asyncio.create_task(self._examine())

    async def _examine(self) -> None:
        """The text that was built is checked, since the files may have been broken since."""
        texts = {file: "\n".join(lines) for file, lines in self.sources.items()}
        try:
            found = await self._open_examiner().examine(self._content, texts, self._found) if self._games else []
        except (ContentError, NoAnswer) as error:
            self._examinations, self._why_failed = {}, str(error)
        except Exception:
            _log.exception("The check met a fault.")
            self._examinations, self._why_failed = {}, "The check met a fault, which the server has logged."
        else:
            self._is_checked = True
            self._found(found)
        self._tell_pages()

    def _found(self, examinations: list[Examination]) -> None:
        self._examinations = {each.game: _with_full_names(each) for each in examinations}
        self._tell_pages()

    def _tell_pages(self) -> None:
        for page in self.pages:
            page.has_news.set()


def _named_in_full(finding: Finding) -> Finding:
    return replace(finding, file=finding.file and full_name(finding.file))


def _with_full_names(examination: Examination) -> Examination:
    remarks = tuple(
        replace(each, finding=_named_in_full(each.finding), causes=tuple(map(_named_in_full, each.causes)))
        for each in examination.remarks
    )
    return replace(examination, remarks=remarks, lost=tuple(map(_named_in_full, examination.lost)))


def _read(files: Iterable[str]) -> dict[str, list[str]]:
    found = {}
    for path in map(Path, dict.fromkeys(files)):
        with suppress(ContentError):
            if is_source(path):
                found[str(path)] = read_text(path).split("\n")
    return found


def _is_same(one: str, other: str) -> bool:
    try:
        return Path(one).samefile(other)
    except (OSError, ValueError):
        return False
