"""After an edit that could leave it wrong, a simulation is right, or it is pinned."""

import asyncio
import json
import re

import pytest

import fateline
from fateline.authoring import build, diff
from fateline.core.epochs import FOREVER
from fateline.storage import MemoryStore, ProfileRecord
from tests.commands import run_fateline
from tests.editions import (
    BOTH_WAYS,
    Hosted,
    as_yaml,
    edited,
    load_with_spoilt_outlines,
    play_alike,
    substituted,
    with_was,
)
from tests.simulation.town import (
    EVERY_NAME,
    RENAMED,
    TOWN,
    Life,
    sections,
    settled,
    slack_water,
)
from tests.support import SAMPLES, engine_of

# What the old state did not hold

DO = "events__wallet__choices__give_back__do"


def also(statements):
    return f"{TOWN['events']['wallet']['choices']['give_back']['do']}; {statements}"


@BOTH_WAYS
@pytest.mark.parametrize(
    "changes",
    [
        {DO: also("flag.key = true"), "goals__door": {"when": "flag.key and week >= 9"}},
        {"events__wallet__choices__pocket__do": "flag.key = true"},
        {DO: also("counter.tally += 2"), "projects__shelf__do": "counter.tally += 3"},
        {"courses__bread__do": "skill.baking += 5; skill.icing += 30", "skills__icing": {"decay": 2}},
        {"start__skills__icing": 40, "skills__icing": {"decay": 2}},
        {"goals__settle__do": "cash += 100; happiness += 5; reputation.bank += 4"},
        {DO: also("affinity.cy += 9"), "characters__cy": {}},
        {DO: also("unlock(pies)"), "courses__pies": {}},
        {"start__traits": ["wry", "shy"], "traits__shy": {}},
        {"start__credentials": "degree"},
        {"jobs__washer__tier": "skilled", "jobs__porter__positions": None, "characters__bo__role": "mayor"},
        {"items__lamp__effects": "wisdom += 3"},
    ],
)
def test_a_new_value_is_what_the_same_choices_would_have_made_it(way, changes):
    source = edited(TOWN, **changes)
    adopted, twin = way(settled(), source).stored, settled(source).stored
    for state in (adopted, twin):
        state["world"].pop("openings", None)
        for actor in state["actors"]:
            actor["counters"] = actor["counters"].get("tally")
            actor["credentials"] = sorted(each["id"] for each in actor.get("credentials", ()))
            actor["relationships"] = sorted(actor.get("relationships", ()), key=str)
    assert adopted == twin


def test_a_new_item_is_given_once_and_a_sold_one_is_not_given_back():
    source = edited(
        TOWN, start__items=["lamp", "mug"], items={"lamp": {}, "mug": {}, "key": {}}, **{DO: also("give(key)")}
    )
    life = settled().adopt(source).adopt(source | {"duration": "An hour"})
    assert [each["definitionId"] for each in life.player["inventory"]] == ["lamp", "mug", "key"]
    sold = Life(TOWN).plan("sell_item", "item-0").wait()
    assert "inventory" not in sold.adopt(substituted(TOWN, {"lamp": "torch"})).player
    assert "inventory" not in sold.load(TOWN | {"duration": "An hour"}).player


@BOTH_WAYS
def test_a_course_that_was_passed_confers_what_it_does_now(way):
    life = way(settled(), edited(TOWN, courses__bread__credential="diploma"))
    assert "diploma" in [each["level"] for each in life.player["credentials"]]


@BOTH_WAYS
def test_an_opening_shows_the_positions_that_the_job_has_now(way):
    life = way(Life(TOWN).plan("search_for_work").wait(), edited(TOWN, jobs__porter__positions=1))
    assert [each.get("positionsAvailable") for each in life.stored["world"]["openings"]] == [None, 1]


STORM = edited(
    TOWN,
    goals__nest_egg__when="savings >= 2000",
    events={
        "storm": {"again_after": 1, "if": "week <= 3", "do": "cash += 1"},
    },
    chains=None,
)
COUNTED = edited(
    STORM, events__storm__do="cash += 1; counter.storms += 1", goals__nest_egg__when="counter.storms >= 3 and week > 9"
)


@BOTH_WAYS
def test_what_the_state_cannot_tell_is_taken_from_a_replay_that_agrees(way):
    assert way(Life(STORM).wait(5), COUNTED).player["counters"]["storms"] == 3


