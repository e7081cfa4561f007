"""What every action type has in common: it is priced and checked first, and only then carried out."""

from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.state import Entry

UNKNOWN = Rejected("unknown_action")
NOT_AVAILABLE = Rejected("action_not_available")
UNMET = Rejected("requirement_unmet")
WRONG_LOCATION = Rejected("wrong_location")
NO_FUNDS = Rejected("insufficient_funds")
NO_TIME = Rejected("insufficient_time")


class Deal(Struct):
    """An action on offer. Making one changes nothing; `effect` does, and cannot fail.

    `effect` takes the audit reason, and returns a degree if it rolled for one. A `price` of None means that cash
    is not checked, and a `time` of None that the type's tuned time applies. `refusal` is the first failed check,
    for one that leaves the costs worth knowing.
    """

    effect: Callable[[str], Degree | None]
    refusal: Rejected | None = None
    price: int | None = None
    time: int | None = None


Resolver: TypeAlias = Callable[[ActorContext, Entry], Deal | Rejected]


def elsewhere(life: ActorContext, entry: Entry) -> Rejected | None:
    """A refusal unless the actor's location allows this type of action."""
    return None if entry.type in life.catalog.allowed_at[life.actor.location_id] else WRONG_LOCATION


def unless(holds: object) -> Rejected | None:
    return None if holds else UNMET
