"""What a client is given to plan with, and to look back on."""

import sys

import pytest

from tests.simulation.lives import (
    ACTION_TYPES,
    ALWAYS,
    Run,
    business,
    effect,
    goal,
    home,
    item,
    modifier,
    owning,
    project,
    reward,
)


def recap(run):
    return run.result.passages[0].tags


def test_the_forecast_says_where_a_quiet_week_will_close():
    mood = effect(modifiers=[modifier("player.needs.energy", 7)])
    run = Run(housing=[home(weeklyCostCents=1234)], startingEffects=[mood]).plan(
        "eat; rest; deposit_savings amountCents=5"
    )
    forecast = run["plan.forecast"]
    run.wait().shows({"finances.cashCents": forecast["closingCashCents"], "needs": forecast["closingNeeds"]})
    assert (forecast["closingCashCents"], forecast["closingNeeds"]["energy"]) == (98_761, 74)


def test_each_type_of_action_on_offer_is_explained():
    run = Run(items=[item(purchasePriceCents=10**9)])
    assert set(run["labels.about"]) == {each["actionType"] for each in run["options"] + run["blocked"]} > {"shop"}
    texts = run.engine.campaign(run.state).texts.table
    assert [name for name in ACTION_TYPES if f"simulation.action.{name}.about" not in texts] == []


def test_a_rewards_effect_is_named_after_what_granted_it():
    cheer = [reward("modifier", "player.needs.happiness", 5, operation="add", durationWeeks=3)]
    run = Run(goals=[goal(conditions=ALWAYS, rewards=cheer)], projects=[project(requiredUnits=1, rewards=cheer)])
    run.play("start_project novel; work_on_project project-action-0")
    assert [each["name"] for each in run["activeEffects"]] == ["NOVEL.NAME", "AIM.LABEL"]


def test_a_weeks_summary_carries_its_figures_and_its_routine():
    run = Run(items=[item()]).play("eat; shop bike; borrow_money amountCents=700; travel park")
    assert recap(run) == (
        "summary", "week:1", "earnedCents:700", "spentCents:2000", "cashCents:98700", "debtCents:700",
        "needs.health:79", "needs.energy:47", "needs.happiness:58", "needs.stress:22", "needs.satiety:96",
        "opening.cashCents:100000", "opening.needs.health:80", "opening.needs.energy:50",
        "opening.needs.happiness:60", "opening.needs.stress:20", "opening.needs.satiety:80",
        "from:town", "again:eat", "again:travel:park",
    )  # fmt: skip
    assert [tag for tag in recap(run.wait()) if tag.startswith(("opening.", "from:", "again:"))] == ["from:park"]


def lines_run_by_a_view(run):
    count = 0

    def trace(frame, event, arg):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        run.engine.view(run.state)
    finally:
        sys.settrace(earlier)
    return count


@pytest.mark.parametrize("entry", ["shop bike", "start_project novel", "start_business stall"])
def test_a_view_costs_in_proportion_to_what_is_owned(entry):
    def cost(count):
        bike = item(effects=[modifier("player.needs.health", 1)], stacking="stack")
        content = {"items": [bike], "projects": [project()], "businesses": [business()], "weeklyTimeUnits": 1000}
        return lines_run_by_a_view(Run(start=owning("bike"), cash=10**8, **content).play(";".join([entry] * count)))

    assert cost(200) < 4 * cost(50)
