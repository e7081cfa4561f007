"""The sections that several worlds can share through a `catalogue` file, and how a world's own are merged in."""

from collections.abc import Iterable

from fateline.authoring.draft import Draft
from fateline.authoring.forms import Field, Form
from fateline.authoring.reader import read_file
from fateline.authoring.renames import RenameWriter, dropped_field, renamable
from fateline.authoring.shapes import Fields
from fateline.authoring.source import SourcePosition
from fateline.authoring.tree import MapNode
from fateline.authoring.unsaved import exists
from fateline.kinds.world.rules.updates.renaming import SECTION_OF
from fateline.kinds.world.yaml import definitions, guests
from fateline.kinds.world.yaml.names import BUILDING_METERS, COUNTERS, METERS
from fateline.kinds.world.yaml.text_map import BASE_TERRAIN, LEGEND, ZONE

SECTIONS = {
    "terrain": Field(
        renamable(definitions.TERRAIN), "terrain", f"By id. There already: {', '.join(BASE_TERRAIN)}.", []
    ),
    "scenery": Field(
        renamable(definitions.SCENERY), "scenery", "By id. It blocks nothing, and only the map places it.", []
    ),
    "needs": Field(renamable(guests.NEED), "needs", "By id. High is good, and they drain each tick.", []),
    "conditions": Field(renamable(guests.CONDITION), "guestConditions", "By id. Meters that only effects move.", []),
    "opinions": Field(renamable(guests.OPINION), "opinions", "By id. The same, around a neutral middle.", []),
    "tastes": Field(renamable(guests.TASTE), "preferences", "By id. Hidden likings for tags.", []),
    "products": Field(renamable(definitions.PRODUCT), "products", "By id.", []),
    "buildings": Field(renamable(definitions.BUILDING), "buildings", "By id.", []),
    "guests": Field(
        renamable(guests.GUEST), "guestArchetypes", "The kinds of guest, by id. One plain kind if left out."
    ),
    "staff": Field(renamable(definitions.ROLE), "staffRoles", "The roles, by id.", []),
    "incidents": Field(renamable(definitions.INCIDENT), "incidents", "By id.", []),
    "policies": Field(renamable(definitions.POLICY), "policies", "By id. Effects enact and repeal them.", []),
    "achievements": Field(renamable(definitions.ACHIEVEMENT), "achievements", "By id.", []),
    "zones": Field(renamable(ZONE), "", "Named parts of the map, by id."),
    "legend": Field(LEGEND, "", "What each character of the map stands for."),
}
DROPPED = dropped_field(SECTION_OF.values())
DOMAIN_OF = {section: domain for domain, section in SECTION_OF.items()}
CATALOGUE = Form("a catalogue", {**SECTIONS, "dropped": DROPPED}).record
_RESERVED = ("cash", "queue", "stock", *BUILDING_METERS, *COUNTERS)


def with_catalogue(source: Fields, draft: Draft) -> Fields:
    """The source merged over its catalogue file, with every section sorted by id. Notes the renames of both."""
    shared = source.section("")
    if "catalogue" in source:
        path = draft.folder / source["catalogue"]
        if not exists(path):
            draft.faults.add("unreadable_file", source.at("catalogue"), f"there is no file {path}.")
        elif (tree := read_file(path, draft.faults)) is not None:
            draft.mark(("catalogue",), tree.position)
            shared = CATALOGUE.read(tree, draft.faults) or shared
        if not shared:
            draft.faults.raise_any()  # Otherwise every reference to one of its entries would be reported too.
    whole = _merged([source])
    for name in (*SECTIONS, "objectives", "failures"):
        layers = [shared.section(name), source.section(name)]
        section = whole[name] = _merged(layers)
        for key in section if name != "legend" else ():
            section[key] = _merged(layer[key] for layer in layers if key in layer)
    _check_meter_names(whole, draft)
    writer = RenameWriter(draft)
    for name, domain in DOMAIN_OF.items():
        writer.renamed(domain, whole[name])
    for layer in (shared, source):
        writer.dropped(layer, DOMAIN_OF)
    return whole


def _merged(layers: Iterable[Fields]) -> Fields:
    merged = Fields()
    merged.node = MapNode(SourcePosition(), {}, {})
    for layer in layers:
        merged.update(layer)
        merged.node = MapNode(
            layer.node.position, merged.node.values | layer.node.values, merged.node.keys | layer.node.keys
        )
    merged.node.values = dict(sorted(merged.node.values.items()))
    return merged


def _check_meter_names(source: Fields, draft: Draft) -> None:
    """Meter ids must be unique across sections, because effects name a meter by its id alone."""
    taken = set(_RESERVED)
    for section in map(source.section, METERS):
        for name in section.written:
            if name in taken:
                draft.faults.add("duplicate_id", section.key_at(name), f'"{name}" already means something. Rename it.')
            taken.add(name)
