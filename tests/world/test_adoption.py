"""After an edit that could leave it wrong, a world is right, or it is pinned."""

import json

import pytest

import fateline
from fateline.authoring import build, diff
from fateline.core.epochs import FOREVER, Pinned
from tests.commands import run_fateline
from tests.editions import (
    BOTH_WAYS,
    as_yaml,
    edited,
    load_with_spoilt_outlines,
    substituted,
    with_was,
)
from tests.support import SAMPLES
from tests.world.park import PARK, Park, bundled, sections, under_way
from tests.world.support import source

# What the old state did not hold


@BOTH_WAYS
@pytest.mark.parametrize(
    "changes",
    [
        {
            "buildings__ride": {},
            "locked": ["hut", "ride"],
            "objectives__open_up__do": "cash += 100; unlock(hut); unlock(ride)",
        },
        {"locked": ["hut", "tower"], "schedule": [*PARK["schedule"], {"tick": 9, "do": "unlock(tower)"}]},
        {"locked": ["hut", "tower"], "schedule": [*PARK["schedule"], {"tick": 29, "do": "unlock(tower)"}]},
        {"enacted": "sale"},
        {"enacted": "sale", "schedule": [*PARK["schedule"], {"tick": 9, "do": "repeal(sale)"}]},
        {
            "objectives__points": {"when": "progress.points >= 3"},
            "schedule": [
                *PARK["schedule"],
                {"tick": 9, "do": "progress.points += 2"},
                {"tick": 40, "do": "progress.points += 1"},
            ],
        },
    ],
)
def test_a_new_value_is_what_the_same_moves_would_have_made_it(way, changes):
    new = edited(PARK, **changes)
    assert way(under_way(), new).held == under_way(new).held


POINTS = {"objectives__points": {"when": "progress.points >= 900 or cash >= 9000"}}
SCORES = "progress.points += 2"


@pytest.mark.parametrize(
    "changes",
    [
        {"products__pop__do": SCORES},
        {"incidents__fog__after": SCORES},
        {"enacted": "sale", "policies__sale__do": SCORES},
        {"schedule": [*PARK["schedule"], {"tick": 3, "if": "guests", "do": SCORES}]},
    ],
)
def test_progress_that_the_past_may_have_made_pins_a_game_and_is_replayed_for_a_save(changes):
    old = edited(PARK, incidents__fog__lasts=3)
    park, new = under_way(old), edited(old, **POINTS, **changes)
    with pytest.raises(Pinned, match='no telling how much progress the objective "points" would have made'):
        park.adopt(new)
    assert park.load(new).held == park.load_bare(new).held == under_way(new).held
    assert under_way(new).stored["objectives"]["points"]["value"] > 0
    assert "no telling how much progress" in park.pin(edited(new, cash=700)).detail
    assert Park(old).adopt(new).tick(20).held == under_way(new).held


def test_what_a_past_incident_would_have_unlocked_pins_a_game_and_is_replayed_for_a_save():
    old = edited(PARK, incidents__fog__lasts=3)
    park, new = (
        under_way(old),
        edited(old, buildings__ride={}, locked=["hut", "ride"], incidents__fog__after="unlock(ride)"),
    )
    with pytest.raises(Pinned, match='no telling whether "ride" would be switched on'):
        park.adopt(new)
    assert park.load(new).held == under_way(new).held
    assert park.adopt(edited(old, incidents__fog__after="unlock(hut)")).held == park.held


def test_progress_that_a_demolished_building_may_have_made_pins():
    park = under_way().do("demolish", buildingId=under_way().view.buildings[0].id)
    new = edited(PARK, **POINTS, products__pop__do=SCORES, cash=700)
    assert "no telling how much progress" in park.pin(new).detail


@BOTH_WAYS
@pytest.mark.parametrize(
    "changes",
    [
        {"buildings__hut__sells": "tea", "products__tea": {"price": 1, "do": SCORES}},
        {"buildings__hut": {"sells": "pop", "do": SCORES}},
        {"incidents__fair": {"after": SCORES}},
        {"incidents__fog__do": SCORES},
        {"policies__sale__do": SCORES},
    ],
)
def test_progress_that_nothing_can_have_made_yet_starts_at_nought(way, changes):
    new = edited(PARK, **POINTS, **changes)
    assert way(under_way(), new).held == under_way(new).held


@BOTH_WAYS
def test_a_policy_does_not_stay_in_force_when_its_schedule_has_gone(way):
    old = PARK | {"schedule": [{"tick": 9, "do": "enact(sale)"}, {"tick": 50, "do": "repeal(sale)"}]}
    assert (under_way(old).stored["policies"], way(under_way(old), PARK | {"schedule": []}).stored["policies"]) == (
        ["sale"],
        [],
    )


