"""Random streams: PCG32, seeded from a game's seed and a stream key and from nothing else."""

from collections.abc import Sequence
from functools import lru_cache

_MASK_64 = 2**64 - 1
_SPAN_32 = 2**32
_FNV_OFFSET = 0xCBF29CE484222325
_FNV_PRIME = 0x100000001B3
_PCG_MULTIPLIER = 6364136223846793005

MAX_DRAW = _SPAN_32
"""The widest range, or total weight, that one draw can cover."""


class Rng:
    """One stream. It is never stored: the same seed and key give the same draws again."""

    __slots__ = ("_increment", "_state")

    def __init__(self, seed: str, key: str) -> None:
        initial = _splitmix(_fnv(_seed_hash(seed), key))
        self._increment = (_splitmix(initial) << 1 | 1) & _MASK_64
        self._state = ((self._increment + initial) * _PCG_MULTIPLIER + self._increment) & _MASK_64

    def next(self) -> int:
        """The next 32-bit output."""
        state = self._state
        self._state = (state * _PCG_MULTIPLIER + self._increment) & _MASK_64
        word = ((state >> 18 ^ state) >> 27) & 0xFFFFFFFF
        rotation = state >> 59
        return (word >> rotation | word << (-rotation & 31)) & 0xFFFFFFFF

    def below(self, bound: int) -> int:
        """A uniform integer from 0 to `bound - 1`. A bound of 1 still draws."""
        if not 0 < bound <= MAX_DRAW:
            raise ValueError(f"cannot draw below {bound}")
        biased = _SPAN_32 % bound
        while (output := self.next()) < biased:
            pass
        return output % bound

    def between(self, low: int, high: int) -> int:
        """A uniform integer from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def weighted(self, weights: Sequence[int]) -> int:
        """The index of one weight, picked in proportion to its size."""
        remaining = self.below(sum(weights))
        index = 0
        while remaining >= weights[index]:
            remaining -= weights[index]
            index += 1
        return index


def _fnv(hashed: int, text: str) -> int:
    # One step per UTF-16 code unit, as JavaScript sees a string.
    for unit in text.encode() if text.isascii() else memoryview(text.encode("utf-16-le")).cast("H"):
        hashed = (hashed ^ unit) * _FNV_PRIME & _MASK_64
    return hashed


@lru_cache(maxsize=1024)
def _seed_hash(seed: str) -> int:
    return _fnv(_FNV_OFFSET, f"{seed}::")


def _splitmix(state: int) -> int:
    mixed = (state + 0x9E3779B97F4A7C15) & _MASK_64
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _MASK_64
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & _MASK_64
    return mixed ^ mixed >> 31
