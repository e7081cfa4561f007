"""The systems that end one week and start the next. Their order is a rule of the game."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.systems import decay, education, employment, events, goals, money, new_week, news

System: TypeAlias = Callable[[WeekContext], None]


def run_systems(week: WeekContext, phase: str, systems: Mapping[str, System]) -> None:
    for name, system in systems.items():
        system(week)
        if week.events:
            week.events.emit("system.ran", system=name, phase=phase)


def _for_everyone(rule: Callable[[ActorContext], None]) -> System:
    def run(week: WeekContext) -> None:
        for ctx in week.contexts:
            rule(ctx)

    return run


END_OF_WEEK: Mapping[str, System] = {
    "employment": employment.employment,
    "education": _for_everyone(education.education),
    "finance_income": _for_everyone(money.finance_income),
    "business": _for_everyone(money.business),
    "inventory": _for_everyone(decay.inventory),
    "housing": _for_everyone(money.housing),
    "finance_reconcile": _for_everyone(money.finance_reconcile),
    "needs": _for_everyone(decay.needs),
    "relationships": decay.relationships,
    "opportunities": news.opportunities,
    "events": events.events,
    "headline": news.headline,
    "goals": goals.goals,
    "failure": goals.failure,
    "week_limit": goals.week_limit,
    "achievements": goals.achievements,
}
START_OF_WEEK: Mapping[str, System] = {
    "time_advance": new_week.time_advance,
    "effects": _for_everyone(new_week.effects),
    "time_commit": _for_everyone(new_week.time_commit),
    "events": new_week.present_events,
}
