"""What a scenario does once: its schedule, and the effects of its objectives. A game keeps no record of them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from fateline.core.canonical import Json, hash_of
from fateline.core.renames import Renames
from fateline.kinds.world.rules import language as lang
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.saving.records import Stored

AMOUNTS = ("cents", "amount", "delta")
_DOMAIN_OF_FIELD = {
    "objectiveId": "objective",
    "policyId": "policy",
    "incidentDefinitionId": "incident",
    "archetypeId": "guest_archetype",
    "buildingDefinitionId": "building",
    "zoneId": "zone",
}
_DOMAIN_OF_METER = {"condition": "guest_condition"}

Setting = tuple[bool, int | None, bool]
"""Whether a switch was set on, at which tick, and whether that is sure. The start is tick -1, and an objective None."""


class Switch(NamedTuple):
    """Something that is unlocked or not, or a policy that is in force or not."""

    is_policy: bool
    ref: lang.Ref

    def renamed(self, renames: Renames) -> "Switch":
        return Switch(self.is_policy, lang.Ref(self.ref.kind, renames(self.ref.kind, self.ref.id) or self.ref.id))


class Due(NamedTuple):
    """How often the schedule has had an effect, how often it will, and the `tick` at which it next does.

    An effect is known by its `ids` and by a digest of its `shape`: once with its amounts, and once without.
    """

    shape: str
    ids: tuple[tuple[str, str], ...]
    past: int
    ahead: int
    tick: int


class PastEffect(NamedTuple):
    """`tick` is None for an objective's, and it `is_sure` unless a condition may have stopped it."""

    effect: lang.Effect
    tick: int | None
    is_sure: bool


def switched_by(effect: lang.Effect) -> tuple[Switch, bool] | None:
    if isinstance(effect, lang.SetPolicy):
        return Switch(True, lang.Ref("policy", effect.policy_id)), effect.active
    if isinstance(effect, lang.Unlock | lang.Lock):
        return Switch(False, effect.content), isinstance(effect, lang.Unlock)
    return None


def switches_on(catalog: Catalog, stored: Stored) -> set[Switch]:
    unlocked = frozenset(catalog.scenario.unlocked_content).union(stored.unlocked).difference(stored.locked)
    return {Switch(False, ref) for ref in unlocked} | {Switch(True, lang.Ref("policy", p)) for p in stored.policies}


def recurring_effects(catalog: Catalog) -> Iterator[lang.Effect]:
    """Those of sales, incidents and policies, which can happen at any time and any number of times."""
    for offer_defs in catalog.offer_defs.values():
        yield from (effect for offer_def in offer_defs for effect in offer_def.effects)
    for incident in catalog.incidents.entries:
        yield from (*incident.on_start, *incident.on_resolve)
    for policy in catalog.policies.entries:
        yield from policy.while_active


def recurring_switches(catalog: Catalog) -> tuple[Switch, ...]:
    return tuple(dict.fromkeys(each[0] for each in map(switched_by, recurring_effects(catalog)) if each))


def past_effects(catalog: Catalog, stored: Stored, met_at_start: Collection[str]) -> Iterator[PastEffect]:
    """The schedule's in order, and then those of the objectives that were met. One met from the start had none."""

    def is_sure(effect: lang.Effect, condition: lang.Condition) -> bool:
        enacted = isinstance(effect, lang.SetPolicy) and effect.active and catalog.policies[effect.policy_id]
        return _always_holds(condition) and (not enacted or _always_holds(enacted.available_when))

    for change in sorted(catalog.scenario.scheduled_changes, key=lambda change: (change.due_tick, -change.priority)):
        if change.due_tick < stored.tick:
            yield from (PastEffect(each, change.due_tick, is_sure(each, change.condition)) for each in change.effects)
    for name, progress in stored.objectives.items():
        if progress.state == "met" and name not in met_at_start:
            for each in catalog.objectives[name].on_completed:
                yield PastEffect(each, None, is_sure(each, lang.Constant(True)))


