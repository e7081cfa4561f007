"""The opening, tuning, difficulty, courses, money, possessions, homes, projects and businesses."""

import pytest

from tests.simulation.lives import (
    CASH,
    HIRING,
    JOB,
    MAX,
    Run,
    background,
    business,
    course,
    difficulty,
    effect,
    event,
    gift,
    home,
    item,
    job,
    modifier,
    npc,
    owning,
    project,
    reward,
    roll,
    simulation,
    skill,
    trait,
    upkeep,
)

LIFE = {"jobs": [job()], "courses": [course(durationWeeks=9)], "npcs": [npc()], "projects": [project(requiredUnits=5)]}
ARREARS = {"cash": 0, "housing": [home(weeklyCostCents=1005)]}
CHARMING = {"backgrounds": [background(startingAttributes={"charisma": 101})]}


def needs(health, energy, happiness, stress, satiety):
    return {"health": health, "energy": energy, "happiness": happiness, "stress": stress, "satiety": satiety}


def hard(**fields):
    return {"difficulties": [difficulty(**fields)], "difficultyId": "hard"}


def test_a_new_game():
    first = background(startingSkills={"a": 5, "b": 9}, startingTraits=["calm"], startingCashModifierCents=-30)
    second = background(
        "posh", startingAttributes={"wisdom": 70}, startingSkills={"b": 2}, startingTraits=["vain"],
        startingCredentials=["none", "degree"], startingCashModifierCents=5,
    )  # fmt: skip
    document = simulation(
        {"startingBackgroundIds": ["plain", "posh"]} | owning("bike", "bike", quantity=2),
        backgrounds=[first, second],
        traits=[trait(effects=[modifier("player.needs.stress", 4, "subtract")]), trait("vain")],
        items=[item(effects=[modifier("player.needs.energy", 9)])],
        housing=[home(upfrontCostCents=9, depositCents=8, happinessModifier=3, healthModifier=-2, comfort=61)],
        strings={"life.scene": "{week}/{year}: {cash}, {health} {energy} {happiness} {stress} {satiety} {luck}"},
    )
    run = Run(document).shows({CASH: 99_975, "skills": {"a": 5, "b": 2}, "traits": ["calm", "vain"]})
    run.shows({"identity": {"actorId": "player", "name": "Alex", "age": 28, "backgroundId": "plain"}})
    run.shows({"attributes.wisdom": 70, "housing.quality": 56, "housing.depositPaidCents": 8})
    run.shows({"inventory.1.instanceId": "item-1", "inventory.1.quantity": 2, "calendar.availableTimeUnits": 14})
    assert [(held["level"], held["courseId"]) for held in run["education.credentials"]] == [("degree", "")]
    scene = run.engine.scene(run.state)
    assert scene.body.text == "1/1: 999.75, 78 50 63 16 80 {luck}"
    assert [action.id for action in scene.actions] == ["plan.add", "plan.remove", "plan.clear", "end_week"]
    assert not run.result.changes


