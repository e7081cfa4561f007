"""Converts the stored form to a `World`, and refuses any state that the systems could not run."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from fateline.core.findings import quoted
from fateline.core.reasons import GameError
from fateline.kinds.world.rules import limits, state
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.content import Service
from fateline.kinds.world.rules.language import Counter, FinanceField
from fateline.kinds.world.rules.layout import PlacedBuilding
from fateline.kinds.world.rules.saving.records import Stored, StoredPlacement, StoredStaffMember
from fateline.kinds.world.rules.state import StaffMember, World
from fateline.kinds.world.rules.tables import NONE, Ints, ints
from fateline.kinds.world.rules.tilemap import Box


def read_world(catalog: Catalog, stored: Stored, code: str) -> World:
    """Raises `GameError` with this code and the cause."""
    return _Reader(catalog, stored, code).world()


def _positions_of(words: Iterable[Any]) -> dict[Any, int]:
    return {word: position for position, word in enumerate(words)}


class _Reader:
    def __init__(self, catalog: Catalog, stored: Stored, code: str) -> None:
        self._catalog, self._stored, self._code = catalog, stored, code
        self._buildings = {building.number: building for building in stored.buildings}

    def world(self) -> World:
        stored = self._stored
        self._check_numbers()
        self._check_progress()
        self._check_placements()
        incidents = self._incidents()
        return World(
            finances=stored.finances,
            counters=stored.counters,
            unlocked=frozenset(self._catalog.scenario.unlocked_content)
            .union(stored.unlocked)
            .difference(stored.locked),
            policies=frozenset(stored.policies),
            objectives=dict(sorted(stored.objectives.items())),
            failures=dict(sorted(stored.failures.items())),
            guests=self._guests(),
            tick=stored.tick,
            next_number=stored.next_number,
            revision=stored.revision,
            placements=tuple(map(_placement, stored.buildings)),
            sites=tuple(map(_placement, stored.sites)),
            work_left={site.number: site.work_remaining for site in stored.sites},
            buildings=self._building_table(),
            offers=self._offers(),
            staff=self._staff(),
            incidents=incidents,
            alerts=self._alerts(incidents),
            achievements=tuple(stored.achievements),
            resolution=stored.resolution,
        )

    def _require(self, holds: object, otherwise: str) -> None:
        if not holds:
            raise GameError(self._code, otherwise)

    def _look_up(self, noun: str, index: Mapping[Any, int], names: Iterable[Any]) -> Ints:
        try:
            return ints([index[name] for name in names])
        except KeyError as error:
            raise GameError(self._code, f"the {noun} {quoted(str(error.args[0]))} does not exist") from None

    def _cells(self, what: str, xs: Sequence[int], ys: Sequence[int]) -> Ints:
        """A position of (-1, -1) is no cell."""
        tiles, columns, rows = self._catalog.tiles, ints(xs), ints(ys)
        inside = (columns < tiles.width) & (rows < tiles.height) & ((columns == NONE) == (rows == NONE))
        self._require(inside.all(), f"{what} is off the map")
        return np.where(columns == NONE, NONE, rows * tiles.width + columns)

    def _check_numbers(self) -> None:
        stored = self._stored
        tables = {
            "buildings": ([each.number for each in stored.buildings], self._catalog.offer_limit),
            "sites": ([each.number for each in stored.sites], self._catalog.offer_limit),
            "staff": ([each.number for each in stored.staff], limits.STAFF),
            "guests": (stored.guests.number, limits.GUESTS),
            "incidents": (stored.incidents.number, limits.INCIDENTS),
            "alerts": (stored.alerts.number, 4 * limits.INCIDENTS),
        }
        taken = [site.number + 1 for site in stored.sites]
        for name, (numbers, most) in tables.items():
            self._require(len(numbers) <= most, f"there are more than {most:,} {name}")
            self._require(all(a < b for a, b in pairwise(numbers)), f"the {name} are not in order")
            taken += numbers
        self._require(len(set(taken)) == len(taken), "two entities have the same number")
        self._require(max(taken, default=NONE) < stored.next_number, "an entity has a number not yet given out")

    def _check_progress(self) -> None:
        stored, catalog = self._stored, self._catalog
        complete = {*stored.finances, *stored.counters} == {*get_args(FinanceField), *get_args(Counter)}
        self._require(complete, "a sum of money or a counter is missing")
        self._look_up("policy", catalog.policies.index, stored.policies)
        self._look_up("achievement", catalog.achievements.index, stored.achievements)
        self._look_up("objective", catalog.objectives.index, stored.objectives)
        self._look_up("failure", catalog.failures.index, stored.failures)
        complete = len(stored.objectives) + len(stored.failures) == len(catalog.objectives) + len(catalog.failures)
        self._require(complete, "an objective or a failure is missing")

    def _check_placements(self) -> None:
        catalog, tiles = self._catalog, self._catalog.tiles
        placements = [*self._stored.buildings, *self._stored.sites]
        definition_ids = [placed.definition_id for placed in placements]
        self._look_up("building", catalog.buildings.index, definition_ids)
        self._require(catalog.offers_used(definition_ids) <= catalog.offer_limit, "there are too many buildings")
        free = tiles.in_rows(tiles.buildable.copy())
        for placed in placements:
            box = Box.of(catalog.buildings[placed.definition_id], placed.x, placed.y, placed.rotation)
            fits = tiles.holds(box) and free[box.area()].all()
            self._require(fits, f"the building {quoted(placed.definition_id)} does not fit at ({placed.x}, {placed.y})")
            free[box.area()] = False

    def _building_table(self) -> state.Buildings:
        buildings = self._stored.buildings
        self._require(all(each.clock <= self._stored.tick for each in buildings), "a service starts in the future")
        plain = ("number", "cleanliness", "wear", "clock", "waste")
        columns: dict[str, Any] = {name: [getattr(each, name) for each in buildings] for name in plain}
        return state.Buildings.of(status=[state.STATUSES.index(each.status) for each in buildings], **columns)

    def _offers(self) -> state.Offers:
        numbers, prices, stocks = [], [], []
        for building in self._stored.buildings:
            offer_defs, name = self._catalog.offer_defs[building.definition_id], f"building:{building.number}"
            sold = [offer.product_id for offer in building.offers]
            self._require(sold == [each.product_id for each in offer_defs], f"{name} does not sell what it should")
            for offer, allowed in zip(building.offers, offer_defs, strict=True):
                price, stock = allowed.nearest_price(offer.price_cents), allowed.nearest_stock(offer.stock)
                self._require(price == offer.price_cents, f"{name} has a wrong price")
                self._require(stock == offer.stock, f"{name} has stock that it can't hold")
                numbers.append(building.number)
                prices.append(offer.price_cents)
                stocks.append(NONE if offer.stock is None else offer.stock)
        return state.Offers.of(number=numbers, price=prices, stock=stocks)

    def _guests(self) -> state.Guests:
        stored, catalog = self._stored.guests, self._catalog
        offers = _positions_of((b.number, offer.product_id) for b in self._stored.buildings for offer in b.offers)
        archetype = self._look_up("guest archetype", catalog.archetypes.index, stored.archetype_id)
        guests = state.Guests.of(
            self._meters(archetype),
            number=stored.number,
            archetype=archetype,
            cell=self._cells("a guest", stored.x, stored.y),
            lifecycle=self._look_up("lifecycle", _positions_of(state.LIFECYCLES), stored.lifecycle),
            intent=self._look_up("intent", _positions_of(state.INTENTS), stored.intent),
            offer=self._look_up(
                "offer", offers | {(NONE, None): NONE}, zip(stored.building, stored.product_id, strict=True)
            ),
            wait_until=stored.wait_until,
            queued_at=stored.queued_at,
            going_home=self._look_up("reason", _positions_of(state.HOME_REASONS), stored.going_home),
            cash=stored.cash_cents,
            age=stored.age,
            stay=stored.stay,
            patience=stored.patience,
            patience_capacity=stored.patience_capacity,
            satisfaction=stored.satisfaction,
        )
        wants = guests.offer != NONE
        sound = (wants == (guests.intent == state.SEEK_SERVICE)) & (wants | ~guests.in_queue())
        self._require(sound.all(), "a guest queues or heads for nothing")
        return guests

    def _meters(self, archetype: Ints) -> list[Ints]:
        meters = self._catalog.meters
        found = {(kind, name): v for kind, columns in self._stored.guests.meters.items() for name, v in columns.items()}
        self._require(found.keys() == meters.index.keys(), "the guests' meters are not the world's")
        columns = []
        for name, carried, minimum in zip(meters.names, meters.carried, meters.minimum.tolist(), strict=True):
            present = [value is not None for value in found[name]]
            self._require(present == carried[archetype].tolist(), f"the wrong guests carry {quoted(name[1])}")
            columns.append(ints([minimum if value is None else value for value in found[name]]))
        return columns

    def _incidents(self) -> state.Incidents:
        stored, catalog = self._stored.incidents, self._catalog
        self._require({*stored.building} <= {NONE, *self._buildings}, "an incident is at a building that is not there")
        self._require({*stored.guest} <= {NONE, *self._stored.guests.number}, "an incident's guest is not there")
        return state.Incidents.of(
            number=stored.number,
            definition=self._look_up("incident", catalog.incidents.index, stored.definition_id),
            building=stored.building,
            guest=stored.guest,
            zone=self._look_up("zone", _positions_of(catalog.tiles.zone_ids) | {None: NONE}, stored.zone_id),
            cell=self._cells("an incident", stored.x, stored.y),
            amount=stored.amount,
            started_at=stored.started_at,
            expires_at=stored.expires_at,
            resolved_at=stored.resolved_at,
        )

    def _alerts(self, incidents: state.Incidents) -> state.Alerts:
        stored = self._stored.alerts
        definitions = dict(zip(incidents.number.tolist(), incidents.definition.tolist(), strict=True))
        sources = {
            "incident_active": {*definitions},
            "building_broken": {*self._buildings},
            "scenario_resolved": {NONE},
        }
        for kind, source, cleared_at in zip(stored.type, stored.source, stored.cleared_at, strict=True):
            self._require(cleared_at != NONE or source in sources[kind], "an alert is about nothing")
        return state.Alerts.of(
            number=stored.number,
            type=self._look_up("alert", _positions_of(state.ALERT_TYPES), stored.type),
            source=stored.source,
            definition=[definitions.get(source, NONE) for source in stored.source],
            issued_at=stored.issued_at,
            dismissed_at=stored.dismissed_at,
            cleared_at=stored.cleared_at,
        )

    def _staff(self) -> dict[int, StaffMember]:
        staff, catalog = self._stored.staff, self._catalog
        self._look_up("staff role", catalog.roles.index, (each.role_id for each in staff))
        zone_ids = (each.zone_id for each in staff if each.zone_id is not None)
        self._look_up("zone", _positions_of(catalog.tiles.zone_ids), zone_ids)
        jobs = [each.job for each in staff if each.job]
        self._require(len(set(jobs)) == len(jobs), "two of the staff hold one job")
        cells = self._cells("one of the staff", [each.x for each in staff], [each.y for each in staff]).tolist()
        job_check = JobCheck(catalog, self._stored)
        for each in staff:
            name = f"staff:{each.number}"
            self._require(each.building == NONE or each.building in self._buildings, f"{name} is posted to nothing")
            has_valid_job = job_check.allows(each) if each.job else not each.working
            self._require(has_valid_job, f"{name} has a job that is not there")
        return {
            m.number: StaffMember(
                m.number, m.role_id, cell, m.building, m.zone_id, m.job, m.task, m.working, m.progress
            )
            for m, cell in zip(staff, cells, strict=True)
        }


class JobCheck:
    """Whether the content still has the jobs that stored staff hold."""

    def __init__(self, catalog: Catalog, stored: Stored) -> None:
        self._catalog = catalog
        self._buildings = {building.number: building for building in stored.buildings}
        self._sites = {site.number for site in stored.sites}
        self._incidents = dict(zip(stored.incidents.number, stored.incidents.definition_id, strict=True))

    def allows(self, member: StoredStaffMember) -> bool:
        job, catalog = member.job, self._catalog
        if job is None or job.type not in catalog.roles[member.role_id].supported_task_kinds:
            return False
        if job.on == "incident":
            known = job.target in self._incidents and (job.detail, job.slot) == ("", 0)
            return known and catalog.incidents[self._incidents[job.target]].resolver_task_type == job.type
        if job.on == "construction-site":
            return job.target in self._sites and (job.type, job.detail, job.slot) == ("build", "", 0)
        if (building := self._buildings.get(job.target)) is None:
            return False
        if job.type == "restock":
            offer_defs = zip(catalog.offer_defs[building.definition_id], building.offers, strict=True)
            return any(w.product_id == job.detail and w.capacity != NONE and o.stock is not None for w, o in offer_defs)
        service = catalog.buildings[building.definition_id].operation
        needs = service.staff_requirements if isinstance(service, Service) else ()
        slots = sum(need.count for need in needs if need.role_id == member.role_id)
        is_own_post = (job.type, job.target, job.detail) == ("service", member.building, member.role_id)
        return is_own_post and 0 <= job.slot < slots


def _placement(placed: StoredPlacement) -> PlacedBuilding:
    return PlacedBuilding(placed.number, placed.definition_id, placed.x, placed.y, placed.rotation)
