"""The translatable text of a pack, which is gathered in the pack's own PO file."""

from fateline.authoring.source import BuiltDocument, SourceMap
from fateline.authoring.translating.extraction import Unit, campaign_units
from fateline.content.compilation import compile_document
from fateline.content.files import SourcedDocument
from fateline.content.packs import PackBlock, read_pack
from fateline.core.findings import ContentError, Finding, Report


def pack_units(built: BuiltDocument) -> tuple[PackBlock, list[Unit]]:
    """Its own strings, then the text of the games that it carries. Raises `ContentError`."""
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
        positions = {
            trail[3:]: position for trail, position in built.source_map.positions.items() if trail[:3] == prefix
        }
        # A game that is sound only once the packs are applied is translated from its own file.
        if campaign := compile_document(document, Report()):
            for unit in campaign_units(campaign, SourceMap(positions)):
                units.setdefault(unit.key, unit)
    return pack.block, list(units.values())