# The tuning, other content, the weeks played and a path of the view; then its value by default, and tuned.
TUNING = [
    ({"weeklyTimeUnits": 9}, {}, [""], "calendar.availableTimeUnits", 14, 9),
    ({"actionTimeCosts": {"exercise": 5}}, {}, [], "options.2.timeCost", 2, 5),
    (
        {"needDriftPerWeek": {"health": 0, "stress": -30}}, {}, [""], "needs",
        needs(79, 47, 58, 22, 76), needs(80, 47, 58, 0, 76),
    ),
    ({"eatNeedDeltas": {"health": 6}}, {}, ["eat"], "needs", needs(79, 47, 58, 22, 96), needs(85, 47, 58, 22, 96)),
    ({"restNeedDeltas": {"energy": 0}}, {}, ["rest"], "needs", needs(79, 67, 58, 17, 76), needs(79, 47, 58, 17, 76)),
    ({"exerciseNeedDeltas": {"health": 1}}, {}, ["exercise"], "needs.health", 84, 80),
    ({"lateFeeBasisPoints": 0}, ARREARS, [""], "housing.overdueRentCents", 1106, 1005),
    (
        {"negotiateRaiseBasisPoints": 33}, CHARMING, [*HIRING, "negotiate_job_terms"],
        f"{JOB}.weeklyPayCents", 10_500, 10_033,
    ),
    (
        {"evictionStages": ["none", "formal_notice", "evicted"]}, ARREARS, ["", ""],
        "housing.evictionStage", "penalty", "evicted",
    ),
    ({"performanceDriftRate": 0.6875}, {}, [*HIRING, "work", ""], f"{JOB}.performance", 56, 53),
    ({"performanceWorkBonus": -60}, {}, [*HIRING, "work"], f"{JOB}.performance", 58, 0),
    ({"socializeAffinityGain": 95}, {}, ["socialize bo"], "relationships.0.affinity", 15, 100),
    ({"socializeTrustGain": -3}, {}, ["socialize bo"], "relationships.0.trust", 22, 17),
    ({"applicationResolveWeeks": 3}, {}, [*HIRING, "", ""], f"{JOB}.startedWeek", 2, 4),
    ({"studyUnitsPerSession": 4}, {}, ["enroll_course maths; study maths"], "education.enrollments.0.studyUnits", 1, 4),
    (
        {"projectProgressPerSession": 7}, {}, ["start_project novel; work_on_project project-action-0"],
        "projects.0.progressUnits", 1, 5,
    ),
    ({"attendanceTracking": {"windowWeeks": 8}}, {}, [*HIRING, "", "work"], f"{JOB}.attendanceRatio", 100, 90),
    ({"debtInterestBasisPoints": 250}, {}, ["borrow_money amountCents=100", ""], "finances.debtCents", 100, 106),
    (
        {"savingsInterestBasisPoints": 1000}, {}, ["deposit_savings amountCents=105", ""],
        "finances.savingsCents", 105, 128,
    ),
    (
        {"investmentReturnBasisPoints": 49}, {}, ["invest amountCents=1000"],
        "finances.accounts.0.balanceCents", 1000, 1005,
    ),
    ({"debtInterestBasisPoints": MAX}, {}, ["borrow_money amountCents=9", "", ""], "finances.debtCents", 9, MAX),
    (
        {"relationshipDrift": [
            {"affinityDelta": -40}, {"categories": ["adversarial"], "affinityDelta": 50},
            {"categories": ["personal"], "affinityDelta": 3}, {"categories": [], "affinityDelta": 1},
        ]},
        {}, ["socialize bo"], "relationships.0.affinity", 15, 4,
    ),
    (hard(needDriftModifiers=[modifier("player.needs.energy", 5000, "multiply")]), {}, [""], "needs.energy", 47, 45),
    (hard(economyModifiers=[modifier("economy.wages", -1000, "multiply")]), {}, HIRING, CASH, 110_000, 109_000),
    (hard(economyModifiers=[modifier("economy.prices", 50)]), {"items": [item()]}, ["shop bike"], CASH, 98_000, 97_950),
    (hard(economyModifiers=[modifier("economy.rent", 1000, "multiply")]), ARREARS, [""], CASH, -1005, -1106),
    (hard(economyModifiers=[modifier("economy.rent", 2000, "subtract")]), ARREARS, [""], CASH, -1005, 0),
]  # fmt: skip


@pytest.mark.parametrize(("tuning", "content", "weeks", "path", "default", "tuned"), TUNING)
def test_a_tuning_field(tuning, content, weeks, path, default, tuned):
    assert [Run(**LIFE | content | more).play(*weeks)[path] for more in ({}, tuning)] == [default, tuned]


def test_a_difficulty_that_is_not_named_does_nothing():
    assert Run(difficulties=[difficulty(economyModifiers=[modifier("economy.rent", 5)])]).wait()[CASH] == 100_000


def test_the_limit_on_borrowing_may_be_reached():
    assert Run(borrowLimitCents=900).play("borrow_money amountCents=900")["finances.debtCents"] == 900


def test_an_empty_plan_can_be_forbidden_unless_nothing_is_possible():
    run = Run(emptyPlanPolicy="forbid", actionTimeCosts={"eat": 9, "rest": 9}, weeklyTimeUnits=3)
    assert run.attempt() == "plan_empty"
    assert run.play("travel park").attempt() is None


