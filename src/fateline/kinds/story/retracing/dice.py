"""Dice that fall as they once did, where they can, and that note how they fall."""

from collections.abc import Iterable

from fateline.core.kind import Context
from fateline.core.loaded_dice import Roll, stream_key
from fateline.core.rng import Rng


class KeptDice(Context):
    """For the move of that `number`, where the opening is 0. A die that none of the rolls suits is left to the seed."""

    __slots__ = ("made", "unused")

    def __init__(self, seed: str, number: int, rolls: Iterable[Roll] = ()) -> None:
        super().__init__(seed, max(0, number - 1), None, stream_key(number))
        self.unused, self.made = list(rolls), list[Roll]()

    def stream(self, key: str) -> Rng:
        return _KeptRng(self, super().stream(key))


class _KeptRng(Rng):
    def __init__(self, dice: KeptDice, own: Rng) -> None:
        self._dice, self._own = dice, own

    def below(self, bound: int) -> int:
        drawn, unused = Roll(self._own.below(bound), bound), self._dice.unused
        index = next((at for at, roll in enumerate(unused) if roll.bound == bound), None)
        self._dice.made.append(drawn if index is None else unused.pop(index))
        return self._dice.made[-1].value
