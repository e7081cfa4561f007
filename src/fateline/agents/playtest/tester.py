"""What a kind may add to a playtest: its own players, content to look out for, causes of loss and charts."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from fateline.agents.observation import Observation, Policy, PolicyFactory
from fateline.core.campaign import Campaign
from fateline.core.results import Move
from fateline.core.scene import ActionResult
from fateline.core.state import GameState

Item: TypeAlias = tuple[str, str]
"""A piece of content: its category, such as `nodes`, and its id."""


def random_policy(rng: random.Random) -> Policy:
    def shuffled(observation: Observation) -> Sequence[Move]:
        moves = list(observation.moves)
        rng.shuffle(moves)
        return moves

    return shuffled


class Tester:
    """Works for any kind as it is. It measures games for their author, so unlike its players it may read states."""

    players: Mapping[str, PolicyFactory] = {"random": random_policy}
    max_moves = 2_000
    """A game that is longer counts as unfinished."""
    period = "move"
    """The unit of the charts' time axis."""
    fault_codes: frozenset[str] = frozenset()
    """The rejections that show a fault in the content, and not just a poor move."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    def content(self) -> Iterable[Item]:
        """Everything that a game might show."""
        yield from (("endings", name) for name in sorted(self.campaign.rules.terminal_ids or ()))
        yield from (("achievements", name) for name in self.campaign.rules.achievements)

    def seen_in_move(self, before: GameState, move: Move, result: ActionResult) -> Iterable[Item]:
        return ()

    def seen_in_game(self, last: GameState) -> Iterable[Item]:
        rules = self.campaign.rules
        yield from (("achievements", name) for name in rules.unlocked(last.kind_state))
        if (ending := rules.outcome(last.kind_state).terminal_id) is not None:
            yield "endings", ending

    def location(self, state: GameState) -> str:
        """Where a game is stuck, to put in a message: such as ` at "cellar"`."""
        return ""

    def cause_of_loss(self, last: GameState) -> str | None:
        return None

    def measure(self, state: GameState) -> tuple[int, Mapping[str, int]] | None:
        """The period that a state is in, and the values to chart there. The last state of each period counts."""
        return None
