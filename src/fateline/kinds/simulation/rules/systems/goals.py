"""Goals, the three ways a game ends, and achievements."""

from msgspec.structs import replace

from fateline.kinds.simulation.rules.context import ActorContext, WeekContext
from fateline.kinds.simulation.rules.document import Goal
from fateline.kinds.simulation.rules.rewards import RewardSource, grant
from fateline.kinds.simulation.rules.state import GoalProgress, Resolution, ResolutionName, replaced


def _is_failing(ctx: ActorContext, goal: Goal) -> bool:
    return goal.failure_conditions is not None and ctx.holds(goal.failure_conditions)


def goals(week: WeekContext) -> None:
    ctx, world = week.player, week.world
    failure_wins = week.catalog.content.goal_failure_precedence == "failure_wins"
    for progress in world.goals:
        if progress.status != "active":
            continue
        goal = week.catalog.goals[progress.definition_id]
        satisfied = ctx.holds(goal.conditions) and not (failure_wins and _is_failing(ctx, goal))
        streak = progress.consecutive_weeks_satisfied + 1 if satisfied else 0
        done = satisfied and streak >= goal.required_duration_weeks
        after = GoalProgress(goal.id, "completed" if done else "active", satisfied, streak)
        world.goals = replaced(world.goals, progress, after)
        if done:
            week.report("goal_completed", "positive", goalKey=goal.label_key)
            grant(ctx, goal.rewards, RewardSource(goal.id, "system", goal.description_key))
            if week.events:
                week.events.emit("goal.achieved", goalId=goal.id)


def failure(week: WeekContext) -> None:
    world = week.world
    for progress in world.goals:
        goal = week.catalog.goals[progress.definition_id]
        if progress.status == "active" and _is_failing(week.player, goal):
            world.goals = replaced(world.goals, progress, replace(progress, status="failed"))
            week.goal_failed = True
            week.report("goal_failed", "negative", goalKey=goal.label_key)
            if week.events:
                week.events.emit("goal.failed", goalId=goal.id)
    statuses = {progress.status for progress in world.goals}
    if statuses and "active" not in statuses:
        _resolve(week, "failed" if "failed" in statuses else "goals_met")


def week_limit(week: WeekContext) -> None:
    limit = week.catalog.scenario.week_limit
    if limit is not None and week.world.week >= limit and week.world.resolution is None:
        _resolve(week, "failed" if week.goal_failed else "week_limit_reached")


def _resolve(week: WeekContext, name: ResolutionName) -> None:
    met, failed = (
        tuple(sorted(goal.definition_id for goal in week.world.goals if goal.status == status))
        for status in ("completed", "failed")
    )
    week.world.resolution = Resolution(name, met, failed, week.world.week)
    week.report(f"ended_{name}", "ending")


def achievements(week: WeekContext) -> None:
    ctx, world = week.player, week.world
    for achievement in week.catalog.content.achievements:
        if achievement.id not in world.achievements and ctx.holds(achievement.condition):
            world.achievements += (achievement.id,)
            ctx.actor.flags[f"achieved:{achievement.id}"] = True
            ctx.record(f"achieved.{achievement.id}", True, None, "achievement_unlocked")