def test_what_nothing_can_tell_pins():
    source = edited(COUNTED, events__fog={"weight": 9999})
    assert (
        Life(STORM).wait(5).pin(source).detail
        == 'there is no telling what the event "storm" would have done to the counter "storms"'
    )
    assert Life(STORM).wait(5).refusal(source).endswith('the goal "nest_egg" could no longer be met')


# The same point of a chain


def test_an_event_that_is_put_into_a_chain_ahead_of_the_game_is_not_skipped():
    inserted = {"weight": 0, "chain": "saga", "do": "later(thanks, 1); flag.met = true"}
    source = edited(
        TOWN, events__visit=inserted, **{DO: also("cash += 0").replace("later(thanks, 6)", "later(visit, 3)")}
    )
    life, twin = settled().adopt(source).wait(6), settled(source).wait(6)
    assert life.stored["world"]["eventCooldowns"] == twin.stored["world"]["eventCooldowns"]
    assert life.player["finances"] == twin.player["finances"]
    late = settled().wait(6)
    assert late.adopt(source).wait(5).stored["world"]["eventCooldowns"] == late.stored["world"]["eventCooldowns"]


def letters(*names):
    events = {
        name: {"text": f"Letter {name}.", "chain": "post", "if": f"step.post == {n}", "step": n + 1, "do": "advance()"}
        for n, name in enumerate(names)
    }
    return edited(TOWN, events=events, chains={"post": {}}, goals={"read": {"when": f"step.post >= {len(names)}"}})


def unnumbered(*names):
    return edited(letters(*names), **{f"events__{name}__step": None for name in names})


@BOTH_WAYS
@pytest.mark.parametrize("chain", [letters, unnumbered])
def test_a_renumbered_step_follows_its_event(way, chain):
    life = way(Life(chain("a", "b", "c", "d")).wait(2), chain("new", "a", "b", "c", "d")).wait(2)
    assert life.state.status == "ended"
    assert life.stored["world"]["eventCooldowns"] == {"a": 1, "b": 2, "c": 3, "d": 4}


def test_steps_that_are_only_counted_pin_a_game_that_is_past_the_change():
    def counted(*names):
        ranges = {f"events__{name}__if": f"step.post >= {n} and step.post <= {n}" for n, name in enumerate(names)}
        return edited(unnumbered(*names), **ranges)

    life = Life(counted("a", "b", "c")).wait(2)
    assert 'the event "new" changes the steps of the chain "post"' in life.pin(counted("new", "a", "b", "c")).detail
    assert life.adopt(counted("a", "b", "new", "c")).wait(2).state.status == "ended"


def carried(source, **changes):
    return edited(source, chains__post__carries_over=True, goals={"rich": {"when": "savings >= 2000"}}, **changes)


def letters_read(*games, store=None):
    """The events that one profile meets in a game of each source, which is played for that many weeks."""
    store = store or MemoryStore()

    async def play(source, weeks):
        sessions = fateline.Sessions(engine_of(build(source)), profiles=store)
        session = (await sessions.create_session("town", profile_id="ada")).session_id
        moves = [await sessions.submit_action(session, "end_week") for _ in range(weeks)]
        said = " ".join(passage.text for move in moves for passage in move.passages)
        return "".join(re.findall(r"Letter (\w)", said))

    return [asyncio.run(play(*game)) for game in games]


@pytest.mark.parametrize("chain", [letters, unnumbered])
@pytest.mark.parametrize(
    ("names", "changes", "rest"),
    [
        ("abcd", {"duration": "An hour"}, "cd"),
        ("xyabcd", {}, "cd"),
        ("abxcd", {}, "xcd"),
        ("bcd", {}, "cd"),
        ("acd", {}, "cd"),
        ("xazcd", {}, "cd"),
        ("xazycd", {"events__z__was": "b"}, "ycd"),
        (
            "xbacd",
            {"version": "2.0.0", "migration": {"from": "1.0.0", "renamed": {"events": {"a": "b", "b": "a"}}}},
            "cd",
        ),
    ],
)
def test_a_later_game_goes_on_after_the_event_that_the_profile_reached(chain, names, changes, rest):
    assert letters_read((carried(chain(*"abcd")), 2), (carried(chain(*names), **changes), 4)) == ["ab", rest]


