"""Finding and saving the lock file beside a source, whatever its language."""

import contextlib
import os
from collections.abc import Callable, Collection
from pathlib import Path

from fateline.authoring.unsaved import may_write
from fateline.content.bundled import is_bundled
from fateline.content.busy_files import patiently, replace_file
from fateline.core.findings import ContentError


def lock_path(source: Path) -> Path:
    return source.with_name(source.name + ".lock")


def found_lock(source: Path, suffixes: Collection[str], share: Callable[[Path], float]) -> Path:
    """The source's lock file, or else one that was left behind when it was renamed.

    `share` says how much of what a lock file describes is in the source. It may raise for one that can't be read.
    """
    own, shares = lock_path(source), {}
    if not own.exists():
        for path in sorted(source.parent.glob("*.lock")):
            if Path(path.stem).suffix.lower() in suffixes and not path.with_suffix("").exists():
                with contextlib.suppress(ContentError):
                    shares[path] = share(path)
    return max((path for path in shares if shares[path] >= 0.5), key=shares.__getitem__, default=own)


def save_lock(source: Path, found: Path, text: str | None) -> None:
    """Moves the `found` lock file beside its source, with any new text. Raises `OSError`.

    Nothing is written into the installed package, or for unsaved text.
    """
    if is_bundled(source) or not may_write():
        return
    path = lock_path(source)
    if found != path:
        patiently(lambda: found.replace(path))
    if text is not None:
        draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")  # Two builds may run at once.
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            replace_file(draft, path)
        finally:
            draft.unlink(missing_ok=True)
