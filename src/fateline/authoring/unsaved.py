"""Text that an editor holds, read in place of its files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from fateline.content import files
from fateline.content.consulted import note_consulted
from fateline.core.canonical import MAX_DOCUMENT_BYTES, too_large

_texts: ContextVar[Mapping[str, str] | None] = ContextVar("unsaved", default=None)


@contextmanager
def unsaved(texts: Mapping[str, str] | Mapping[Path, str]) -> Iterator[None]:
    """Inside it, sources are read from `texts`, by absolute path, before the disk, and a build writes nothing."""
    token = _texts.set({**(_texts.get() or {}), **{_key(path): text for path, text in texts.items()}})
    try:
        yield
    finally:
        _texts.reset(token)


def may_write() -> bool:
    return _texts.get() is None


def exists(path: Path) -> bool:
    """Whether it is a file, on disk or in the editor."""
    return _held(path) is not None or path.is_file()


def size_of(path: Path) -> int:
    return path.stat().st_size if (text := _held(path)) is None else len(_encoded(text))


def source_bytes(path: Path) -> bytes:
    """Raises `OSError`, and `JsonError` past the limit of a document."""
    if (text := _held(path)) is None:
        return files.read_bytes(path)
    if len(data := _encoded(text)) > MAX_DOCUMENT_BYTES:
        raise too_large(MAX_DOCUMENT_BYTES)
    return data


def source_text(path: Path) -> str:
    """Without a byte-order mark, and with "\\n" for every line break. Raises `ContentError`."""
    return files.read_text(path) if (text := _held(path)) is None else files.decoded(_encoded(text))


def _held(path: Path) -> str | None:
    note_consulted(path)
    texts = _texts.get()
    return texts.get(_key(path)) if texts and "\0" not in str(path) else None


def _key(path: str | Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _encoded(text: str) -> bytes:
    # Half of a surrogate pair, which an editor may hold for a moment, keeps its one column.
    return text.encode(errors="replace")
