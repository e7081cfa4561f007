"""The stored form of a world. It names content by id and holds no map, so it can be read under any version.

Entities that come in thousands are stored as columns of equal length. A reference to an entity is its number, or -1 for
none.
"""

from collections.abc import Iterable
from itertools import compress
from typing import Annotated, Literal

import msgspec

from fateline.core.canonical import MAX_INTEGER, Json
from fateline.core.reasons import GameError
from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.content import Rotation
from fateline.kinds.world.rules.language import Counter, FinanceField, MeterKind, Ref
from fateline.kinds.world.rules.state import FailureProgress, Job, ObjectiveProgress, Resolution

SafeInt = Annotated[int, msgspec.Meta(ge=-MAX_INTEGER, le=MAX_INTEGER)]
Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_INTEGER)]
CountOrNone = Annotated[int, msgspec.Meta(ge=-1, le=MAX_INTEGER)]
# Far enough below the largest integer that no game can count past that.
Serial = Annotated[int, msgspec.Meta(ge=0, le=MAX_INTEGER // 2)]
Percent = Annotated[int, msgspec.Meta(ge=0, le=100)]
Level = Annotated[int, msgspec.Meta(ge=-limits.METER, le=limits.METER)]
Amount = Annotated[int, msgspec.Meta(ge=0, le=limits.METER)]


class StoredModel(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    """Mutable, because migration and adoption change a private copy in place."""


class Columns(StoredModel):
    number: list[Count]

    def columns(self) -> list[list[object]]:
        return [column for column in msgspec.structs.astuple(self) if isinstance(column, list)]

    def keep(self, wanted: Iterable[bool]) -> None:
        mask = list(wanted)
        for column in self.columns():
            column[:] = compress(column, mask)


class StoredGuests(Columns):
    """`meters` holds null where a guest does not carry one."""

    archetype_id: list[str]
    x: list[Count]
    y: list[Count]
    lifecycle: list[Literal["seeking", "queued"]]
    intent: list[Literal["wait", "seek_service", "leave"]]
    building: list[CountOrNone]
    product_id: list[str | None]
    wait_until: list[Count]
    queued_at: list[Count]
    going_home: list[Literal["stay_complete", "critical_need"] | None]
    cash_cents: list[SafeInt]
    age: list[Serial]
    stay: list[SafeInt]
    patience: list[Count]
    patience_capacity: list[Count]
    satisfaction: list[Percent]
    meters: dict[MeterKind, dict[str, list[Level | None]]]

    def columns(self) -> list[list[object]]:
        meters: list[Json] = [column for of_a_kind in self.meters.values() for column in of_a_kind.values()]
        return super().columns() + meters


class StoredIncidents(Columns):
    definition_id: list[str]
    building: list[CountOrNone]
    guest: list[CountOrNone]
    zone_id: list[str | None]
    x: list[CountOrNone]
    y: list[CountOrNone]
    amount: list[Amount]
    started_at: list[Count]
    expires_at: list[CountOrNone]
    resolved_at: list[CountOrNone]


class StoredAlerts(Columns):
    type: list[Literal["incident_active", "building_broken", "scenario_resolved"]]
    source: list[CountOrNone]
    issued_at: list[Count]
    dismissed_at: list[CountOrNone]
    cleared_at: list[CountOrNone]


class StoredOffer(StoredModel):
    """A null `stock` is unlimited."""

    product_id: str | None
    price_cents: Count
    stock: Count | None


class StoredPlacement(StoredModel):
    number: Count
    definition_id: str
    x: Count
    y: Count
    rotation: Rotation


class StoredSite(StoredPlacement):
    work_remaining: Count


class StoredBuilding(StoredPlacement):
    status: Literal["open", "closed", "broken"]
    cleanliness: Percent
    wear: Percent
    clock: CountOrNone
    waste: Count
    offers: list[StoredOffer]


class StoredStaffMember(StoredModel):
    number: Count
    role_id: str
    x: Count
    y: Count
    building: CountOrNone
    zone_id: str | None
    job: Job | None
    task: CountOrNone
    working: bool
    progress: Count


class Stored(StoredModel):
    """`unlocked` and `locked` are what play has changed, so that a game gets the buildings that an update adds."""

    tick: Serial
    next_number: Serial
    revision: Serial
    finances: dict[FinanceField, SafeInt]
    counters: dict[Counter, Count]
    unlocked: list[Ref]
    locked: list[Ref]
    policies: list[str]
    objectives: dict[str, ObjectiveProgress]
    failures: dict[str, FailureProgress]
    achievements: list[str]
    resolution: Resolution | None
    buildings: list[StoredBuilding]
    sites: list[StoredSite]
    staff: list[StoredStaffMember]
    guests: StoredGuests
    incidents: StoredIncidents
    alerts: StoredAlerts


def parse_stored(data: Json, code: str) -> Stored:
    """Check the types and column lengths of a stored state. Raises `GameError` with this code."""
    try:
        stored = msgspec.convert(data, Stored)
    except msgspec.ValidationError as error:
        raise GameError(code, str(error).replace("`", "")) from None
    for name, table in (("guests", stored.guests), ("incidents", stored.incidents), ("alerts", stored.alerts)):
        if any(len(column) != len(table.number) for column in table.columns()):
            raise GameError(code, f"the columns of the {name} differ in length")
    return stored
