"""Generated stories, random edits, and games at every point of random play."""

import copy
import json
import random
from collections import Counter

import pytest

import fateline
from fateline.authoring import build
from fateline.authoring.diffing.comparison import compare
from fateline.core.engine import replay_log
from tests.support import engine_of


def a_choice(rng, source):
    variable, scene = rng.choice(list(source["variables"])), rng.choice(list(source["scenes"]))
    choice = {"text": "Go", "goto": rng.choice(list(source["scenes"])), "do": f"{variable} += {rng.randint(0, 2)}"}
    gate = rng.choice([None, None, f"{variable} < {rng.randint(1, 5)}", f"visited({scene}) < 2"])
    return choice | ({rng.choice(["if", "needs"]): gate} if gate else {})


def a_story(rng):
    source = {
        "id": "tale",
        "title": "Tale",
        "variables": {f"v{n}": {"start": 0, "min": 0, "max": 6} for n in range(3)},
        "scenes": {f"s{n}": {"text": f"Scene {n}."} for n in range(5)} | {"end": {"text": "End.", "ending": "win"}},
        "achievements": {"a0": {"name": "A", "when": "v0 > 1"}},
    }
    for scene in list(source["scenes"].values())[:-1]:
        scene["choices"] = {f"c{n}": a_choice(rng, source) for n in range(rng.randint(1, 3))}
    return source


def respelled(source, old, new):
    return json.loads(json.dumps(source).replace(old, new))


def an_edit(rng, source, serial):
    """The story after one edit. Its names are `s1`, `v2`, `a0`, and those that earlier edits gave."""
    source = copy.deepcopy(source)
    menus = [name for name, scene in source["scenes"].items() if "choices" in scene]
    scene, variable = rng.choice(menus), rng.choice(list(source["variables"]))
    choices = source["scenes"][scene]["choices"]
    match rng.randrange(10):
        case 0:
            source["scenes"][scene]["text"] += " More."
        case 1:
            source["scenes"][scene]["choices"] = {f"new{serial}": a_choice(rng, source)} | choices
        case 2:
            choices[rng.choice(list(choices))] = a_choice(rng, source)
        case 3:
            source["variables"][f"w{serial}"] = {"start": 1, "min": 0, "max": 6}
        case 4:
            source["variables"][variable]["max"] = rng.randint(1, 3)
        case 5:
            source["scenes"][scene] = {"text": "Closed.", "goto": "end"}
        case _:
            part = rng.choice(["scenes", "variables", "achievements"])
            old = rng.choice([name for name in source[part] if len(name) == 2] or ["none"])
            source = respelled(source, old, new := f"renamed{serial}")
            if new in source[part] and rng.random() < 0.6:
                source[part][new]["was"] = old
    return source


def positions(rng, engine):
    for game in range(3):
        state = engine.create_game("tale", str(game)).state
        for _ in range(8):
            if not (moves := engine.moves(state)):
                break
            yield state
            state = engine.submit_action(state, rng.choice(moves).action_id).state


def check(seed, seen):
    rng = random.Random(seed)
    edit = source = a_story(rng)
    for serial in range(rng.randint(1, 3)):
        edit = an_edit(rng, edit, serial)
    old, new = (fateline.load_registry([build(each)]) for each in (source, edit))
    version = new.latest("tale").version
    archive = fateline.Archive(old)
    engine, bare = fateline.Engine(archive), fateline.Engine(new)
    states = list(positions(rng, engine))
    archive.publish(new)
    forecast = {spot.id: spot.verdict for spot in compare(old, old.offers(), new)[0].comparisons[0].places or ()}
    for state in states if forecast else ():
        text = engine.serialize(state)
        before = json.loads(text)["kindState"]
        try:
            moved = engine.adopt(state, version)
        except fateline.GameError:
            verdict = "pinned"
            assert engine.submit_action(state, engine.moves(state)[0].action_id).ok
        else:
            verdict = "adopts"
            after = json.loads(engine.serialize(moved))["kindState"]
            assert Counter(before["variables"].values()) <= Counter(after["variables"].values())
            assert len(before["unlockedAchievements"]) == len(after["unlockedAchievements"])
            assert before["turn"] == after["turn"]
            assert engine.adopt(moved, version) is moved
            onward = engine.submit_action(moved, engine.moves(moved)[0].action_id)
            assert onward.ok
            assert engine.serialize([*replay_log(engine, onward.state)][-1].state) == engine.serialize(onward.state)

            # Where the old epoch is not at hand, the save is migrated, and migrating twice equals migrating once.
            once = bare.save(bare.load(engine.save(state)).state)
            assert bare.save(bare.load(once).state) == once
            assert json.loads(once)["state"]["kindState"] == after
        assert engine.serialize(state) == text
        assert forecast[before["currentNodeId"]] in (verdict, "depends")
        seen[verdict, forecast[before["currentNodeId"]]] += 1


@pytest.mark.slow
def test_every_game_adopts_and_can_go_on_or_is_pinned_and_unchanged_as_diff_foretold():
    seen = Counter()
    for seed in range(150):
        check(seed, seen)
    assert len(seen) == 4
    assert min(seen.values()) > 10


@pytest.mark.parametrize("seed", range(20))
def test_an_undeclared_rename_is_always_named(seed):
    rng = random.Random(seed)
    source = a_story(rng)
    names = {rng.choice(["s1", "s2", "s3"]): "room", rng.choice(["v0", "v1"]): "count", "a0": "prize"}
    edit = source
    for old, new in names.items():
        edit = respelled(edit, old, new)
    old, new = (engine_of(build(each)).content for each in (source, edit))
    (comparison,) = compare(old, old.offers(), new)[0].comparisons
    assert {each.old: each.new for each in comparison.undeclared_renames} == names
