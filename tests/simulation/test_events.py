"""Events, decisions, checks and chains."""

import asyncio

import pytest

import fateline
from fateline.core.rng import Rng
from tests.simulation.lives import (
    NEVER,
    Run,
    achievement,
    answer,
    background,
    choice,
    difficulty,
    event,
    in_week,
    item,
    npc,
    offer,
    owning,
    requires,
    roll,
    simulation,
)
from tests.support import engine_of, when

DEGREES = ("critical", "success", "partial", "failure", "critical_failure")


def fired(run):
    return [path.rpartition(".")[2] for path, _ in run.records("event_fired")]


def saying(key, **fields):
    return {"outcome": {"messages": [{"key": key, "visible": True}]}, **fields}


def said(run):
    return [message.key for message in run.result.messages]


def later(*events, **fields):
    return {"scheduledEvents": [{"eventId": name, "inWeeks": weeks} for name, weeks in events], **fields}


@pytest.mark.parametrize(
    ("fields", "weeks"),
    [
        ({}, [1]),
        ({"cooldownWeeks": 0}, [1, 2, 3, 4, 5]),
        ({"cooldownWeeks": 2}, [1, 3, 5]),
        ({"cooldownWeeks": 1, "unique": True}, [1]),
        ({"weight": 0}, []),
        ({"conditions": in_week(4)}, [4]),
    ],
)
def test_when_an_event_is_drawn(fields, weeks):
    run = Run(events=[event(**fields)])
    assert [week for week in range(1, 6) if fired(run.wait())] == weeks


@pytest.mark.parametrize(
    ("tuning", "values"),
    [({}, [5, 10, 15]), ({"strangenessPerEvent": 60}, [60, 100]), ({"strangenessPerEvent": -1}, [])],
)
def test_each_firing_adds_strangeness(tuning, values):
    run = Run(events=[event(cooldownWeeks=1)], **tuning)
    assert [value for _ in range(3) for _, value in run.wait().records("world_strangeness_shifted")] == values


@pytest.mark.parametrize("seed", "abcdefgh")
def test_one_stream_draws_the_offer_then_the_outcome_then_the_event(seed):
    weights, second = {"a": 5, "b": 0, "c": 3, "d": 2}, in_week(2)
    outcomes = [saying(name, weight=weight) for name, weight in weights.items()]
    run = Run(
        seed=seed,
        npcs=[npc()],
        opportunities=[offer(name, weight=weight, conditions=second) for name, weight in weights.items()],
        events=[event(choices=[choice(outcomes=outcomes)], conditions=in_week(1))]
        + [event(name, weight=weight, conditions=second) for name, weight in weights.items()],
    ).play("", answer())
    stream = Rng(seed, "system:end_of_week:2")
    expected = ["aaaaacccdd"[stream.below(10)] for _ in range(3)]
    assert [run["activeOpportunities.0.id"].removesuffix("-2"), *said(run), *fired(run)] == expected


def test_scheduled_events_fire_in_id_order_whatever_their_conditions():
    quiet = {"weight": 0, "conditions": NEVER}
    outcome = later(("z", 1), ("now", 0), ("far", 2), generatedEvents=["a"])
    run = Run(events=[event(automaticOutcome=outcome), *(event(name, **quiet) for name in ("a", "z", "now", "far"))])
    assert fired(run.wait()) == ["storm"]
    ids = [entry["id"].removeprefix("scheduled-storm-1-0-") for entry in run.stored("world.queue")]
    assert ids == ["0-z-2", "1-now-1", "2-far-3", "3-a-2"]
    assert [fired(run.wait()) for _ in range(3)] == [["z", "now", "a"], ["far"], []]


def test_an_event_that_breeds_is_held_to_the_queues_limit():
    run = Run(events=[event(automaticOutcome=later(*[("storm", 1)] * 4))]).wait(6)
    assert run.stored("world.queue.length") == 1000


