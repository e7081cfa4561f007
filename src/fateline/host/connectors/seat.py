"""Playing from a seat at a table, whether it is reached in this process or over HTTP."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import msgspec

from fateline.agents.observation import LookAhead
from fateline.agents.observing import observation_of
from fateline.core.results import Reason
from fateline.extensions import Decision, Halt, Observation, RunError
from fateline.table.protocol.problems import Refusal
from fateline.table.protocol.requests import TableMove
from fateline.table.protocol.values import Wire

Json: TypeAlias = dict[str, Any]
Ask: TypeAlias = Callable[[str, object], Awaitable[Any]]
"""Calls one of the table's routes, by name and with a body, as the seated player. Gives JSON, or raises `Refusal`."""

_HALT_REASONS = {
    "table_closed": "The table was closed.",
    "not_found": "The player was removed from the table.",
    "not_seated": "The table was closed, or its owner ended the player's seat.",
    "seat_ended": "The table's owner ended the player's seat.",
}
_STALE_CODES = ("stale_scene", "concurrent_modification")


class _Position(Wire, frozen=True):
    scene_seq: int
    session_id: str
    campaign_id: str
    kind_id: str


class _Reply(Wire, frozen=True):
    """The fields that a player needs from the reply to `bootstrap` or `act`."""

    snapshot: Json
    error: Reason | None = None


class SeatedPlayer:
    """`observe` and `act` are for `play_turns`. `look_ahead` is given the snapshot that is being shown."""

    def __init__(
        self,
        ask: Ask,
        run_id: str,
        game: str | None = None,
        look_ahead: Callable[[Json], Awaitable[LookAhead | None]] | None = None,
    ) -> None:
        self._ask = ask
        self._run_id = run_id
        self._game = game
        self._look_ahead = look_ahead
        self._moves = 0
        self._snapshot: Json | None = None
        self._scene_seq = 0

    async def take(self) -> None:
        await self._call("take_seat")

    async def observe(self) -> Observation:
        snapshot = self._snapshot or _read(await self._call("bootstrap"), _Reply).snapshot
        position = _read(snapshot, _Position)
        if self._game not in (None, position.campaign_id):
            raise RunError(f"That table plays {position.campaign_id}, not {self._game}.")
        self._scene_seq = position.scene_seq
        seen = observation_of(position.kind_id, snapshot, session_id=position.session_id)
        if seen.ending is not None and not self._moves:
            raise Halt("The game at that table is already over.")
        if self._look_ahead is None or seen.ending is not None:
            return seen
        return replace(seen, look_ahead=await self._look_ahead(snapshot))

    async def act(self, decision: Decision) -> str | None:
        assert decision.move is not None
        self._snapshot = None
        self._moves += 1
        move = TableMove(
            decision.move.action_id,
            dict(decision.move.params or {}) or None,
            client_id=f"{self._run_id}-{self._moves}",
            scene_seq=self._scene_seq,
            run=self._run_id,
        )
        try:
            reply = _read(await self._ask("act", move), _Reply)
        except Refusal as error:
            if error.problem.code in _STALE_CODES:
                return "Someone else at the table moved first."
            if error.status in (400, 413):
                return error.problem.message
            raise run_error_for(error) from None
        self._snapshot = reply.snapshot
        return None if reply.error is None else reply.error.message

    async def _call(self, route: str) -> Any:
        try:
            return await self._ask(route, None)
        except Refusal as error:
            raise run_error_for(error) from None


def run_error_for(error: Refusal) -> Halt | RunError:
    """Being removed from a table halts a run. Any other refusal fails it."""
    reason = _HALT_REASONS.get(error.problem.code)
    return Halt(reason) if reason else RunError(f"The table refused: {error.problem.message}")


def is_ended(seat: object, table_id: str, run_id: str) -> bool:
    """Whether a reply shows that this run's seat at this table has ended."""
    if not isinstance(seat, Mapping) or (seat.get("tableId"), seat.get("run")) != (table_id, run_id):
        return False
    return isinstance(seat.get("endedAt"), str) and bool(seat["endedAt"])


def _read(reply: object, shape: Any) -> Any:
    try:
        return msgspec.convert(reply, shape)
    except msgspec.ValidationError:
        raise RunError("The table sent a reply that this release of Fateline can't read.") from None
