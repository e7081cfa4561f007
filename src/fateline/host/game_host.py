"""One incarnation of the host: it admits runs, sees each to its end, and keeps after those that are in doubt."""

import asyncio
import hashlib
import hmac
import secrets
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict

from fateline.core.findings import did_you_mean
from fateline.extensions import Mind, Observation, StartRequest
from fateline.extensions.ports import StopAnswer
from fateline.extensions.registry import STATUS_SECONDS
from fateline.host import refusals
from fateline.host.authority import DESTINATIONS, MODULES, Authority, destinations, installations, owner_of
from fateline.host.folder import HostFolder
from fateline.host.installed import Extensions, Installed
from fateline.host.lanes import Lane
from fateline.host.leases import RECOVERY_REQUIRED, Fenced, Lease, LeaseHeld, LeaseStore, RequestReused
from fateline.host.modules import Module
from fateline.host.ports import Playing, Ports, Workings
from fateline.host.records import (
    NATIVE,
    AgedIds,
    ExtensionCatalog,
    ListedExtension,
    NewRun,
    Run,
    StartedRun,
    StoppedRun,
    Timing,
)
from fateline.host.recovery import Recovery
from fateline.host.redaction import Redactor
from fateline.host.refusals import refusal
from fateline.host.running import LiveRun, Terms
from fateline.host.tables import Links, Tables
from fateline.host.thinking import Budget, HostedMind
from fateline.host.traces import TraceWriter, TurnTrace, prune
from fateline.sessions.ports import SystemClock
from fateline.storage import StorageError
from fateline.storage.database import Database

T = TypeVar("T")
PACE_AT_A_TABLE = 1.0


@dataclass(frozen=True)
class Parts:
    """What a host is made from. `create_mind` raises `ValueError` with a message for the owner."""

    database: Database
    folder: HostFolder
    tables: Tables
    bundled: Sequence[Module]
    create_mind: Callable[..., Mind]
    mind_names: Callable[[HostFolder], Sequence[str]]
    timing: Timing = field(default_factory=Timing)


