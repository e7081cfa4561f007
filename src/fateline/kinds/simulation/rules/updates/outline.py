"""What an update needs to know of a game's own epoch. A save carries it, since it may be opened without that."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from fateline.core.decoding import Model
from fateline.core.renames import Ancestry, Likenesses, Lineage
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import WeekContext
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.updates.chains import Plot, plot_of
from fateline.kinds.simulation.rules.updates.deriving import givable_values, held_values
from fateline.kinds.simulation.rules.updates.fitting import known_targets
from fateline.kinds.simulation.rules.updates.prospects import Prospects
from fateline.kinds.simulation.rules.updates.survey import Name, Survey, is_stray


class Outline(Model, frozen=True):
    ancestry: Ancestry
    likenesses: Likenesses
    plot: Plot
    unheld: dict[str, tuple[str, ...]]
    """By domain, the items, and the values that the epoch can give and the game does not have."""
    week_limit: int | None
    strays: tuple[Name, ...] = ()
    """The values that the game has, and the epoch no longer mentioned."""
    planned: tuple[Name, ...] = ()
    """The definitions that the plan names."""
    failing: tuple[str, ...] = ()
    is_won: bool = False
    """With `failing`, as `standing` gives it."""
    is_lost: bool = False


class Epoch(NamedTuple):
    catalog: Catalog
    survey: Survey
    lineage: Lineage

    def outline(self, state: State) -> Outline:
        catalog, survey, held = self.catalog, self.survey, held_values(state)
        failing, is_won = standing(catalog, state)
        return Outline(
            ancestry=self.lineage.ancestry,
            likenesses=survey.likenesses,
            plot=plot_of(survey, state),
            unheld=_by_domain(givable_values(catalog, survey) - held | {("item", name) for name in catalog.items}),
            week_limit=catalog.scenario.week_limit,
            strays=tuple(sorted(name for name in held if is_stray(survey, name))),
            planned=known_targets(catalog, state),
            failing=tuple(sorted(failing)),
            is_won=is_won,
            is_lost=bool(Prospects(catalog, survey, state).lost_goal()),
        )


def standing(catalog: Catalog, state: State, *, last_week: bool = False) -> tuple[set[str], bool]:
    """The goals that would fail if the week were judged as things stand, and whether the game would be won."""
    world = state.world
    ctx = WeekContext(catalog, state.actors, replace(world, week=world.week - last_week)).player
    failing, is_won = set(), bool(world.goals)
    for progress in world.goals:
        goal, streak = catalog.goals[progress.definition_id], progress.consecutive_weeks_satisfied
        if progress.status != "active":
            is_won &= progress.status == "completed"
            continue
        if goal.failure_conditions is not None and ctx.holds(goal.failure_conditions):
            failing.add(goal.id)
        is_won &= ctx.holds(goal.conditions) and max(1, streak + (not last_week)) >= goal.required_duration_weeks
    return failing, is_won


def _by_domain(names: Iterable[Name]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for domain, name in sorted(names):
        found[domain] = (*found.get(domain, ()), name)
    return found
