"""The seam between a kind and a learner: fixed lists of actions and features, filled from the projection.

The content decides which actions and features exist. Only what a player sees decides their values.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fateline.core.results import Move
from fateline.core.scene import ActionResult, Scene

Features: TypeAlias = NDArray[np.float32]

_LARGEST = math.log1p(10**9)


class Encoding(ABC):
    """One campaign's. It keeps no game, so environments and their clones share it."""

    map_shape: tuple[int, int, int] | None = None

    def __init__(self, actions: Iterable[str], features: Iterable[str]) -> None:
        self.actions = numbered(actions)
        self.features = numbered(features)

    @abstractmethod
    def offered(self, scene: Scene) -> Mapping[int, Any]:
        """The actions that are open, each with whatever `attempts` needs to make it."""

    @abstractmethod
    def observe(self, scene: Scene, result: ActionResult, taken: Iterable[int]) -> Features:
        """Values from -1 to 1. `result` led to the scene, and `taken` are the actions accepted so far."""

    def attempts(self, scene: Scene, offer: Any) -> Iterable[Move]:
        """The moves that an action stands for, of which the first that the game accepts is made."""
        return (offer,)

    def draw(self, scene: Scene) -> NDArray[np.float32]:
        """The planes of `map_shape`."""
        return np.zeros((0, 0, 0), np.float32)

    def filled(self, values: Iterable[tuple[str, float]]) -> Features:
        """Values of one name add up. One that the content does not declare has no place, and is left out."""
        row, index = [0.0] * len(self.features), self.features
        for name, value in values:
            if name in index:
                row[index[name]] += value
        return np.array(row, np.float32).clip(-1, 1)


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def squashed(value: float) -> float:
    """An unbounded figure on a logarithmic scale, on which a thousand million is 1."""
    return math.copysign(min(1.0, math.log1p(abs(value)) / _LARGEST), value)
