"""Rewards, opportunities, headlines, goals and achievements."""

import pytest

import fateline
from tests.simulation.lives import (
    ALWAYS,
    CASH,
    HIRING,
    JOB,
    MAX,
    NEVER,
    Run,
    achievement,
    background,
    business,
    course,
    event,
    gift,
    goal,
    headline,
    home,
    in_week,
    item,
    job,
    npc,
    offer,
    owning,
    params_of,
    place,
    project,
    reward,
)
from tests.support import when

# Rewards

GIFTED = {
    "backgrounds": [background(startingSkills={"cooking": 30})],
    "items": [item()],
    "npcs": [npc()],
    "opportunities": [offer(weight=0)],
    "start": owning("bike", "bike", quantity=2),
}


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        ([reward("skill", "cooking", 20), reward("skill", "new", 120)], {"skills": {"cooking": 30, "new": 100}}),
        ([reward("skill", "player.skills.cooking", 20)], {"skills.cooking": 50}),
        (
            [reward("attribute", "wisdom", -60), reward("attribute", "player.attributes.wisdom", 7)],
            {"attributes.wisdom": 7},
        ),
        ([reward("reputation", "fame", 8), reward("reputation", "player.reputation.fame", 8)], {"reputation.fame": 16}),
        ([reward("money", value=-100_001)], {CASH: -1}),
        ([reward("money", value=MAX)], {CASH: MAX}),
        (
            [reward("item", "bike", 3), reward("item", "bike", 0), reward("item", "bike", 1)],
            {"inventory.2.quantity": 3, "inventory.3.instanceId": "reward-0-1", "inventory.length": 4},
        ),
        ([reward("item", "bike", -3)], {"inventory.0.instanceId": "item-1", "inventory.0.quantity": 1}),
        ([reward("item", "bike", -9)], {"inventory": []}),
        (
            [reward("relationship", "bo", 5), reward("relationship", "bo", 99, dimension="trust")],
            {"relationships.0.affinity": 15, "relationships.0.trust": 100, "relationships.0.category": "personal"},
        ),
        (
            [reward("credential", value="school")],
            {"education.credentials.0.level": "school", "education.credentials.0.courseId": ""},
        ),
        (
            [reward("opportunity", "deal")] * 2,
            {"activeOpportunities.length": 1, "activeOpportunities.0.expiresAtWeek": 3},
        ),
        (
            [reward("modifier", "wisdom", 6), reward("modifier", "player.skills.cooking", 5000, operation="multiply")],
            {"attributes.wisdom": 56, "skills.cooking": 45},
        ),
    ],
)
def test_a_reward(rewards, expected):
    assert Run(events=[gift(*rewards)], **GIFTED).wait().shows(expected).records("reward_granted")


def test_flag_and_counter_rewards_are_hidden():
    rewards = [reward("flag", "a"), reward("flag", "player.flags.b", False), reward("flag", "world.flags.c", "x")]
    run = Run(events=[gift(*rewards, reward("counter", "n"), reward("counter", "player.counters.n", 4))]).wait()
    stored = [run.stored(path) for path in ("actors.0.flags", "world.flags", "actors.0.counters.n")]
    assert stored == [{"a": True, "b": False}, {"c": "x"}, 5]
    assert [change.visible for change in run.result.changes if change.reason == "reward_granted"] == [False] * 5


@pytest.mark.parametrize(
    ("unlock", "entry"),
    [(reward("unlock_course", "maths"), "enroll_course maths"), (reward("unlock_location", "park"), "travel park")],
)
def test_a_reward_unlocks(unlock, entry):
    locations = [place(connections=["park"]), place("park", unlockedBy=NEVER)]
    run = Run(events=[gift(unlock)], courses=[course()], locations=locations)
    assert params_of(entry) not in [option["params"] for option in run["options"] + run["blocked"]]
    assert run.wait().attempt(entry) is None


def test_a_modifier_reward_refreshes_and_runs_out():
    tonic = reward("modifier", "player.attributes.wisdom", 6, durationWeeks=2)
    run = Run(events=[gift(tonic, cooldownWeeks=1, conditions=when("calendar.currentWeek", "less_than", 3))])
    assert [run.wait()["attributes.wisdom"] for _ in range(4)] == [56, 56, 56, 50]
    assert run["activeEffects"] == []


