"""Buying things, looking after them and selling them."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, UNMET, PricedAction, check_location, require
from fateline.kinds.simulation.rules.arithmetic import ratio, saturate
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import check_degree
from fateline.kinds.simulation.rules.modifiers import PRICES
from fateline.kinds.simulation.rules.rewards import new_possession
from fateline.kinds.simulation.rules.state import PlanEntry, Possession, replaced, without

_POSSESSION_FIELDS = Possession.__struct_encode_fields__[1:]


def _owned(ctx: ActorContext, entry: PlanEntry) -> Possession | None:
    return ctx.instance(ctx.actor.inventory, entry.target_id)


def _update(ctx: ActorContext, old: Possession, new: Possession, fields: tuple[str, ...], reason: str) -> None:
    ctx.actor.inventory = replaced(ctx.actor.inventory, old, new)
    ctx.record_fields(f"player.inventory.{old.instance_id}", new, old, fields, reason)


def resale_value(ctx: ActorContext, owned: Possession) -> int:
    item = ctx.catalog.items.get(owned.definition_id)
    return saturate(ratio(item.base_resale_value_cents * owned.condition, 100) * owned.quantity) if item else 0


def shop(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    item = ctx.catalog.items.get(entry.target_id or "")
    if item is None:
        return UNKNOWN
    price = ctx.amount(item.purchase_price_cents, PRICES)

    def buy(reason: str) -> None:
        bought = replace(new_possession(f"inv-{entry.id}", item, 1, ctx.world.week), purchase_price_cents=price)
        ctx.actor.inventory += (bought,)
        ctx.record_fields(f"player.inventory.{bought.instance_id}", bought, None, _POSSESSION_FIELDS, reason)

    return check_location(ctx, entry) or PricedAction(buy, ctx.unmet(item.requirements), price)


def maintain_item(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    owned = _owned(ctx, entry)
    if owned is None:
        return UNMET
    item = ctx.catalog.items.get(owned.definition_id)
    if item is None or not item.maintenance_rules:
        return check_location(ctx, entry) or UNMET
    rule = item.maintenance_rules[0]

    def maintain(reason: str) -> Degree:
        degree = check_degree(ctx, rule.skill_check, owned.instance_id)
        done = degree in ("critical", "success")
        serviced = replace(owned, weeks_since_maintenance=0) if done else owned
        _update(ctx, owned, serviced, ("weeksSinceMaintenance",), reason)
        if not done:
            ctx.report("maintenance_botched", "negative", itemKey=item.name_key)
        return degree

    return check_location(ctx, entry) or PricedAction(maintain, price=rule.cost_cents, time=rule.time_cost)


def repair_item(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    owned = _owned(ctx, entry)
    if owned is None:
        return UNMET
    price = saturate(ratio(owned.purchase_price_cents * (100 - owned.condition), 100) * (2 if owned.broken else 1))

    def repair(reason: str) -> None:
        _update(ctx, owned, replace(owned, condition=100, broken=False), ("condition", "broken"), reason)

    is_damaged = owned.condition < 100 or owned.broken
    return check_location(ctx, entry) or require(is_damaged) or PricedAction(repair, price=price)


def sell_item(ctx: ActorContext, entry: PlanEntry) -> PricedAction | Rejected:
    owned = _owned(ctx, entry)
    if owned is None:
        return UNMET

    def sell(reason: str) -> None:
        ctx.add_cash(resale_value(ctx, owned), reason)
        ctx.actor.inventory = without(ctx.actor.inventory, owned)
        ctx.record_removal(f"player.inventory.{owned.instance_id}", reason)

    return check_location(ctx, entry) or PricedAction(sell)
