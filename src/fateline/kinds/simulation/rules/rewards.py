"""Rewards: the lasting changes that courses, projects, goals, offers and events make."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from fateline.kinds.simulation.rules.arithmetic import clamp, saturate
from fateline.kinds.simulation.rules.content import Effect, Item, Modifier, Npc, Opportunity, Reward, SourceKind
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.modifiers import expiry, stat_of
from fateline.kinds.simulation.rules.state import Credential, Offer, Possession, Relationship, replaced, without
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS, Level

GRANTED = "reward_granted"
_STAT_GROUPS = {"skill": "skills", "attribute": "attributes", "reputation": "reputation"}
_PREFIXES = {
    "item": "player.inventory.",
    "relationship": "player.relationships.",
    "flag": "player.flags.",
    "counter": "player.counters.",
}
WORLD_FLAGS = "world.flags."


class RewardSource(NamedTuple):
    """The definition that grants something. `skill_reason` is the audit reason for a skill it teaches."""

    id: str
    kind: SourceKind
    description_key: str
    skill_reason: str = GRANTED


def key_of(reward: Reward) -> str:
    """The reward's target as a bare key."""
    return (reward.target or "").removeprefix(_PREFIXES.get(reward.type, ""))


def stat_target(reward: Reward) -> tuple[str, str]:
    """The group and key of the stat that a reward raises. A full path may name any group, needs included."""
    return stat_of(reward.target or "") or (_STAT_GROUPS[reward.type], reward.target or "")


def modifier_data(reward: Reward) -> dict[str, Any]:
    """A `modifier` reward as the data of a `Modifier`."""
    target = reward.target or ""
    group = "needs" if target in NEEDS else "attributes" if target in ATTRIBUTES else None
    given: dict[str, Any] = {
        name: reward.parameters[name]
        for name in ("operation", "durationWeeks", "priority")
        if name in reward.parameters
    }
    return {
        "operation": "add",
        **given,
        "target": f"player.{group}.{target}" if group else target,
        "value": reward.value,
    }


def grant(ctx: ActorContext, rewards: Sequence[Reward], source: RewardSource, beside: Effect | None = None) -> None:
    """Apply rewards in order. `beside` is an effect of the same outcome, which their modifiers must not replace."""
    modifiers = []
    for reward in rewards:
        if reward.type == "modifier":
            modifiers.append(msgspec.convert(modifier_data(reward), Modifier))
        else:
            _GRANTS[reward.type](ctx, reward, source)
    if modifiers:
        # One effect for them all: as separate `refresh` effects of one source, each would replace the last.
        effect = timed_effect(ctx, "reward", source, tuple(modifiers))
        ctx.add_effect(effect, beside)
        ctx.record(f"player.activeEffects.{effect.id}", True, None, GRANTED, False)


def timed_effect(ctx: ActorContext, prefix: str, source: RewardSource, modifiers: tuple[Modifier, ...]) -> Effect:
    now = ctx.world.week
    last_week = expiry(modifiers, now)
    return Effect(
        id=f"{prefix}:{source.id}:{now}",
        source_id=source.id,
        source_kind=source.kind,
        modifiers=modifiers,
        applied_week=now,
        expires_at_week=last_week and saturate(last_week),
        stacking="refresh",
        description_key=source.description_key,
        visible=True,
    )


def new_possession(instance_id: str, item: Item, quantity: int, week: int) -> Possession:
    return Possession(instance_id, item.id, quantity, week, item.purchase_price_cents, 100, 0, False)


def general_credential(source_id: str, level: Level, week: int) -> Credential:
    """A credential that no course awarded."""
    return Credential(f"{source_id}-{level}-{week}", "", week, level, f"simulation.credential.{level}")


def relationship_with(ctx: ActorContext, npc: Npc) -> Relationship:
    """The actor's relationship with a character, which the first meeting creates."""
    for known in ctx.actor.relationships:
        if known.npc_id == npc.id:
            return known
    first = npc.initial_relationship
    met = Relationship(
        npc.id, "personal", first.affinity, first.trust, first.respect, first.resentment, ctx.world.week, 0
    )
    ctx.actor.relationships += (met,)
    return met


