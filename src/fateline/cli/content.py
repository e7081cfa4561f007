"""Turning a command's CONTENT arguments into documents: source files, portable files, folders and bundled ids."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from fateline.authoring.source import BuiltDocument
from fateline.cli.support import CommandError
from fateline.content.bundled import bundled_games, sources_in
from fateline.content.files import documents_in, is_source, source_suffixes
from fateline.content.kinds import known_kinds, load_part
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
        for source in _without_parts(sources):
            yield from _read(source, faults)
    else:
        yield from (BuiltDocument.portable(each.data, each.file, each.identity) for each in documents_in(path, faults))


def _without_parts(sources: Sequence[Path]) -> list[Path]:
    """The sources that no other includes. Those that include each other stay, for their build to say so."""
    real = {source: Path(os.path.realpath(source)) for source in sources}
    parts = {real[source]: _parts_of(source) for source in sources}
    included = {part for whole, own in parts.items() for part in own if whole not in parts.get(part, ())}
    return [source for source in sources if real[source] not in included]


def _parts_of(source: Path) -> set[Path]:
    for kind in known_kinds().values():
        find: Callable[[Path], set[Path]] | None = load_part(kind.included_files.get(source.suffix.lower()), None)
        if find is not None:
            return find(source)
    return set()
