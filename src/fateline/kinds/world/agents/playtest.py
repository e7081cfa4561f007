"""A world is played by a manager, by someone who acts at random, and by someone who does nothing."""

import random
from collections.abc import Iterable, Iterator, Mapping

from fateline.agents.observation import Observation, Policy
from fateline.agents.playtest.tester import Item, Tester
from fateline.core.campaign import Campaign
from fateline.core.results import Move
from fateline.core.scene import ActionResult
from fateline.core.state import GameState
from fateline.kinds.world.agents.players import Manager, wait
from fateline.kinds.world.rules.runtime import WorldRules
from fateline.kinds.world.rules.state import World

_DAYS_WITH_NO_LIMIT = 30
_MOVES_A_DAY = 20


def idle(rng: random.Random) -> Policy:
    return lambda observation: [wait(observation.view, waits_per_day=1)]


def erratic(rng: random.Random) -> Policy:
    """Picks a verb and then one of its moves, and lets time pass about every third move."""

    def moves(observation: Observation) -> Iterator[Move]:
        listed = [move for move in observation.moves if move.action_id != "advance_ticks"]
        if listed and rng.randrange(3):
            verb = rng.choice(sorted({move.action_id for move in listed}))
            yield rng.choice([move for move in listed if move.action_id == verb])
        yield wait(observation.view, waits_per_day=4)

    return moves


class WorldTester(Tester):
    players = {"manager": Manager, "random": erratic, "idle": idle}
    period = "day"

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        assert isinstance(campaign.rules, WorldRules)
        self._catalog = catalog = campaign.rules.catalog
        day, limit = catalog.content.ticks_per_day, catalog.scenario.time_limit_ticks
        batches = -(-day // catalog.content.max_ticks_per_action)
        days = _DAYS_WITH_NO_LIMIT if limit is None else -(-limit // day)
        self.max_moves = max(1, days) * _MOVES_A_DAY * batches + (0 if limit is None else Tester.max_moves)

    def content(self) -> Iterable[Item]:
        yield from super().content()
        for category in ("buildings", "objectives", "policies"):
            yield from ((category, name) for name in getattr(self._catalog, category))

    def seen_in_move(self, before: GameState, move: Move, result: ActionResult) -> Iterable[Item]:
        world: World = result.state.kind_state
        yield from (("buildings", each.definition_id) for each in world.placements)
        yield from (("policies", name) for name in world.policies)

    def seen_in_game(self, last: GameState) -> Iterable[Item]:
        yield from super().seen_in_game(last)
        yield from (("objectives", name) for name, each in last.kind_state.objectives.items() if each.state == "met")

    def location(self, state: GameState) -> str:
        return f" at tick {state.kind_state.tick}"

    def cause_of_loss(self, last: GameState) -> str | None:
        world: World = last.kind_state
        return world.resolution.failure_id if world.resolution else None

    def measure(self, state: GameState) -> tuple[int, Mapping[str, int]]:
        world: World = state.kind_state
        figures = {"cash": world.finances["cashCents"] // 100, "guests": len(world.guests)}
        day = -(-world.tick // self._catalog.content.ticks_per_day)
        return day, figures | {"unhappy departures": world.counters["guestsDissatisfied"]}
