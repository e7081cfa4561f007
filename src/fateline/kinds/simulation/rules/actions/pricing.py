"""What a resolver returns. Every action is priced and checked first, and only then performed."""

from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.state import PlanEntry

UNKNOWN = Rejected("unknown_action")
NOT_AVAILABLE = Rejected("action_not_available")
UNMET = Rejected("requirement_unmet")
WRONG_LOCATION = Rejected("wrong_location")
NO_FUNDS = Rejected("insufficient_funds")
NO_TIME = Rejected("insufficient_time")


class PricedAction(Struct):
    """An action with its costs. Creating one changes nothing; calling `effect` does, and cannot fail.

    `effect` takes the audit reason, and returns a degree if it rolled for one. A `price` of None means that cash is not
    checked, and a `time` of None that the type's tuned time applies. `refusal` is a failed check that still lets the
    action be listed with its costs.
    """

    effect: Callable[[str], Degree | None]
    refusal: Rejected | None = None
    price: int | None = None
    time: int | None = None


Resolver: TypeAlias = Callable[[ActorContext, PlanEntry], PricedAction | Rejected]


def check_location(ctx: ActorContext, entry: PlanEntry) -> Rejected | None:
    """A refusal if the actor's location does not allow this type of action."""
    return None if entry.type in ctx.catalog.allowed_at[ctx.actor.location_id] else WRONG_LOCATION


def require(holds: object) -> Rejected | None:
    return None if holds else UNMET