class GameHost:
    def __init__(self, parts: Parts, ledger: LeaseStore, redactor: Redactor) -> None:
        self.ledger = ledger
        self.redactor = redactor
        self.playing: dict[str, Playing] = {}
        self.started = 0
        self._parts = parts
        self._ids = AgedIds()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closing = False
        self._prune_at = 0.0
        workings = Workings(parts.folder, ledger, redactor, self.playing, Lane())
        self.extensions = Extensions(lambda name, options: Ports(workings, name, options), parts.timing)
        self._recovery = Recovery(ledger, self.extensions, parts.timing, self._tidy)

    @classmethod
    async def boot(cls, parts: Parts, redactor: Redactor) -> "GameHost":
        """The caller holds the host's lock."""
        configured = installations(parts.folder)
        host = cls(parts, await LeaseStore.boot(parts.database, parts.timing.lease), redactor)
        await host.extensions.start(parts.bundled, configured)
        return host

    async def sweep(self) -> None:
        """Doubt lapsed leases, try the recoveries that are due, and prune. Raises `Fenced` or `StorageError`."""
        self.redactor.refresh()
        if not await self.ledger.is_current():
            raise Fenced
        await self.ledger.expire(abandoned=lambda run_id: run_id not in self.playing)
        await self._recovery.attempt_those_due()
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + self._parts.timing.pruning
            await prune(self._parts.database, self.ledger)

    async def start(self, new: NewRun) -> StartedRun:
        # A caller that goes away must not leave a lease with nothing behind it.
        run_id, playing = await asyncio.shield(self._spawn(self._start(new)))
        return StartedRun(**asdict(await self.run(run_id)), **(playing.links if playing else Links())._asdict())

    async def run(self, run_id: str) -> Run:
        run = await self.ledger.run(run_id)
        if run is None:
            raise refusal("unknown_run")
        return run

    async def stop(self, run_id: str) -> StoppedRun:
        playing = self.playing.get(run_id)
        if playing is not None:
            playing.run.end("stopped")
            await self.ledger.request_stop(run_id)
        run = await self.run(run_id)
        answer: StopAnswer = "uncertain" if run.state == "uncertain" else "requested" if playing else "not_active"
        return StoppedRun(**asdict(run), answer=answer)

    async def recover(self, run_id: str) -> Run:
        """Try now. The run's state says whether it worked."""
        await self.ledger.expire(abandoned=lambda run_id: run_id not in self.playing)
        for lease in await self.ledger.leases():
            if lease.run_id == run_id and lease.state == RECOVERY_REQUIRED:
                await asyncio.wait([self._recovery.attempt(lease)], timeout=self._parts.timing.call)
        return await self.run(run_id)

    async def catalog(self) -> ExtensionCatalog:
        await self.extensions.await_loads(STATUS_SECONDS)
        folder = self._parts.folder
        unloaded = self.extensions.unloaded(installations(folder))
        entries = await self.extensions.registry.catalog()
        doubtful = [lease for lease in await self.ledger.leases() if lease.state == RECOVERY_REQUIRED]
        for entry in entries:
            _show_doubts(entry, [lease for lease in doubtful if lease.extension_id == entry["id"]])
        self.redactor.refresh()
        minds, approved = tuple(self._parts.mind_names(folder)), tuple(sorted(destinations(folder)))
        listed = msgspec.convert(self.redactor.data(entries), tuple[ListedExtension, ...])
        return ExtensionCatalog(listed, unloaded, minds, approved)

    async def remove(self, extension_id: str) -> None:
        """Take a module out of service and out of the configuration, with its destinations."""
        folder = self._parts.folder
        if extension_id not in installations(folder):
            hint = did_you_mean(extension_id, installations(folder))
            raise refusal("bundled_extension" if self.extensions.get(extension_id) else "not_registered", hint)

        async def is_held() -> bool:
            return any(lease.extension_id == extension_id for lease in await self.ledger.leases())

        await self.extensions.remove(extension_id, is_held)
        with folder.editing(MODULES) as modules:
            modules.pop(extension_id, None)
        with folder.editing(DESTINATIONS) as approved:
            for name in [name for name, each in approved.items() if each["extension"] == extension_id]:
                del approved[name]

    async def close(self) -> None:
        """Stop every run. One that does not confirm in time keeps its lease, for the next host to recover."""
        self._closing = True
        await self._recovery.close()
        for playing in self.playing.values():
            playing.run.end("stopped", "The host was shut down.")
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self._parts.timing.grace * 1.5)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.extensions.close()

    async def _start(self, new: NewRun) -> tuple[str, Playing | None]:
        digest = hashlib.sha256(msgspec.json.encode(new)).hexdigest()
        try:
            if earlier := await self.ledger.requested(new.request_id, digest):
                return earlier.run_id, self.playing.get(earlier.run_id)
            authority, installed, settings = await self._destination(new)
            mind = self._mind(new)
            game = await self._parts.tables.game_of(new, is_native=installed.id == NATIVE)
            run = _first_record(new, self._ids.new(), installed.id, game)
            await self._await_recovery_of(run.player)
            if self._closing:
                raise refusal("not_the_host")
            lease = await self.ledger.acquire(run, new.request_id, digest, authority.owner)
        except RequestReused:
            raise refusal("request_reused") from None
        except LeaseHeld as held:
            raise refusals.lease_held(held.run) from None
        if isinstance(lease, Run):
            return lease.run_id, self.playing.get(lease.run_id)
        live = LiveRun(Terms(lease, authority, installed, new.max_seconds), self.ledger, self.redactor)
        playing = self.playing[run.run_id] = Playing(live)
        self.started += 1
        if self._closing:
            live.end("stopped", "The host was shut down.")
        request = StartRequest(run.run_id, run.player, settings, game, new.seed, new.table_id, new.session_id)
        seated = asyncio.Event()
        self._spawn(self._see_through(new, request, mind, seated))
        await seated.wait()
        return run.run_id, playing

    async def _destination(self, new: NewRun) -> tuple[Authority, Installed, Any]:
        folder = self._parts.folder
        owner, approved = owner_of(folder), destinations(folder).get(new.destination)
        name = approved.extension if approved else new.destination
        installed = await self.extensions.once_loaded(name)
        if installed is None:
            if unloaded := [each for each in self.extensions.unloaded(installations(folder)) if each.id == name]:
                raise refusals.not_loaded(unloaded[0])
            known = [*destinations(folder), *(each.id for each in self.extensions.all())]
            raise refusal(
                "unknown_destination", did_you_mean(new.destination, known) or f"There are: {', '.join(known)}."
            )
        settings = await installed.settings(approved.settings if approved else installed.options)
        return Authority(folder, owner, new.destination, approved), installed, settings

    def _mind(self, new: NewRun) -> Mind:
        if new.script is not None and new.mind != "scripted":
            raise refusal("invalid_mind", "Only the scripted mind takes a script.")
        # The game's seed repeats the mind's choices too. Without the key, a mind could find a short one by trial.
        key = self._parts.folder.owner_token().encode()
        seed = hmac.new(key, f"mind/{new.seed}".encode(), "sha256").hexdigest() if new.seed else secrets.token_hex(16)
        try:
            return self._parts.create_mind(new.mind, seed=seed, script=new.script, folder=self._parts.folder)
        except ValueError as error:
            raise refusal("invalid_mind", self.redactor.text(str(error))) from None

    async def _await_recovery_of(self, player: str) -> None:
        """So that the first start after a crash is not refused for a lease that is about to be freed."""
        for lease in await self.ledger.leases():
            if lease.player == player and (attempt := self._recovery.under_way(lease.run_id)):
                await asyncio.wait([attempt], timeout=self._parts.timing.grace)

    async def _see_through(self, new: NewRun, request: StartRequest, mind: Mind, seated: asyncio.Event) -> None:
        playing = self.playing[request.run_id]
        traces = TraceWriter(self.ledger, self.redactor, request.run_id, self._parts.tables.announce)
        try:
            try:
                request = await self._at_table(new, request, playing)
            except Exception as error:
                result = refusals.unseated(error)
            else:
                seated.set()
                hosted = playing.mind = self._hosted(mind, new, request, playing, traces)
                result = await playing.run.play(request)
                await hosted.close()
                await traces.drain()
            await self._tidy(request.run_id)
            await playing.run.settle(result)
        finally:
            del self.playing[request.run_id]
            seated.set()

    async def _at_table(self, new: NewRun, request: StartRequest, playing: Playing) -> StartRequest:
        tables, lease, table_id = self._parts.tables, playing.run.terms.lease, new.table_id
        is_native = lease.extension_id == NATIVE
        if new.watch:
            table_id, playing.links = await tables.open(new, is_native=is_native)
        if table_id is None:
            return request
        publisher = playing.publisher = None if is_native else await tables.admit(table_id, lease.player)
        await self.ledger.set_table(lease, table_id, publisher.member.id if publisher else None)
        if publisher is not None:
            await tables.seat(publisher, table_id, lease.run_id)
        return replace(request, table_id=table_id)

    def _hosted(self, mind: Mind, new: NewRun, request: StartRequest, playing: Playing, to: TraceWriter) -> HostedMind:
        async def begin_turn(observation: Observation) -> TurnTrace:
            self.redactor.refresh()
            session_id = await playing.publisher.session_id() if playing.publisher else observation.session_id
            return to.begin(self._ids.new(), new.mind, request.table_id, session_id)

        usual_pace = PACE_AT_A_TABLE if request.table_id else 0.0
        budget = Budget(new.max_turns, usual_pace if new.pace_seconds is None else new.pace_seconds)
        return HostedMind(mind, playing.run, budget, begin_turn, self.redactor.data)

    async def _tidy(self, run_id: str) -> None:
        with suppress(StorageError):
            if publisher := await self.ledger.publisher_of(run_id):
                await self._parts.tables.dismiss(*publisher)

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _first_record(new: NewRun, run_id: str, extension_id: str, game: str | None) -> Run:
    return Run(
        run_id=run_id,
        player=new.player or new.mind,
        mind=new.mind,
        extension_id=extension_id,
        destination=new.destination,
        game=game,
        table_id=new.table_id,
        state="starting",
        outcome=None,
        message=None,
        ending=None,
        turns=0,
        started_at=SystemClock().now(),
        ended_at=None,
    )


def _show_doubts(entry: dict[str, Any], doubtful: Sequence[Lease]) -> None:
    """A runtime's slots are in memory, so after a boot only the ledger knows of these."""
    uncertain = {each.player: {"player": each.player, "state": "uncertain", "runId": each.run_id} for each in doubtful}
    entry["players"] = list(({slot["player"]: slot for slot in entry["players"]} | uncertain).values())
    if doubtful and entry["health"]["state"] == "ready":
        entry["health"] = {"state": "degraded", "reason": "termination_unconfirmed"}
