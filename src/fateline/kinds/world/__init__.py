"""A tycoon world: guests and staff walk a map, and twenty systems resolve each tick."""

from collections.abc import Sequence
from typing import Any

from fateline.core.findings import Report
from fateline.core.kind import CampaignSource, Kind, Rules
from fateline.core.results import Move
from fateline.core.scene import Scene
from fateline.kinds.world.rules.messages import EVENTS, REASONS, STRINGS

_MOVE_HELP = """\
In a world, time passes only through `advance_ticks` with `ticks`. The other verbs take ids from the view: `build`
(`definitionId`, `x`, `y`, `rotation`), `demolish`, `open_building` and `close_building` (`buildingId`),
`set_price` (`buildingId`, `productId`, `priceCents`), `hire_staff` (`definitionId`), `fire_staff` (`staffId`),
`assign_staff` (`staffId`, and `buildingId` or `zoneId`) and `dismiss_alert` (`alertId`)."""
_INSTRUCTIONS = """\
**A world.** Build, hire and set prices, then let time pass with `advance_ticks`. Nothing is earned until time passes.
Meet the objectives before money or time runs out."""


class WorldKind(Kind):
    id = "world-graph"
    name = "world-graph"
    label = "World"
    genre = "tycoon worlds"
    move_help = _MOVE_HELP
    instructions = _INSTRUCTIONS
    version = "1.0.0"
    reasons = REASONS
    strings = STRINGS
    events = EVENTS
    clock_action = "advance_ticks"
    safe_previews = ("build",)
    independent_actions = (
        "advance_ticks",
        "assign_staff",
        "build",
        "close_building",
        "demolish",
        "dismiss_alert",
        "fire_staff",
        "hire_staff",
        "open_building",
        "set_price",
    )
    libraries = ("numpy",)

    view = f"{__name__}.rules.view:WorldView"
    yaml = f"{__name__}.yaml:FORMAT"
    editors = dict.fromkeys((".yaml", ".yml"), f"{__name__}.yaml.editor:LANGUAGE")
    differ = f"{__name__}.diff:WorldDiffer"
    terminal = f"{__name__}.terminal:run"
    agents = f"{__name__}.agents:SUPPORT"

    def compile(self, source: CampaignSource, report: Report) -> Rules[Any] | None:
        from fateline.kinds.world.rules.runtime import compile_world

        return compile_world(source, report)

    def moves(self, scene: Scene) -> Sequence[Move]:
        from fateline.kinds.world.rules.moves import moves_in

        labels = {action.id: action.label for action in scene.actions}
        return moves_in(scene.view.kind_view, labels) if labels else ()


KIND = WorldKind()
