"""Hiring, reviews, pay, dismissal and promotion, for the player and for rivals."""

import pytest

from tests.simulation.lives import (
    ALWAYS,
    CASH,
    HIRING,
    JOB,
    NEVER,
    Run,
    background,
    difficulty,
    effect,
    home,
    in_week,
    item,
    job,
    modifier,
    npc,
    offer,
    owning,
    place,
    promotion,
    requires,
    rival,
    roll,
)

CHIEF = job("chief", tier="senior", employerId="bank", compensation={"baseWeeklyPayCents": 30_000})


def rule(code="late", condition=ALWAYS, allowed=0, **fields):
    return {"code": code, "condition": condition, "warningsBeforeTermination": allowed, "messageKey": code, **fields}


def test_a_hire_is_paid_at_once_and_reviewed_from_the_next_week():
    run = Run(jobs=[job(tier="skilled", performance={"weeklyDriftToward": 0})]).play(HIRING[0])
    run.shows({JOB: None, "career.pendingApplications.0.outcome": "pending"}).wait()
    assert run.records("job_started") == [(f"player.{JOB}.jobId", "clerk")]
    held = {"startedWeek": 2, "performance": 50, "attendanceRatio": 100, "warnings": 0, "weeksAtCurrentPay": 0}
    run.shows({f"{JOB}.{name}": value for name, value in held.items()})
    run.shows({CASH: 110_000, "career.highestTierAchieved": "skilled", "career.totalWeeksEmployed": 0})
    run.shows({"career.pendingApplications": [], "world.jobMarket.openings": []})
    run.wait().shows({f"{JOB}.performance": 40, f"{JOB}.weeksAtCurrentPay": 1, "career.totalWeeksEmployed": 1})


def test_the_lowest_job_id_wins_and_an_employee_drops_out():
    run = Run(jobs=[job("cook"), job("Welder"), job()])
    run.play("search_for_work; apply_for_job cook; apply_for_job Welder", "apply_for_job clerk", "")
    run.shows({f"{JOB}.jobId": "Welder", "career.pendingApplications": [], "world.jobMarket.openings.length": 2})


@pytest.mark.parametrize(("positions", "openings"), [(0, []), (1, []), (3, [2])])
def test_a_search_counts_the_positions_that_are_held(positions, openings):
    run = Run(jobs=[job(positionsAvailable=positions)]).play(*HIRING if positions else (), "search_for_work")
    assert [opening["positionsAvailable"] for opening in run["world.jobMarket.openings"]] == openings


@pytest.mark.parametrize(
    ("source", "key", "weight", "expected"),
    [
        ("skill", "cooking", 0.5, 61),  # 71 is 21 over: 10.5 rounds up.
        ("skill", "cooking", -0.5, 40),  # So does -10.5.
        ("skill", "unheld", 0.2, 40),
        ("attribute", "wisdom", 1, 60),  # 50, and 10 from an effect.
        ("need", "energy", 2, 38),
        ("relationship", "bo", 0.4, 36),
        ("relationship", "unmet", 0.4, 30),
        ("item", "bike", 0.1, 55),
        ("item", "car", 0.1, 45),
        ("housing", "prestige", 1, 80),
        ("housing", "quality", 1, 56),
        ("housing", "prestige", 9, 100),
    ],
)
def test_a_factor_moves_effective_performance(source, key, weight, expected):
    run = Run(
        jobs=[job(performance={"factors": [{"source": source, "key": key, "weight": weight}]})],
        backgrounds=[background(startingSkills={"cooking": 71})],
        startingEffects=[effect(modifiers=[modifier("player.attributes.wisdom", 10)])],
        housing=[home(prestige=80, comfort=61)],
        npcs=[npc()],
        items=[item()],
        start=owning("bike"),
    ).play(HIRING[0], "socialize bo")
    run.shows({"career.effectivePerformance": expected, f"{JOB}.performance": 50})


