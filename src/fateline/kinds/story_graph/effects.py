"""The effects of one transition: applied in order, then clamped and audited once for each variable."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from fateline.core.events import Events
from fateline.core.results import Change
from fateline.kinds.story_graph.model import Copy, Effect, Increment, Set, Variable, name_order
from fateline.kinds.story_graph.state import StoryState

_Write: TypeAlias = Callable[[dict[str, Any]], Any]


class Effects:
    __slots__ = ("_effects", "_touched", "_writes")

    def __init__(self, effects: Sequence[Effect], variables: Mapping[str, Variable]) -> None:
        self._effects = effects
        self._writes = tuple((effect.var, _new_value(effect)) for effect in effects)
        self._touched = tuple(
            (
                name,
                f"var.{name}",
                variables[name].bounds if variables[name].type == "int" else None,
                variables[name].visible,
            )
            for name in sorted({effect.var for effect in effects}, key=name_order)
        )

    def apply(self, state: StoryState, changes: list[Change], events: Events | None) -> None:
        before = state.variables
        state.variables = values = before.copy()
        for name, new_value in self._writes:
            values[name] = new_value(values)
        unclamped = values.copy() if events else values
        for name, path, bounds, visible in self._touched:
            value = values[name]
            if bounds is not None and not bounds[0] <= value <= bounds[1]:
                value = values[name] = bounds[0] if value < bounds[0] else bounds[1]
            changes.append(Change(path, "set", value, "consequence_applied", visible, before[name]))
        if events:
            for effect in self._effects:
                clamped = unclamped[effect.var] != values[effect.var]
                events.emit(
                    "consequence.applied", variable=effect.var, op=effect.__struct_config__.tag, clamped=clamped
                )


def _new_value(effect: Effect) -> _Write:
    if isinstance(effect, Set):
        value = effect.value
        return lambda values: value
    if isinstance(effect, Copy):
        source = effect.from_
        return lambda values: values[source]
    name, step = effect.var, effect.by if isinstance(effect, Increment) else -effect.by
    return lambda values: values[name] + step
