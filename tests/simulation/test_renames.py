"""A simulation follows the renames that are declared, and is pinned by those that are not."""

import asyncio
import json
import random

import pytest

import fateline
from fateline.authoring import build
from fateline.core.epochs import FOREVER, moved
from fateline.storage import SqlStore
from tests.editions import (
    BOTH_WAYS,
    Hosted,
    edited,
    faults_of,
    play_alike,
    substituted,
    with_was,
)
from tests.simulation.town import (
    COLLECTIONS,
    EVERY_NAME,
    RENAMED,
    TOWN,
    UNLISTED,
    Life,
    sections,
    settled,
    slack_water,
)
from tests.support import SAMPLES

# Declared renames


@BOTH_WAYS
@pytest.mark.parametrize("name", [*(pytest.param(name, marks=pytest.mark.slow) for name in EVERY_NAME), "all"])
def test_a_renamed_game_is_the_game_of_the_renamed_source(way, name):
    names = EVERY_NAME if name == "all" else {name: f"{name}0"}
    source = with_was(TOWN, names, sections)
    assert way(settled(), source).stored == settled(source, names).stored


def test_a_rollback_undoes_renames_and_a_list_of_names_serves_every_earlier_epoch():
    first, before = settled(), settled().stored
    second = first.adopt(RENAMED)
    assert second.adopt(TOWN).stored == before
    third = substituted(edited(RENAMED, events__wallet0__was=["wallet", "x"]), {"wallet0": "purse", "x": "wallet0"})
    assert first.adopt(third).stored == second.adopt(third).stored == substituted(second.stored, {"wallet0": "purse"})
    assert second.adopt(third).adopt(RENAMED).stored == second.stored


def test_a_rename_applies_across_versions_and_after_a_migration():
    expected = settled().adopt(RENAMED).stored
    assert settled().load(RENAMED | {"version": "3.0.0"}).stored == expected
    migration = {"from": "1.0.0", "renamed": {"items": {"lamp": "torch"}}}
    source = edited(RENAMED, version="2.0.0", migration=migration, items__lamp0__was="torch")
    assert settled().adopt(source).stored == settled().load(source).stored == expected


def test_a_rollback_undoes_a_migration_that_swapped_names():
    life = Life(TOWN)
    swapped = substituted(TOWN, {"bedsit": "loft", "loft": "bedsit"})
    swapped |= {
        "version": "2.0.0",
        "migration": {"from": "1.0.0", "renamed": {"homes": {"bedsit": "loft", "loft": "bedsit"}}},
    }
    assert life.adopt(swapped).player["home"]["definitionId"] == "loft"
    assert life.adopt(swapped).adopt(TOWN).stored == life.stored


def test_a_profile_follows_renames():
    chains = [{"campaignId": "town", "chainId": name, "furthestStep": n} for name, n in (("saga", 2), ("saga0", 1))]
    life = Life(RENAMED, profile_data={"chains": chains})
    assert life.stored["world"]["chains"] == {"saga0": {"currentStep": 2, "active": False}}
    assert life.engine.campaign(life.state).rules.current_achievement_id("arrived") == "arrived0"
    carrying = Life(TOWN, profile_data={"chains": chains[:1]}).wait().adopt(RENAMED)
    assert carrying.stored["world"]["chains"]["saga0"]["currentStep"] == 2


@pytest.mark.parametrize(
    ("changes", "code", "message"),
    [
        (
            {"jobs__washer__was": "porter"},
            "duplicate_id",
            'the job "washer" was "porter", but that name is still in use',
        ),
        ({"jobs__washer__was": "x", "jobs__porter__was": ["y", "x"]}, "duplicate_id", 'both "washer" and "porter"'),
        ({"events__knock__choices__hide__was": "open_up"}, "duplicate_id", "still in use"),
        ({"flags__honest__was": "workedThisWeek"}, "duplicate_id", "still in use"),
        ({"flags__honset__was": "good"}, "dangling_reference", 'no flag "honset". Did you mean "honest"?'),
        ({"dropped__counters": "favours"}, "duplicate_id", '"favours" is said to be dropped, but is still in use.'),
        ({"dropped__jobs": "x", "jobs__washer__was": "x"}, "duplicate_id", "also to have been renamed"),
    ],
)
def test_a_declaration_that_could_mean_two_things_is_refused(changes, code, message):
    [(found, said)] = faults_of(edited(TOWN, **changes))
    assert found == code
    assert message in said


def test_progress_is_never_merged():
    source = edited(TOWN, goals={"both": {"when": "savings >= 2000", "was": ["settle", "nest_egg"]}})
    assert settled().pin(source).detail == 'the game has both the goal "settle" and "nest_egg", which are now one'


