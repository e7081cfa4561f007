"""Notices a change to anything that a build depends on, by asking the file system again and again.

Its notifications would not tell of a folder that is not there yet or has been replaced, nor of a shared drive.
"""

import asyncio
import os
import time
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from fateline.authoring.lock_files import lock_path
from fateline.content.files import is_source, source_suffixes
from fateline.content.po import FOLDER
from fateline.core.assets import TYPES

_SUFFIXES = (*source_suffixes(), ".json", ".po", *TYPES)
_SECONDS_BETWEEN, _SECONDS_TO_SETTLE = 0.1, 0.04
_REST_FOR_WORK = 50
"""A story of very many files is looked at less often, so that watching it takes a fiftieth of a core."""


class WatchedFiles:
    def __init__(self) -> None:
        self._stamps: dict[Path, Hashable] = {}

    def watch(self, consulted: Collection[Path]) -> None:
        """A path that is new here counts as changed, since it may have changed after the build read it."""
        self._stamps = {path: self._stamps.get(path, NotImplemented) for path in _around(consulted)}

    async def changed(self) -> None:
        """Returns once the files have changed, and have then been left alone for a moment."""
        before = self._stamps
        while True:
            now, seconds = await asyncio.to_thread(_timed_stamps, before)
            if now == before != self._stamps:
                self._stamps = now
                return
            before = now
            is_quiet = now == self._stamps
            await asyncio.sleep(max(_SECONDS_BETWEEN, seconds * _REST_FOR_WORK) if is_quiet else _SECONDS_TO_SETTLE)


def translations_beside(files: Iterable[Path]) -> set[Path]:
    return {path for folder in _translation_folders(files) for path in folder.glob("[!.]*.po")}


def _translation_folders(files: Iterable[Path]) -> set[Path]:
    return {Path(os.path.realpath(file)).parent / FOLDER for file in files}


def _around(consulted: Collection[Path]) -> set[Path]:
    """With the folder in which a missing one would appear, in whatever letter case."""
    paths = {path for path in consulted if "\0" not in str(path)}
    sources = {path for path in paths if is_source(path) or path.suffix.lower() == ".json"}
    folders = (next(filter(os.path.isdir, path.parents), path) for path in paths if not os.path.exists(path))  # noqa: PTH110
    return {*paths, *folders, *map(lock_path, sources), *_translation_folders(sources), *translations_beside(sources)}


def _timed_stamps(paths: Iterable[Path]) -> tuple[dict[Path, Hashable], float]:
    began = time.thread_time()
    return {path: _stamp(path) for path in paths}, time.thread_time() - began


def _stamp(path: Path) -> Hashable:
    with suppress(OSError, ValueError):
        if path.is_dir():
            with os.scandir(path) as entries:
                return frozenset(
                    each.name for each in entries if each.name.lower().endswith(_SUFFIXES) or each.is_dir()
                )
        found = path.stat()
        return found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
    return None
