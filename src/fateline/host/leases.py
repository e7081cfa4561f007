"""The durable record of who may be playing what.

Every write compares the host's incarnation, and one that concerns a lease compares its token too. A lease goes only
through `release`: neither time nor a restart frees one.
"""

import json
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, case, func, select

from fateline.core.errors import FatelineError
from fateline.extensions import Ending
from fateline.extensions.ports import Receipt
from fateline.host.records import Outcome, Run
from fateline.sessions.ports import SystemClock
from fateline.storage.connecting import lock
from fateline.storage.database import Database
from fateline.storage.tables.host import ai_turns, host, leases, runs

T = TypeVar("T")
ACTIVE, RECOVERY_REQUIRED = "active", "recovery_required"

_INCARNATION = select(host.c.incarnation).scalar_subquery()
_STANDING = select(leases.c.state, leases.c.expires_at, leases.c.execution_id).where(
    leases.c.run_id == bindparam("run"), leases.c.token == bindparam("token"), leases.c.incarnation == _INCARNATION
)


class Fenced(FatelineError):
    """Another host has booted, or the lease is no longer this token's to use."""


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
        """Fence out every earlier host, and put all that it held in doubt. The caller holds the host's lock."""

        def work(connection: Connection) -> int:
            lock(connection, "ledger")
            incarnation: int = (connection.scalar(select(host.c.incarnation)) or 0) + 1
            connection.execute(host.delete())
            connection.execute(host.insert().values(id=1, incarnation=incarnation))
            cleared = {"incarnation": incarnation, "execution_id": None, "recovery_id": None}
            for run_id in connection.scalars(select(leases.c.run_id)).all():
                connection.execute(leases.update().filter_by(run_id=run_id).values(token=_new_token(), **cleared))
                connection.execute(runs.update().filter_by(run_id=run_id, outcome=None).values(outcome="interrupted"))
                connection.execute(ai_turns.update().filter_by(run_id=run_id, status="running").values(status="failed"))
                _doubt(connection, run_id)
            return incarnation

        return cls(database, await database.write(work, "ledger"), lease_seconds)

    async def is_current(self) -> bool:
        return await self._database.read(lambda c: bool(c.scalar(select(host.c.incarnation)) == self.incarnation))

    async def acquire(self, run: Run, request_id: str, digest: str, owner: str) -> Lease | Run:
        """A new run with its player's lease, or the run that this request has already started."""
        lease = Lease(run.player, run.run_id, run.extension_id, owner, _new_token(), ACTIVE)

        def work(connection: Connection) -> Lease | Run:
            if earlier := _requested(connection, request_id, digest):
                return earlier
            if held := connection.execute(select(runs).join(leases).where(leases.c.player == run.player)).first():
                raise LeaseHeld(_run_of(held))
            request = {"request_id": request_id, "request_digest": digest, "stop_requested": False}
            connection.execute(runs.insert(), msgspec.structs.asdict(run) | request)
            term = {"incarnation": self.incarnation, "expires_at": _now() + self._lease_ms, "execution_id": run.run_id}
            connection.execute(leases.insert(), {name: getattr(lease, name) for name in _LEASE_FIELDS} | term)
            return lease

        return await self.write(work)

    async def requested(self, request_id: str, digest: str) -> Run | None:
        return await self._database.read(lambda connection: _requested(connection, request_id, digest))

    async def check(self, lease: Lease, *, recovering: bool = False) -> None:
        """Raises `Fenced` unless the lease lets its run act, or lets a recovery go on."""
        await self._database.read(lambda connection: _standing(connection, lease, active=not recovering))

    async def renew(self, lease: Lease) -> None:
        await self._change(lease, of_lease={"expires_at": _now() + self._lease_ms})

    async def save_receipt(self, lease: Lease, receipt: str) -> None:
        await self._change(lease, of_run={"receipt": receipt})

    async def set_table(self, lease: Lease, table_id: str, publisher_id: str | None) -> None:
        await self._change(lease, of_run={"table_id": table_id, "publisher_id": publisher_id})

    async def mark_running(self, lease: Lease) -> None:
        await self._change(lease, of_run={"state": case((runs.c.stop_requested, "stopping"), else_="running")})

    async def request_stop(self, run_id: str) -> None:
        playing = and_(runs.c.run_id == run_id, runs.c.state.in_(("starting", "running")))
        await self.write(
            lambda c: c.execute(runs.update().where(playing).values(stop_requested=True, state="stopping"))
        )

    async def settle(self, lease: Lease, result: Result, *, confirmed: bool, is_over: bool = True) -> None:
        """Record how a run came out. Unless its execution is over and its stop confirmed, the lease now blocks."""
        ending = None if result.ending is None else msgspec.json.encode(result.ending).decode()

        def work(connection: Connection) -> None:
            _standing(connection, lease, active=False)
            outcome = {"outcome": result.outcome, "message": result.message, "ending": ending}
            connection.execute(runs.update().filter_by(run_id=lease.run_id).values(outcome))
            if is_over:
                connection.execute(leases.update().filter_by(run_id=lease.run_id).values(execution_id=None))
            (_release if confirmed and is_over else _doubt)(connection, lease.run_id)

        await self.write(work)

    async def expire(self, *, abandoned: Callable[[str], bool]) -> None:
        """Put lapsed leases in doubt. `abandoned` says of a run that nothing in this host is executing it."""
        lapsed = select(leases.c.run_id).where(leases.c.state == ACTIVE, leases.c.expires_at <= _now())

        def work(connection: Connection) -> None:
            for run_id in connection.scalars(lapsed).all():
                _doubt(connection, run_id)
                if abandoned(run_id):
                    connection.execute(leases.update().filter_by(run_id=run_id).values(execution_id=None))

        if await self._database.read(lambda connection: connection.execute(lapsed).first()):
            await self.write(work)

    async def open_recovery(self, lease: Lease, operation: str) -> bool:
        """Take the lease's one recovery slot, if it is in doubt and the slot is free."""

        def work(connection: Connection) -> bool:
            _standing(connection, lease, active=False)
            slot = func.coalesce(leases.c.recovery_id, operation) == operation
            free = leases.update().filter_by(run_id=lease.run_id, state=RECOVERY_REQUIRED).where(slot)
            return connection.execute(free.values(recovery_id=operation)).rowcount == 1

        return await self.write(work)

    async def is_executing(self, lease: Lease) -> bool:
        return await self._database.read(lambda c: _standing(c, lease, active=False).execution_id is not None)

    async def close_recovery(self, lease: Lease, operation: str, *, proven: bool) -> None:
        def work(connection: Connection) -> None:
            is_executing = _standing(connection, lease, active=False).execution_id is not None
            mine = leases.update().filter_by(run_id=lease.run_id, recovery_id=operation)
            if connection.execute(mine.values(recovery_id=None)).rowcount and proven and not is_executing:
                _release(connection, lease.run_id)

        await self.write(work)

    async def leases(self) -> list[Lease]:
        query = select(*(leases.c[name] for name in _LEASE_FIELDS)).order_by(leases.c.player)
        return await self._database.read(lambda connection: [Lease(*row) for row in connection.execute(query)])

    async def receipts(self, extension_id: str) -> dict[str, Receipt | None]:
        query = select(runs.c.run_id, runs.c.receipt).join(leases).where(leases.c.extension_id == extension_id)
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        return {run_id: receipt and json.loads(receipt) for run_id, receipt in rows}

    async def publisher_of(self, run_id: str) -> tuple[str, str] | None:
        """The table and the member through which a run showed its snapshots."""
        query = select(runs.c.table_id, runs.c.publisher_id).filter_by(run_id=run_id)
        row = await self._database.read(lambda connection: connection.execute(query).first())
        return (row.table_id, row.publisher_id) if row and row.publisher_id else None

    async def run(self, run_id: str) -> Run | None:
        return next(iter(await self._runs(runs.c.run_id == run_id, limit=1)), None)

    async def runs(self, before: str | None, limit: int, *, held: bool = False) -> list[Run]:
        conditions = [runs.c.run_id < before] if before else []
        return await self._runs(*conditions, *[runs.c.run_id.in_(select(leases.c.run_id))] * held, limit=limit)

    async def write(self, work: Callable[[Connection], T]) -> T:
        """Raises `Fenced`, and writes nothing, once a later host has booted."""

        def fenced(connection: Connection) -> T:
            lock(connection, "ledger")
            if connection.scalar(select(host.c.incarnation)) != self.incarnation:
                raise Fenced
            return work(connection)

        return await self._database.write(fenced, "ledger")

    async def _runs(self, *conditions: ColumnElement[bool], limit: int) -> "list[Run]":
        query = select(runs).where(*conditions).order_by(runs.c.run_id.desc()).limit(limit)
        return await self._database.read(lambda connection: [_run_of(row) for row in connection.execute(query)])

    async def _change(
        self, lease: Lease, *, of_lease: Mapping[str, Any] | None = None, of_run: Mapping[str, Any] | None = None
    ) -> None:
        def work(connection: Connection) -> None:
            _standing(connection, lease, active=True)
            for table, values in ((leases, of_lease), (runs, of_run)):
                if values:
                    connection.execute(table.update().filter_by(run_id=lease.run_id).values(**values))

        await self.write(work)


