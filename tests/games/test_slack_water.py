"""The bundled life is big enough, and balanced."""

import functools

import pytest

import fateline
from fateline.authoring import build
from fateline.cli.content import bundled_games
from fateline.prover.playtest.running import playtest
from fateline.prover.playtest.tester import tester_for as make_tester

GAMES = 6


@functools.cache
def campaign():
    return fateline.load_registry([build(bundled_games()["slack-water"])]).latest("slack-water")


@functools.cache
def tallies():
    return playtest(make_tester(campaign()), GAMES, cores=1)


def test_it_has_enough_of_everything():
    content = campaign().document["campaign"]["content"]
    least = {"jobs": 12, "courses": 6, "housing": 5, "items": 15, "npcs": 8, "events": 50, "eventChains": 2}
    least |= {"projects": 2, "businesses": 2}
    assert {name: min(count, len(content[name])) for name, count in least.items()} == least
    assert content["scenarios"][0]["rivals"]


@pytest.mark.parametrize("player", ["student", "founder", "maker"])
def test_each_of_three_strategies_usually_wins(player):
    assert tallies()[player].outcomes["goals_met", "win"] > GAMES / 2


@pytest.mark.parametrize("player", ["careless", "worker"])
def test_neither_carelessness_nor_drudgery_wins(player):
    assert {verdict for _, verdict in tallies()[player].outcomes} == {"loss"}


def test_every_game_comes_to_an_end():
    assert {verdict for tally in tallies().values() for _, verdict in tally.outcomes} == {"win", "loss"}
