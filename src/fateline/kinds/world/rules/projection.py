"""Builds the player's view of a world. The parts that depend only on content are cached for each locale."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
from msgspec.structs import replace

from fateline.core.text import Texts
from fateline.kinds.world.rules import view
from fateline.kinds.world.rules.blockers import build_blockers, hire_blockers
from fateline.kinds.world.rules.catalog import Catalog, DefinitionIndex
from fateline.kinds.world.rules.content import Building, Definition, Meter, Service
from fateline.kinds.world.rules.language import FinanceMetric, MeterKind
from fateline.kinds.world.rules.layout import Layout
from fateline.kinds.world.rules.queues import Queues
from fateline.kinds.world.rules.state import (
    ALERT_TYPES,
    BUILDING_BROKEN,
    HOME_REASONS,
    INCIDENT_ACTIVE,
    LEAVE,
    LIFECYCLES,
    SEEK_SERVICE,
    STATUSES,
    StaffMember,
    World,
)
from fateline.kinds.world.rules.tables import NONE
from fateline.kinds.world.rules.tilemap import Box, entrances_of

_ALERT_SEVERITY = {"info": "info", "minor": "warning", "major": "warning", "critical": "critical"}
_WAITING = view.IntentView("wait", None, None, None)
_LEAVING = [view.IntentView("leave", None, None, reason or "unreachable") for reason in HOME_REASONS]


def _facing(entry: Building, rotation: int) -> view.Facing:
    box = Box.of(entry, 0, 0, rotation)
    return view.Facing(rotation, box.width, box.height, entrances_of(entry, 0, 0, rotation))


class StaticView:
    """The parts of a view that no move changes."""

    def __init__(self, catalog: Catalog, texts: Texts) -> None:
        self._catalog, self._texts = catalog, texts
        content = catalog.content
        self.map = self._map()
        self.catalog = view.CatalogView(
            tuple(
                view.TerrainView(each.id, self.display_text(each), each.walkable, each.buildable, each.move_cost)
                for each in catalog.terrain.entries
            ),
            self.named(catalog.scenery.entries),
            self._meters(content.needs),
            self._meters(content.guest_conditions),
            self._meters(content.opinions),
            tuple(view.ProductView(each.id, self.display_text(each), each.price) for each in catalog.products.entries),
            self.named(catalog.archetypes.entries),
            tuple(
                view.IncidentTypeView(each.id, self.display_text(each), each.kind) for each in catalog.incidents.entries
            ),
        )
        self.build_options = [self._build_option(entry) for entry in catalog.buildings.entries]

    def display_text(self, entry: Definition) -> view.DisplayText:
        name, description = entry.text.name_key, entry.text.description_key
        return view.DisplayText(name, self._texts.get(name), description, self._texts.get(description))

    def named(self, entries: Iterable[Definition]) -> tuple[view.Named, ...]:
        return tuple(view.Named(entry.id, self.display_text(entry)) for entry in entries)

    def _meters(self, meters: Iterable[Meter]) -> tuple[view.MeterView, ...]:
        entries = DefinitionIndex(meters).entries
        return tuple(view.MeterView(m.id, self.display_text(m), m.minimum, m.maximum) for m in entries)

    def _map(self) -> view.MapView:
        catalog, map_def = self._catalog, self._catalog.tiles.map
        zones = tuple(
            view.ZoneView(zone.id, self.display_text(zone), zone.cells, zone.service_radius, zone.max_occupancy)
            for zone in catalog.tiles.zones.values()
        )
        first = 2 * len(catalog.scenario.building_placements)
        scenery = tuple(
            view.Placed(
                f"scenery:{number}",
                each.definition_id,
                *Box.of(catalog.scenery[each.definition_id], each.x, each.y, each.rotation),
                each.rotation,
            )
            for number, each in enumerate(catalog.scenario.scenery_placements, first)
        )
        return view.MapView(
            map_def.id, self.display_text(map_def), map_def.width, map_def.height, map_def.default_terrain_id,
            map_def.terrain_overrides, map_def.topology, map_def.spawn_points, map_def.exits, catalog.tiles.zone_ids,
            zones, scenery, 0, 0, 0, 0,
        )  # fmt: skip

    def _build_option(self, entry: Building) -> view.BuildOption:
        operation = entry.operation
        return view.BuildOption(
            definition_id=entry.id,
            can_build=True,
            blocked_by=(),
            text=self.display_text(entry),
            footprint=entry.footprint,
            entrances=entry.entrances,
            allowed_rotations=entry.allowed_rotations,
            facings=tuple(_facing(entry, rotation) for rotation in entry.allowed_rotations),
            construction_cost_cents=entry.construction_cost_cents,
            construction_work=entry.construction_work,
            operating_cost_cents_per_day=entry.operating_cost_cents_per_day,
            product_ids=tuple(each.product_id for each in self._catalog.offer_defs[entry.id] if each.product_id),
            operation=str(operation.__struct_config__.tag),
            staff_requirements=operation.staff_requirements if isinstance(operation, Service) else (),
        )


class Projection:
    def __init__(self, layout: Layout, world: World, texts: Texts) -> None:
        self._catalog, self._layout, self._world, self._texts = layout.catalog, layout, world, texts
        if "static_view" not in texts.memo:
            texts.memo["static_view"] = StaticView(layout.catalog, texts)
        self._static: StaticView = texts.memo["static_view"]

    def build(self) -> view.WorldView:
        catalog, world, static = self._catalog, self._world, self._static
        content, scenario, money = catalog.content, catalog.scenario, world.finances
        queues, blockers = Queues.queued(world.guests, self._layout), build_blockers(catalog, world)
        return view.WorldView(
            tick=world.tick,
            queued_guests=len(queues.rows),
            scenario=view.ScenarioView(
                scenario.id, static.display_text(scenario), content.ticks_per_day, content.max_ticks_per_action,
                scenario.time_limit_ticks, world.tick // content.ticks_per_day,
            ),
            finances=view.FinancesView(
                money["cashCents"], money["revenueTodayCents"], money["expensesTodayCents"],
                money["revenueTotalCents"], money["expensesTotalCents"],
            ),
            map=replace(
                static.map,
                revision=world.revision,
                building_count=len(world.placements),
                guest_count=len(world.guests),
                staff_count=len(world.staff),
            ),
            catalog=static.catalog,
            build_options=tuple(
                replace(option, can_build=False, blocked_by=codes) if codes else option
                for option, codes in zip(static.build_options, blockers.values(), strict=True)
            ),
            staff_options=tuple(self._staff_options()),
            buildings=tuple(self._buildings(queues)),
            construction_sites=tuple(self._sites()),
            guests=self._guests(),
            staff=tuple(map(self._member, world.staff.values())),
            incidents=tuple(self._incidents()),
            objectives=tuple(self._objectives()),
            alerts=tuple(self._alerts()),
            policies=static.named(catalog.policies[policy_id] for policy_id in sorted(world.policies)),
            ending=self._ending(),
        )  # fmt: skip

    def _staff_options(self) -> Iterator[view.StaffOption]:
        for role_id, codes in hire_blockers(self._catalog, self._world).items():
            role = self._catalog.roles[role_id]
            costs = role.hire_cost_cents, role.wage_cents_per_day
            yield view.StaffOption(
                role_id, self._static.display_text(role), *costs, role.supported_task_kinds, not codes, codes
            )

    def _buildings(self, queues: Queues) -> Iterator[view.BuildingView]:
        world, layout, table = self._world, self._layout, self._world.buildings
        queued = tuple(f"guest:{number}" for number in world.guests.number[queues.rows].tolist())
        prices: list[dict[str, int]] = [{} for _ in world.placements]
        stocks: list[dict[str, int | None]] = [{} for _ in world.placements]
        columns = (layout.seller, world.offers.price, world.offers.stock)
        for sold, row, price, stock in zip(layout.offer_defs, *(column.tolist() for column in columns), strict=True):
            if sold.product_id is not None:
                prices[row][sold.product_id], stocks[row][sold.product_id] = price, None if stock == NONE else stock
        figures = np.array([table.status, table.cleanliness, table.wear, queues.first, queues.length]).T.tolist()
        for row, placed in enumerate(world.placements):
            status, cleanliness, wear, first, length = figures[row]
            yield view.BuildingView(
                f"building:{placed.number}", placed.definition_id, *layout.boxes[placed.number], placed.rotation,
                layout.entrances[placed.number], STATUSES[status], cleanliness, wear, length,
                queued[first : first + length], prices[row], stocks[row],
            )  # fmt: skip

    def _sites(self) -> Iterator[view.SiteView]:
        for site in self._world.sites:
            box, left = self._layout.boxes[site.number], self._world.work_left[site.number]
            yield view.SiteView(f"construction-site:{site.number}", site.definition_id, *box, site.rotation, left)

    def _guests(self) -> tuple[view.GuestView, ...]:
        guests, catalog = self._world.guests, self._catalog
        intents = [_WAITING, *_LEAVING]
        chosen = np.where(guests.intent == LEAVE, 1 + guests.going_home, 0)
        chosen = np.where(guests.intent == SEEK_SERVICE, len(intents) + guests.offer, chosen)
        intents += [
            view.IntentView("seek_service", f"building:{number}", product_id, None)
            for number, product_id in self._layout.offer_of
        ]
        ys, xs = np.divmod(guests.cell, catalog.tiles.width)
        return tuple(
            map(
                view.GuestView,
                [f"guest:{number}" for number in guests.number.tolist()],
                map(catalog.archetypes.ids.__getitem__, guests.archetype.tolist()),
                xs.tolist(),
                ys.tolist(),
                map(LIFECYCLES.__getitem__, guests.lifecycle.tolist()),
                map(intents.__getitem__, chosen.tolist()),
                guests.cash.tolist(),
                self._meters("need"),
                self._meters("condition"),
                self._meters("opinion"),
                guests.satisfaction.tolist(),
                guests.patience.tolist(),
                guests.patience_capacity.tolist(),
            )
        )

    def _meters(self, wanted: MeterKind) -> list[dict[str, int]]:
        """For each guest, the meters of one kind that it carries."""
        guests, meters = self._world.guests, self._catalog.meters
        found: list[dict[str, int]] = [{} for _ in range(len(guests))]
        for (kind, name), values, carried in zip(meters.names, guests.extra, meters.carried, strict=True):
            if kind == wanted:
                carriers = carried[guests.archetype]
                for own, value in zip(compress(found, carriers.tolist()), values[carriers].tolist(), strict=True):
                    own[name] = value
        return found

    def _member(self, member: StaffMember) -> view.StaffView:
        y, x = divmod(member.cell, self._catalog.tiles.width)
        task, post = None, None if member.building == NONE else f"building:{member.building}"
        if job := member.job:
            target = f"{job.on}:{job.target}"
            task = view.TaskView(
                f"task:{member.task}", job.type, "in_progress" if member.working else "assigned", target
            )
        return view.StaffView(
            f"staff:{member.number}", member.role_id, "working" if member.working else "to_work" if task else "idle",
            member.zone_id, post, x, y, task,
        )  # fmt: skip

    def _incidents(self) -> Iterator[view.IncidentView]:
        table, tiles = self._world.incidents, self._catalog.tiles
        columns = (table.number, table.definition, table.building, table.zone, table.cell, table.amount)
        rows = np.array([*columns, table.started_at]).T[table.unresolved()].tolist()
        for number, definition, building, zone, cell, amount, started_at in rows:
            entry = self._catalog.incidents.entries[definition]
            yield view.IncidentView(
                f"incident:{number}",
                entry.id,
                entry.severity,
                None if building == NONE else f"building:{building}",
                None if zone == NONE else tiles.zone_ids[zone],
                None if cell == NONE else tiles.position(cell),
                amount,
                started_at,
            )

    def _objectives(self) -> Iterator[view.ObjectiveView]:
        for objective_id, progress in self._world.objectives.items():
            entry = self._catalog.objectives[objective_id]
            figures = progress.state, progress.value, entry.target
            is_money = isinstance(entry.progress_metric, FinanceMetric)
            yield view.ObjectiveView(
                objective_id, self._static.display_text(entry), *figures, "cents" if is_money else None
            )

    def _alerts(self) -> Iterator[view.AlertView]:
        table, text = self._world.alerts, self._texts.get
        rows = np.array([table.number, table.type, table.source, table.definition, table.issued_at]).T[table.live()]
        for number, kind, source, definition, issued_at in rows.tolist():
            if kind == INCIDENT_ACTIVE:
                entry = self._catalog.incidents.entries[definition]
                severity = _ALERT_SEVERITY[entry.severity]
                title, message = entry.text.name_key, entry.text.description_key
                entity_id: str | None = f"incident:{source}"
            else:
                stem = f"world-graph.alert.{ALERT_TYPES[kind].replace('_', '-')}"
                title, message = f"{stem}.title", f"{stem}.message"
                severity, entity_id = ("critical", f"building:{source}") if kind == BUILDING_BROKEN else ("info", None)
            yield view.AlertView(
                f"alert:{number}", ALERT_TYPES[kind], severity, title, text(title), message, text(message), issued_at,
                entity_id,
            )  # fmt: skip

    def _ending(self) -> view.EndingView | None:
        if (end := self._world.resolution) is None:
            return None
        failure = self._catalog.failures.get(end.failure_id or "")
        return view.EndingView(
            end.resolution, view.Named(failure.id, self._static.display_text(failure)) if failure else None
        )
