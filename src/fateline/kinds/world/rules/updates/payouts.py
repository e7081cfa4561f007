"""What the start, the schedule and the objectives give or take once, and on which side of a game each lies."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from fateline.core.findings import quoted
from fateline.core.payouts import Side, check_payouts
from fateline.core.renames import Renames
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.saving.records import Stored
from fateline.kinds.world.rules.updates.ground import A_WHILE
from fateline.kinds.world.rules.updates.timeline import AMOUNTS, purpose_of, switched_by


class Payout(NamedTuple):
    """The effects of one purpose, which is known as a `Due` is."""

    shape: str
    ids: tuple[tuple[str, str], ...]
    amounts: dict[Side, list[int]]


def payouts_of(catalog: Catalog, stored: Stored, met_at_start: Collection[str]) -> tuple[Payout, ...]:
    found: dict[object, Payout] = {}
    for effect, side in _effects(catalog, stored, met_at_start):
        if switched_by(effect) is None:
            purpose = purpose_of(effect, is_exact=False)
            amount = next((getattr(effect, field) for field in AMOUNTS if hasattr(effect, field)), 1)
            found.setdefault(purpose, Payout(*purpose, {})).amounts.setdefault(side, []).append(amount)
    return tuple(found.values())


def check_unmoved(
    old: Iterable[Payout], catalog: Catalog, stored: Stored, met_at_start: Collection[str], renames: Renames
) -> None:
    """Raises `Pinned`."""
    before: dict[object, dict[Side, list[int]]] = {}
    for each in old:
        purpose = each.shape, tuple((domain, renames(domain, name)) for domain, name in each.ids)
        for side, amounts in each.amounts.items():
            before.setdefault(purpose, {}).setdefault(side, []).extend(amounts)
    now: dict[object, dict[Side, list[int]]] = {
        (each.shape, each.ids): each.amounts for each in payouts_of(catalog, stored, met_at_start)
    }

    def describe(purpose: object) -> str:
        effects = (effect for effect, _ in _effects(catalog, stored, met_at_start))
        return quoted(next(_subject(each) for each in effects if purpose_of(each, is_exact=False) == purpose))

    check_payouts(before, now, describe, A_WHILE)


def _effects(catalog: Catalog, stored: Stored, met_at_start: Collection[str]) -> Iterator[tuple[lang.Effect, Side]]:
    yield lang.FinanceDelta("cashCents", catalog.scenario.starting_cash_cents), "paid"
    for change in catalog.scenario.scheduled_changes:
        for effect in change.effects:
            yield effect, "paid" if change.due_tick < stored.tick else "ahead"
    for name, progress in stored.objectives.items():
        for effect in catalog.objectives[name].on_completed:
            yield effect, "ahead" if progress.state != "met" else "missed" if name in met_at_start else "paid"


def _subject(effect: lang.Effect) -> str:
    fields = ("counter", "objective_id", "incident_definition_id", "definition_id", "meter")
    return next((getattr(effect, field) for field in fields if hasattr(effect, field)), "cash")
