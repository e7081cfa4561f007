"""Seeds that say how some dice fall, so that a game whose rolls no plain seed gives still replays.

`loaded 0=5 3=0,2 seed dawn` is the seed `dawn`, but its opening first draws 5, and its third entry 0 and then 2.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fateline.core.inputs import MAX_TEXT
from fateline.core.rng import Rng

_LOADED = re.compile(r"loaded((?: [0-9]{1,9}=[0-9]{1,10}(?:,[0-9]{1,10})*+)++) seed (.*)", re.DOTALL)


class Roll(NamedTuple):
    value: int
    bound: int


class _LoadedRng(Rng):
    """A listed value that is too large for its die is passed over."""

    __slots__ = ("_values",)

    def __init__(self, seed: str, key: str, values: Iterable[int]) -> None:
        super().__init__(seed, key)
        self._values = iter(values)

    def below(self, bound: int) -> int:
        drawn = super().below(bound)
        return value if (value := next(self._values, bound)) < bound else drawn


def stream_of(seed: str, key: str) -> Rng:
    if not seed.startswith("loaded "):
        return Rng(seed, key)
    plain, values = _parsed(seed)
    return _LoadedRng(plain, key, values.get(key, ()))


def stream_key(number: int) -> str:
    """Of the opening, which is 0, or of an entry of the log."""
    return f"action:{number - 1}" if number else "system:start:0"


def plain_seed(seed: str) -> str:
    return _parsed(seed)[0]


def loaded_seed(plain: str, rolls: Iterable[Sequence[Roll]]) -> str:
    """The seed that gives these rolls to the opening and to each entry in turn, as far as a seed has room for them."""
    listed, room = "", MAX_TEXT - len(f"loaded seed {plain}")
    for number, wanted in enumerate(rolls):
        rng = Rng(plain, stream_key(number))
        if last := max((at for at, roll in enumerate(wanted, 1) if rng.below(roll.bound) != roll.value), default=0):
            entry = f" {number}={','.join(str(roll.value) for roll in wanted[:last])}"
            if len(listed) + len(entry) > room:
                break
            listed += entry
    return f"loaded{listed} seed {plain}" if listed else plain


@lru_cache(maxsize=64)
def _parsed(seed: str) -> tuple[str, Mapping[str, Sequence[int]]]:
    if (match := _LOADED.fullmatch(seed)) is None:
        return seed, {}
    entries = (each.partition("=") for each in match[1].split())
    return match[2], {stream_key(int(number)): tuple(map(int, drawn.split(","))) for number, _, drawn in entries}
