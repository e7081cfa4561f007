"""`SimulationRules`, through which the engine runs a simulation."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import astuple

from fateline.core.campaign import authored_version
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
from fateline.kinds.simulation.rules.arithmetic import money
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.document import Content, Migration
from fateline.kinds.simulation.rules.formulas import year_of
from fateline.kinds.simulation.rules.new_game import new_game
from fateline.kinds.simulation.rules.paths import compile_conditions
from fateline.kinds.simulation.rules.profile import EpochProgress, write_chains
from fateline.kinds.simulation.rules.projection import Projection
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.stats import NEEDS
from fateline.kinds.simulation.rules.turn import SUBMISSIONS
from fateline.kinds.simulation.rules.updates.adoption import adopt_game
from fateline.kinds.simulation.rules.updates.decoding import decode_state, parse_state
from fateline.kinds.simulation.rules.updates.fitting import adopt_state, declared_state, known_targets
from fateline.kinds.simulation.rules.updates.migration import migrate_state, migration_renames
from fateline.kinds.simulation.rules.updates.outline import Epoch, Outline
from fateline.kinds.simulation.rules.updates.survey import Survey
from fateline.kinds.simulation.rules.validation import validate
from fateline.kinds.simulation.rules.view import SimulationOutcome, SimulationView

_PARAMS: Mapping[str, tuple[str, ...]] = {
    "plan.add": ("actionType", "targetId", "amountCents", "choiceId", "close"),
    "plan.remove": ("index",),
}
_LONGEST = {"targetId": 200, "choiceId": 200, "amountCents": 20, "close": 20}


class SimulationRules(Rules[State]):
    def __init__(self, source: CampaignSource, content: Content, migration: Migration | None, was: Renames) -> None:
        self.catalog = Catalog(source.id, compile_conditions(content))
        self.description_key = content.description_key
        self.achievements = {
            each.id: AchievementKeys(each.name_key, each.description_key, each.hidden) for each in content.achievements
        }
        survey, migrates_from = Survey(content, source.strings), migration.from_version if migration else None
        self.lineage = Lineage(source.version, was, migrates_from, migration_renames(migration), lambda: survey.names)
        self.adopts_any_version = bool(was)
        self._epoch = Epoch(self.catalog, survey, self.lineage)
        self._progress = EpochProgress(survey, self.lineage)
        if authored_version(source.version) != source.version:  # Other engines read the profiles of a plain document.
            self.profile = self._progress
        self._strings = source.strings
        self._migration = migration
        if migration:
            self.unmigrated_code = "migration_failed"

    def start(self, ctx: Context, profile_data: Json) -> Step[State]:
        return Step(new_game(self.catalog, self._progress.carried(profile_data, self.catalog.campaign_id)))

    def advance(self, state: State, action_id: str, params: Params | None, ctx: Context) -> Step[State] | Rejected:
        submit = SUBMISSIONS.get(action_id)
        return submit(self.catalog, state, params or {}, ctx) if submit else Rejected("unknown_action")

    def body(self, state: State) -> Line:
        ctx, week = WeekContext(self.catalog, state.actors[:1], state.world).player, state.world.week
        figures = {"week": week, "year": year_of(week), "cash": money(ctx.actor.finances.cash_cents)}
        needs = {need: ctx.stat("needs", need) for need in NEEDS}
        return Line(self.catalog.content.scene_template_key, figures | needs)

    def actions(self, state: State, texts: Texts) -> tuple[Action, ...]:
        if state.world.resolution:
            return ()
        if (actions := texts.memo.get("actions")) is None:
            keys = zip(SUBMISSIONS, astuple(self.catalog.content.action_label_keys), strict=True)
            actions = texts.memo["actions"] = tuple(Action(name, key, texts.get(key), True) for name, key in keys)
        return tuple(actions)

    def project(self, state: State, texts: Texts) -> SimulationView:
        return Projection(self.catalog, state, texts).build()

    def outcome(self, state: State) -> SimulationOutcome:
        if (end := state.world.resolution) is None:
            return SimulationOutcome(False, None, None, (), ())
        return SimulationOutcome(True, end.resolution, end.resolution, end.goals_met, end.goals_failed)

    def verdict(self, state: State) -> Verdict | None:
        """Running out of weeks is a loss if there were goals to reach in them."""
        if (end := state.world.resolution) is None:
            return None
        return "win" if end.resolution == "goals_met" else "loss" if state.world.goals else "neutral"

    def unlocked(self, state: State) -> Sequence[str]:
        return state.world.achievements

    def encode(self, state: State) -> Json:
        return state

    def decode(self, data: Json) -> State:
        return decode_state(self.catalog, data)

    def migrate(self, data: Json, from_version: str) -> Json | None:
        if self._migration is None or not self.lineage.migrates(from_version):
            return None
        return to_wire(migrate_state(self.catalog, self._strings, self._migration, self.lineage.was, data))

    def carry(self, data: Json, previous: Rules[State]) -> Json:
        assert isinstance(previous, SimulationRules), "a game stays with its kind"
        renames = self.lineage.unversioned(previous.lineage.ancestry)
        state = declared_state(self.catalog, parse_state(data, "invalid_state"), renames)
        return to_wire(adopt_state(self.catalog, self._strings, state, known_targets(previous.catalog, state)))

    def adopt(self, data: Json, previous: Rules[State] | None, history: History) -> Json:
        old = None if history.outline is None else decode_stored(history.outline, Outline)
        if isinstance(previous, SimulationRules):
            old = previous._epoch.outline(parse_state(history.stored, "invalid_state"))
        return to_wire(adopt_game(self._epoch, old, data, history))

    def outline(self, state: State) -> Json:
        return to_wire(self._epoch.outline(state))

    def current_achievement_id(self, achievement_id: str) -> str:
        return self.lineage.was("achievement", achievement_id) or achievement_id

    def profile_data(self, state: State) -> Json:
        return write_chains(state.carried) if state.carried else None

    def declared_params(self, action_id: str) -> Collection[str]:
        return _PARAMS.get(action_id, ())

    def refuse_new_params(self, action_id: str, params: Params) -> Rejected | None:
        if action_id not in SUBMISSIONS:
            return None
        # A plan keeps its params unjudged until the week ends, so they must be no longer than they can need to be.
        for name, value in params.items():
            if name in _LONGEST and isinstance(value, str) and len(value) > _LONGEST[name]:
                return Rejected("invalid_params", path=name)
        return refuse_undeclared(params, self.declared_params(action_id))


def compile_simulation(source: CampaignSource, report: Report) -> SimulationRules | None:
    valid = validate(source, report)
    return SimulationRules(source, *valid) if valid else None
