"""The requests and replies of the host's routes, and its time limits."""

import secrets
import time
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from fateline.extensions import Connector, Ending, Health, Skill
from fateline.extensions.states import RunState, SlotState, StopAnswer
from fateline.table.protocol.debug import AiTrace
from fateline.table.protocol.values import ClientId, Id, Name, Strict, Text, Wire

Outcome = Literal["finished", "stopped", "out_of_turns", "out_of_time", "halted", "revoked", "failed", "interrupted"]
NATIVE = "native"
BUNDLED = (NATIVE, "mcp", "remote")


@dataclass(frozen=True)
class Timeouts:
    """In seconds."""

    lease: float = 60
    renewal: float = 20
    first_retry: float = 5
    last_retry: float = 60
    grace: float = 10
    """How long a stopping run has before it is cancelled, and again before it becomes uncertain."""
    call: float = 30
    """The limit on a call of a tool, a route or a recovery."""
    load: float = 20
    pruning: float = 60


class NewRun(Strict, frozen=True):
    """Names an approved destination and a configured mind, never a URL, a command or a file."""

    request_id: ClientId
    mind: Name
    player: Name | None = None
    destination: Text = NATIVE
    game: Text | None = None
    seed: Text | None = None
    session_id: Id | None = None
    script: tuple[str, ...] | None = None
    table_id: Id | None = None
    watch: bool = False
    max_turns: Annotated[int, Meta(ge=1, le=1_000_000)] = 1000
    max_seconds: Annotated[float, Meta(gt=0, le=7 * 24 * 3600)] = 3600
    pace_seconds: Annotated[float, Meta(ge=0, le=3600)] | None = None


class Run(Wire, frozen=True):
    """`outcome` says why play stopped. Only the state `ended` says that the game is known to have been left."""

    run_id: str
    player: str
    mind: str
    extension_id: str
    destination: str
    game: str | None
    table_id: str | None
    state: RunState
    outcome: Outcome | None
    message: str | None
    ending: Ending | None
    turns: int
    started_at: str
    ended_at: str | None


class StartedRun(Run, frozen=True):
    watch_url: str | None
    share_url: str | None


class StoppedRun(Run, frozen=True):
    answer: StopAnswer


class Runs(Wire, frozen=True):
    """Newest first."""

    runs: tuple[Run, ...]
    has_more: bool


class RunsQuery(Wire, frozen=True):
    before: Id | None = None
    limit: int | None = None
    held: bool = False


class Turns(Wire, frozen=True):
    """Oldest first."""

    turns: tuple[AiTrace, ...]
    has_more: bool


class TurnsQuery(Wire, frozen=True):
    after: Id | None = None


class Unloaded(Wire, frozen=True):
    """An installed module that is not in service. One that is `waiting` loads at the next boot."""

    id: str
    state: Literal["loading", "failed", "waiting"]


class PlayerSlot(Wire, frozen=True):
    player: str
    state: SlotState
    run_id: str | None


class SettingsKey(Wire, frozen=True):
    key: str


class ListedExtension(Wire, frozen=True):
    """`players` are those that are not idle."""

    id: str
    contract_version: int
    connector: Connector
    skill: Skill
    settings: SettingsKey
    activity: str | None
    players: tuple[PlayerSlot, ...]
    health: Health


class ExtensionCatalog(Wire, frozen=True):
    extensions: tuple[ListedExtension, ...]
    unloaded: tuple[Unloaded, ...]
    minds: tuple[str, ...]
    destinations: tuple[str, ...]


class SortableIds:
    """Ids that sort by age, even if the clock steps back while the host runs."""

    def __init__(self) -> None:
        self._last = 0

    def new(self) -> str:
        self._last = max(self._last + 1, time.time_ns() // 1_000_000)
        return f"{self._last:011x}{secrets.randbits(20):05x}"
