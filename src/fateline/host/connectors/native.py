"""`native`: a game of this host, played through the session API, alone or from a seat at a table."""

from contextlib import suppress
from typing import Any

import msgspec

from fateline.agents.lookahead import look_ahead_in, observe_session
from fateline.agents.observation import LookAhead
from fateline.core.reasons import GameError
from fateline.extensions import (
    Control,
    Decision,
    Ending,
    Guard,
    Host,
    Observation,
    OnRunning,
    Receipt,
    RunError,
    StartRequest,
    play_turns,
)
from fateline.host.connectors.seat import Json, SeatedPlayer, is_ended, run_error_for
from fateline.host.tables import OPERATOR
from fateline.sessions.results import MoveResult, SessionHandle
from fateline.sessions.service import Sessions
from fateline.table.protocol.problems import Refusal, game_refusal
from fateline.table.service import TableService
from fateline.table.store.records import Principal


class Native:
    def __init__(self, service: TableService, host: Host) -> None:
        self._host = host
        self._service = service
        self._sessions = service.deps.sessions

    async def execute(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        try:
            if request.table_id is None:
                return await self._play_alone(request, control, on_running)
            return await self._play_at_table(request, control, on_running)
        except GameError as error:
            raise RunError(game_refusal(error).problem.message) from None
        except Refusal as error:
            raise run_error_for(error) from None

    async def _play_alone(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        try:
            await self._host.ledger.save_receipt(request.run_id, {"run": request.run_id})
            if request.session_id is None:
                handle = await self._sessions.create_session(request.game or "", request.seed, audience="ai")
            else:
                handle = await self._sessions.resume_session(request.session_id)
            await on_running()
            game = _Session(self._sessions, handle)
            return await play_turns(self._host, request.run_id, control, game.observe, game.act)
        finally:
            control.confirm_stopped()  # Only this task makes moves, so none can follow.

    async def _play_at_table(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        run_id, table_id = request.run_id, request.table_id or ""
        receipt = {"run": run_id, "table": table_id}
        try:
            await self._host.ledger.save_receipt(run_id, receipt)
            player = await self._service.add_ai_member(table_id, request.player)
            receipt["member"] = player.id
            await self._host.ledger.save_receipt(run_id, receipt)

            async def ask(route: str, body: object) -> Any:
                return msgspec.to_builtins(await self._service.perform(route, player, body, table=table_id, run=run_id))

            seat = SeatedPlayer(ask, run_id, look_ahead=self._look_ahead)
            await seat.take()
            await on_running()
            return await play_turns(self._host, run_id, control, seat.observe, seat.act)
        finally:
            if await self._leave(receipt):
                control.confirm_stopped()

    async def _look_ahead(self, snapshot: Json) -> LookAhead | None:
        """A mind may look ahead if the table allows previews, or if the host opened it for this run."""
        if not snapshot["settings"]["allowPreview"]:
            table = await self._service.table(snapshot["tableId"])
            if table is None or table.owner.id != OPERATOR.id:
                return None
        return await look_ahead_in(self._sessions, snapshot["sessionId"])

    async def recover(self, receipt: Receipt, guard: Guard) -> bool:
        """The host calls this only once the run's task has finished or its host has died. Only a seat can remain."""
        await guard()
        return "table" not in receipt or await self._leave(receipt)

    async def _leave(self, receipt: Receipt) -> bool:
        table_id, run_id = receipt["table"], receipt["run"]
        with suppress(Refusal):
            if (table := await self._service.table(table_id)) is None:
                return True  # Its seats were deleted with it.
            if (member := table.member(receipt.get("member", ""))) and not table.closed:
                player = Principal(member.id, member.name, table_id)
                await self._service.perform("remove_member", player, table=table_id, member=member.id)
            owner = Principal(table.owner.id, table.owner.name)
            seat = await self._service.perform("end_seat", owner, table=table_id, run=run_id)
            return is_ended(msgspec.to_builtins(seat), table_id, run_id)
        return False


class _Session:
    def __init__(self, sessions: Sessions, handle: SessionHandle) -> None:
        self._sessions = sessions
        self._id, self._kind_id = handle.session_id, handle.kind_id
        self._turn: SessionHandle | MoveResult = handle

    async def observe(self) -> Observation:
        return await observe_session(self._sessions, self._id, self._kind_id, self._turn, shown_id=self._id)

    async def act(self, decision: Decision) -> str | None:
        assert decision.move is not None
        try:
            result = await self._sessions.submit_action(
                self._id, decision.move.action_id, decision.move.params, expected_revision=self._turn.revision
            )
        except GameError as error:
            if error.code == "invalid_argument":
                return str(error)
            if error.code != "concurrent_modification":
                raise
            self._turn = await self._sessions.resume_session(self._id)
            return "Someone else moved first."
        if result.error is not None:
            return result.error.message
        self._turn = result
        return None