def test_a_decision_waits_a_week_and_its_answer_is_no_firing():
    outcomes = [saying("no", condition=NEVER, weight=9), saying("first"), saying("second")]
    run = Run(events=[event(choices=[choice(outcomes=outcomes)], automaticOutcome=saying("auto")["outcome"])]).wait()
    pending = {"id": "pending-storm-1", "rolledWeek": 1, "presentWeek": 2, "availableChoiceIds": ["yes"]}
    assert said(run.shows({f"pendingEventResponses.0.{name}": value for name, value in pending.items()})) == []
    assert (said(run.play(answer())), fired(run)) == (["first"], [])


@pytest.mark.parametrize(
    ("first", "second", "waiting"),
    [
        ([choice(timeCost=14)], [choice(moneyCostCents=100_000)], ["a", "b"]),
        ([choice(timeCost=15)], [choice(requirements=requires())], []),
        ([choice(timeCost=8), choice("free")], [choice(timeCost=7)], ["a"]),
        ([choice("dear", moneyCostCents=100_001), choice(moneyCostCents=1)], [choice(moneyCostCents=100_000)], ["a"]),
    ],
)
def test_a_decision_with_no_possible_choice_lapses(first, second, waiting):
    events = [event("a", weight=0, choices=first), event("b", weight=0, choices=second)]
    run = Run(events=[event(automaticOutcome={"generatedEvents": ["a", "b"]}), *events]).wait(2)
    assert [pending["eventId"] for pending in run["pendingEventResponses"]] == waiting
    assert len(run.records("event_lapsed")) == 2 - len(waiting)
    assert run.attempt(";".join(answer(name, 2) for name in waiting)) is None


def test_no_more_decisions_wait_than_a_plan_can_answer():
    events = [event(f"e{n}", weight=0, choices=[choice()]) for n in range(1000)]
    events += [event(conditions=in_week(1), automaticOutcome={"generatedEvents": [each["id"] for each in events]})]
    run = Run(events=[*events, event("last", conditions=in_week(2), choices=[choice()])]).wait(2)
    assert (run.stored("world.pending.length"), len(run.records("event_lapsed"))) == (1000, 1)


# Checks


def degree_of(check, seed="s", named=DEGREES, **content):
    outcomes = [saying(degree, onDegree=[degree]) for degree in named]
    run = Run(seed=seed, events=[event(choices=[choice(check=check, outcomes=outcomes)])], **content)
    return said(run.play("", answer()))


SEEDS = {roll("system:simulation.check.player.storm:2", str(seed)): str(seed) for seed in range(1500)}
"""A seed for each roll that the check can make."""


def factor(source, key, weight):
    return {"modifiers": [{"source": source, "key": key, "weight": weight}]}


@pytest.mark.parametrize(
    ("check", "offset", "chance"),
    [
        ({}, 0, 40),
        ({}, 15, 25),
        ({"skill": "cooking"}, 0, 61),
        ({"skill": "unheld", "difficulty": 20}, 0, 30),
        ({"skill": "cooking", "attribute": "luck"}, 0, 51),  # The mean of 71 and 50 is 61.
        (factor("need", "energy", 0.125), 0, 46),  # Energy has drifted to 44: 5.5 rounds up.
        (factor("item", "bike", -0.1), 0, 30),
        (factor("reputation", "none", 5), 0, 40),
        ({"difficulty": 999}, 0, 5),
        ({"difficulty": -999}, 0, 95),
        ({"minimumChance": 44}, 0, 44),
        ({"maximumChance": 33}, 0, 33),
    ],
)
def test_the_chance_of_a_check(check, offset, chance):
    content = {
        "backgrounds": [background(startingSkills={"cooking": 71})],
        "items": [item()],
        "start": owning("bike"),
        "difficulties": [difficulty(checkDifficultyOffset=offset)],
        "difficultyId": "hard",
    }
    degrees = [degree_of({"difficulty": 60} | check, SEEDS[rolled], **content) for rolled in (chance, chance + 1)]
    assert degrees == [["success"], ["partial"]]


