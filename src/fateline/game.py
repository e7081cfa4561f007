"""One game with no store and no event loop, for scripts and notebooks."""

import copy
from collections.abc import Mapping
from typing import NamedTuple, Self

from fateline.content.engine import Engine
from fateline.content.files import ContentSource
from fateline.content.registry import load_registry
from fateline.core.engine import replay_log
from fateline.core.reasons import GameError
from fateline.core.results import Action, Outcome, PlayerView
from fateline.core.scene import ActionResult, Scene
from fateline.core.state import GameState


class _History(NamedTuple):
    """The latest result and all before it. Clones share their common history."""

    result: ActionResult
    before: "_History | None"


class Game:
    """A game of one portable document, given as a dict or a file."""

    def __init__(self, document: ContentSource, seed: str | None = None) -> None:
        self._engine = Engine(load_registry([document]))
        campaigns = list(self._engine.content.campaigns())
        if len(campaigns) != 1:
            raise ValueError(f"a Game plays one document, and this holds {len(campaigns)}")
        self._history = _History(self._engine.create_game(campaigns[0].id, seed), None)
        self._replay_compatible = True

    @classmethod
    def load(cls, document: ContentSource, save: str) -> Self:
        """The game in the text that `save()` gave. Raises `GameError`."""
        game = cls(document, seed="")
        loaded = game._engine.load(save)
        history = game._replayed(loaded.state) if loaded.replay_compatible else None
        campaign = game._engine.campaign(loaded.state)
        game._history = history or _History(ActionResult(campaign, campaign.texts, loaded.state, (), (), ()), None)
        game._replay_compatible = history is not None
        return game

    @property
    def state(self) -> GameState:
        return self._history.result.state

    @property
    def scene(self) -> Scene:
        return self._engine.scene(self.state)

    @property
    def text(self) -> str:
        """The whole of this turn: its passages, then the scene."""
        return "\n\n".join(part.text for part in (*self._history.result.passages, self.scene.body) if part.text)

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.scene.actions

    @property
    def view(self) -> PlayerView:
        return self._engine.view(self.state)

    @property
    def outcome(self) -> Outcome:
        return self._engine.outcome(self.state)

    def choose(self, action_id: str, params: Mapping[str, object] | None = None) -> ActionResult:
        """Make a move. If the result is not `ok`, the game is as it was."""
        result = self._engine.submit_action(self.state, action_id, params)
        if result.ok:
            self._history = _History(result, self._history)
        return result

    def undo(self) -> bool:
        """Take back the last move. Returns whether there was one."""
        if self._history.before is None:
            return False
        self._history = self._history.before
        return True

    def save(self) -> str:
        """The game as the text of a save file."""
        return self._engine.save(self.state, replay_compatible=self._replay_compatible)

    def clone(self) -> Self:
        """An independent copy. It costs the same however long this one is."""
        return copy.copy(self)

    def _replayed(self, state: GameState) -> _History | None:
        """The history that leads to `state`; None if its log leads somewhere else."""
        history = None
        try:
            for result in replay_log(self._engine, state):
                history = _History(result, history)
        except GameError:
            return None
        is_same = history and self._engine.serialize(history.result.state) == self._engine.serialize(state)
        return history if is_same else None
