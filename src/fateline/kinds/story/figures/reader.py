"""Playing a story on its real rules, to count what is read."""

import random
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from fateline.core.campaign import Campaign
from fateline.core.kind import Context
from fateline.core.rng import Rng
from fateline.core.text import Line
from fateline.kinds.story.figures.words import words_shown


class Dice(Rng):
    """Gives the draws of `script`, and after them chance's or else 0. `drawn` has each with its bound."""

    __slots__ = ("_chance", "_script", "drawn")

    def __init__(self, script: Sequence[int] = (), chance: random.Random | None = None) -> None:
        self._script, self._chance = script, chance
        self.drawn: list[tuple[int, int]] = []

    def below(self, bound: int) -> int:
        return self._draw(bound, None)

    def weighted(self, weights: Sequence[int]) -> int:
        return self._draw(len(weights), weights)

    def _draw(self, bound: int, weights: Sequence[int] | None) -> int:
        if len(self.drawn) < len(self._script):
            value = self._script[len(self.drawn)]
        else:
            value = 0 if self._chance is None else self._chance.choices(range(bound), weights)[0]
        self.drawn.append((value, bound))
        return value


class Rolling(Context):
    __slots__ = ("_dice",)

    def __init__(self, dice: Rng) -> None:
        super().__init__("", 0)
        self._dice = dice

    @property
    def rng(self) -> Rng:
        return self._dice


class Option(NamedTuple):
    """An open choice: its action's id, the words of its label, and what its reader knows it by."""

    id: str
    label: tuple[str, ...]
    own: Any


class Reading(NamedTuple):
    """A move: the state after it, the words of its choice and its text, and the ending that it came to."""

    state: Any
    words: int
    ending: str | None


class Likeness(NamedTuple):
    """States with one `key` have the same future. `state` is one of them, without what no longer matters."""

    key: Hashable
    state: Any
    stage: tuple[int, int]
    """How far along the story it is, as in a `Course`."""


class Reader(ABC):
    """The state before the opening is None, and its one choice is None too."""

    size: int
    """The story's number of scenes and choices."""
    heeds_typing: bool
    """Whether what a player types can change the way. This reader types nothing."""

    def __init__(self, campaign: Campaign) -> None:
        self._texts, self._render = campaign.texts, campaign.rules.render
        self.work = 0
        """What has been done so far, in units of about a microsecond that are the same on every machine."""

    @abstractmethod
    def choices(self, state: Any) -> Sequence[Option]: ...

    @abstractmethod
    def read(self, state: Any, choice: Option | None, dice: Rng) -> Reading | None:
        """None if the move is refused."""

    @abstractmethod
    def likeness(self, state: Any) -> Likeness: ...

    @abstractmethod
    def seen(self, last: Any, choices: Iterable[Option]) -> Iterable[str]:
        """The places that a game visited and the choices that it took, as `choice/` and an id."""

    def _words(self, line: Line) -> tuple[str, ...]:
        passage = self._render(line, self._texts)
        return words_shown(passage.text, passage.spans)
