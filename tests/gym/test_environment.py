import copy
import pickle
import random
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import fateline
from fateline.content.bundled import bundled_games
from fateline.gym import GameEnv
from tests.support import add, auto, choice, ending, harbour, menu, story, when, write_json

ID = "fateline/Game-v0"
ONE_OF_EACH_KIND = ["telling-the-bees", "slack-water", "sunny-intervals"]


def step(env, *names):
    return [env.step(env.action_names.index(name)) for name in names][-1]


def lit(env, observation):
    return {name: value for name, value in zip(env.feature_names, observation["features"], strict=True) if value}


def open_actions(env):
    return {name for name, is_open in zip(env.action_names, env.action_masks(), strict=True) if is_open}


def wander(env, steps, seed=0):
    """Each step of random play among the open actions, over as many episodes as it takes."""
    chance = random.Random(seed)
    env.reset(seed=seed)
    for _ in range(steps):
        result = env.step(chance.choice(env.action_masks().nonzero()[0]))
        yield result
        if result[2] or result[3]:
            env.reset()


@pytest.mark.parametrize("game", bundled_games())
def test_every_bundled_game_passes_check_env_without_a_warning(game):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ID, game=game).unwrapped)


@pytest.mark.slow
@pytest.mark.parametrize("game", ONE_OF_EACH_KIND)
def test_open_actions_are_accepted_and_observations_stay_in_their_space(game):
    env = GameEnv(game)
    for observation, _, _, _, info in wander(env, 120):
        assert info["accepted"]
        assert observation in env.observation_space
        assert (observation["action_mask"] == env.action_masks()).all()


def test_every_published_campaign_can_be_played(shared):
    files = [path for path in sorted(shared.glob("campaigns/*/*.json")) if path.name != "manifest.json"]
    assert files
    for path in files:
        env = GameEnv(path)
        assert all(observation in env.observation_space for observation, *_ in wander(env, 15)), path


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("game", ONE_OF_EACH_KIND)
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_vector_environment_plays_what_single_ones_do(game, mode):
    singles = [GameEnv(game, max_steps=4) for _ in range(2)]
    vector = gymnasium.make_vec(ID, 2, mode, game=game, max_steps=4)
    try:
        batch, _ = vector.reset(seed=5)
        seen = [env.reset(seed=5 + number)[0] for number, env in enumerate(singles)]
        for turn in range(7):
            assert data_equivalence(batch, {key: np.stack([each[key] for each in seen]) for key in batch}, exact=True)
            actions = batch["action_mask"].argmax(axis=1)
            batch, _, _, truncated, _ = vector.step(actions)
            assert truncated.all() == (turn == 3)
            seen = [(env.reset() if turn == 4 else env.step(a))[0] for env, a in zip(singles, actions, strict=True)]
    finally:
        vector.close()


def test_a_story_shows_the_page_the_stats_and_what_was_chosen():
    env = GameEnv(harbour())
    env.reset(seed=1)
    observation, reward, terminated, truncated, info = step(env, "work")
    assert (reward, terminated, truncated, info) == (0, False, False, {"accepted": True})
    features = lit(env, observation)
    assert features.pop("stat:coins") == pytest.approx(2 / 99)
    assert features.keys() == {
        *("turn", "achievement:earner", "text:harbour.quay.text"),
        *("open:work", "open:wander", "locked:sail", "taken:work"),
    }
    assert open_actions(env) == {"work", "wander"}


def test_a_hidden_roll_leaves_no_mark_on_the_observation():
    roll = {"kind": "random", "text": "A coin falls.", "transitions": []}
    roll["transitions"] = [{"weight": 1, "goto": "door", "effects": [add("luck", n)]} for n in (0, 1)]
    door = menu("A door.", choice("knock", "hall"))
    hall = menu("A hall.", choice("enter", "end", showWhen=when("var.luck", "equals", 1)), choice("leave", "end"))
    nodes = {"roll": roll, "door": door, "hall": hall, "end": ending("Done.", "done")}
    env = GameEnv(story(nodes, {"luck": {"type": "int", "initial": 0}}))
    before, after = set(), set()
    for seed in range(12):
        before.add(env.reset(seed=seed)[0]["features"].tobytes())
        after.add(step(env, "knock")[0]["features"].tobytes())
    assert (len(before), len(after)) == (1, 2)


@pytest.mark.parametrize(("verdict", "expected"), [("win", 1), ("loss", -1), ("neutral", 0)])
def test_the_verdict_is_the_reward_once(verdict, expected):
    env = GameEnv(story({"a": menu("A.", choice("go", "b")), "b": ending("B.", "over", verdict)}))
    env.reset()
    assert env.step(0)[1:] == (expected, True, False, {"accepted": True, "verdict": verdict, "ending": "over"})
    assert env.step(0)[1:3] == (0, True)


def test_a_story_that_ends_as_it_opens_terminates_at_the_first_step():
    env = GameEnv(story({"a": auto("A.", "b"), "b": ending("B.", "over", "win")}))
    assert not env.reset()[0]["action_mask"].any()
    assert env.step(0)[1:3] == (1, True)


def test_a_masked_action_changes_nothing_and_counts_toward_the_cap():
    env = GameEnv(harbour(), max_steps=2)
    first, _ = env.reset(seed=1)
    observation, reward, _, truncated, info = step(env, "sail")
    assert data_equivalence(observation, first)
    assert (reward, truncated, info) == (0, False, {"accepted": False})
    assert step(env, "tunnel")[2:4] == (False, True)