def test_reward_items_are_numbered_across_one_submission():
    prize = [reward("item", "bike", 1)]
    run = Run(items=[item()], projects=[project(requiredUnits=1, rewards=prize)], events=[gift(*prize)])
    run.play("start_project novel; work_on_project project-action-0")
    assert [owned["instanceId"] for owned in run["inventory"]] == ["reward-2-0", "reward-2-1"]


# Opportunities

OFFERED = {
    "jobs": [job(), job("chief", tier="senior")],
    "courses": [course()],
    "housing": [home(), home("flat", upfrontCostCents=700, depositCents=50)],
    "businesses": [business()],
    "npcs": [npc(availability=[{"condition": NEVER}])],
    "weeklyTimeUnits": 3,
}


@pytest.mark.parametrize(
    ("kind", "target", "terms", "cash", "path", "value"),
    [
        ("job_offer", "clerk", {}, 110_000, f"{JOB}.performance", 50),
        ("promotion", "chief", {"weeklyPayCents": 7}, 100_007, "career.highestTierAchieved", "senior"),
        ("course_place", "maths", {}, 97_000, "education.enrollments.0.status", "active"),
        ("course_place", "maths", {"costCents": 0}, 100_000, "education.enrollments.0.tuitionPaidCents", 0),
        ("housing", "flat", {}, 99_250, "housing.definitionId", "flat"),
        ("housing", "flat", {"costCents": 5}, 99_995, "housing.definitionId", "flat"),
        ("business", "stall", {"costCents": 5}, 99_995, "businesses.0.instanceId", "business-action-2"),
        ("social", "bo", {"costCents": 5}, 99_995, "relationships.0.affinity", 15),
    ],
)
def test_an_offer_is_delivered_anywhere_and_in_no_time(kind, target, terms, cash, path, value):
    run = Run(opportunities=[offer(kind=kind, targetId=target, terms=terms)], **OFFERED)
    run.play("", "travel park; accept_opportunity deal-1").shows({CASH: cash, path: value})


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"terms": {"costCents": 100_001}}, "insufficient_funds"),
        ({"terms": {"costCents": 100_001}, "acceptRewards": [reward("money", value=1)]}, None),
        ({"kind": "housing", "targetId": "room"}, "requirement_unmet"),
    ],
)
def test_an_offers_rewards_come_before_the_checks_of_its_target(fields, code):
    assert Run(opportunities=[offer(**fields)], **OFFERED).wait().attempt("accept_opportunity deal-1") == code


def test_an_undefined_business_delivers_only_the_rewards():
    deal = offer(kind="business", targetId="ghost", acceptRewards=[reward("money", value=1)])
    Run(opportunities=[deal]).play("", "accept_opportunity deal-1").shows({CASH: 100_001, "businesses": []})


def test_taking_an_offered_job_leaves_the_old_one():
    run = Run(opportunities=[offer(kind="job_offer", targetId="chief")], **OFFERED)
    run.play(*HIRING, "accept_opportunity deal-1")
    run.shows({f"{JOB}.jobId": "chief", "career.history.0.jobId": "clerk", "career.history.0.endedWeek": 3})
    assert run.wait()["activeOpportunities"] == []


@pytest.mark.parametrize(
    ("fields", "ids"),
    [
        ({}, [["deal-1"], ["deal-1"], ["deal-3"]]),
        ({"durationWeeks": 0}, [[]] * 3),
        ({"conditions": in_week(1)}, [["deal-1"], ["deal-1"], []]),
    ],
)
def test_an_offer_stands_for_its_duration(fields, ids):
    run = Run(opportunities=[offer(**fields)], npcs=[npc()])
    assert [[each["id"] for each in run.wait()["activeOpportunities"]] for _ in range(3)] == ids


