"""Each action type: what it costs, what it does, how many records it leaves, and each way it is refused."""

import pytest

from tests.simulation.lives import (
    ACTION_TYPES,
    CASH,
    HIRING,
    JOB,
    MAX,
    NEVER,
    Run,
    answer,
    background,
    business,
    choice,
    course,
    event,
    gift,
    home,
    item,
    job,
    modifier,
    npc,
    offer,
    owning,
    place,
    project,
    requires,
    reward,
    rival,
    roll,
    upkeep,
)
from tests.support import when

TOWN = {
    "jobs": [job(compensation={"overtimeRate": 2505}), job("cook", positionsAvailable=2)],
    "courses": [course()],
    "housing": [home(), home("flat", upfrontCostCents=700, depositCents=5000, weeklyCostCents=90, utilitiesCents=9)],
    "items": [item(maintenanceRules=upkeep()), item("mug")],
    "npcs": [npc()],
    "projects": [project()],
    "businesses": [business()],
}
BIKE = {"start": owning("bike", quantity=3)}
ARREARS = {"cash": 0, "housing": [home(weeklyCostCents=1000), home("flat")]}
OFFER = {"opportunities": [offer(conditions=when("calendar.currentWeek", "equals", 1))]}
DECISION = {"events": [event(choices=[choice(), choice("pay", timeCost=3, moneyCostCents=250)])]}
CHARMING = {"backgrounds": [background(startingAttributes={"charisma": 101})]}
ENROLLED, LOAN = ["enroll_course maths"], ["borrow_money amountCents=900"]
ENROLLMENT = "education.enrollments.0"

