"""The `Host` that one extension is given. It reaches that extension's own runs and secrets, from any thread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from fateline.extensions import Halt, Lifecycle, Mind, Runtime
from fateline.extensions.descriptor import owns
from fateline.extensions.ports import Execute, Receipt
from fateline.host.folder import CREDENTIALS, HostFolder
from fateline.host.lanes import Lane
from fateline.host.leases import LeaseStore
from fateline.host.redaction import Redactor
from fateline.host.running import LiveRun
from fateline.host.tables import Links, Publisher

_LONGEST_SNAPSHOT = 1024 * 1024


@dataclass
class Playing:
    """A run that this host is executing."""

    run: LiveRun
    mind: Mind | None = None
    publisher: Publisher | None = None
    links: Links = field(default_factory=Links)


@dataclass(frozen=True)
class Workings:
    """The parts of the host that lie behind the ports."""

    folder: HostFolder
    ledger: LeaseStore
    redactor: Redactor
    playing: Mapping[str, Playing]
    home: Lane


class Ports:
    def __init__(self, workings: Workings, extension_id: str, options: Mapping[str, str]) -> None:
        self._workings = workings
        self._id = extension_id
        self.options: Mapping[str, str] = MappingProxyType(dict(options))
        self.ledger = _OwnRuns(workings, extension_id, self._playing)

    @property
    def state_dir(self) -> Path:
        return self._workings.folder.state_dir(self._id)

    def create_runtime(self, execute: Execute) -> Runtime:
        return Lifecycle(execute)

    def mind(self, run_id: str) -> Mind:
        mind = self._playing(run_id).mind
        assert mind is not None
        return mind

    def credential(self, name: str) -> str | None:
        secret: str | None = self._workings.folder.read(CREDENTIALS).get(name) if owns(self._id, name) else None
        if secret is not None:
            self._workings.redactor.learn(secret)
        return secret

    async def publish(self, run_id: str, text: str) -> bool:
        playing = self._playing(run_id)
        if playing.publisher is None:
            return False
        await playing.run.guard()
        self._workings.redactor.refresh()
        shown = self._workings.redactor.storable(text, _LONGEST_SNAPSHOT)
        return bool(await self._workings.home.call(playing.publisher.post, shown))

    def _playing(self, run_id: str) -> Playing:
        playing = self._workings.playing.get(run_id)
        if playing is None or playing.run.terms.lease.extension_id != self._id:
            raise Halt(f"{self._id} is playing no such run.")
        return playing


class _OwnRuns:
    def __init__(self, workings: Workings, extension_id: str, playing: Callable[[str], Playing]) -> None:
        self._workings = workings
        self._id = extension_id
        self._playing = playing

    async def save_receipt(self, run_id: str, receipt: Receipt) -> None:
        await self._workings.home.call(self._playing(run_id).run.save_receipt, receipt)

    async def receipts(self) -> Mapping[str, Receipt | None]:
        return await self._workings.ledger.receipts(self._id)
