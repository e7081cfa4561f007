"""Tells whether a file or folder that a build looked at has changed, without reading it."""

import hashlib
import os
import stat
from pathlib import Path

from fateline.content.consulted import note_consulted
from fateline.core.assets import type_of


def stamp_of(path: str) -> str:
    """A folder's stamp changes only with the names that a story could use."""
    note_consulted(path)
    try:
        found = Path(path).stat()
        if stat.S_ISDIR(found.st_mode):
            return stamp_of_names(usable_names(path))
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"


def stamp_of_names(names: list[str]) -> str:
    return hashlib.sha256(ascii(names).encode()).hexdigest()


def usable_names(folder: str) -> list[str]:
    """The subfolders, and the files of the types that a story may have. Raises `OSError`."""
    note_consulted(folder)
    with os.scandir(folder) as entries:
        shown = (each for each in entries if not each.name.startswith("."))
        return sorted(each.name for each in shown if type_of(each.name) or os.path.isdir(each))  # noqa: PTH112