# The entry, other content, the weeks before; then its time, its price, its records, and the view after the week.
EFFECTS = [
    ("eat", {}, [], 0, 0, 1, {"needs.satiety": 96}),
    ("rest", {}, [], 0, 0, 2, {"needs.energy": 67, "needs.stress": 17}),
    ("rest", {"housing": [home(energyRecoveryModifier=-47)]}, [], 0, 0, 2, {"needs.energy": 58}),
    (
        "exercise", {}, [], 2, 0, 6,
        {"needs": {"health": 84, "energy": 37, "happiness": 61, "stress": 17, "satiety": 71}},
    ),
    ("search_for_work", {}, [], 2, 0, 6, {"world.jobMarket.openings.1.positionsAvailable": 2}),
    ("search_for_work", {}, ["search_for_work"], 2, 0, 1, {"world.jobMarket.openings.length": 2}),
    ("apply_for_job cook", {}, ["search_for_work"], 1, 0, 3, {"career.pendingApplications.0.resolvesWeek": 3}),
    ("work", {}, HIRING, 6, 0, 2, {f"{JOB}.performance": 58}),
    ("work", {"housing": [home(commuteModifier=2)]}, HIRING, 8, 0, 2, {}),
    ("work", {"housing": [home(commuteModifier=-9)]}, HIRING, 0, 0, 2, {}),
    (
        "work", {"housing": [home(commuteModifier=2)], "jobs": [job(schedule={"remoteEligible": True})]},
        [*HIRING, "travel park"], 6, 0, 2, {},
    ),
    ("work_overtime", {}, HIRING, 4, 0, 2, {CASH: 122_505, f"{JOB}.performance": 50}),
    ("negotiate_job_terms", CHARMING, HIRING, 1, 0, 2, {f"{JOB}.weeklyPayCents": 10_500, CASH: 120_500}),
    ("enroll_course maths", {}, [], 0, 3000, 10, {f"{ENROLLMENT}.tuitionPaidCents": 3000}),
    ("attend_class maths", {}, ENROLLED, 0, 0, 1, {f"{ENROLLMENT}.attendedUnits": 1}),
    ("study maths", {}, ENROLLED, 2, 0, 2, {f"{ENROLLMENT}.studyUnits": 1}),
    ("withdraw_course maths", {}, ENROLLED, 0, 0, 1, {"education.enrollments": [], CASH: 97_000}),
    (
        "move_housing flat", {}, [""], 4, 5700, 12,
        {"housing.movedInWeek": 2, "housing.rentDueWeek": 2, "housing.depositPaidCents": 5000, CASH: 94_201},
    ),
    (
        "pay_bills", ARREARS, [""] * 5 + ["borrow_money amountCents=20000"], 0, 5500, 4,
        {"housing.evictionStage": "none", "housing.missedPayments": 0, "finances.overdueBalanceCents": 0, CASH: 7500},
    ),
    ("borrow_money amountCents=900", {}, [], 1, -900, 3, {"finances.debtCents": 900}),
    ("repay_debt amountCents=400", {}, LOAN, 1, 400, 3, {"finances.debtCents": 500}),
    ("deposit_savings amountCents=100000", {}, [], 1, 100_000, 3, {"finances.savingsCents": 100_000, CASH: 0}),
    (
        "invest amountCents=70", {}, ["invest amountCents=5"], 1, 70, 7,
        {f"finances.accounts.{name}": value for name, value in
         {"length": 1, "0.id": "investment-primary", "0.balanceCents": 75, "0.openedWeek": 1}.items()},
    ),
    ("shop mug", {}, [], 1, 2000, 9, {"inventory.0.instanceId": "inv-action-0", "inventory.0.condition": 100}),
    (
        "maintain_item item-0", BIKE, ["", ""], 2, 300, 3,
        {"inventory.0.weeksSinceMaintenance": 1, "inventory.0.condition": 25},
    ),
    (
        "repair_item item-0", BIKE, [""], 2, 500, 4,
        {"inventory.0.weeksSinceMaintenance": 2, "inventory.0.condition": 75},
    ),
    (
        "repair_item item-0", BIKE | {"items": [item(maintenanceRules=upkeep(breakageChanceAtZeroCondition=100))]},
        [""] * 4, 2, 4000, 4, {"inventory.0.broken": False},
    ),
    ("sell_item item-0", BIKE, ["", ""], 1, -501 * 3, 3, {"inventory": []}),
    ("travel park", {}, [], 3, 0, 2, {"currentLocationId": "park"}),
    (
        "socialize bo", {}, ["socialize bo"], 2, 0, 9,
        {"relationships.0": {
            "npcId": "bo", "name": "BO.NAME", "category": "personal", "affinity": 20, "trust": 24, "respect": 30,
            "knownSinceWeek": 1, "lastInteractionWeek": 2, "interactionCount": 2,
        }},
    ),
    ("start_project novel", {}, [], 1, 500, 6, {"projects.0.instanceId": "project-action-0"}),
    ("work_on_project project-action-0", {}, ["start_project novel"], 3, 0, 2, {"projects.0.progressUnits": 1}),
    ("start_business stall", {}, [], 1, 4000, 7, {"businesses.0.instanceId": "business-action-0"}),
    ("operate_business business-action-0", {}, ["start_business stall"], 0, 0, 0, {CASH: 96_700}),
    ("accept_opportunity deal-1", OFFER, [""], 0, 0, 1, {"activeOpportunities": [], "relationships.0.affinity": 15}),
    ("decline_opportunity deal-1", OFFER, [""], 0, 0, 1, {"activeOpportunities": [], "relationships": []}),
    (answer(), DECISION, [""], 0, 0, 5, {"pendingEventResponses": []}),
    (answer(choice_id="pay"), DECISION, [""], 3, 250, 7, {CASH: 99_750}),
    ("eat", {"actionTimeCosts": {"eat": 3}}, [], 3, 0, 2, {}),
    ("shop mug", {"actionTimeCosts": {"shop": 0}}, [], 0, 2000, 9, {}),
]  # fmt: skip


@pytest.mark.parametrize(("entry", "content", "before", "time", "price", "records", "after"), EFFECTS)
def test_an_action_takes_effect(entry, content, before, time, price, records, after):
    run, action_type = Run(**TOWN | content).play(*before), entry.split()[0]
    done = run.stored(f"actors.0.counters.did_{action_type}") or 0
    own = [change for change in run.play(entry).result.changes if change.reason == f"action_{action_type}"]
    moved = {change.path: change.value - change.previous for change in own if type(change.previous) is int}
    assert (moved.get("calendar.spentTimeUnits", 0), -moved.get(f"player.{CASH}", 0), len(own)) == (
        time,
        price,
        records,
    )
    assert run.shows(after).stored(f"actors.0.counters.did_{action_type}") == done + 1


def test_the_table_has_every_action_type():
    assert {case[0].split()[0] for case in EFFECTS} == set(ACTION_TYPES) == set(Run()["plan.availableActionTypes"])


UNKNOWN, PLACE, UNMET, FUNDS, TIME = (
    "unknown_action", "wrong_location", "requirement_unmet", "insufficient_funds", "insufficient_time",
)  # fmt: skip
GATED = {"requirements": requires() + requires(code="second")}
BROKE = {"cash": 0}
OPENED, PROJECT, STALL = ["search_for_work"], ["start_project novel"], ["start_business stall"]
PARK = "travel park;"
TIRED = "exercise;" * 7

