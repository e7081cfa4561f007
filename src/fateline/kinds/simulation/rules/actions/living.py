"""Eating, resting and exercise; getting about; seeing people; moving home."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import (
    UNKNOWN,
    UNMET,
    WRONG_LOCATION,
    PricedAction,
    check_location,
    require,
)
from fateline.kinds.simulation.rules.arithmetic import clamp, ratio, saturate
from fateline.kinds.simulation.rules.catalog import NeedDeltas
from fateline.kinds.simulation.rules.content import DIMENSIONS, Availability, Housing, Npc
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import energy_recovery_rate, is_unlocked
from fateline.kinds.simulation.rules.rewards import relationship_with
from fateline.kinds.simulation.rules.state import Home, PlanEntry, replaced

_RELATIONSHIP_FIELDS = ("category", *DIMENSIONS, "knownSinceWeek", "lastInteractionWeek", "interactionCount")
_HOME_FIELDS = (
    "definitionId", "movedInWeek", "ownership", "damage", "weeklyCostCents",
    "depositPaidCents", "rentDueWeek", "overdueRentCents", "missedPayments", "evictionStage",
)  # fmt: skip


def need_deltas(ctx: ActorContext, action_type: str) -> NeedDeltas:
    """What eating, resting or exercise does. Rest restores more energy in some homes than in others."""
    deltas = ctx.catalog.need_deltas[action_type]
    if action_type != "rest" or (rate := energy_recovery_rate(ctx)) == 100:
        return deltas
    return tuple([(need, path, ratio(by * rate, 100) if need == "energy" else by) for need, path, by in deltas])


def recover(ctx: ActorContext, entry: PlanEntry) -> PricedAction:
    return PricedAction(lambda reason: ctx.move_needs(need_deltas(ctx, entry.type), reason))


def exercise(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    return check_location(ctx, entry) or recover(ctx, entry)


def travel(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    actor, catalog = ctx.actor, ctx.catalog
    place = catalog.locations.get(entry.target_id or "")
    if place is None:
        return UNKNOWN
    stuck = check_location(ctx, entry) and not catalog.travel_is_free_to_start
    if stuck or place.id not in catalog.locations[actor.location_id].connections:
        return WRONG_LOCATION

    def go(reason: str) -> None:
        ctx.record("player.currentLocationId", place.id, actor.location_id, reason)
        actor.location_id = place.id

    return require(is_unlocked(ctx, place)) or PricedAction(go, time=place.travel_time_units)


def socialize(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    npc = ctx.catalog.npcs.get(entry.target_id or "")
    if npc is None:
        return UNKNOWN
    return (
        check_location(ctx, entry)
        or require(not npc.availability or any(_allows(ctx, rule) for rule in npc.availability))
        or price_meeting(ctx, npc)
    )


def _allows(ctx: ActorContext, rule: Availability) -> bool:
    now = ctx.world.week
    return (
        rule.location_id in (None, ctx.actor.location_id)
        and (rule.from_week is None or rule.from_week <= now)
        and (rule.to_week is None or now <= rule.to_week)
        and ctx.holds(rule.condition)
    )


def price_meeting(ctx: ActorContext, npc: Npc) -> PricedAction:
    def meet(reason: str) -> None:
        known, content = relationship_with(ctx, npc), ctx.catalog.content
        closer = replace(
            known,
            affinity=clamp(known.affinity + content.socialize_affinity_gain),
            trust=clamp(known.trust + content.socialize_trust_gain),
            last_interaction_week=ctx.world.week,
            interaction_count=known.interaction_count + 1,
        )
        ctx.actor.relationships = replaced(ctx.actor.relationships, known, closer)
        ctx.record_fields(f"player.relationships.{npc.id}", closer, known, _RELATIONSHIP_FIELDS, reason)

    return PricedAction(meet)


def move_housing(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    housing = ctx.catalog.housing.get(entry.target_id or "")
    return UNKNOWN if housing is None else check_location(ctx, entry) or price_move(ctx, housing)


def price_move(ctx: ActorContext, housing: Housing) -> PricedAction | Rejected:
    actor = ctx.actor
    tenants = sum(other.actor.home.definition_id == housing.id for other in ctx.week.contexts)

    def move(reason: str) -> None:
        old, actor.home = actor.home, new_home(housing, ctx.world.week)
        ctx.invalidate_layers()
        ctx.record_fields("player.housing", actor.home, old, _HOME_FIELDS, reason)

    if actor.home.definition_id == housing.id or actor.home.overdue_rent_cents:
        return UNMET
    has_room = housing.units_available is None or tenants < housing.units_available
    price = saturate(housing.upfront_cost_cents + housing.deposit_cents)
    return PricedAction(move, ctx.unmet(housing.requirements) or require(has_room), price)


def new_home(housing: Housing, week: int) -> Home:
    return Home(
        definition_id=housing.id,
        moved_in_week=week,
        ownership="renting",
        damage=0,
        weekly_cost_cents=housing.weekly_cost_cents,
        utilities_cents=housing.utilities_cents,
        transport_cents=housing.transport_cents,
        deposit_paid_cents=housing.deposit_cents,
        rent_due_week=week,
        overdue_rent_cents=0,
        missed_payments=0,
        eviction_stage="none",
        landlord_npc_id=housing.landlord_npc_id,
    )