def test_a_profile_keeps_its_place_among_games_of_several_epochs():
    long, short = carried(letters(*"xyzabc")), carried(letters(*"abcde"))
    games = (long, 4), (short, 1), (long, 1), (short, 1), (long, 1), (short, 2)
    assert letters_read(*games) == ["xyza", "b", "c", "d", "", "e"]


def test_the_sample_profiles_go_on_where_they_were():
    folder = SAMPLES / "outlines-1"
    for name, source in (("profile-bare.json", letters(*"abcd")), ("profile.json", letters(*"xabcd"))):
        store = MemoryStore()
        asyncio.run(store.put_profile(ProfileRecord("ada", 0, (folder / name).read_text(encoding="utf-8"))))
        assert letters_read((carried(source), 1), (carried(letters(*"xyabcd")), 2), store=store) == ["c", "d"]


# The end of the game


@pytest.mark.parametrize(
    "changes",
    [
        {"events__omen": {"if": "week == 2", "do": "flag.key = true"}, "goals__nest_egg__when": "flag.key"},
        {"events__omen": {"if": "week == 2", "do": "counter.n += 1"}, "events__sign": {"do": "counter.n += 1"},
         "goals__more": {"when": "counter.n >= 2"}},
        {"events__omen": {"if": "week == 2", "do": "unlock(pies)"}, "courses__pies": {},
         "jobs__cook": {"pay": 1, "needs": "passed(pies)"}, "goals__more": {"when": "job == cook"}},
        {"events__omen": {"weight": 0}, "events__wallet__choices__pocket__do": "later(omen, 1)",
         "goals__more": {"when": "happened(omen)"}},
        {"goals__more": {"when": "week <= 3 and cash >= 0"}},
        {"goals__more": {"when": "not started(shelf)"}},
        {"goals__more": {"when": "cash >= 0", "weeks": 18}},
    ],
)  # fmt: skip
def test_a_game_that_could_no_longer_be_won_is_pinned(changes):
    source = edited(TOWN, **changes)
    pinned = settled().pin(source)
    assert (pinned.detail.endswith("could no longer be met"), pinned.wait) == (True, FOREVER)
    assert Life(TOWN).adopt(source).state.status == "active"
    if "omen" in source["events"] and source["events"]["omen"].get("if"):
        assert settled().refusal(source).endswith("could no longer be met")


@BOTH_WAYS
def test_a_game_that_the_player_has_lost_the_chance_of_winning_still_takes_edits(way):
    source = edited(TOWN, goals__nest_egg__when="flag.honest")
    life = Life(source).wait().answer("pocket").wait()
    renamed = with_was(edited(source, events__fog={"weight": 9999}), {"wallet": "purse"}, sections)
    assert "purse" in way(life, renamed).stored["world"]["eventCooldowns"]


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"weeks": 3}, "the game has reached the new week limit"),
        ({"lose_when": "week >= 3 and savings < 100"}, 'the goal "nest_egg" would fail at the end of this week'),
        ({"goals__nest_egg__when": "cash >= 100"}, "the game would be won at the end of this week"),
        ({"goals__nest_egg": None, "dropped__goals": "nest_egg"}, "the game would be won at the end of this week"),
    ],
)
def test_an_update_does_not_end_the_game_at_the_next_move(changes, why):
    assert settled().pin(edited(TOWN, **changes)).detail == why
    assert settled().refusal(edited(TOWN, **changes)).endswith(why)


@BOTH_WAYS
def test_a_game_in_its_last_week_takes_a_text_edit(way):
    source = edited(TOWN, weeks=4, goals__nest_egg__when="week >= 4")
    assert way(settled(source), source | {"duration": "An hour"}).wait().state.status == "ended"
    assert settled().pin(edited(TOWN, weeks=4)).detail == "the game has reached the new week limit"


def test_an_update_starts_no_countdown_to_a_win_and_shortens_none():
    held = edited(TOWN, goals__nest_egg={"when": "week >= 4", "weeks": 3})
    assert settled().pin(held).detail == "the game would be won in 3 weeks, as things stand"
    assert settled(held).pin(edited(held, goals__nest_egg__weeks=2)).detail.endswith("in 2 weeks, as things stand")
    assert settled(held).adopt(edited(held, goals__nest_egg__weeks=4)).wait(3).state.status == "active"


