"""The effects of one transition. They apply in order, and then each variable is clamped and reported once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from fateline.core.kind import Context
from fateline.core.results import Change
from fateline.core.rng import MAX_DRAW
from fateline.kinds.story.rules.conditions import compile_value
from fateline.kinds.story.rules.dice import Dice
from fateline.kinds.story.rules.model import Assign, Copy, Effect, Increment, Roll, Set, Variable, name_order
from fateline.kinds.story.rules.state import StoryState

_Write: TypeAlias = Callable[[StoryState, Context], Any]


class Effects:
    __slots__ = ("_touched", "_writes", "written")

    def __init__(self, effects: Sequence[Effect], variables: Mapping[str, Variable]) -> None:
        self.written = tuple(effects)
        self._writes = tuple((effect.var, _new_value(effect, variables)) for effect in effects)
        self._touched = tuple(
            (name, f"var.{name}", variables[name].bounds if variables[name].type == "int" else None, variables[name])
            for name in sorted({effect.var for effect in effects}, key=name_order)
        )

    def apply(self, state: StoryState, changes: list[Change], ctx: Context) -> None:
        before, events = state.variables, ctx.events
        state.variables = values = before.copy()
        for name, new_value in self._writes:
            values[name] = new_value(state, ctx)
        unclamped = values.copy() if events else values
        for name, path, bounds, variable in self._touched:
            value = values[name]
            if bounds is not None and not bounds[0] <= value <= bounds[1]:
                value = values[name] = bounds[0] if value < bounds[0] else bounds[1]
            if not variable.internal:
                changes.append(Change(path, "set", value, "consequence_applied", variable.visible, before[name]))
            elif value == variable.initial:
                del values[name]
        if events:
            initial = {name: variable.initial for name, _, _, variable in self._touched}
            for effect in self.written:
                clamped = unclamped[effect.var] != values.get(effect.var, initial[effect.var])
                events.emit(
                    "consequence.applied", variable=effect.var, op=effect.__struct_config__.tag, clamped=clamped
                )


def _new_value(effect: Effect, variables: Mapping[str, Variable]) -> _Write:
    if isinstance(effect, Set):
        value = effect.value
        return lambda state, ctx: value
    if isinstance(effect, Assign):
        read = compile_value(effect.value, variables)
        return lambda state, ctx: read(state)
    if isinstance(effect, Roll):
        low, high = compile_value(effect.min, variables), compile_value(effect.max, variables)
        return lambda state, ctx: _rolled(effect.var, low(state), high(state), ctx)
    name = effect.from_ if isinstance(effect, Copy) else effect.var
    initial = variables[name].initial
    if isinstance(effect, Copy):
        return lambda state, ctx: state.variables.get(name, initial)
    step = effect.by if isinstance(effect, Increment) else -effect.by
    return lambda state, ctx: state.variables.get(name, initial) + step


def _rolled(name: str, low: int, high: int, ctx: Context) -> int:
    if high <= low:
        return low
    bound = min(high - low + 1, MAX_DRAW)
    drawn = ctx.rng.between(0, bound - 1)
    return low + (ctx.rolled(f"var.{name}", drawn, bound) if type(ctx) is Dice else drawn)
