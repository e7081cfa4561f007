"""The stored layout. It names content by id and holds no map, so that it can be read under any version.

Whatever comes in thousands is stored as columns of equal length. A bare number is an entity's, and -1 stands for none.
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
from fateline.kinds.world.rules.state import Job, Progress, Resolution, Threat

Whole = Annotated[int, msgspec.Meta(ge=-MAX_INTEGER, le=MAX_INTEGER)]
Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_INTEGER)]
CountOrNone = Annotated[int, msgspec.Meta(ge=-1, le=MAX_INTEGER)]
# Far enough below the largest integer that no game can count past that.
Serial = Annotated[int, msgspec.Meta(ge=0, le=MAX_INTEGER // 2)]
Percent = Annotated[int, msgspec.Meta(ge=0, le=100)]
Level = Annotated[int, msgspec.Meta(ge=-limits.METER, le=limits.METER)]
Amount = Annotated[int, msgspec.Meta(ge=0, le=limits.METER)]


class Record(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    """Migration and adoption change a private copy in place."""


class Columns(Record):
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
    cash_cents: list[Whole]
    age: list[Serial]
    stay: list[Whole]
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


class StoredOffer(Record):
    """A null `stock` is unlimited."""

    product_id: str | None
    price_cents: Count
    stock: Count | None


class StoredLot(Record):
    number: Count
    definition_id: str
    x: Count
    y: Count
    rotation: Rotation


class StoredSite(StoredLot):
    work_remaining: Count


class StoredBuilding(StoredLot):
    status: Literal["open", "closed", "broken"]
    cleanliness: Percent
    wear: Percent
    clock: CountOrNone
    waste: Count
    offers: list[StoredOffer]


class StoredMember(Record):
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


class Stored(Record):
    """`unlocked` and `locked` are what play has changed, so that a game gets the buildings that an update adds."""

    tick: Serial
    next_number: Serial
    revision: Serial
    finances: dict[FinanceField, Whole]
    counters: dict[Counter, Count]
    unlocked: list[Ref]
    locked: list[Ref]
    policies: list[str]
    objectives: dict[str, Progress]
    failures: dict[str, Threat]
    achievements: list[str]
    resolution: Resolution | None
    buildings: list[StoredBuilding]
    sites: list[StoredSite]
    staff: list[StoredMember]
    guests: StoredGuests
    incidents: StoredIncidents
    alerts: StoredAlerts


def shaped(data: Json, code: str) -> Stored:
    """Raises `GameError` with this code."""
    try:
        stored = msgspec.convert(data, Stored)
    except msgspec.ValidationError as error:
        raise GameError(code, str(error).replace("`", "")) from None
    for name, table in (("guests", stored.guests), ("incidents", stored.incidents), ("alerts", stored.alerts)):
        if any(len(column) != len(table.number) for column in table.columns()):
            raise GameError(code, f"the columns of the {name} differ in length")
    return stored
