"""Moves a session to the epoch that the channel names, and remembers which sessions must stay where they are."""

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec

from fateline.core.engine import PureEngine, report_pinned
from fateline.core.epochs import FOREVER, Pinned
from fateline.core.reasons import GameError
from fateline.core.state import GameState, UnreadLog
from fateline.sessions.logs import WholeLogs
from fateline.sessions.ports import Channel, Executor
from fateline.sessions.repository import Origin, SessionRepository

REMEMBERED_PINS = 20_000


_EARLY_TRIES = 3
_MOVES_BETWEEN_RESUMES = 20


class _Pin(NamedTuple):
    """A refusal of `version`, given when the log had `length` entries."""

    version: str
    code: str
    length: int
    wait: int
    is_local: bool
    places: tuple[Hashable, ...]
    """Where it has been refused since its wait began, the latest first."""

    def holds(self, moves: int, place: Hashable) -> bool:
        """A wait is cut short where the game comes to somewhere new, but only a few times."""
        if self.is_local:
            return place == self.places[0]
        is_new = place not in self.places and len(self.places) <= _EARLY_TRIES and self.wait != FOREVER
        return moves <= self.wait and not is_new

    def is_stale(self, moves: int) -> bool:
        """Whether a resume should ask again. One after each move would cost as much as if there were no wait."""
        return self.is_local or self.wait == FOREVER or moves >= _MOVES_BETWEEN_RESUMES


class Updates:
    """The caller holds the session's lock."""

    def __init__(self, channel: Channel | None, repository: SessionRepository, executor: Executor) -> None:
        self._channel = channel
        self._executor = executor
        self._logs = WholeLogs(repository)
        self._pins: OrderedDict[str, _Pin] = OrderedDict()

    async def follow(
        self, engine: PureEngine, origin: Origin, state: GameState, *, insist: bool = False, log_id: str | None = None
    ) -> GameState:
        """The game on the epoch that the channel names, or the same state if it must stay.

        A game that was refused is not tried again while that refusal holds, though `insist` cuts that short.
        `log_id` has the turns of a session that is not stored yet.
        """
        if self._channel is None:
            return state
        session_id = origin.session_id
        try:
            version = await self._channel.version_for(
                state.campaign_id, session_id, state.campaign_version, origin.bucket_key(state.seed)
            )
        except Exception:
            return state
        if version is None or version == state.campaign_version:
            return state
        pin = self._pins.get(session_id)
        pin = pin if pin and pin.version == version and pin.length <= state.log.length else None
        moves, place = (
            state.log.length - (pin.length if pin else 0),
            engine.campaign(state).rules.whereabouts(state.kind_state),
        )
        if pin and (moves == 0 or (pin.holds(moves, place) and not (insist and pin.is_stale(moves)))):
            self._pins.move_to_end(session_id)
            report_pinned(engine, state, version, pin.code)
            return state
        self._pins.pop(session_id, None)
        try:
            adopted = await self._adopted(engine, session_id, log_id or session_id, state, version)
        except GameError as error:
            wait, is_local = (error.wait, error.is_local) if isinstance(error, Pinned) else (0, False)
            earlier = pin.places[:_EARLY_TRIES] if pin and moves <= pin.wait else ()
            self._pins[session_id] = _Pin(version, error.code, state.log.length, wait, is_local, (place, *earlier))
            if len(self._pins) > REMEMBERED_PINS:
                self._pins.popitem(last=False)
            return state
        self._logs.forget(session_id)
        return adopted

    def forget(self, session_id: str) -> None:
        """Call it if a move that was followed may not have been stored."""
        self._pins.pop(session_id, None)
        self._logs.forget(session_id)

    async def _adopted(
        self, engine: PureEngine, session_id: str, log_id: str, state: GameState, version: str
    ) -> GameState:
        if session_id not in self._logs:
            with suppress(UnreadLog):
                return await self._executor(partial(engine.adopt, state, version))
        whole = msgspec.structs.replace(state, log=await self._logs.of(session_id, log_id, state))
        return await self._executor(partial(engine.adopt, whole, version))
