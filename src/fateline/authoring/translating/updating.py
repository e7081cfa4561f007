"""Bringing every PO file of some games and packs up to date."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fateline.authoring.source import BuiltDocument, SourceMap
from fateline.authoring.translating.catalogs import Coverage, coverage, updated_catalog, write_catalog
from fateline.authoring.translating.extraction import Unit, campaign_units, engine_units
from fateline.content.compilation import compile_document
from fateline.content.files import SourcedDocument
from fateline.content.kinds import known_kinds
from fateline.content.packs import PackBlock, is_pack, read_pack
from fateline.content.po import FOLDER, read_catalog
from fateline.content.registry import build_registry
from fateline.content.translations import ENGINE, normal_locale
from fateline.core.findings import ContentError, Finding, Report


def check_locales(locales: Sequence[str]) -> None:
    for locale in locales:
        if not normal_locale(locale):
            raise ValueError(f'"{locale}" is not a locale. Write one like fr, pt-BR or zh-Hant.')


def update_catalogs(built: Sequence[BuiltDocument], added: Sequence[str], *, write: bool) -> list[Coverage]:
    """Update the existing PO files, and add those of the `added` locales. None is written unless all can be read."""
    catalogs = {path: updated_catalog(path, units) for path, units in _files(built, added).items()}
    if write:
        for path, catalog in catalogs.items():
            write_catalog(catalog, path)
    return [coverage(catalog, path) for path, catalog in catalogs.items()]


def _files(built: Sequence[BuiltDocument], asked: Sequence[str]) -> dict[Path, list[Unit]]:
    """The units that each PO file should hold: one file for each game and locale, and one for the engine's messages."""
    files: dict[Path, list[Unit]] = {}
    kinds: dict[Path, set[str]] = {}
    for owner, kind_id, units, file in _translatable(built):
        if file is None:
            continue
        folder = Path(file).parent / FOLDER
        existing = [path.stem.partition(".")[2] for path in sorted(folder.glob(f"{owner}.*.po"))]
        for locale in {normal_locale(locale): locale for locale in (*asked, *existing)}.values():
            files[folder / f"{owner}.{locale}.po"] = units
            kinds.setdefault(folder / f"{ENGINE}.{locale}.po", set()).add(kind_id)
    for path, used in kinds.items():
        # Games of other kinds may share the folder, and their messages must stay.
        used |= {str(message.context).partition(".")[0] for message in (read_catalog(path) if path.exists() else ())}
        files[path] = engine_units(known_kinds()[kind_id] for kind_id in known_kinds() if kind_id in used)
    return files


def _translatable(built: Sequence[BuiltDocument]) -> Iterator[tuple[str, str, list[Unit], str | None]]:
    """The id, kind, text and file of each game and pack."""
    games = [each for each in built if not is_pack(each.document)]
    registry = build_registry(each.sourced() for each in games)
    for each in games:
        if campaign := registry.latest(each.document["campaign"]["id"]):
            yield campaign.id, campaign.kind.id, campaign_units(campaign, each.source_map), each.file
    for each in built:
        if is_pack(each.document):
            pack, units = _pack_units(each)
            yield pack.id, pack.kind_id, units, each.file


def _pack_units(built: BuiltDocument) -> tuple[PackBlock, list[Unit]]:
    """A pack's own strings, then the text of its games. Raises `ContentError`."""
    faults: list[Finding] = []
    pack = read_pack(SourcedDocument(built.document, None, built.source_map.locate), faults)
    if pack is None or faults:
        raise ContentError(faults)
    note = (f'From the pack "{pack.block.id}".',)
    strings = {key: text for key, text in pack.block.strings.items() if text.strip()}
    units = {
        key: Unit(key, text, note, built.source_map.find(("pack", "strings", key))) for key, text in strings.items()
    }
    for index, document in enumerate(pack.block.campaigns):
        prefix = ("pack", "campaigns", index)
        positions = {trail[3:]: at for trail, at in built.source_map.positions.items() if trail[:3] == prefix}
        # A game that is valid only once the packs are applied is translated from its own file.
        if campaign := compile_document(document, Report()):
            for unit in campaign_units(campaign, SourceMap(positions)):
                units.setdefault(unit.key, unit)
    return pack.block, list(units.values())
