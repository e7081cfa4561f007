"""The extensions that are installed in a host, and their catalog."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import msgspec

from fateline.agents.observation import Ending
from fateline.extensions import descriptor, projection
from fateline.extensions.descriptor import GameExtension
from fateline.extensions.errors import ExtensionError
from fateline.extensions.ports import Control, Host, OnRunning, Runtime, StartRequest
from fateline.extensions.projection import Projection
from fateline.extensions.states import Health, Slot, StopAnswer, busy_runs

MOST_ENTRIES = 64
STATUS_SECONDS = 2.0
UNAVAILABLE = Health("degraded", "extension_unavailable")

Call: TypeAlias = Callable[..., Awaitable[Any]]
"""Calls one of an extension's functions, plain or async, on that extension's event loop."""

_Slots = Annotated[list[Slot], msgspec.Meta(max_length=1000)]
_log = logging.getLogger(__name__)


async def call_here(function: Callable[..., Any], *arguments: Any) -> Any:
    result = function(*arguments)
    return await result if inspect.isawaitable(result) else result


class RegisteredRuntime:
    """Wraps a runtime so that its calls fail once the extension is removed. It may be used from any thread."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._starts = 0
        self.accepts_starts = False
        self.removed = False

    def pause_starts(self) -> bool:
        """Stop accepting starts. Returns False, and changes nothing, if one is under way or they are already paused."""
        with self._lock:
            if self._starts or not self.accepts_starts:
                return False
            self.accepts_starts = False
            return True

    async def start(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        with self._lock:
            accepted = self.accepts_starts
            self._starts += accepted
        if not accepted:
            control.confirm_stopped()
            raise _not_registered()
        try:
            return await self._runtime.start(request, control, on_running)
        finally:
            with self._lock:
                self._starts -= 1

    async def stop(self, run_id: str) -> StopAnswer:
        return await self._unless_removed().stop(run_id)

    async def status(self) -> Sequence[Slot]:
        return _checked(await call_here(self._unless_removed().status), _Slots)  # type: ignore[no-any-return]

    async def health(self) -> Health:
        return _checked(await call_here(self._unless_removed().health), Health)  # type: ignore[no-any-return]

    async def reconcile_stopped(self, run_id: str, proof: Callable[[], Awaitable[bool]]) -> bool:
        return await self._unless_removed().reconcile_stopped(run_id, proof)

    def _unless_removed(self) -> Runtime:
        if self.removed:
            raise _not_registered()
        return self._runtime


@dataclass(frozen=True, slots=True)
class Registration:
    extension: GameExtension
    runtime: RegisteredRuntime
    projection: Projection
    call: Call

    async def report(self) -> tuple[Sequence[Slot], Health]:
        """Its slots and health. It is reported as unavailable if a call raises, hangs or gives an invalid answer."""
        try:
            async with asyncio.timeout(STATUS_SECONDS):
                return await self.call(self.runtime.status), await self.call(self.runtime.health)
        except Exception as error:
            _log.warning("%s gave no status: %s", self.extension.id, type(error).__name__)
            return (), UNAVAILABLE


class Registry:
    """The registered extensions. It imports nothing, and neither registering nor listing starts a game."""

    def __init__(self) -> None:
        self._entries: dict[str, Registration] = {}
        self._registering: set[str] = set()

    def __iter__(self) -> Iterator[Registration]:
        return iter([self._entries[name] for name in sorted(self._entries)])

    def get(self, extension_id: str) -> Registration | None:
        return self._entries.get(extension_id)

    async def register(
        self,
        extension: GameExtension,
        host: Host,
        project: Callable[[Runtime], Projection] | None = None,
        *,
        call: Call = call_here,
    ) -> Runtime:
        """Returns a runtime whose calls fail once the extension is removed. Any failure undoes the registration."""
        extension = descriptor.validated(extension)
        self._reserve(extension.id)
        runtime = None
        try:
            runtime = RegisteredRuntime(await call(extension.create, host))
            projected = projection.validated(await call(project, runtime), extension.id) if project else Projection()
        except BaseException:
            if runtime is not None:
                runtime.removed = True
            raise
        finally:
            self._registering.remove(extension.id)
        runtime.accepts_starts = True
        self._entries[extension.id] = Registration(extension, runtime, projected, call)
        return runtime

    async def unregister(self, extension_id: str, *, is_held: Callable[[], Awaitable[bool]] | None = None) -> None:
        """Refused while a slot is busy, or while `is_held` says that one of its runs has a lease."""
        entry = self._entries.get(extension_id)
        if entry is None:
            raise _not_registered()
        if not entry.runtime.pause_starts():
            raise busy_error(extension_id)
        try:
            slots, health = await entry.report()
            # If the caller checks leases, that is enough, so that a broken module can still be removed.
            if health == UNAVAILABLE and is_held is None:
                raise ExtensionError("extension_unavailable", f"{extension_id} does not say whether it is idle.")
            if busy_runs(slots) or (is_held is not None and await is_held()):
                raise busy_error(extension_id)
        except BaseException:
            entry.runtime.accepts_starts = True
            raise
        await self._drop(entry)

    async def catalog(self) -> list[dict[str, Any]]:
        """Each descriptor, with its players and health, as JSON data. Nothing else about an extension is included."""
        return list(await asyncio.gather(*map(_catalog_entry, self)))

    async def close(self) -> None:
        """Deactivate every extension, idle or not."""
        await asyncio.gather(*map(self._drop, self))

    def _reserve(self, name: str) -> None:
        taken = [*self._entries, *self._registering]
        if name in taken:
            raise ExtensionError("duplicate_extension", f"An extension with the id {name} is already installed.")
        if clash := next((other for other in taken if descriptor.overlaps(name, other)), None):
            raise ExtensionError("duplicate_extension", f"The ids {name} and {clash} would share credentials.")
        if len(taken) >= MOST_ENTRIES:
            raise ExtensionError("registry_full", f"A host takes at most {MOST_ENTRIES} extensions.")
        self._registering.add(name)

    async def _drop(self, entry: Registration) -> None:
        entry.runtime.accepts_starts = False
        try:
            if entry.projection.close is not None:
                await asyncio.wait_for(entry.call(entry.projection.close), STATUS_SECONDS)
        except Exception as error:
            _log.warning("%s did not close: %s", entry.extension.id, type(error).__name__)
        finally:
            entry.runtime.removed = True
            self._entries.pop(entry.extension.id, None)


async def _catalog_entry(entry: Registration) -> dict[str, Any]:
    slots, health = await entry.report()
    extension = entry.extension
    return {
        "id": extension.id,
        "contractVersion": extension.contract_version,
        "connector": {"kind": extension.connector.kind, "label": extension.connector.label},
        "skill": {"name": extension.skill.name, "path": extension.skill.path},
        "settings": {"key": extension.settings.key},
        "activity": extension.activity,
        "players": [listed_slot(slot) for slot in slots],
        "health": {"state": health.state, "reason": health.reason},
    }


def listed_slot(slot: Slot) -> dict[str, Any]:
    return {"player": slot.player, "state": slot.state, "runId": slot.run_id}


def _checked(answer: object, shape: Any) -> Any:
    """Keep only the fields and values that the contract defines, so that nothing else can reach the catalog."""
    return msgspec.convert(msgspec.to_builtins(answer), shape)


def busy_error(extension_id: str) -> ExtensionError:
    return ExtensionError("busy", f"{extension_id} has a run that is not known to have ended.")


def _not_registered() -> ExtensionError:
    return ExtensionError("not_registered", "That extension is not installed.")