_LEASE_FIELDS = [field.name for field in fields(Lease)]


def _standing(connection: Connection, lease: Lease, *, active: bool) -> Row[*tuple[Any, ...]]:
    row = connection.execute(_STANDING, {"run": lease.run_id, "token": lease.token}).first()
    if row is None or (active and (row.state != ACTIVE or row.expires_at <= _now())):
        raise Fenced
    return row


def _requested(connection: Connection, request_id: str, digest: str) -> Run | None:
    row = connection.execute(select(runs).filter_by(request_id=request_id)).first()
    if row is not None and row.request_digest != digest:
        raise RequestReused
    return None if row is None else _run_of(row)


def _doubt(connection: Connection, run_id: str) -> None:
    connection.execute(leases.update().filter_by(run_id=run_id).values(state=RECOVERY_REQUIRED))
    connection.execute(runs.update().filter_by(run_id=run_id).values(state="uncertain"))


def _release(connection: Connection, run_id: str) -> None:
    connection.execute(leases.delete().filter_by(run_id=run_id))
    ended = {"state": "ended", "ended_at": SystemClock().now(), "outcome": func.coalesce(runs.c.outcome, "interrupted")}
    connection.execute(runs.update().filter_by(run_id=run_id).values(ended))


def _run_of(row: Row[*tuple[Any, ...]]) -> Run:
    values = {name: getattr(row, name) for name in Run.__struct_fields__}
    values["ending"] = row.ending and msgspec.json.decode(row.ending, type=Ending)
    return Run(**values)


def _now() -> int:
    return time.time_ns() // 1_000_000


def _new_token() -> str:
    return secrets.token_hex(16)
