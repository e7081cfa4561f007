"""Describes an action for the player: its label, its target, and the figures that bear on choosing it."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from msgspec import Struct

from fateline.core.text import Texts
from fateline.kinds.simulation.rules.actions.courses import study_units_needed
from fateline.kinds.simulation.rules.actions.items import resale_value
from fateline.kinds.simulation.rules.actions.living import need_deltas
from fateline.kinds.simulation.rules.actions.responses import choices_of
from fateline.kinds.simulation.rules.arithmetic import basis_points, money, saturate
from fateline.kinds.simulation.rules.candidates import AMOUNT_TYPES
from fateline.kinds.simulation.rules.catalog import ACTION_TARGETS, OPPORTUNITY_TARGETS
from fateline.kinds.simulation.rules.content import Business, Course, Housing, Item, Job, Named, Project
from fateline.kinds.simulation.rules.context import ActorContext
from fateline.kinds.simulation.rules.formulas import housing_charge, working_time
from fateline.kinds.simulation.rules.state import PlanEntry

_Definition: TypeAlias = Named | Job


class Description(Struct, gc=False):
    """`proceeds` is the cash that the action itself brings in."""

    label_key: str
    label: str
    description: str
    facts: dict[str, int]
    proceeds: int = 0


class _Subject(Struct, gc=False):
    definition: _Definition | None
    facts: dict[str, int] | None = None
    proceeds: int = 0


_NOTHING = _Subject(None)


def describe(ctx: ActorContext, entry: PlanEntry, texts: Texts) -> Description:
    """Describe an entry, given the actor's state before it. One with an unknown target is labelled by its type."""
    if entry.type == "respond_to_event" and (answer := _answer(ctx, entry, texts)):
        return answer
    key = f"simulation.action.{entry.type}"
    if entry.type in AMOUNT_TYPES and type(amount := entry.parameters.get("amountCents")) is int and amount > 0:
        about = texts.get(f"{key}.about")
        key += ".amount"
        label = texts.render(key, {"amount": money(amount)})
        return Description(key, label, about, {}, amount if entry.type == "borrow_money" else 0)
    find = _SUBJECTS.get(entry.type)
    subject = find(ctx, entry) if find else _NOTHING
    if (definition := subject.definition) is None:
        return Description(key, texts.get(key), "", subject.facts or {})
    closing = entry.type == "operate_business" and entry.parameters.get("close") is True
    if (words := texts.memo.get(known_as := (entry.type, closing, definition.id))) is None:
        key += ".close" if closing else ".target"
        name_key = definition.title_key if isinstance(definition, Job) else definition.name_key
        label = texts.render(key, {"targetKey": name_key})
        words = texts.memo[known_as] = key, label, texts.get(definition.description_key)
    label_key, label, about = words
    facts = _facts(ctx, definition) if subject.facts is None else subject.facts
    return Description(label_key, label, about, facts, subject.proceeds)


def label_from_id(key: str) -> str:
    """A label made from an id, for something that has no name in the content."""
    return key.replace("_", " ").replace("-", " ").capitalize()


def _answer(ctx: ActorContext, entry: PlanEntry, texts: Texts) -> Description | None:
    for pending in ctx.world.pending:
        for choice in choices_of(ctx.catalog, pending) if pending.id == entry.target_id else ():
            if choice.id == entry.parameters.get("choiceId"):
                title = texts.get(ctx.catalog.events[pending.event_id].title_key)
                label = texts.get(choice.label_key) if choice.label_key in texts.table else label_from_id(choice.id)
                return Description(choice.label_key, label, title, {})
    return None


