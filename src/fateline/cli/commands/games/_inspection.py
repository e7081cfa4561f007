"""Imports a module outside the host, so that a command can report its faults to the owner at once."""

import asyncio
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fateline.cli.support import CommandError
from fateline.extensions import ExtensionError
from fateline.host.folder import HostFolder
from fateline.host.loops import CallAborted, ExtensionLoop
from fateline.host.modules import Module, ModuleImport
from fateline.host.records import Timeouts
from fateline.host.redaction import Redactor

T = TypeVar("T")


async def inspect_module(path: Path, folder: HostFolder, inspect: Callable[[Module], T]) -> T:
    loop, imported, seconds = ExtensionLoop("fateline-module"), ModuleImport(path), Timeouts().load

    def ask() -> T:
        module = imported.run()
        module.instructions()
        return inspect(module)

    try:
        async with asyncio.timeout(seconds) as limit:
            answer: T = await loop.call(ask)
            return answer
    except CommandError:
        raise
    except Exception as error:
        fault = f"{path}: it did not load within {seconds:g} s." if limit.expired() else _describe_fault(error, path)
        raise CommandError(Redactor(folder).text(fault)) from None
    finally:
        loop.close()
        imported.undo()


def _describe_fault(error: BaseException, path: Path) -> str:
    if isinstance(error, ExtensionError):
        return f"{path}: {error}"
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}:{error.offset}: {error.msg}"
    cause = error.__cause__ if isinstance(error, CallAborted) and error.__cause__ else error
    home = path if path.is_dir() else path.parent
    frames = [frame for frame in traceback.extract_tb(cause.__traceback__) if Path(frame.filename).is_relative_to(home)]
    location = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else path
    return f"{location}: {type(cause).__name__}: {cause}"
