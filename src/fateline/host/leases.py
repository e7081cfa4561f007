"""Runs and their leases in the database. A lease blocks its player from starting another run.

Every write checks the host's incarnation, and a write under a lease checks the lease's token too. Only `_apply` changes
the state of a run or a lease, and it deletes a lease only when the run has ended: time and restarts free nothing.
"""

import json
import secrets
import time
from collections.abc import Callable, Container
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, Table, bindparam, func, select

from fateline.core.errors import FatelineError
from fateline.extensions import Ending
from fateline.extensions.ports import Receipt
from fateline.extensions.states import RunEvent, RunState, next_state
from fateline.host.records import Outcome, Run
from fateline.sessions.ports import SystemClock
from fateline.storage.connecting import lock
from fateline.storage.database import Database
from fateline.storage.tables.host import ai_turns, host, leases, runs

T = TypeVar("T")
ACTIVE, RECOVERY_REQUIRED = "active", "recovery_required"
_LOCK = "ledger"  # Hosts of other releases take the same lock, so its name must not change.

_INCARNATION = select(host.c.incarnation).scalar_subquery()
_LEASE_ROW = select(leases.c.state, leases.c.expires_at, leases.c.execution_id).where(
    leases.c.run_id == bindparam("run"), leases.c.token == bindparam("token"), leases.c.incarnation == _INCARNATION
)


class FencedOut(FatelineError):
    """A later host has booted, or the lease has expired, been released or been given a new token."""


class LeaseHeld(FatelineError):
    def __init__(self, run: Run) -> None:
        self.run = run


class RequestReused(FatelineError):
    """The request id belongs to a different request."""


@dataclass(frozen=True, slots=True)
class Lease:
    player: str
    run_id: str
    extension_id: str
    owner: str
    token: str
    state: str


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    message: str | None = None
    ending: Ending | None = None


