"""Automatic players for any simulation. They know only what the view shows, and so nothing of a goal's conditions.

All but the careless one keep fed, rested, employed and solvent. They differ in what they do with the time and money
that is left.
"""

import random
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TypeAlias

from fateline.agents.observation import Observation, PolicyFactory
from fateline.core.results import Move
from fateline.kinds.simulation.rules.view import Option, SimulationView

Steps: TypeAlias = Iterator[Move]
Score: TypeAlias = Callable[[Option], float]
"""How much an option is wanted. One that scores 0 or less is never taken."""

_END, _CLEAR = Move("end_week", None, ""), Move("plan.clear", None, "")
_RESERVE_WEEKS = 2
_USUAL_WEEKS = 52
_MAX_REPEATS = 4
_RETRY_TRIP_WEEKS = 3
"""How long a player waits before travelling again for something that was not available there."""


class _CarelessPlayer:
    view: SimulationView

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._steps: Steps = iter(())
        self._week = 0

    def __call__(self, observation: Observation) -> Iterable[Move]:
        self.view = observation.view
        if self.view.plan.week != self._week:
            self._week, self._steps = self.view.plan.week, self.week()
        answers = [option for option in self.view.options if option.choice_id is not None]
        yield _add(self.answer(answers)) if answers else next(self._steps, _END)
        # Reached only if that move was refused. The plan may need another entry, or to be cleared.
        yield from map(_add, self.view.options)
        if self.view.plan.actions:
            yield _CLEAR

    def answer(self, answers: list[Option]) -> Option:
        return self.rng.choice(answers)

    def week(self) -> Steps:
        """The week's plan, a move at a time. This one picks a few options at random."""
        for _ in range(self.rng.randint(0, 6)):
            if self.view.options:
                wanted = self.rng.choice(sorted({option.action_type for option in self.view.options}))
                yield _add(self.rng.choice([each for each in self.view.options if each.action_type == wanted]))


