"""The game host, from one boot to its shutdown: it starts and stops runs, and recovers uncertain ones."""

import asyncio
import hashlib
import hmac
import secrets
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from fateline.core.findings import did_you_mean
from fateline.extensions import Mind, Slot, StartRequest
from fateline.extensions.registry import STATUS_SECONDS, listed_slot
from fateline.extensions.states import health_of, stop_answer
from fateline.host import refusals
from fateline.host.active_run import ActiveRun
from fateline.host.approvals import DESTINATIONS, MODULES, Approval, destinations, installed_modules, owner_digest
from fateline.host.extension_host import ExtensionHost
from fateline.host.extension_manager import ExtensionManager, LoadedExtension
from fateline.host.folder import HostFolder
from fateline.host.hosted_mind import HostedMind
from fateline.host.leases import FencedOut, Lease, LeaseHeld, LeaseStore, RequestReused
from fateline.host.loops import cancel_all
from fateline.host.minds import mind_names
from fateline.host.modules import Module
from fateline.host.records import (
    NATIVE,
    ExtensionCatalog,
    ListedExtension,
    NewRun,
    Run,
    SortableIds,
    StartedRun,
    StoppedRun,
    Timeouts,
)
from fateline.host.recovery import Recovery
from fateline.host.redaction import Redactor
from fateline.host.refusals import refusal
from fateline.host.tables import Links, TableGateway
from fateline.host.traces import TraceWriter, prune
from fateline.sessions.ports import SystemClock
from fateline.storage import StorageError
from fateline.storage.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Dependencies:
    """What each boot of the host is given. `create_mind` raises `ValueError` with a message for the owner."""

    database: Database
    folder: HostFolder
    tables: TableGateway
    bundled: Sequence[Module]
    create_mind: Callable[..., Mind]
    timeouts: Timeouts = Timeouts()  # noqa: RUF009 - It is frozen.


