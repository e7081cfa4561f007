"""What holds however a world is played, split up, saved or tampered with."""

import functools
import json
import pickle
import random
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fateline
from fateline.authoring import build
from tests.support import Recorder, engine_of
from tests.world.support import FAIRGROUND, Park, stored, wander

DOCUMENT = build(FAIRGROUND)
ENGINE = engine_of(DOCUMENT)
SEEDS, MOVES = 6, 70
EXTREMES = (0, 1, -1, 2, 7, 100, 8_000, 10**6, -(10**6), 10**9, -(10**9), 2**53 - 1, 1 - 2**53)


def played(seed, moves, engine=ENGINE):
    state = engine.create_game("fairground", seed=str(seed)).state
    for _, _, result in wander(engine, state, random.Random(seed), moves):
        state = result.state
    return state


@functools.cache
def history(seed):
    """A random game that several tests share: each state, from the first, with its text as it was then."""
    start = ENGINE.create_game("fairground", seed=str(seed)).state
    moves = wander(ENGINE, start, random.Random(seed), MOVES)
    return [(start, ENGINE.serialize(start)), *((each.state, ENGINE.serialize(each.state)) for _, _, each in moves)]


@functools.cache
def listening_engine():
    return engine_of(DOCUMENT, emitter=SimpleNamespace(emit=lambda event: None))


def copy_of_document():
    return json.loads(json.dumps(DOCUMENT))


def leaves(data, trail=()):
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(item, (*trail, key))
    yield trail, data


def put(data, trail, value):
    for step in trail[:-1]:
        data = data[step]
    data[trail[-1]] = value


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.integers(0, SEEDS - 1),
    st.integers(0, 39),
    st.lists(st.tuples(st.integers(1, 15), st.booleans(), st.booleans()), min_size=1, max_size=6),
)
def test_any_split_of_the_ticks_gives_the_same_state_saved_or_not_and_heard_or_not(seed, moves, batches):
    start = state = history(seed)[moves][0]
    for ticks, is_saved, is_heard in batches:
        engine = listening_engine() if is_heard else ENGINE
        state = engine.load(ENGINE.save(state)).state if is_saved else state
        state = engine.submit_action(state, "advance_ticks", {"ticks": ticks}).state
    whole = ENGINE.submit_action(start, "advance_ticks", {"ticks": sum(batch[0] for batch in batches)}).state
    assert stored(ENGINE, state) == stored(ENGINE, whole)
    assert ENGINE.view(state) == ENGINE.view(whole)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_state_reloads_and_no_move_changes_an_earlier_one(seed):
    for state, text in history(seed):
        assert ENGINE.serialize(ENGINE.deserialize(text)) == text
        assert ENGINE.serialize(state) == text
    assert ENGINE.serialize(pickle.loads(pickle.dumps(state))) == text


@pytest.mark.parametrize("seed", range(SEEDS))
def test_money_balances(seed):
    """Cash is the start plus revenue less expenses, but for one award; and revenue is what left the guests' pockets."""
    views = [(state, ENGINE.view(state).kind_view) for state, _ in history(seed)[:61]]
    for (before, earlier), (_, view) in pairwise(views):
        money, award = view.finances, 1000 * (view.objectives[0].state == "met")
        assert money.cash_cents == 300_000 + money.revenue_total_cents - money.expenses_total_cents + award
        later = ENGINE.view(ENGINE.submit_action(before, "advance_ticks", {"ticks": 1}).state).kind_view
        wallets = {guest.id: guest.cash_cents for guest in later.guests}
        paid = sum(guest.cash_cents - wallets[guest.id] for guest in earlier.guests if guest.id in wallets)
        earned = later.finances.revenue_total_cents - earlier.finances.revenue_total_cents
        assert paid == earned if all(guest.id in wallets for guest in earlier.guests) else paid <= earned
        assert min(wallets.values(), default=0) >= 0
    assert money.revenue_total_cents > 0


@pytest.mark.slow
def test_the_fairground_emits_every_event_but_those_of_a_dead_end():
    heard = Recorder()
    engine = engine_of(DOCUMENT, emitter=heard)
    missing = set(engine.content.latest("fairground").kind.events)
    missing -= {"guest.path.failed", "failure.progressed", "failure.triggered", "scenario.resolved"}
    for seed in range(8):
        if missing:
            played(seed, 90, engine)
            missing -= {event.name.removeprefix("kind.world-graph.") for event in heard}
    assert missing == set()


