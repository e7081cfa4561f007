"""Built documents, kept in the user's cache folder for as long as their sources and this package are unchanged."""

import contextlib
import hashlib
import tempfile
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
import platformdirs

import fateline
from fateline.authoring.files.stamps import stamp_of
from fateline.authoring.source import BuiltDocument
from fateline.authoring.unsaved import may_write

_CLOCK_TICK = 0.02
"""How far, in seconds, a file's time of change may lag behind the clock."""


class _CacheEntry(msgspec.Struct):
    stamp: str
    files: list[str]
    built: BuiltDocument


def built_from(source: Path) -> BuiltDocument:
    """Build a source file, unless the cache has what it builds to. Raises `ContentError`."""
    if not may_write():
        return _built_afresh(source)
    # Messages name files as they were typed, so one source reached by two paths has two entries.
    name = hashlib.sha256(ascii((str(source), str(source.absolute()))).encode()).hexdigest()
    file = platformdirs.user_cache_path("fateline", appauthor=False) / "built" / f"{name}.msgpack"
    # A cache that is missing, damaged or read-only costs time and nothing else.
    with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
        entry = msgspec.msgpack.decode(file.read_bytes(), type=_CacheEntry)
        looked_at = entry.built.source_map.looked_at.items()
        if entry.stamp == _stamp(source, entry.files) and all(stamp_of(path) == was for path, was in looked_at):
            return entry.built

    began = time.time() - _CLOCK_TICK
    built = _built_afresh(source)
    with contextlib.suppress(OSError, ValueError):
        files = source_files(built)
        stamp = _stamp(source, files)
        # A file saved while the build ran may not be what was built.
        read = [*map(Path, files), *filter(Path.is_file, map(Path, built.source_map.looked_at))]
        if all(each.stat().st_mtime < began for each in read):
            _write(file, msgspec.msgpack.encode(_CacheEntry(stamp, files, built)))
    return built


def _built_afresh(source: Path) -> BuiltDocument:
    from fateline.authoring.building import build_source

    return build_source(source)


def source_files(built: BuiltDocument) -> list[str]:
    """Every file that a document and its modules came from."""
    return sorted({*built.source_map.files, *(file for module in built.modules for file in source_files(module))})


def _stamp(source: Path, files: Iterable[str]) -> str:
    """A hash of all that a build reads: its sources, the lock file beside each, and the compiler."""
    sources = {source, *map(Path, files)}
    stems = {(path.parent, f"{path.stem}.") for path in sources}
    beside = {each for folder, stem in stems for each in folder.iterdir() if _is_lock(each, stem)}
    digest = hashlib.sha256(_code_stamp())
    for path in sorted(sources | beside):
        digest.update(ascii(str(path)).encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _is_lock(path: Path, stem: str) -> bool:
    return path.name.startswith(stem) and ".lock" in path.suffixes


@cache
def _code_stamp() -> bytes:
    digest = hashlib.sha256()
    package = Path(fateline.__file__).parent
    for layer in ("core", "kinds", "content", "authoring"):
        for path in sorted(path for path in (package / layer).rglob("*") if path.suffix in (".py", ".lark")):
            digest.update(path.read_bytes())
    return digest.digest()


def _write(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as temporary:
        temporary.write(data)
    Path(temporary.name).replace(file)
