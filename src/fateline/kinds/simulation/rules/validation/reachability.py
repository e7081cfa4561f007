"""Warnings for content that is valid but can never come into play."""

from collections.abc import Collection, Iterable, Sequence

from fateline.core.conditions import Condition
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.simulation.rules.actions.courses import attendance_flag
from fateline.kinds.simulation.rules.careers import WORKED, WORKED_OVERTIME
from fateline.kinds.simulation.rules.catalog import OPPORTUNITY_TARGETS
from fateline.kinds.simulation.rules.content import EventOutcome, Reward
from fateline.kinds.simulation.rules.document import COLLECTIONS, Content
from fateline.kinds.simulation.rules.rewards import WORLD_FLAGS, key_of
from fateline.kinds.simulation.rules.tree import Node
from fateline.kinds.simulation.rules.updates.survey import OWN_COUNTERS, comparisons
from fateline.kinds.simulation.rules.validation.checker import Checker

_WRITTEN_PREFIXES = ("player.flags.", "player.counters.", WORLD_FLAGS)


def check_reachability(checker: Checker, content: Content, nodes: Sequence[Node]) -> None:
    rewards = [node for node, _ in nodes if isinstance(node, Reward)]
    _check_unreachable(checker, content, rewards)
    _check_never_drawn(checker, content, nodes)
    _check_time(checker, content)
    _check_unset(checker, content, rewards)
    _check_traits(checker, content)


def _check_unreachable(checker: Checker, content: Content, rewards: Sequence[Reward]) -> None:
    def unless_in(collection: str, reached: Collection[str], why: str) -> None:
        for name, index in checker.entry_ids(collection):
            if name not in reached:
                message = f"the {COLLECTIONS[collection]} {quoted(name)} {why}."
                checker.warn("unreachable_content", name, (*CONTENT, collection, index), message)

    def offered(collection: str) -> set[str]:
        return {offer.target_id for offer in content.opportunities if OPPORTUNITY_TARGETS[offer.kind] == collection}

    scenarios, possible = content.scenarios, _possible_actions(content)
    unless_in("goals", {goal for scenario in scenarios for goal in scenario.goal_ids}, "is in no scenario")
    jobs = {job for employer in content.employers for job in employer.job_ids}
    jobs |= {path.to_job_id for job in content.jobs for path in job.promotion_paths}
    unless_in("jobs", jobs | offered("jobs"), "is named by no employer, promotion or offer")
    if "move_housing" not in possible:
        homes = {scenario.starting_housing_id for scenario in scenarios} | offered("housing")
        unless_in("housing", homes, "is neither a starting home nor offered, and nowhere in reach allows move_housing")
    if "shop" not in possible:
        items = {owned.definition_id for scenario in scenarios for owned in scenario.starting_inventory}
        items |= {key_of(reward) for reward in rewards if reward.type == "item"}
        unless_in("items", items, "is never given, and nowhere in reach allows shop")
    unless_in("eventChains", {event.chain_id or "" for event in content.events}, "is named by no event")


def _possible_actions(content: Content) -> set[str]:
    """The types of action allowed anywhere that connections lead to from a starting location."""
    unseen = {place.id: place for place in content.locations}
    waiting = [scenario.starting_location_id for scenario in content.scenarios]
    allowed: set[str] = set()
    while waiting:
        if place := unseen.pop(waiting.pop(), None):
            allowed.update(place.action_types)
            waiting += place.connections
    return allowed


def _check_never_drawn(checker: Checker, content: Content, nodes: Sequence[Node]) -> None:
    outcomes = [node for node, _ in nodes if isinstance(node, EventOutcome)]
    events = {name for each in outcomes for name in each.generated_events}
    events |= {later.event_id for each in outcomes for later in each.scheduled_events}
    offers = {name for each in outcomes for name in each.generated_opportunities}
    offers |= {key_of(node) for node, _ in nodes if isinstance(node, Reward) and node.type == "opportunity"}
    for collection, drawn, brought in (
        ("events", [(each.id, each.weight) for each in content.events], events),
        ("opportunities", [(each.id, each.weight) for each in content.opportunities], offers),
    ):
        for index, (name, weight) in enumerate(drawn):
            if weight <= 0 and name not in brought:
                message = f"the {COLLECTIONS[collection]} {quoted(name)} has no weight, and nothing brings it."
                checker.warn("unreachable_content", name, (*CONTENT, collection, index), message)


