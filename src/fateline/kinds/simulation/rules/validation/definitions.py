"""The checks on each piece of content: its text keys, the ids that it names, and the rules of its type."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from msgspec import Struct

from fateline.core.canonical import Trail
from fateline.core.conditions import Condition
from fateline.core.decoding import decode
from fateline.core.rng import MAX_DRAW
from fateline.kinds.simulation.rules import content, document
from fateline.kinds.simulation.rules.catalog import OPPORTUNITY_TARGETS
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES, PLAYER_ID
from fateline.kinds.simulation.rules.rivals import STRATEGIES
from fateline.kinds.simulation.rules.state import Home
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS
from fateline.kinds.simulation.rules.tree import field_names
from fateline.kinds.simulation.rules.validation.checker import Checker
from fateline.kinds.simulation.rules.validation.conditions import check_condition
from fateline.kinds.simulation.rules.validation.rewards import check_modifier, check_reward

_REFERENCES: Mapping[type, Mapping[str, str]] = {
    content.PromotionPath: {"toJobId": "jobs"},
    content.Employer: {"jobIds": "jobs", "npcIds": "npcs"},
    content.Location: {"connections": "locations"},
    content.Housing: {"landlordNpcId": "npcs"},
    content.Background: {"startingTraits": "traits"},
    content.Event: {"chainId": "eventChains"},
    content.ScheduledEvent: {"eventId": "events"},
    content.EventOutcome: {"generatedEvents": "events", "generatedOpportunities": "opportunities"},
    document.Scenario: {
        "startingBackgroundIds": "backgrounds",
        "startingHousingId": "housing",
        "startingLocationId": "locations",
        "goalIds": "goals",
    },
    document.StartingItem: {"definitionId": "items"},
    document.Rival: {"startingBackgroundId": "backgrounds"},
}
_TEXT_MAY_BE_MISSING = (content.Requirement, content.EventChoice, content.OutcomeMessage, content.TerminationRule)
_FACTOR_SOURCES = {"factors": ("reputation", "a job's performance"), "modifiers": ("housing", "a check")}
"""The source that each list of factors cannot use."""
_FIXED_KEYS: Mapping[str, tuple[str, str, tuple[str, ...]]] = {
    "need": ("player.needs", "need", NEEDS),
    "attribute": ("player.attributes", "attribute", ATTRIBUTES),
    "housing": ("player.housing", "field of a home", ("quality", *field_names(content.Housing), *field_names(Home))),
}


def check_node(checker: Checker, node: Struct, trail: Trail) -> None:
    shape = type(node)
    for name in _text_fields(shape):
        if (key := getattr(node, field_names(shape)[name])) is not None:
            checker.text(key, (*trail, name), required=shape not in _TEXT_MAY_BE_MISSING)
    for name, collection in _REFERENCES.get(shape, {}).items():
        named = getattr(node, field_names(shape)[name])
        if isinstance(named, str):
            checker.reference(named, collection, (*trail, name))
        else:
            for index, each in enumerate(named or ()):
                checker.reference(each, collection, (*trail, name, index))
    if check := _CHECKS.get(shape):
        check(checker, node, trail)


@cache
def _text_fields(shape: type[Struct]) -> list[str]:
    if shape is document.ActionLabelKeys:
        return list(field_names(shape))
    return ["key"] if shape is content.OutcomeMessage else [name for name in field_names(shape) if name.endswith("Key")]


def check_weights(checker: Checker, weights: Iterable[int], trail: Trail) -> None:
    if sum(weight for weight in weights if weight > 0) > MAX_DRAW:
        checker.invalid(trail, f"these weights add up to more than {MAX_DRAW}, the most that one draw can cover.")


def _check_event(checker: Checker, event: content.Event, trail: Trail) -> None:
    checker.unique("choice", [(choice.id, (*trail, "choices", n, "id")) for n, choice in enumerate(event.choices)])
    for index, choice in enumerate(event.choices):
        check_weights(checker, [outcome.weight for outcome in choice.outcomes], (*trail, "choices", index, "outcomes"))


def _check_opportunity(checker: Checker, opportunity: content.Opportunity, trail: Trail) -> None:
    collection = OPPORTUNITY_TARGETS[opportunity.kind]
    # Content written before businesses existed offers them without defining any.
    if collection != "businesses" or collection in checker.content:
        checker.reference(opportunity.target_id, collection, (*trail, "targetId"))
    for name in ("weeklyPayCents", "costCents"):
        decode(opportunity.terms.get(name, 0), content.Natural, (*trail, "terms", name), checker.report)


def _check_scenario(checker: Checker, scenario: document.Scenario, trail: Trail) -> None:
    rivals = [(rival.agent_id, (*trail, "rivals", index, "agentId")) for index, rival in enumerate(scenario.rivals)]
    checker.unique("actor", rivals, [PLAYER_ID])


def _check_rival(checker: Checker, rival: document.Rival, trail: Trail) -> None:
    checker.one_of("unknown_rival_strategy", rival.strategy_id, (*trail, "strategyId"), "strategy", STRATEGIES)


def _check_location(checker: Checker, location: content.Location, trail: Trail) -> None:
    for index, name in enumerate(location.action_types):
        if name not in ACTION_TYPES and name != "custom":
            message = checker.absent("type of action is called", name, ACTION_TYPES)
            checker.warn("unknown_action_type", name, (*trail, "actionTypes", index), message)


def _check_factor(checker: Checker, factor: content.Factor, trail: Trail) -> None:
    barred, owner = _FACTOR_SOURCES[str(trail[-2])]
    if factor.source == barred:
        checker.invalid((*trail, "source"), f"{owner} cannot depend on {barred}.")
    elif factor.source in _FIXED_KEYS:
        _check_key(checker, factor.source, factor.key, (*trail, "key"))


def _check_check(checker: Checker, check: content.Check, trail: Trail) -> None:
    if check.attribute:
        _check_key(checker, "attribute", check.attribute, (*trail, "attribute"))


def _check_key(checker: Checker, source: str, key: str, trail: Trail) -> None:
    prefix, what, known = _FIXED_KEYS[source]
    if key not in known:
        message = f"{checker.absent(f'{what} is called', key, known)} It reads as 0."
        checker.warn("unknown_condition_field", f"{prefix}.{key}", trail, message)


_CHECKS: Mapping[type, Callable[[Checker, Any, Trail], None]] = {
    Condition: check_condition,
    content.Modifier: check_modifier,
    content.Reward: check_reward,
    content.Factor: _check_factor,
    content.Check: _check_check,
    content.Event: _check_event,
    content.Opportunity: _check_opportunity,
    content.Location: _check_location,
    document.Scenario: _check_scenario,
    document.Rival: _check_rival,
}
