"""What automatic players need of a world."""

from collections.abc import Iterable, Sequence

from fateline.agents.observation import Ending
from fateline.agents.support import AgentSupport, SearchBudget
from fateline.core.results import Action
from fateline.kinds.world.agents.description import lines
from fateline.kinds.world.agents.players import Manager
from fateline.kinds.world.agents.playtest import WorldTester
from fateline.kinds.world.rules.view import WorldView


class WorldSupport(AgentSupport):
    tester = WorldTester
    encoding = f"{__name__}.encoding:WorldEncoding"
    search_budget = SearchBudget(rollouts=3, depth=2_000, moves=1_500)
    search_policies = (Manager,)  # Random play never wins a world.

    def describe(self, view: WorldView, actions: Sequence[Action]) -> Iterable[str]:
        return lines(view)

    def ending(self, view: WorldView) -> Ending:
        if view.ending is None:
            return Ending()
        return Ending(view.ending.resolution, "win" if view.ending.resolution == "objectives_met" else "loss")

    def progress(self, view: WorldView) -> float:
        return sum(1 if e.state == "met" else min(1, e.value / e.target) if e.target else 0 for e in view.objectives)


SUPPORT = WorldSupport()