@pytest.mark.parametrize(
    ("bonus", "entries", "wage"),
    [
        (30, "", 10_000),
        (29, "work", 10_000 + 988),  # 12.5% of the pay, at 79%, is 987.5.
        (30, "work; work", 10_000 + 1000 + 700),
        (30, "work; work_overtime; work_overtime", 10_000 + 1000 + 700 + 5000),
    ],
)
def test_a_wage_is_pay_with_commission_bonus_and_overtime(bonus, entries, wage):
    pay = {"commissionRate": 1250, "performanceBonusCents": 700, "overtimeRate": 5000}
    run = Run(jobs=[job(compensation=pay)], performanceWorkBonus=bonus).play(*HIRING, entries)
    run.shows({CASH: 110_000 + wage, "finances.weeklyIncomeCents": wage})
    assert run.wait()["finances.weeklyIncomeCents"] == 10_000


def test_an_unpaid_job_leaves_no_wage_record():
    assert Run(jobs=[job(compensation={"baseWeeklyPayCents": 0})]).play(*HIRING).records("wage_payment") == []


def test_a_raise_restarts_the_weeks_at_current_pay():
    run = Run(jobs=[job()], backgrounds=[background(startingAttributes={"charisma": 101})]).play(*HIRING, "", "")
    assert [run[f"{JOB}.weeksAtCurrentPay"], run.play("negotiate_job_terms")[f"{JOB}.weeksAtCurrentPay"]] == [2, 1]


def test_the_first_rule_that_holds_warns_and_then_dismisses_with_severance():
    rules = [rule("never", NEVER), rule(allowed=1, severanceWeeks=2), rule("rude")]
    run = Run(jobs=[job(terminationRules=rules, compensation={"overtimeRate": 5000})]).play(*HIRING, "")
    assert run.records("job_warning") == [(f"player.{JOB}.warnings", 1)]
    run.play("work; work_overtime").shows({JOB: None, CASH: 150_000, "finances.weeklyIncomeCents": 0})
    past = {"jobId": "clerk", "employerId": "firm", "tier": "entry", "startedWeek": 2, "endedWeek": 4}
    assert run["career.history"] == [past | {"endReason": "late", "finalPerformance": 58, "title": "CLERK.TITLE"}]
    assert run.stored("actors.0.flags") == {"workedThisWeek": False, "workedOvertimeThisWeek": False}


@pytest.mark.parametrize(
    ("minimum", "weeks", "warnings"),
    [(50, [""] * 3, [0, 0, 0]), (51, [""] * 3, [1, 2, None]), (58, ["", "", "work", ""], [1, 2, 0, 1])],
)
def test_poor_work_allows_two_warnings_and_a_clean_week_clears_them(minimum, weeks, warnings):
    run = Run(jobs=[job(performance={"minimumAcceptable": minimum})]).play(*HIRING)
    assert [run.play(entries)[f"{JOB}.warnings"] for entries in weeks] == warnings


CONTEST_ROLL = roll("system:simulation.promotion.player.chief:5")


@pytest.mark.parametrize(
    ("paths", "chief", "expected"),
    [
        ([promotion(minimumPerformance=68)], {}, "chief"),  # 58 from work, and 10 from a factor.
        ([promotion(minimumPerformance=69)], {}, "clerk"),
        ([promotion(minimumWeeksInRole=2)], {}, "clerk"),
        ([promotion(requirements=requires())], {}, "clerk"),
        ([promotion("cook", minimumPerformance=99), promotion(), promotion("cook")], {}, "chief"),
        ([promotion("cook", contested=True, baseChance=100), promotion()], {}, "chief"),
        ([promotion(contested=True, baseChance=CONTEST_ROLL)], {}, "chief"),
        ([promotion(contested=True, baseChance=CONTEST_ROLL - 1)], {}, "clerk"),
        ([promotion(contested=True, baseChance=100)], {"positionsAvailable": 0}, "clerk"),
    ],
)
def test_who_is_promoted(paths, chief, expected):
    factors = [{"source": "item", "key": "none", "weight": -0.2}]
    run = Run(jobs=[job(promotionPaths=paths, performance={"factors": factors}), CHIEF | chief, job("cook")])
    assert run.play(*HIRING, "work")[f"{JOB}.jobId"] == expected