# Where it can, each case also fails every later check, so that the order is tested too.
REFUSALS = [
    *[
        (f"{PARK} {name} {target}", {}, [], code)
        for target in ("nothing", "")
        for code, names in {
            UNKNOWN: "apply_for_job enroll_course move_housing shop travel socialize start_project work_on_project "
            "start_business operate_business accept_opportunity decline_opportunity respond_to_event",
            UNMET: "work work_overtime negotiate_job_terms attend_class study withdraw_course maintain_item "
            "repair_item sell_item",
            PLACE: "exercise search_for_work pay_bills borrow_money repay_debt deposit_savings invest",
        }.items()
        for name in names.split()
    ],
    *[
        (f"{PARK} {entry}", BROKE | {"weeklyTimeUnits": 3, "start": owning("mug")}, [], PLACE)
        for entry in (
            "apply_for_job clerk", "enroll_course maths", "move_housing room", "shop mug", "maintain_item item-0",
            "repair_item item-0", "sell_item item-0", "travel town", "socialize bo", "start_project novel",
            "start_business stall",
        )
    ],
    *[(f"{PARK} {name}", {}, HIRING, PLACE) for name in ("work", "work_overtime", "negotiate_job_terms")],
    *[(f"{PARK} {name} maths", {}, ENROLLED, PLACE) for name in ("attend_class", "study", "withdraw_course")],
    (f"{PARK} work_on_project project-action-0", {}, PROJECT, PLACE),
    ("travel town", {}, [], PLACE),
    ("travel park", {"locations": [place(connections=["park"], actionTypes=[]), place("park")]}, [], PLACE),
    (f"{TIRED} travel park", {"locations": [place(connections=["park"]), place("park", unlockedBy=NEVER)]}, [], UNMET),
    ("apply_for_job clerk", {"jobs": [job(**GATED)]}, [], UNMET),
    ("apply_for_job clerk; apply_for_job clerk", {}, OPENED, UNMET),
    (f"{TIRED} apply_for_job clerk", {"jobs": [job(**GATED)]}, OPENED, "too_green"),
    ("enroll_course maths", {"cash": 3000}, ENROLLED, UNMET),
    ("enroll_course maths", BROKE | {"courses": [course(seatsAvailable=0, **GATED)]}, [], "too_green"),
    ("enroll_course maths", BROKE | {"courses": [course(seatsAvailable=0)]}, [], UNMET),
    ("enroll_course maths", BROKE | {"events": [gift(reward("unlock_course", "maths"))]}, [], UNMET),
    ("enroll_course maths", {"cash": 2999}, [], FUNDS),
    ("enroll_course maths", {"cash": -1, "courses": [course(tuitionCents=0)]}, [], FUNDS),
    ("move_housing room", {"housing": [home(**GATED)]}, [], UNMET),
    ("move_housing flat", ARREARS, [""], UNMET),
    ("move_housing flat", {"housing": [home(), home("flat", unitsAvailable=0, **GATED)]}, [], "too_green"),
    ("move_housing flat", {"cash": -1, "housing": [home(), home("flat", unitsAvailable=0)]}, [], UNMET),
    (
        "move_housing flat; move_housing room",
        {"start": {"rivals": [rival()]}, "housing": [home(unitsAvailable=1), home("flat")]}, [], UNMET,
    ),
    (f"{TIRED} move_housing flat", {"cash": 5699}, [], FUNDS),
    ("pay_bills", {"cash": -1}, [], UNMET),
    ("borrow_money amountCents=2099; pay_bills", ARREARS, [""], FUNDS),
    (f"{TIRED} borrow_money amountCents=101", {"borrowLimitCents": 1000}, LOAN, UNMET),
    ("repay_debt amountCents=901", {"cash": -900}, LOAN, UNMET),
    (f"{TIRED} repay_debt amountCents=900", {"cash": -1}, LOAN, FUNDS),
    *[(f"{TIRED} {name} amountCents=100001", {}, [], FUNDS) for name in ("deposit_savings", "invest")],
    (f"{TIRED} shop mug", BROKE | {"items": [item("mug", **GATED)]}, [], "too_green"),
    (f"{TIRED} shop mug", {"cash": 1999}, [], FUNDS),
    ("maintain_item item-0", {"start": owning("mug")}, [], UNMET),
    (f"{TIRED} maintain_item item-0", BIKE | {"cash": 299}, [], FUNDS),
    ("repair_item item-0", BIKE | {"cash": -1}, [], UNMET),
    (f"{TIRED} repair_item item-0", BIKE | {"cash": 499}, [""], FUNDS),
    ("sell_item item-0; sell_item item-0", BIKE, [], UNMET),
    *[
        (f"{TIRED} socialize bo", {"npcs": [npc(availability=[rule])]}, [""], UNMET)
        for rule in ({"locationId": "park"}, {"fromWeek": 3}, {"toWeek": 1}, {"fromWeek": 1, "condition": NEVER})
    ],
    ("start_project novel", BROKE | {"projects": [project(**GATED)]}, [], "too_green"),
    (f"{TIRED} start_project novel", {"cash": 499}, [], FUNDS),
    ("work_on_project novel", {}, PROJECT, UNKNOWN),
    ("work_on_project project-action-0;" * 2 + f"{PARK} work_on_project project-action-0", {}, PROJECT, UNMET),
    ("start_business stall", BROKE | {"businesses": [business(**GATED)]}, [], "too_green"),
    (f"{TIRED} start_business stall", {"cash": 3999}, [], FUNDS),
    ("operate_business business-action-0 close=true;" * 2, {}, STALL, UNMET),
    ("accept_opportunity deal-1", {"opportunities": [offer(**GATED)]}, [""], "too_green"),
    ("decline_opportunity deal-1; accept_opportunity deal-1", OFFER, [""], UNKNOWN),
    (f"{answer()}; {answer()}", DECISION, [""], UNKNOWN),
    (f"{answer(choice_id='never')}; {answer()}", DECISION, [""], "action_not_available"),
    (
        answer(choice_id="no"),
        {"events": [event(choices=[choice(), choice("no", timeCost=15, **GATED)])]}, [""], "too_green",
    ),
    (answer(choice_id="pay"), DECISION | {"cash": 249, "weeklyTimeUnits": 2}, [""], TIME),
    (answer(choice_id="pay"), DECISION | {"cash": 249}, [""], FUNDS),
    ("eat; custom", {}, [], "action_not_available"),
    ("exercise;" * 5 + "study maths", {}, ENROLLED, TIME),
]  # fmt: skip


