"""Programs and states that no compiler or game would write: each is refused by name, or plays safely."""

import copy
import json
import os
import pickle
import random

import pytest

import fateline
from fateline.authoring import build
from fateline.authoring.source import SourceMap
from fateline.authoring.translating.extraction import campaign_units
from fateline.core.canonical import walk_json
from fateline.gym import GameEnv
from tests.ink.generated import generated_story
from tests.ink.playing import pedlar, written

STORIES = int(os.environ.get("FUZZ_STORIES", "4"))
MUTANTS = 40
ODD = [
    *(None, True, -1, 0, 1, 2**53 - 1, 1.5, "", "~", "~~", "a.b.c", "choice/", "{x}", "{", "\0<>\n", [], {}, [[]]),
    *(["$", 1], ["heard", 1], ["ref", "temp", "x"], ["list"], ["empty"], ["float", "1e-320"], ["choices"], ["wait", 1]),
    *({"float": "nan"}, {"float": "-0.0"}, {"list": []}, {"ref": "x", "frame": 0}, {"cut": True}, {"pieces": []}),
]


def mutated(data, chance):
    """A copy with a few parts dropped, repeated, swapped or replaced, mostly by parts of the same shape."""
    data = copy.deepcopy(data)
    holders = [each for each in walk_json(data) if isinstance(each, dict | list) and each]
    for _ in range(chance.choice((1, 1, 2, 3))):
        if not (holder := chance.choice(holders)):
            continue
        key = chance.choice(list(holder)) if isinstance(holder, dict) else chance.randrange(len(holder))
        old, roll = holder[key], chance.random()
        if roll < 0.1:
            del holder[key]
        elif roll < 0.2 and isinstance(holder, list):
            holder.insert(chance.randrange(len(holder)), copy.deepcopy(old))
        elif roll < 0.3 and isinstance(holder, list):
            holder.insert(chance.randrange(len(holder)), holder.pop(key))
        elif roll < 0.45:
            holder[key] = copy.deepcopy(chance.choice(ODD))
        else:
            parts = [part for each in chance.choices(holders, k=30) for part in walk_json(each)]
            holder[key] = copy.deepcopy(chance.choice([each for each in parts if type(each) is type(old)] or [old]))
    return data


def states_from(engine, state, chance):
    """Plays on. Each state has to survive storage, and to go on from there as it does in memory."""
    for _ in range(8):
        yield (text := engine.serialize(state))
        stored, pickled = engine.deserialize(text), pickle.loads(pickle.dumps(state))
        assert engine.serialize(stored) == engine.serialize(pickled) == text
        scene = engine.scene(state)
        assert fateline.to_wire(scene) == fateline.to_wire(engine.scene(stored))
        assert len({each.id for each in scene.actions}) == len(scene.actions)
        if not scene.actions:
            return
        action = chance.choice(scene.actions).id
        result, again = (engine.submit_action(each, action) for each in (state, stored))
        assert fateline.to_wire(result) == fateline.to_wire(again)
        assert engine.serialize(result.state) == engine.serialize(again.state)
        state = result.state


def states_of(engine, document, chance):
    try:
        state = engine.create_game(document["campaign"]["id"], seed="s").state
    except fateline.GameError as error:
        assert error.code in ("story_fault", "settle_guard_tripped")  # noqa: PT017
        return []
    return list(states_from(engine, state, chance))


@pytest.fixture(params=range(STORIES))
def story(request, tmp_path):
    seed = request.param
    source = written(tmp_path, generated_story(seed, small=seed % 3 == 2)) if seed % 10 else pedlar(tmp_path)
    return build(source), random.Random(seed)


@pytest.mark.slow
def test_a_mutated_program_is_refused_or_plays(story):
    document, chance = story
    outcomes = set()
    for _ in range(MUTANTS):
        mutant = document | {"campaign": document["campaign"] | {"version": "1.0.0"}}
        mutant["campaign"]["content"] = mutated(document["campaign"]["content"], chance)
        try:
            engine = fateline.Engine(fateline.load_registry([mutant]))
        except fateline.ContentError as error:
            assert all(each.path.startswith(("campaign.", "strings.", "assertions")) for each in error.findings)  # noqa: PT017
            outcomes.add("refused")
        else:
            if states_of(engine, mutant, chance):
                assert GameEnv(mutant).reset(options={"game_seed": "s"})[0]["features"].max() <= 1
            assert campaign_units(*engine.content.campaigns(), SourceMap({}))
            outcomes.add("played")
    assert outcomes == {"refused", "played"}


@pytest.mark.slow
def test_a_forged_state_is_refused_or_plays(story):
    document, chance = story
    engine = fateline.Engine(fateline.load_registry([document]))
    states = [json.loads(text) for _ in range(3) for text in states_of(engine, document, chance)]
    for state in chance.choices(states, k=3 * MUTANTS) if states else ():
        try:
            forged = engine.deserialize(json.dumps(state | {"kindState": mutated(state["kindState"], chance)}))
        except fateline.GameError as error:
            assert error.code == "invalid_state"  # noqa: PT017
        else:
            list(states_from(engine, forged, chance))
