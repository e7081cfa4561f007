"""Eating, resting and exercise; getting about; seeing people; moving home."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, WRONG_LOCATION, Deal, elsewhere, unless
from fateline.kinds.simulation.rules.arithmetic import bounded, clamp, ratio
from fateline.kinds.simulation.rules.catalog import NeedDeltas
from fateline.kinds.simulation.rules.content import DIMENSIONS, Availability, Housing, Npc
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import energy_recovery_rate, is_unlocked
from fateline.kinds.simulation.rules.rewards import acquaint
from fateline.kinds.simulation.rules.state import Entry, Home, swapped

_RELATIONSHIP_FIELDS = ("category", *DIMENSIONS, "knownSinceWeek", "lastInteractionWeek", "interactionCount")
_HOME_FIELDS = (
    "definitionId", "movedInWeek", "ownership", "damage", "weeklyCostCents",
    "depositPaidCents", "rentDueWeek", "overdueRentCents", "missedPayments", "evictionStage",
)  # fmt: skip


def need_deltas(life: ActorContext, action_type: str) -> NeedDeltas:
    """What eating, resting or exercise does. Rest restores more energy in some homes than in others."""
    deltas = life.catalog.need_deltas[action_type]
    if action_type != "rest" or (rate := energy_recovery_rate(life)) == 100:
        return deltas
    return tuple([(need, path, ratio(by * rate, 100) if need == "energy" else by) for need, path, by in deltas])


def recover(life: ActorContext, entry: Entry) -> Deal:
    return Deal(lambda reason: life.move_needs(need_deltas(life, entry.type), reason))


def exercise(life: ActorContext, entry: Entry) -> Deal | Rejected:
    return elsewhere(life, entry) or recover(life, entry)


def travel(life: ActorContext, entry: Entry) -> Deal | Rejected:
    actor, catalog = life.actor, life.catalog
    place = catalog.locations.get(entry.target_id or "")
    if place is None:
        return UNKNOWN
    stuck = elsewhere(life, entry) and not catalog.travel_is_free_to_start
    if stuck or place.id not in catalog.locations[actor.location_id].connections:
        return WRONG_LOCATION

    def go(reason: str) -> None:
        life.record("player.currentLocationId", place.id, actor.location_id, reason)
        actor.location_id = place.id

    return unless(is_unlocked(life, place)) or Deal(go, time=place.travel_time_units)


def socialize(life: ActorContext, entry: Entry) -> Deal | Rejected:
    npc = life.catalog.npcs.get(entry.target_id or "")
    if npc is None:
        return UNKNOWN
    return (
        elsewhere(life, entry)
        or unless(not npc.availability or any(_allows(life, rule) for rule in npc.availability))
        or meeting(life, npc)
    )


def _allows(life: ActorContext, rule: Availability) -> bool:
    now = life.world.week
    return (
        rule.location_id in (None, life.actor.location_id)
        and (rule.from_week is None or rule.from_week <= now)
        and (rule.to_week is None or now <= rule.to_week)
        and life.holds(rule.condition)
    )


def meeting(life: ActorContext, npc: Npc) -> Deal:
    def meet(reason: str) -> None:
        known, content = acquaint(life, npc), life.catalog.content
        closer = replace(
            known,
            affinity=clamp(known.affinity + content.socialize_affinity_gain),
            trust=clamp(known.trust + content.socialize_trust_gain),
            last_interaction_week=life.world.week,
            interaction_count=known.interaction_count + 1,
        )
        life.actor.relationships = swapped(life.actor.relationships, known, closer)
        life.record_fields(f"player.relationships.{npc.id}", closer, known, _RELATIONSHIP_FIELDS, reason)

    return Deal(meet)


def move_housing(life: ActorContext, entry: Entry) -> Deal | Rejected:
    housing = life.catalog.homes.get(entry.target_id or "")
    return UNKNOWN if housing is None else elsewhere(life, entry) or tenancy(life, housing)


def tenancy(life: ActorContext, housing: Housing) -> Deal | Rejected:
    actor = life.actor
    tenants = sum(other.actor.home.definition_id == housing.id for other in life.week.lives)

    def move(reason: str) -> None:
        old, actor.home = actor.home, new_home(housing, life.world.week)
        life.forget_layers()
        life.record_fields("player.housing", actor.home, old, _HOME_FIELDS, reason)

    return unless(actor.home.definition_id != housing.id and not actor.home.overdue_rent_cents) or Deal(
        move,
        life.unmet(housing.requirements)
        or unless(housing.units_available is None or tenants < housing.units_available),
        bounded(housing.upfront_cost_cents + housing.deposit_cents),
    )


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
