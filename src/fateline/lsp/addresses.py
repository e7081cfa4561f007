"""Files as an editor names them, and as the disk does."""

import os
import re
import sys
import tempfile
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from pygls.uris import to_fs_path

_NOWHERE = Path(tempfile.gettempdir(), "fateline-untitled")


def real(path: str | Path) -> str:
    return os.path.realpath(path)


def key_of(real_path: str | Path) -> str:
    """The same for every spelling of a real path that this system takes as one file."""
    if sys.platform == "darwin":
        return unicodedata.normalize("NFC", str(real_path)).casefold()
    return os.path.normcase(real_path)


class Addresses:
    """An editor opens a second tab for a file that it is given under another name, so it is given its own names."""

    def __init__(self) -> None:
        self.roots: tuple[Path, ...] = ()
        self._open: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._folders: dict[str, Path] = {}

    def set_roots(self, uris: list[str]) -> None:
        paths = [Path(path) for uri in uris if (path := _path_of(uri))]
        for folder in paths:
            self._learn(folder)
        self.roots = tuple(Path(real(path)) for path in paths)

    def opened(self, uri: str, language: str) -> str | None:
        """Its real path. A text that has no name yet is taken to lie in the workspace."""
        if uri.startswith("untitled:"):
            name = re.sub(r"[^\w.-]", "_", unquote(uri).rpartition(":")[2].rpartition("/")[2])
            path = real((*self.roots, _NOWHERE)[0] / f"{name}.{language if language.isalnum() else ''}")
        elif given := _path_of(uri):
            path = real(given)
            self._learn(Path(given).parent)
        else:
            return None
        self._open[key_of(path)], self._paths[uri] = uri, path
        return path

    def closed(self, uri: str) -> str | None:
        """Its key, unless it is open under another name too."""
        if (path := self._paths.pop(uri, None)) is None:
            return None
        key = key_of(path)
        if other := next((each for each, its in self._paths.items() if key_of(its) == key), None):
            self._open[key] = other
            return None
        del self._open[key]
        return key

    def path_of(self, uri: str) -> str | None:
        given = self._paths.get(uri)
        return given or (real(path) if (path := _path_of(uri)) else None)

    def uri_of(self, real_path: str) -> str:
        if uri := self._open.get(key_of(real_path)):
            return uri
        path = Path(real_path)
        for folder in path.parents:
            if (named := self._folders.get(key_of(folder))) is not None:
                return (named / path.relative_to(folder)).as_uri()
        return path.as_uri()

    def _learn(self, folder: Path) -> None:
        for each in (folder, *folder.parents):
            self._folders.setdefault(key_of(real(each)), each)


def _path_of(uri: str) -> str | None:
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return path if path and "\0" not in path and Path(path).is_absolute() else None
