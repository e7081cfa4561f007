"""A life, a week at a time: the player plans the week's actions, and a fixed list of systems resolves it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fateline.core.findings import Report
from fateline.core.kind import CampaignSource, Kind, ProfileData, Rules
from fateline.core.results import Move
from fateline.core.scene import Scene
from fateline.kinds.simulation.rules.messages import EVENTS, REASONS, STRINGS

if TYPE_CHECKING:
    from fateline.kinds.simulation.rules.view import SimulationView

_MOVE_HELP = """\
In a simulation, add to the week's plan with `plan.add`, using the params of an option in `scene.view.kindView`,
take one back with `plan.remove` and its `index`, then play the week with `end_week`."""
_INSTRUCTIONS = """\
**A simulation.** Plan a week, then play it. `plan.add` puts something in the plan, `plan.remove` takes it out, and
`end_week` plays the week. Nothing happens until you end it. Keep your needs and money out of danger, and work toward
the goals."""


class SimulationKind(Kind):
    id = "simulation"
    name = "simulation"
    label = "Life"
    genre = "weekly life simulations"
    move_help = _MOVE_HELP
    instructions = _INSTRUCTIONS
    version = "1.0.0"
    reasons = REASONS
    strings = STRINGS
    events = EVENTS
    independent_actions = ("plan.add",)

    view = f"{__name__}.rules.view:SimulationView"
    yaml = f"{__name__}.yaml:FORMAT"
    editors = dict.fromkeys((".yaml", ".yml"), f"{__name__}.yaml.editor:LANGUAGE")
    differ = f"{__name__}.diff:SimulationDiffer"
    terminal = f"{__name__}.terminal:run"
    agents = f"{__name__}.agents:SUPPORT"

    @cached_property
    def profile(self) -> ProfileData:
        from fateline.kinds.simulation.rules.profile import ChainProgress

        return ChainProgress()

    def compile(self, source: CampaignSource, report: Report) -> Rules[Any] | None:
        from fateline.kinds.simulation.rules.runtime import compile_simulation

        return compile_simulation(source, report)

    def moves(self, scene: Scene) -> Sequence[Move]:
        """Each option, then ending the week if the plan will pass, then removing entries. All of them are accepted."""
        if not scene.actions:
            return ()
        labels = {action.id: action.label for action in scene.actions}
        view: SimulationView = scene.view.kind_view
        moves = [Move("plan.add", dict(option.params), option.label) for option in view.options]
        if view.plan.forecast.passes:
            moves.append(Move("end_week", None, labels["end_week"]))
        for index, planned in enumerate(view.plan.actions):
            if planned.problem:
                moves.append(Move("plan.remove", {"index": index}, f"{labels['plan.remove']}: {planned.label}"))
        if view.plan.actions:
            moves.append(Move("plan.clear", None, labels["plan.clear"]))
        return moves

    def move_detail(self, action_id: str, before: Scene, after: Scene) -> str | None:
        """The label of the entry that the plan gained or lost."""
        if action_id not in ("plan.add", "plan.remove"):
            return None
        planned = after.view.kind_view.plan.actions
        if action_id == "plan.add":
            changed = planned[-1:]
        else:
            kept = {entry.id for entry in planned}
            changed = [entry for entry in before.view.kind_view.plan.actions if entry.id not in kept]
        return ": ".join(entry.label for entry in changed) or None


KIND = SimulationKind()