@BOTH_WAYS
def test_what_the_player_has_unlocked_stays_unlocked(way):
    later = edited(PARK, objectives__open_up__do="cash += 100", objectives__rich__do="unlock(hut)")
    assert way(under_way(), later).build("hut", 3, 1).state.status == "active"


def test_a_switch_that_may_have_been_set_pins():
    new = PARK | {
        "locked": ["hut", "tower"],
        "schedule": [*PARK["schedule"], {"tick": 9, "if": "guests", "do": "unlock(tower)"}],
    }
    assert under_way().pin(new).detail == 'there is no telling whether "tower" would be switched on by now'


@BOTH_WAYS
def test_an_incident_and_a_site_take_no_longer_than_they_do_now(way):
    park = way(under_way().build("tower", 3, 1), edited(PARK, incidents__fog__lasts=3, buildings__tower__work=4))
    assert park.stored["sites"][0]["workRemaining"] == 4
    assert park.tick(3).stored["incidents"]["number"] == []
    assert "is being built" in under_way().build("tower", 3, 1).pin(edited(PARK, buildings__tower__work=0)).detail


@pytest.mark.parametrize(
    ("schedule", "why"),
    [
        ([{"tick": 25, "do": "cash += 60; start(fog)"}, PARK["schedule"][1]], "happen again"),
        ([PARK["schedule"][0], {"tick": 10, "do": "cash -= 7"}], "be skipped"),
    ],
)
def test_a_scheduled_change_is_neither_repeated_nor_skipped(schedule, why):
    park, new = under_way(), PARK | {"schedule": schedule}
    assert park.pin(new).detail == f"a scheduled change has been moved, and would {why}"
    assert park.tick(11).adopt(new).tick(20).held == under_way().tick(31).held


def test_two_grants_that_change_places_are_neither_repeated_nor_skipped():
    def grants(first, second):
        return PARK | {"schedule": [{"tick": 5, "do": f"cash += {first}"}, {"tick": 30, "do": f"cash += {second}"}]}

    park = under_way(grants(50, 10))
    assert park.pin(grants(10, 50)).detail.startswith("a scheduled change has been moved")
    assert park.adopt(grants(60, 20)).held == park.held


def test_a_longer_day_does_not_bring_back_what_was_scheduled():
    old = PARK | {"schedule": [{"day": 1, "do": "cash += 50"}]}
    assert under_way(old).pin(old | {"day": 40}).detail.endswith("would happen again")


def test_a_meter_is_not_cut_by_a_new_range():
    new = edited(PARK, needs__thirst={"range": "0..100"})
    assert under_way().pin(new).detail == 'some guests\' "thirst" is outside its new range'
    assert "outside its new range" in under_way().refusal(new)


# The map


@pytest.mark.parametrize(
    ("map", "why"),
    [
        ("E======\n.K.....\n.......", 'the building "jetty" at (5, 1) could not stand there'),
        ("E==~==~\n.K.~..~\n...~..~", 'the building "jetty" at (5, 1) could not be reached'),
    ],
)
def test_a_building_is_not_left_where_it_could_not_be(map, why):
    park = under_way().build("jetty", 5, 1)
    assert park.pin(PARK | {"map": map}).detail == why
    assert park.refusal(PARK | {"map": map}).endswith(why)


def test_a_map_that_has_shifted_pins():
    shifted = PARK | {"map": "E======~\n..K....~\n.......~"}
    assert under_way().pin(shifted).detail == 'the building "kiosk" at (1, 1) has been moved with the map'


@BOTH_WAYS
def test_a_door_that_the_player_walled_in_does_not_pin(way):
    old = PARK | {"map": "E.....~\n......~\n.K....~", "legend": {"K": {"building": "kiosk", "facing": "north"}}}
    park = under_way(old).build("hut", 1, 1)
    assert way(park, old | {"duration": "An hour"}).held == park.held


@BOTH_WAYS
def test_nobody_is_left_on_an_island(way):
    old = source("E....", staff={"hand": {}})
    park = Park(old | {"map": "....E"}).tick(2).do("hire_staff", definitionId="hand")
    view = way(park, old | {"map": "E..~."}).view
    assert (view.guests[0].x, view.staff[0].x) == (2, 2)


def test_a_building_that_is_drawn_in_is_put_up_once_where_there_is_room():
    new = PARK | {"map": "E=====~\n.K.K..~\n......~"}
    park = under_way().adopt(new).adopt(new | {"duration": "An hour"}).tick(5)
    assert [(each.definition_id, each.x) for each in park.view.buildings] == [("kiosk", 1), ("kiosk", 3)]
    assert [each.definition_id for each in under_way().build("hut", 3, 1).adopt(new).view.buildings] == ["kiosk", "hut"]


