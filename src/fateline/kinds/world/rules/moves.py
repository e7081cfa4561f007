"""Lists concrete moves from the view alone. The view hides placement rules, so a suggested site may be rejected."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import numpy as np

from fateline.core.results import Move
from fateline.kinds.world.rules.content import Pos
from fateline.kinds.world.rules.tables import Ints, Mask
from fateline.kinds.world.rules.tilemap import Box, entrances_of
from fateline.kinds.world.rules.view import BuildingView, BuildOption, WorldView, money

_SITES_OF_A_BUILDING = 4
_SITES_TRIED = 300
_ALERTS = 8
_SHORT_BATCH = 10


class VisibleMap:
    """The map as a player sees it, in rows and columns."""

    def __init__(self, view: WorldView) -> None:
        map_def, terrain = view.map, view.catalog.terrain
        index = {each.id: number for number, each in enumerate(terrain)}
        self.terrain: Ints = np.full((map_def.height, map_def.width), index[map_def.default_terrain_id])
        for override in map_def.terrain_overrides:
            self.terrain[override.position.y, override.position.x] = index[override.terrain_id]
        self._open: Mask = np.array([each.walkable for each in terrain])[self.terrain]
        self._free: Mask = np.array([each.buildable for each in terrain])[self.terrain]
        self._path = self._open & ~self._free
        self._gate = map_def.spawn_points[0]

        options = {option.definition_id: option for option in view.build_options}
        kept_clear = [*map_def.spawn_points, *map_def.exits]
        for each in (*view.buildings, *view.construction_sites):
            area = Box(each.x, each.y, each.width, each.height).area()
            self._open[area] = self._free[area] = False
            kept_clear += entrances_of(options[each.definition_id], each.x, each.y, each.rotation)
        for spot in kept_clear:
            if 0 <= spot.x < map_def.width and 0 <= spot.y < map_def.height:
                self._free[spot.y, spot.x] = False
        self._free_before = np.pad(self._free, ((1, 0), (1, 0))).cumsum(axis=0).cumsum(axis=1)

    def sites(self, option: BuildOption, near: Pos | None = None) -> Iterator[tuple[int, int, int]]:
        """Each x, y and rotation that seems to fit: those with a door onto a path first, and then the nearest."""
        near, found = near or self._gate, []
        for rotation in option.allowed_rotations:
            ys, xs = self._room_for(Box.of(option, 0, 0, rotation))
            doors = entrances_of(option, 0, 0, rotation)
            enterable = _any_door(self._open, xs, ys, doors)
            ys, xs = ys[enterable], xs[enterable]
            rank = abs(xs - near.x) + abs(ys - near.y) + self._open.size * ~_any_door(self._path, xs, ys, doors)
            found.append(np.array([rank, xs, ys, np.full(len(xs), rotation)]))
        table = np.concatenate(found, axis=1)
        for column in table[0].argsort(kind="stable"):
            yield table.item(1, column), table.item(2, column), table.item(3, column)

    def _room_for(self, box: Box) -> tuple[Ints, Ints]:
        sums, w, h = self._free_before, box.width, box.height
        ys, xs = (sums[h:, w:] - sums[:-h, w:] - sums[h:, :-w] + sums[:-h, :-w] == w * h).nonzero()
        return ys, xs


def sample_sites(sites: Iterator[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """The likeliest sites, and then a sample of all the rest, since a hidden rule may refuse every near one."""
    likeliest, rest = list(islice(sites, _SITES_TRIED // 10)), list(sites)
    return likeliest + rest[:: len(rest) // _SITES_TRIED | 1]


def _any_door(cells: Mask, xs: Ints, ys: Ints, doors: Iterable[Pos]) -> Mask:
    """For each origin, whether one of these offsets from it is among the cells."""
    (height, width), found = cells.shape, np.zeros(len(xs), dtype=np.bool_)
    for door in doors:
        x, y = xs + door.x, ys + door.y
        found |= cells.take(y * width + x, mode="clip") & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return found


def moves_in(view: WorldView, labels: Mapping[str, str]) -> list[Move]:
    """Advancing time comes first, and is always accepted. `labels` maps each action id to its label."""

    def move(verb: str, about: str, **params: str | int) -> Move:
        return Move(verb, dict(params), f"{labels[verb]}: {about}")

    most = view.scenario.max_ticks_per_action
    batches = sorted({1, min(_SHORT_BATCH, most), min(view.scenario.ticks_per_day, most)})
    moves = [move("advance_ticks", str(ticks), ticks=ticks) for ticks in batches]
    visible = VisibleMap(view)
    for option in view.build_options:
        for x, y, rotation in islice(visible.sites(option), _SITES_OF_A_BUILDING) if option.can_build else ():
            about = f"{option.text.name} ({x}, {y})"
            moves.append(move("build", about, definitionId=option.definition_id, x=x, y=y, rotation=rotation))
    moves += [move("hire_staff", o.text.name, definitionId=o.definition_id) for o in view.staff_options if o.can_hire]

    roles = {option.definition_id: option.text.name for option in view.staff_options}
    names = {option.definition_id: option.text.name for option in view.build_options}
    spare = {member.role_id: member for member in view.staff if member.building_id is None}
    for building, role_id in vacancies(view):
        if member := spare.get(role_id):
            about = f"{roles[role_id]}, {names[building.definition_id]} ({building.id})"
            moves.append(move("assign_staff", about, staffId=member.id, buildingId=building.id))
    for member in view.staff:
        about = f"{roles[member.role_id]} ({member.id})"
        moves.append(move("fire_staff", about, staffId=member.id))
        if member.building_id or member.zone_id:
            moves.append(move("assign_staff", about, staffId=member.id))
    for member in spare.values():
        for zone in view.map.zone_areas:
            if zone.id != member.zone_id:
                about = f"{roles[member.role_id]}, {zone.text.name}"
                moves.append(move("assign_staff", about, staffId=member.id, zoneId=zone.id))
    for building in view.buildings:
        about = f"{names[building.definition_id]} ({building.id})"
        for verb, detail, params in _changes_to(building, view):
            moves.append(move(verb, about + detail, buildingId=building.id, **params))
    return moves + [move("dismiss_alert", f"{a.title} ({a.id})", alertId=a.id) for a in view.alerts[-_ALERTS:]]


def _changes_to(building: BuildingView, view: WorldView) -> Iterator[tuple[str, str, dict[str, str | int]]]:
    for product in view.catalog.products if building.status == "open" else ():
        if product.id in building.prices_cents:
            band = product.price
            prices = {band.minimum_cents, band.default_cents, band.maximum_cents} - {building.prices_cents[product.id]}
            for cents in sorted(prices):
                yield (
                    "set_price",
                    f", {product.text.name}, {money(cents)}",
                    {"productId": product.id, "priceCents": cents},
                )
    if building.status != "broken":
        yield "close_building" if building.status == "open" else "open_building", "", {}
    yield "demolish", "", {}


def vacancies(view: WorldView) -> list[tuple[BuildingView, str]]:
    """Each building and role for which too few staff are posted."""
    wanted = {option.definition_id: option.staff_requirements for option in view.build_options}
    posted = Counter((member.building_id, member.role_id) for member in view.staff)
    return [
        (building, need.role_id)
        for building in view.buildings
        for need in wanted[building.definition_id]
        if posted[building.id, need.role_id] < need.count
    ]
