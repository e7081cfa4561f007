"""`WorldRules`, through which the engine runs a world."""

from collections.abc import Collection, Mapping, Sequence

from fateline.core.canonical import Json
from fateline.core.envelope import decode_stored
from fateline.core.findings import Report
from fateline.core.kind import (
    AchievementKeys,
    CampaignSource,
    Context,
    History,
    Rejected,
    Rules,
    Step,
    refuse_undeclared,
)
from fateline.core.renames import Lineage, Renames
from fateline.core.results import Action, Params, Verdict, to_wire
from fateline.core.text import Line, Texts
from fateline.kinds.world.rules.actions import VERBS
from fateline.kinds.world.rules.audit import Audit
from fateline.kinds.world.rules.blockers import verb_blockers
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.compiled import CompiledContent
from fateline.kinds.world.rules.content import WorldContent
from fateline.kinds.world.rules.new_game import new_world
from fateline.kinds.world.rules.projection import Projection
from fateline.kinds.world.rules.saving.reading import read_world
from fateline.kinds.world.rules.saving.records import parse_stored
from fateline.kinds.world.rules.saving.writing import write_world
from fateline.kinds.world.rules.state import World
from fateline.kinds.world.rules.tick import TickContext
from fateline.kinds.world.rules.updates.adoption import adopt_game
from fateline.kinds.world.rules.updates.fitting import adopt_world
from fateline.kinds.world.rules.updates.migration import Migration, migrate_world, migration_renames
from fateline.kinds.world.rules.updates.outline import Epoch, Outline
from fateline.kinds.world.rules.updates.renaming import names_of, rename_world
from fateline.kinds.world.rules.validation import validate
from fateline.kinds.world.rules.view import WorldOutcome, WorldView, money

# Work is estimated in guest-ticks. A batch with more than this takes about three milliseconds or more.
_LONG_WORK = 1_500
_WORK_OF_AN_EMPTY_TICK = 400
_ROUTE_ENTRIES_PER_WORK = 20


