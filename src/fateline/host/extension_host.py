"""The `Host` that one extension is given."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from fateline.extensions import Halt, Lifecycle, Mind, Runtime
from fateline.extensions.descriptor import owns
from fateline.extensions.ports import Execute, Receipt, ReceiptStore
from fateline.host.active_run import ActiveRun
from fateline.host.folder import CREDENTIALS, HostFolder
from fateline.host.leases import LeaseStore
from fateline.host.loops import LoopHandle
from fateline.host.redaction import Redactor

_LONGEST_SNAPSHOT = 1024 * 1024


class ExtensionHost:
    """Gives access to that extension's own runs and secrets only. It may be used from any thread."""

    def __init__(
        self,
        folder: HostFolder,
        leases: LeaseStore,
        redactor: Redactor,
        active: Mapping[str, ActiveRun],
        extension_id: str,
        options: Mapping[str, str],
    ) -> None:
        self._folder = folder
        self._leases = leases
        self._redactor = redactor
        self._active = active
        self._id = extension_id
        self._host_loop = LoopHandle()
        self.options: Mapping[str, str] = MappingProxyType(dict(options))
        self.ledger: ReceiptStore = self

    @property
    def state_dir(self) -> Path:
        return self._folder.state_dir(self._id)

    def create_runtime(self, execute: Execute) -> Runtime:
        return Lifecycle(execute)

    def mind(self, run_id: str) -> Mind:
        mind = self._own_run(run_id).mind
        assert mind is not None
        return mind

    def credential(self, name: str) -> str | None:
        secret: str | None = self._folder.read(CREDENTIALS).get(name) if owns(self._id, name) else None
        if secret is not None:
            self._redactor.learn(secret)
        return secret

    async def publish(self, run_id: str, text: str) -> bool:
        run = self._own_run(run_id)
        if run.publisher is None:
            return False
        await run.guard()
        self._redactor.refresh()
        return bool(await self._host_loop.call(run.publisher.post, self._redactor.storable(text, _LONGEST_SNAPSHOT)))

    async def save_receipt(self, run_id: str, receipt: Receipt) -> None:
        await self._host_loop.call(self._own_run(run_id).save_receipt, receipt)

    async def receipts(self) -> Mapping[str, Receipt | None]:
        return await self._leases.receipts(self._id)

    def _own_run(self, run_id: str) -> ActiveRun:
        run = self._active.get(run_id)
        if run is None or run.lease.extension_id != self._id:
            raise Halt(f"{self._id} is playing no such run.")
        return run
