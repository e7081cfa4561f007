"""`remote`: a seat at a table on another Fateline server. A run has ended only when that server says its seat has."""

import asyncio
import os
import re
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fateline.extensions import (
    Control,
    Ending,
    Guard,
    Halt,
    Host,
    OnRunning,
    Receipt,
    RunError,
    StartRequest,
    play_turns,
)
from fateline.host.connectors.remote_table import Address, RemoteTable, connect_to_table
from fateline.host.connectors.seat import SeatedPlayer, is_ended
from fateline.host.connectors.settings import require_known
from fateline.table.protocol.problems import Refusal
from fateline.table.tokens import digest_of

_RATE_WAITS = (0.25, 1.0, 0.0)
_SEAT_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Destination:
    address: Address
    credential: str


def parse_destination(pairs: Mapping[str, str]) -> Destination:
    require_known(pairs, "table", "credential")
    try:
        address = Address.of(pairs.get("table", ""))
    except ValueError:
        raise ValueError("give the address of the table's page, as in table=https://games.example/tables/ID.") from None
    credential = pairs.get("credential", "")
    if not re.fullmatch(r"remote(-[a-z0-9-]{1,121})?", credential):
        raise ValueError("give credential=remote-NAME, the name under which the table's AI token is stored.")
    return Destination(address, credential)


class Remote:
    """Only the token that took a seat can end it. So each run saves a copy, in case the credential changes."""

    def __init__(self, host: Host) -> None:
        self._host = host

    async def execute(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        run_id, address, name = request.run_id, request.settings.address, request.settings.credential
        may_be_seated = False

        async def halt_unless_allowed() -> None:
            await control.guard()
            if control.stop_requested():
                raise Halt("The run was stopped.")

        try:
            token = self._token_named(name)
            async with connect_to_table(address, token, run_id) as table:
                await _require_member(table, name)
                receipt = {"origin": address.origin, "table": address.table_id, "run": run_id}
                await self._host.ledger.save_receipt(run_id, receipt | {"credential": name, "digest": digest_of(token)})
                await asyncio.to_thread(_save_token, self._token_path(run_id), token)
                ask = partial(table.ask_with_retries, before_retry=halt_unless_allowed)
                seat = SeatedPlayer(ask, run_id, request.game)
                await halt_unless_allowed()
                may_be_seated = True
                await seat.take()
                await on_running()
                playing = play_turns(self._host, run_id, control, seat.observe, seat.act)
                return await _while_seated(playing, table, address.table_id, run_id)
        finally:
            if not may_be_seated or await _leave(address, token, run_id):
                control.confirm_stopped()
                self._token_path(run_id).unlink(missing_ok=True)

    async def recover(self, receipt: Receipt, guard: Guard) -> bool:
        copy, held = self._token_path(receipt["run"]), [self._host.credential(receipt["credential"]) or ""]
        with suppress(FileNotFoundError):
            held.append(copy.read_text(encoding="ascii", errors="replace"))
        # A credential that has been replaced may be another server's, and must not be sent to this one.
        token = next((each for each in held if digest_of(each) == receipt["digest"]), None)
        await guard()
        if token is None or not await _leave(Address(receipt["origin"], receipt["table"]), token, receipt["run"]):
            return False
        copy.unlink(missing_ok=True)
        return True

    def _token_named(self, name: str) -> str:
        token = self._host.credential(name)
        if token is None:
            raise RunError(f"Store the table's AI token first: fateline games credentials add {name}")
        if not re.fullmatch(r"[!-~]+", token):
            raise RunError(f"The credential {name} is no token: it has a space, or a character outside ASCII.")
        return token

    def _token_path(self, run_id: str) -> Path:
        return self._host.state_dir / f"{run_id}.token"


async def _require_member(table: RemoteTable, credential: str) -> None:
    """Check with a read first, so that a wrong address or token fails the run before it can have joined."""
    try:
        seen = await table.ask("bootstrap")
    except Refusal as error:
        if error.problem.code == "not_seated":
            return
        if error.status not in (401, 404):
            raise RunError(f"The table refused: {error.problem.message}") from None
        seen = None
    if not (isinstance(seen, dict) and isinstance(me := seen.get("me"), dict) and me.get("role") == "ai"):
        raise RunError(f"{credential} is not the token of an AI player at that table. Ask its owner for a new one.")


async def _while_seated(
    playing: Coroutine[Any, Any, Ending | None], table: RemoteTable, table_id: str, run_id: str
) -> Ending | None:
    """Play until the seat ends. That cuts a thought short, which would otherwise run on until its move is refused."""
    task = asyncio.create_task(playing)
    watch = asyncio.create_task(_await_unseating(table, table_id, run_id))
    try:
        await asyncio.wait([task, watch], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            return task.result()
        raise Halt("The table was closed, or its owner ended the player's seat.")
    finally:
        task.cancel()
        watch.cancel()
        await asyncio.gather(task, watch, return_exceptions=True)


async def _await_unseating(table: RemoteTable, table_id: str, run_id: str) -> None:
    while True:
        await asyncio.sleep(_SEAT_POLL_SECONDS)
        try:
            if is_ended(await table.ask("get_seat"), table_id, run_id):
                return
        except RunError:
            continue
        except Refusal as error:
            if error.status in (401, 404):  # The table has been deleted.
                return


async def _leave(address: Address, token: str, run_id: str) -> bool:
    """End the seat. That also bars a seat that was never taken, so a join that is still in flight has no effect."""
    async with connect_to_table(address, token, run_id) as table:
        for wait in _RATE_WAITS:
            try:
                return is_ended(await table.ask("end_seat"), address.table_id, run_id)
            except RunError:
                break
            except Refusal as error:
                if error.status != 429:
                    break
            await asyncio.sleep(wait)
    return False


def _save_token(path: Path, token: str) -> None:
    path.touch(mode=0o600)
    with path.open("w", encoding="ascii") as file:
        file.write(token)
        file.flush()
        os.fsync(file.fileno())
