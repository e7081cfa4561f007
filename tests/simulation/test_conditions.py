"""What conditions read, and how modifiers layer."""

import pytest

from tests.simulation.lives import (
    HIRING,
    Run,
    achievement,
    background,
    business,
    course,
    effect,
    event,
    gift,
    headline,
    home,
    item,
    job,
    modifier,
    npc,
    owning,
    project,
    reward,
    simulation,
    trait,
)
from tests.support import when

READINGS = {
    "calendar.": {
        "currentWeek": 3, "currentYear": 1, "totalTimeUnits": 14, "committedTimeUnits": 0, "spentTimeUnits": 8,
        "energyRecoveryRate": 110,
    },
    "player.": {
        "currentLocationId": "town", "traits.length": 1, "needs.energy": 46, "attributes.luck": 50, "skills.unset": 0,
        "reputation.unset": 0, "flags.note": "hello", "counters.unset": 0, "counters.did_socialize": 2,
        "identity.age": 28, "identity.backgroundId": "plain", "inventory.length": 2, "inventory.item-1.quantity": 1,
        "relationships.bo.resentment": 40, "projects.project-action-7.status": "in_progress",
        "businesses.business-action-8.cashOnHandCents": 700,
    },
    "player.finances.": {
        "cashCents": 112_193, "savingsCents": 0, "debtCents": 0, "weeklyIncomeCents": 10_000,
        "weeklyExpensesCents": 100, "overdueBalanceCents": 0, "accounts.length": 1,
    },
    "player.education.": {"completedCourseIds.length": 1, "enrollments.maths.status": "completed"},
    "player.career.": {
        "totalWeeksEmployed": 1, "highestTierAchieved": "entry", "effectivePerformance": 50, "history.length": 0,
        "currentEmployment.jobId": "clerk", "currentEmployment.weeksAtCurrentPay": 1,
        "pendingApplications.cook.outcome": "pending",
    },
    "player.housing.": {"definitionId": "room", "ownership": "renting", "quality": 50, "evictionStage": "none"},
    "world.": {
        "strangenessBase": 5, "strangeness": 5, "firedUniqueEvents.length": 1, "eventCooldowns.gift": 1,
        "headlinePool.shownThisWeek": "news", "headlinePool.cyclesCompleted": 2, "npcs.bo.currentRole": "friend",
        "chainStates.unset.currentStep": 0, "chainStates.unset.active": False,
    },
    "economy.": {"inflation": 200, "unemploymentRate": 500, "interestRate": 300},
    "": {"resolution": None},
}  # fmt: skip
ABSENT = (
    "player.flags.unset", "world.flags.unset", "world.eventCooldowns.unset", "player.housing.landlordNpcId",
    "resolution.resolvedAtWeek", "resolution.goalsMet.length", "player.relationships.unmet.trust", "no.such.path",
)  # fmt: skip


def exists(collection, where):
    return {"exists": {"collection": collection, "where": where}}


def count(collection, where, operator, value):
    return {"count": {"collection": collection, "where": where}, "operator": operator, "value": value}


BIKE = when("definitionId", "equals", "bike")
TRUE = [
    *[when(prefix + path, "equals", value) for prefix, paths in READINGS.items() for path, value in paths.items()],
    *[{"field": path, "operator": "equals"} for path in ABSENT],
    {"field": "player.career.currentEmployment", "operator": "not_equals"},
    when("player.flags.on", "not_equals", 1),
    when("calendar.currentWeek", "less_or_equal", 3),
    when("calendar.currentWeek", "greater_than", 2.5),
    when("calendar.currentWeek", "in", [1, 3]),
    when("player.flags.unset", "not_in", [False]),
    when("player.flags.note", "contains", "ell"),
    *[when("player.traits", operator, "calm") for operator in ("contains", "has_tag", "has_flag")],
    {"all": []},
    {"not": {"any": []}},
    count("player.inventory", BIKE, "equals", 2),
    count("player.education.credentials", when("level", "equals", "degree"), "less_than", 1),
    exists("player.projects", when("completedWeek", "not_equals", 3)),
    exists("world.npcs", {"all": [when("id", "equals", "bo"), exists("player.inventory", BIKE)]}),
]
FALSE = [
    when("player.flags.on", "equals", 1),
    when("player.flags.unset", "equals", False),
    when("calendar.currentYear", "in", [True]),
    when("calendar.currentWeek", "less_than", 3),
    when("calendar.currentWeek", "less_than", "9"),
    when("calendar.currentWeek", "not_in", 7),
    when("calendar.currentWeek", "contains", 3),
    *[when(f"player.flags.{name}", "greater_or_equal", 0) for name in ("on", "note", "unset")],
    when("player.flags.note", "has_tag", "ell"),
    when("player.traits", "contains", "cal"),
    exists("player.inventory", {"all": [when("instanceId", "equals", f"item-{n}") for n in (0, 1)]}),
    exists("player.businesses", when("closedReason", "in", ["business_closed"])),
]


