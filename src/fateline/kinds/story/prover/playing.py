"""Plays routes on the real rules. Every witness is made here, so a bug in a search cannot produce a false one."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fateline.core.kind import Context
from fateline.core.rng import Rng
from fateline.kinds.story.prover.machine import Location
from fateline.kinds.story.prover.reachability import RouteStep
from fateline.kinds.story.prover.results import Subject, Witness, WitnessMove

_KEPT_POSITIONS = 4


def stream_key(number: int) -> str:
    """The engine's name for the random stream of a move. The opening is move 0."""
    return f"action:{number - 1}" if number else "system:start:0"


class Position(NamedTuple):
    """Where a route has led. There is no state if its last move was refused."""

    witness: Witness
    state: Any
    rest: Location | None
    """Its location in the machine, if it has one there."""


class WitnessPlayer(ABC):
    """`found` has the best witness so far of each subject: one with a seed if possible, and then the shortest."""

    has_chance: bool

    def __init__(self) -> None:
        self.found: dict[Subject, Witness] = {}
        self.positions: dict[Location, list[Position]] = defaultdict(list)
        """For each menu, the first and the latest few positions there."""
        self.moves_played = 0

    @abstractmethod
    def start(self, seed: str) -> Position: ...

    @abstractmethod
    def take(self, position: Position, choice: str, text: str | None = None) -> Position | None:
        """None if the choice is not on offer. `text` is what is typed for it."""

    @abstractmethod
    def moves(self, position: Position) -> Sequence[tuple[str, str | None]]:
        """Each open choice, with each text that is worth typing for it."""

    @abstractmethod
    def landmarks(self, position: Position) -> Sequence[Hashable]:
        """What makes a position worth going on from, the first time that it is met."""

    @abstractmethod
    def follow(self, steps: Sequence[RouteStep], position: Position | None, seed: str) -> Iterator[Position]:
        """Play a route of the search, from a position or from the opening, for as long as the rules allow."""

    @abstractmethod
    def value(self, position: Position, slot: str) -> int | None:
        """The value of one of the machine's slots in a real state. None if it makes no difference, or has none."""

    def replay(self, witness: Witness, seed: str) -> list[Position]:
        """Play a witness's choices without forcing any draw, for as long as they are on offer."""
        route = [self.start(seed)]
        for move in witness.moves[1:]:
            if (after := self.take(route[-1], str(move.choice), move.text)) is None:
                break
            route.append(after)
        return route

    def record(
        self, seed: str | None, move: WitnessMove, state: Any, rest: Location | None, subjects: Iterable[Subject]
    ) -> Position:
        """Note a move that was played, and what it reached."""
        self.moves_played += 1
        position = Position(witness := Witness(seed, move), state, rest)
        cost = witness.cost
        for subject in subjects:
            if (best := self.found.get(subject)) is None or cost < best.cost:
                self.found[subject] = witness
        if rest is not None:
            kept = self.positions[rest]
            kept.append(position)
            del kept[_KEPT_POSITIONS // 2 : -_KEPT_POSITIONS // 2]
        return position


class _ForcedRng(Rng):
    def __init__(self, move: WitnessMove) -> None:
        self._draws = iter(move.rolls)

    def below(self, bound: int) -> int:
        return next(self._draws).low


class ForcedContext(Context):
    """Gives the draws that a move had in its witness."""

    def __init__(self, move: WitnessMove) -> None:
        super().__init__("", max(0, move.number - 1))
        self._move = move

    def stream(self, key: str) -> Rng:
        return _ForcedRng(self._move)
