"""Turning a command's CONTENT arguments into documents: source files, portable files, folders and bundled ids."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

from fateline.authoring.source import BuiltDocument
from fateline.authoring.unsaved import exists
from fateline.cli.support import CommandError, complain
from fateline.content.bundled import bundled_games, sources_in
from fateline.content.files import documents_in, is_source, source_suffixes
from fateline.content.kinds import known_kinds, load_part
from fateline.content.registry import Registry, build_registry
from fateline.content.translation_files import INVALID, files_beside, read_translations
from fateline.core.assets import FILE_FINDINGS
from fateline.core.findings import ContentError, Finding, did_you_mean
from fateline.words.catalogs import Catalogs

_MOST_TOLD = 10


def read_content(arguments: Sequence[str]) -> list[BuiltDocument]:
    """Every document that the arguments name; all the bundled games if there are none. Raises `ContentError`."""
    faults: list[Finding] = []
    paths = [locate(argument) for argument in arguments] or list(bundled_games().values())
    built = [each for path in paths for whole in wholes_at(path, faults) for each in documents_at(whole, faults)]
    if faults:
        raise ContentError(faults)
    return built


def registry_of(built: Sequence[BuiltDocument]) -> Registry:
    """The games, with the packs among them applied. Its campaigns are what is played, not the documents."""
    return build_registry(each.sourced() for each in built)


def translated_registry(built: Sequence[BuiltDocument], tell: Callable[[str], None] = complain) -> Registry:
    """With the PO files that lie beside the content and its modules. Whatever is left out of them is told."""
    registry = registry_of(built)
    translations, findings = read_translations(translation_files(built), registry.epochs().values())
    registry.translations.update(translations)
    for file, found in groupby((each for each in findings if each.code == INVALID), attrgetter("file")):
        for fault in islice(found, _MOST_TOLD):
            tell(str(fault))
        if rest := len(list(found)):
            tell(f"{file}: it has {rest:,} more. To list them, run fateline translate --check.")
    return registry


def translation_files(built: Sequence[BuiltDocument]) -> list[Path]:
    return files_beside(file for each in built for file in each.source_map.files)


def catalogs_beside(built: Sequence[BuiltDocument]) -> Catalogs:
    """The clients' words, with those that the author or the host supplies. Whatever is left out of them is told."""
    catalogs = Catalogs.beside(file for each in built for file in each.source_map.files)
    for fault in catalogs.faults():
        complain(str(fault))
    return catalogs


def file_warnings(built: Sequence[BuiltDocument]) -> list[Finding]:
    """What players will not get as its author meant: a picture that is missing, say."""
    return [warning for each in built for warning in each.warnings if warning.code in FILE_FINDINGS]


def locate(argument: str) -> Path:
    if Path(argument).exists() or exists(Path(argument)):
        return Path(argument)
    games = bundled_games()
    if argument not in games:
        sources = [argument + suffix for suffix in source_suffixes() if Path(argument + suffix).exists()]
        hint = f' Did you mean "{sources[0]}"?' if sources else did_you_mean(argument, games)
        raise CommandError(f"{argument}: there is no such file, folder or bundled game.{hint}")
    return games[argument]


def wholes_at(path: Path, faults: list[Finding]) -> list[Path]:
    """The sources that a folder stands for, or else the path itself."""
    try:
        sources = sources_in(path) if path.is_dir() else []
    except OSError as error:
        faults += ContentError.in_file(path, "unreadable_file", f"can't read it: {error.strerror}.").findings
        return []
    # Whatever was built beside the sources may be out of date.
    return _without_parts(sources) if sources else [path]


def documents_at(whole: Path, faults: list[Finding]) -> Iterator[BuiltDocument]:
    """What can't be read is added to `faults`."""
    if is_source(whole) and exists(whole):
        from fateline.cli.build_cache import built_from

        try:
            yield built_from(whole)
        except ContentError as error:
            faults += error.findings
    else:
        yield from (BuiltDocument.portable(each.data, each.file, each.identity) for each in documents_in(whole, faults))


def _without_parts(sources: Sequence[Path]) -> list[Path]:
    """The sources that no other includes. Those that include each other stay, for their build to say so."""
    real = {source: Path(os.path.realpath(source)) for source in sources}
    parts = {real[source]: parts_of(source) for source in sources}
    included = {part for whole, own in parts.items() for part in own if whole not in parts.get(part, ())}
    return [source for source in sources if real[source] not in included]


def parts_of(source: Path) -> set[Path]:
    """The real paths of the files that a source includes, where its language can tell without a build."""
    for kind in known_kinds().values():
        find: Callable[[Path], set[Path]] | None = load_part(kind.included_files.get(source.suffix.lower()), None)
        if find is not None:
            return find(source)
    return set()