def _facts(ctx: ActorContext, definition: _Definition | None) -> dict[str, int]:
    match definition:
        case Job(compensation=pay):
            return {"weeklyPayCents": pay.base_weekly_pay_cents, "weeklyTimeUnits": working_time(ctx, definition)}
        case Course(duration_weeks=weeks, weekly_time_cost=time):
            return {"durationWeeks": weeks, "weeklyTimeUnits": time, "studyUnits": study_units_needed(definition)}
        case Housing(comfort=comfort, safety=safety, commute_modifier=commute):
            charge = housing_charge(ctx, definition)
            return {"weeklyCostCents": charge, "comfort": comfort, "safety": safety, "commuteTimeUnits": commute}
        case Item(weekly_cost_cents=cost) if cost:
            return {"weeklyCostCents": cost}
        case Project(required_units=units, weekly_time_cost=time):
            return {"requiredUnits": units, "sessionTimeUnits": time}
        case Business(weekly_revenue_cents=revenue, weekly_expenses_cents=expenses):
            return {"weeklyRevenueCents": revenue, "weeklyCostCents": expenses}
    return {}


def _defined(ctx: ActorContext, entry: PlanEntry) -> _Subject:
    return _Subject(getattr(ctx.catalog, ACTION_TARGETS[entry.type]).get(entry.target_id))


def _needs(ctx: ActorContext, entry: PlanEntry) -> _Subject:
    return _Subject(None, {need: saturate(by) for need, _, by in need_deltas(ctx, entry.type) if by})


def _overtime(ctx: ActorContext, entry: PlanEntry) -> _Subject:
    held, job = ctx.actor.employment, ctx.job
    extra = basis_points(held.weekly_pay_cents, job.compensation.overtime_rate) if held and job else 0
    return _Subject(None, {"extraPayCents": saturate(extra)})


def _possession(ctx: ActorContext, entry: PlanEntry) -> _Subject:
    if (owned := ctx.instance(ctx.actor.inventory, entry.target_id)) is None:
        return _NOTHING
    facts = {"condition": owned.condition, "weeksSinceMaintenance": owned.weeks_since_maintenance}
    proceeds = resale_value(ctx, owned) if entry.type == "sell_item" else 0
    return _Subject(ctx.catalog.items.get(owned.definition_id), facts, proceeds)


def _project(ctx: ActorContext, entry: PlanEntry) -> _Subject:
    run = ctx.instance(ctx.actor.projects, entry.target_id)
    if run is None or (project := ctx.catalog.projects.get(run.definition_id)) is None:
        return _NOTHING
    return _Subject(project, {"progressUnits": run.progress_units, "requiredUnits": project.required_units})


def _business(ctx: ActorContext, entry: PlanEntry) -> _Subject:
    if (run := ctx.instance(ctx.actor.businesses, entry.target_id)) is None:
        return _NOTHING
    return _Subject(ctx.catalog.businesses.get(run.definition_id), None, max(0, run.cash_on_hand_cents))


def _offer(ctx: ActorContext, entry: PlanEntry) -> _Subject:
    for offer in ctx.world.offers:
        if offer.id == entry.target_id:
            opportunity = ctx.catalog.opportunities[offer.definition_id]
            facts = _facts(ctx, getattr(ctx.catalog, OPPORTUNITY_TARGETS[opportunity.kind]).get(opportunity.target_id))
            if "weeklyPayCents" in opportunity.terms:
                facts.pop("weeklyPayCents", None)  # Terms are hidden, and the job's usual pay would mislead.
            return _Subject(opportunity, facts | {"lastWeek": offer.expires_at_week})
    return _NOTHING


_SUBJECTS: Mapping[str, Callable[[ActorContext, PlanEntry], _Subject]] = {
    **dict.fromkeys(ACTION_TARGETS, _defined),
    "eat": _needs,
    "rest": _needs,
    "exercise": _needs,
    "work": lambda ctx, entry: _Subject(ctx.job, {}),
    "work_overtime": _overtime,
    "maintain_item": _possession,
    "repair_item": _possession,
    "sell_item": _possession,
    "work_on_project": _project,
    "operate_business": _business,
    "accept_opportunity": _offer,
    "decline_opportunity": _offer,
}
