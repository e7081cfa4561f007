"""On Windows, a file that another program has open cannot be replaced, and one that it is writing may not be read."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2)


def patiently(act: Callable[[], T]) -> T:
    """Wait a moment for an editor that is saving, or a virus scanner."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        try:
            return act()
        except PermissionError:
            time.sleep(pause)
    return act()


def replace_file(temporary: Path, path: Path) -> None:
    """A file that an editor keeps open is written in place, which editors allow."""
    try:
        patiently(lambda: temporary.replace(path))
    except PermissionError:
        if sys.platform != "win32":
            raise
        path.write_bytes(temporary.read_bytes())