# The end of the game


@pytest.mark.parametrize(
    "changes",
    [
        {"objectives__more": {"when": "tick <= 10 and guests >= 1"}},
        {"objectives__more": {"when": "arrived < 1 and cash > 5000"}},
        {"objectives__more": {"when": "cash > 0", "for": 80}},
        {"objectives__more": {"when": "happening(fair)"}, "incidents__fair": {"lasts": 2},
         "schedule": [*PARK["schedule"], {"tick": 3, "do": "start(fair)"}]},
        {"objectives__more": {"when": "progress.more >= 1"},
         "schedule": [*PARK["schedule"], {"tick": 3, "if": "tick > 5", "do": "progress.more += 1"}]},
    ],
)  # fmt: skip
def test_a_game_that_could_no_longer_be_won_is_pinned(changes):
    new = edited(PARK, **changes)
    pinned = under_way().pin(new)
    assert (pinned.detail, pinned.wait) == ('the objective "more" could no longer be met', FOREVER)
    assert under_way().refusal(new).endswith(pinned.detail)
    assert Park(PARK).adopt(new).state.status == "active"


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        (
            {"failures__slow": {"when": "tick >= 15 and cash < 5000"}},
            'the game would be lost to "slow" at the next tick',
        ),
        ({"objectives__rich__when": "cash >= 1000"}, "the game would be won at the next tick"),
        ({"days": 2}, "the game is already past the new time limit"),
    ],
)
def test_an_update_does_not_end_the_game_at_the_next_move(changes, why):
    assert under_way().pin(edited(PARK, **changes)).detail == why
    assert under_way().refusal(edited(PARK, **changes)).endswith(why)


@BOTH_WAYS
def test_a_game_that_is_about_to_end_or_cannot_be_won_still_takes_edits(way):
    old = edited(PARK, objectives__rich__when="buildings.hut >= 1")
    renamed = with_was(old, {"hut": "shed"}, sections)
    assert way(under_way(old).build("hut", 3, 1), renamed).tick().state.status == "ended"
    old = edited(PARK, objectives__rich__when="tick < 5 and cash > 9000")
    assert way(under_way(old), old | {"duration": "An hour"}).held == under_way(old).held


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"failures__slow": {"when": "tick >= 15 and cash < 5000", "for": 2}}, 'lost to "slow" in 2 ticks'),
        ({"failures__slow": {"when": "cash < 5000", "for": 70}}, 'lost to "slow" in 70 ticks'),
        ({"objectives__rich": {"when": "cash >= 1000", "for": 3}}, "won in 3 ticks"),
    ],
)
def test_an_update_starts_no_countdown_to_the_end(changes, why):
    assert under_way().pin(edited(PARK, **changes)).detail == f"the game would be {why}, as things stand"


def test_a_save_with_no_outline_is_refused_for_a_new_failure_that_would_have_ended_it():
    new = edited(PARK, failures__slow={"when": "tick >= 15 and cash < 5000", "for": 2})
    assert under_way().refusal(new).endswith('lost to "slow" in 2 ticks, as things stand')


def test_a_countdown_may_go_on_or_be_put_off_but_not_brought_forward():
    old = edited(PARK, failures__slow={"when": "tick >= 15", "for": 30})
    for new in (with_was(old, {"slow": "late"}, sections), edited(old, failures__slow__for=40)):
        assert under_way(old).adopt(new).tick(20).state.status == "active"
    assert under_way(old).pin(edited(old, failures__slow__for=7)).detail.endswith("in 2 ticks, as things stand")
    assert under_way().adopt(edited(old, failures__slow__for=71)).tick(69).state.status == "active"


# Rewards that move

UNPAID = edited(PARK, objectives__open_up__do="unlock(hut)")
LATE = {"when": "tick >= 40", "do": "cash += 100"}
MOVED = 'a change to "cash" has moved across the player, and would '


@pytest.mark.parametrize(
    "ahead",
    [
        edited(UNPAID, objectives__late=LATE),
        edited(UNPAID, objectives__late=LATE | {"do": "cash += 130"}),
        edited(UNPAID, objectives__rich__do="cash += 100"),
        edited(UNPAID, schedule=[*PARK["schedule"], {"tick": 40, "do": "cash += 100"}]),
        edited(PARK, objectives__open_up__do="cash += 60; unlock(hut)", objectives__rich__do="cash += 40"),
    ],
)
def test_a_reward_that_moves_across_the_player_pins_the_game(ahead):
    pinned = under_way().pin(ahead)
    assert (pinned.detail, pinned.advice) == (MOVED + "be made twice", "leave the change where it was")
    back = PARK | ({"dropped": {"objectives": "late"}} if "late" in ahead["objectives"] else {})
    assert under_way(ahead).pin(back).detail == MOVED + "never be made"


