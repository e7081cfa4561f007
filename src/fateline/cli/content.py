"""Turning a command's CONTENT arguments into documents: source files, portable files, folders and bundled ids."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fateline.authoring.source import BuiltDocument
from fateline.cli.support import CommandError
from fateline.content.bundled import bundled_games, sources_in
from fateline.content.files import documents_in, is_source, source_suffixes
from fateline.content.po import translations_beside
from fateline.content.registry import Registry, build_registry
from fateline.core.findings import ContentError, Finding, did_you_mean


def read_content(arguments: Sequence[str]) -> list[BuiltDocument]:
    """Every document that the arguments name; all the bundled games if there are none. Raises `ContentError`."""
    faults: list[Finding] = []
    paths = [locate(argument) for argument in arguments] or list(bundled_games().values())
    built = [each for path in paths for each in _read(path, faults)]
    if faults:
        raise ContentError(faults)
    return built


def registry_of(built: Sequence[BuiltDocument]) -> Registry:
    """The games, with the packs among them applied. Its campaigns are what is played, not the documents."""
    return build_registry(each.sourced() for each in built)


def translated_registry(built: Sequence[BuiltDocument]) -> Registry:
    """With the PO files that lie beside the content and its modules."""
    registry = registry_of(built)
    registry.translations.update(translations_beside(file for each in built for file in each.source_map.files))
    return registry


def locate(argument: str) -> Path:
    if Path(argument).exists():
        return Path(argument)
    games = bundled_games()
    if argument not in games:
        sources = [argument + suffix for suffix in source_suffixes() if Path(argument + suffix).exists()]
        hint = f' Did you mean "{sources[0]}"?' if sources else did_you_mean(argument, games)
        raise CommandError(f"{argument}: there is no such file, folder or bundled game.{hint}")
    return games[argument]


def _read(path: Path, faults: list[Finding]) -> Iterator[BuiltDocument]:
    if is_source(path) and path.is_file():
        from fateline.cli.build_cache import built_from

        try:
            yield built_from(path)
        except ContentError as error:
            faults += error.findings
    elif path.is_dir() and (sources := sources_in(path)):  # Whatever was built beside them may be out of date.
        for source in sources:
            yield from _read(source, faults)
    else:
        yield from (BuiltDocument.portable(data, file) for data, file, _ in documents_in(path, faults))
