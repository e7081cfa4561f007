"""A world follows the renames that are declared, and is pinned by those that are not."""

import random

import pytest

import fateline
from tests.editions import (
    BOTH_WAYS,
    as_yaml,
    edited,
    faults_of,
    play_alike,
    substituted,
    with_was,
)
from tests.support import SAMPLES
from tests.world.park import PARK, Park, bundled, sections, under_way

# Declared renames


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_game_plays_on_after_random_renames_as_a_game_of_the_renamed_source_does(seed):
    dice, (source, ids) = random.Random(seed), bundled("fairground" if seed % 3 else "sunny-intervals")
    # A suffix keeps the order of the ids, by which ties are settled.
    renamed = with_was(source, {name: f"{name}0" for name in dice.sample(ids, dice.randint(1, len(ids)))}, sections)
    old, twin = Park(source, str(seed)), Park(renamed, str(seed))
    for _ in range(dice.randint(1, 8)):
        play_alike([old.tick(9), twin.tick(9)], [dice.random() for _ in range(4)])
    games = [twin, old.adopt(renamed), old.load(renamed)]
    assert games[1].adopt(source).held == old.held
    for _ in range(3):
        assert games[1].held == games[2].held == twin.held
        play_alike([game.tick(5) for game in games], [dice.random() for _ in range(4)])


@BOTH_WAYS
def test_everything_can_be_renamed_at_once(way):
    source, ids = bundled("fairground")
    renamed = with_was(source, {name: f"{name}0" for name in ids}, sections)
    park = way(Park(source).tick(40), renamed)
    assert park.tick(20).held == Park(renamed).tick(60).held
    assert park.engine.campaign(park.state).rules.current_achievement_id("busy") == "busy0"


@BOTH_WAYS
def test_a_rename_applies_across_versions_and_after_a_migration(way):
    renamed = with_was(PARK, {"kiosk": "cafe", "open_up": "begin"}, sections) | {"version": "2.0.0"}
    migration = {"from": "1.0.0", "renamed": {"buildings": {"kiosk": "booth"}}}
    migrating = edited(renamed, migration=migration, buildings__cafe__was="booth")
    assert way(under_way(), renamed).held == way(under_way(), migrating).held == under_way(renamed).held
    assert under_way().adopt(migrating).adopt(PARK).held == under_way().held


@BOTH_WAYS
def test_an_objective_that_a_migration_renames_keeps_what_it_has_counted(way):
    old = edited(PARK, objectives__points={"when": "progress.points >= 900"}, products__pop__do="progress.points += 1")
    migration = {"from": "1.0.0", "renamed": {"objectives": {"points": "score"}}}
    park = way(under_way(old), substituted(old, {"points": "score"}) | {"version": "2.0.0", "migration": migration})
    assert park.stored["objectives"]["score"]["value"] == under_way(old).count("servicesCompleted") > 0


def test_a_catalogue_declares_renames_for_the_worlds_that_share_it(tmp_path):
    renamed = with_was(edited(PARK, needs=None), {"kiosk": "cafe"}, sections)
    shared = {"buildings": renamed.pop("buildings"), "dropped": {"needs": "thirst"}}
    for name, data in (("_shared", shared), ("park", renamed | {"catalogue": "_shared.yaml"})):
        (tmp_path / f"{name}.yaml").write_text(as_yaml(data), encoding="utf-8")
    park = under_way().adopt(tmp_path / "park.yaml")
    assert (park.view.buildings[0].definition_id, park.view.guests[0].needs) == ("cafe", {})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"buildings__hut__was": "kiosk"}, 'the building "hut" was "kiosk", but that name is still in use'),
        ({"buildings__hut__was": "x", "buildings__kiosk__was": "x"}, 'say that they were "x"'),
        ({"dropped__needs": "thirst"}, '"thirst" is said to be dropped, but is still in use.'),
    ],
)
def test_a_declaration_that_could_mean_two_things_is_refused(changes, message):
    [(code, said)] = faults_of(edited(PARK, **changes))
    assert code == "duplicate_id"
    assert message in said


@BOTH_WAYS
def test_what_is_dropped_is_let_go(way):
    gone = {"buildings__kiosk": None, "products": None, "legend": None, "objectives__open_up": None, "days": None}
    dropped = {"buildings": "kiosk", "products": "pop", "objectives": "open_up"}
    park = way(under_way(), edited(PARK, map="E=====~\n......~\n......~", dropped=dropped, **gone)).tick(100)
    assert (park.view.buildings, [each.id for each in park.view.objectives]) == ((), ["rich"])


def test_progress_is_never_merged():
    merged = edited(PARK, objectives={"both": {"when": "false", "was": ["open_up", "rich"]}})
    assert under_way().pin(merged).detail == 'the game has both the objective "open_up" and "rich", which are now one'


def test_the_sample_declarations_still_rename_the_sample_save():
    folder = SAMPLES / "renames-1"
    game = fateline.Game.load(folder / "world.json", (folder / "world-save.json").read_text(encoding="utf-8"))
    view = game.view.kind_view
    assert (view.buildings[0].definition_id, view.objectives[0].id, view.guests[0].needs) == ("cafe", "begin", {})


# Undeclared renames


@pytest.mark.parametrize(("name", "section"), [("open_up", "objectives"), ("hut", "buildings"), ("thirst", "needs")])
def test_an_undeclared_rename_pins_and_the_advice_is_was(name, section):
    renamed = substituted(PARK, {name: "other"})
    advice = f'add "was: {name}" to what took its place, or "dropped: {{{section}: {name}}}"'
    assert under_way().pin(renamed).advice == advice
    assert under_way().refusal(renamed).endswith(f'"{name}" does not exist')


@pytest.mark.parametrize(
    "renamed",
    [
        substituted(PARK, {"open_up": "rich", "rich": "open_up"}),
        substituted(PARK, {"open_up": "begin"}) | {"version": "2.0.0", "migration": {"from": "1.0.0"}},
    ],
)
def test_an_objective_is_not_paid_again_under_another_name(renamed):
    assert under_way().pin(renamed).detail.startswith('the objective "open_up" seems to be called')