def test_the_year_and_the_age_rise_after_52_weeks():
    run = Run().wait(51).shows({"calendar.currentYear": 1, "identity.age": 28})
    run.wait().shows({"calendar.currentWeek": 53, "calendar.currentYear": 2, "identity.age": 29})


def test_needs_drift_in_name_order_and_only_held_skills_decay():
    skills = [skill(decayPerWeek=2), skill("unheld", decayPerWeek=-5)]
    run = Run(skills=skills, backgrounds=[background(startingSkills={"cooking": 3})]).wait()
    assert [value for _, value in run.records("need_drift")] == [47, 58, 79, 76, 22]
    assert [run.wait().records("skill_decayed") for _ in range(2)] == [[("player.skills.cooking", 0)], []]
    assert run["skills"] == {"cooking": 0}


def test_a_memory_lasts_through_the_week_it_expires_in():
    memory = {"id": "m", "aboutActorId": "player", "week": 0, "category": "", "magnitude": 1, "descriptionKey": "m"}
    run = Run(npcs=[npc(startingMemories=[memory, memory | {"id": "brief", "expiresAtWeek": 1}])])
    assert [run.wait().stored("world.npcs.0.memories.length") for _ in range(2)] == [2, 1]


# Courses

TWO_OF_THREE = (
    "enroll_course maths; attend_class maths; study maths; study maths",
    "attend_class maths",
    "study maths",
)


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        ({"minimumAttendanceRatio": 67, "maximumMissedSessions": 1, "minimumStudyUnitsPerWeek": 1}, "completed"),
        ({"maximumStress": 24}, "completed"),  # Base stress, before this week's drift.
        ({"minimumAttendanceRatio": 68}, "failed"),
        ({"maximumMissedSessions": 0}, "failed"),
        ({"minimumStudyUnitsPerWeek": 2}, "failed"),
        ({"maximumStress": 23}, "failed"),
    ],
)
def test_how_a_course_ends(rules, status):
    maths = course(
        durationWeeks=3, failureRules=rules, awardsCredential="diploma", rewards=[reward("skill", "sums", 40)]
    )
    run = Run(courses=[maths], startingEffects=[effect(modifiers=[modifier("player.needs.stress", 50)])])
    run.play(*TWO_OF_THREE).shows({"education.enrollments.0.status": status, f"education.{status}CourseIds": ["maths"]})
    passed = status == "completed"
    held = [(each["id"], each["level"], each["labelKey"]) for each in run["education.credentials"]]
    assert held == [("maths-credential-3", "diploma", "maths.name")] * passed
    assert run.records("education_skill_awarded") == [("player.skills.sums", 40)] * passed


def test_a_retake_starts_with_the_progress_retained():
    rules = {"minimumStudyUnitsPerWeek": 5, "progressRetainedOnFailure": 39}
    run = Run(courses=[course(failureRules=rules)]).play("enroll_course maths", "", "enroll_course maths", "")
    run.shows({"education.enrollments.1.retainedProgress": 39, "education.enrollments.1.studyUnits": 3})
    run.shows({"education.failedCourseIds": ["maths"], CASH: 94_000})


def test_withdrawing_forgets_the_class_attended():
    run = Run(courses=[course()]).play(
        "enroll_course maths; attend_class maths; withdraw_course maths; enroll_course maths"
    )
    assert run["education.enrollments.0.missedSessions"] == 1


@pytest.mark.parametrize(("change", "committed"), [(0, 6), (-2, 4), (-9, 0), (99, 14)])
def test_courses_commit_time_from_the_next_week(change, committed):
    busy = effect(modifiers=[modifier("calendar.committedTimeUnits", change)])
    run = Run(courses=[course(), course("art")], startingEffects=[busy])
    run.play("enroll_course maths; enroll_course art;" + "exercise;" * 7)
    run.shows({"calendar.committedTimeUnits": committed, "calendar.availableTimeUnits": 14 - committed})


# Homes and possessions


