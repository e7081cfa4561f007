"""The state of one game. An action copies it once and changes the copy; a state that was handed out never changes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from fateline.core.decoding import Model
from fateline.kinds.world.rules.content import TaskType
from fateline.kinds.world.rules.language import Counter, FinanceField, ObjectiveState, Ref
from fateline.kinds.world.rules.layout import Layout, LayoutCache, PlacedBuilding
from fateline.kinds.world.rules.tables import NONE, Ints, Mask, Table

# A column stores one of these names as its position in one of these tuples.
LIFECYCLES = ("arriving", "seeking", "queued", "served", "departed", "removed")
ARRIVING, SEEKING, QUEUED, SERVED, DEPARTED, REMOVED = range(6)
INTENTS = ("wait", "seek_service", "leave")
WAIT, SEEK_SERVICE, LEAVE = range(3)
HOME_REASONS = (None, "stay_complete", "critical_need")
STAYING, STAY_COMPLETE, CRITICAL_NEED = range(3)
STATUSES = ("open", "closed", "broken")
OPEN, CLOSED, BROKEN = range(3)
ALERT_TYPES = ("incident_active", "building_broken", "scenario_resolved")
INCIDENT_ACTIVE, BUILDING_BROKEN, SCENARIO_RESOLVED = range(3)


class Guests(Table):
    """The table's extra columns are the meters."""

    archetype: Ints
    cell: Ints
    lifecycle: Ints
    intent: Ints
    offer: Ints  # a row of Offers while seeking a service or queued, else NONE
    wait_until: Ints
    queued_at: Ints  # a queue is ordered by this tick, then by number
    going_home: Ints
    cash: Ints
    age: Ints
    stay: Ints
    patience: Ints
    patience_capacity: Ints
    satisfaction: Ints

    def in_queue(self) -> Mask:
        mask: Mask = (self.lifecycle == QUEUED) | (self.lifecycle == SERVED)
        return mask

    def release(self, rows: Ints | Mask, tick: int) -> None:
        """Take guests out of their queues and clear their goals, so that they choose again in this tick."""
        self.lifecycle[rows] = SEEKING
        self.intent[rows] = WAIT
        self.offer[rows] = NONE
        self.wait_until[rows] = tick


class Buildings(Table):
    """One row for each of `World.placements`."""

    status: Ints
    cleanliness: Ints
    wear: Ints
    clock: Ints  # the tick at which service began for the first guest in the queue, or NONE
    waste: Ints  # the litter that a bin has taken today
    pending_cleanliness: Ints  # deltas waiting for system 14; zero between ticks
    pending_wear: Ints


class Offers(Table):
    """One row for each product of each building. `number` is the building's; its rows follow `Catalog.offer_defs`."""

    price: Ints
    stock: Ints  # NONE is unlimited


class Incidents(Table):
    definition: Ints
    building: Ints  # `building` and `guest` hold entity numbers; these four and the last two may be NONE
    guest: Ints
    zone: Ints
    cell: Ints
    amount: Ints
    started_at: Ints
    expires_at: Ints
    resolved_at: Ints

    def unresolved(self) -> Mask:
        mask: Mask = self.resolved_at == NONE
        return mask


class Alerts(Table):
    type: Ints
    source: Ints  # the number of the incident or building, or NONE
    definition: Ints  # of the incident, or NONE
    issued_at: Ints
    dismissed_at: Ints
    cleared_at: Ints

    def live(self) -> Mask:
        mask: Mask = (self.dismissed_at == NONE) & (self.cleared_at == NONE)
        return mask


class Job(Model, frozen=True):
    """A piece of work for one of the staff. `detail` is the product to restock or the role to fill."""

    type: TaskType
    on: Literal["building", "construction-site", "incident"]
    target: int
    detail: str = ""
    slot: int = 0


class StaffMember(msgspec.Struct):
    """`task` is the entity number given to the job held, and `working` is whether the member has reached it."""

    number: int
    role_id: str
    cell: int
    building: int = NONE
    zone_id: str | None = None
    job: Job | None = None
    task: int = NONE
    working: bool = False
    progress: int = 0

    def drop_task(self) -> None:
        self.job, self.task, self.working, self.progress = None, NONE, False, 0


class ObjectiveProgress(Model, frozen=True):
    """`since` is the tick from which the objective's condition has held without a break."""

    state: ObjectiveState
    value: int
    since: int | None


class FailureProgress(Model, frozen=True):
    """`since` is the tick from which the failure's condition has held without a break."""

    triggered: bool
    since: int | None


class Resolution(Model, frozen=True):
    resolution: Literal["objectives_met", "failed"]
    objectives_met: tuple[str, ...]
    failure_id: str | None


@dataclass
class World:
    """Dicts of entities and definitions are kept in ascending order of their keys."""

    finances: dict[FinanceField, int]
    counters: dict[Counter, int]
    unlocked: frozenset[Ref]
    policies: frozenset[str]
    objectives: dict[str, ObjectiveProgress]
    failures: dict[str, FailureProgress]
    guests: Guests
    tick: int = 0
    next_number: int = 0
    revision: int = 0
    placements: tuple[PlacedBuilding, ...] = ()
    sites: tuple[PlacedBuilding, ...] = ()
    work_left: dict[int, int] = field(default_factory=dict)
    buildings: Buildings = field(default_factory=Buildings.empty)
    offers: Offers = field(default_factory=Offers.empty)
    staff: dict[int, StaffMember] = field(default_factory=dict)
    incidents: Incidents = field(default_factory=Incidents.empty)
    alerts: Alerts = field(default_factory=Alerts.empty)
    achievements: tuple[str, ...] = ()
    resolution: Resolution | None = None
    # Derived from the placements and sites, and kept here so that no cache can evict a live game's routes.
    layout: Layout | None = field(default=None, compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"layout": None}

    def copy(self) -> World:
        return replace(
            self,
            finances=self.finances.copy(),
            counters=self.counters.copy(),
            objectives=self.objectives.copy(),
            failures=self.failures.copy(),
            guests=self.guests.copy(),
            work_left=self.work_left.copy(),
            buildings=self.buildings.copy(),
            offers=self.offers.copy(),
            staff={number: msgspec.structs.replace(member) for number, member in self.staff.items()},
            incidents=self.incidents.copy(),
            alerts=self.alerts.copy(),
        )

    def find_layout(self, cache: LayoutCache) -> Layout:
        return self.layout or cache(self.placements, self.sites)

    def take_numbers(self, how_many: int = 1) -> int:
        """Reserve entity numbers and return the first."""
        self.next_number += how_many
        return self.next_number - how_many


def number_in(entity_id: str, prefix: str) -> int:
    """The number of an id such as `building:4`, or NONE if it is not spelled exactly so."""
    digits = entity_id.removeprefix(f"{prefix}:")
    number = int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= 16 else NONE
    return number if entity_id == f"{prefix}:{number}" else NONE
