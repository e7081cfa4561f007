"""The interfaces between the host and an extension."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from fateline.agents.observation import Ending, Mind
from fateline.extensions.states import Health, Slot, StopAnswer

Receipt: TypeAlias = Mapping[str, Any]
"""JSON data that names a run's destination and its identity there. It holds no secret."""
Guard: TypeAlias = Callable[[], Awaitable[None]]
OnRunning: TypeAlias = Callable[[], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class StartRequest:
    run_id: str
    player: str
    settings: Any = None
    """The approved destination, as the descriptor's parser returned it."""
    game: str | None = None
    seed: str | None = None
    table_id: str | None = None
    """A table of this host, which the owner approved for this run."""
    session_id: str | None = None
    """A stored session of this host, to continue instead of starting `game`."""


class Control(Protocol):
    async def guard(self) -> None:
        """Raises `Halt` unless the extension is still registered, and the owner's approval and the lease still hold."""

    def stop_requested(self) -> bool: ...

    def confirm_stopped(self) -> None:
        """Report that the run is proven to have left its game, or never joined it."""


Execute: TypeAlias = Callable[[StartRequest, Control, OnRunning], Awaitable[Ending | None]]


class Runtime(Protocol):
    async def start(self, request: StartRequest, control: Control, on_running: OnRunning) -> Ending | None:
        """Returns after the run and its cleanup."""

    async def stop(self, run_id: str) -> StopAnswer: ...

    async def status(self) -> Sequence[Slot]:
        """The players that are not idle."""

    async def health(self) -> Health: ...

    async def reconcile_stopped(self, run_id: str, proof: Callable[[], Awaitable[bool]]) -> bool:
        """Make an uncertain run's slot idle, if `proof` gives True."""


class ReceiptStore(Protocol):
    """The receipts of an extension's own runs. It can't release a lease: only the host does."""

    async def save_receipt(self, run_id: str, receipt: Receipt) -> None:
        """Store it durably, before joining. A later one replaces it. Raises `Halt` if the lease no longer holds."""

    async def receipts(self) -> Mapping[str, Receipt | None]:
        """By run id, for this extension's runs that hold a lease."""


class Host(Protocol):
    """What an extension's `create` is given."""

    @property
    def options(self) -> Mapping[str, str]: ...

    @property
    def state_dir(self) -> Path: ...

    @property
    def ledger(self) -> ReceiptStore: ...

    def create_runtime(self, execute: Execute) -> Runtime:
        """Wrap a connector in the shared `Lifecycle`."""

    def mind(self, run_id: str) -> Mind:
        """The run's mind, with budgets and tracing. It answers only with what the observation offers."""

    def credential(self, name: str) -> str | None:
        """A stored secret named `ID` or `ID-*`, for this extension's id. Any other name gives None."""

    async def publish(self, run_id: str, text: str) -> bool:
        """Show a read-only snapshot at the table that the owner approved for the run. False if there is none."""