def with_ferries(document, chance):
    """The same map with one-way edges, some of them far-reaching."""
    plan = document["campaign"]["content"]["maps"][0]
    cells = [{"x": x, "y": y} for x in range(plan["width"]) for y in range(plan["height"])]
    pairs = [(a, b) for a in cells for b in cells if abs(a["x"] - b["x"]) + abs(a["y"] - b["y"]) == 1]
    pairs += [(chance.choice(cells), chance.choice(cells)) for _ in range(15)]
    edges = [
        {"from": a, "to": b, "edgeCost": chance.randint(1, 4), "allowed": chance.random() < 0.93} for a, b in pairs
    ]
    plan["topology"] = {"kind": "explicit", "edges": edges}


@pytest.mark.slow
def test_nothing_that_validates_raises():
    accepted = 0
    found = [each for each in leaves(DOCUMENT["campaign"]["content"]) if each[0] and "terrainOverrides" not in each[0]]
    numbers = [trail for trail, value in found if type(value) is int or value is None]
    for seed in range(120):
        chance, document = random.Random(seed), copy_of_document()
        content = document["campaign"]["content"]
        for trail in chance.sample(numbers, 3):
            put(content, trail, chance.choice(EXTREMES))
        if seed % 3 == 0:
            put(content, chance.choice([trail for trail, value in found if isinstance(value, list)]), [])
        if seed % 4 == 0 and content["maps"] and max(content["maps"][0]["width"], content["maps"][0]["height"]) < 20:
            with_ferries(document, chance)
        try:
            engine = engine_of(document)
        except fateline.ContentError:
            continue
        accepted += 1
        text = engine.serialize(played(seed, 30, engine))
        assert engine.serialize(engine.deserialize(text)) == text
    assert accepted >= 20


@pytest.mark.slow
def test_validation_never_raises():
    chance, trails = random.Random(1), [trail for trail, _ in leaves(DOCUMENT["campaign"]["content"]) if trail]
    refused = 0
    for _ in range(120):
        document = copy_of_document()
        put(
            document["campaign"]["content"],
            chance.choice(trails),
            chance.choice([None, "", "x", 1.5, True, [], {}, [[]]]),
        )
        try:
            fateline.load_registry([document])
        except fateline.ContentError:
            refused += 1
    assert refused > 80


@pytest.mark.slow
def test_a_tampered_state_is_refused_or_plays_on():
    outcomes = set()
    for seed in range(3):
        chance, text = random.Random(seed), history(seed)[60][1]
        found = [(trail, value) for trail, value in leaves(json.loads(text)["kindState"]) if trail]
        words = [value for _, value in found if isinstance(value, str)]
        by_field = {}
        for trail, value in found:
            by_field.setdefault(tuple(step for step in trail if isinstance(step, str)), []).append((trail, value))
        for places in by_field.values():
            data, (trail, value) = json.loads(text), chance.choice(places)
            others = [*EXTREMES, value + 1] if type(value) is int else [chance.choice(words), None, [], not value, 3]
            put(data["kindState"], trail, chance.choice(others))
            try:
                state = ENGINE.deserialize(json.dumps(data))
            except fateline.GameError as error:
                outcomes.add(error.code)
                continue
            outcomes.add("played")
            fateline.to_wire(ENGINE.scene(ENGINE.submit_action(state, "advance_ticks", {"ticks": 4}).state))
    assert outcomes == {"invalid_state", "played"}


def test_the_view_keeps_hidden_things_hidden():
    shown = json.dumps(fateline.to_wire(Park(DOCUMENT).tick(30).view))
    for secret in ("sweet", "stay", "placementRules", "expires", "Chance", "scheduled", "completion", "Utility"):
        assert secret not in shown.replace("stay_complete", "")


@pytest.mark.parametrize("seed", range(3))
def test_raising_every_score_alike_changes_no_choice(seed):
    """Scores this large are added in wider integers."""
    document = copy_of_document()
    for archetype in document["campaign"]["content"]["guestArchetypes"]:
        for point in archetype["priceResistance"]["points"]:
            point["output"] -= 900_000_000
    engine = engine_of(document)
    assert stored(ENGINE, history(seed)[60][0]) == stored(engine, played(seed, 60, engine))
