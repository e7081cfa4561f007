"""Finds a reward or a cost that an update has moved across the player, to be paid twice or never."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeAlias, TypeVar

from fateline.core.epochs import Pinned

Side: TypeAlias = Literal["paid", "ahead", "missed"]
"""Whether a game has had a change, may yet have it, or is too late for it."""
Payouts: TypeAlias = Mapping[Side, Sequence[int]]
"""The amounts by which an epoch changes one value."""
_Value = TypeVar("_Value")


def check_payouts(
    old: Mapping[_Value, Payouts], new: Mapping[_Value, Payouts], describe: Callable[[_Value], str], wait: int
) -> None:
    """Raises `Pinned`. A change that is only added, removed or resized has not moved."""
    for value, now in new.items():
        for sign in (1, -1) if (before := old.get(value)) else ():
            ahead = _amounts(before, sign, "ahead"), _amounts(now, sign, "ahead")
            paid = _amounts(before, sign, "paid"), _amounts(now, sign, "paid")
            past = _amounts(before, sign, "paid", "missed"), _amounts(now, sign, "paid", "missed")
            if (is_repeated := _has_moved(paid, ahead)) or _has_moved(ahead, paid) or _has_moved(ahead, past):
                fate = "be made twice" if is_repeated else "never be made"
                why = f"a change to {describe(value)} has moved across the player, and would {fate}"
                raise Pinned(why, advice="leave the change where it was", wait=wait)


def _amounts(payouts: Payouts | None, sign: int, *sides: Side) -> list[int]:
    return [sign * each for side in sides for each in (payouts or {}).get(side, ()) if sign * each > 0]


def _has_moved(source: tuple[list[int], list[int]], target: tuple[list[int], list[int]]) -> bool:
    """Each is the amounts on one side, before and after. One may move whole, resized, or into or out of another."""
    left, came = Counter(source[0]) - Counter(source[1]), Counter(target[1]) - Counter(target[0])
    lost, gained = sum(source[0]) - sum(source[1]), sum(target[1]) - sum(target[0])
    is_fewer, is_more = len(source[1]) < len(source[0]), len(target[1]) > len(target[0])
    return (is_fewer and is_more) or 0 < lost == gained or (bool(left & came) and (is_fewer or is_more))