def test_starting_cash_and_an_incident_can_move_too():
    old = PARK | {"cash": 1000}
    assert under_way(old).pin(edited(old, cash=900, objectives__late=LATE)).detail == MOVED + "be made twice"
    new = edited(PARK, objectives__rich__do="start(fog)", schedule=[{"tick": 5, "do": "cash += 50"}])
    assert under_way().pin(new).detail.startswith('a change to "fog" has moved')


@pytest.mark.parametrize(
    "new",
    [
        edited(PARK, objectives__open_up__do="cash += 300; unlock(hut)"),
        edited(PARK, objectives__late=LATE),
        edited(PARK, objectives__open_up__do="cash += 80; unlock(hut)", objectives__rich__do="cash += 70"),
        UNPAID,
        edited(UNPAID, schedule=[*PARK["schedule"], {"tick": 3, "do": "cash += 100"}]),
    ],
)
def test_a_reward_that_is_resized_added_removed_or_moved_on_one_side_is_taken(new):
    assert under_way().adopt(new).stored["finances"] == under_way().stored["finances"]


def test_a_game_that_has_yet_to_earn_a_moved_reward_gets_it_once():
    new = edited(UNPAID, objectives__late=LATE)
    assert Park(PARK).tick().adopt(new).tick(50).stored["finances"] == Park(new).tick(51).stored["finances"]


# A save's outline


def test_the_sample_save_knows_what_it_was_paid():
    text = (SAMPLES / "outlines-1" / "world-save-paid.json").read_text(encoding="utf-8")
    with pytest.raises(fateline.GameError, match="be made twice"):
        fateline.Game.load(build(edited(UNPAID, objectives__late=LATE)), text)


def test_the_sample_save_is_judged_by_its_outline():
    text = (SAMPLES / "outlines-1" / "world-save.json").read_text(encoding="utf-8")
    game = fateline.Game.load(build(PARK | {"map": "E=====~\n.K.K..~\n......~"}), text)
    assert [each.x for each in game.view.kind_view.buildings] == [1, 3]
    with pytest.raises(fateline.GameError, match="would happen again"):
        fateline.Game.load(build(PARK | {"schedule": [{"tick": 25, "do": "cash += 50"}]}), text)


def test_a_migration_is_judged_unless_the_save_has_no_outline():
    new = PARK | {"version": "2.0.0", "migration": {"from": "1.0.0"}, "schedule": [{"tick": 25, "do": "cash += 50"}]}
    assert under_way().pin(new).detail.endswith("would happen again")
    assert under_way().load_bare(new).state.status == "active"


@pytest.mark.slow
def test_an_outline_is_not_trusted():
    old = with_was(PARK, {"kiosk": "cafe"}, sections)
    new = edited(PARK, **POINTS, map="E======\n.K.K...\n.......", schedule=[{"tick": 2, "do": "start(fog)"}])
    assert load_with_spoilt_outlines(under_way(old), new) == {"active", "save_requires_migration"}


@pytest.mark.parametrize("name", ["fairground", "sunny-intervals"])
def test_an_outline_is_small(name):
    assert 0 < len(json.dumps(Park(bundled(name)[0]).tick(40).save["outline"], separators=(",", ":"))) < 3000


# Diff


def test_diff_shows_declared_renames_as_renames_and_nothing_else():
    old, ids = bundled("fairground")
    names = {name: f"{name[::-1]}_" for name in ids}
    new = with_was(old, names, sections)
    [game] = diff(*(fateline.load_registry([build(each)]) for each in (old, new)))["games"]
    [comparison] = game["comparisons"]
    changes = comparison["changes"]
    assert {(each["change"], each.get("was"), each["id"]) for each in changes} == {
        ("renamed", *each) for each in names.items()
    }
    assert {detail for each in changes for detail in each.get("details", ())} == {"text"}
    assert (comparison["undeclaredRenames"], comparison["sample"]["pinned"]) == ([], [])


def test_diff_advises_was(tmp_path):
    for name, data in (("old", PARK), ("new", substituted(PARK, {"kiosk": "cafe"}))):
        (tmp_path / f"{name}.yaml").write_text(as_yaml(data), encoding="utf-8")
    result = run_fateline("diff", tmp_path / "old.yaml", tmp_path / "new.yaml", "--check")
    assert result.returncode == 1
    assert 'building "cafe" looks like the old "kiosk". If it is, add "was: kiosk".' in result.stdout
