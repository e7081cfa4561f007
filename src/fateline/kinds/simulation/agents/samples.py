"""Games on which to try an update. Random moves end a simulation before it has had many of its events."""

import random
from collections.abc import Iterable, Iterator
from itertools import chain

from fateline.agents.observing import LiveObservation
from fateline.content.engine import Engine
from fateline.content.registry import Registry
from fateline.core.campaign import Campaign
from fateline.core.results import Move
from fateline.core.scene import ActionResult
from fateline.core.state import GameState
from fateline.kinds.simulation.agents.players import PLAYERS

_PLAYERS = ("worker", "student", "maker")
_MOVES = 400


def sample_weeks(campaign: Campaign) -> Iterator[GameState]:
    """The start of each week of a few games. The first game takes each event's first choice, and so on."""
    engine = Engine(Registry.of([campaign]))
    for number, name in enumerate(_PLAYERS):
        play = PLAYERS[name](random.Random(name))
        result = engine.create_game(campaign.id, f"sample-{name}")
        for _ in range(_MOVES):
            observation = LiveObservation(campaign, result)
            answers = [move for move in observation.moves if "choiceId" in (move.params or {})]
            wanted = chain([answers[number % len(answers)]] if answers else [], play(observation))
            if (made := _first_allowed(engine, result.state, wanted)) is None:
                break
            move, result = made
            if result.state.status != "active":
                break
            if move.action_id == "end_week":
                yield result.state


def _first_allowed(engine: Engine, state: GameState, moves: Iterable[Move]) -> tuple[Move, ActionResult] | None:
    for move in moves:
        if (result := engine.submit_action(state, move.action_id, move.params)).ok:
            return move, result
    return None