class _Worker(_CarelessPlayer):
    """Works overtime and saves."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self._wasted_trip_week: dict[str, int] = {}

    @property
    def spare_cents(self) -> int:
        forecast = self.view.plan.forecast
        return (
            forecast.cash_cents - _RESERVE_WEEKS * forecast.bills_cents + min(forecast.wage_cents, forecast.bills_cents)
        )

    @property
    def is_early(self) -> bool:
        """Whether there is still time for an investment to pay off."""
        return self.view.plan.week < (self.view.calendar.week_limit or _USUAL_WEEKS) * 2 // 3

    def answer(self, answers: list[Option]) -> Option:
        return self.rng.choice(
            [each for each in answers if each.money_cost_cents <= max(0, self.spare_cents)] or answers
        )

    def week(self) -> Steps:
        yield from self.repeat("eat", lambda needs: needs["satiety"] < 55)
        yield from self.repeat("rest", lambda needs: needs["energy"] < 35)
        yield from self.plan_best("accept_opportunity", self.offer_score)
        yield from self.earn()
        yield from self.meet_commitments()
        yield from self.repeat("rest", lambda needs: needs["energy"] < 60 or needs["stress"] > 55)
        if self.view.plan.week % 2:
            yield from self.look_after_self()
        yield from self.pursue()
        yield from self.bank()
        yield from self.look_after_self()

    def pursue(self) -> Steps:
        """What this player does with the time and money that is left."""
        if self.view.career.current_employment and self.view.plan.forecast.needs["stress"] < 60:
            yield from self.plan_best("work_overtime", lambda option: option.facts["extraPayCents"])

    def is_saving_up(self) -> bool:
        """Whether cash is wanted for something, and so kept out of the bank."""
        return False

    def earn(self) -> Steps:
        career = self.view.career
        if career.current_employment:
            yield from self.plan_best("work", always=True)
            if career.current_employment.weeks_at_current_pay >= 8:
                yield from self.plan_best("negotiate_job_terms")
        elif not career.pending_applications:
            yield from self.plan_best("search_for_work", always=True)
            yield from self.plan_best("apply_for_job", lambda o: o.facts["weeklyPayCents"] * self.rng.uniform(0.7, 1.3))

    def meet_commitments(self) -> Steps:
        """Overdue bills, businesses and courses."""
        if 0 < self.view.finances.overdue_balance_cents <= self.view.plan.forecast.cash_cents:
            yield from self.plan_best("pay_bills", always=True, keep_reserve=False)
        for _ in self.view.businesses:
            yield from self.plan_best("operate_business", lambda option: "close" not in option.params)
        for course in self.view.education.enrollments:
            if course.status == "active":
                this = partial(_is_for, course.course_id)
                yield from self.plan_best("attend_class", this, always=True)
                weeks_left = max(1, course.duration_weeks - course.weeks_completed)
                for _ in range(-((course.study_units - course.study_units_needed) // weeks_left)):
                    yield from self.plan_best("study", this, always=True)

    def look_after_self(self) -> Steps:
        view = self.view
        if min(view.plan.forecast.needs["health"], view.plan.forecast.needs["happiness"]) < 70:
            yield from self.plan_best("exercise")
        affinity = {each.npc_id: each.affinity for each in view.relationships}
        yield from self.plan_best(
            "socialize", lambda o: (affinity.get(o.target_id or "", 0) + 20 * self.rng.random()) % 90
        )
        if any(owned.condition < 50 for owned in view.inventory):
            yield from self.plan_best("repair_item", lambda option: 50 - option.facts["condition"])
        if view.plan.forecast.needs["happiness"] < 60 and self.spare_cents > 0:
            owned = {each.definition_id for each in view.inventory}
            yield from self.plan_best(
                "shop", lambda o: o.target_id not in owned and self.rng.random() / (1 + o.money_cost_cents)
            )
        if view.plan.forecast.wage_cents > 3 * view.plan.forecast.bills_cents:
            yield from self.plan_best("move_housing", self.home_score)

    def bank(self) -> Steps:
        debt = self.view.finances.debt_cents
        if self.spare_cents > self.view.plan.forecast.bills_cents and (debt or not self.is_saving_up()):
            kind = "repay_debt" if debt else "deposit_savings"
            yield from self.travel_for(kind, always=False)
            if option := next((each for each in self.view.options if each.action_type == kind), None):
                amount = min(self.spare_cents, option.max_amount_cents or 0)
                yield Move("plan.add", option.params | {"amountCents": amount}, "")

    def offer_score(self, option: Option) -> float:
        job = self.view.career.current_employment
        kind = next(offer.kind for offer in self.view.active_opportunities if offer.id == option.target_id)
        if kind in ("job_offer", "promotion"):
            return option.facts.get("weeklyPayCents", float("inf")) - (job.weekly_pay_cents if job else 0)
        return self.home_score(option) if kind == "housing" else kind == "social"

    def home_score(self, option: Option) -> float:
        affordable = 2.5 * option.facts.get("weeklyCostCents", 0) <= self.view.plan.forecast.wage_cents
        return affordable * (option.facts.get("comfort", 0) - self.view.housing.quality - 15)

    def repeat(self, action_type: str, wanted: Callable[[Mapping[str, int]], bool]) -> Steps:
        for _ in range(_MAX_REPEATS):
            if wanted(self.view.plan.forecast.needs):
                yield from self.plan_best(action_type)

    def plan_best(
        self, action_type: str, score: Score = lambda option: 1, always: bool = False, keep_reserve: bool = True
    ) -> Steps:
        """Plan the best option of a type, going to where it can be done. `keep_reserve` spends only spare cash."""
        start = self.view.plan.forecast.location_id
        yield from self.travel_for(action_type, always)
        limit = max(0, self.spare_cents) if keep_reserve else self.view.plan.forecast.cash_cents
        offered = [each for each in self.view.options if each.action_type == action_type]
        rated = [(score(each), each) for each in offered if each.money_cost_cents <= limit]
        value, best = max(rated, key=lambda pair: pair[0], default=(0, None))
        if best is not None and value > 0:
            yield _add(best)
        elif start != self.view.plan.forecast.location_id:
            self._wasted_trip_week[action_type] = self.view.plan.week

    def travel_for(self, action_type: str, always: bool) -> Steps:
        lately = self.view.plan.week - self._wasted_trip_week.get(action_type, -_RETRY_TRIP_WEEKS) < _RETRY_TRIP_WEEKS
        if any(option.action_type == action_type for option in self.view.options) or (lately and not always):
            return
        for place in _route(self.view, action_type):
            option = next((o for o in self.view.options if o.action_type == "travel" and o.target_id == place), None)
            if option is None or option.time_cost >= self.view.plan.forecast.time_left:
                return
            yield _add(option)


class _Specialist(_Worker, ABC):
    """Spends on things of one type until it has `enough`, and works overtime when it is not busy with one."""

    action_type: str
    enough: int

    @abstractmethod
    def taken(self) -> list[str]:
        """The ids of the things of its type that count toward `enough`."""

    def is_busy(self) -> bool:
        return False

    def is_saving_up(self) -> bool:
        return len(self.taken()) < self.enough and self.is_early

    def pursue(self) -> Steps:
        if self.is_saving_up() and not self.is_busy() and self.spare_cents > 0:
            taken = self.taken()
            yield from self.plan_best(
                self.action_type,
                lambda o: o.target_id not in taken and (1 + o.money_cost_cents) * self.rng.uniform(0.6, 1.4),
            )
        if not self.is_busy():
            yield from super().pursue()


class _Student(_Specialist):
    """Takes courses, one at a time."""

    action_type, enough = "enroll_course", 3

    def taken(self) -> list[str]:
        return list(self.view.education.completed_course_ids)

    def is_busy(self) -> bool:
        return any(each.status == "active" for each in self.view.education.enrollments)

    def pursue(self) -> Steps:
        yield from super().pursue()
        if any(each.type == self.action_type for each in self.view.plan.actions):
            yield from self.plan_best("attend_class")


class _Founder(_Specialist):
    """Opens businesses."""

    action_type, enough = "start_business", 3

    def taken(self) -> list[str]:
        return [each.definition_id for each in self.view.businesses if each.status == "operating"]


class _Maker(_Worker):
    """Works on projects, one at a time."""

    def is_busy(self) -> bool:
        return any(each.status == "in_progress" for each in self.view.projects)

    def is_saving_up(self) -> bool:
        return self.is_early

    def pursue(self) -> Steps:
        if not self.is_busy():
            taken = [each.definition_id for each in self.view.projects]
            yield from self.plan_best("start_project", lambda o: o.target_id not in taken and 1 + o.money_cost_cents)
        for _ in range(_MAX_REPEATS - 1):
            if self.is_busy() or any(each.type == "start_project" for each in self.view.plan.actions):
                yield from self.plan_best("work_on_project")


def _add(option: Option) -> Move:
    return Move("plan.add", option.params, option.label)


def _is_for(target_id: str, option: Option) -> bool:
    return option.target_id == target_id


def _route(view: SimulationView, action_type: str) -> tuple[str, ...]:
    """The fewest steps to a place that allows the action; none if this one does, or none does."""
    places = {place.id: place for place in view.places}
    routes: dict[str, tuple[str, ...]] = {view.plan.forecast.location_id: ()}
    waiting = deque(routes)
    while waiting:
        place = places.get(waiting.popleft())
        if place is None:
            continue
        if action_type in place.action_types:
            return routes[place.id]
        onward = [each for each in place.connections if each not in routes]
        routes |= {each: (*routes[place.id], each) for each in onward}
        waiting += onward
    return ()


PLAYERS: Mapping[str, PolicyFactory] = {
    "worker": _Worker,
    "student": _Student,
    "founder": _Founder,
    "maker": _Maker,
    "careless": _CarelessPlayer,
}