def test_a_promotion_pays_that_week_and_keeps_performance():
    run = Run(jobs=[job(promotionPaths=[promotion()]), CHIEF]).play(*HIRING, "work")
    held = {"employerId": "bank", "startedWeek": 3, "weeklyPayCents": 30_000, "performance": 58, "weeksAtCurrentPay": 0}
    run.shows({f"{JOB}.{name}": value for name, value in held.items()})
    run.shows({CASH: 140_000, "career.highestTierAchieved": "senior", "career.history.0.jobId": "clerk"})
    assert len(run.records("job_promoted")) == 1


def test_dismissal_comes_before_promotion():
    assert (
        Run(jobs=[job(promotionPaths=[promotion()], terminationRules=[rule()]), CHIEF]).play(*HIRING, "")[JOB] is None
    )


def test_the_highest_tier_never_falls():
    run = Run(jobs=[job(tier="professional", promotionPaths=[promotion("cook")]), job("cook")]).play(*HIRING, "")
    run.shows({f"{JOB}.jobId": "cook", "career.highestTierAchieved": "professional"})


# Rivals


def holders(run):
    return {each["id"]: each.get("jobId") for each in run["rivals"]} | {"player": run[f"{JOB}.jobId"]}


def discipline(by):
    return [modifier("player.attributes.discipline", by)]


def test_a_rival_starts_from_its_background_with_its_conditions_folded_in():
    rich = background("rich", startingCashModifierCents=700, startingSkills={"cooking": 10})
    conditions = [modifier("player.skills.cooking", 5), modifier("player.needs.energy", 90), *discipline(10)]
    run = Run(
        backgrounds=[background(), rich],
        items=[item()],
        start={"rivals": [rival(background="rich", initialConditions=conditions)]} | owning("bike"),
        difficulties=[difficulty(rivalStartingAdvantages=[modifier("player.attributes.discipline", 5000, "multiply")])],
        difficultyId="hard",
    )
    paths = ("identity.name", CASH, "skills.cooking", "needs.energy", "attributes.discipline", "inventory", "effects")
    assert [run.stored(f"actors.1.{path}") for path in paths] == ["zed", 700, 15, 100, 90, None, None]
    assert run["rivals"] == [{"id": "zed", "displayNameKey": "zed.name", "displayName": "ZED.NAME"}]


@pytest.mark.parametrize(
    ("rivals", "positions", "hired"),
    [
        ([rival("zed")], 1, {"player"}),
        ([rival("abe")], 1, {"abe"}),
        ([rival("zed", initialConditions=discipline(1))], 1, {"zed"}),
        ([rival("abe", initialConditions=discipline(-1)), rival("zed")], 2, {"player", "zed"}),
        ([rival("abe"), rival("zed")], None, {"abe", "player", "zed"}),
    ],
)
def test_a_scarce_job_goes_by_base_discipline_then_id(rivals, positions, hired):
    run = Run(
        jobs=[job(positionsAvailable=positions)],
        start={"rivals": rivals},
        startingEffects=[effect(modifiers=discipline(40))],
    ).play(*HIRING)
    assert {name for name, held in holders(run).items() if held} == hired
    assert run["world.jobMarket.openings"] == []


def test_a_late_application_cannot_overfill_a_job():
    run = Run(jobs=[job(positionsAvailable=1)], start={"rivals": [rival()]})
    assert holders(run.play("search_for_work", "apply_for_job clerk", "")) == {"zed": "clerk", "player": None}


@pytest.mark.parametrize(("access", "held"), [("standard", None), ("enhanced", "clerk")])
def test_only_a_well_informed_rival_searches_for_itself(access, held):
    hard = {"difficulties": [difficulty(rivalInformationAccess=access)], "difficultyId": "hard"}
    assert Run(jobs=[job("cook"), job()], start={"rivals": [rival()]}, **hard).wait(2)["rivals.0.jobId"] == held


