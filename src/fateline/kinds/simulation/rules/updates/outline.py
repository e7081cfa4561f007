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
from fateline.kinds.simulation.rules.updates.payouts import Ledger, ledger_of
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
    wins_in: int | None = None
    """With `failing`, as `standing` gives it."""
    is_lost: bool = False
    ledger: Ledger | None = None


class Epoch(NamedTuple):
    catalog: Catalog
    survey: Survey
    lineage: Lineage

    def outline(self, state: State) -> Outline:
        catalog, survey, held = self.catalog, self.survey, held_values(state)
        (failing, wins_in), prospects = standing(catalog, state), Prospects(catalog, survey, state)
        return Outline(
            ancestry=self.lineage.ancestry,
            likenesses=survey.likenesses,
            plot=plot_of(survey, state),
            unheld=_by_domain(givable_values(catalog, survey) - held | {("item", name) for name in catalog.items}),
            week_limit=catalog.scenario.week_limit,
            strays=tuple(sorted(name for name in held if is_stray(survey, name))),
            planned=known_targets(catalog, state),
            failing=tuple(sorted(failing)),
            wins_in=wins_in,
            is_lost=bool(prospects.lost_goal()),
            ledger=ledger_of(catalog, survey, state, prospects),
        )


def standing(catalog: Catalog, state: State, *, last_week: bool = False) -> tuple[set[str], int | None]:
    """The goals that would fail if the week were judged as things stand, and in how many weeks it would be won."""
    world = state.world
    ctx = WeekContext(catalog, state.actors, replace(world, week=world.week - last_week)).player
    failing, is_won, weeks = set(), bool(world.goals), 1
    for progress in world.goals:
        goal, streak = catalog.goals[progress.definition_id], progress.consecutive_weeks_satisfied
        if progress.status != "active":
            is_won &= progress.status == "completed"
            continue
        if goal.failure_conditions is not None and ctx.holds(goal.failure_conditions):
            failing.add(goal.id)
        is_won &= ctx.holds(goal.conditions)
        weeks = max(weeks, goal.required_duration_weeks - (max(0, streak - 1) if last_week else streak))
    limit = catalog.scenario.week_limit
    return failing, weeks if is_won and (limit is None or world.week + weeks - 1 <= limit) else None


def _by_domain(names: Iterable[Name]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for domain, name in sorted(names):
        found[domain] = (*found.get(domain, ()), name)
    return found
