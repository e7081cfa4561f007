"""What an update needs to know of a world's own epoch. A save carries it, since it may be opened without that."""

from collections.abc import Mapping
from functools import cached_property

from fateline.core.decoding import Model
from fateline.core.kind import Context
from fateline.core.renames import Ancestry, Likenesses, Lineage, likenesses
from fateline.kinds.world.rules.compiled import CompiledContent
from fateline.kinds.world.rules.language import Ref
from fateline.kinds.world.rules.new_game import new_world
from fateline.kinds.world.rules.saving.records import Stored
from fateline.kinds.world.rules.updates import ground, timeline
from fateline.kinds.world.rules.updates.payouts import Payout, payouts_of
from fateline.kinds.world.rules.updates.prospects import countdowns, lost_objectives


class Outline(Model, frozen=True):
    ancestry: Ancestry
    likenesses: Likenesses
    ground: ground.Ground
    time_limit: int | None
    most_ticks: int
    """That one move can take."""
    schedule: tuple[timeline.Due, ...] = ()
    switches: tuple[tuple[timeline.Switch, tuple[timeline.Setting, ...]], ...] = ()
    """How each has been set so far."""
    recurring: tuple[timeline.Switch, ...] = ()
    """Those that a sale, an incident or a policy can set."""
    products: tuple[str, ...] = ()
    incidents: tuple[str, ...] = ()
    strays: tuple[Ref, ...] = ()
    """What the game has locked or unlocked, and the epoch lacked already."""
    measured: tuple[str, ...] = ()
    """The objectives that do not count their own progress."""
    countdowns: dict[str, int] = {}
    payouts: tuple[Payout, ...] = ()
    is_lost: bool = False


class Epoch:
    def __init__(self, compiled: CompiledContent, strings: Mapping[str, str], lineage: Lineage) -> None:
        self.compiled, self.catalog, self.lineage, self._strings = compiled, compiled.catalog, lineage, strings

    @cached_property
    def met_at_start(self) -> set[str]:
        objectives = new_world(self.compiled, Context("", 0)).objectives
        return {name for name, progress in objectives.items() if progress.state == "met"}

    @cached_property
    def likenesses(self) -> Likenesses:
        return {
            "objective": likenesses(self.catalog.objectives.entries, self._strings),
            "achievement": likenesses(self.catalog.achievements.entries, self._strings),
        }

    def outline(self, stored: Stored) -> Outline:
        catalog, names = self.catalog, self.lineage.names
        switches = timeline.past_switches(catalog, stored, self.met_at_start)
        return Outline(
            ancestry=self.lineage.ancestry,
            likenesses=self.likenesses,
            ground=ground.ground_of(catalog, stored),
            time_limit=catalog.scenario.time_limit_ticks,
            most_ticks=catalog.content.max_ticks_per_action,
            schedule=timeline.schedule_at(catalog, stored.tick),
            switches=tuple((switch, tuple(settings)) for switch, settings in switches.items()),
            recurring=timeline.recurring_switches(catalog),
            products=catalog.products.ids,
            incidents=catalog.incidents.ids,
            strays=tuple(ref for ref in (*stored.unlocked, *stored.locked) if ref.id not in names[ref.kind]),
            measured=tuple(each.id for each in catalog.objectives.entries if each.progress_metric),
            countdowns=countdowns(self.compiled, stored),
            payouts=payouts_of(catalog, stored, self.met_at_start),
            is_lost=bool(lost_objectives(catalog, stored)),
        )