@pytest.mark.parametrize(
    ("rolled", "with_margins", "without", "unnamed"),
    [
        (20, "critical", "success", "success"),
        (21, "success", "success", "success"),
        (45, "partial", "partial", "failure"),
        (46, "failure", "failure", "failure"),
        (69, "failure", "failure", "failure"),
        (70, "critical_failure", "failure", "failure"),
    ],
)
def test_the_degree_of_a_check(rolled, with_margins, without, unnamed):
    check, seed = {"difficulty": 60, "criticalSuccessMargin": 20, "criticalFailureMargin": 30}, SEEDS[rolled]
    degrees = degree_of(check, seed) + degree_of({"difficulty": 60}, seed) + degree_of(check, seed, DEGREES[1::2])
    assert degrees == [with_margins, without, unnamed]


def test_no_check_is_a_success_and_no_outcome_is_nothing():
    assert (degree_of(None), degree_of(None, named=["failure"])) == (["success"], [])


# Chains


def saga(scope, *outcomes):
    """An event a week, each with its `chainStep` and its outcome."""
    events = [
        event(f"e{week}", conditions=in_week(week), chainId="saga", chainStep=step, automaticOutcome=outcome)
        for week, (step, outcome) in enumerate(outcomes, 1)
    ]
    return {"eventChains": [{"id": "saga", "scope": scope}], "events": events}


ADVANCE = {"advancesChain": True}


@pytest.mark.parametrize(("scope", "reason"), [("game", "chain_advanced"), ("profile", "profile_chain_advanced")])
def test_a_chain_never_goes_back(scope, reason):
    run = Run(**saga(scope, (None, ADVANCE), (5, ADVANCE), (2, ADVANCE), (9, {}), (None, ADVANCE)))
    assert [record for _ in range(5) for record in run.wait().records(reason)] == [
        ("chain.saga", n) for n in (1, 5, 5, 6)
    ]


def test_ending_a_chain_cancels_only_what_it_had_queued():
    content = saga("game", (1, later(("old", 3), **ADVANCE)), (None, later(("new", 2), endsChain=True)))
    content["events"] += [event(name, weight=0) for name in ("old", "new", "other")]
    content["events"] += [event(conditions=in_week(3), automaticOutcome=later(("other", 1)))]
    content["achievements"] = [
        achievement(f"active-{state}", condition=when("world.chainStates.saga.active", "equals", state))
        for state in (True, False)
    ]
    run = Run(**content)
    unlocked = [run.wait().records("achievement_unlocked") for _ in range(2)]
    assert unlocked == [[("achieved.active-True", True)], [("achieved.active-False", True)]]
    assert fired(run.wait(2)) == ["new", "other"]


def reached(step, campaign="life"):
    return {"chains": [{"campaignId": campaign, "chainId": "saga", "furthestStep": step}]}


@pytest.mark.parametrize(
    ("scope", "data", "step"),
    [
        ("profile", reached(4), 5),
        ("game", reached(4), 1),
        *[("profile", data, 1) for data in (reached(4, "other"), reached("4"), reached(-4), {"chains": 3}, [], "x")],
    ],
)
def test_a_profile_chain_resumes(scope, data, step):
    run = Run(profile_data=data, **saga(scope, (None, ADVANCE))).wait()
    assert run.records("chain_advanced", "profile_chain_advanced") == [("chain.saga", step)]


def test_a_profile_carries_its_furthest_step_from_game_to_game():
    sessions = fateline.Sessions(engine_of(simulation(**saga("profile", (None, ADVANCE)))))

    async def step_reached(profile_id):
        game = await sessions.create_session("life", profile_id=profile_id)
        move = await sessions.submit_action(game.session_id, "end_week")
        return next(change.value for change in move.changes if change.path == "chain.saga")

    async def play():
        return [await step_reached(profile_id) for profile_id in ("ada", "ada", "bea", "ada")]

    assert asyncio.run(play()) == [1, 2, 1, 3]
