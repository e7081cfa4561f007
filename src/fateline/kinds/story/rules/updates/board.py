"""A story as an update plays it: without words, and whichever form it has."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from fateline.kinds.story.rules.dice import Dice
from fateline.kinds.story.rules.updates.flow import Flow

S = TypeVar("S")
C = TypeVar("C")


class Reached(NamedTuple):
    state: Any
    """None if the move failed."""
    passed: Collection[str] = ()
    """In a program, the choices of the menu that it came to, shown or not."""
    cost: int = 1
    """In ordinary moves."""


class Board(ABC, Generic[S, C]):
    endings: Collection[str]
    """Those that the author meant."""
    size: int
    """Its number of choices."""

    @property
    @abstractmethod
    def flow(self) -> Flow: ...

    @abstractmethod
    def opening(self, dice: Dice) -> Reached: ...

    @abstractmethod
    def move(self, state: S, choice: C, text: str | None, dice: Dice, budget: int | None = None) -> Reached:
        """`text` is what was typed. The move fails if it would cost more than `budget`."""

    @abstractmethod
    def open_choices(self, state: S) -> Sequence[C]: ...

    @abstractmethod
    def find(self, state: S, action_id: str) -> C | None:
        """The open choice that an action means."""

    @abstractmethod
    def action_id(self, state: S, choice: C) -> str: ...

    @abstractmethod
    def choice_id(self, state: S, choice: C) -> str:
        """Its name in the `flow`."""

    def occasion_of(self, state: S, choice: C) -> str:
        """Its name, and whatever else says where play goes after it."""
        return self.choice_id(state, choice)

    @abstractmethod
    def key(self, state: S) -> Hashable:
        """Equal for states that go on alike."""

    @abstractmethod
    def is_cut_off(self, state: S) -> bool:
        """As `Flow.is_cut_off`."""

    def mark_of(self, state: S, choice: C) -> Hashable:
        """What tells a choice from others of its id, if a menu can have several."""
        return None

    def answers(self, choice: C) -> Sequence[str | None]:
        """What is worth typing for a choice."""
        return (None,)

    def dice(self, state: S, seed: str, entry: int) -> Dice:
        """Those that play gives an entry of the log."""
        return Dice(seed, entry)
