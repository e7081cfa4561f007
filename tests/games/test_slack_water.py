"""The bundled life is big enough, and balanced."""

import functools

import pytest

import fateline
from fateline.agents.playtest.running import playtest
from fateline.agents.support import tester_for as make_tester
from tests.games.support import campaign_of

GAMES = 6


def campaign():
    return campaign_of("slack-water")


@functools.cache
def tallies():
    return playtest(make_tester(campaign()), GAMES, cores=1)


def test_it_has_enough_of_everything():
    content = campaign().document["campaign"]["content"]
    least = {"jobs": 12, "courses": 6, "housing": 5, "items": 15, "npcs": 8, "events": 50, "eventChains": 2}
    least |= {"projects": 2, "businesses": 2}
    assert {name: min(count, len(content[name])) for name, count in least.items()} == least
    assert content["scenarios"][0]["rivals"]


@pytest.mark.slow
@pytest.mark.parametrize("player", ["student", "founder", "maker"])
def test_each_of_three_strategies_usually_wins(player):
    assert tallies()[player].outcomes["goals_met", "win"] > GAMES / 2


@pytest.mark.slow
@pytest.mark.parametrize("player", ["careless", "worker"])
def test_neither_carelessness_nor_drudgery_wins(player):
    assert {verdict for _, verdict in tallies()[player].outcomes} == {"loss"}


def test_every_game_comes_to_an_end():
    assert {verdict for tally in tallies().values() for _, verdict in tally.outcomes} == {"win", "loss"}


def life(plan, weeks):
    """Each week answers any event, eats and rests, and then takes each of `plan` for as long as it is offered."""
    game = fateline.Game(campaign().document, seed="sharp")
    for _ in range(weeks):
        while answer := next((each for each in game.view.kind_view.options if each.choice_id), None):
            game.choose("plan.add", answer.params)
        for action_type in ("eat", "rest", "rest"):
            game.choose("plan.add", {"actionType": action_type})
        for wanted in plan(game.view.kind_view):
            while option := next((o for o in game.view.kind_view.options if wanted in o.label), None):
                game.choose("plan.add", option.params)
                if wanted == "Look for work":
                    break
        assert game.choose("end_week").ok
    return game.view.kind_view


def job_hunt(view):
    return [] if view.career.current_employment else ["Look for work", "Apply: Fish gutter"]


def test_asking_for_raises_all_day_does_not_make_a_fortune():
    view = life(lambda view: [*job_hunt(view), "Work: ", "Ask for a raise"], 20)
    assert 30_000 < view.career.current_employment.weekly_pay_cents <= 31_827


def test_happiness_cannot_be_bought_by_the_dozen():
    view = life(lambda view: ["Buy: Geranium", "Buy: Kettle"], 1)
    assert sorted(each.definition_id for each in view.inventory) == ["geranium", "kettle", "oilskin"]


def test_drawing_wages_without_working_stops_paying():
    assert [life(job_hunt, weeks).plan.forecast.wage_cents for weeks in (3, 17)] == [30_000, 15_000]
