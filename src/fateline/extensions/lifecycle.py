"""The runtime that extensions share: one slot for each player, which is freed only when its run has ended."""

from collections.abc import Awaitable, Callable, Sequence

from fateline.agents.errors import Halt
from fateline.agents.observation import Ending
from fateline.extensions import states
from fateline.extensions.errors import ExtensionError
from fateline.extensions.ports import Control, Execute, OnRunning, StartRequest
from fateline.extensions.states import Health, RunEvent, RunState, Slot, StopAnswer


class Lifecycle:
    """A `Runtime` around a connector. It is in memory only, and is used from one event loop."""

    def __init__(self, execute: Execute) -> None:
        self._execute = execute
        self._runs: dict[str, _Run] = {}  # By player.

    async def start(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        if held := self._runs.get(request.player):
            if held.run_id != request.run_id:
                control.confirm_stopped()  # This confirms the refused run, which never reached the connector.
            raise ExtensionError("busy", f"{request.player} is {held.state} in another run.")
        run = self._runs[request.player] = _Run(request, control, on_running)
        try:
            try:
                await run.guard()
            except BaseException:
                run.confirm_stopped()
                raise
            return await self._execute(request, run, run.on_running)
        finally:
            self._finish(run, "confirmed" if run.confirmed else "unconfirmed")

    async def stop(self, run_id: str) -> StopAnswer:
        run = next((run for run in self._runs.values() if run.run_id == run_id), None)
        if run is None:
            return "not_active"
        run.apply("stop_requested")
        return states.stop_answer(run.state, was_executing=True)

    async def status(self) -> Sequence[Slot]:
        return self._slots()

    async def health(self) -> Health:
        return states.health_of(self._slots())

    async def reconcile_stopped(self, run_id: str, proof: Callable[[], Awaitable[bool]]) -> bool:
        for run in self._runs.values():
            if run.run_id == run_id and states.accepts(run.state, "recovered"):
                # While the proof is awaited, another call may end this run, and a new run may take its slot.
                if await proof() is not True or run.state == "ended":
                    return False
                self._finish(run, "recovered")
                return True
        return False

    def _finish(self, run: "_Run", event: RunEvent) -> None:
        run.apply(event)
        if run.state == "ended":
            del self._runs[run.player]

    def _slots(self) -> list[Slot]:
        return [Slot(run.player, run.state, run.run_id) for run in self._runs.values() if run.state != "ended"]


class _Run:
    """A run's state, and the `Control` that its connector gets. Its guard fails once the connector has returned."""

    def __init__(self, request: StartRequest, control: Control, on_running: OnRunning) -> None:
        self.run_id, self.player = request.run_id, request.player
        self.state: RunState = "starting"
        self.confirmed = False
        self._control = control
        self._on_running = on_running
        self._has_joined = False

    def apply(self, event: RunEvent) -> None:
        self.state = states.next_state(self.state, event)

    async def guard(self) -> None:
        await self._control.guard()
        if self.confirmed or not states.is_active(self.state):
            raise Halt("The run is over.")

    def stop_requested(self) -> bool:
        return not states.accepts(self.state, "stop_requested") or self._control.stop_requested()

    def confirm_stopped(self) -> None:
        if states.is_active(self.state):
            self.confirmed = True
            self._control.confirm_stopped()

    async def on_running(self) -> None:
        if self._has_joined:
            raise ExtensionError("already_running", "on_running may be called only once.")
        self._has_joined = True
        await self.guard()
        self.apply("stop_requested" if self.stop_requested() else "joined")
        await self._on_running()
