"""The source of game ids and seeds."""

import itertools
from typing import Protocol


class IdSource(Protocol):
    """Both values are written into the state. The engine never interprets a game id."""

    def new_game_id(self) -> str: ...

    def new_seed(self) -> str: ...


class CountingIds:
    """Predictable ids and seeds, for tests and recordings."""

    def __init__(self) -> None:
        self._games = itertools.count()
        self._seeds = itertools.count()

    def new_game_id(self) -> str:
        return f"counting-game-id-{next(self._games)}"

    def new_seed(self) -> str:
        return f"counting-seed-{next(self._seeds)}"