def test_an_outcome_can_make_an_offer():
    storm = event(automaticOutcome={"generatedOpportunities": ["deal"]})
    assert (
        Run(events=[storm], opportunities=[offer(weight=0)], npcs=[npc()]).wait()["activeOpportunities.0.id"]
        == "deal-1"
    )


# Headlines, goals and achievements


@pytest.mark.parametrize(
    ("headlines", "shown", "cycles"),
    [
        ([headline("a"), headline("b")], "ababa", 2),
        ([headline("a", maxStrangeness=10), headline("b", minStrangeness=15, maxStrangeness=20)], "aabb-", 4),
        ([headline("a", conditions=in_week(2)), headline("b", conditions=in_week(2))], "-a---", 0),
    ],
)
def test_headlines_take_turns(headlines, shown, cycles):
    run = Run(headlines=headlines, events=[event(cooldownWeeks=1)])
    assert "".join((run.wait()["headline"] or "-")[0] for _ in range(5)) == shown
    assert (run.stored("world.headlineCycles") or 0) == cycles


BOTH = goal(conditions=ALWAYS, failureConditions=ALWAYS)
NOT_SECOND = when("calendar.currentWeek", "not_equals", 2)


@pytest.mark.parametrize(
    ("goals", "precedence", "week", "resolution", "met", "failed", "verdict"),
    [
        ([], "goals_win", 4, "week_limit_reached", [], [], "neutral"),
        (
            [goal("z", conditions=in_week(1)), goal(conditions=in_week(4))],
            "goals_win",
            4,
            "goals_met",
            ["aim", "z"],
            [],
            "win",
        ),
        ([goal(conditions=NOT_SECOND, requiredDurationWeeks=2)], "goals_win", 4, "goals_met", ["aim"], [], "win"),
        ([goal(conditions=NOT_SECOND, requiredDurationWeeks=3)], "goals_win", 4, "week_limit_reached", [], [], "loss"),
        ([BOTH], "goals_win", 1, "goals_met", ["aim"], [], "win"),
        ([BOTH], "failure_wins", 1, "failed", [], ["aim"], "loss"),
        ([BOTH | {"requiredDurationWeeks": 2}], "goals_win", 1, "failed", [], ["aim"], "loss"),
        (
            [goal(failureConditions=ALWAYS), goal("z", conditions=in_week(3))],
            "goals_win",
            3,
            "failed",
            ["z"],
            ["aim"],
            "loss",
        ),
        ([goal(failureConditions=in_week(3)), goal("z")], "goals_win", 4, "week_limit_reached", [], ["aim"], "loss"),
        ([goal(failureConditions=in_week(4)), goal("z")], "goals_win", 4, "failed", [], ["aim"], "loss"),
    ],
)
def test_how_a_game_ends(goals, precedence, week, resolution, met, failed, verdict):
    run = Run(goals=goals, goalFailurePrecedence=precedence, start={"weekLimit": 4}).wait(week - 1)
    outcome = {"terminal": False, "terminalId": None, "resolution": None, "goalsMet": [], "goalsFailed": []}
    assert fateline.to_wire(run.engine.outcome(run.state)) == outcome
    state = run.wait().state
    assert list(fateline.to_wire(run.engine.outcome(state)).values()) == [True, resolution, resolution, met, failed]
    assert (state.status, run.engine.verdict(state), run["calendar.currentWeek"]) == ("ended", verdict, week + 1)


def test_only_the_scenarios_goals_count_and_each_rewards_once():
    goals = [goal(name, conditions=ALWAYS, rewards=[reward("money", value=5)]) for name in ("aim", "unlisted")]
    run = Run(goals=[*goals, goal("z")], start={"goalIds": ["aim", "z"]}).wait(3)
    run.shows({CASH: 100_005, "goals.length": 2, "goals.0.status": "completed"})


def test_an_achievement_is_seen_by_later_ones_at_once():
    after = when("player.flags.achieved:medal", "equals", True)
    run = Run(achievements=[achievement("early", condition=after), achievement(), achievement("late", condition=after)])
    unlocked = [[path for path, _ in run.wait().records("achievement_unlocked")] for _ in range(3)]
    assert unlocked == [["achieved.medal", "achieved.late"], ["achieved.early"], []]
