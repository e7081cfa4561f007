"""Buying things, looking after them and selling them."""

from msgspec.structs import replace

from fateline.core.kind import Rejected
from fateline.kinds.simulation.rules.actions.pricing import UNKNOWN, UNMET, Deal, elsewhere, unless
from fateline.kinds.simulation.rules.arithmetic import bounded, ratio
from fateline.kinds.simulation.rules.content import Degree
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import check_degree
from fateline.kinds.simulation.rules.modifiers import PRICES
from fateline.kinds.simulation.rules.rewards import new_possession
from fateline.kinds.simulation.rules.state import Entry, Possession, swapped, without

_POSSESSION_FIELDS = Possession.__struct_encode_fields__[1:]


def _owned(life: ActorContext, entry: Entry) -> Possession | None:
    return life.instance(life.actor.inventory, entry.target_id)


def _update(life: ActorContext, old: Possession, new: Possession, fields: tuple[str, ...], reason: str) -> None:
    life.actor.inventory = swapped(life.actor.inventory, old, new)
    life.record_fields(f"player.inventory.{old.instance_id}", new, old, fields, reason)


def resale_value(life: ActorContext, owned: Possession) -> int:
    item = life.catalog.items.get(owned.definition_id)
    return bounded(ratio(item.base_resale_value_cents * owned.condition, 100) * owned.quantity) if item else 0


def shop(life: ActorContext, entry: Entry) -> Deal | Rejected:
    item = life.catalog.items.get(entry.target_id or "")
    if item is None:
        return UNKNOWN
    price = life.amount(item.purchase_price_cents, PRICES)

    def buy(reason: str) -> None:
        bought = replace(new_possession(f"inv-{entry.id}", item, 1, life.world.week), purchase_price_cents=price)
        life.actor.inventory += (bought,)
        life.record_fields(f"player.inventory.{bought.instance_id}", bought, None, _POSSESSION_FIELDS, reason)

    return elsewhere(life, entry) or Deal(buy, life.unmet(item.requirements), price)


def maintain_item(life: ActorContext, entry: Entry) -> Deal | Rejected:
    owned = _owned(life, entry)
    if owned is None:
        return UNMET
    item = life.catalog.items.get(owned.definition_id)
    if item is None or not item.maintenance_rules:
        return elsewhere(life, entry) or UNMET
    rule = item.maintenance_rules[0]

    def maintain(reason: str) -> Degree:
        degree = check_degree(life, rule.skill_check, owned.instance_id)
        done = degree in ("critical", "success")
        serviced = replace(owned, weeks_since_maintenance=0) if done else owned
        _update(life, owned, serviced, ("weeksSinceMaintenance",), reason)
        if not done:
            life.tell("maintenance_botched", "negative", itemKey=item.name_key)
        return degree

    return elsewhere(life, entry) or Deal(maintain, price=rule.cost_cents, time=rule.time_cost)


def repair_item(life: ActorContext, entry: Entry) -> Deal | Rejected:
    owned = _owned(life, entry)
    if owned is None:
        return UNMET
    price = bounded(ratio(owned.purchase_price_cents * (100 - owned.condition), 100) * (2 if owned.broken else 1))

    def repair(reason: str) -> None:
        _update(life, owned, replace(owned, condition=100, broken=False), ("condition", "broken"), reason)

    return elsewhere(life, entry) or unless(owned.condition < 100 or owned.broken) or Deal(repair, price=price)


def sell_item(life: ActorContext, entry: Entry) -> Deal | Rejected:
    owned = _owned(life, entry)
    if owned is None:
        return UNMET

    def sell(reason: str) -> None:
        life.add_cash(resale_value(life, owned), reason)
        life.actor.inventory = without(life.actor.inventory, owned)
        life.record_removal(f"player.inventory.{owned.instance_id}", reason)

    return elsewhere(life, entry) or Deal(sell)
