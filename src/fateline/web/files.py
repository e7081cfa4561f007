"""The files that make up the web client. The server and exports both publish them under their paths in the package."""

from collections.abc import Iterable
from pathlib import Path

from fateline.core.kind import Kind

PACKAGE = Path(__file__).resolve().parents[1]
_SUFFIXES = (".js", ".css", ".html", ".svg", ".woff2", ".txt")


def folder_of(kind: Kind) -> str:
    return f"{kind.package.removeprefix('fateline.').replace('.', '/')}/web"


def web_files(folders: Iterable[str]) -> dict[str, Path]:
    """What a browser can use in these folders of the package."""
    paths = (path for folder in folders for path in (PACKAGE / folder).rglob("*") if path.suffix in _SUFFIXES)
    return {path.relative_to(PACKAGE).as_posix(): path for path in sorted(paths) if not path.name.startswith(".")}
