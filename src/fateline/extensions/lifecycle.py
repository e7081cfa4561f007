"""The shared lifecycle: one slot for each player, which only a confirmed stop or a proof makes idle again."""

from collections.abc import Awaitable, Callable, Sequence

from fateline.extensions.errors import ExtensionError, Halt
from fateline.extensions.minds import Ending
from fateline.extensions.ports import Control, Execute, Health, OnRunning, Slot, StartRequest, State, StopAnswer


class Lifecycle:
    """A `Runtime` around a connector. It is in memory only, and is used from one event loop."""

    def __init__(self, execute: Execute) -> None:
        self._execute = execute
        self._stays: dict[str, _Stay] = {}

    async def start(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        if held := self._stays.get(request.player):
            if held.run_id != request.run_id:
                control.confirm_stopped()  # Of the refused run, which never reached the connector.
            raise ExtensionError("busy", f"{request.player} is {held.state} in another run.")
        stay = self._stays[request.player] = _Stay(request.run_id, control, on_running)
        try:
            try:
                await stay.guard()
            except BaseException:
                stay.confirm_stopped()
                raise
            return await self._execute(request, stay, stay.admit)
        finally:
            stay.state = "uncertain"
            if stay.confirmed:
                del self._stays[request.player]

    async def stop(self, run_id: str) -> StopAnswer:
        stay = next((stay for stay in self._stays.values() if stay.run_id == run_id), None)
        if stay is None:
            return "not_active"
        if stay.state == "uncertain":
            return "uncertain"
        stay.state = "stopping"
        return "requested"

    async def status(self) -> Sequence[Slot]:
        return [Slot(player, stay.state, stay.run_id) for player, stay in self._stays.items()]

    async def health(self) -> Health:
        doubtful = any(stay.state == "uncertain" for stay in self._stays.values())
        return Health("degraded", "termination_unconfirmed") if doubtful else Health()

    async def reconcile_stopped(self, run_id: str, proof: Callable[[], Awaitable[bool]]) -> bool:
        for player, stay in self._stays.items():
            if stay.run_id == run_id and stay.state == "uncertain":
                # While the proof is awaited, the slot may be reconciled and taken by another run.
                if await proof() is not True or self._stays.get(player) is not stay:
                    return False
                del self._stays[player]
                return True
        return False


class _Stay:
    """One run in a slot, and the `Control` that its connector gets. It grants nothing once the execution is over."""

    def __init__(self, run_id: str, control: Control, on_running: OnRunning) -> None:
        self.run_id = run_id
        self.state: State = "starting"
        self.confirmed = False
        self._control = control
        self._on_running = on_running
        self._admitted = False

    async def guard(self) -> None:
        await self._control.guard()
        if self.state == "uncertain" or self.confirmed:
            raise Halt("The run is over.")

    def stop_requested(self) -> bool:
        return self.state in ("stopping", "uncertain") or self._control.stop_requested()

    def confirm_stopped(self) -> None:
        if self.state != "uncertain":
            self.confirmed = True
            self._control.confirm_stopped()

    async def admit(self) -> None:
        if self._admitted:
            raise ExtensionError("already_running", "on_running may be called only once.")
        self._admitted = True
        await self.guard()
        self.state = "stopping" if self.stop_requested() else "running"
        await self._on_running()