@BOTH_WAYS
def test_what_is_dropped_is_let_go(way):
    source = {key: TOWN[key] for key in ("id", "title", "description", "kind")} | {
        "goals": {"nest_egg": TOWN["goals"]["nest_egg"]}
    }
    kept = edited(TOWN)
    source["dropped"] = {
        key: list(entries) for key, entries in zip([*COLLECTIONS, *UNLISTED], sections(kept), strict=False)
    }
    source["dropped"]["goals"] = "settle"
    cash = settled().player["finances"]["cashCents"]
    life = way(settled(), source)
    assert [
        name
        for name in EVERY_NAME
        if f'"{name}"' in json.dumps(life.stored | {"actors": [life.player | {"effects": []}]})
    ] == ["nest_egg"]
    assert (life.player["home"]["definitionId"], life.player["home"]["weeklyCostCents"]) == ("home", 0)
    assert life.wait(9).player["finances"]["cashCents"] == cash


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_game_plays_on_after_random_renames_as_a_game_of_the_renamed_source_does(seed):
    dice, (source, ids) = random.Random(seed), slack_water()
    source = edited(source, lose_when=None)
    renamed = with_was(source, {name: f"{name}0" for name in dice.sample(ids, dice.randint(1, len(ids)))}, sections)
    old, twin = Hosted(source, str(seed)), Hosted(renamed, str(seed))
    play_alike([old, twin], [dice.random() for _ in range(dice.randint(20, 170))])
    games = [twin, old.adopt(renamed), old.load(renamed)]
    assert games[1].adopt(source).stored == old.stored
    for game in (twin, games[2]):
        game.state = moved(game.state, game.state.campaign_version)
    for _ in range(3):
        assert games[1].stored == games[2].stored == twin.stored
        play_alike(games, [dice.random() for _ in range(15)])


def test_the_sample_declarations_still_rename_the_sample_save():
    folder = SAMPLES / "renames-1"
    game = fateline.Game.load(folder / "simulation.json", (folder / "simulation-save.json").read_text(encoding="utf-8"))
    assert game.view.kind_view.housing.definition_id == "bedsit0"
    assert game.choose("end_week").passages[0].text.startswith("Week 4")


def test_a_stored_session_adopts_with_what_its_log_tells(tmp_path):
    source = edited(RENAMED, events__wallet0__choices__pocket0__do="cash += 60; flag.thief = true")
    source = edited(source, goals__nest_egg0__when="flag.thief")
    source = edited(source, goals__late={"when": "week >= 4"})
    archive = fateline.Archive(fateline.load_registry([build(TOWN)]))

    async def play(store):
        first = fateline.Sessions(fateline.Engine(archive), persistence=store, channel=archive)
        session = (await first.create_session("town")).session_id
        await first.submit_action(session, "end_week")
        answer = {"actionType": "respond_to_event", "targetId": "pending-wallet-1", "choiceId": "pocket"}
        await first.submit_action(session, "plan.add", answer)
        await first.submit_action(session, "end_week")
        archive.publish(fateline.load_registry([build(source)]))
        second = fateline.Sessions(fateline.Engine(archive), persistence=store, channel=archive)
        assert (await second.submit_action(session, "plan.clear")).updated
        return await second.submit_action(session, "end_week")

    with SqlStore(tmp_path / "games.db") as store:
        goals = asyncio.run(play(store)).scene.view.kind_view.goals
    assert {goal.definition_id: goal.status for goal in goals} == {
        "settle0": "completed",
        "nest_egg0": "completed",
        "late": "active",
    }


# Undeclared renames


@pytest.mark.parametrize(
    ("name", "section"),
    [
        ("wallet", "events"),
        ("settle", "goals"),
        ("baking", "skills"),
        ("saga", "chains"),
        ("crake", "rivals"),
        ("street", "reputations"),
    ],
)
def test_an_undeclared_rename_pins_and_the_advice_is_was(name, section):
    source = substituted(TOWN, {name: "other"})
    pinned = settled().pin(source)
    assert f"was: {name}" in pinned.advice
    assert f'"dropped: {{{section}: {name}}}"' in pinned.advice
    assert pinned.wait == FOREVER
    assert name in settled().refusal(source)


@BOTH_WAYS
def test_an_undeclared_rename_of_a_flag_or_a_counter_is_made_good(way):
    player = way(settled(), substituted(TOWN, {"honest": "good", "favours": "debts"})).player
    assert (player["flags"]["good"], player["counters"]["debts"]) == (True, 1)


def test_an_event_that_has_happened_does_not_come_back_under_a_name_that_was_freed():
    source = edited(TOWN, events__gift={"if": "week >= 1", "weight": 9999, "text": "A parcel.", "do": "cash += 100"})
    life = Life(source).wait()
    reused = edited(source, events__parcel=source["events"]["gift"], events__gift={"text": "Something else."})
    assert life.pin(reused).detail == 'the event "gift" seems to be called "parcel" now'


def test_a_goal_that_a_migration_lets_go_is_not_paid_again_under_another_name():
    source = substituted(TOWN, {"settle": "land"}) | {"version": "2.0.0", "migration": {"from": "1.0.0"}}
    assert settled().pin(source).detail == 'the goal "settle" seems to be called "land" now'


@BOTH_WAYS
def test_text_order_and_added_content_change_nothing_that_the_game_holds(way):
    source = {
        key: dict(reversed(value.items())) if key in ("events", "jobs", "goals") else value
        for key, value in TOWN.items()
    }
    source = edited(source, events__wallet__text="Fat.", events__fair={"do": "flag.fun = true"}, items__mug={})
    assert way(settled(), source).stored == settled().stored