def _always_holds(condition: lang.Condition) -> bool:
    return condition in (lang.Constant(True), lang.AllOf(()))


def past_switches(catalog: Catalog, stored: Stored, met_at_start: Collection[str]) -> dict[Switch, list[Setting]]:
    """How each switch has been set so far."""
    scenario = catalog.scenario
    on = [Switch(False, ref) for ref in scenario.unlocked_content]
    on += [Switch(True, lang.Ref("policy", name)) for name in scenario.active_policy_ids]
    found: dict[Switch, list[Setting]] = {switch: [(True, -1, True)] for switch in on}
    for past in past_effects(catalog, stored, met_at_start):
        if switched := switched_by(past.effect):
            found.setdefault(switched[0], []).append((switched[1], past.tick, past.is_sure))
    return found


def outcome_of(settings: Sequence[Setting]) -> bool | None:
    """Whether a switch is on after these settings. None if that depends on a condition, or on an unknown order."""
    possible, scheduled = {False}, set()
    for is_on, tick, is_sure in settings:
        if tick is not None:
            possible = {is_on} if is_sure else possible | {is_on}
            scheduled = possible if tick >= 0 else set()
    if earned := [(is_on, is_sure) for is_on, tick, is_sure in settings if tick is None]:
        others = scheduled if any(is_sure for _, is_sure in earned) else possible
        possible = others | {is_on for is_on, _ in earned}
    return possible.pop() if len(possible) == 1 else None


def schedule_at(catalog: Catalog, tick: int) -> tuple[Due, ...]:
    found: dict[tuple[str, tuple[tuple[str, str], ...]], list[int]] = {}
    for change in catalog.scenario.scheduled_changes:
        for effect in change.effects:
            for purpose in dict.fromkeys(purpose_of(effect, is_exact) for is_exact in (False, True)):
                found.setdefault(purpose, []).append(change.due_tick)
    dues = []
    for purpose, ticks in found.items():
        ahead = [each for each in ticks if each >= tick]
        dues.append(Due(*purpose, len(ticks) - len(ahead), len(ahead), min(ahead, default=0)))
    return tuple(dues)


def moved_across(old: Iterable[Due], new: Iterable[Due], renames: Renames) -> tuple[bool, int] | None:
    """Whether a scheduled effect that has moved across now would be repeated or else skipped, and until when."""
    before: dict[object, list[Due]] = {}
    for due in old:
        ids = tuple((domain, renames(domain, name)) for domain, name in due.ids)
        before.setdefault((due.shape, ids), []).append(due)
    for now in new:
        was = before.get((now.shape, now.ids), [])
        past, ahead = sum(each.past for each in was), sum(each.ahead for each in was)
        if now.ahead > ahead and now.past < past:
            return True, now.tick
        if now.ahead < ahead and now.past > past:
            return False, min(each.tick for each in was if each.ahead)
    return None


def purpose_of(effect: lang.Effect, is_exact: bool) -> tuple[str, tuple[tuple[str, str], ...]]:
    """A digest of an effect without its ids, and those. Unless it `is_exact`, only the signs of its amounts count."""
    ids: list[tuple[str, str]] = []

    def part(data: Json, key: str) -> Json:
        if isinstance(value := data[key], dict):
            return {inner: part(value, inner) for inner in value}
        if key in AMOUNTS:
            return value if is_exact else bool(value > 0)
        meter = _DOMAIN_OF_METER.get(data.get("meter"), data.get("meter"))
        if value and (domain := {"id": data.get("kind"), "definitionId": meter}.get(key) or _DOMAIN_OF_FIELD.get(key)):
            ids.append((domain, value))
            return ""
        return value

    whole = msgspec.to_builtins(effect)
    return hash_of({key: part(whole, key) for key in whole})[:8], tuple(ids)