def _check_time(checker: Checker, content: Content) -> None:
    def fits(what: str, name: str, time: int, *trail: str | int) -> None:
        if time > content.weekly_time_units:
            message = f"the {what} {quoted(name)} takes {time} time, and a week has only {content.weekly_time_units}."
            checker.warn("unreachable_content", name, (*CONTENT, *trail), message)

    best_commute = min((home.commute_modifier for home in content.housing), default=0)
    for index, job in enumerate(content.jobs):
        time = job.schedule.weekly_time_cost + (0 if job.schedule.remote_eligible else best_commute)
        fits("job", job.id, time, "jobs", index, "schedule", "weeklyTimeCost")
    for index, project in enumerate(content.projects):
        fits("project", project.id, project.weekly_time_cost, "projects", index, "weeklyTimeCost")
    for index, event in enumerate(content.events):
        for number, choice in enumerate(event.choices):
            fits("choice", choice.id, choice.time_cost, "events", index, "choices", number, "timeCost")


def _check_unset(checker: Checker, content: Content, rewards: Sequence[Reward]) -> None:
    """A flag or a counter that is read and never written is most often misspelt."""
    written = _written_paths(content, rewards)

    def check(code: str, name: str, condition: Condition, collection: str, *trail: str | int) -> None:
        for path in dict.fromkeys(leaf.field or "" for leaf in comparisons(condition)):
            if path.startswith(_WRITTEN_PREFIXES) and path not in written:
                message = f"the {COLLECTIONS[collection]} {quoted(name)} reads {quoted(path)}, which nothing sets."
                checker.warn(
                    code, path, (*CONTENT, collection, *trail), message + checker.report.suggest(path, written)
                )

    for index, achievement in enumerate(content.achievements):
        check("unsatisfiable_achievement", achievement.id, achievement.condition, "achievements", index, "condition")
    for index, goal in enumerate(content.goals):
        check("unreachable_content", goal.id, goal.conditions, "goals", index, "conditions")
    for index, event in enumerate(content.events):
        check("unreachable_content", event.id, event.conditions, "events", index, "conditions")


def _written_paths(content: Content, rewards: Sequence[Reward]) -> set[str]:
    flags = [WORKED, WORKED_OVERTIME, *(attendance_flag(course.id) for course in content.courses)]
    flags += [f"achieved:{achievement.id}" for achievement in content.achievements]
    flags += [f"unlocked:{reward.target}" for reward in rewards if reward.type.startswith("unlock_")]
    flags += [key_of(reward) for reward in rewards if reward.type == "flag"]
    counters = [*OWN_COUNTERS, *(key_of(reward) for reward in rewards if reward.type == "counter")]
    paths = {flag if flag.startswith(WORLD_FLAGS) else f"player.flags.{flag}" for flag in flags}
    return paths | {f"player.counters.{counter}" for counter in counters}


def _check_traits(checker: Checker, content: Content) -> None:
    traits_of = {background.id: background.starting_traits for background in content.backgrounds}
    conflicts = {trait.id: trait.conflicts_with for trait in content.traits}

    def clashes(background_ids: Iterable[str]) -> list[tuple[str, ...]]:
        held = {trait for background_id in background_ids for trait in traits_of.get(background_id, ())}
        return sorted({tuple(sorted((a, b))) for a in held for b in conflicts.get(a, ()) if b in held and a != b})

    for index, scenario in enumerate(content.scenarios):
        trail = (*CONTENT, "scenarios", index)
        starts = [(scenario.starting_background_ids, (*trail, "startingBackgroundIds"))]
        starts += [((rival.starting_background_id,), (*trail, "rivals", n)) for n, rival in enumerate(scenario.rivals)]
        for background_ids, at in starts:
            for first, second in clashes(background_ids):
                message = f"someone starts with both {quoted(first)} and {quoted(second)}, which conflict."
                checker.warn("conflicting_traits", first, at, message)
