"""The games that come with Fateline."""

from pathlib import Path

from fateline.content.files import is_source

_GAMES = Path(__file__).parent.with_name("games")


def bundled_games() -> dict[str, Path]:
    """Each bundled game's source, by id: `games/<folder>/<id>.yaml` or `.ink`. A leading `_` marks a shared part."""
    return {path.stem: path for folder in sorted(_GAMES.iterdir()) if folder.is_dir() for path in sources_in(folder)}


def is_bundled(source: Path) -> bool:
    """Whether a file is part of this package, which a build must not give an identity."""
    return source.resolve().is_relative_to(_GAMES.parent.resolve())


def sources_in(folder: Path) -> list[Path]:
    files = (path for path in folder.iterdir() if is_source(path) and path.is_file())
    return sorted(path for path in files if not path.name.startswith(("_", ".")))
