"""A simulation's playtest: its players, the content they met, why they lost, and their cash and needs by week."""

from collections.abc import Iterable, Mapping

from fateline.agents.playtest.tester import Item, Tester
from fateline.core.campaign import Campaign
from fateline.core.results import Move
from fateline.core.scene import ActionResult
from fateline.core.state import GameState
from fateline.kinds.simulation.agents.players import PLAYERS
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.runtime import SimulationRules
from fateline.kinds.simulation.rules.stats import NEEDS

_MOVES_A_WEEK = 40
_WEEKS_WITH_NO_LIMIT = 104
_YAML_NAMES = {"housing": "homes", "opportunities": "offers"}


class SimulationTester(Tester):
    players = PLAYERS
    period = "week"

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        assert isinstance(campaign.rules, SimulationRules)
        self._catalog = campaign.rules.catalog
        limit = self._catalog.scenario.week_limit
        self.max_moves = limit * _MOVES_A_WEEK if limit else _WEEKS_WITH_NO_LIMIT * _MOVES_A_WEEK // 4

    def content(self) -> Iterable[Item]:
        yield from super().content()
        for name in ("jobs", "courses", "housing", "items", "projects", "businesses", "events", "opportunities"):
            yield from ((_YAML_NAMES.get(name, name), each) for each in getattr(self._catalog, name))

    def seen_in_move(self, before: GameState, move: Move, result: ActionResult) -> Iterable[Item]:
        state = result.state.kind_state
        if move.action_id == "end_week":
            player = state.actors[0]
            yield from (("offers", offer.definition_id) for offer in state.world.offers)
            yield from (("items", owned.definition_id) for owned in player.inventory)
            yield from (("homes", each.kind_state.actors[0].home.definition_id) for each in (before, result.state))
            if player.employment:
                yield "jobs", player.employment.job_id

    def seen_in_game(self, last: GameState) -> Iterable[Item]:
        yield from super().seen_in_game(last)
        player = last.kind_state.actors[0]
        yield from (("events", event) for event in last.kind_state.world.event_cooldowns)
        yield from (("courses", each.course_id) for each in player.enrollments)
        yield from (("projects", each.definition_id) for each in player.projects)
        yield from (("businesses", each.definition_id) for each in player.businesses)

    def location(self, state: GameState) -> str:
        return f" in week {state.kind_state.world.week}"

    def cause_of_loss(self, last: GameState) -> str:
        world, player = last.kind_state.world, self._player(last)
        if world.resolution.resolution == "week_limit_reached":
            return "out of time for " + ", ".join(g.definition_id for g in world.goals if g.status != "completed")
        signs = ["evicted"] * (player.actor.home.eviction_stage == "evicted")
        worst = {need: 100 if need == "stress" else 0 for need in NEEDS}
        signs += [f"{need} at {value}" for need, value in worst.items() if player.stat("needs", need) == value]
        return f"failed, with {', '.join(signs)}" if signs else f"failed {', '.join(world.resolution.goals_failed)}"

    def measure(self, state: GameState) -> tuple[int, Mapping[str, int]] | None:
        if state.kind_state.plan:
            return None
        player = self._player(state)
        finances = player.actor.finances
        sums = {"cash": finances.cash_cents // 100, "savings": finances.savings_cents // 100}
        return state.kind_state.world.week, sums | {need: player.stat("needs", need) for need in NEEDS}

    def _player(self, state: GameState) -> ActorContext:
        return WeekContext(self._catalog, state.kind_state.actors[:1], state.kind_state.world).player
