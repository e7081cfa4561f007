"""What holds for every bundled game, whatever its kind."""

import functools
import json

import msgspec
import pytest

import fateline
from fateline.content.bundled import bundled_games
from fateline.testing import check_determinism, random_fixture
from tests.commands import run_fateline
from tests.games.support import campaign_of, registry_of

pytestmark = pytest.mark.parametrize("game", bundled_games())

SEED = "MARKER-seed"


@functools.cache
def playthrough(game, seed):
    """Raises if a game that has not ended accepts no move."""
    return random_fixture(registry_of(game), game, seed, moves=40)


def results_of(engine, fixture):
    result = engine.create_game(fixture["config"]["campaignId"], seed=fixture["config"]["seed"])
    yield result
    for each in fixture["submissions"]:
        result = engine.submit_action(result.state, each["actionId"], each.get("params"))
        yield result


def test_it_builds_under_the_name_of_its_file_with_no_warning(game):
    assert ([each.id for each in registry_of(game).campaigns()], registry_of(game).warnings) == ([game], ())


@pytest.mark.slow
@pytest.mark.parametrize("seed", ["a", "b"])
def test_some_move_is_always_accepted_and_it_replays_whoever_listens(game, seed):
    assert playthrough(game, seed)["submissions"]
    check_determinism(registry_of(game), playthrough(game, seed))


def test_a_rejection_changes_nothing(game):
    engine = fateline.Engine(registry_of(game))
    for result in results_of(engine, playthrough(game, "a")):
        before = engine.serialize(result.state)
        refused = engine.submit_action(result.state, "no-such-action")
        assert (refused.ok, engine.serialize(refused.state), engine.serialize(result.state)) == (False, before, before)


@pytest.mark.slow
def test_nothing_hidden_is_in_any_output(game):
    engine = fateline.Engine(registry_of(game))
    variables = campaign_of(game).document["campaign"]["content"].get("variables", {})
    secrets = [SEED, '"kindState"', '"rng"']
    secrets += [f'"{name}"' for name, each in variables.items() if not each.get("visible") and "_" in name]
    for result in results_of(engine, playthrough(game, SEED)):
        shown = json.dumps(fateline.to_wire([engine.scene(result.state), result.passages, result.messages]))
        assert [secret for secret in secrets if secret in shown] == []


def wreck(value):
    """Empty all that can be changed in a value, however deep."""
    is_struct = isinstance(value, msgspec.Struct)
    if is_struct or isinstance(value, dict | list | tuple):
        for part in (
            msgspec.structs.astuple(value) if is_struct else value.values() if isinstance(value, dict) else value
        ):
            wreck(part)
    if isinstance(value, dict | list):
        value.clear()
    elif is_struct and not value.__struct_config__.frozen:
        for name in value.__struct_fields__:
            setattr(value, name, None)


def test_changing_a_view_changes_neither_the_game_nor_a_later_view(game):
    engine = fateline.Engine(fateline.load_registry(campaign_of(game).document))
    for result in list(results_of(engine, playthrough(game, "a")))[::8]:
        before = engine.serialize(result.state), fateline.to_wire(engine.scene(result.state))
        wreck([engine.view(result.state), engine.scene(result.state).view, engine.scene(result.state).actions])
        assert (engine.serialize(result.state), fateline.to_wire(engine.scene(result.state))) == before


def test_it_opens_in_a_terminal(game):
    run = run_fateline("play", game, input="help\nquit\n")
    assert (run.returncode, run.stderr) == (0, "")
    assert campaign_of(game).document["catalog"]["title"] in run.stdout