@pytest.mark.parametrize(("entries", "content", "before", "code"), REFUSALS)
def test_a_week_is_refused(entries, content, before, code):
    run = Run(**TOWN | content).play(*before).plan(entries)
    planned, forecast = run.engine.serialize(run.state), run["plan.forecast.problem"]
    assert run.attempt() == code
    error = run.result.error
    assert (forecast["code"], forecast["path"], forecast["message"]) == (code, error.path, error.message)
    owner = "core.reason" if code in (UNKNOWN, UNMET, "action_not_available") else "simulation.reason"
    assert error.message_key == f"{'why' if code == 'too_green' else owner}.{code}" != error.message
    assert (run.engine.serialize(run.state), run.result.changes) == (planned, ())


@pytest.mark.parametrize(("entry", "content", "before", "time"), [case[:4] for case in EFFECTS if case[3]])
def test_an_action_needs_all_its_time(entry, content, before, time):
    """`decline_opportunity` stands in for a week of other things, as it can be tuned to take any time."""
    filler = {"opportunities": [offer(durationWeeks=99)], "events": content.get("events", [])}
    committed = 3 if before == ENROLLED else 0
    for spare, code in ((0, None), (-1, TIME)):
        times = content.get("actionTimeCosts", {}) | {"decline_opportunity": 14 - committed - time - spare}
        run = Run(**TOWN | content | filler | {"actionTimeCosts": times}).play(*before or [""])
        assert run.attempt(f"{entry}; decline_opportunity deal-1") == code


@pytest.mark.parametrize("amount", ["0", "-5", "1.5", "true", '"5"', '""', None])
@pytest.mark.parametrize("name", ["borrow_money", "repay_debt", "deposit_savings", "invest"])
def test_an_amount_is_a_positive_integer(name, amount):
    run = Run().play(*LOAN)
    assert run.attempt(f"eat; {name} amountCents={amount}" if amount else f"eat; {name}") == UNMET
    assert run.result.error.path == "plan.actions[1].parameters.amountCents"


@pytest.mark.parametrize(
    ("cash", "entries", "code"),
    [
        (5, f"borrow_money amountCents={MAX - 5}", None),
        (5, f"borrow_money amountCents={MAX - 4}", UNMET),
        (-9, f"borrow_money amountCents={MAX}; borrow_money amountCents=1", UNMET),
        *[
            (MAX, f"{name} amountCents={MAX}; borrow_money amountCents=1; {name} amountCents=1", UNMET)
            for name in ("deposit_savings", "invest")
        ],
    ],
)
def test_no_balance_can_pass_the_largest_exact_integer(cash, entries, code):
    assert Run(cash=cash).attempt(entries) == code