# Rewards that move

PAID = edited(TOWN, **{DO: also("cash += 500")})
GIFT = {"if": "week >= 7", "do": "cash += 500"}
MOVED = 'a change to "cash" has moved across the player, and would '


@pytest.mark.parametrize(
    "changes",
    [
        {DO: also("later(gift, 5)"), "events__gift": {"weight": 0, "do": "cash += 500"}},
        {"events__gift": GIFT | {"if": "happened(wallet)"}},
        {"events__gift": GIFT | {"do": "cash += 450"}},
        {"events__thanks__do": "advance(); cash += 507"},
        {DO: also("cash += 300"), "events__gift": GIFT | {"do": "cash += 200"}},
        {"goals__nest_egg__do": "cash += 500"},
        {"courses__cakes__do": "cash += 500"},
        {"offers__supper__do": "cash += 500"},
    ],
)
def test_a_reward_that_moves_across_the_player_pins_the_game(changes):
    ahead = edited(TOWN, **changes)
    pinned = settled(PAID).pin(ahead)
    assert (pinned.detail, pinned.advice) == (MOVED + "be made twice", "leave the change where it was")
    back = PAID | ({"dropped": {"events": "gift"}} if "gift" in ahead["events"] else {})
    if "happened" not in str(changes):
        assert settled(ahead).pin(back).detail == MOVED + "never be made"


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ("cash -= 20", "cash"),
        ("give(lamp)", "lamp"),
        ("counter.debts += 2", "debts"),
        ("wisdom += 2", "wisdom"),
        ("stress += 3", "stress"),
        ("affinity.bo += 4", "bo"),
    ],
)
def test_any_change_can_move(change, name):
    pinned = settled(edited(TOWN, **{DO: also(change)})).pin(edited(TOWN, events__gift=GIFT | {"do": change}))
    assert pinned.detail == f'a change to "{name}" has moved across the player, and would be made twice'


def test_a_reward_is_followed_through_renames_from_the_start_and_into_a_week_that_is_past():
    new = with_was(edited(TOWN, events__gift=GIFT), {"wallet": "purse", "give_back": "hand_in"}, sections)
    assert settled(PAID).pin(new).detail == MOVED + "be made twice"
    assert settled().pin(edited(TOWN, start__cash=0, events__gift=GIFT)).detail == MOVED + "be made twice"
    old = edited(TOWN, events__gift=GIFT)
    assert settled(old).pin(edited(old, events__gift__if="week == 2")).detail == MOVED + "never be made"
    assert settled(old).adopt(edited(old, events__gift__if="false")).state.status == "active"


@pytest.mark.parametrize(
    "changes",
    [
        {DO: also("cash += 800")},
        {DO: also("cash += 500"), "events__gift": GIFT},
        {DO: also("cash += 400"), "events__gift": GIFT | {"do": "cash += 250"}},
        {DO: also("cash += 500"), "events__wallet__choices__pocket__do": None, "events__gift": GIFT},
        {"projects__shelf__do": "cash += 500"},
        {},
    ],
)
def test_a_reward_that_is_resized_added_removed_or_moved_on_one_side_is_taken(changes):
    assert settled(PAID).adopt(edited(TOWN, **changes)).player["finances"] == settled(PAID).player["finances"]


GATED = edited(
    TOWN,
    events__gift=GIFT | {"if": "week >= 6 and flag.owed"},
    events__wallet__choices__pocket__do="flag.owed = true; counter.debts += 1",
)


@pytest.mark.parametrize("start", ["cash += 1", "flag.owed = false"])
@pytest.mark.parametrize("where", [DO, "projects__shelf__do"])
def test_a_value_that_a_past_deed_now_sets_too_is_set_and_opens_its_gate(where, start):
    old, added = edited(GATED, courses__bread__do=start), "flag.owed = true; counter.debts += 2"
    new = edited(old, **{where: also(added) if where == DO else added})
    adopted, twin = settled(old).adopt(new).wait(5), settled(new).wait(5)
    assert "gift" in adopted.stored["world"]["eventCooldowns"]
    assert (adopted.player["finances"], adopted.player["counters"]["debts"]) == (twin.player["finances"], 2)


