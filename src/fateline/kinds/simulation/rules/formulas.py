"""Values that are computed on every read and stored nowhere, and the skill check."""

import math
from collections.abc import Iterable

from fateline.kinds.simulation.rules.arithmetic import clamp, ratio, rounded, saturate
from fateline.kinds.simulation.rules.content import Check, Degree, Factor, Housing, Job, Location
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import WEEKS_PER_YEAR
from fateline.kinds.simulation.rules.modifiers import RENT
from fateline.kinds.simulation.rules.state import Home
from fateline.kinds.simulation.rules.tree import field_names

_STAT_SOURCES = {"skill": "skills", "attribute": "attributes", "need": "needs", "reputation": "reputation"}
_PARTIAL_MARGIN = 5


def year_of(week: int) -> int:
    return (week - 1) // WEEKS_PER_YEAR + 1


def home_quality(ctx: ActorContext) -> int:
    home = ctx.home
    return clamp(ratio(home.comfort + home.safety, 2) - ratio(6 * ctx.actor.home.damage, 10))


def energy_recovery_rate(ctx: ActorContext) -> int:
    return saturate(100 + ctx.home.energy_recovery_modifier)


def housing_charge(ctx: ActorContext, home: Home | Housing) -> int:
    """A week's rent, utilities and transport. A working vehicle saves the transport."""
    charge = home.weekly_cost_cents + home.utilities_cents
    if home.transport_cents and not any("vehicle" in item.tags for _, item in ctx.working_items()):
        charge += home.transport_cents
    return ctx.amount(charge, RENT)


def running_costs(ctx: ActorContext) -> int:
    return saturate(sum(item.weekly_cost_cents for _, item in ctx.working_items()))


def working_time(ctx: ActorContext, job: Job) -> int:
    schedule = job.schedule
    commute = 0 if schedule.remote_eligible else ctx.home.commute_modifier
    return saturate(max(0, schedule.weekly_time_cost + commute))


def free_positions(week: WeekContext, job: Job) -> int | None:
    """How many more actors could hold the job; None if there is no limit."""
    if job.positions_available is None:
        return None
    held = sum(1 for ctx in week.contexts if ctx.actor.employment and ctx.actor.employment.job_id == job.id)
    return max(0, job.positions_available - held)


def is_unlocked(ctx: ActorContext, place: Location) -> bool:
    return ctx.holds(place.unlocked_by) or bool(ctx.actor.flags.get(f"unlocked:{place.id}"))


def effective_performance(ctx: ActorContext) -> int | None:
    employment, job = ctx.actor.employment, ctx.job
    if employment is None:
        return None
    return clamp(employment.performance + _weighted_sum(ctx, job.performance.factors if job else (), 50))


def check_chance(ctx: ActorContext, check: Check) -> int:
    named = [ctx.stat(group, key) for group, key in (("skills", check.skill), ("attributes", check.attribute)) if key]
    stat = ratio(sum(named), len(named)) if named else 50
    chance = 50 + stat - check.difficulty - ctx.catalog.check_offset + _weighted_sum(ctx, check.modifiers, 0)
    return max(check.minimum_chance, min(check.maximum_chance, chance))


def check_degree(ctx: ActorContext, check: Check | None, subject_id: str) -> Degree:
    """Roll a check. No check is a success."""
    if check is None:
        return "success"
    margin = check_chance(ctx, check) - ctx.roll("check", subject_id)
    if check.critical_success_margin is not None and margin >= check.critical_success_margin:
        return "critical"
    if margin >= 0:
        return "success"
    if check.critical_failure_margin is not None and -margin >= check.critical_failure_margin:
        return "critical_failure"
    return "partial" if margin >= -_PARTIAL_MARGIN else "failure"


def _weighted_sum(ctx: ActorContext, factors: Iterable[Factor], centre: int) -> int:
    # fsum is exact, whereas the built-in sum of floats differs between versions of Python.
    return rounded(math.fsum([factor.weight * (_factor(ctx, factor) - centre) for factor in factors]))


def _factor(ctx: ActorContext, factor: Factor) -> int:
    source, key = factor.source, factor.key
    if source == "relationship":
        return next((known.affinity for known in ctx.actor.relationships if known.npc_id == key), 0)
    if source == "item":
        return 100 if any(item.id == key for _, item in ctx.working_items()) else 0
    if source == "housing":
        return _home_field(ctx, key)
    return ctx.stat(_STAT_SOURCES[source], key)


def _home_field(ctx: ActorContext, name: str) -> int:
    if name == "quality":
        return home_quality(ctx)
    for home in (ctx.actor.home, ctx.home):
        if attribute := field_names(type(home)).get(name):
            value = getattr(home, attribute)
            return value if type(value) is int else 0
    return 0
