"""Content indexed for play: definitions by id, and tuning with its defaults filled in."""

from collections.abc import Iterable, Mapping
from typing import Protocol, TypeAlias, TypeVar

from fateline.kinds.simulation.rules.content import Housing, Modifier, Reward
from fateline.kinds.simulation.rules.defaults import ACTION_TIMES, NEED_DELTAS
from fateline.kinds.simulation.rules.document import Content
from fateline.kinds.simulation.rules.modifiers import ECONOMY_TARGETS, apply_modifiers
from fateline.kinds.simulation.rules.tree import walk

NeedDeltas: TypeAlias = tuple[tuple[str, str, int], ...]
"""A need, its path and the amount it moves by, in name order."""

ACTION_TARGETS = {
    "apply_for_job": "jobs",
    **dict.fromkeys(("enroll_course", "attend_class", "study", "withdraw_course"), "courses"),
    "move_housing": "housing",
    "shop": "items",
    "travel": "locations",
    "socialize": "npcs",
    "start_project": "projects",
    "start_business": "businesses",
}
"""For each type of action whose target is a definition, the collection that holds it."""
OPPORTUNITY_TARGETS = {
    "job_offer": "jobs",
    "promotion": "jobs",
    "course_place": "courses",
    "housing": "housing",
    "business": "businesses",
    "social": "npcs",
}


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


D = TypeVar("D", bound=_Identified)


class Catalog:
    """Built once for each campaign, from content that has been through `paths.compile_conditions`."""

    def __init__(self, campaign_id: str, content: Content) -> None:
        self.campaign_id = campaign_id
        self.content = content
        self.jobs = _by_id(content.jobs)
        self.employers = _by_id(content.employers)
        self.courses = _by_id(content.courses)
        self.housing = _by_id(content.housing)
        self.items = _by_id(content.items)
        self.events = _by_id(content.events)
        self.chains = _by_id(content.event_chains)
        self.npcs = _by_id(content.npcs)
        self.goals = _by_id(content.goals)
        self.opportunities = _by_id(content.opportunities)
        self.achievements = _by_id(content.achievements)
        self.headlines = _by_id(content.headlines)
        self.locations = _by_id(content.locations)
        self.backgrounds = _by_id(content.backgrounds)
        self.traits = _by_id(content.traits)
        self.skills = _by_id(content.skills)
        self.projects = _by_id(content.projects)
        self.businesses = _by_id(content.businesses)
        self.scenario = _by_id(content.scenarios)[content.scenario_id]
        self.rivals = {rival.agent_id: rival for rival in self.scenario.rivals}
        self.difficulty = next((d for d in content.difficulties if d.id == content.difficulty_id), None)

        self.locked_courses = {
            node.target for node, _ in walk(content, ()) if isinstance(node, Reward) and node.type == "unlock_course"
        }

        self.times = {name: time for name, time in ACTION_TIMES.items() if time is not None}
        self.times |= content.action_time_costs
        self.allowed_at = {place.id: frozenset(place.action_types) for place in content.locations}
        self.travel_is_free_to_start = not any("travel" in allowed for allowed in self.allowed_at.values())
        self.home_modifiers = {home.id: _standing_modifiers(home) for home in content.housing}
        self.decaying_skills = tuple(skill for skill in content.skills if skill.decay_per_week)
        self.random_events = tuple(event for event in content.events if event.weight > 0)
        self.random_offers = tuple(o for o in content.opportunities if o.weight > 0 and o.duration_weeks > 0)

        difficulty = self.difficulty
        self.check_offset = difficulty.check_difficulty_offset if difficulty else 0
        economy = difficulty.economy_modifiers if difficulty else ()
        self.economy_modifiers = tuple(modifier for modifier in economy if modifier.target in ECONOMY_TARGETS)
        drift = difficulty.need_drift_modifiers if difficulty else ()
        self.need_drift = _deltas("needDriftPerWeek", content.need_drift_per_week, drift)
        self.need_deltas = {
            "eat": _deltas("eatNeedDeltas", content.eat_need_deltas),
            "rest": _deltas("restNeedDeltas", content.rest_need_deltas),
            "exercise": _deltas("exerciseNeedDeltas", content.exercise_need_deltas),
        }


def _by_id(definitions: Iterable[D]) -> dict[str, D]:
    return {definition.id: definition for definition in definitions}


def _deltas(field: str, tuned: Mapping[str, int], modifiers: tuple[Modifier, ...] = ()) -> NeedDeltas:
    amounts = sorted({**NEED_DELTAS[field], **tuned}.items())
    paths = [(need, f"player.needs.{need}", amount) for need, amount in amounts]
    return tuple((need, path, apply_modifiers(amount, path, modifiers)) for need, path, amount in paths)


def _standing_modifiers(home: Housing) -> tuple[Modifier, ...]:
    amounts = {"player.needs.happiness": home.happiness_modifier, "player.needs.health": home.health_modifier}
    return tuple(Modifier(target=path, operation="add", value=value) for path, value in amounts.items() if value)
