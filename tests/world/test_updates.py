"""Games under way take new content, or stay where they are with the reason."""

import copy
import json
import random

import pytest

import fateline
from fateline.authoring import build
from fateline.core.epochs import adopted
from tests.support import SAMPLES, engine_of
from tests.world.support import FAIRGROUND, Park, faults_of, source, stored, wander

OLD = source(
    "E====\n.K...\n.....",
    legend={"K": {"building": "kiosk"}},
    needs={"thirst": {"start": 500, "drift": 0}},
    products={"pop": {"price": 2}},
    buildings={"kiosk": {"sells": "pop", "time": 50, "stock": 9, "staff": {"clerk": 1}}},
    staff={"clerk": {}},
)
BOOTH = {
    "legend": {"K": {"building": "booth"}},
    "products": {"soda": {"price": 2}},
    "buildings": {"booth": {"sells": "soda", "time": 50, "stock": 9, "staff": {"teller": 1}}},
    "staff": {"teller": {}},
}


def under_way():
    park = Park(build(OLD))
    park.hire("clerk", buildingId="building:0")
    return park.tick(5)


def moved(park, new):
    """The park on the new source. Raises `GameError`."""
    later = Park(build(new))
    later.state = adopted(park.state, park.engine.campaign(park.state), later.engine.campaign(later.state))
    return later


def test_new_things_are_taken_up_and_old_ones_are_brought_within_bounds():
    new = OLD | {
        "map": "E~===\n=K...\n=====",
        "needs": OLD["needs"] | {"fun": {"start": "100..300"}},
        "products": {"pop": {"price": 9}, "tea": {"price": 1}},
        "buildings": {"kiosk": OLD["buildings"]["kiosk"] | {"sells": ["pop", "tea"], "stock": 4}, "hut": {}},
        "objectives": OLD["objectives"] | {"rich": {"when": "cash > 9000"}},
    }
    park = moved(under_way(), new)
    [kiosk] = park.view.buildings
    assert (kiosk.prices_cents, kiosk.inventory) == ({"pop": 450, "tea": 100}, {"pop": 4, "tea": 4})
    assert (park.guest.needs, park.guest.x, park.guest.y) == ({"fun": 200, "thirst": 500}, 0, 0)
    assert [each.id for each in park.view.objectives] == ["never", "rich"]
    assert park.build("hut", 3, 1) is None
    assert park.tick(20).view.tick == 25


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (BOOTH, 'the building "kiosk" does not exist'),
        ({"needs": {}}, 'the need "thirst" does not exist'),
        ({"objectives": {"other": {"when": "false"}}}, 'the objective "never" does not exist'),
        ({"map": "E====\n.~..K"}, 'the building "kiosk" does not fit at (1, 1)'),
        ({"day": 2, "days": 2}, "the game is already past the new time limit"),
    ],
)
def test_a_game_stays_pinned_when_the_update_would_strand_it(change, why):
    with pytest.raises(fateline.GameError) as refusal:
        moved(under_way(), OLD | change)
    assert (refusal.value.code, refusal.value.detail) == ("content_incompatible", why)


def test_a_migration_renames_without_disturbing_play():
    renamed = {"buildings": {"kiosk": "booth"}, "products": {"pop": "soda"}, "staff": {"clerk": "teller"}}
    new = OLD | BOOTH | {"version": "2.0.0", "migration": {"from": "1.0.0", "renamed": renamed}}
    before = under_way()
    after = moved(before, new)
    loaded = engine_of(build(new)).load(before.engine.save(before.state)).state
    expected = json.dumps(before.tick(60).stored | {"revision": 0})
    for old, name in (("kiosk", "booth"), ("pop", "soda"), ("clerk", "teller")):
        expected = expected.replace(f'"{old}"', f'"{name}"')
    assert after.tick(60).stored | {"revision": 0} == json.loads(expected)
    after.state = loaded
    assert after.tick(60).stored | {"revision": 0} == json.loads(expected)


def test_what_a_migration_removes_goes_or_turns_into_its_default():
    removed = {"buildings": "kiosk", "products": "pop", "staff": "clerk"}
    steps = {"from": "1.0.0", "removed": removed, "instead": {"staff": "teller"}}
    park = moved(under_way(), OLD | BOOTH | {"version": "2.0.0", "migration": steps})
    [member] = park.view.staff
    assert (park.view.buildings, member.role_id, member.building_id, member.task) == ((), "teller", None, None)
    assert park.tick().guest.intent.kind == "wait"


def test_a_require_step_fails_on_what_is_left_over_and_bad_steps_are_refused():
    before, document = under_way(), build(OLD | {"version": "2.0.0", "needs": {}})
    document["campaign"]["migration"] = {"fromVersion": "1.0.0", "steps": [{"op": "require", "domain": "need"}]}
    with pytest.raises(fateline.GameError, match="thirst"):
        engine_of(document).load(before.engine.save(before.state))
    document["campaign"]["migration"]["steps"] = [{"op": "default", "domain": "building", "id": "nope"}]
    assert faults_of(document) == [("unknown_reference", "migration.steps[0].id")]
    document["campaign"]["migration"]["steps"] = [{"op": "require", "domain": "weather"}]
    assert faults_of(document) == [("invalid_migration", "migration.steps[0].domain")]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_busy_game_plays_on_after_anything_in_it_is_removed(seed):
    chance, document = random.Random(seed), build(FAIRGROUND)
    engine = engine_of(document)
    *_, (_, _, result) = wander(engine, engine.create_game("fairground", seed="s").state, chance, 50)
    content, new = document["campaign"]["content"], copy.deepcopy(document)
    lists = {"building": "buildings", "product": "products", "guest_archetype": "guestArchetypes", "need": "needs"}
    lists |= {"staff_role": "staffRoles", "incident": "incidents", "objective": "objectives", "policy": "policies"}
    steps = [{"op": "remove", "domain": key, "ids": [chance.choice(content[lists[key]])["id"]]} for key in lists]
    steps.append({"op": "remap", "domain": "zone", "map": {"west": "shore"}})
    new["campaign"] |= {"version": "2", "migration": {"fromVersion": "1.0.0", "steps": chance.sample(steps, 5)}}
    later = engine_of(new)
    *_, (_, _, last) = wander(later, later.load(engine.save(result.state)).state, chance, 20)
    assert stored(later, last.state)["tick"] > stored(engine, result.state)["tick"]


def test_the_sample_save_still_opens_and_plays():
    engine = engine_of(SAMPLES / "world-format-2.json")
    state = engine.load((SAMPLES / "world-save-1.json").read_text(encoding="utf-8")).state
    view = engine.view(engine.submit_action(state, "advance_ticks", {"ticks": 20}).state).kind_view
    assert (view.tick, view.finances.cash_cents, len(view.guests)) == (115, 300360, 25)
