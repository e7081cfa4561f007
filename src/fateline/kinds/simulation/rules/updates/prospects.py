"""What may still happen in a game. It errs towards "may", so what it rules out can never happen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import inf
from typing import Any

from fateline.core.conditions import ABSENT, Condition, Query, comparison, is_number
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.content import Requirement, Reward
from fateline.kinds.simulation.rules.document import Goal
from fateline.kinds.simulation.rules.rewards import WORLD_FLAGS, key_of
from fateline.kinds.simulation.rules.state import State
from fateline.kinds.simulation.rules.updates.survey import (
    ACHIEVED,
    OWN_COUNTERS,
    UNLOCKED,
    Name,
    Survey,
    is_own_flag,
    named_by,
    written_by,
)

_MANY = 12
"""What can happen more often than this counts as happening without end."""
_FIRED = "world.eventCooldowns."
_SEARCHED = {
    "player.inventory": "item",
    "player.projects": "project",
    "player.businesses": "business",
    "player.education.enrollments": "course",
}


class Prospects:
    """With `second_chances`, the week limit is lifted and every event that has happened can be answered again."""

    def __init__(self, catalog: Catalog, survey: Survey, state: State, *, second_chances: bool = False) -> None:
        self._catalog, self._survey, self._content = catalog, survey, survey.content
        self._player, self._world, self._second_chances = state.actors[0], state.world, second_chances
        limit = catalog.scenario.week_limit
        self._last_week = inf if limit is None or second_chances else max(limit, state.world.week)
        self._modified = survey.modified | {m.target for effect in self._player.effects for m in effect.modifiers}
        self._times: dict[Name, float] = {}
        self._flags: dict[str, list[Any]] = {}
        self._rises: dict[Name, float] = {}
        self._falling: set[Name] = set()
        self._brought: dict[Name, float] = {}
        while True:
            known = self._times, self._flags, self._rises, self._falling, self._brought
            self._times = {owner: inf if times > _MANY else times for owner, times in self._chances() if times}
            self._gather()
            if known == (self._times, self._flags, self._rises, self._falling, self._brought):
                break

    def may_happen(self, owner: Name) -> bool:
        return owner in self._times

    def lost_goal(self) -> str | None:
        """A goal that can no longer be met."""
        unmet = (goal.definition_id for goal in self._world.goals if goal.status != "completed")
        return next((name for name in unmet if not self.may_happen(("goal", name))), None)

    # How often each thing may happen

    def _chances(self) -> Iterator[tuple[Name, float]]:
        content, player, world = self._content, self._player, self._world
        waiting = Counter([*(each.event_id for each in world.queue), *(each.event_id for each in world.pending)])
        for event in content.events:
            fired, once = event.id in world.event_cooldowns, event.unique or event.cooldown_weeks is None
            drawn = event.weight > 0 and not (fired and once) and self._may(event.conditions)
            again = fired and self._second_chances
            times = waiting[event.id] + again + self._brought.get(("event", event.id), 0)
            yield ("event", event.id), times + (0 if not drawn else 1 if once else inf)
        standing = {offer.definition_id for offer in world.offers}
        for offer in content.opportunities:
            drawn = offer.weight > 0 and self._may(offer.conditions)
            times = inf if drawn else (offer.id in standing) + self._brought.get(("opportunity", offer.id), 0)
            yield ("opportunity", offer.id), times if times and self._allows(offer.requirements) else 0
        goals = {goal.id: goal for goal in content.goals}
        for progress in world.goals:
            if progress.status == "active":
                goal = goals[progress.definition_id]
                yield (
                    ("goal", goal.id),
                    self._has_time(goal, progress.consecutive_weeks_satisfied) and self._may(goal.conditions),
                )
        for each in content.achievements:
            yield ("achievement", each.id), self._may(each.condition)
        begun = {("course", each.course_id) for each in player.enrollments if each.status == "active"}
        begun |= {("project", each.definition_id) for each in player.projects if each.status == "in_progress"}
        for owner, is_open in self._obtainable():
            yield owner, inf if is_open else owner in begun

    def _obtainable(self) -> Iterator[tuple[Name, bool]]:
        content, catalog = self._content, self._catalog
        for course in content.courses:
            is_open = course.id not in catalog.locked_courses or self._may_unlock(course.id)
            yield ("course", course.id), is_open and self._allows(course.requirements)
        for place in content.locations:
            yield ("location", place.id), self._may(place.unlocked_by) or self._may_unlock(place.id)
        offered = {each.target_id for each in content.opportunities if self.may_happen(("opportunity", each.id))}
        offered |= {p.to_job_id for job in content.jobs for p in job.promotion_paths if self._allows(p.requirements)}
        offered |= {sent.job_id for sent in self._player.applications}
        for job in content.jobs:
            yield ("job", job.id), job.id in offered or self._allows(job.requirements)
        for item in content.items:
            yield ("item", item.id), ("item", item.id) in self._rises or self._allows(item.requirements)
        others = {"project": content.projects, "business": content.businesses, "housing": content.housing}
        for domain, definitions in others.items():
            yield from (((domain, each.id), self._allows(each.requirements)) for each in definitions)

    def _has_time(self, goal: Goal, streak: int) -> bool:
        return goal.required_duration_weeks - streak <= self._last_week - self._world.week + 1

    def _allows(self, requirements: Iterable[Requirement]) -> bool:
        return all(self._may(requirement.condition) for requirement in requirements)

    def _may_unlock(self, name: str) -> bool:
        return bool(self._player.flags.get(UNLOCKED + name)) or UNLOCKED + name in self._flags

    # What that may do

    def _gather(self) -> None:
        """Of the results of one thing only one comes at a time, so the one that does the most counts."""
        flags: dict[str, list[Any]] = defaultdict(list)
        rises: dict[Name, float] = defaultdict(float)
        brought: dict[Name, float] = defaultdict(float)
        falling = {("skill", skill.id) for skill in self._catalog.decaying_skills}
        steps: dict[str, int] = defaultdict(int)
        for owner, times in self._times.items():
            if owner[0] == "achievement":
                flags[ACHIEVED + owner[1]].append(True)
            most: Counter[Name] = Counter()
            for result in self._survey.results.get(owner, ()):
                if not all(map(self._may, result.needs)):
                    continue
                gains: Counter[Name] = Counter(("event", name) for name, _ in result.follow_ups)
                if result.advances and result.advances[1] is None:
                    gains["chain", result.advances[0]] += 1
                elif result.advances:
                    steps[result.advances[0]] = max(steps[result.advances[0]], result.advances[1] or 0)
                for reward in result.rewards:
                    name = ("opportunity", key_of(reward)) if reward.type == "opportunity" else written_by(reward)
                    if name and name[0] == "flag":
                        flags[name[1]].append(True if reward.type != "flag" or reward.value is None else reward.value)
                    elif name and _amount(reward) < 0:
                        falling.add(name)
                    elif name:
                        gains[name] += _amount(reward)
                most |= gains
            for name, gain in most.items():
                (brought if name[0] in ("event", "opportunity") else rises)[name] += gain * times
        for chain, step in steps.items():
            rises["chain", chain] += max(0, step - self._step(chain))
        self._flags, self._rises, self._falling, self._brought = dict(flags), dict(rises), falling, dict(brought)

    def _step(self, chain: str) -> int:
        return self._world.chains[chain].current_step if chain in self._world.chains else 0

    # Conditions

    def _may(self, condition: Condition | None, outcome: bool = True) -> bool:
        """Whether the condition may yet come out so."""
        if condition is None:
            return outcome
        if condition.not_ is not None:
            return self._may(condition.not_, not outcome)
        if condition.all is not None or condition.any is not None:
            parts = (self._may(part, outcome) for part in condition.all or condition.any or ())
            return all(parts) if outcome == (condition.all is not None) else any(parts)
        if condition.exists is not None:
            return self._may_find(condition.exists, outcome)
        values = None if condition.field is None else self._values(condition.field, condition.value)
        return values is None or outcome in map(comparison(condition.operator, condition.value), values)

    def _may_find(self, query: Query, outcome: bool) -> bool:
        tests = query.where.all or (query.where,)
        wanted = {test.field: test.value for test in tests if test.operator == "equals" and test.field}
        domain, player = _SEARCHED.get(query.collection), self._player
        name = wanted.get("courseId" if domain == "course" else "definitionId")
        if domain is None or not isinstance(name, str):
            return True
        projects = [each.status for each in player.projects if each.definition_id == name]
        if not outcome:
            # A project stays started, and stays finished.
            is_finished = len(tests) == 2 and wanted.get("status") == "completed" and "completed" in projects
            return domain != "project" or not (projects and (len(tests) == 1 or is_finished))
        held = {
            "item": [each.definition_id for each in player.inventory],
            "project": [name] if projects else [],
            "business": [each.definition_id for each in player.businesses],
            "course": [each.course_id for each in player.enrollments],
        }
        return name in held[domain] or self.may_happen((domain, name))

    def _values(self, path: str, compared: Any) -> list[Any] | None:
        """Enough of the values that a path may take to decide a comparison. None if it may take any."""
        player, world = self._player, self._world

        def obtainable(domain: str) -> list[str]:
            return [name for sort, name in self._times if sort == domain]

        if path == "calendar.currentWeek":
            return _between(world.week, self._last_week, compared)
        if path.startswith(_FIRED):
            name = path.removeprefix(_FIRED)
            later = _between(world.week, self._last_week, compared) if self.may_happen(("event", name)) else []
            return [world.event_cooldowns.get(name, ABSENT), *later]
        if name_of_value := named_by(path):
            return self._values_of(name_of_value, path, compared)
        match path:
            case "player.traits":
                return [player.traits]
            case "player.education.completedCourseIds":
                return [player.completed_course_ids, (*player.completed_course_ids, *obtainable("course"))]
            case "player.career.currentEmployment.jobId":
                return [ABSENT, *([player.employment.job_id] if player.employment else []), *obtainable("job")]
            case "player.housing.definitionId":
                return [player.home.definition_id, *obtainable("housing")]
            case "player.currentLocationId":
                return [player.location_id, *obtainable("location")]
        return None

    def _values_of(self, name: Name, path: str, compared: Any) -> list[Any] | None:
        (domain, key), player = name, self._player
        if domain == "flag":
            if is_own_flag(key) and not key.startswith((UNLOCKED, ACHIEVED)):
                return None
            held = self._world.flags if key.startswith(WORLD_FLAGS) else player.flags
            return [held.get(key.removeprefix(WORLD_FLAGS), ABSENT), *self._flags.get(key, ())]
        if path in self._modified or (domain == "chain" and not path.endswith(".currentStep")):
            return None
        numbers = {"counter": player.counters, "skill": player.skills, "reputation": player.reputation}
        now = self._step(key) if domain == "chain" else numbers[domain].get(key, 0)
        rise = inf if domain == "counter" and key in OWN_COUNTERS else self._rises.get(name, 0)
        return _between(-inf if name in self._falling else now, now + rise, compared)


def _amount(reward: Reward) -> int:
    return reward.value if type(reward.value) is int else 1


def _between(low: float, high: float, compared: Any) -> list[Any]:
    marks = [int(each) for each in (compared if isinstance(compared, list) else [compared]) if is_number(each)]
    near = (mark + step for mark in marks for step in (-1, 0, 1))
    return [low, high, *(each for each in near if low <= each <= high)]
