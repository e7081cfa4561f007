"""Modifiers and rewards: what they may touch, and the value that each type of reward takes."""

from typing import Any

from fateline.core.canonical import Scalar, Trail
from fateline.core.decoding import decode
from fateline.core.findings import quoted
from fateline.kinds.simulation.rules.content import DIMENSIONS, Modifier, Reward
from fateline.kinds.simulation.rules.modifiers import COMMITTED_TIME, ECONOMY_TARGETS, STAT_GROUPS, stat_of
from fateline.kinds.simulation.rules.paths import STAT_KEYS
from fateline.kinds.simulation.rules.rewards import key_of, modifier_data, stat_target
from fateline.kinds.simulation.rules.stats import Level
from fateline.kinds.simulation.rules.validation.checker import Checker

# Each type of reward: the shape of its value, and the collection that its target is in.
_REWARDS: dict[str, tuple[Any, str | None]] = {
    "skill": (int, None),
    "attribute": (int, None),
    "reputation": (int, None),
    "money": (int, None),
    "item": (int | None, "items"),
    "relationship": (int, "npcs"),
    "credential": (Level, None),
    "flag": (Scalar | None, None),
    "counter": (int | None, None),
    "unlock_location": (Any, "locations"),
    "unlock_course": (Any, "courses"),
    "opportunity": (Any, "opportunities"),
    "modifier": (Any, None),
}
_UNTARGETED = ("money", "credential")
_PATH_ROOTS = ("player.", "world.", "calendar.", "economy.")
_WRITABLE = ", ".join([*(f"player.{group}.<key>" for group in STAT_GROUPS), COMMITTED_TIME, *ECONOMY_TARGETS])


def check_modifier(checker: Checker, modifier: Modifier, trail: Trail) -> None:
    target, at = modifier.target, (*trail, "target")
    of_business = target.startswith("player.businesses.") and target.endswith((".revenue", ".expenses"))
    if stat := stat_of(target):
        group, key = stat
        if key not in STAT_KEYS.get(group, (key,)):
            message = checker.absent(f"one of the {group} is called", key, STAT_KEYS[group])
            checker.warn("unreachable_content", target, at, f"{message} The modifier does nothing.")
    elif not (of_business or target == COMMITTED_TIME or target in ECONOMY_TARGETS):
        message = f"a modifier cannot change {quoted(target)}, only {_WRITABLE} or a business's revenue or expenses."
        checker.error("read_only_field", target, at, message)


def check_reward(checker: Checker, reward: Reward, trail: Trail) -> None:
    shape, collection = _REWARDS[reward.type]
    decode(reward.value, shape, (*trail, "value"), checker.report)
    at = (*trail, "target")
    if not reward.target:
        if reward.type not in _UNTARGETED:
            checker.invalid(trail, f"a reward of type {reward.type} needs a target.")
    elif collection:
        checker.reference(key_of(reward), collection, at)
    elif reward.type in ("skill", "attribute", "reputation"):
        group, key = stat_target(reward)
        if key.startswith(_PATH_ROOTS):
            message = f"a reward of type {reward.type} cannot change {quoted(key)}, which is not a stat."
            checker.error("read_only_field", key, at, message)
        else:
            checker.one_of("dangling_reference", key, at, f"one of the {group} is called", STAT_KEYS.get(group, (key,)))
    elif reward.type == "modifier" and (modifier := decode(modifier_data(reward), Modifier, trail, checker.report)):
        check_modifier(checker, modifier, trail)
    if reward.type == "relationship" and reward.parameters.get("dimension", "affinity") not in DIMENSIONS:
        checker.invalid((*trail, "parameters", "dimension"), f"a dimension is one of: {', '.join(DIMENSIONS)}.")