def test_what_conditions_find_at_the_end_of_week_three():
    third = when("calendar.currentWeek", "equals", 3)
    document = simulation(
        owning("bike", "bike"),
        achievements=[achievement(f"a{n}", condition={"all": [third, each]}) for n, each in enumerate(TRUE + FALSE)],
        backgrounds=[background(startingTraits=["calm"])],
        traits=[trait(effects=[modifier("player.needs.energy", 5)])],
        housing=[home(energyRecoveryModifier=10, weeklyCostCents=100)],
        events=[gift(reward("flag", "on"), reward("flag", "note", "hello"), unique=True)],
        jobs=[job(), job("cook")], courses=[course(durationWeeks=1)], items=[item()], npcs=[npc()],
        projects=[project()], businesses=[business()], headlines=[headline()],
    )  # fmt: skip
    run = Run(document).play(
        *HIRING,
        "socialize bo; socialize bo; enroll_course maths; start_project novel; start_business stall;"
        "invest amountCents=7; apply_for_job cook",
    )
    held = [(TRUE + FALSE)[int(path.removeprefix("achieved.a"))] for path, _ in run.records("achievement_unlocked")]
    assert held == TRUE
    warned = [found.path for found in run.engine.content.warnings if found.code == "unknown_condition_field"]
    assert warned == ["no.such.path"]


def test_a_keyed_path_reads_the_newest_record():
    retaking = when("player.education.enrollments.maths.startedWeek", "equals", 3)
    run = Run(courses=[course()], achievements=[achievement(condition=retaking)])
    assert run.play("enroll_course maths", "", "enroll_course maths").records("achievement_unlocked")


def wisdom(value, operation="add", **fields):
    return modifier("player.attributes.wisdom", value, operation, **fields)


@pytest.mark.parametrize(
    ("modifiers", "expected"),
    [
        ([wisdom(5000, "multiply"), wisdom(10), wisdom(3, "subtract")], 86),  # 57 × 1.5 is 85.5.
        ([wisdom(0, "multiply")], 50),
        ([wisdom(100, "multiply"), wisdom(100, "multiply")], 51),  # 51.005; rounding twice would give 52.
        ([wisdom(90), wisdom(-5000, "multiply")], 70),
        ([wisdom(90)], 100),
        ([wisdom(90, "subtract")], 0),
        ([wisdom(7, "set"), wisdom(8, "set"), wisdom(30)], 7),
        ([wisdom(7, "set"), wisdom(8, "set", priority=1)], 8),
    ],
)
def test_modifiers_layer_over_a_base_that_they_leave_alone(modifiers, expected):
    run = Run(events=[event(automaticOutcome={"effects": modifiers})]).wait()
    assert (run["attributes.wisdom"], run.stored("actors.0.attributes.wisdom")) == (expected, 50)
    assert run["activeEffects.0.id"] == "event:storm:1"


def test_the_earliest_set_wins_a_tie_and_hidden_effects_apply_unseen():
    effects = [effect("late", sourceId="late", appliedWeek=1, modifiers=[wisdom(7, "set")])]
    effects += [effect("early", appliedWeek=0, modifiers=[wisdom(8, "set")], visible=False)]
    Run(startingEffects=effects).shows({"attributes.wisdom": 8, "activeEffects.length": 1})


def test_each_modifier_of_an_effect_has_its_own_duration():
    modifiers = [wisdom(1), wisdom(2, durationWeeks=0), wisdom(4, durationWeeks=1), wisdom(8, durationWeeks=2)]
    run = Run(events=[event(automaticOutcome={"effects": modifiers})])
    assert [run.wait()["attributes.wisdom"] for _ in range(4)] == [63, 59, 51, 51]


def test_an_event_that_fires_again_refreshes_its_effect():
    run = Run(events=[event(cooldownWeeks=1, automaticOutcome={"effects": [wisdom(5)]})]).wait(3)
    run.shows({"attributes.wisdom": 55, "activeEffects.length": 1, "activeEffects.0.id": "event:storm:3"})
