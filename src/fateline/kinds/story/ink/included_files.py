"""The files that a story includes, found without compiling it."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from fateline.authoring.unsaved import exists, source_text
from fateline.core.findings import ContentError

_COMMENT = re.compile(r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_INCLUDE = re.compile(r"^[ \t]*+INCLUDE[ \t]++([^\n\0]+)", re.MULTILINE)


def included_files(main: Path) -> set[Path]:
    """Their real paths, however deeply they are included. Faults are left for the compiler to report."""
    found: set[Path] = set()
    unread = [main]
    while unread:
        for name in _names_in(unread.pop()):
            path = Path(os.path.realpath(path_of_include(main, name)))
            if path not in found:
                found.add(path)
                unread.append(path)
    return found


def path_of_include(main: Path, name: str) -> Path:
    """As on Windows and macOS, a name finds its file whatever its letter case, and however its accents are encoded."""
    path = main.parent
    for part in Path(name.replace("\\", "/")).parts:
        alike = []
        with suppress(OSError):
            if not (path / part).exists():
                alike = [each.name for each in path.iterdir() if _folded(each.name) == _folded(part)]
        path /= alike[0] if len(alike) == 1 else part
    return path


def may_include(main: Path, real: Path) -> bool:
    return real.suffix.lower() == ".ink" or real.is_relative_to(main.resolve().parent)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _names_in(path: Path) -> list[str]:
    try:
        text = source_text(path) if path.suffix.lower() == ".ink" and exists(path) else ""
    except (ContentError, OSError):
        return []
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    return [name.strip() for name in _INCLUDE.findall(text)]
