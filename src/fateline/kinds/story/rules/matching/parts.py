"""A choice, a line, a set of alternatives or a call of a tunnel, with enough around it to know it again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import zip_longest
from typing import Literal, TypeAlias, TypeVar

from fateline.core.decoding import StrictModel

Sort: TypeAlias = Literal["choices", "lines", "alternatives", "calls"]
T = TypeVar("T")

REMEMBERED = 8
"""How many of the things that were last read are looked at."""
EFFECT = "~"
"""Starts a thing in `before` that was done and not read."""
_TELLING = 2
_HEAD, _TAIL = 40, 24


class Part(StrictModel, frozen=True):
    """None stands for what is not known."""

    id: str
    within: str
    text: str
    label: str = ""
    near: str = ""
    """A digest of the first thing that follows a choice, or of the choice that anything else stands under."""
    before: tuple[str, ...] | None = ()
    """What the player has read or gained since the last choice, the latest last."""
    body: str | None = ""
    """The words that follow."""
    does: str | None = ""
    """A digest of the effects that follow."""
    goes: str | None = ""
    """The divert that follows."""
    gone: bool = False


def prose_before(part: Part) -> tuple[str, ...]:
    return tuple(each for each in part.before or () if not each.startswith(EFFECT))


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:6]


def excerpt(text: str) -> str:
    """Short, and the same for two texts only if they are."""
    return text if len(text) <= _HEAD + _TAIL + 8 else f"{text[:_HEAD]}…{digest(text)}…{text[-_TAIL:]}"


def merged(ways: Iterable[Sequence[T]]) -> tuple[T, ...]:
    """What was last read where several ways meet."""
    latest = (each for row in zip_longest(*map(reversed, ways)) for each in row if each is not None)
    return tuple(dict.fromkeys(latest))[:REMEMBERED][::-1]


def most_telling(read: Sequence[str], counts: Counter[str]) -> tuple[str, ...]:
    """The last two things, after the latest few of those that are rarest in the story."""
    least = min((counts[each] for each in read), default=0)
    return (*[each for each in read[:-2] if counts[each] == least][-_TELLING:], *read[-2:])
