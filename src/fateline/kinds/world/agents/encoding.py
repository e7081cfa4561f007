"""A world: actions that name a type of building or a role and never one instance, and the map as planes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fateline.agents.encoding import Encoding, Features, log_scaled
from fateline.agents.observation import Observation
from fateline.core.campaign import Campaign
from fateline.core.results import Move
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.content import Pos
from fateline.kinds.world.rules.moves import VisibleMap, sample_sites, vacancies
from fateline.kinds.world.rules.runtime import WorldRules
from fateline.kinds.world.rules.tilemap import Box
from fateline.kinds.world.rules.view import BuildOption, WorldView

_WAITS = ("tick", "short", "day")
_SHORT_WAITS_A_DAY = 6
_AREAS = ("north_west", "north", "north_east", "west", "centre", "east", "south_west", "south", "south_east")
_PRICES = ("lowest", "usual", "highest")
_FIGURES = ("time", "time_of_day", "cash", "revenue_today", "expenses_today", "guests", "queueing", "satisfaction")
_PER_BUILDING = ("open", "closed", "broken", "site", "queue", "sold_out", "clean", "repair")
_MARKER_PLANES = ("site", "gate", "guests", "staff", "incidents")
_CROWDED = 4


class _BuildOffer(NamedTuple):
    option: BuildOption
    near: Pos | None


class WorldEncoding(Encoding):
    def __init__(self, campaign: Campaign, opening: Observation) -> None:
        """The ground and the zones are those of the `opening`, since they never change."""
        assert isinstance(campaign.rules, WorldRules)
        catalog, view = campaign.rules.catalog, opening.view
        super().__init__(_actions(catalog, view), _features(catalog))
        plan = view.map
        terrain = VisibleMap(view).terrain
        self._ground = np.array([terrain == number for number in range(len(view.catalog.terrain))], np.float32)
        planes = [*(f"building:{name}" for name in catalog.buildings), *_MARKER_PLANES]
        self._planes = {name: number for number, name in enumerate(planes, len(self._ground))}
        self.map_shape = (len(self._ground) + len(planes), plan.height, plan.width)
        self._anchors: dict[str, Pos | None] = {"gate": None}
        for number, area in enumerate(_AREAS):
            row, column = divmod(number, 3)
            self._anchors[area] = Pos(plan.width * (2 * column + 1) // 6, plan.height * (2 * row + 1) // 6)

    def offered(self, observation: Observation) -> Mapping[int, Move | _BuildOffer]:
        if not observation.data.actions:
            return {}
        view: WorldView = observation.view
        named: dict[str, Move | _BuildOffer] = dict((*_waits(view), *_staff_moves(view), *_building_moves(view)))
        for option in (option for option in view.build_options if option.can_build):
            named |= {f"build:{option.definition_id}:{a}": _BuildOffer(option, at) for a, at in self._anchors.items()}
        return {self.actions[name]: offer for name, offer in named.items()}

    def attempts(self, observation: Observation, offer: Move | _BuildOffer) -> Iterator[Move]:
        """Placement rules are hidden, so sites are tried in turn, as a person would with the cursor."""
        if isinstance(offer, Move):
            yield offer
            return
        for x, y, rotation in sample_sites(VisibleMap(observation.view).sites(offer.option, offer.near)):
            yield Move("build", {"definitionId": offer.option.definition_id, "x": x, "y": y, "rotation": rotation})

    def encode(self, observation: Observation, taken: Iterable[int]) -> Features:
        view: WorldView = observation.view
        return self.vector((*_figures(view), *_buildings_and_staff(view)))

    def draw_map(self, observation: Observation) -> NDArray[np.float32]:
        view: WorldView = observation.view
        assert self.map_shape
        planes, at = np.zeros(self.map_shape, np.float32), self._planes
        planes[: len(self._ground)] = self._ground
        for lot in (*view.buildings, *view.construction_sites):
            planes[at[f"building:{lot.definition_id}"]][Box(lot.x, lot.y, lot.width, lot.height).area()] = 1
        for site in view.construction_sites:
            planes[at["site"]][Box(site.x, site.y, site.width, site.height).area()] = 1
        for gate in (*view.map.spawn_points, *view.map.exits):
            planes[at["gate"], gate.y, gate.x] = 1
        crowds = {
            "guests": [(each.y, each.x) for each in view.guests],
            "staff": [(each.y, each.x) for each in view.staff],
            "incidents": [(each.position.y, each.position.x) for each in view.incidents if each.position],
        }
        for name, cells in crowds.items():
            for (y, x), count in Counter(cells).items():
                planes[at[name], y, x] = count / (count + _CROWDED - 1)
        return planes


def _actions(catalog: Catalog, opening: WorldView) -> Iterator[str]:
    yield from (f"wait:{length}" for length in _WAITS)
    for name in catalog.buildings:
        yield from (f"build:{name}:{area}" for area in ("gate", *_AREAS))
        yield from (f"{verb}:{name}" for verb in ("open", "close", "demolish"))
    for role in catalog.roles:
        yield from (f"{verb}:{role}" for verb in ("hire", "fire", "post", "recall"))
        yield from (f"patrol:{role}:{zone.id}" for zone in opening.map.zone_areas)
    yield from (f"price:{product}:{level}" for product in catalog.products for level in _PRICES)


def _waits(view: WorldView) -> Iterator[tuple[str, Move]]:
    day, most = view.scenario.ticks_per_day, view.scenario.max_ticks_per_action
    for name, ticks in zip(_WAITS, (1, max(1, day // _SHORT_WAITS_A_DAY), day), strict=True):
        yield f"wait:{name}", Move("advance_ticks", {"ticks": min(ticks, most)})


def _staff_moves(view: WorldView) -> Iterator[tuple[str, Move]]:
    """Of several moves with one name, the last counts: so the newest hire is fired, and the oldest post filled."""
    for option in (option for option in view.staff_options if option.can_hire):
        yield f"hire:{option.definition_id}", Move("hire_staff", {"definitionId": option.definition_id})
    spare = {}
    for member in view.staff:
        yield f"fire:{member.role_id}", Move("fire_staff", {"staffId": member.id})
        if member.building_id or member.zone_id:
            yield f"recall:{member.role_id}", Move("assign_staff", {"staffId": member.id})
        if member.building_id is None:
            spare[member.role_id] = member.id
            for zone in (zone.id for zone in view.map.zone_areas if zone.id != member.zone_id):
                yield f"patrol:{member.role_id}:{zone}", Move("assign_staff", {"staffId": member.id, "zoneId": zone})
    for building, role in reversed(vacancies(view)):
        if role in spare:
            yield f"post:{role}", Move("assign_staff", {"staffId": spare[role], "buildingId": building.id})


def _building_moves(view: WorldView) -> Iterator[tuple[str, Move]]:
    """Each applies to the newest building that it would change."""
    bands = {product.id: product.price for product in view.catalog.products}
    for building in view.buildings:
        name, target = building.definition_id, building.id
        yield f"demolish:{name}", Move("demolish", {"buildingId": target})
        if building.status != "broken":
            verb = "close" if building.status == "open" else "open"
            yield f"{verb}:{name}", Move(f"{verb}_building", {"buildingId": target})
        for product, now in building.prices_cents.items() if building.status == "open" else ():
            band = bands[product]
            for level, cents in zip(_PRICES, (band.minimum_cents, band.default_cents, band.maximum_cents), strict=True):
                if cents != now:
                    move = Move("set_price", {"buildingId": target, "productId": product, "priceCents": cents})
                    yield f"price:{product}:{level}", move


def _features(catalog: Catalog) -> Iterator[str]:
    groups: dict[str, Iterable[str]] = {
        "need": [need.id for need in catalog.meters.needs],
        "incident": catalog.incidents,
        "policy": catalog.policies,
        "price": catalog.products,
    }
    groups |= dict.fromkeys(("objective", "progress"), catalog.objectives)
    groups |= dict.fromkeys(("staff", "idle", "vacancies"), catalog.roles)
    groups |= dict.fromkeys(_PER_BUILDING, catalog.buildings)
    yield from _FIGURES
    yield from (f"{group}:{name}" for group, names in groups.items() for name in names)


def _figures(view: WorldView) -> Iterator[tuple[str, float]]:
    scenario, finances, guests = view.scenario, view.finances, view.guests
    yield "time", view.tick / scenario.time_limit_ticks if scenario.time_limit_ticks else log_scaled(view.tick)
    yield "time_of_day", view.tick % scenario.ticks_per_day / scenario.ticks_per_day
    yield "cash", log_scaled(finances.cash_cents / 100)
    yield "revenue_today", log_scaled(finances.revenue_today_cents / 100)
    yield "expenses_today", log_scaled(finances.expenses_today_cents / 100)
    yield "guests", log_scaled(len(guests))
    yield "queueing", view.queued_guests / max(1, len(guests))
    yield "satisfaction", sum(guest.satisfaction for guest in guests) / max(1, len(guests)) / 100
    for need in view.catalog.needs:
        if levels := [guest.needs[need.id] for guest in guests if need.id in guest.needs]:
            yield f"need:{need.id}", (sum(levels) / len(levels) - need.minimum) / max(1, need.maximum - need.minimum)
    for each in view.objectives:
        yield f"objective:{each.id}", {"met": 1, "failed": -1}.get(each.state, 0)
        yield f"progress:{each.id}", each.value / each.target if each.target else 0
    yield from ((f"policy:{each.id}", 1) for each in view.policies)


def _buildings_and_staff(view: WorldView) -> Iterator[tuple[str, float]]:
    counts = Counter(f"incident:{each.definition_id}" for each in view.incidents)
    counts.update(f"site:{each.definition_id}" for each in view.construction_sites)
    counts.update(f"staff:{each.role_id}" for each in view.staff)
    counts.update(f"idle:{each.role_id}" for each in view.staff if each.status == "idle")
    counts.update(f"vacancies:{role}" for _, role in vacancies(view))
    levels: dict[str, list[float]] = {}
    bands = {product.id: product.price for product in view.catalog.products}
    for each in view.buildings:
        name = each.definition_id
        counts.update({f"{each.status}:{name}": 1, f"queue:{name}": each.queue_length})
        counts[f"sold_out:{name}"] += 0 in each.inventory.values()
        levels.setdefault(f"clean:{name}", []).append(each.cleanliness / 100)
        levels.setdefault(f"repair:{name}", []).append(each.wear / 100)
        for product, cents in each.prices_cents.items():
            levels.setdefault(f"price:{product}", []).append(cents / max(1, bands[product].maximum_cents))
    yield from ((name, count / (count + _CROWDED)) for name, count in counts.items())
    yield from ((name, sum(values) / len(values)) for name, values in levels.items())
