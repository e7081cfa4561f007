"""`TableService`: authenticates and rate-limits calls, runs their handlers, and runs the periodic jobs."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any

import msgspec

from fateline.core.reasons import GameError
from fateline.core.results import wire_bytes
from fateline.sessions.service import Sessions
from fateline.table.access import require
from fateline.table.calls import Call, Handler
from fateline.table.debug import DebugFeed
from fateline.table.dependencies import Dependencies, Language, report
from fateline.table.handlers import (
    account,
    files,
    game_files,
    games,
    lobby,
    membership,
    names,
    operations,
    playing,
    reading,
    signing_in,
)
from fateline.table.health import PROBE_SECONDS, Health
from fateline.table.live_tables import LiveTables
from fateline.table.protocol.problems import Refusal, game_refusal, refusal, unknown_outcome
from fateline.table.protocol.replies import ActionReply, Bootstrap, TableSummary
from fateline.table.protocol.requests import NewTable
from fateline.table.protocol.routes import BY_NAME, ROUTES, Route
from fateline.table.protocol.table import Snapshot, WatchNotice
from fateline.table.protocol.values import ID_PATTERN, Limits
from fateline.table.quotas import Quotas
from fateline.table.rebuilds import catch_up
from fateline.table.scheduling import Scheduler
from fateline.table.store.records import Credential, Principal, TableRecord
from fateline.table.store.signals import Listening, PresenceReport, Signal, SignedOut, TableChanged, TraceChanged
from fateline.table.store.store import Store
from fateline.table.timing import RateLimiter, Timing
from fateline.table.tokens import digest_of

_MODULES = (account, files, game_files, games, lobby, membership, names, operations, playing, reading, signing_in)
HANDLERS: dict[Route, Handler] = {
    route: getattr(module, route.name) for route in ROUTES for module in _MODULES if hasattr(module, route.name)
}
_SWEEP_SECONDS, _POLL_SECONDS, _PURGE_SECONDS = 0.25, 2, 3600
_SHUTDOWN_SECONDS = 5
_is_id = re.compile(ID_PATTERN).fullmatch


class TableService:
    def __init__(
        self,
        sessions: Sessions,
        store: Store,
        *,
        timing: Timing | None = None,
        limits: Limits | None = None,
        language: Language = lambda _, locale: locale,
        scheduler: Scheduler | None = None,
    ) -> None:
        limits, timing = limits or Limits(), timing or Timing()
        self.deps = Dependencies(sessions, store, timing, limits, language, Health(store, timing))
        self._quotas = Quotas(self.deps)
        self.live_tables = LiveTables(self.deps)
        self._debug = DebugFeed(self.deps, self.live_tables)
        self.scheduler = scheduler or Scheduler()
        self._limiters = {
            "reads": RateLimiter(limits.reads_per_second),
            "writes": RateLimiter(limits.writes_per_second),
            "ticks": RateLimiter(limits.ticks_per_second),
            "previews": RateLimiter(limits.previews_per_second),
            # A page may ask for many at once, and a browser does not ask again for a picture that was refused.
            "files": RateLimiter(limits.reads_per_second * 10),
        }

    @asynccontextmanager
    async def running(self) -> AsyncIterator["TableService"]:
        deps, key = self.deps, secrets.token_bytes(32)
        deps.signing_key = await deps.store.write(lambda writer: writer.signing_key(key))
        jobs = ((_SWEEP_SECONDS, self._sweep), (_POLL_SECONDS, self.live_tables.poll), (_PURGE_SECONDS, self._purge))
        loops = [asyncio.create_task(self._every(*job)) for job in (*jobs, (PROBE_SECONDS, deps.health.watch))]
        try:
            async with deps.store.listening(self._receive):
                yield self
        finally:
            for task in loops:
                task.cancel()
            await asyncio.wait([*loops, *deps.tasks], timeout=_SHUTDOWN_SECONDS)
            for task in deps.tasks:
                task.cancel()

    async def admit(
        self, route: Route, params: Mapping[str, str], tokens: Sequence[str], address: str, believed: str | None
    ) -> Call:
        """Identify the caller by the first good token. Refuse if they are not the guest that their page `believed`,
        lack access to the route, or are over its rate limit."""
        call = Call(self.deps, self.live_tables, route, params, believed_guest=believed)
        is_well_formed = all(map(_is_id, params.values()))
        if route.access == "anyone" and route.method != "GET":
            self.check_rate(route, address)
        if route.access != "host" and (route.access, route.method) != ("anyone", "GET"):
            await self.identify(call, tokens, params.get("table") if is_well_formed else None)
        if route.access not in ("anyone", "host"):
            if believed not in (None, call.principal.id):
                raise refusal("guest_changed")
            if route.method == "GET":
                self.check_rate(route, call.principal.id)
            try:
                require(route.access, call.principal, call.known_table, params)
            except Refusal as error:
                # The handler of `act` can say more: that the run's seat has ended, or that the move was stored.
                if (route.name, error.problem.code) != ("act", "not_seated"):
                    raise
            if route.method != "GET":
                self.check_rate(route, call.principal.id)
        if not is_well_formed:
            raise refusal("not_found")
        return call

    async def identify(self, call: Call, tokens: Sequence[str], table_id: str | None = None) -> None:
        for token in tokens:
            try:
                found = await self._look_up(digest_of(token), table_id, call.route.method != "GET")
            except GameError as error:
                self.deps.health.note(error)
                raise
            if found[0] is not None:
                call.credential, call.known_table = found
                return

    def check_rate(self, route: Route, key: str) -> None:
        is_read = route.method == "GET" and route.rate_limit != "files"
        limiter = self._limiters["reads" if is_read else route.rate_limit]
        if not limiter.allows(key, self.deps.timing.monotonic()):
            raise refusal("rate_limited")

    async def answer(self, call: Call, handler: Handler) -> Any:
        try:
            reply = await self.scheduler.run(call, partial(self._quotas.run, handler))
        except GameError as error:
            self.deps.health.note(error)
            if error.code == "outcome_unknown":
                raise unknown_outcome(error, call.route, call.body) from None
            raise
        if call.route.method != "GET":
            self.deps.health.note_success()
        return reply

    async def answer_as(
        self, principal: Principal, name: str, body: object, query: object, params: Mapping[str, str]
    ) -> Any:
        """Answer a route for a caller in this process, who needs access to it but no token, and has no rate limit."""
        route, table = BY_NAME[name], await self.table(params.get("table", ""))
        require(route.access, principal, table, params)
        call = Call(self.deps, self.live_tables, route, params, Credential("", principal, None), table)
        call.body = route.body() if body is None and route.body else body
        call.query = query or route.query()
        return await self.answer(call, HANDLERS[route])

    async def perform(self, name: str, principal: Principal, body: object = None, **params: str) -> Any:
        """Like `answer_as`, but it raises only `Refusal`, and the reply is as a client would decode it."""
        with _refusing():
            reply = await self.answer_as(principal, name, body, None, params)
        return _decoded(reply) if isinstance(reply, ActionReply | Bootstrap | Snapshot) else reply

    async def table(self, table_id: str) -> TableRecord | None:
        with _refusing():
            return await self.deps.store.read(lambda reader: reader.table(table_id)) if _is_id(table_id) else None

    async def open_table(self, owner: Principal, session_id: str) -> TableSummary:
        """Open a table for any stored session, whoever started it."""
        call = Call(self.deps, self.live_tables, BY_NAME["open_table"], {}, Credential("", owner, None))
        call.body = NewTable()
        with _refusing():
            await self.deps.store.write(lambda writer: writer.put_principal(owner))
            return await lobby.open_for_session(call, session_id)

    async def add_ai_member(self, table_id: str, name: str) -> Principal:
        """Add an AI member to a table, on the operator's authority and not the owner's."""
        with _refusing():
            if (table := await self.table(table_id)) is None:
                raise refusal("not_found")
            async with self.live_tables.locked(table) as live:
                added = await live.edit(membership.adding_ai(self.deps, name, None))
        return Principal(added.me.id, added.me.name, table_id)

    def announce(self, table_id: str, turn_id: str) -> None:
        """Say that a turn's trace has changed. Every process sends what is new to the sockets that may see it."""
        self._debug.traced(table_id, turn_id)
        self.deps.signal(TraceChanged(table_id, turn_id))

    async def rebuilt(self, notice: WatchNotice) -> None:
        """Replay the games that pages show on the new content. Those that need no replay get the notice."""
        self.deps.watch = notice
        for watched in self.live_tables.all_watched():
            async with self.live_tables.locked(watched.record) as live:
                await catch_up(self.deps, live, notice)

    async def _look_up(
        self, digest: str, table_id: str | None, is_write: bool
    ) -> tuple[Credential | None, TableRecord | None]:
        # A database's only server has seen every logout and removal, so it can trust an open socket's credential.
        if is_write and table_id and not self.deps.store.is_shared:
            known = self.live_tables.connected_with(digest, table_id)
            if known and known[0].is_valid_at(self.deps.timing.time()):
                return known
        found, table = await self.deps.store.identify(digest, table_id)
        return (found, table) if found and found.is_valid_at(self.deps.timing.time()) else (None, None)

    def _receive(self, signal: Signal) -> None:
        match signal:
            case TableChanged():
                self.live_tables.note_version(signal.table_id, signal.seq + signal.stamp)
            case PresenceReport():
                if signal.process != self.deps.process and (watched := self.live_tables.watched(signal.table_id)):
                    watched.presence.receive_report(signal)
            case SignedOut():
                self.live_tables.signed_out({signal.digest})
            case TraceChanged():
                self._debug.traced(signal.table_id, signal.turn_id)
            case Listening():
                self.deps.spawn(self.live_tables.poll())
                for live in self.live_tables.all_watched():
                    live.presence.report_to_peers(asking=True)

    async def _every(self, seconds: float, job: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await job()
            except Exception as error:
                self.deps.report(error)
            await self.deps.timing.sleep(seconds)

    async def _sweep(self) -> None:
        self.live_tables.expire()
        for limiter in self._limiters.values():
            limiter.forget_idle(self.deps.timing.monotonic())

    async def _purge(self) -> None:
        # With a margin, so that a process whose clock is slow cannot accept a spent grant that has been purged.
        before = self.deps.timing.time() - _PURGE_SECONDS
        await self.deps.store.write(lambda writer: writer.forget_expired(before))


def refusal_for(error: Exception) -> Refusal:
    """The refusal that a client gets for an exception. A fault is logged, and its details are not sent."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, GameError):
        return game_refusal(error)
    report(error)
    return refusal("internal_error")


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        refused = refusal_for(error)
        refused.snapshot = refused.snapshot and _decoded(refused.snapshot)
        raise refused from None


def _decoded(reply: Any) -> Any:
    """The reply as a client would decode it. Inside the service, a snapshot's view is encoded JSON."""
    return msgspec.json.decode(wire_bytes(reply), type=type(reply))
