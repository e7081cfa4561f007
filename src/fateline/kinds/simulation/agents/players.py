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
Worth: TypeAlias = Callable[[Option], float]
"""How much an option is wanted. One that is worth 0 or less is never taken."""

_END, _CLEAR = Move("end_week", None, ""), Move("plan.clear", None, "")
_RESERVE_WEEKS = 2
_USUAL_WEEKS = 52
_MOST_REPEATS = 4
_ERRAND_WEEKS = 3
"""How long a player waits before travelling again for something that was not to be had."""


class _Player:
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
        # The week was refused: it may need something in it, or a fresh start.
        yield from map(_add, self.view.options)
        if self.view.plan.actions:
            yield _CLEAR

    def answer(self, answers: list[Option]) -> Option:
        return self.rng.choice(answers)

    def week(self) -> Steps:
        """The careless week: a few things, picked with no thought."""
        for _ in range(self.rng.randint(0, 6)):
            if self.view.options:
                wanted = self.rng.choice(sorted({option.action_type for option in self.view.options}))
                yield _add(self.rng.choice([each for each in self.view.options if each.action_type == wanted]))


class _Worker(_Player):
    """Works overtime and saves."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self._in_vain: dict[str, int] = {}

    @property
    def spare(self) -> int:
        forecast = self.view.plan.forecast
        return (
            forecast.cash_cents - _RESERVE_WEEKS * forecast.bills_cents + min(forecast.wage_cents, forecast.bills_cents)
        )

    @property
    def is_early(self) -> bool:
        """Whether there is still time for an outlay to pay."""
        return self.view.plan.week < (self.view.calendar.week_limit or _USUAL_WEEKS) * 2 // 3

    def answer(self, answers: list[Option]) -> Option:
        return self.rng.choice([each for each in answers if each.money_cost_cents <= max(0, self.spare)] or answers)

    def week(self) -> Steps:
        yield from self.repeat("eat", lambda needs: needs["satiety"] < 55)
        yield from self.repeat("rest", lambda needs: needs["energy"] < 35)
        yield from self.do("accept_opportunity", self.worth_of_offer)
        yield from self.earn()
        yield from self.keep_up()
        yield from self.repeat("rest", lambda needs: needs["energy"] < 60 or needs["stress"] > 55)
        if self.view.plan.week % 2:
            yield from self.live()
        yield from self.pursue()
        yield from self.bank()
        yield from self.live()

    def pursue(self) -> Steps:
        if self.view.career.current_employment and self.view.plan.forecast.needs["stress"] < 60:
            yield from self.do("work_overtime", lambda option: option.facts["extraPayCents"])

    def is_saving_up(self) -> bool:
        """Whether cash is wanted for something, and so kept out of the bank."""
        return False

    def earn(self) -> Steps:
        career = self.view.career
        if career.current_employment:
            yield from self.do("work", always=True)
            if career.current_employment.weeks_at_current_pay >= 8:
                yield from self.do("negotiate_job_terms")
        elif not career.pending_applications:
            yield from self.do("search_for_work", always=True)
            yield from self.do("apply_for_job", lambda o: o.facts["weeklyPayCents"] * self.rng.uniform(0.7, 1.3))

    def keep_up(self) -> Steps:
        """The duties already taken on."""
        if 0 < self.view.finances.overdue_balance_cents <= self.view.plan.forecast.cash_cents:
            yield from self.do("pay_bills", always=True, thrifty=False)
        for _ in self.view.businesses:
            yield from self.do("operate_business", lambda option: "close" not in option.params)
        for course in self.view.education.enrollments:
            if course.status == "active":
                this = partial(_is_for, course.course_id)
                yield from self.do("attend_class", this, always=True)
                weeks_left = max(1, course.duration_weeks - course.weeks_completed)
                for _ in range(-((course.study_units - course.study_units_needed) // weeks_left)):
                    yield from self.do("study", this, always=True)

    def live(self) -> Steps:
        view = self.view
        if min(view.plan.forecast.needs["health"], view.plan.forecast.needs["happiness"]) < 70:
            yield from self.do("exercise")
        affinity = {each.npc_id: each.affinity for each in view.relationships}
        yield from self.do("socialize", lambda o: (affinity.get(o.target_id or "", 0) + 20 * self.rng.random()) % 90)
        if any(owned.condition < 50 for owned in view.inventory):
            yield from self.do("repair_item", lambda option: 50 - option.facts["condition"])
        if view.plan.forecast.needs["happiness"] < 60 and self.spare > 0:
            owned = {each.definition_id for each in view.inventory}
            yield from self.do(
                "shop", lambda o: o.target_id not in owned and self.rng.random() / (1 + o.money_cost_cents)
            )
        if view.plan.forecast.wage_cents > 3 * view.plan.forecast.bills_cents:
            yield from self.do("move_housing", self.worth_of_home)

    def bank(self) -> Steps:
        debt = self.view.finances.debt_cents
        if self.spare > self.view.plan.forecast.bills_cents and (debt or not self.is_saving_up()):
            kind = "repay_debt" if debt else "deposit_savings"
            yield from self.reach(kind, always=False)
            if option := next((each for each in self.view.options if each.action_type == kind), None):
                amount = min(self.spare, option.max_amount_cents or 0)
                yield Move("plan.add", option.params | {"amountCents": amount}, "")

    def worth_of_offer(self, option: Option) -> float:
        job = self.view.career.current_employment
        kind = next(offer.kind for offer in self.view.active_opportunities if offer.id == option.target_id)
        if kind in ("job_offer", "promotion"):
            return option.facts.get("weeklyPayCents", float("inf")) - (job.weekly_pay_cents if job else 0)
        return self.worth_of_home(option) if kind == "housing" else kind == "social"

    def worth_of_home(self, option: Option) -> float:
        affordable = 2.5 * option.facts.get("weeklyCostCents", 0) <= self.view.plan.forecast.wage_cents
        return affordable * (option.facts.get("comfort", 0) - self.view.housing.quality - 15)

    def repeat(self, action_type: str, wanted: Callable[[Mapping[str, int]], bool]) -> Steps:
        for _ in range(_MOST_REPEATS):
            if wanted(self.view.plan.forecast.needs):
                yield from self.do(action_type)

    def do(
        self, action_type: str, worth: Worth = lambda option: 1, always: bool = False, thrifty: bool = True
    ) -> Steps:
        """Plan the best option of a type, going to where it can be done. A thrifty player keeps the rent back."""
        start = self.view.plan.forecast.location_id
        yield from self.reach(action_type, always)
        limit = max(0, self.spare) if thrifty else self.view.plan.forecast.cash_cents
        offered = [each for each in self.view.options if each.action_type == action_type]
        rated = [(worth(each), each) for each in offered if each.money_cost_cents <= limit]
        value, best = max(rated, key=lambda pair: pair[0], default=(0, None))
        if best is not None and value > 0:
            yield _add(best)
        elif start != self.view.plan.forecast.location_id:
            self._in_vain[action_type] = self.view.plan.week

    def reach(self, action_type: str, always: bool) -> Steps:
        lately = self.view.plan.week - self._in_vain.get(action_type, -_ERRAND_WEEKS) < _ERRAND_WEEKS
        if any(option.action_type == action_type for option in self.view.options) or (lately and not always):
            return
        for place in _route(self.view, action_type):
            option = next((o for o in self.view.options if o.action_type == "travel" and o.target_id == place), None)
            if option is None or option.time_cost >= self.view.plan.forecast.time_left:
                return
            yield _add(option)


class _Specialist(_Worker, ABC):
    """Puts its money into things of one type until it has had `enough`, and works overtime once it has none in hand."""

    action_type: str
    enough: int

    @abstractmethod
    def taken(self) -> list[str]:
        """The ids of those that it has had."""

    def is_busy(self) -> bool:
        return False

    def is_saving_up(self) -> bool:
        return len(self.taken()) < self.enough and self.is_early

    def pursue(self) -> Steps:
        if self.is_saving_up() and not self.is_busy() and self.spare > 0:
            taken = self.taken()
            yield from self.do(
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
            yield from self.do("attend_class")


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
            yield from self.do("start_project", lambda o: o.target_id not in taken and 1 + o.money_cost_cents)
        for _ in range(_MOST_REPEATS - 1):
            if self.is_busy() or any(each.type == "start_project" for each in self.view.plan.actions):
                yield from self.do("work_on_project")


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
    "careless": _Player,
}
