"""The names that an epoch uses, and what sets and reads them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

from fateline.core.conditions import Condition
from fateline.core.renames import WITHIN, Likenesses, Names, likenesses
from fateline.kinds.simulation.rules.careers import WORKED, WORKED_OVERTIME
from fateline.kinds.simulation.rules.content import Check, Event, EventOutcome, Factor, Modifier, Reward
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES
from fateline.kinds.simulation.rules.document import Content
from fateline.kinds.simulation.rules.messages import AUDIT_REASONS
from fateline.kinds.simulation.rules.rewards import WORLD_FLAGS, key_of, modifier_data, stat_target
from fateline.kinds.simulation.rules.tree import walk

Name: TypeAlias = tuple[str, str]
"""A domain and an id."""

OWNERS = {"choice": "event", "dismissal": "job"}
COLLECTION_OF = {
    "job": "jobs", "course": "courses", "housing": "housing", "item": "items", "event": "events",
    "location": "locations", "goal": "goals", "opportunity": "opportunities", "character": "npcs",
    "background": "backgrounds", "trait": "traits", "project": "projects", "business": "businesses",
    "chain": "event_chains", "achievement": "achievements", "skill": "skills", "employer": "employers",
    "headline": "headlines",
}  # fmt: skip
SECTION_OF = {
    **{domain: collection for domain, collection in COLLECTION_OF.items() if domain != "background"},
    "housing": "homes", "location": "places", "opportunity": "offers", "character": "characters", "chain": "chains",
    "rival": "rivals", "flag": "flags", "counter": "counters", "reputation": "reputations",
}  # fmt: skip
"""The key under which a source has the things of each domain."""
UNLISTED = ("flag", "counter", "reputation")
"""The domains whose things have no definition."""
RIVAL = "rival."
"""Starts the id of the background that a source gives each rival."""
PREFIXES = {
    "flag": "player.flags.",
    "counter": "player.counters.",
    "skill": "player.skills.",
    "reputation": "player.reputation.",
}
OWN_COUNTERS = frozenset({*AUDIT_REASONS, "achievement_unlocked", *(f"did_{name}" for name in ACTION_TYPES)})
"""The counters that the rules keep."""
UNLOCKED, ACHIEVED, ATTENDED = "unlocked:", "achieved:", "attendedClass:"
_CHAINS = "world.chainStates."


class Result(NamedTuple):
    """One way in which an event, course, project, offer or goal can turn out. `needs` are its own conditions."""

    rewards: tuple[Reward, ...]
    choice: str | None = None
    needs: tuple[Condition, ...] = ()
    follow_ups: tuple[tuple[str, int], ...] = ()
    advances: tuple[str, int | None] | None = None
    """The chain, and the step that it reaches unless that is the next."""
    ends: str | None = None

    def writes(self, name: Name) -> tuple[object, ...]:
        """All that it does to one value."""
        if name[0] == "chain":
            steps = (self.advances,) if self.advances and self.advances[0] == name[1] else ()
            return (*steps, *([self.ends] if self.ends == name[1] else []))
        return tuple(reward for reward in self.rewards if written_by(reward) == name)


def is_own_flag(name: str) -> bool:
    """Whether the rules keep this flag, for a week's work or for a course, a place or an achievement."""
    return name in (WORKED, WORKED_OVERTIME) or name.startswith((UNLOCKED, ACHIEVED, ATTENDED))


def written_by(reward: Reward) -> Name | None:
    """The lasting value that a reward sets, unless that is one which every game has from its start."""
    match reward.type:
        case "flag" | "counter" | "item":
            return reward.type, key_of(reward)
        case "relationship":
            return "character", key_of(reward)
        case "credential":
            return None if reward.value == "none" else ("credential", reward.value)
        case "unlock_course" | "unlock_location":
            return "flag", f"{UNLOCKED}{reward.target}"
        case "skill" | "attribute" | "reputation":
            return named_by("player.{}.{}".format(*stat_target(reward)))
    return None