def test_a_rival_lives_by_the_same_systems_on_its_own_time_and_out_of_sight():
    run = Run(jobs=[job()], housing=[home(weeklyCostCents=1000)], start={"rivals": [rival()]})
    run.play("search_for_work", "", "exercise;" * 7)
    paths = (CASH, "home.overdueRentCents", "employment.performance", "needs.energy", "counters.did_work")
    assert [run.stored(f"actors.1.{path}") for path in paths] == [17_000, 1100, 58, 61, 1]
    assert run.stored("actors.0.counters.wage_payment") is None
    assert [change.visible for change in run.result.changes if change.reason == "wage_payment"] == [False]


def test_a_rival_that_cannot_reach_work_still_eats_and_rests():
    town = place(actionTypes=["search_for_work", "apply_for_job"])
    run = Run(jobs=[job()], locations=[town], start={"rivals": [rival()]}).play("search_for_work", "", "")
    assert [run.stored(f"actors.1.counters.did_{name}") for name in ("work", "eat", "rest")] == [None, 1, 1]


def test_the_history_keeps_the_last_hundred_jobs():
    run = Run(jobs=[job(promotionPaths=[promotion("clerk")])]).play(*HIRING).wait(102)
    run.shows({"career.history.length": 100, "career.history.0.endedWeek": 5})


def test_a_rival_must_meet_requirements_itself():
    rich = requires({"field": "player.finances.cashCents", "operator": "greater_than", "value": 0})
    run = Run(jobs=[job(requirements=rich)], start={"rivals": [rival("abe")]}).play(*HIRING)
    assert holders(run) == {"abe": None, "player": "clerk"}


@pytest.mark.parametrize(("mill", "expected"), [({}, "mill"), ({"unlockedBy": NEVER}, "yard")])
def test_a_rival_travels_to_work_by_fewest_steps_then_id(mill, expected):
    town = place(connections=["yard", "lane", "mill"], actionTypes=["travel", "search_for_work", "apply_for_job"])
    lane = place("lane", connections=["barn"], actionTypes=["travel"])
    locations = [town, lane, place("barn"), place("yard"), place("mill", **mill)]
    run = Run(jobs=[job()], locations=locations, start={"rivals": [rival()]}).play("search_for_work", "", "")
    assert [run.stored(f"actors.1.{path}") for path in ("locationId", "employment.performance")] == [expected, 58]


@pytest.mark.parametrize(
    ("name", "entries", "winner"), [("zed", "", "zed"), ("zed", "work", "player"), ("abe", "work", "abe")]
)
def test_a_contested_promotion_goes_by_performance_then_id(name, entries, winner):
    jobs = [job(promotionPaths=[promotion("top", contested=True, baseChance=100)]), job("top", positionsAvailable=1)]
    run = Run(jobs=jobs, start={"rivals": [rival(name)]}).play(*HIRING, entries, "work")
    assert [name for name, held in holders(run).items() if held == "top"] == [winner]


@pytest.mark.parametrize(("contested", "revoked"), [(True, 1), (False, 0)])
@pytest.mark.parametrize("weeks", [HIRING, ("search_for_work", "")], ids=["player", "rival"])
def test_a_contested_offer_is_revoked_once_its_job_is_taken(weeks, contested, revoked):
    opportunity = offer(kind="job_offer", targetId="clerk", contested=contested, conditions=in_week(1))
    run = Run(jobs=[job(positionsAvailable=1)], opportunities=[opportunity], start={"rivals": [rival()]}).play(*weeks)
    assert (len(run.records("opportunity_revoked")), run["activeOpportunities.length"]) == (revoked, 1 - revoked)


def test_raises_are_as_far_apart_as_the_tuning_says():
    charming = [background(startingAttributes=background()["startingAttributes"] | {"charisma": 100})]
    run = Run(jobs=[job()], backgrounds=charming, weeksBetweenRaises=2).play(*HIRING)
    offered, pay = [], []
    for _ in range(5):
        offered.append(any(option["actionType"] == "negotiate_job_terms" for option in run["options"]))
        pay.append(run.play("negotiate_job_terms; negotiate_job_terms")[f"{JOB}.weeklyPayCents"])
    assert pay == [10_000, 10_000, 10_500, 10_500, 11_025]
    assert offered == [False, False, True, False, True]
