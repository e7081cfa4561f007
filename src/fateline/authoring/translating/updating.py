"""Bringing every PO file of some games and packs up to date."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fateline.authoring.source import BuiltDocument, SourcePosition
from fateline.authoring.translating.catalogs import Coverage, coverage, updated_catalog, write_catalog
from fateline.authoring.translating.extraction import Unit, campaign_units, engine_units
from fateline.authoring.translating.packs import pack_units
from fateline.content.files import SourcedDocument
from fateline.content.kinds import known_kinds
from fateline.content.packs import is_pack
from fateline.content.po import FOLDER, read_catalog
from fateline.content.registry import build_registry
from fateline.content.translations import ENGINE, normal_locale


def check_locales(locales: Sequence[str]) -> None:
    for locale in locales:
        if not normal_locale(locale):
            raise ValueError(f'"{locale}" is not a locale. Write one like fr, pt-BR or zh-Hant.')


def refresh(built: Sequence[BuiltDocument], added: Sequence[str], *, write: bool) -> list[Coverage]:
    """The files that are there, and those of the `added` locales. None is written unless all can be read."""
    catalogs = {path: updated_catalog(path, units) for path, units in _files(built, added).items()}
    if write:
        for path, catalog in catalogs.items():
            write_catalog(catalog, path)
    return [coverage(catalog, path) for path, catalog in catalogs.items()]


def _files(built: Sequence[BuiltDocument], asked: Sequence[str]) -> dict[Path, list[Unit]]:
    """The units that each PO file should hold: one file for each game and locale, and one for the engine's messages."""
    files: dict[Path, list[Unit]] = {}
    kinds: dict[Path, set[str]] = {}
    for owner, kind_id, units, position in _translatable(built):
        if position is None or position.file is None:
            continue
        folder = Path(position.file).parent / FOLDER
        existing = [path.stem.partition(".")[2] for path in sorted(folder.glob(f"{owner}.*.po"))]
        for locale in {normal_locale(locale): locale for locale in (*asked, *existing)}.values():
            files[folder / f"{owner}.{locale}.po"] = units
            kinds.setdefault(folder / f"{ENGINE}.{locale}.po", set()).add(kind_id)
    for path, used in kinds.items():
        # Games of other kinds may share the folder, and their messages must stay.
        used |= {str(message.context).partition(".")[0] for message in (read_catalog(path) if path.exists() else ())}
        files[path] = engine_units(known_kinds()[kind_id] for kind_id in known_kinds() if kind_id in used)
    return files


def _translatable(built: Sequence[BuiltDocument]) -> Iterator[tuple[str, str, list[Unit], SourcePosition | None]]:
    """The id, kind, text and file of each game and pack. A pack's text is its own strings and that of its games."""
    games = [each for each in built if not is_pack(each.document)]
    registry = build_registry(
        SourcedDocument(each.document, (each.source_map.find(()) or SourcePosition()).file, each.source_map.locate)
        for each in games
    )
    for each in games:
        if campaign := registry.latest(each.document["campaign"]["id"]):
            yield campaign.id, campaign.kind.id, campaign_units(campaign, each.source_map), each.source_map.find(())
    for each in built:
        if is_pack(each.document):
            pack, units = pack_units(each)
            yield pack.id, pack.kind_id, units, each.source_map.find(())