def named_by(path: str) -> Name | None:
    """The flag, counter, skill, reputation or chain that a path leads to."""
    if path.startswith(WORLD_FLAGS):
        return "flag", path
    if path.startswith(_CHAINS):
        return "chain", path.removeprefix(_CHAINS).rpartition(".")[0]
    return next(((domain, path.removeprefix(p)) for domain, p in PREFIXES.items() if path.startswith(p)), None)


def comparisons(condition: Condition) -> Iterator[Condition]:
    """Those of its leaves that read a path."""
    if condition.field is not None:
        yield condition
    for part in (*(condition.all or ()), *(condition.any or ()), *([condition.not_] if condition.not_ else ())):
        yield from comparisons(part)


class Survey:
    """Built from content whose conditions are not compiled. Each part is worked out when it is first needed."""

    def __init__(self, content: Content, strings: Mapping[str, str]) -> None:
        self.content, self.strings = content, strings

    @cached_property
    def _nodes(self) -> list[object]:
        return [node for node, _ in walk(self.content, ())]

    @cached_property
    def tests(self) -> dict[Name, Counter[str]]:
        """For each value that conditions read, the comparisons that they make."""
        found: dict[Name, Counter[str]] = {}
        for leaf in (leaf for node in self._nodes if isinstance(node, Condition) for leaf in comparisons(node)):
            if name := named_by(leaf.field or ""):
                found.setdefault(name, Counter())[f"{leaf.operator} {leaf.value}"] += 1
        return found

    @cached_property
    def modified(self) -> frozenset[str]:
        """The paths that modifiers can change."""
        rewards = (node for node in self._nodes if isinstance(node, Reward) and node.type == "modifier")
        standing = (node.target for node in self._nodes if isinstance(node, Modifier))
        return frozenset([*standing, *(modifier_data(reward)["target"] for reward in rewards)])

    @cached_property
    def results(self) -> dict[Name, tuple[Result, ...]]:
        content = self.content
        found = {("event", event.id): tuple(_results_of(event)) for event in content.events}
        found |= {("course", each.id): (Result(each.rewards),) for each in content.courses}
        found |= {("project", each.id): (Result(each.rewards),) for each in content.projects}
        found |= {("opportunity", each.id): (Result(each.accept_rewards),) for each in content.opportunities}
        return found | {("goal", each.id): (Result(each.rewards),) for each in content.goals}

    @cached_property
    def writers(self) -> dict[Name, list[Name]]:
        """For each lasting value, the things whose results set it."""
        found: dict[Name, dict[Name, None]] = {}
        for owner, results in self.results.items():
            for result in results:
                chains = filter(None, (result.advances and result.advances[0], result.ends))
                for name in (*filter(None, map(written_by, result.rewards)), *(("chain", each) for each in chains)):
                    found.setdefault(name, {})[owner] = None
        return {name: list(owners) for name, owners in found.items()}

    @cached_property
    def schedulers(self) -> dict[str, Counter[str]]:
        """For each event, the events that can schedule it, with how many times one of their results does."""
        found: dict[str, Counter[str]] = {}
        for event in self.content.events:
            for result in self.results["event", event.id]:
                for target, times in Counter(target for target, _ in result.follow_ups).items():
                    most = found.setdefault(target, Counter())
                    most[event.id] = max(most[event.id], times)
        return found

    @cached_property
    def names(self) -> Names:
        """A flag, counter, skill or reputation is in use if anything mentions it."""
        content = self.content
        names = {domain: {each.id for each in getattr(content, field)} for domain, field in COLLECTION_OF.items()}
        names["rival"] = {rival.agent_id for scenario in content.scenarios for rival in scenario.rivals}
        names["choice"] = {f"{event.id}{WITHIN}{choice.id}" for event in content.events for choice in event.choices}
        names["dismissal"] = {f"{job.id}{WITHIN}{rule.code}" for job in content.jobs for rule in job.termination_rules}
        names |= {"flag": {WORKED, WORKED_OVERTIME}, "counter": set(OWN_COUNTERS), "reputation": set()}
        for domain, name in self._mentioned():
            if domain in PREFIXES and not (domain == "flag" and is_own_flag(name)):
                names[domain].add(name)
        return names

    def _mentioned(self) -> Iterator[Name]:
        yield from (*self.tests, *self.writers, *filter(None, map(named_by, self.modified)))
        yield from (("skill", name) for each in self.content.backgrounds for name in each.starting_skills)
        for node in self._nodes:
            if isinstance(node, Factor):
                yield node.source, node.key
            elif isinstance(node, Check) and node.skill:
                yield "skill", node.skill

    @cached_property
    def likenesses(self) -> Likenesses:
        """Of the things that happen once."""
        domains = ("event", "goal", "achievement")
        return {domain: likenesses(getattr(self.content, COLLECTION_OF[domain]), self.strings) for domain in domains}

    def gates(self, chain: str) -> dict[str, str]:
        """For each event whose condition reads a chain, the comparisons that it makes."""
        found: dict[str, str] = {}
        for event in self.content.events:
            for leaf in comparisons(event.conditions) if event.conditions else ():
                if named_by(leaf.field or "") == ("chain", chain):
                    found[event.id] = f"{found.get(event.id, '')}{leaf.operator} {leaf.value};"
        return found

    def links(self, chain: str) -> dict[str, int | None]:
        """The events that can advance a chain, each with the step that it reaches, where that is always the same."""
        owners, found = self.writers.get(("chain", chain), ()), {}
        for event in self.content.events:
            if ("event", event.id) in owners and any(result.advances for result in self.results["event", event.id]):
                is_counted = event.chain_step is None and event.id not in self.schedulers
                found[event.id] = _step_after(event.conditions, chain) if is_counted else event.chain_step
        return found


