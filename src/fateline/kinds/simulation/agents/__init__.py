"""What automatic players need of a simulation."""

from collections.abc import Iterable, Sequence

from fateline.agents.observation import Ending
from fateline.agents.support import AgentSupport, SearchBudget
from fateline.core.results import Action, Move
from fateline.kinds.simulation.agents.description import details, lines
from fateline.kinds.simulation.agents.players import PLAYERS
from fateline.kinds.simulation.agents.playtest import SimulationTester
from fateline.kinds.simulation.rules.view import SimulationView


class SimulationSupport(AgentSupport):
    tester = SimulationTester
    encoding = f"{__name__}.encoding:SimulationEncoding"
    search_budget = SearchBudget(rollouts=8, depth=3_000, moves=5_000)
    # Random play never wins a simulation.
    search_policies = tuple(player for name, player in PLAYERS.items() if name != "careless")

    def describe(self, view: SimulationView, actions: Sequence[Action]) -> Iterable[str]:
        return lines(view)

    def move_details(self, view: SimulationView, moves: Sequence[Move]) -> list[str]:
        return details(view, moves)

    def ending(self, view: SimulationView) -> Ending:
        if view.resolution is None:
            return Ending()
        return Ending(view.resolution, "win" if view.resolution == "goals_met" else "loss" if view.goals else "neutral")

    def progress(self, view: SimulationView) -> float:
        return sum(goal.status == "completed" for goal in view.goals)


SUPPORT = SimulationSupport()
