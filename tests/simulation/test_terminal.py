"""The week planner, driven through a pipe."""

import pytest

from tests.terminal.support import last_turn, played

TOWN = """
id: town
title: Town
kind: simulation
start: {cash: 1500.50}
weeks: 4
goals:
  rich: {text: Have 1200 saved., when: savings >= 1200}
rules:
  action_times: {eat: 1}
places:
  street: {actions: [career, market, bank]}
  college: {actions: school}
homes:
  room: {rent: 100}
jobs:
  porter: {pay: 200}
  surgeon: {pay: 900, needs: intelligence >= 90, locked: You faint at blood.}
courses:
  latin: {cost: 10}
items:
  radio: {name: "Radio [red]\\e[2J", text: It hums., cost: 40}
  yacht: {cost: 9000}
events:
  knock:
    name: A knock
    text: It is the neighbour.
    if: week == 2
    choices:
      open: {text: Open the door., time: 1, say: She has brought soup., do: flag.MARKER = true}
      bribe: {text: Pay her to go., cost: 99999}
"""


@pytest.fixture
def play(tmp_path):
    (tmp_path / "town.yaml").write_text(TOWN)
    return lambda *typing: played(tmp_path / "town.yaml", typing=typing)


def plan_in(output):
    return [line.removeprefix("Plan      ") for line in output.splitlines() if line.startswith("Plan      ")][-1]


def test_the_first_screen_has_needs_money_goals_and_only_what_is_possible(play):
    screen = play()
    for shown in ("Week 1 of 4", "Health", "Cash 1,500.50", "[ ] Rich", "Have 1200 saved.", "1. Eat  1 time"):
        assert shown in screen
    assert "Work overtime" not in screen
    assert "Latin" not in screen


def test_a_plan_is_typed_by_number_or_name_and_forecast_before_it_is_lived(play):
    turn = last_turn(play("1, look for work, apply port; buy radio"))
    assert plan_in(turn).startswith("Eat · Look for work · Apply: Porter · Buy: Radio [red]")
    assert "9 time · cash 1,460.50 · Satiety 100" in turn
    assert "bills 100 · the plan will pass" in turn
    assert "\x1b" not in turn


def test_a_group_lists_its_options_with_their_facts_and_why_the_others_are_blocked(play):
    output = play("look for work, apply", "porter")
    assert "Pay a week 200" in output
    assert "You faint at blood." in output
    assert plan_in(output) == "Look for work · Apply: Porter"


def test_dropping_what_a_later_entry_needs_fails_the_forecast_and_the_week(play):
    output = play("go college, enrol", "drop go", "end")
    assert "the plan will not pass" in output
    assert last_turn(output).count("You can't do that from where you are.") == 1
    assert "Week 2" not in output


@pytest.mark.parametrize(
    ("typing", "planned"),
    [
        (["deposit 1,200"], "Deposit 1200.00"),
        (["deposit 12.5, eat"], "Deposit 12.50 · Eat"),
        (["deposit all"], "Deposit 1500.50"),
        (["deposit", "7"], "Deposit 7.00"),
        (["deposit 2000"], "nothing yet"),
        (["deposit", "1e3"], "nothing yet"),
        (["borrow all"], "nothing yet"),
        (["eat, fly, rest"], "Eat"),
        (["eat, rest, eat", "drop eat"], "Eat · Rest"),
        (["eat, rest", "drop", "1"], "Rest"),
        (["eat, rest", "clear"], "nothing yet"),
        (["eat, rest", "undo"], "Eat"),
        (["eat, buy radio, rest, end", "again"], "Eat · Rest"),
    ],
)
def test_typing_makes_the_plan_that_was_meant(play, typing, planned):
    assert plan_in(play(*typing)) == planned


def test_an_event_is_decided_first_and_its_outcome_is_reported(play):
    output = play("end", "end", "eat", "1, end")
    for shown in ("It is the neighbour.", "Pay her to go. (locked: You can't afford that.)", "Decide first"):
        assert shown in output
    assert "She has brought soup." in last_turn(output)
    assert "MARKER" not in output


def test_the_report_tells_the_week_and_the_end(play):
    assert "You got the job: Porter." in last_turn(play("look for work, apply porter, end", "end"))
    assert "The End: you win" in last_turn(play("restart", "y", "deposit 1200, end"))


def test_the_sheet_and_the_details_are_there_when_asked_for(play):
    output = play("info radio", "buy radio, end", "me")
    assert "It hums." in output
    assert "(100%)" in last_turn(output)
    assert "Luck" not in output


def test_money_that_cannot_be_had_back_says_so(play):
    assert "Savings can't be taken out again." in play("deposit", "")
    assert "don't count as savings" in play("invest 5")


def test_several_steps_typed_during_a_decision_ask_for_the_answer(play):
    assert "Decide first" in last_turn(play("end", "end", "eat, rest, end"))
