"""The two pipelines of a week. Their order is a rule of the game: each list runs whole, as written."""

from collections.abc import Callable
from typing import TypeAlias

from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.systems import decay, education, employment, events, goals, money, new_week, news

System: TypeAlias = Callable[[WeekContext], WeekContext]


def _for_everyone(rule: Callable[[ActorContext], None]) -> Callable[[WeekContext], None]:
    def run(week: WeekContext) -> None:
        for life in week.lives:
            rule(life)

    return run


def _pipeline(phase: str, **rules: Callable[[WeekContext], None]) -> dict[str, System]:
    def traced(name: str, rule: Callable[[WeekContext], None]) -> System:
        def run(week: WeekContext) -> WeekContext:
            rule(week)
            if week.events:
                week.events.emit("system.ran", system=name, phase=phase)
            return week

        return run

    return {name: traced(name, rule) for name, rule in rules.items()}


END_OF_WEEK = _pipeline(
    "end_of_week",
    employment=employment.employment,
    education=_for_everyone(education.education),
    finance_income=_for_everyone(money.finance_income),
    business=_for_everyone(money.business),
    inventory=_for_everyone(decay.inventory),
    housing=_for_everyone(money.housing),
    finance_reconcile=_for_everyone(money.finance_reconcile),
    needs=_for_everyone(decay.needs),
    relationships=decay.relationships,
    opportunities=news.opportunities,
    events=events.events,
    headline=news.headline,
    goals=goals.goals,
    failure=goals.failure,
    week_limit=goals.week_limit,
    achievements=goals.achievements,
)
START_OF_WEEK = _pipeline(
    "start_of_week",
    time_advance=new_week.time_advance,
    effects=_for_everyone(new_week.effects),
    time_commit=_for_everyone(new_week.time_commit),
    events=new_week.present_events,
)
