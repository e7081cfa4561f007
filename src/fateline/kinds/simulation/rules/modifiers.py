"""Applies modifiers to a base value on each read. Nothing is stored, so an effect that expires has nothing to undo."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from fateline.kinds.simulation.rules.arithmetic import ratio
from fateline.kinds.simulation.rules.content import Modifier

Layer: TypeAlias = tuple[Modifier, int]
"""A modifier and the week it was applied."""

STAT_GROUPS = ("needs", "attributes", "skills", "reputation")
COMMITTED_TIME = "calendar.committedTimeUnits"
WAGES = "economy.wages"
PRICES = "economy.prices"
RENT = "economy.rent"
ECONOMY_TARGETS = (WAGES, PRICES, RENT)


def apply_layers(base: int, layers: Iterable[Layer]) -> int:
    """Add and subtract, then multiply as one product rounded once; a `set` overrides them all."""
    value, numerator, denominator = base, 1, 1
    winner: tuple[int, int] | None = None
    fixed = 0
    for modifier, week in layers:
        operation = modifier.operation
        if operation == "add":
            value += modifier.value
        elif operation == "subtract":
            value -= modifier.value
        elif operation == "multiply":
            numerator *= 10_000 + modifier.value
            denominator *= 10_000
        elif winner is None or (modifier.priority, -week) > winner:
            winner, fixed = (modifier.priority, -week), modifier.value
    if winner is not None:
        return fixed
    if denominator == 1:
        return value
    product = value * numerator
    return ratio(product, denominator) if product >= 0 else -ratio(-product, denominator)


def apply_modifiers(base: int, target: str, modifiers: Iterable[Modifier]) -> int:
    """The base value after those of the modifiers that name the target."""
    return apply_layers(base, [(modifier, 0) for modifier in modifiers if modifier.target == target])


def expiry(modifiers: Sequence[Modifier], week: int) -> int | None:
    """The last week in which any of the modifiers applies; None if one of them never ends."""
    durations = [modifier.duration_weeks for modifier in modifiers if modifier.duration_weeks is not None]
    return week + max(durations) if len(durations) == len(modifiers) else None


def stat_of(path: str) -> tuple[str, str] | None:
    """The group and key that a path such as `player.needs.energy` names."""
    owner, _, rest = path.partition(".")
    group, _, key = rest.partition(".")
    return (group, key) if owner == "player" and group in STAT_GROUPS and key else None
