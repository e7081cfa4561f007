"""Under `--watch`, brings a game to the sources as they are now, whenever they were edited."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from fateline.authoring.source import BuiltDocument
from fateline.cli.backend import Backend
from fateline.cli.opening import session_at
from fateline.content.archive import Key
from fateline.content.versions import id_of
from fateline.core.campaign import Campaign
from fateline.core.kinship import nearness
from fateline.core.saves import Loaded
from fateline.core.state import EpochEntry, GameState
from fateline.replay.retracing import Retraced, retrace
from fateline.server.storage.games import SqlGames
from fateline.sessions.ports import SystemClock
from fateline.sessions.transfer import session_state
from fateline.sessions.turns import move_count
from fateline.storage.holdings import stored_fingerprints
from fateline.table.dependencies import Followed
from fateline.terminal.terminal import counted

_ANOTHER_GAME = "Rebuilt. This is another game, so it starts afresh."
_NOT_REPLAYED = "Rebuilt. This game's moves can't be replayed, so it takes the edit as a player's game takes an update."


class _Original(NamedTuple):
    """A game as its author played it, and the number of moves in the one that stands in for it."""

    game: Loaded
    moves: int


class Follower:
    def __init__(self, backend: Backend, built: Sequence[BuiltDocument]) -> None:
        self._backend = backend
        self._files: dict[str, str] = {}
        """The source of each game that has been in play."""
        self._originals: dict[str, _Original] = {}
        """Until a move is made in a stand-in, each edit starts from the original, so an undone edit loses nothing."""
        self._not_replayed: dict[str, str] = {}
        """By session, the version on which it could not be."""
        self.take(built)

    def take(self, built: Sequence[BuiltDocument]) -> None:
        """Note what is now in play. A game whose source has become another's is no longer offered."""
        backend = self._backend
        held = ((backend.held_ids.get(id_of(each.document) or ""), each.file) for each in built)
        now = {name: file for name, file in held if name and file}
        backend.archive.withdraw({name for name, file in self._files.items() if file in now.values()} - now.keys())
        self._files |= now

    def epochs_in_use(self) -> set[Key]:
        states = (each.game.state for each in self._originals.values())
        return {(state.campaign_id, version) for state in states for version in _versions_of(state)}

    async def left_off(self, campaign_id: str, profile_id: str) -> str | None:
        """The player's game in progress, which may have been played under another id."""
        latest = sorted(await self._backend.store.latest_sessions(profile_id), key=lambda each: each.updated_at)
        own = [each for each in latest if each.campaign_id == campaign_id]
        own = own or [each for each in latest if await self._successor(each.campaign_id) == campaign_id]
        return own[-1].session_id if own and own[-1].status == "active" else None

    async def follow(self, session_id: str, profile_id: str, *, supersede: bool = False) -> Followed | None:
        """A new session with the same moves, unless this one was played wholly on what is in play.

        With `supersede`, the old one is put aside as a table's is, and removed once there are several later ones.
        """
        backend = self._backend
        game = await session_state(backend.sessions, session_id)
        state = game.state
        edited = (await backend.archive.offered_to(profile_id)).get(await self._successor(state.campaign_id) or "")
        if edited is None or self._not_replayed.get(session_id) == edited.version:
            return None
        if edited.id == state.campaign_id and _versions_of(state) == {edited.version}:
            return None
        original = self._originals.get(session_id)
        game = original.game if original and original.moves == move_count(state.log) else game
        followed, retraced = await self._retraced(game, edited, session_id, profile_id)
        if followed.session_id == session_id:
            self._not_replayed[session_id] = edited.version
            return followed
        self._originals.pop(session_id, None)
        if retraced is None or retraced.changes:
            self._originals[followed.session_id] = _Original(game, retraced.state.log.length if retraced else 0)
        if supersede and edited.id == state.campaign_id and state.status == "active":
            await backend.store.database.write(partial(_supersede, profile_id, session_id, state, followed.session_id))
        return followed

    async def _retraced(
        self, game: Loaded, edited: Campaign, session_id: str, profile_id: str
    ) -> tuple[Followed, Retraced | None]:
        sessions, moves = self._backend.sessions, move_count(game.state.log)
        is_another = edited.id != game.state.campaign_id
        retraced = None
        if edited.kind.id == game.state.kind_id:
            retraced = await asyncio.to_thread(retrace, self._backend.engine, game, edited)
            if retraced is None and not is_another:
                return Followed(session_id, _NOT_REPLAYED), None
        if retraced is None or (is_another and 2 * retraced.kept < moves):
            started = await sessions.create_session(edited.id, profile_id=profile_id)
            return Followed(started.session_id, _ANOTHER_GAME), None
        handle = await session_at(self._backend, retraced.state, profile_id)
        part = f"{retraced.kept} of " * (retraced.kept < moves)
        told = [f"Rebuilt, and replayed {part}{counted(moves, 'move')}.", *retraced.changes]
        told += ["The source is now another game, so earlier saves stay with the old one."] * is_another
        return Followed(handle.session_id, " ".join(told)), retraced

    async def _successor(self, campaign_id: str) -> str | None:
        """The game in play that this one's source has become: itself, unless its id or identity has changed."""
        backend = self._backend
        if campaign_id in backend.games:
            return campaign_id
        if file := self._files.get(campaign_id):
            return next((name for name in backend.games if self._files.get(name) == file), None)
        old = (await backend.store.database.read(stored_fingerprints)).get(campaign_id, ())
        alike = [
            (share, game.id)
            for game in filter(None, map(backend.archive.latest, backend.games))
            for each in old
            if each.directory == game.fingerprint.directory != "" and (share := nearness(game.fingerprint, each)) >= 0.5
        ]
        return max(alike)[1] if alike else None


def _versions_of(state: GameState) -> set[str]:
    return {state.campaign_version, *(each.from_ for each in state.log if isinstance(each, EpochEntry))}


def _supersede(profile_id: str, old_id: str, old: GameState, new_id: str, connection: Connection) -> None:
    SqlGames(connection).supersede(profile_id, old_id, old.log.length, new_id, SystemClock().now())