def test_a_game_seed_plays_the_game_that_the_engine_would():
    env, game = GameEnv(harbour()), fateline.Game(harbour(), seed="tide")
    env.reset(options={"game_seed": "tide"})
    for _ in range(5):
        step(env, "wander")
        game.choose("wander")
    assert env.view.kind_view == game.view.kind_view


@pytest.mark.parametrize("copied", [GameEnv.clone, copy.deepcopy])
def test_a_clone_has_the_same_future_and_leaves_the_original_alone(copied):
    env = GameEnv(harbour())
    env.reset(seed=3)
    step(env, "work")
    twin, other = copied(env), copied(env)
    step(other, "wander", "work", "sail")
    other.reset()

    def future(each):
        return [step(each, "wander")[0], each.reset()[0], step(each, "wander", "wander", "wander")[0]]

    assert data_equivalence(future(twin), future(env), exact=True)


@pytest.mark.parametrize("game", ONE_OF_EACH_KIND)
def test_a_pickled_environment_goes_on_as_its_original_does(game):
    env = pickle.loads(pickle.dumps(gymnasium.make(ID, game=game, render_mode="ansi")))
    observation, _ = env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(4):
        observation, *_ = env.step(env.action_space.sample(mask=observation["action_mask"]))
    twin = pickle.loads(pickle.dumps(env))
    assert twin.render() == env.render()
    for action in (observation["action_mask"].argmin(), observation["action_mask"].argmax()):
        assert data_equivalence(twin.step(action), env.step(action), exact=True)
    assert data_equivalence(twin.reset(), env.reset(), exact=True)
    assert twin.unwrapped.view == env.unwrapped.view


@pytest.mark.slow
def test_tabular_learning_on_the_observations_beats_chance():
    env, values, chance = GameEnv("faithful-rendering"), {}, random.Random(0)
    taken = [name.startswith(("open:", "stat:")) for name in env.feature_names]

    def episode(seed, exploring):
        observation, path, over = env.reset(seed=seed)[0], [], False
        while not over:
            seen, legal = observation["features"][taken].tobytes(), observation["action_mask"].nonzero()[0].tolist()
            best = max(legal, key=lambda action: values.get((seen, action), 0))
            path.append((seen, chance.choice(legal) if chance.random() < exploring else best))
            observation, reward, over, _, _ = env.step(path[-1][1])
        for pair in path:
            values[pair] = values.get(pair, 0) + 0.2 * (reward - values.get(pair, 0))
        return reward == 1

    at_random = sum(episode(seed, 1) for seed in range(200))
    for seed in range(200, 800):
        episode(seed, 0.2)
    assert sum(episode(seed, 0) for seed in range(800, 1000)) > 2 * at_random


def test_each_option_of_a_simulation_has_an_action():
    env = GameEnv("slack-water")
    for _ in wander(env, 400):
        # Two possessions alike share one action, and have one label.
        labels = {(option.action_type, option.label) for option in env.view.kind_view.options}
        assert len(open_actions(env) - {"end_week", "plan.clear", "plan.remove"}) >= len(labels)


def test_a_world_is_built_staffed_and_drawn():
    env = GameEnv("sunny-intervals")
    empty, _ = env.reset(seed=1)
    view = env.view.kind_view
    option = next(each for each in view.build_options if each.can_build and each.staff_requirements)
    role = option.staff_requirements[0].role_id
    observation, *_ = step(env, f"build:{option.definition_id}:south_east", f"hire:{role}")
    [lot] = [*env.view.kind_view.buildings[len(view.buildings) :], *env.view.kind_view.construction_sites]
    changed = (observation["map"] != empty["map"]).any(axis=0)
    assert changed[lot.y : lot.y + lot.height, lot.x : lot.x + lot.width].all()
    assert lot.x > view.map.width // 2
    assert lit(env, observation)["cash"] < lit(env, empty)["cash"]
    assert f"fire:{role}" in open_actions(env)


def test_rendering_gives_the_page_and_the_numbered_actions():
    env = GameEnv(harbour(), render_mode="ansi")
    env.reset(seed=1)
    assert env.render() == (
        "The quay. You have 0 coins.\n\nStats: Coins 0 of 99\nLocked: Sail (The fare is 4 coins.)\n\n"
        "   3. Work\n   2. Wander"
    )


def test_story_text_cannot_steer_the_terminal(capsys):
    GameEnv(story({"a": menu("A\x1b[2J", choice("go", "b")), "b": ending("B.", "b")}), render_mode="human").reset()
    assert capsys.readouterr().out.startswith("A\ufffd[2J")


def test_a_game_is_a_file_or_one_of_several(tmp_path):
    files = [write_json(tmp_path / f"{name}.json", harbour(id=name)) for name in ("east", "west")]
    assert GameEnv(files[0]).action_names == GameEnv(tmp_path, campaign_id="west").action_names
    with pytest.raises(ValueError, match="one of: east, west"):
        GameEnv(files)


def test_mistakes_are_named():
    with pytest.raises(FileNotFoundError, match='Did you mean "slack-water"'):
        GameEnv("slack-waters")
    env = GameEnv(harbour())
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(ValueError, match="from 0 to 3, not -1"):
        env.step(-1)


def test_without_the_extra_importing_says_what_to_install():
    program = "import sys; sys.modules['gymnasium'] = None; import fateline; import fateline.gym"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install "fateline[gym]"' in run.stderr.splitlines()[-1]