@pytest.mark.parametrize(
    ("action_id", "params", "code", "path"),
    [
        ("dance", None, UNKNOWN, None),
        *[("plan.add", params, UNKNOWN, "actionType") for params in (None, {"actionType": "dance"}, {"actionType": 1})],
        *[("plan.remove", {"index": n}, "action_not_planned", "index") for n in (-1, 1, 0.5, False, "0", MAX)],
        ("plan.remove", None, "action_not_planned", "index"),
        *[
            ("plan.add", {"actionType": "invest", "amountCents": amount}, "invalid_params", None)
            for amount in (MAX + 1, 1e300, float("nan"), [1], {}, None)
        ],
    ],
)
def test_a_submission_is_refused(action_id, params, code, path):
    error = Run().plan("eat").submit(action_id, params).error
    assert (error.code, error.path) == (code, path)


def test_the_plan_is_edited_without_being_judged():
    run = Run().plan("shop nothing amountCents=7; eat; custom; rest targetId=5")
    run.submit("plan.remove", {"index": 1})
    entries = [(a["id"], a["type"], a["actorId"], a.get("targetId"), a["parameters"]) for a in run["plan.actions"]]
    assert entries == [
        ("action-0", "shop", "player", "nothing", {"amountCents": 7}),
        ("action-2", "custom", "player", None, {}),
        ("action-3", "rest", "player", None, {}),
    ]
    assert run.submit("plan.clear").ok
    assert run.play("eat")["plan.actions"] == []


def test_a_caller_cannot_set_a_cost():
    refused = Run(**TOWN).submit("plan.add", {"actionType": "shop", "targetId": "mug", "priceCents": 0}).error
    assert (refused.code, refused.path) == ("unexpected_params", "priceCents")
    assert Run(**TOWN).play("shop mug amountCents=0")[CASH] == 98_000


@pytest.mark.parametrize("name", ["targetId", "choiceId", "amountCents", "close"])
def test_a_plan_stores_no_long_text(name):
    refused = Run().submit("plan.add", {"actionType": "eat", name: "x" * 201}).error
    assert (refused.code, refused.path) == ("invalid_params", name)


def test_a_plan_holds_a_thousand_entries():
    run = Run().plan("eat;" * 1000)
    assert run.submit("plan.add", {"actionType": "eat"}).error.code == "plan_full"
    assert run.attempt() is None


def test_a_finished_game_takes_nothing():
    run = Run(start={"weekLimit": 1}).wait()
    assert {run.submit(name).error.code for name in ("plan.add", "plan.clear", "end_week")} == {"session_ended"}


def test_a_waiting_decision_closes_the_gate_until_a_real_choice_is_planned():
    run = Run(**DECISION).wait().plan(f"{answer(choice_id='never')}; {answer(week=9)}")
    assert run.submit("plan.add", {"actionType": "eat"}).error.code == run.attempt() == "event_response_pending"
    assert run.submit("plan.add", {"actionType": "dance"}).error.code == UNKNOWN
    run.submit("plan.clear")
    assert [option["choiceId"] for option in run["options"]] == ["yes", "pay"]
    run.plan(f"{answer()}; eat").submit("plan.remove", {"index": 0})
    assert run.attempt() == "event_response_pending"
    assert run.attempt(answer()) is None


def test_a_free_answer_passes_in_the_red():
    assert Run(cash=-5, **DECISION).wait().attempt(answer()) is None


@pytest.mark.parametrize(("above_roll", "pay", "degree"), [(1, 10_500, "success"), (0, 10_000, "failure")])
def test_a_raise_needs_a_roll_under_base_charisma(above_roll, pay, degree):
    charisma = roll("system:simulation.negotiate.action-4:0") + above_roll
    run = Run(
        jobs=[job()],
        backgrounds=[background(startingAttributes={"charisma": charisma})],
        events=[event(automaticOutcome={"effects": [modifier("player.attributes.charisma", 100)]})],
    ).play(*HIRING, "negotiate_job_terms")
    assert (run[f"{JOB}.weeklyPayCents"], len(run.records("action_negotiate_job_terms"))) == (pay, 1 + above_roll)
    assert run.events.named("action.resolved")[-1].data["degree"] == degree


def test_travel_needs_no_listing_where_no_location_has_one():
    locations = [place(connections=["park"], actionTypes=[]), place("park", actionTypes=[])]
    assert Run(locations=locations).play("travel park")["currentLocationId"] == "park"


def test_one_rule_of_availability_is_enough_and_its_weeks_are_inclusive():
    rules = [{"locationId": "park"}, {"locationId": "town", "fromWeek": 2, "toWeek": 2}]
    assert Run(npcs=[npc(availability=rules)]).wait().attempt("socialize bo") is None
