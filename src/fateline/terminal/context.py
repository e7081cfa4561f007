"""What every screen shares: the current game, and the things a player can do with a game of any kind."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from fateline.core.reasons import GameError
from fateline.sessions.errors import SessionError
from fateline.sessions.results import CampaignSummary, Catalog, MoveResult, SaveSummary, SessionHandle, after_move
from fateline.sessions.service import Sessions
from fateline.terminal.terminal import Terminal
from fateline.words import t
from fateline.words.catalogs import Catalogs
from fateline.words.choosing import best_locale
from fateline.words.speaking import ENGLISH, spoken


class Next(Enum):
    """What follows a command. A screen returns any of them but `ASK`."""

    ASK = auto()
    SHOW = auto()
    """Draw the game again; if a screen returns it, on the screen of whichever game is now current."""
    MENU = auto()
    QUIT = auto()


class Reload(NamedTuple):
    """The result of reloading an edited source. `session_id` is the session to switch to, if there is one."""

    message: str
    session_id: str | None = None
    faulty: bool = False


class SaveFiles(Protocol):
    """Reads and writes save files. It needs raw game state, which the session API does not give a client."""

    async def export_file(self, session_id: str, path: Path) -> None: ...

    async def import_file(self, path: Path, profile_id: str) -> SaveSummary: ...


class Watch(Protocol):
    """An author's source files."""

    async def changed(self) -> None:
        """Wait for an edit. It may be cancelled, and returns at once until the edit is reloaded."""

    async def reload(self, session_id: str | None) -> Reload: ...

    async def caught_up(self, session_id: str) -> Reload | None:
        """Replay a game that was played on an earlier build. None if it is up to date."""

    async def resumed(self, campaign_id: str) -> Reload | None:
        """`caught_up`, for the player's game in progress."""


@dataclass
class Player:
    """Who is playing and how, from one game to the next. `games` are the ids on offer."""

    sessions: Sessions
    terminal: Terminal
    save_files: SaveFiles
    games: Sequence[str]
    profile_id: str
    locale: str | None = None
    seed: str | None = None
    watch: Watch | None = None
    catalogs: Catalogs = field(default_factory=Catalogs)
    languages: Sequence[str] = ()
    """Those that the player reads, the best first. They count until a locale is asked for."""
    is_locale_asked: bool = True

    def speak(self, locale: str | None) -> None:
        """Put the terminal's own words in that language, or else in one of `languages`, if it can print them."""
        wanted = [locale, *self.languages] if locale and self.is_locale_asked else self.languages
        words = self.catalogs.words(best_locale(wanted, self.catalogs.locales))
        text = "".join(form for forms in words.entries.values() for form in forms)
        spoken.set(words if self.terminal.can_print(text) else ENGLISH)

    async def catalog(self) -> Catalog:
        return await self.sessions.list_campaigns(self.profile_id, locale=self.locale)

    async def summary(self, campaign_id: str) -> CampaignSummary | None:
        """A game's entry in the catalog, if it is on offer to this player."""
        return next((game for game in (await self.catalog()).campaigns if game.campaign_id == campaign_id), None)

    async def caught_up(self, handle: SessionHandle) -> SessionHandle:
        """A game that has just been opened, replayed if the watched sources have been edited since it was played."""
        reload = await self.watch.caught_up(handle.session_id) if self.watch else None
        return await self.switched(reload) or handle

    async def switched(self, reload: Reload | None) -> SessionHandle | None:
        if reload is None or reload.session_id is None:
            return None
        self.terminal.say((reload.message, "green"))
        return await self.sessions.resume_session(reload.session_id, locale=self.locale)

    async def new_game(self, campaign_id: str) -> SessionHandle:
        return await self.sessions.create_session(
            campaign_id, self.seed, profile_id=self.profile_id, locale=self.locale
        )


class Context:
    """One game being played. `handle` always holds its current scene and the last turn's text.

    No method prints, so a full-screen client can use them too. Each raises `SessionError` and then changes nothing.
    """

    def __init__(self, player: Player, handle: SessionHandle) -> None:
        self.player = player
        self.sessions = player.sessions
        self.terminal = player.terminal
        self._is_update_untold = False
        self.handle = handle

    @property
    def handle(self) -> SessionHandle:
        return self._handle

    @handle.setter
    def handle(self, handle: SessionHandle) -> None:
        self._handle = handle
        self._is_update_untold |= handle.updated

    def take_update_notice(self) -> str | None:
        """What to tell the player if the game has taken an update since this was last called."""
        is_untold, self._is_update_untold = self._is_update_untold, False
        return t("This game has been updated. You go on from the same place in the new version.") if is_untold else None

    @property
    def locale(self) -> str | None:
        return self.player.locale

    async def summary(self) -> CampaignSummary:
        """This game's entry in the catalog, with the player's progress."""
        game = await self.player.summary(self.handle.campaign_id)
        if game is None:
            raise GameError("unknown_campaign", f"{self.handle.campaign_id} is no longer on offer")
        return game

    async def submit(self, action_id: str, params: Mapping[str, object] | None = None) -> MoveResult:
        """Make a move. If the game was moved from elsewhere meanwhile, `handle` catches up before this raises."""
        before = self.handle
        try:
            move = await self.sessions.submit_action(
                before.session_id, action_id, params, expected_revision=before.revision, locale=self.locale
            )
        except SessionError as error:
            if error.code == "concurrent_modification":
                await self.refresh()
            raise
        if move.ok:
            self.handle = after_move(before, move)
        if move.updated:  # The update may have renamed achievements.
            with suppress(SessionError):
                again = await self.sessions.resume_session(before.session_id, locale=self.locale)
                self.handle = replace(self.handle, achievements=again.achievements)
        return move

    async def preview(self, action_id: str, params: Mapping[str, object] | None = None) -> MoveResult:
        return await self.sessions.preview_action(self.handle.session_id, action_id, params, locale=self.locale)

    async def refresh(self, session_id: str | None = None) -> None:
        """Read this session again, or switch to another."""
        self.handle = await self.sessions.resume_session(session_id or self.handle.session_id, locale=self.locale)

    async def restart(self) -> None:
        self.handle = await self.player.new_game(self.handle.campaign_id)

    async def reload(self) -> Reload:
        """Reload the edited source, once `player.watch.changed()` has returned."""
        assert self.player.watch is not None
        reload = await self.player.watch.reload(self.handle.session_id)
        if reload.session_id is not None:
            await self.refresh(reload.session_id)
        return reload


class Command(NamedTuple):
    """A word that a player can type. `run` gets the rest of the line."""

    name: str
    argument: str
    help: str
    run: Callable[[Context, str], Awaitable[Next]]
    aliases: tuple[str, ...] = ()