def test_a_flag_that_only_a_choice_not_made_now_sets_stays_unset():
    new = edited(GATED, events__wallet__choices__ignore={"text": "Walk on.", "do": "flag.owed = true"})
    assert "owed" not in settled(GATED).adopt(new).player["flags"]


# A save's outline


def test_the_sample_save_knows_what_it_was_paid():
    text = (SAMPLES / "outlines-1" / "simulation-save-paid.json").read_text(encoding="utf-8")
    with pytest.raises(fateline.GameError, match="be made twice"):
        fateline.Game.load(build(edited(TOWN, events__gift=GIFT)), text)


def test_the_sample_save_is_judged_by_its_outline():
    text = (SAMPLES / "outlines-1" / "simulation-save.json").read_text(encoding="utf-8")
    game = fateline.Game.load(build(edited(TOWN, start__items=["lamp", "mug"], items__mug={})), text)
    assert [each.definition_id for each in game.view.kind_view.inventory] == ["lamp", "mug"]
    with pytest.raises(fateline.GameError, match="reached the new week limit"):
        fateline.Game.load(build(edited(TOWN, weeks=4)), text)


def test_a_migration_is_judged_unless_the_save_has_no_outline():
    source = edited(TOWN, version="2.0.0", migration={"from": "1.0.0"}, goals__nest_egg__when="cash >= 100")
    assert settled().pin(source).detail == "the game would be won at the end of this week"
    assert settled().load_bare(source).state.status == "active"


@pytest.mark.slow
def test_an_outline_is_not_trusted():
    game = settled(RENAMED, EVERY_NAME)
    source = edited(TOWN, events__thanks__step=5, events__wallet__step=2)
    assert load_with_spoilt_outlines(game, source) == {"active", "save_requires_migration"}


@pytest.mark.slow
def test_an_outline_is_small():
    game = Hosted(edited(slack_water()[0], lose_when=None))
    play_alike([game], range(150))
    assert 0 < len(json.dumps(game.save["outline"], separators=(",", ":"))) < 6000


# Diff


def test_diff_shows_declared_renames_as_renames_and_nothing_else():
    [game] = diff(*(fateline.load_registry([build(each)]) for each in (TOWN, RENAMED)))["games"]
    [comparison] = game["comparisons"]
    inner = {"give_back": "choice", "pocket": "choice", "open_up": "choice", "hide": "choice", "late": "dismissal"}
    changes = [each for each in comparison["changes"] if each["noun"] != "text"]
    assert {(each["change"], each.get("was"), each["id"]) for each in changes} == {
        ("renamed", old, new) for old, new in EVERY_NAME.items() if old not in inner
    }
    details = {detail for each in changes for detail in each.get("details", ())} - {
        "name",
        "title",
        "label",
        "display name",
    }
    assert details == {f'{noun} "{old}0" was "{old}"' for old, noun in inner.items()}
    assert (comparison["undeclaredRenames"], comparison["sample"]["pinned"]) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize("choice", ["open_up", "hide"])
def test_diff_finds_a_reward_that_has_moved_from_a_choice_that_random_moves_do_not_reach(tmp_path, choice):
    late = edited(TOWN, events__knock__if="week == 12")
    old = edited(late, **{f"events__knock__choices__{choice}__do": "cash += 500"})
    for name, source in (("old", old), ("new", edited(late, events__gift=GIFT | {"if": "happened(knock)"}))):
        (tmp_path / f"{name}.yaml").write_text(as_yaml(source), encoding="utf-8")
    result = run_fateline("diff", tmp_path / "old.yaml", tmp_path / "new.yaml", "--check")
    assert result.returncode == 1
    assert MOVED + "be made twice" in result.stdout


def test_diff_advises_was(tmp_path):
    for name, source in (("old", TOWN), ("new", substituted(TOWN, {"wallet": "purse", "honest": "good"}))):
        (tmp_path / f"{name}.yaml").write_text(as_yaml(source), encoding="utf-8")
    result = run_fateline("diff", tmp_path / "old.yaml", tmp_path / "new.yaml", "--check")
    assert result.returncode == 1
    assert 'event "purse" looks like the old "wallet". If it is, add "was: wallet".' in result.stdout
    assert 'flag "good" looks like the old "honest". If it is, add "flags: {good: {was: honest}}".' in result.stdout
