"""Forecasts the plan and lists what could be added to it, by running the resolvers on a copy of the state."""

from fateline.core.kind import Rejected
from fateline.core.reasons import CORE_PREFIX
from fateline.core.results import Params, Reason
from fateline.core.text import Texts
from fateline.kinds.simulation.rules.actions import CheckedAction, check_action, perform
from fateline.kinds.simulation.rules.actions.pricing import UNMET
from fateline.kinds.simulation.rules.arithmetic import clamp, saturate
from fateline.kinds.simulation.rules.candidates import AMOUNT_TYPES, answers, candidates, max_affordable
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import ACTION_TYPES, MAX_PLAN_ENTRIES, PLAYER_ID
from fateline.kinds.simulation.rules.descriptions import describe
from fateline.kinds.simulation.rules.formulas import housing_charge, running_costs
from fateline.kinds.simulation.rules.messages import REASONS
from fateline.kinds.simulation.rules.state import PlanEntry, State
from fateline.kinds.simulation.rules.stats import NEEDS
from fateline.kinds.simulation.rules.systems.money import wage
from fateline.kinds.simulation.rules.turn import at_entry, end_week_blocker, has_unanswered_event
from fateline.kinds.simulation.rules.view import Forecast, Option, PlannedAction, PlanView


def plan_and_options(catalog: Catalog, state: State, texts: Texts) -> tuple[PlanView, list[Option], list[Option]]:
    """The plan with its forecast, the options that are open after it, and those that are blocked."""
    ctx = WeekContext(catalog, state.actors, state.world).player
    actions = tuple([_preview(ctx, entry, index, texts) for index, entry in enumerate(state.plan)])
    refusal = Rejected("session_ended") if state.world.resolution else end_week_blocker(catalog, state)
    problem = _reason(refusal, texts) if refusal else next((a.problem for a in actions if a.problem), None)
    plan = PlanView(state.world.week, actions, ACTION_TYPES, _forecast(ctx, problem, texts))
    options: list[Option] = []
    blocked: list[Option] = []
    if state.world.resolution is None and len(state.plan) < MAX_PLAN_ENTRIES:
        for entry in answers(ctx) if has_unanswered_event(state) else candidates(ctx):
            checked = check_action(ctx, entry)
            # UNMET, for a full or locked course or a taken home, gives a player no reason to act on, so it is hidden.
            if isinstance(checked, CheckedAction) and checked.refusal is not UNMET:
                (blocked if checked.refusal else options).append(_option(ctx, entry, checked, texts))
    return plan, options, blocked


def _reason(refusal: Rejected, texts: Texts) -> Reason:
    key = refusal.message_key or ("simulation.reason." if refusal.code in REASONS else CORE_PREFIX) + refusal.code
    return Reason(refusal.code, key, texts.get(key), refusal.path)


def _preview(ctx: ActorContext, entry: PlanEntry, index: int, texts: Texts) -> PlannedAction:
    described, checked = describe(ctx, entry, texts), check_action(ctx, entry)
    time, cents = (checked.time, checked.cents - described.proceeds) if isinstance(checked, CheckedAction) else (0, 0)
    result = perform(ctx, entry)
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


def _forecast(ctx: ActorContext, problem: Reason | None, texts: Texts) -> Forecast:
    actor = ctx.actor
    pay, bills = wage(ctx), saturate(housing_charge(ctx, actor.home) + running_costs(ctx))
    needs = {need: ctx.stat("needs", need) for need in NEEDS}
    worn = {need: ctx.effective(clamp(actor.needs[need] + by), path) for need, path, by in ctx.catalog.need_drift}
    return Forecast(
        passes=problem is None,
        problem=problem,
        location_id=actor.location_id,
        location_name=texts.get(ctx.catalog.locations[actor.location_id].name_key),
        time_left=ctx.time_left,
        cash_cents=actor.finances.cash_cents,
        needs=needs,
        wage_cents=pay,
        bills_cents=bills,
        closing_cash_cents=saturate(actor.finances.cash_cents + pay - bills),
        closing_needs=needs | worn,
    )


def _option(ctx: ActorContext, entry: PlanEntry, checked: CheckedAction, texts: Texts) -> Option:
    described, choice_id = describe(ctx, entry, texts), entry.parameters.get("choiceId")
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
        time_cost=checked.time,
        money_cost_cents=checked.cents - described.proceeds,
        facts=described.facts,
        max_amount_cents=max_affordable(ctx, entry.type) if entry.type in AMOUNT_TYPES else None,
        reason=_reason(checked.refusal, texts) if checked.refusal else None,
    )
