"""A campaign as a learner sees it: fixed lists of actions and features, filled in from each observation.

The content decides which actions and features exist. Only what a player sees decides their values.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from fateline.agents.observation import Observation
from fateline.core.campaign import Campaign
from fateline.core.results import Move

Features: TypeAlias = NDArray[np.float32]

_LARGEST = math.log1p(10**9)


class Encoding(ABC):
    """The encoding of one campaign. It holds no game, so environments and their clones share it.

    A subclass is made from the campaign and the observation of a game's opening.
    """

    map_shape: tuple[int, int, int] | None = None

    def __init__(self, actions: Iterable[str], features: Iterable[str]) -> None:
        self.actions = _numbered(actions)
        self.features = _numbered(features)

    @abstractmethod
    def offered(self, observation: Observation) -> Mapping[int, Any]:
        """The numbers of the open actions, each with a move, or whatever else `attempts` needs to make it."""

    @abstractmethod
    def encode(self, observation: Observation, taken: Iterable[int]) -> Features:
        """A value from -1 to 1 for each feature. `taken` are the actions accepted so far in this game."""

    def attempts(self, observation: Observation, offer: Any) -> Iterable[Move]:
        """The moves that an action stands for. The first that the game accepts is made."""
        return (offer,)

    def draw_map(self, observation: Observation) -> NDArray[np.float32]:
        """An array of `map_shape`."""
        return np.zeros((0, 0, 0), np.float32)

    def vector(self, values: Iterable[tuple[str, float]]) -> Features:
        """Named values as features. Values with the same name add up, and a name that is no feature is ignored."""
        row, index = [0.0] * len(self.features), self.features
        for name, value in values:
            if name in index:
                row[index[name]] += value
        return np.array(row, np.float32).clip(-1, 1)


class GenericEncoding(Encoding):
    """An action for each of `Rules.possible_moves`. The features are the actions taken, and the view's numbers.

    The opening view decides which numbers there are. A list counts as its length, and text is left out.
    """

    def __init__(self, campaign: Campaign, opening: Observation) -> None:
        actions = [_action_name(move) for move in campaign.rules.possible_moves]
        if not actions:
            raise ValueError(
                f"A {campaign.kind.name} game has no fixed list of actions, which Gymnasium needs."
                " Its rules must list them as `possible_moves`."
            )
        numbers = [name for name, _ in _numbers_in(opening.view, "view")]
        super().__init__(actions, [*numbers, *(f"taken:{name}" for name in actions)])
        self._taken = [f"taken:{name}" for name in self.actions]

    def offered(self, observation: Observation) -> Mapping[int, Move]:
        """An action that is listed without params stands for the first move with its id."""
        offered: dict[int, Move] = {}
        for move in observation.moves:
            if (number := self.actions.get(_action_name(move), self.actions.get(move.action_id))) is not None:
                offered.setdefault(number, move)
        return offered

    def encode(self, observation: Observation, taken: Iterable[int]) -> Features:
        return self.vector((*_numbers_in(observation.view, "view"), *((self._taken[number], 1) for number in taken)))


def log_scaled(value: float) -> float:
    """An unbounded figure on a signed logarithmic scale, on which a thousand million is 1."""
    return math.copysign(min(1.0, math.log1p(abs(value)) / _LARGEST), value)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _action_name(move: Move) -> str:
    return ":".join([move.action_id, *(f"{name}={value}" for name, value in sorted((move.params or {}).items()))])


def _numbers_in(value: Any, path: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _numbers_in(item, f"{path}.{key}")
    elif value is None or isinstance(value, bool):
        yield path, float(bool(value))
    elif isinstance(value, int | float):
        yield path, log_scaled(value)
    elif isinstance(value, list | tuple):
        yield path, log_scaled(len(value))
