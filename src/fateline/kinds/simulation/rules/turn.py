"""The four submissions: three that edit the plan, and the one that resolves it."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from msgspec.structs import replace

from fateline.core.kind import Context, Rejected, Step
from fateline.core.pipeline import run_pipeline
from fateline.core.results import Change, Params
from fateline.kinds.simulation.rules import rivals
from fateline.kinds.simulation.rules.actions import RESOLVERS, perform
from fateline.kinds.simulation.rules.candidates import can_act
from fateline.kinds.simulation.rules.catalog import Catalog
from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.defaults import MAX_PLAN_ENTRIES
from fateline.kinds.simulation.rules.recap import recap
from fateline.kinds.simulation.rules.state import Entry, State
from fateline.kinds.simulation.rules.systems import END_OF_WEEK, START_OF_WEEK

Submission: TypeAlias = Callable[[Catalog, State, Params, Context], Step[State] | Rejected]

_GATE_CLOSED = Rejected("event_response_pending")


def gate_is_closed(state: State) -> bool:
    """Whether some event waits for a decision that the plan does not make."""
    if not state.world.pending:
        return False
    answers = {(e.target_id, e.parameters.get("choiceId")) for e in state.plan if e.type == "respond_to_event"}
    return not all(
        any((pending.id, choice_id) in answers for choice_id in pending.available_choice_ids)
        for pending in state.world.pending
    )


def obstacle(catalog: Catalog, state: State) -> Rejected | None:
    """What stops the week from ending, before any entry is tried."""
    if gate_is_closed(state):
        return _GATE_CLOSED
    # An empty plan passes when nothing at all could be planned, or the game would be stuck for good.
    forbidden = not state.plan and catalog.content.empty_plan_policy == "forbid"
    return (
        Rejected("plan_empty")
        if forbidden and can_act(WeekContext(catalog, state.actors, state.world).player)
        else None
    )


def at_entry(refusal: Rejected, index: int) -> Rejected:
    """A refusal with the path of the plan entry, and of its parameter, that it is about."""
    parameter = f".parameters.{refusal.path}" if refusal.path else ""
    return replace(refusal, path=f"plan.actions[{index}]{parameter}")


def _replanned(state: State, plan: tuple[Entry, ...], action_id: str, ctx: Context) -> Step[State]:
    if ctx.events:
        ctx.events.emit("plan.changed", actionId=action_id)
    return Step(State(state.actors, state.world, plan, state.carried))


def _add(catalog: Catalog, state: State, params: Params, ctx: Context) -> Step[State] | Rejected:
    parameters = params.copy()
    action_type, target_id = parameters.pop("actionType", None), parameters.pop("targetId", None)
    if not isinstance(action_type, str) or (action_type not in RESOLVERS and action_type != "custom"):
        return Rejected("unknown_action", path="actionType")
    if action_type != "respond_to_event" and gate_is_closed(state):
        return _GATE_CLOSED
    if len(state.plan) >= MAX_PLAN_ENTRIES:
        return Rejected("plan_full")
    entry = Entry(f"action-{ctx.seq}", action_type, target_id if isinstance(target_id, str) else None, parameters)
    return _replanned(state, (*state.plan, entry), "plan.add", ctx)


def _remove(catalog: Catalog, state: State, params: Params, ctx: Context) -> Step[State] | Rejected:
    index = params.get("index")
    if type(index) is not int or not 0 <= index < len(state.plan):
        return Rejected("action_not_planned", path="index")
    return _replanned(state, state.plan[:index] + state.plan[index + 1 :], "plan.remove", ctx)


def _clear(catalog: Catalog, state: State, params: Params, ctx: Context) -> Step[State]:
    return _replanned(state, (), "plan.clear", ctx)


def _end_week(catalog: Catalog, state: State, params: Params, ctx: Context) -> Step[State] | Rejected:
    if refusal := obstacle(catalog, state):
        return refusal
    week = WeekContext(catalog, state.actors, state.world, ctx)
    if refusal := _follow_plan(week, state.plan):
        return refusal
    lives, events, number = week.lives, ctx.events, week.world.week
    done = [state.plan, *[rivals.act(life) for life in lives[1:]]]
    for life, entries in zip(lives, done, strict=True):
        _count_actions(life, entries)
    week = run_pipeline(END_OF_WEEK.values(), week)
    if events:
        events.emit("week.ended", week=number)
    for life in lives:
        life.count()
    week = run_pipeline(START_OF_WEEK.values(), week)
    if events:
        events.emit("week.started", week=week.world.week)
    after = State(tuple([life.actor for life in lives]), week.world, (), state.carried)
    told = [recap(catalog, state, week.player), *week.told]
    return Step(after, week.world.resolution is not None, _audit(lives), week.messages, told)


def _follow_plan(week: WeekContext, plan: tuple[Entry, ...]) -> Rejected | None:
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


def _count_actions(life: ActorContext, entries: Iterable[Entry]) -> None:
    life.count()
    for entry in entries:
        life.add_to_counter(f"did_{entry.type}")


def _audit(lives: list[ActorContext]) -> list[Change]:
    """The player's records, then each rival's, which are hidden and filed under `rivals.<id>.`."""
    changes = lives[0].changes
    for life in lives[1:]:
        prefix = f"rivals.{life.actor.identity.actor_id}."
        changes += [replace(c, path=prefix + c.path.removeprefix("player."), visible=False) for c in life.changes]
    return changes


SUBMISSIONS: Mapping[str, Submission] = {
    "plan.add": _add,
    "plan.remove": _remove,
    "plan.clear": _clear,
    "end_week": _end_week,
}
