"""The weekly decay of possessions, needs, skills, relationships and memories."""

from msgspec.structs import replace

from fateline.kinds.simulation.rules.arithmetic import clamp, ratio
from fateline.kinds.simulation.rules.content import DIMENSIONS, Effect, Item
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.document import RelationshipDrift
from fateline.kinds.simulation.rules.formulas import running_costs
from fateline.kinds.simulation.rules.state import Possession, Relationship

_ITEM_EFFECT = "item:"


def inventory(ctx: ActorContext) -> None:
    actor = ctx.actor
    if not (actor.inventory or actor.effects):
        return
    actor.inventory = tuple([_aged(ctx, owned) for owned in actor.inventory])
    _rebuild_item_effects(ctx)
    ctx.item_costs = running_costs(ctx)
    if ctx.item_costs:
        ctx.add_cash(-ctx.item_costs, "item_cost_charged")


def _aged(ctx: ActorContext, owned: Possession) -> Possession:
    item = ctx.catalog.items.get(owned.definition_id)
    weeks, condition, broken = owned.weeks_since_maintenance + 1, owned.condition, owned.broken
    if item and item.maintenance_rules and weeks >= (rule := item.maintenance_rules[0]).interval_weeks:
        path = f"player.inventory.{owned.instance_id}"
        condition = clamp(condition - ratio(rule.condition_loss_if_skipped * 100, item.durability))
        if condition != owned.condition:
            ctx.record(f"{path}.condition", condition, owned.condition, "item_condition_decayed")
            if condition == 0:
                ctx.report("item_worn_out", "negative", itemKey=item.name_key)
        risk = 0 if condition or broken else rule.breakage_chance_at_zero_condition
        if ctx.chance(risk, "breakage", owned.instance_id):
            broken = True
            ctx.record(f"{path}.broken", True, False, "item_broken")
            ctx.report("item_broken", "negative", itemKey=item.name_key)
    return replace(owned, weeks_since_maintenance=weeks, condition=condition, broken=broken)


def is_item_effect(effect: Effect) -> bool:
    """Whether `inventory` made this effect. Content may give its own effects any id and source."""
    return effect.source_kind == "item" and effect.id == _ITEM_EFFECT + effect.source_id


def _rebuild_item_effects(ctx: ActorContext) -> None:
    effects = ctx.actor.effects
    old = {effect.id: effect for effect in effects if is_item_effect(effect)}
    rebuilt = [effect for effect in effects if not is_item_effect(effect)]
    for owned, item in ctx.working_items():
        if item.effects:
            rebuilt.append(_item_effect(ctx, owned, item, old.get(_ITEM_EFFECT + owned.instance_id)))
    if tuple(rebuilt) != effects:
        ctx.actor.effects = tuple(rebuilt)
        ctx.invalidate_layers()


def _item_effect(ctx: ActorContext, owned: Possession, item: Item, old: Effect | None) -> Effect:
    return Effect(
        id=_ITEM_EFFECT + owned.instance_id,
        source_id=owned.instance_id,
        source_kind="item",
        modifiers=item.effects,
        applied_week=old.applied_week if old else ctx.world.week,
        stacking=item.stacking,
        description_key=item.description_key,
        visible=True,
    )


def needs(ctx: ActorContext) -> None:
    ctx.move_needs(ctx.catalog.need_drift, "need_drift")
    for skill in ctx.catalog.decaying_skills:
        if (level := ctx.actor.skills.get(skill.id)) is not None:
            ctx.set_stat("skills", skill.id, level - skill.decay_per_week, "skill_decayed")


def relationships(week: WeekContext) -> None:
    for rule in week.catalog.content.relationship_drift:
        for ctx in week.contexts:
            ctx.actor.relationships = tuple([_drifted(ctx, known, rule) for known in ctx.actor.relationships])
    world = week.world
    for index, npc in enumerate(world.npcs):
        if npc.memories:
            kept = tuple(m for m in npc.memories if m.expires_at_week is None or m.expires_at_week >= world.week)
            if len(kept) < len(npc.memories):
                world.npcs = (*world.npcs[:index], replace(npc, memories=kept), *world.npcs[index + 1 :])


def _drifted(ctx: ActorContext, known: Relationship, rule: RelationshipDrift) -> Relationship:
    if rule.categories and known.category not in rule.categories:
        return known
    deltas = (rule.affinity_delta, rule.trust_delta, rule.respect_delta, rule.resentment_delta)
    moved = {}
    for dimension, delta in zip(DIMENSIONS, deltas, strict=True):
        if delta and (value := clamp(getattr(known, dimension) + delta)) != getattr(known, dimension):
            moved[dimension] = value
    after = replace(known, **moved)
    ctx.record_fields(f"player.relationships.{known.npc_id}", after, known, moved, "relationship_drift")
    return after
