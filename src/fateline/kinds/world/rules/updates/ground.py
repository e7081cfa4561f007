"""A changed map, or changed buildings, under a game in progress."""

from collections import Counter
from collections.abc import Iterable, Sequence

from fateline.core.canonical import hash_of
from fateline.core.decoding import Model
from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.core.renames import Renames
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.content import Placement
from fateline.kinds.world.rules.placement import scenery_fault
from fateline.kinds.world.rules.routes import reached_from
from fateline.kinds.world.rules.saving.records import Stored, StoredBuilding, StoredPlacement
from fateline.kinds.world.rules.tables import NONE, Mask
from fateline.kinds.world.rules.tilemap import Box, entrances_of

A_WHILE = 5
"""The moves to wait, where a later one may change the answer. Reading a busy world costs more than a tick does."""
ADVICE = "leave the map as it was under and around what players can have built"


class Ground(Model, frozen=True):
    ways: str
    """A digest of where anyone can walk."""
    drawn: tuple[tuple[str, int, int, int], ...] = ()
    """The buildings that the map begins with, each with its x, y and rotation."""
    faults: tuple[tuple[int, str], ...] = ()
    """What is wrong with a game's buildings already, by their numbers."""


def ground_of(catalog: Catalog, stored: Stored) -> Ground:
    faults = _faults(catalog, [*stored.buildings, *stored.sites], _covered(catalog, stored))
    return Ground(_ways(catalog), _drawn(catalog), tuple(faults.items()))


def is_redrawn(old: Ground, new: Catalog) -> bool:
    return old.ways != _ways(new)


def _ways(catalog: Catalog) -> str:
    tiles = catalog.tiles
    return hash_of([tiles.width, tiles.map.topology, tiles.spawn_points, tiles.exits, tiles.walkable.tobytes()])[:16]


def _drawn(catalog: Catalog) -> tuple[tuple[str, int, int, int], ...]:
    return tuple((each.definition_id, each.x, each.y, each.rotation) for each in catalog.scenario.building_placements)


def turn_buildings(old: Ground, new: Catalog, renames: Renames, stored: Stored) -> None:
    """A building that the map began with faces the way that the map has it now."""
    was = {(renames("building", name), x, y): rotation for name, x, y, rotation in old.drawn}
    now = {(e.definition_id, e.x, e.y): e.rotation for e in new.scenario.building_placements}
    for each in stored.buildings:
        if was.get(spot := (each.definition_id, each.x, each.y)) == each.rotation:
            each.rotation = now.get(spot, each.rotation)


def add_new_buildings(old: Ground, new: Catalog, renames: Renames, stored: Stored) -> None:
    """Put up what has been drawn on the map since, where there is room. They get their offers when they are fitted."""
    had = Counter(renames("building", name) for name, *_ in old.drawn)
    spots = {(x, y) for _, x, y, _ in old.drawn}
    drawn = new.scenario.building_placements
    more = Counter(each.definition_id for each in drawn)
    if had.keys() - {None, *new.buildings}:
        return  # What looks new may be an old one that was renamed, and that the player has pulled down.
    for each in drawn:
        if more[each.definition_id] <= had[each.definition_id] or (each.x, each.y) in spots:
            continue
        definition = new.buildings[each.definition_id]
        if not new.tiles.in_rows(_covered(new, stored))[_box(new, each).area()].any():
            had[each.definition_id] += 1
            meters = (definition.initial_cleanliness, definition.initial_wear)
            where = (each.definition_id, each.x, each.y, each.rotation)
            building = StoredBuilding(
                stored.next_number, *where, "open" if each.open else "closed", *meters, NONE, 0, []
            )
            stored.buildings.append(building)
            stored.next_number += 2


def check_ground(old: Ground | None, new: Catalog, renames: Renames, stored: Stored) -> None:
    """Raises `Pinned` if a building has come to stand where it could not be built, or to be cut off."""
    drawn = set(_drawn(new))
    placed = [e for e in (*stored.buildings, *stored.sites) if (e.definition_id, e.x, e.y, e.rotation) not in drawn]
    # A player can wall in a door, so without the old map only the ground itself can be blamed.
    faults = _faults(new, placed, _covered(new, stored) if old else new.tiles.covered_by(()))
    if old:
        faults = dict(faults.items() - old.faults)
    if old and is_redrawn(old, new):
        faults = dict.fromkeys(_left_behind(old, new, renames, placed), "has been moved with the map") | faults
    for each in placed:
        if each.number in faults:
            why = f"the building {quoted(each.definition_id)} at ({each.x}, {each.y}) {faults[each.number]}"
            raise Pinned(why, advice=ADVICE, wait=A_WHILE)


def _faults(catalog: Catalog, placed: Iterable[StoredPlacement], covered: Mask) -> dict[int, str]:
    tiles, faults = catalog.tiles, {}
    passable = tiles.walkable & ~covered
    reached = reached_from(tiles, passable, [tiles.nearest(gate, passable) for gate in tiles.spawn_points])
    for each in placed:
        definition = catalog.buildings[each.definition_id]
        if not reached[list(tiles.cells(entrances_of(definition, each.x, each.y, each.rotation)))].any():
            faults[each.number] = "could not be reached"
        elif scenery_fault(tiles, definition, each.x, each.y, each.rotation):
            faults[each.number] = "could not stand there"
    return faults


def _left_behind(old: Ground, new: Catalog, renames: Renames, placed: Sequence[StoredPlacement]) -> list[int]:
    """The buildings that the map began with, if it now has them elsewhere."""
    was = {(renames("building", name), x, y) for name, x, y, _ in old.drawn}
    now = {each[:3] for each in _drawn(new)}
    moved = {name for name, _, _ in now - was}
    return [e.number for e in placed if e.definition_id in moved and (e.definition_id, e.x, e.y) in was - now]


def bring_back_the_marooned(catalog: Catalog, stored: Stored) -> None:
    """Move everyone whom the ground itself cuts off from the gates to the nearest cell that it does not."""
    tiles, guests = catalog.tiles, stored.guests
    allowed = reached_from(tiles, tiles.walkable, (*tiles.spawn_points, *tiles.exits)) & ~_covered(catalog, stored)

    def ashore(x: int, y: int) -> tuple[int, int]:
        spot = tiles.position(tiles.nearest(y * tiles.width + x, allowed))
        return spot.x, spot.y

    moved = {spot: ashore(*spot) for spot in set(zip(guests.x, guests.y, strict=True))}
    for row, spot in enumerate(zip(guests.x, guests.y, strict=True)):
        guests.x[row], guests.y[row] = moved[spot]
    for member in stored.staff:
        member.x, member.y = ashore(member.x, member.y)


def _box(catalog: Catalog, placed: StoredPlacement | Placement) -> Box:
    return Box.of(catalog.buildings[placed.definition_id], placed.x, placed.y, placed.rotation)


def _covered(catalog: Catalog, stored: Stored) -> Mask:
    standing = (each for each in (*stored.buildings, *stored.sites) if each.definition_id in catalog.buildings)
    return catalog.tiles.covered_by(_box(catalog, each) for each in standing)