@pytest.mark.parametrize(("cash", "arrears"), [(1230, 0), (1229, 1), (225, 1106), (0, 1353), (-500, 1353)])
def test_the_whole_charge_is_taken_and_the_shortfall_is_owed_too(cash, arrears):
    run = Run(cash=cash, housing=[home(weeklyCostCents=1000, utilitiesCents=200, transportCents=30)]).wait()
    run.shows({CASH: cash - 1230, "housing.overdueRentCents": arrears, "finances.overdueBalanceCents": arrears})
    assert len(run.records("rent_overdue", "eviction_advanced")) == (3 if arrears else 0)


def test_eviction_comes_a_stage_a_week_and_ends_nothing():
    run = Run(**ARREARS)
    stages = [run.wait()["housing.evictionStage"] for _ in range(6)]
    assert stages == ["warning", "penalty", "formal_notice", "hearing_scheduled", "evicted", "evicted"]
    assert (run.records("eviction_advanced"), run["housing.missedPayments"], run.state.status) == ([], 6, "active")


def test_a_vehicle_saves_transport_and_costs_money_only_while_it_works():
    bike = item(tags=["vehicle"], weeklyCostCents=7, maintenanceRules=upkeep(conditionLossIfSkipped=50))
    run = Run(items=[bike], housing=[home(transportCents=30)], start=owning("bike", "bike", quantity=5)).wait()
    assert run.records("item_cost_charged", "rent_charged") == [(f"player.{CASH}", 99_986)]
    assert [run["finances.weeklyExpensesCents"], run.wait()["finances.weeklyExpensesCents"]] == [14, 30]


@pytest.mark.parametrize(("under", "damage", "quality"), [(0, 5, 47), (1, 0, 50)])
def test_a_home_is_damaged_on_a_roll(under, damage, quality):
    run = Run(housing=[home(maintenanceRisk=roll("system:simulation.damage.player.room:0") - under)]).wait()
    run.shows({"housing.damage": damage, "housing.quality": quality})


def test_moving_leaves_the_damage_the_deposit_and_the_modifiers_behind():
    homes = [home(maintenanceRisk=100, depositCents=900, healthModifier=-20), home("flat", landlordNpcId="bo")]
    run = Run(housing=homes, npcs=[npc()]).play("", "move_housing flat")
    run.shows({"housing.damage": 0, "housing.landlordNpcId": "bo", CASH: 100_000, "needs.health": 78})


@pytest.mark.parametrize(("durability", "conditions"), [(100, [100, 75, 50]), (200, [100, 87, 74]), (30, [100, 17, 0])])
def test_an_item_wears_every_week_once_it_is_due(durability, conditions):
    rules = upkeep(intervalWeeks=2) + upkeep(conditionLossIfSkipped=99)
    run = Run(items=[item(durability=durability, maintenanceRules=rules)], start=owning("bike"))
    assert [run.wait()["inventory.0.condition"] for _ in range(3)] == conditions


@pytest.mark.parametrize("under", [0, 1])
def test_a_worn_out_item_breaks_on_a_roll(under):
    chance = roll("system:simulation.breakage.player.item-0:1") - under
    rules = upkeep(conditionLossIfSkipped=50, breakageChanceAtZeroCondition=chance)
    run = Run(items=[item(maintenanceRules=rules)], start=owning("bike")).wait(2)
    assert (run["inventory.0.broken"], len(run.records("item_broken"))) == (not under, 1 - under)


@pytest.mark.parametrize(("under", "weeks"), [(0, 1), (1, 2)])
def test_maintenance_is_paid_for_even_if_its_check_fails(under, weeks):
    chance = roll("system:simulation.check.player.item-0:2") - under
    check = {"difficulty": 0, "minimumChance": chance, "maximumChance": chance}
    run = Run(items=[item(maintenanceRules=upkeep(skillCheck=check))], start=owning("bike"))
    run.play("", "maintain_item item-0").shows({"inventory.0.weeksSinceMaintenance": weeks, CASH: 99_700})