class GameHost:
    def __init__(self, deps: Dependencies, leases: LeaseStore, redactor: Redactor) -> None:
        self.leases = leases
        self.redactor = redactor
        self.active: dict[str, ActiveRun] = {}
        self.runs_started = 0
        self._deps = deps
        self._folder, self._tables, self._timeouts = deps.folder, deps.tables, deps.timeouts
        self._ids = SortableIds()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closing = False
        self._prune_at = 0.0
        host_for = partial(ExtensionHost, deps.folder, leases, redactor, self.active)
        self.extensions = ExtensionManager(host_for, deps.timeouts)
        self._recovery = Recovery(leases, self.extensions, deps.timeouts, self._leave_table)

    @classmethod
    async def boot(cls, deps: Dependencies, redactor: Redactor) -> "GameHost":
        """The caller holds the host's lock."""
        configured = installed_modules(deps.folder)
        host = cls(deps, await LeaseStore.boot(deps.database, deps.timeouts.lease), redactor)
        await host.extensions.start(deps.bundled, configured)
        return host

    async def sweep(self) -> None:
        """Expire leases, start the recoveries that are due, and prune traces. Raises `FencedOut` or `StorageError`."""
        self.redactor.refresh()
        if not await self.leases.is_current():
            raise FencedOut
        await self.leases.expire(executing=self.active)
        await self._recovery.attempt_due()
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + self._timeouts.pruning
            await prune(self._deps.database, self.leases)

    async def start(self, new: NewRun) -> StartedRun:
        # Shielded, so that a caller that disconnects can't leave a lease with no run executing.
        run_id, active = await asyncio.shield(self._spawn(self._start(new)))
        return StartedRun(**asdict(await self.run(run_id)), **(active.links if active else Links())._asdict())

    async def run(self, run_id: str) -> Run:
        run = await self.leases.run(run_id)
        if run is None:
            raise refusal("unknown_run")
        return run

    async def stop(self, run_id: str) -> StoppedRun:
        active = self.active.get(run_id)
        if active is not None:
            active.end("stopped")
            await self.leases.request_stop(run_id)
        run = await self.run(run_id)
        return StoppedRun(**asdict(run), answer=stop_answer(run.state, was_executing=active is not None))

    async def recover(self, run_id: str) -> Run:
        """Attempt a recovery now. The state of the returned run says whether it worked."""
        await self.leases.expire(executing=self.active)
        for lease in await self.leases.uncertain():
            if lease.run_id == run_id:
                await asyncio.wait([self._recovery.attempt(lease)], timeout=self._timeouts.call)
        return await self.run(run_id)

    async def catalog(self) -> ExtensionCatalog:
        await self.extensions.await_loads(STATUS_SECONDS)
        unloaded = self.extensions.unloaded(installed_modules(self._folder))
        entries = await self.extensions.registry.catalog()
        uncertain = await self.leases.uncertain()
        for entry in entries:
            _add_uncertain(entry, [lease for lease in uncertain if lease.extension_id == entry["id"]])
        self.redactor.refresh()
        minds, approved = tuple(mind_names(self._folder)), tuple(sorted(destinations(self._folder)))
        listed = msgspec.convert(self.redactor.data(entries), tuple[ListedExtension, ...])
        return ExtensionCatalog(listed, unloaded, minds, approved)

    async def remove(self, extension_id: str) -> None:
        """Unregister a module, and delete it and its destinations from the configuration."""
        if extension_id not in installed_modules(self._folder):
            hint = did_you_mean(extension_id, installed_modules(self._folder))
            raise refusal("bundled_extension" if self.extensions.get(extension_id) else "not_registered", hint)

        async def is_held() -> bool:
            return any(lease.extension_id == extension_id for lease in await self.leases.held())

        await self.extensions.remove(extension_id, is_held)
        with self._folder.editing(MODULES) as modules:
            modules.pop(extension_id, None)
        with self._folder.editing(DESTINATIONS) as approved:
            for name in [name for name, each in approved.items() if each["extension"] == extension_id]:
                del approved[name]

    async def close(self) -> None:
        """Stop every run. One that does not confirm in time keeps its lease, for the next host to recover."""
        self._closing = True
        await self._recovery.close()
        for active in self.active.values():
            active.end("stopped", "The host was shut down.")
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self._timeouts.grace * 1.5)
        await cancel_all(self._tasks)
        await self.extensions.close()

    async def _start(self, new: NewRun) -> tuple[str, ActiveRun | None]:
        digest = hashlib.sha256(msgspec.json.encode(new)).hexdigest()
        try:
            if earlier := await self.leases.requested(new.request_id, digest):
                return earlier.run_id, self.active.get(earlier.run_id)
            approval, loaded, settings = await self._destination(new)
            mind = self._mind(new)
            game = await self._tables.game_of(new, is_native=loaded.id == NATIVE)
            run = _new_record(new, self._ids.new(), loaded.id, game)
            await self._await_recovery_of(run.player)
            if self._closing:
                raise refusal("not_the_host")
            lease = await self.leases.acquire(run, new.request_id, digest, approval.owner)
        except RequestReused:
            raise refusal("request_reused") from None
        except LeaseHeld as held:
            raise refusals.lease_held(held.run) from None
        if isinstance(lease, Run):
            return lease.run_id, self.active.get(lease.run_id)
        active = self.active[run.run_id] = ActiveRun(lease, approval, loaded, self.leases, self.redactor)
        self.runs_started += 1
        if self._closing:
            active.end("stopped", "The host was shut down.")
        seated = asyncio.Event()
        self._spawn(self._execute(new, run, settings, mind, seated))
        await seated.wait()
        return run.run_id, active

    async def _destination(self, new: NewRun) -> tuple[Approval, LoadedExtension, Any]:
        owner, approved = owner_digest(self._folder), destinations(self._folder).get(new.destination)
        name = approved.extension if approved else new.destination
        loaded = await self.extensions.once_loaded(name)
        if loaded is None:
            for module in self.extensions.unloaded(installed_modules(self._folder)):
                if module.id == name:
                    raise refusals.not_loaded(module)
            known = [*destinations(self._folder), *(each.id for each in self.extensions.all())]
            hint = did_you_mean(new.destination, known) or f"There are: {', '.join(known)}."
            raise refusal("unknown_destination", hint)
        settings = await loaded.parse_settings(approved.settings if approved else loaded.options)
        return Approval(self._folder, owner, new.destination, approved), loaded, settings

    def _mind(self, new: NewRun) -> Mind:
        if new.script is not None and new.mind != "scripted":
            raise refusal("invalid_mind", "Only the scripted mind takes a script.")
        # The mind's seed derives from the game's. The hash is keyed, or a mind could find a short game seed by trial.
        key = self._folder.owner_token().encode()
        seed = hmac.new(key, f"mind/{new.seed}".encode(), "sha256").hexdigest() if new.seed else secrets.token_hex(16)
        try:
            return self._deps.create_mind(new.mind, seed=seed, script=new.script, folder=self._folder)
        except ValueError as error:
            raise refusal("invalid_mind", self.redactor.text(str(error))) from None

    async def _await_recovery_of(self, player: str) -> None:
        """Keeps the first start after a crash from being refused for a lease that is about to be released."""
        for lease in await self.leases.held():
            if lease.player == player and (attempt := self._recovery.current_attempt(lease.run_id)):
                await asyncio.wait([attempt], timeout=self._timeouts.grace)

    async def _execute(self, new: NewRun, run: Run, settings: object, mind: Mind, seated: asyncio.Event) -> None:
        active = self.active[run.run_id]
        try:
            try:
                run = replace(run, table_id=await self._join_table(new, active))
            except Exception as error:
                result = refusals.table_failure(error)
            else:
                seated.set()
                traces = TraceWriter(self.leases, self.redactor, run, self._ids, self._tables.announce)
                why_unseated = partial(self._tables.why_unseated, run.table_id, run.run_id) if run.table_id else None
                hosted = active.mind = HostedMind(mind, active, new, traces, why_unseated)
                start = StartRequest(run.run_id, run.player, settings, run.game, new.seed, run.table_id, new.session_id)
                result = await active.play(start, new.max_seconds)
                await hosted.close()
                await traces.drain()
            await self._leave_table(run.run_id)
            await active.settle(result)
        finally:
            del self.active[run.run_id]
            seated.set()

    async def _join_table(self, new: NewRun, active: ActiveRun) -> str | None:
        """Open or join the run's table, if it has one, and return the table's id."""
        lease, table_id = active.lease, new.table_id
        is_native = lease.extension_id == NATIVE
        if new.watch:
            table_id, active.links = await self._tables.open(new, is_native=is_native)
        if table_id is None:
            return None
        publisher = active.publisher = None if is_native else await self._tables.add_publisher(table_id, lease.player)
        await self.leases.set_table(lease, table_id, publisher.member.id if publisher else None)
        if publisher is not None:
            await publisher.take_seat(lease.run_id)
        return table_id

    async def _leave_table(self, run_id: str) -> None:
        with suppress(StorageError):
            if publisher := await self.leases.publisher_of(run_id):
                await self._tables.remove_publisher(*publisher)

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _new_record(new: NewRun, run_id: str, extension_id: str, game: str | None) -> Run:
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


def _add_uncertain(entry: dict[str, Any], leases: Sequence[Lease]) -> None:
    """Add uncertain runs to a catalog entry. A runtime's slots are in memory, so they miss runs from before a boot."""
    slots = [Slot(lease.player, "uncertain", lease.run_id) for lease in leases]
    players = [*entry["players"], *map(listed_slot, slots)]
    entry["players"] = list({each["player"]: each for each in players}.values())
    if entry["health"]["state"] == "ready" and slots:
        entry["health"] = msgspec.to_builtins(health_of(slots))
