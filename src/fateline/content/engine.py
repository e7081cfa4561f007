"""The engine as hosts build it. Its default ids are random, which is why it is not in the core."""

import secrets

from fateline.core.campaign import Content
from fateline.core.engine import PureEngine
from fateline.core.events import Emitter
from fateline.core.ids import IdSource


class RandomIds:
    def new_game_id(self) -> str:
        return secrets.token_hex(16)

    def new_seed(self) -> str:
        return secrets.token_hex(16)


class Engine(PureEngine):
    """Plays the campaigns of a registry. It stores no game: states go in and come out as values."""

    def __init__(self, registry: Content, *, ids: IdSource | None = None, emitter: Emitter | None = None) -> None:
        super().__init__(registry, ids=ids or RandomIds(), emitter=emitter)
