"""What a player's screen shows beside the story, as plain text, for players that have no screen.

All of it comes from the projection. The most important lines come first, so a reader with little room may cut the end.
"""

from collections.abc import Sequence
from typing import Any

from fateline.core.results import Action, Move
from fateline.kinds.simulation.agents import description as simulation
from fateline.kinds.simulation.rules.view import SimulationView
from fateline.kinds.story.agents import description as story
from fateline.kinds.story.rules.view import StoryView
from fateline.kinds.world.agents import description as world
from fateline.kinds.world.rules.view import WorldView


def situation(view: Any, actions: Sequence[Action]) -> str:
    """How a game stands, and what is locked and why. `view` is a `kind_view`."""
    if isinstance(view, StoryView):
        lines = story.lines(view, actions)
    elif isinstance(view, SimulationView):
        lines = simulation.lines(view)
    else:
        assert isinstance(view, WorldView)
        lines = world.lines(view)
    return "\n".join(lines)


def details(view: Any, moves: Sequence[Move]) -> list[str]:
    """For each move, what a menu says of it beyond its label."""
    return simulation.details(view, moves) if isinstance(view, SimulationView) else [""] * len(moves)
