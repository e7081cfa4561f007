"""Importing a module just to ask it something, so that a fault shows when the owner is there to read it."""

import asyncio
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from fateline.cli.support import CommandError
from fateline.extensions import ExtensionError
from fateline.host.folder import HostFolder
from fateline.host.lanes import Escaped, ThreadLane
from fateline.host.modules import Import, Module
from fateline.host.records import Timing
from fateline.host.redaction import Redactor

T = TypeVar("T")


async def tried(path: Path, folder: HostFolder, question: Callable[[Module], T]) -> T:
    lane, imported, seconds = ThreadLane("fateline-module"), Import(path), Timing().load

    def ask() -> T:
        module = imported.run()
        module.instructions()
        return question(module)

    try:
        async with asyncio.timeout(seconds) as limit:
            answer: T = await lane.call(ask)
            return answer
    except CommandError:
        raise
    except Exception as error:
        fault = f"{path}: it did not load within {seconds:g} s." if limit.expired() else _located(error, path)
        raise CommandError(Redactor(folder).text(fault)) from None
    finally:
        lane.close()
        imported.undo()


def _located(error: BaseException, path: Path) -> str:
    if isinstance(error, ExtensionError):
        return f"{path}: {error}"
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}:{error.offset}: {error.msg}"
    cause = error.__cause__ if isinstance(error, Escaped) and error.__cause__ else error
    home = path if path.is_dir() else path.parent
    frames = [frame for frame in traceback.extract_tb(cause.__traceback__) if Path(frame.filename).is_relative_to(home)]
    place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else path
    return f"{place}: {type(cause).__name__}: {cause}"