class LeaseStore:
    def __init__(self, database: Database, incarnation: int, lease_seconds: float) -> None:
        self._database = database
        self.incarnation = incarnation
        self._lease_ms = round(lease_seconds * 1000)

    @classmethod
    async def boot(cls, database: Database, lease_seconds: float) -> Self:
        """Fence out every earlier host, and make its unfinished runs uncertain. The caller holds the host's lock."""

        def work(connection: Connection) -> int:
            lock(connection, _LOCK)
            incarnation: int = (connection.scalar(select(host.c.incarnation)) or 0) + 1
            connection.execute(host.delete())
            connection.execute(host.insert().values(id=1, incarnation=incarnation))
            cleared = {"incarnation": incarnation, "execution_id": None, "recovery_id": None}
            for run_id in connection.scalars(select(leases.c.run_id)).all():
                _update(connection, leases, run_id, token=_new_token(), **cleared)
                connection.execute(runs.update().filter_by(run_id=run_id, outcome=None).values(outcome="interrupted"))
                connection.execute(ai_turns.update().filter_by(run_id=run_id, status="running").values(status="failed"))
                _apply(connection, run_id, "unconfirmed")
            return incarnation

        return cls(database, await database.write(work, _LOCK), lease_seconds)

    async def is_current(self) -> bool:
        return await self._database.read(self._is_current)

    async def acquire(self, run: Run, request_id: str, digest: str, owner: str) -> Lease | Run:
        """Store a new run and take its player's lease. If this request has already started a run, return that."""
        lease = Lease(run.player, run.run_id, run.extension_id, owner, _new_token(), ACTIVE)

        def work(connection: Connection) -> Lease | Run:
            if earlier := _requested(connection, request_id, digest):
                return earlier
            if held := connection.execute(select(runs).join(leases).where(leases.c.player == run.player)).first():
                raise LeaseHeld(_run_of(held))
            request = {"request_id": request_id, "request_digest": digest, "stop_requested": False}
            connection.execute(runs.insert(), msgspec.structs.asdict(run) | request)
            extra = {"incarnation": self.incarnation, "expires_at": _now() + self._lease_ms, "execution_id": run.run_id}
            connection.execute(leases.insert(), {name: getattr(lease, name) for name in _LEASE_FIELDS} | extra)
            return lease

        return await self.write(work)

    async def requested(self, request_id: str, digest: str) -> Run | None:
        return await self._database.read(lambda connection: _requested(connection, request_id, digest))

    async def check(self, lease: Lease, *, recovering: bool = False) -> None:
        """Raises `FencedOut` unless the lease lets its run act, or lets a recovery go on."""
        await self._database.read(lambda connection: _verify(connection, lease, active=not recovering))

    async def renew(self, lease: Lease) -> None:
        expires_at = _now() + self._lease_ms
        await self._write_leased(lease, lambda c: _update(c, leases, lease.run_id, expires_at=expires_at))

    async def save_receipt(self, lease: Lease, receipt: str) -> None:
        await self._write_leased(lease, lambda c: _update(c, runs, lease.run_id, receipt=receipt))

    async def set_table(self, lease: Lease, table_id: str, publisher_id: str | None) -> None:
        values = {"table_id": table_id, "publisher_id": publisher_id}
        await self._write_leased(lease, lambda c: _update(c, runs, lease.run_id, **values))

    async def mark_running(self, lease: Lease) -> None:
        await self._write_leased(lease, lambda c: _apply(c, lease.run_id, "joined"))

    async def request_stop(self, run_id: str) -> None:
        await self.write(lambda c: _apply(c, run_id, "stop_requested"))

    async def settle(self, lease: Lease, result: Result, *, confirmed: bool, has_returned: bool = True) -> None:
        """Record a run's result. The lease is released only if the connector has confirmed its stop and returned."""
        ending = None if result.ending is None else msgspec.json.encode(result.ending).decode()

        def work(connection: Connection) -> None:
            _verify(connection, lease, active=False)
            _update(connection, runs, lease.run_id, outcome=result.outcome, message=result.message, ending=ending)
            if has_returned:
                _update(connection, leases, lease.run_id, execution_id=None)
            _apply(connection, lease.run_id, "confirmed" if confirmed and has_returned else "unconfirmed")

        await self.write(work)

    async def expire(self, *, executing: Container[str]) -> None:
        """Make the runs of expired leases uncertain. `executing` has the ids of those that this host is executing."""
        expired = select(leases.c.run_id).where(leases.c.state == ACTIVE, leases.c.expires_at <= _now())

        def work(connection: Connection) -> None:
            for run_id in connection.scalars(expired).all():
                _apply(connection, run_id, "unconfirmed")
                if run_id not in executing:
                    _update(connection, leases, run_id, execution_id=None)

        if await self._database.read(lambda connection: connection.execute(expired).first()):
            await self.write(work)

    async def open_recovery(self, lease: Lease, operation: str) -> bool:
        """Take the lease's one recovery slot, if its run is uncertain and the slot is free."""

        def work(connection: Connection) -> bool:
            _verify(connection, lease, active=False)
            slot = func.coalesce(leases.c.recovery_id, operation) == operation
            free = leases.update().filter_by(run_id=lease.run_id, state=RECOVERY_REQUIRED).where(slot)
            return connection.execute(free.values(recovery_id=operation)).rowcount == 1

        return await self.write(work)

    async def is_executing(self, lease: Lease) -> bool:
        return await self._database.read(lambda c: _verify(c, lease, active=False).execution_id is not None)

    async def close_recovery(self, lease: Lease, operation: str, *, proven: bool) -> None:
        def work(connection: Connection) -> None:
            is_executing = _verify(connection, lease, active=False).execution_id is not None
            mine = leases.update().filter_by(run_id=lease.run_id, recovery_id=operation)
            if connection.execute(mine.values(recovery_id=None)).rowcount and proven and not is_executing:
                _apply(connection, lease.run_id, "recovered")

        await self.write(work)

    async def held(self) -> list[Lease]:
        query = select(*(leases.c[name] for name in _LEASE_FIELDS)).order_by(leases.c.player)
        return await self._database.read(lambda connection: [Lease(*row) for row in connection.execute(query)])

    async def uncertain(self) -> list[Lease]:
        return [lease for lease in await self.held() if lease.state == RECOVERY_REQUIRED]

    async def receipts(self, extension_id: str) -> dict[str, Receipt | None]:
        query = select(runs.c.run_id, runs.c.receipt).join(leases).where(leases.c.extension_id == extension_id)
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        return {run_id: receipt and json.loads(receipt) for run_id, receipt in rows}

    async def publisher_of(self, run_id: str) -> tuple[str, str] | None:
        """The ids of the table where a run's snapshots were posted, and of the member that posted them."""
        query = select(runs.c.table_id, runs.c.publisher_id).filter_by(run_id=run_id)
        row = await self._database.read(lambda connection: connection.execute(query).first())
        return (row.table_id, row.publisher_id) if row and row.publisher_id else None

    async def run(self, run_id: str) -> Run | None:
        return next(iter(await self._runs(runs.c.run_id == run_id, limit=1)), None)

    async def runs(self, before: str | None, limit: int, *, held: bool = False) -> list[Run]:
        conditions = [runs.c.run_id < before] if before else []
        return await self._runs(*conditions, *[runs.c.run_id.in_(select(leases.c.run_id))] * held, limit=limit)

    async def write(self, work: Callable[[Connection], T]) -> T:
        """Raises `FencedOut`, and writes nothing, once a later host has booted."""

        def fenced(connection: Connection) -> T:
            lock(connection, _LOCK)
            if not self._is_current(connection):
                raise FencedOut
            return work(connection)

        return await self._database.write(fenced, _LOCK)

    async def _runs(self, *conditions: ColumnElement[bool], limit: int) -> "list[Run]":
        query = select(runs).where(*conditions).order_by(runs.c.run_id.desc()).limit(limit)
        return await self._database.read(lambda connection: [_run_of(row) for row in connection.execute(query)])

    async def _write_leased(self, lease: Lease, change: Callable[[Connection], None]) -> None:
        def work(connection: Connection) -> None:
            _verify(connection, lease, active=True)
            change(connection)

        await self.write(work)

    def _is_current(self, connection: Connection) -> bool:
        return bool(connection.scalar(select(host.c.incarnation)) == self.incarnation)