def make_offer(ctx: ActorContext, opportunity: Opportunity, reason: str) -> None:
    """Offer an opportunity, unless it is already on offer."""
    world = ctx.world
    if all(offer.definition_id != opportunity.id for offer in world.offers):
        last_week = saturate(world.week + max(1, opportunity.duration_weeks))
        offer = Offer(f"{opportunity.id}-{world.week}", opportunity.id, world.week, last_week)
        world.offers += (offer,)
        ctx.record(f"world.activeOpportunities.{offer.id}", opportunity.target_id, None, reason)
        ctx.report("offered", "positive", offerKey=opportunity.name_key)


def _stat(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    group, key = stat_target(reward)
    base = getattr(ctx.actor, group).get(key, 0)
    if reward.type == "skill" and key == reward.target:
        ctx.set_stat(group, key, max(base, reward.value), source.skill_reason)
    else:
        ctx.set_stat(group, key, base + reward.value, GRANTED)


def _money(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    if reward.value:
        ctx.add_cash(reward.value, GRANTED)


def _item(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    item, quantity = ctx.catalog.items[key_of(reward)], _amount(reward)
    if quantity > 0:
        week = ctx.week
        owned = new_possession(f"reward-{week.seq}-{week.items_created}", item, quantity, ctx.world.week)
        week.items_created += 1
        ctx.actor.inventory += (owned,)
        ctx.record(f"player.inventory.{owned.instance_id}.quantity", quantity, None, GRANTED)
        ctx.report("item_gained", "positive", itemKey=item.name_key)
    else:
        _take_items(ctx, item, -quantity)


def _take_items(ctx: ActorContext, item: Item, wanted: int) -> None:
    actor = ctx.actor
    for owned in actor.inventory:
        if wanted and owned.definition_id == item.id:
            left = max(0, owned.quantity - wanted)
            wanted -= owned.quantity - left
            stock = actor.inventory
            actor.inventory = replaced(stock, owned, replace(owned, quantity=left)) if left else without(stock, owned)
            ctx.record(f"player.inventory.{owned.instance_id}.quantity", left, owned.quantity, GRANTED)
            ctx.report("item_lost", "negative", itemKey=item.name_key)


def _relationship(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    known = relationship_with(ctx, ctx.catalog.npcs[key_of(reward)])
    dimension = reward.parameters.get("dimension", "affinity")
    moved = replace(known, **{dimension: clamp(getattr(known, dimension) + reward.value)})
    if moved != known:
        ctx.actor.relationships = replaced(ctx.actor.relationships, known, moved)
        ctx.record_fields(f"player.relationships.{known.npc_id}", moved, known, (dimension,), GRANTED)


def _credential(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    if reward.value != "none":
        credential = general_credential(source.id, reward.value, ctx.world.week)
        ctx.actor.credentials += (credential,)
        ctx.record(f"player.education.credentials.{credential.id}.level", credential.level, None, GRANTED)


def _flag(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    name, value = key_of(reward), True if reward.value is None else reward.value
    if name.startswith(WORLD_FLAGS):
        world, key = ctx.world, name.removeprefix(WORLD_FLAGS)
        ctx.record(name, value, world.flags.get(key), GRANTED, False)
        world.flags = world.flags | {key: value}
    else:
        ctx.set_flag(name, value, GRANTED)


def _counter(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    name, counters = key_of(reward), ctx.actor.counters
    before = counters.get(name, 0)
    ctx.add_to_counter(name, _amount(reward))
    ctx.record(f"player.counters.{name}", counters[name], before, GRANTED, False)


def _unlock(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    ctx.set_flag(f"unlocked:{reward.target}", True, GRANTED)


def _opportunity(ctx: ActorContext, reward: Reward, source: RewardSource) -> None:
    make_offer(ctx, ctx.catalog.opportunities[key_of(reward)], GRANTED)


def _amount(reward: Reward) -> int:
    return 1 if reward.value is None else int(reward.value)


_GRANTS: Mapping[str, Callable[[ActorContext, Reward, RewardSource], None]] = {
    "skill": _stat,
    "attribute": _stat,
    "reputation": _stat,
    "money": _money,
    "item": _item,
    "relationship": _relationship,
    "credential": _credential,
    "flag": _flag,
    "counter": _counter,
    "unlock_location": _unlock,
    "unlock_course": _unlock,
    "opportunity": _opportunity,
}
