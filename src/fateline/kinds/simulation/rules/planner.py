"""The plan as it will turn out, and what could be added to it. The resolvers decide both, on a copy of the state."""

from typing import NamedTuple

from fateline.core.kind import Rejected
from fateline.core.reasons import CORE_PREFIX
from fateline.core.results import Params, Reason
from fateline.core.text import Texts
from fateline.kinds.simulation.rules.actions import Quote, perform, quote
from fateline.kinds.simulation.rules.actions.pricing import UNMET
from fateline.kinds.simulation.rules.arithmetic import bounded, clamp
from fateline.kinds.simulation.rules.candidates import AMOUNT_TYPES, answers, candidates, largest_amount
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES, MAX_PLAN_ENTRIES, PLAYER_ID
from fateline.kinds.simulation.rules.descriptions import describe
from fateline.kinds.simulation.rules.formulas import housing_charge, running_costs
from fateline.kinds.simulation.rules.messages import REASONS
from fateline.kinds.simulation.rules.state import Entry, State
from fateline.kinds.simulation.rules.stats import NEEDS
from fateline.kinds.simulation.rules.systems.money import wage
from fateline.kinds.simulation.rules.turn import at_entry, gate_is_closed, obstacle
from fateline.kinds.simulation.rules.view import Forecast, Option, PlannedAction, PlanView


class Planner(NamedTuple):
    plan: PlanView
    options: tuple[Option, ...]
    blocked: tuple[Option, ...]


def planner(catalog: Catalog, state: State, texts: Texts) -> Planner:
    life = WeekContext(catalog, state.actors, state.world).player
    actions = tuple([_rehearse(life, entry, index, texts) for index, entry in enumerate(state.plan)])
    refusal = Rejected("session_ended") if state.world.resolution else obstacle(catalog, state)
    problem = _reason(refusal, texts) if refusal else next((a.problem for a in actions if a.problem), None)
    plan = PlanView(state.world.week, actions, ACTION_TYPES, _forecast(life, problem, texts))
    options: list[Option] = []
    blocked: list[Option] = []
    if state.world.resolution is None and len(state.plan) < MAX_PLAN_ENTRIES:
        for entry in answers(life) if gate_is_closed(state) else candidates(life):
            quoted = quote(life, entry)
            # The bare refusal, for a place that is taken or a course that is locked, tells a player nothing to act on.
            if isinstance(quoted, Quote) and quoted.refusal is not UNMET:
                (blocked if quoted.refusal else options).append(_option(life, entry, quoted, texts))
    return Planner(plan, tuple(options), tuple(blocked))


def _reason(refusal: Rejected, texts: Texts) -> Reason:
    key = refusal.message_key or ("simulation.reason." if refusal.code in REASONS else CORE_PREFIX) + refusal.code
    return Reason(refusal.code, key, texts.get(key), refusal.path)


def _rehearse(life: ActorContext, entry: Entry, index: int, texts: Texts) -> PlannedAction:
    described, quoted = describe(life, entry, texts), quote(life, entry)
    time, cents = (quoted.time, quoted.cents - described.proceeds) if isinstance(quoted, Quote) else (0, 0)
    result = perform(life, entry)
    return PlannedAction(
        id=entry.id,
        type=entry.type,
        actor_id=PLAYER_ID,
        target_id=entry.target_id,
        parameters=entry.parameters.copy(),
        label_key=described.label_key,
        label=described.label,
        time_cost=time,
        money_cost_cents=cents,
        problem=_reason(at_entry(result, index), texts) if isinstance(result, Rejected) else None,
    )


def _forecast(life: ActorContext, problem: Reason | None, texts: Texts) -> Forecast:
    actor = life.actor
    pay, bills = wage(life), bounded(housing_charge(life, actor.home) + running_costs(life))
    needs = {need: life.stat("needs", need) for need in NEEDS}
    worn = {need: life.effective(clamp(actor.needs[need] + by), path) for need, path, by in life.catalog.need_drift}
    return Forecast(
        passes=problem is None,
        problem=problem,
        location_id=actor.location_id,
        location_name=texts.get(life.catalog.locations[actor.location_id].name_key),
        time_left=life.time_left,
        cash_cents=actor.finances.cash_cents,
        needs=needs,
        wage_cents=pay,
        bills_cents=bills,
        closing_cash_cents=bounded(actor.finances.cash_cents + pay - bills),
        closing_needs=needs | worn,
    )


def _option(life: ActorContext, entry: Entry, quoted: Quote, texts: Texts) -> Option:
    described, choice_id = describe(life, entry, texts), entry.parameters.get("choiceId")
    params: Params = {"actionType": entry.type}
    if entry.target_id is not None:
        params["targetId"] = entry.target_id
    return Option(
        action_type=entry.type,
        target_id=entry.target_id,
        choice_id=choice_id if isinstance(choice_id, str) else None,
        params=params | entry.parameters,
        label_key=described.label_key,
        label=described.label,
        description=described.description,
        time_cost=quoted.time,
        money_cost_cents=quoted.cents - described.proceeds,
        facts=described.facts,
        max_amount_cents=largest_amount(life, entry.type) if entry.type in AMOUNT_TYPES else None,
        reason=_reason(quoted.refusal, texts) if quoted.refusal else None,
    )
