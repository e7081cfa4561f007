"""One busy week, worked by hand from the rules, which comes out otherwise if any system is dropped or moved."""

import pytest

from fateline.kinds.simulation.rules import turn
from tests.simulation.lives import (
    CASH,
    HIRING,
    Run,
    achievement,
    business,
    choice,
    course,
    effect,
    event,
    goal,
    headline,
    home,
    in_week,
    item,
    job,
    modifier,
    npc,
    offer,
    owning,
    reward,
    upkeep,
)
from tests.support import when

PIPELINES = {
    "end_of_week": [
        "employment", "education", "finance_income", "business", "inventory", "housing", "finance_reconcile", "needs",
        "relationships", "opportunities", "events", "headline", "goals", "failure", "week_limit", "achievements",
    ],
    "start_of_week": ["time_advance", "effects", "time_commit", "events"],
}  # fmt: skip
THIRD = in_week(3)


def before_the_busy_week():
    """Week 3 is planned. The player is a clerk with 1,000 cents, two courses, a stall, a friend and a bike."""
    run = Run(
        cash=32_000,
        start={"weekLimit": 3} | owning("bike"),
        jobs=[job()],
        attendanceTracking={"windowWeeks": 4},
        courses=[course(durationWeeks=1, rewards=[reward("money", value=50)]), course("art", durationWeeks=9)],
        businesses=[business()],
        items=[item(weeklyCostCents=500, maintenanceRules=upkeep())],
        housing=[home(weeklyCostCents=15_000)],
        needDriftPerWeek={"health": 0, "happiness": 0, "satiety": 0, "stress": 0},
        npcs=[npc()],
        actionTimeCosts={"socialize": 0, "start_business": 0},
        relationshipDrift=[{"trustDelta": -1}],
        opportunities=[offer(conditions=THIRD)],
        events=[event(conditions=THIRD, choices=[choice(timeCost=12)])],
        headlines=[headline(minStrangeness=5)],
        goals=[
            goal("won", conditions=THIRD, failureConditions=THIRD, rewards=[reward("money", value=7)]),
            goal("lost", failureConditions=THIRD),
            goal("open"),
        ],
        achievements=[achievement(condition=when("resolution.resolution", "equals", "failed"))],
        startingEffects=[effect(modifiers=[modifier("calendar.committedTimeUnits", 2)], expiresAtWeek=3)],
    ).play(*HIRING)
    return run.plan("enroll_course maths; enroll_course art; start_business stall; socialize bo")


def check_the_busy_week(run, state):
    result = run.engine.submit_action(state, "end_week")
    assert [(change.reason, change.value) for change in result.changes if not change.reason.startswith("action_")] == [
        ("attendance_updated", 75),
        ("education_course_completed", "completed"),
        ("reward_granted", 1050),
        ("wage_payment", 11_050),
        ("business_revenue", 900),
        ("business_expense", 700),
        ("item_condition_decayed", 25),
        ("item_cost_charged", 10_550),
        ("rent_charged", -4450),
        ("rent_overdue", 4895),
        ("rent_overdue", 1),
        ("eviction_advanced", "warning"),
        ("need_drift", 41),
        ("relationship_drift", 21),
        ("opportunity_offered", "bo"),
        ("event_fired", 3),
        ("world_strangeness_shifted", 5),
        ("headline_shown", "news"),
        ("reward_granted", -4443),
        ("achievement_unlocked", True),
        ("event_lapsed", None),
    ]
    run.state = result.state
    outcome = run.engine.outcome(result.state)
    assert (outcome.resolution, outcome.goals_met, outcome.goals_failed) == ("failed", ("won",), ("lost",))
    run.shows({"calendar.currentWeek": 4, "calendar.committedTimeUnits": 3, "activeEffects": [], CASH: -4443})


def test_a_busy_week():
    run = before_the_busy_week()
    run.events.clear()
    check_the_busy_week(run, run.state)
    seen = [(event.name.removeprefix("kind.simulation."), event.data) for event in run.events if event.kind_id]
    ran = [[("system.ran", {"system": name, "phase": phase}) for name in names] for phase, names in PIPELINES.items()]
    assert [(name, data["actionType"]) for name, data in seen[:1]] == [("action.resolved", "enroll_course")]
    assert seen[4:] == [
        *ran[0][:12], ("goal.achieved", {"goalId": "won"}), ran[0][12], ("goal.failed", {"goalId": "lost"}),
        *ran[0][13:], ("week.ended", {"week": 3}),
        ran[1][0], ("effect.expired", {"effectId": "mood"}), *ran[1][1:], ("week.started", {"week": 4}),
    ]  # fmt: skip


@pytest.mark.parametrize(("phase", "name"), [(phase, name) for phase, names in PIPELINES.items() for name in names])
def test_the_busy_week_fails_if_a_system_is_dropped_or_put_anywhere_else(phase, name, monkeypatch):
    run, names, systems = before_the_busy_week(), PIPELINES[phase], getattr(turn, phase.upper())
    planned, others = run.state, [other for other in names if other != name]
    moved = [[*others[:at], name, *others[at:]] for at in range(len(names))]
    survivors = []
    for order in (others, *moved):
        monkeypatch.setattr(turn, phase.upper(), {each: systems[each] for each in order})
        try:
            check_the_busy_week(run, planned)
        except AssertionError:
            continue
        survivors.append(order)
    assert survivors == [names]
