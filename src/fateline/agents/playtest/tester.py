"""What a kind may add to a playtest: its own players, content to look out for, causes of loss and charts."""

import importlib
import importlib.util
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine
from fateline.core.results import Move
from fateline.core.scene import ActionResult
from fateline.core.state import GameState

Policy: TypeAlias = Callable[[GameState], Iterable[Move]]
"""The moves to try next, best first. The first that the engine accepts is made."""
Strategy: TypeAlias = Callable[[PureEngine, random.Random], Policy]
"""Makes the player of one game, whose only source of chance is the generator given."""
Item: TypeAlias = tuple[str, str]
"""A piece of content: its category, such as `nodes`, and its id."""


def at_random(engine: PureEngine, chance: random.Random) -> Policy:
    def shuffled(state: GameState) -> Sequence[Move]:
        moves = list(engine.moves(state))
        chance.shuffle(moves)
        return moves

    return shuffled


class Tester:
    """Serves any kind as it is. A kind's own is `TESTER` in the module beside this one that is named after the kind."""

    players: Mapping[str, Strategy] = {"random": at_random}
    max_moves = 2_000
    """A game that is longer counts as unfinished."""
    period = "move"
    """What the charts count along."""
    faults: frozenset[str] = frozenset()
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

    def whereabouts(self, state: GameState) -> str:
        """Such as ` at "cellar"`, which tells apart the places where games get stuck."""
        return ""

    def cause_of_loss(self, last: GameState) -> str | None:
        return None

    def measure(self, state: GameState) -> tuple[int, Mapping[str, int]] | None:
        """The period that a state is in, and the values to chart there. The last state of each period counts."""
        return None


def tester_for(campaign: Campaign) -> Tester:
    name = f"{campaign.kind.package}.agents.playtest"
    tester: type[Tester] = importlib.import_module(name).TESTER if importlib.util.find_spec(name) else Tester
    return tester(campaign)