_LEASE_FIELDS = [field.name for field in fields(Lease)]


def _verify(connection: Connection, lease: Lease, *, active: bool) -> Row[*tuple[Any, ...]]:
    """Raises `FencedOut` unless the token is current and, with `active`, the lease still lets its run act."""
    row = connection.execute(_LEASE_ROW, {"run": lease.run_id, "token": lease.token}).first()
    if row is None or (active and (row.state != ACTIVE or row.expires_at <= _now())):
        raise FencedOut
    return row


def _requested(connection: Connection, request_id: str, digest: str) -> Run | None:
    row = connection.execute(select(runs).filter_by(request_id=request_id)).first()
    if row is not None and row.request_digest != digest:
        raise RequestReused
    return None if row is None else _run_of(row)


def _apply(connection: Connection, run_id: str, event: RunEvent) -> None:
    """Move a run to its next state, and its lease with it. The caller holds `_LOCK`."""
    before: RunState = connection.execute(select(runs.c.state).filter_by(run_id=run_id)).scalar_one()
    after = next_state(before, event)
    if after == before:
        return
    _update(connection, runs, run_id, state=after)
    if after == "stopping":
        _update(connection, runs, run_id, stop_requested=True)
    elif after == "uncertain":
        _update(connection, leases, run_id, state=RECOVERY_REQUIRED)
    elif after == "ended":
        connection.execute(leases.delete().filter_by(run_id=run_id))
        outcome = func.coalesce(runs.c.outcome, "interrupted")
        _update(connection, runs, run_id, ended_at=SystemClock().now(), outcome=outcome)


def _update(connection: Connection, table: Table, run_id: str, **values: object) -> None:
    connection.execute(table.update().filter_by(run_id=run_id).values(values))


def _run_of(row: Row[*tuple[Any, ...]]) -> Run:
    values = {name: getattr(row, name) for name in Run.__struct_fields__}
    values["ending"] = row.ending and msgspec.json.decode(row.ending, type=Ending)
    return Run(**values)


def _now() -> int:
    return time.time_ns() // 1_000_000


def _new_token() -> str:
    return secrets.token_hex(16)
