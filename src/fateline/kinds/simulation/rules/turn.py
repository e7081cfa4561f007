"""The four submissions: three that edit the plan, and the one that resolves it."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from msgspec.structs import replace

from fateline.core.kind import Context, Rejected, Step
from fateline.core.results import Change, Params
from fateline.kinds.simulation.rules import rivals
from fateline.kinds.simulation.rules.actions import RESOLVERS, perform
from fateline.kinds.simulation.rules.candidates import can_act
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import MAX_PLAN_ENTRIES
from fateline.kinds.simulation.rules.recap import recap
from fateline.kinds.simulation.rules.state import PlanEntry, State
from fateline.kinds.simulation.rules.systems import END_OF_WEEK, START_OF_WEEK, run_systems

Submission: TypeAlias = Callable[[Catalog, State, Params, Context], Step[State] | Rejected]

_EVENT_PENDING = Rejected("event_response_pending")


def has_unanswered_event(state: State) -> bool:
    """Whether some event waits for a decision that the plan does not make."""
    if not state.world.pending:
        return False
    answers = {(e.target_id, e.parameters.get("choiceId")) for e in state.plan if e.type == "respond_to_event"}
    return not all(
        any((pending.id, choice_id) in answers for choice_id in pending.available_choice_ids)
        for pending in state.world.pending
    )


def end_week_blocker(catalog: Catalog, state: State) -> Rejected | None:
    """Why the week cannot end, if there is a reason that does not depend on running the plan."""
    if has_unanswered_event(state):
        return _EVENT_PENDING
    # An empty plan passes when nothing at all could be planned, or the game would be stuck for good.
    if state.plan or catalog.content.empty_plan_policy != "forbid":
        return None
    return Rejected("plan_empty") if can_act(WeekContext(catalog, state.actors, state.world).player) else None


def at_entry(refusal: Rejected, index: int) -> Rejected:
    """The refusal, with its path set to the plan entry, and the parameter, that caused it."""
    parameter = f".parameters.{refusal.path}" if refusal.path else ""
    return replace(refusal, path=f"plan.actions[{index}]{parameter}")


def _replanned(state: State, plan: tuple[PlanEntry, ...], action_id: str, move_ctx: Context) -> Step[State]:
    if move_ctx.events:
        move_ctx.events.emit("plan.changed", actionId=action_id)
    return Step(State(state.actors, state.world, plan, state.carried))


def _add(catalog: Catalog, state: State, params: Params, move_ctx: Context) -> Step[State] | Rejected:
    parameters = params.copy()
    action_type, target_id = parameters.pop("actionType", None), parameters.pop("targetId", None)
    if not isinstance(action_type, str) or (action_type not in RESOLVERS and action_type != "custom"):
        return Rejected("unknown_action", path="actionType")
    if action_type != "respond_to_event" and has_unanswered_event(state):
        return _EVENT_PENDING
    if len(state.plan) >= MAX_PLAN_ENTRIES:
        return Rejected("plan_full")
    target_id = target_id if isinstance(target_id, str) else None
    entry = PlanEntry(f"action-{move_ctx.seq}", action_type, target_id, parameters)
    return _replanned(state, (*state.plan, entry), "plan.add", move_ctx)


def _remove(catalog: Catalog, state: State, params: Params, move_ctx: Context) -> Step[State] | Rejected:
    index = params.get("index")
    if type(index) is not int or not 0 <= index < len(state.plan):
        return Rejected("action_not_planned", path="index")
    return _replanned(state, state.plan[:index] + state.plan[index + 1 :], "plan.remove", move_ctx)


def _clear(catalog: Catalog, state: State, params: Params, move_ctx: Context) -> Step[State]:
    return _replanned(state, (), "plan.clear", move_ctx)


def _end_week(catalog: Catalog, state: State, params: Params, move_ctx: Context) -> Step[State] | Rejected:
    if refusal := end_week_blocker(catalog, state):
        return refusal
    week = WeekContext(catalog, state.actors, state.world, move_ctx)
    if refusal := _follow_plan(week, state.plan):
        return refusal
    contexts, events, number = week.contexts, move_ctx.events, week.world.week
    done = [state.plan, *[rivals.act(ctx) for ctx in contexts[1:]]]
    for ctx, entries in zip(contexts, done, strict=True):
        _count_actions(ctx, entries)
    run_systems(week, "end_of_week", END_OF_WEEK)
    if events:
        events.emit("week.ended", week=number)
    for ctx in contexts:
        ctx.count_changes()
    run_systems(week, "start_of_week", START_OF_WEEK)
    if events:
        events.emit("week.started", week=week.world.week)
    after = State(tuple([ctx.actor for ctx in contexts]), week.world, (), state.carried)
    report_lines = [recap(catalog, state, week.player), *week.report_lines]
    return Step(after, week.world.resolution is not None, _audit(contexts), week.messages, report_lines)


def _follow_plan(week: WeekContext, plan: tuple[PlanEntry, ...]) -> Rejected | None:
    degrees = []
    for index, entry in enumerate(plan):
        result = perform(week.player, entry)
        if isinstance(result, Rejected):
            return at_entry(result, index)
        degrees.append(result)
    if week.events:
        for entry, degree in zip(plan, degrees, strict=True):
            week.events.emit("action.resolved", actionId=entry.id, actionType=entry.type, degree=degree)
    return None


def _count_actions(ctx: ActorContext, entries: Iterable[PlanEntry]) -> None:
    ctx.count_changes()
    for entry in entries:
        ctx.add_to_counter(f"did_{entry.type}")


def _audit(contexts: list[ActorContext]) -> list[Change]:
    """The player's records, then each rival's, which are hidden and filed under `rivals.<id>.`."""
    changes = contexts[0].changes
    for ctx in contexts[1:]:
        prefix = f"rivals.{ctx.actor.identity.actor_id}."
        changes += [replace(c, path=prefix + c.path.removeprefix("player."), visible=False) for c in ctx.changes]
    return changes


SUBMISSIONS: Mapping[str, Submission] = {
    "plan.add": _add,
    "plan.remove": _remove,
    "plan.clear": _clear,
    "end_week": _end_week,
}