def test_item_effects_stack_and_follow_what_works_at_the_end_of_the_week():
    bike = item(effects=[modifier("player.reputation.style", 10)], maintenanceRules=upkeep(conditionLossIfSkipped=34))
    run = Run(items=[bike]).play("shop bike; shop bike")
    assert [each["id"] for each in run["activeEffects"]] == ["item:inv-action-0", "item:inv-action-1"]
    styles = [
        run["reputation.style"],
        run.play("sell_item inv-action-0")["reputation.style"],
        run.wait()["reputation.style"],
    ]
    assert styles == [20, 10, None]


def test_an_items_timed_modifier_is_not_renewed_each_week():
    run = Run(items=[item(effects=[modifier("player.attributes.wisdom", 5, durationWeeks=2)])], start=owning("bike"))
    assert [run.wait()["attributes.wisdom"] for _ in range(4)] == [55, 55, 50, 50]


def test_a_starting_effect_is_not_mistaken_for_an_items():
    lucky = effect("item:charm", modifiers=[modifier("player.attributes.wisdom", 5)])
    assert Run(startingEffects=[lucky]).wait()["attributes.wisdom"] == 55


# Projects and businesses


def test_a_project_rewards_once_and_each_instance_is_its_own():
    rewards = [reward("skill", "prose", 30), reward("skill", "prose", 20), reward("money", value=40)]
    run = Run(projects=[project(rewards=rewards)]).play("start_project novel; start_project novel")
    run.play("work_on_project project-action-1;" * 2)
    assert [value for _, value in run.records("project_completed")] == ["completed", 2, 30]
    run.wait().shows({"projects.0.status": "in_progress", "projects.1.completedWeek": 2, CASH: 99_040})


@pytest.mark.parametrize(
    ("minimum", "status", "weeks", "cash"),
    [(-600, "operating", 2, -600), (-599, "closed", 2, -600), (0, "closed", 1, -300)],
)
def test_a_business_closes_below_its_minimum(minimum, status, weeks, cash):
    stall = business(weeklyRevenueCents=0, weeklyExpensesCents=300, minimumCashCents=minimum)
    run = Run(businesses=[stall]).play("start_business stall", "operate_business business-action-0" * bool(minimum))
    run.shows(
        {"businesses.0.status": status, "businesses.0.weeksOperated": weeks, "businesses.0.cashOnHandCents": cash}
    )
    run.shows({CASH: 96_000, "businesses.0.closedWeek": weeks if status == "closed" else None})
    assert run.records("business_revenue") == []


@pytest.mark.parametrize(
    ("close", "status", "left"), [("true", "closed", 0), ("false", "operating", 700), ("1", "operating", 700)]
)
def test_operating_a_business_pays_out_whether_or_not_it_closes(close, status, left):
    run = Run(businesses=[business()]).play(
        "start_business stall", "", f"operate_business business-action-0 close={close}"
    )
    run.shows({CASH: 97_400, "businesses.0.status": status, "businesses.0.cashOnHandCents": left})
    assert len(run.records("business_closed")) == (status == "closed")


def test_a_business_modifier_names_an_instance_or_a_definition():
    boom = [
        modifier("player.businesses.stall.revenue", 5000, "multiply"),
        modifier("player.businesses.business-action-1.expenses", 50),
    ]
    run = Run(businesses=[business()], startingEffects=[effect(modifiers=boom)]).play("start_business stall;" * 2)
    assert [each["cashOnHandCents"] for each in run["businesses"]] == [1150, 1100]


def test_counters_see_this_weeks_actions_and_earlier_weeks_systems():
    def counted(name):
        condition = {"field": f"player.counters.{name}", "operator": "greater_than", "value": 0}
        run = Run(events=[event(conditions=condition)]).play("rest", "")
        return run.stored("world.eventCooldowns.storm")

    assert [counted(name) for name in ("action_rest", "did_rest", "need_drift", "did_eat")] == [1, 1, 2, None]
    counters = Run(events=[gift(reward("flag", "x"))]).play("rest; rest").stored("actors.0.counters")
    hidden = {"event_fired": 1, "world_strangeness_shifted": 1, "reward_granted": 1}
    assert counters == {"action_rest": 4, "did_rest": 2, "need_drift": 5} | hidden