def is_stray(survey: Survey, value: Name) -> bool:
    """Whether this is a flag, counter, skill or reputation that the epoch does not mention."""
    domain, name = value
    return domain in PREFIXES and name not in survey.names[domain] and not (domain == "flag" and is_own_flag(name))


def _step_after(condition: Condition | None, chain: str) -> int | None:
    """The step after the only one at which a condition can hold."""
    if condition is None:
        return None
    if (condition.field, condition.operator) == (f"{_CHAINS}{chain}.currentStep", "equals"):
        return condition.value + 1 if type(condition.value) is int and condition.value >= 0 else None
    return next(filter(None, (_step_after(part, chain) for part in condition.all or ())), None)


def _results_of(event: Event) -> Iterator[Result]:
    def result(outcome: EventOutcome, choice: str | None = None, needs: tuple[Condition, ...] = ()) -> Result:
        offers = (Reward(type="opportunity", target=name) for name in outcome.generated_opportunities)
        follow_ups = [(later.event_id, later.in_weeks) for later in outcome.scheduled_events]
        follow_ups += [(name, 1) for name in outcome.generated_events]
        advances = (event.chain_id, event.chain_step) if outcome.advances_chain and event.chain_id else None
        ends = event.chain_id if outcome.ends_chain else None
        return Result((*outcome.rewards, *offers), choice, needs, tuple(follow_ups), advances, ends)

    if not event.choices:
        yield result(event.automatic_outcome or EventOutcome())
    for choice in event.choices:
        needs = tuple(requirement.condition for requirement in choice.requirements)
        for each in choice.outcomes:
            yield result(each.outcome, choice.id, needs + ((each.condition,) if each.condition else ()))
        covered = {
            degree
            for each in choice.outcomes
            if each.condition is None
            for degree in (("success", "failure") if each.on_degree is None else each.on_degree)
        }
        if not covered >= ({"success", "failure"} if choice.check else {"success"}):
            yield Result((), choice.id, needs)
