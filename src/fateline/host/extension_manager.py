"""Loads, calls and removes extensions, so that one that fails or hangs does not affect the others."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fateline.extensions import Caller, ExtensionError, Halt, Host, Registry, RouteRequest, RunError, Tool
from fateline.extensions.registry import Registration, busy_error
from fateline.host.approvals import InstalledModule
from fateline.host.loops import ExtensionLoop, LoopHandle, cancel_all
from fateline.host.modules import Module, ModuleImport
from fateline.host.records import Timeouts, Unloaded

_LONGEST_REPLY = 1024 * 1024
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedExtension:
    entry: Registration
    loop: LoopHandle
    options: Mapping[str, str]
    instructions: str
    timeouts: Timeouts

    @property
    def id(self) -> str:
        return self.entry.extension.id

    async def parse_settings(self, pairs: Mapping[str, str]) -> Any:
        def parse() -> Any:
            try:
                return self.entry.extension.settings.parse(dict(pairs))
            except ValueError as error:
                raise ExtensionError("invalid_settings", f"{self.id}: {error}") from None

        return await self._call("its settings", parse)

    async def call_tool(self, tool: Tool, arguments: Mapping[str, Any], caller: Caller) -> Any:
        async def call() -> Any:
            from jsonschema import Draft202012Validator
            from jsonschema.exceptions import best_match
            from referencing import Registry as Schemas

            # An empty registry keeps jsonschema from fetching a `$ref`.
            faults = Draft202012Validator(dict(tool.schema), registry=Schemas()).iter_errors(arguments)
            if fault := best_match(faults):
                raise ExtensionError("invalid_argument", f"{fault.json_path}: {fault.message[:500]}")
            return _as_json(await tool.call(arguments, caller))

        return await self._call(f"the tool {tool.name}", call)

    async def serve(self, request: RouteRequest) -> tuple[int, Any]:
        async def handle() -> tuple[int, Any]:
            assert self.entry.projection.handle is not None
            status, body = await self.entry.projection.handle(request)
            if not (200 <= status < 300 or 400 <= status < 600):
                raise ValueError(f"a route can't answer with the status {status}")
            return int(status), _as_json(body)

        answer: tuple[int, Any] = await self._call(f"the route {request.path}", handle)
        return answer

    async def _call(self, what: str, function: Callable[[], Any]) -> Any:
        if self.entry.runtime.removed:
            raise ExtensionError("not_registered", f"{self.id} has been removed.")
        try:
            return await asyncio.wait_for(self.loop.call(function), self.timeouts.call)
        except ExtensionError:
            raise
        except (Halt, RunError) as error:
            raise ExtensionError("refused", str(error)) from None
        except Exception as error:
            _log.warning("%s failed in %s.", self.id, what, exc_info=error)
            raise ExtensionError("extension_unavailable", f"{self.id} failed, or took too long. See the log.") from None


class ExtensionManager:
    def __init__(self, host_for: Callable[[str, Mapping[str, str]], Host], timeouts: Timeouts) -> None:
        self.registry = Registry()
        self._host_for = host_for
        self._timeouts = timeouts
        self._loaded: dict[str, LoadedExtension] = {}
        self._loads: dict[str, asyncio.Task[None]] = {}
        self._imports: dict[str, ModuleImport] = {}

    def all(self) -> list[LoadedExtension]:
        return [self._loaded[name] for name in sorted(self._loaded)]

    def get(self, extension_id: str) -> LoadedExtension | None:
        return self._loaded.get(extension_id)

    async def once_loaded(self, extension_id: str) -> LoadedExtension | None:
        if load := self._loads.get(extension_id):
            await asyncio.wait([load])
        return self.get(extension_id)

    async def await_loads(self, seconds: float) -> None:
        if self._loads:
            await asyncio.wait(self._loads.values(), timeout=seconds)

    def unloaded(self, configured: Mapping[str, InstalledModule]) -> tuple[Unloaded, ...]:
        loads = {name: self._loads.get(name) for name in sorted(configured) if name not in self._loaded}
        return tuple(
            Unloaded(name, "waiting" if load is None else "failed" if load.done() else "loading")
            for name, load in loads.items()
        )

    async def start(self, bundled: Sequence[Module], configured: Mapping[str, InstalledModule]) -> None:
        """Returns once the bundled extensions are registered. Modules go on loading in the background."""
        for module in bundled:
            await self._register(module, LoopHandle(), {})
        self._loads = {name: asyncio.create_task(self._load(name, each)) for name, each in configured.items()}

    async def remove(self, extension_id: str, is_held: Callable[[], Awaitable[bool]]) -> None:
        if loaded := await self.once_loaded(extension_id):
            await self.registry.unregister(extension_id, is_held=is_held)
            del self._loaded[extension_id]
            loaded.loop.close()
            self._imports.pop(extension_id).undo()
        elif await is_held():
            raise busy_error(extension_id)
        self._loads.pop(extension_id, None)

    async def close(self) -> None:
        await cancel_all(self._loads.values())
        await self.registry.close()
        for loaded in self._loaded.values():
            loaded.loop.close()
        for imported in self._imports.values():
            imported.undo()

    async def _load(self, name: str, installed: InstalledModule) -> None:
        loop, imported = ExtensionLoop(f"fateline-module-{name}"), ModuleImport(Path(installed.path))
        try:
            async with asyncio.timeout(self._timeouts.load) as limit:
                module: Module = await loop.call(imported.run)
                if module.extension.id != name:
                    raise ExtensionError("invalid_module", f"Its id is now {module.extension.id}. Add it again.")
                await self._register(module, loop, installed.options)
            self._imports[name] = imported
        except Exception as error:
            if limit.expired():
                loop.abandon()
                _log.warning("The module %s is skipped. It did not load within %g s.", name, self._timeouts.load)
            elif isinstance(error, ExtensionError):
                _log.warning("The module %s is skipped. %s", name, error)
            else:
                _log.warning("The module %s is skipped.", name, exc_info=error)
        finally:
            if name not in self._loaded:
                loop.close()
                imported.undo()

    async def _register(self, module: Module, loop: LoopHandle, options: Mapping[str, str]) -> None:
        name = module.extension.id
        instructions = await loop.call(module.instructions)
        await self.registry.register(module.extension, self._host_for(name, options), module.project, call=loop.call)
        entry = self.registry.get(name)
        assert entry is not None
        self._loaded[name] = LoadedExtension(entry, loop, options, instructions, self._timeouts)


def _as_json(value: object) -> Any:
    text = json.dumps(value, allow_nan=False)
    if len(text) > _LONGEST_REPLY:
        raise ValueError(f"a reply may have {_LONGEST_REPLY:,} characters of JSON")
    return json.loads(text)