class WorldRules(Rules[World]):
    labels_moves = True

    def __init__(
        self, source: CampaignSource, content: WorldContent, migration: Migration | None, was: Renames
    ) -> None:
        self.catalog = Catalog(content)
        self.description_key = self.catalog.scenario.text.description_key
        self.achievements = {
            each.id: AchievementKeys(each.text.name_key, each.text.description_key, each.hidden)
            for each in content.achievements
        }
        self._compiled = CompiledContent(self.catalog)
        migrates_from, steps = migration.from_version if migration else None, migration_renames(migration)
        self.lineage = Lineage(source.version, was, migrates_from, steps, lambda: names_of(content))
        self.adopts_any_version = bool(was)
        self._epoch = Epoch(self._compiled, source.strings, self.lineage)
        self._migration = migration

    def start(self, ctx: Context, profile_data: Json) -> Step[World]:
        world = new_world(self._compiled, ctx)
        return Step(world, world.resolution is not None)

    def advance(self, state: World, action_id: str, params: Params | None, ctx: Context) -> Step[World] | Rejected:
        if (verb := VERBS.get(action_id)) is None:
            return Rejected("unknown_action")
        if isinstance(arguments := verb.arguments(params or {}), Rejected):
            return arguments
        world = state.copy()
        result = verb.run(TickContext(self._compiled, world, ctx, Audit()), *arguments)
        if isinstance(result, Rejected):
            return result
        return Step(world, world.resolution is not None, tuple(result), label=Line(f"world-graph.action.{action_id}"))

    def body(self, state: World) -> Line:
        targets = self.catalog.objectives
        objectives = [f"{key}:{progress.value}/{targets[key].target}" for key, progress in state.objectives.items()]
        figures = {"tick": state.tick, "guests": len(state.guests), "buildings": len(state.placements)}
        words = {"cash": money(state.finances["cashCents"]), "objectives": ", ".join(objectives) or "-"}
        return Line("world-graph.scene.summary", figures | words)

    def brief(self, scene_text: str) -> str:
        """Without the objectives, which come last and are written for programs."""
        return scene_text.rpartition(" • ")[0] or scene_text

    def actions(self, state: World, texts: Texts) -> tuple[Action, ...]:
        def listed(verb: str, blocker: str | None) -> Action:
            label, reason = f"world-graph.action.{verb}", blocker and f"world-graph.reason.{blocker}"
            return Action(verb, label, texts.get(label), blocker is None, reason, reason and texts.get(reason))

        return () if state.resolution else tuple(listed(*each) for each in verb_blockers(self.catalog, state).items())

    def project(self, state: World, texts: Texts) -> WorldView:
        return Projection(state.find_layout(self._compiled.layouts), state, texts).build()

    def outcome(self, state: World) -> WorldOutcome:
        if (end := state.resolution) is None:
            return WorldOutcome(False, None, None, (), None)
        return WorldOutcome(True, end.resolution, end.resolution, end.objectives_met, end.failure_id)

    def verdict(self, state: World) -> Verdict | None:
        if state.resolution is None:
            return None
        return "win" if state.resolution.resolution == "objectives_met" else "loss"

    def unlocked(self, state: World) -> Sequence[str]:
        return state.achievements

    def encode(self, state: World) -> Json:
        return write_world(state.find_layout(self._compiled.layouts), state)

    def decode(self, data: Json) -> World:
        return read_world(self.catalog, parse_stored(data, "invalid_state"), "invalid_state")

    def migrate(self, data: Json, from_version: str) -> Json | None:
        if self._migration is None or not self.lineage.migrates(from_version):
            return None
        stored = parse_stored(data, "migration_failed")
        return to_wire(migrate_world(self.catalog, self._migration, self.lineage.was, stored))

    def carry(self, data: Json, previous: Rules[World]) -> Json:
        assert isinstance(previous, WorldRules), "a game stays with its kind"
        stored = rename_world(parse_stored(data, "invalid_state"), self.lineage.unversioned(previous.lineage.ancestry))
        return to_wire(adopt_world(self.catalog, stored))

    def adopt(self, data: Json, previous: Rules[World] | None, history: History) -> Json:
        old = None if history.outline is None else decode_stored(history.outline, Outline)
        if isinstance(previous, WorldRules):
            old = previous._epoch.outline(parse_stored(history.stored, "invalid_state"))
        return to_wire(adopt_game(self._epoch, old, data, history))

    def outline(self, state: World) -> Json:
        return to_wire(self._epoch.outline(self.encode(state)))

    def current_achievement_id(self, achievement_id: str) -> str:
        return self.lineage.was("achievement", achievement_id) or achievement_id

    def declared_params(self, action_id: str) -> Collection[str]:
        verb = VERBS.get(action_id)
        return (*verb.required, *verb.optional) if verb else ()

    def refuse_new_params(self, action_id: str, params: Params) -> Rejected | None:
        return refuse_undeclared(params, self.declared_params(action_id)) if action_id in VERBS else None

    def elapsed(self, state: World) -> int:
        return state.tick

    def is_long(self, state: World, action_id: str, params: Mapping[str, object] | None) -> bool:
        ticks = (params or {}).get("ticks")
        if action_id != "advance_ticks" or not isinstance(ticks, int | float):
            return False
        routes = 0 if state.layout and state.layout.is_routed else self.catalog.tiles.size * (len(state.offers) + 1)
        work = _WORK_OF_AN_EMPTY_TICK + len(state.guests) + len(state.staff)
        return 0 < ticks <= self.catalog.content.max_ticks_per_action and (
            ticks * work + routes // _ROUTE_ENTRIES_PER_WORK > _LONG_WORK
        )


def compile_world(source: CampaignSource, report: Report) -> WorldRules | None:
    valid = validate(source, report)
    return WorldRules(source, *valid) if valid else None
