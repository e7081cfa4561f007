"""The four rules of an update, on a host that has the game's epoch and for a save that is opened without it."""

import json
import re
import subprocess
import sys

import pytest

import fateline
from fateline.authoring import build, diff
from fateline.core.engine import replay_log
from fateline.replay.fixtures import fixture_of
from fateline.replay.running import run
from tests.updates.support import edited

TRAIN = """\
# id: train
CONST ANN = 1
CONST BOB = 2
LIST Kit = rope, lamp
VAR gold = 0
VAR pal = 0
VAR luck = 0
The town.
* [Walk] On foot.
* [Ride] By cart.
- -> office
=== office
The ticket office.
~ gold += 100
~ pal = BOB
~ Kit += lamp
~ luck = RANDOM(1, 1000)
+ [Continue]
- The platform.
+ [Continue]
- -> carriage(3)
=== carriage(seat)
~ temp fare = 7
- (top) The carriage.
+ [Look] {gold} {pal == BOB: Bob}{pal == ANN: Ann} {Kit} {seat} {fare}. -> top
+ [Roll] {luck}. -> top
+ [Alight] -> END
"""
BOARDED = ["Walk", "Continue", "Continue"]
NO_WALKING = {"* [Walk] On foot.\n": "* [Swim] By river.\n"}
"""After this edit, a game's choices cannot all be made again."""
TICKET = {
    "VAR gold": "VAR ticket = false\nVAR gold",
    "~ pal =": "~ ticket = true\n~ pal =",
    "+ [Alight]": "+ {ticket} [Alight]",
}

YARD = """\
id: train
title: Train
variables:
  gold: {start: 0, min: 0, max: 999, label: Gold}
  fare: {label: Fare, start: 7}
scenes:
  town: {text: The town., choices: {walk: {text: Walk, goto: office}, ride: {text: Ride, goto: office}}}
  office: {text: The ticket office., do: gold += 100, choices: {next: {text: Continue, goto: platform}}}
  platform: {text: The platform., choices: {next: {text: Continue, goto: carriage}}}
  carriage:
    text: The carriage.
    choices:
      look: {text: Look, reply: "{gold} {fare}."}
      alight: {text: Alight, goto: home}
  home: {text: Home., ending: win}
"""
ON_TO = "choices: {next: {text: Continue, goto: %s}}"
NO_PATH = {"walk: {text: Walk,": "swim: {text: Swim,"}
PAID_LATER = {", do: gold += 100": "", "The platform.,": "The platform., do: gold += 100,"}
YARD_TICKET = {
    "scenes:": "  ticket: {start: false}\nscenes:",
    "do: gold += 100": "do: [gold += 100, ticket = true]",
    "text: Alight,": "text: Alight, if: ticket,",
}


class Journey:
    def __init__(self, folder, by_save):
        self._folder, self._by_save = folder, by_save

    def built(self, source):
        path = self._folder / ("story.yaml" if source.startswith("id:") else "story.ink")
        path.write_text(source, encoding="utf-8")
        return fateline.load_registry([build(path)])

    def begin(self, source, *labels):
        self._archive = fateline.Archive(self.built(source))
        self.engine = fateline.Engine(self._archive)
        self.state = self.engine.create_game("train", "s").state
        self.take(*labels)
        return self

    def meet(self, source):
        """Raises `GameError` if the game stays pinned."""
        registry = self.built(source)
        if self._by_save:
            save, bare = self.engine.save(self.state), fateline.Engine(registry)
            self.state, self.engine = bare.load(save).state, bare
        else:
            self._archive.publish(registry)
            self.state = self.engine.adopt(self.state, registry.latest("train").version)
            *_, again = replay_log(self.engine, self.state)
            assert self.engine.serialize(again.state) == self.engine.serialize(self.state)
        return self

    def take(self, *labels):
        """The words of the last of them."""
        words = ""
        for label in labels:
            [action] = [each for each in self.engine.scene(self.state).actions if each.label == label]
            result = self.engine.submit_action(self.state, action.id)
            assert result.ok, result.error
            self.state = result.state
            words = " ".join(each.text for each in (*result.passages, self.engine.scene(self.state).body)).strip()
        return words

    @property
    def menu(self):
        return [action.label for action in self.engine.scene(self.state).actions if action.available]


@pytest.fixture(params=[False, True], ids=["on a host", "from a save"])
def journey(request, tmp_path):
    return Journey(tmp_path, request.param)


@pytest.fixture
def updated(journey):
    return lambda source, labels, edits: journey.begin(source, *labels).meet(edited(source, edits))


@pytest.mark.slow
def test_no_shared_case_is_wrong_and_at_most_a_fifth_are_pinned(shared):
    done = subprocess.run([sys.executable, shared / "conformance/updates/run_edits.py"], capture_output=True, text=True)
    tally = json.loads(done.stdout.splitlines()[-1].replace("'", '"'))
    assert tally["WRONG"] == 0, done.stdout
    assert 0 < tally["pinned"] <= sum(tally.values()) / 5


@pytest.mark.parametrize(
    ("source", "edits"),
    [
        (TRAIN, {"The ticket office.": "The door.\n+ [Continue]\n- The ticket office."}),
        (YARD, {"goto: office": "goto: door", "  office:": f"  door: {{text: D, {ON_TO % 'office'}}}\n  office:"}),
    ],
    ids=["ink", "yaml"],
)  # fmt: skip
def test_a_beat_that_is_put_in_behind_the_player_repeats_nothing(updated, source, edits):
    game = updated(source, ["Walk"], edits)
    assert game.take("Continue") == "The platform."
    assert game.take("Continue", "Look").startswith("100 ")


def test_a_beat_that_is_cut_behind_the_player_skips_nothing_and_a_new_variable_is_still_worked_out(updated):
    game = updated(TRAIN, BOARDED, TICKET | {"- The platform.\n+ [Continue]\n": ""})
    assert game.menu == ["Look", "Roll", "Alight"]


@pytest.mark.parametrize(("source", "edits"), [(TRAIN, TICKET), (YARD, YARD_TICKET)], ids=["ink", "yaml"])
def test_a_variable_that_is_set_early_and_tested_late_has_been_set(updated, source, edits):
    assert "Alight" in updated(source, BOARDED, edits).menu


@pytest.mark.parametrize(
    ("source", "edits", "advice", "given"),
    [
        (TRAIN, TICKET | NO_WALKING, "# midgame: ticket = VALUE", {"LIST": "# midgame: ticket = true\nLIST"}),
        (YARD, YARD_TICKET | NO_PATH, "midgame: VALUE", {"{start: false}": "{start: false, midgame: true}"}),
    ],
    ids=["ink", "yaml"],
)  # fmt: skip
def test_a_value_that_no_replay_gives_pins_a_game_until_its_author_gives_one(journey, source, edits, advice, given):
    journey.begin(source, *BOARDED)
    with pytest.raises(fateline.GameError, match='the new "ticket" is unknown') as refusal:
        journey.meet(edited(source, edits))
    assert advice in refusal.value.advice
    assert "Alight" in journey.meet(edited(source, edits | given)).menu


def test_a_midgame_value_is_not_for_a_game_that_began_with_the_variable(journey):
    first = edited(TRAIN, {"VAR gold": "# midgame: fee = 9\nVAR fee = 1\nVAR gold", "{gold}": "{fee}"})
    assert journey.begin(first, *BOARDED).meet(edited(first, TICKET)).take("Look").startswith("1 ")


@pytest.mark.parametrize("source", [TRAIN, YARD], ids=["ink", "yaml"])
def test_a_reward_that_changes_stays_as_it_was_earned(updated, source):
    assert updated(source, BOARDED, {"+= 100": "+= 5"}).take("Look").startswith("100 ")


@pytest.mark.parametrize(
    ("source", "edits"),
    [
        (TRAIN, {"~ gold += 100\n": "", "- The platform.": "- The platform.\n~ gold += 100"}),
        (YARD, PAID_LATER),
    ],
    ids=["ink", "yaml"],
)
def test_a_reward_that_moves_across_the_player_is_paid_once(journey, source, edits):
    later = edited(source, edits)
    with pytest.raises(fateline.GameError, match="twice or never"):
        journey.begin(source, "Walk").meet(later)
    journey.take("Continue")
    assert journey.meet(later).take("Continue", "Look").startswith("100 ")
    assert journey.begin(later, "Walk").meet(source).take("Continue", "Continue", "Look").startswith("100 ")


def test_beats_that_change_places_pin_only_the_game_between_them(journey):
    beats = "# id: train\nA.\n+ [One]\n- -> ride -> ride -> END\n== ride\n{}- ->->\n"
    first, second = "- Dawn breaks.\n+ [Two]\n", "- Noon comes.\n+ [Three]\n"
    with pytest.raises(fateline.GameError, match="now lies"):
        journey.begin(beats.format(first + second), "One").meet(beats.format(second + first))
    assert journey.begin(beats.format(first + second)).meet(beats.format(second + first)).take("One") == "Noon comes."


@pytest.mark.parametrize("more", [{}, NO_WALKING], ids=["by its log", "by its state"])
def test_a_value_follows_the_constant_that_it_stood_for(updated, more):
    edits = {"ANN = 1": "ANN = 2", "BOB = 2": "BOB = 3"}
    assert updated(TRAIN, BOARDED, edits | more).take("Look").startswith("100 Bob lamp")


def test_a_parameter_follows_its_constant_too(journey):
    old = edited(TRAIN, {"carriage(3)": "carriage(BOB)", "{seat}": "{seat == BOB: his|other}"})
    new = edited(old, {"ANN = 1": "ANN = 2", "BOB = 2": "BOB = 3"} | NO_WALKING)
    assert " his " in journey.begin(old, *BOARDED).meet(new).take("Look")


def test_a_constant_that_is_gone_turns_nobody_into_another(updated):
    with pytest.raises(fateline.GameError, match="which constant"):
        updated(TRAIN, BOARDED, {"BOB": "CAL"} | NO_WALKING)


@pytest.mark.parametrize("more", [{}, NO_PATH], ids=["by its log", "by its state"])
def test_a_yaml_variable_that_nothing_sets_follows_the_source(updated, more):
    assert updated(YARD, BOARDED, {"start: 7": "start: 9"} | more).take("Look").startswith("100 9.")


def test_a_replay_has_the_rolls_that_the_game_had(tmp_path):
    edits = {"VAR gold": "VAR noted = 0\nVAR gold", "{luck}.": "{luck} {noted}."}
    edits |= {"~ luck = RANDOM(1, 1000)": "~ RANDOM(1, 6)\n~ luck = RANDOM(1, 1000)\n~ noted = luck"}
    game = Journey(tmp_path, by_save=False).begin(TRAIN, *BOARDED)
    luck = re.search(r"\d+", game.take("Roll"))[0]
    assert game.meet(edited(TRAIN, edits)).take("Roll").startswith(f"{luck} {luck}.")


def test_was_renames_temps_parameters_and_items_for_a_game_that_cannot_be_replayed(updated):
    edits = {"seat": "place", "fare": "price", "lamp": "torch", "= 7": "= 8", "{place} {price}": "{price} {place + 0}"}
    edits |= {"~ temp": "# was: seat now place\n# was: fare now price\n# was: lamp now torch\n~ temp"}
    assert updated(TRAIN, BOARDED, edits | NO_WALKING).take("Look").startswith("100 Bob torch 7 3.")


def test_an_item_can_be_dropped_and_a_temp_given(journey):
    edits = {"rope, lamp": "rope", "~ Kit += lamp": "", "~ temp fare = 7": "~ temp fare = 7\n~ temp tip = 2"}
    edits |= NO_WALKING | {"{fare}": "{fare + tip}"}
    journey.begin(TRAIN, *BOARDED)
    for line, why in (("# was: Kit.lamp dropped", "list item"), ("# midgame: tip = 5", 'temp or parameter "tip"')):
        with pytest.raises(fateline.GameError, match=why) as refusal:
            journey.meet(edited(TRAIN, edits))
        assert line.partition(" = ")[0] in refusal.value.advice
        edits["=== carriage(seat)"] = edits.get("=== carriage(seat)", "=== carriage(seat)") + f"\n{line}"
    assert journey.meet(edited(TRAIN, edits)).take("Look").startswith("100 Bob 3 12.")


def test_a_label_takes_over_the_games_of_a_choice_that_is_gone(journey):
    old = "# id: train\n# title: Train\nThe town.\n* [Walk]\n- -> gate\n== gate\nA gate.\n* [Knock] It opens. -> END\n"
    new = edited(old, {"* [Knock] It opens.": "* [Ring the bell] A porter comes."})
    with pytest.raises(fateline.GameError, match="no longer exist") as refusal:
        journey.begin(old, "Walk").meet(new)
    assert "# was: gate.knock now LABEL" in refusal.value.advice
    assert journey.meet(edited(new, {"* [Ring": "# was: gate.knock now ring\n* (ring) [Ring"})).menu == [
        "Ring the bell"
    ]


def test_a_renamed_yaml_choice_is_still_known_to_the_replay(updated):
    edits = YARD_TICKET | {"walk: {text: Walk,": "stroll: {was: walk, text: Walk,"}
    assert "Alight" in updated(YARD, BOARDED, edits).menu


def test_a_new_choice_is_not_used_up_for_the_player(journey):
    old = "# id: train\nIn.\n* [Go]\n- (top)\n* [Pet] -> top\n* -> \n- Out.\n+ [Back] -> top\n+ [End] -> END\n"
    game = journey.begin(old, "Go", "Pet").meet(edited(old, {"* [Pet]": "* [Feed] -> top\n* [Pet]"}))
    game.take("Back")
    assert game.menu == ["Feed"]


@pytest.mark.parametrize("beats", [0, 400])
def test_a_game_is_kept_from_an_update_that_leaves_it_no_ending(journey, beats):
    way = "".join(f"Mile {n}.\n+ [On]\n- " for n in range(beats))
    old = edited(TRAIN, {"+ [Alight] -> END": f"+ [Alight]\n- {way}The gate.\n+ [Wait] -> top\n+ [Pay] -> END"})
    with pytest.raises(fateline.GameError, match="could no longer reach an ending"):
        journey.begin(old, *BOARDED).meet(edited(old, {"+ [Pay]": "+ {gold > 500} [Pay]"}))


def test_an_ending_that_must_be_saved_up_for_is_found(updated):
    edits = {"+ [Alight]": "+ [Work]\n~ gold++\n-> top\n+ {gold >= 200} [Alight]", "+= 100": "+= 5"}
    assert updated(TRAIN, BOARDED, edits).menu == ["Look", "Roll", "Work"]


def test_a_story_without_endings_has_only_to_go_on(journey):
    old = "# id: train\n# title: Train\nVAR n = 0\nIn.\n* [Go]\n~ n += 1\n- (top) On and on.\n+ [Wait] -> top\n"
    assert journey.begin(old, "Go").meet(edited(old, {"n += 1": "n += 2"})).menu == ["Wait"]
    with pytest.raises(fateline.GameError, match="could no longer go on"):
        journey.begin(old, "Go").meet(edited(old, {"+ [Wait] -> top": "+ [Wait]\n- (last)\n+ {n > 1} [Rest] -> last"}))


SHOP = """\
# id: train
# title: Train
-> shop
== shop
The stall by the station.
<- item("rope")
<- item("sword")
+ [Leave] -> END
== item(name)
+ [Buy {name}] Are you sure?
  + + [Yes] Bought {name}. -> shop
"""


@pytest.mark.parametrize("edits", [{'<- item("rope")': '<- item("lamp")\n<- item("rope")'}, {'<- item("rope")\n': ""}])
def test_a_choice_that_several_threads_offer_is_known_by_its_arguments(updated, edits):
    assert updated(SHOP, ["Buy sword"], edits).take("Yes").startswith("Bought sword.")


def test_a_new_variable_comes_from_the_thread_that_was_chosen(tmp_path):
    edits = {'<- item("rope")': '<- item("lamp")\n<- item("rope")', "-> shop\n==": 'VAR last = ""\n-> shop\n=='}
    edits |= {"sure?": "sure?\n~ last = name", "[Leave]": "[Leave] {last}."}
    game = Journey(tmp_path, by_save=False).begin(SHOP, "Buy sword", "Yes")
    assert game.meet(edited(SHOP, edits)).take("Leave") == "sword."


@pytest.mark.parametrize("lines", [["sails", "rolls", "storms", "lands"], ["storms", "lands"]], ids=["in", "out"])
def test_calls_of_one_tunnel_are_known_by_their_arguments(journey, lines):
    def story(words):
        calls = "".join(f'-> say("It {word}.") ->\n' for word in words)
        return f"# id: train\n# title: Train\nThe ship.\n* [Board]\n-\n{calls}-> END\n== say(x)\n{{x}}\n+ [Ok] ->->\n"

    assert (
        journey.begin(story(["sails", "storms", "lands"]), "Board", "Ok").meet(story(lines)).take("Ok") == "It lands."
    )


GIFT = "# id: train\n# title: Train\nVAR g = 0\n-> k\n== k\n* [Gift] Thanks.\n~ g += 100\n-> k\n+ [Go] {g}. -> END\n"


def test_a_used_choice_stays_used_when_it_gains_a_question_or_is_cut_and_restored(journey):
    asking = edited(GIFT, {"Thanks.": "Sure?\n+ + [Yes] Thanks."})
    assert journey.begin(GIFT, "Gift").meet(asking).menu == ["Go"]
    cut = edited(GIFT, {"* [Gift] Thanks.\n~ g += 100\n-> k\n": ""})
    assert journey.begin(GIFT, "Gift").meet(cut).meet(GIFT).menu == ["Go"]


def test_a_menu_with_no_prose_is_worked_out_again_without_its_own_choices_effects(updated):
    assert updated(GIFT, ["Gift"], {"100": "6"}).take("Go") == "100."


def test_a_new_item_of_a_list_is_where_the_same_choices_put_it(updated):
    edits = {"rope, lamp": "rope, (map), lamp, key", "~ pal = BOB": "~ pal = BOB\n~ Kit += key"}
    assert updated(TRAIN, BOARDED, edits).take("Look").startswith("100 Bob map, lamp, key")
    with pytest.raises(fateline.GameError, match=r"item/Kit\.key"):
        updated(TRAIN, BOARDED, edits | NO_WALKING)


def test_a_value_follows_a_variable_that_serves_as_a_constant(journey):
    old = TRAIN.replace("CONST", "VAR")
    new = edited(old, {"ANN = 1": "ANN = 2", "BOB = 2": "BOB = 1"})
    assert journey.begin(old, *BOARDED).meet(new).take("Look").startswith("100 Bob")
    old = edited(YARD, {"gold += 100": "gold = fare"})
    assert journey.begin(old, *BOARDED).meet(edited(old, {"start: 7": "start: 9"})).take("Look").startswith("9 9")


def test_a_number_that_is_only_set_and_compared_follows_its_renumbering(journey):
    old = edited(TRAIN, {"= BOB\n": "= 2\n", "== BOB": "== 2", "== ANN": "== 1"})
    new = edited(TRAIN, {"ANN = 1": "ANN = 2", "BOB = 2": "BOB = 3"})
    assert journey.begin(old, *BOARDED).meet(new).take("Look").startswith("100 Bob")


def test_renames_that_follow_one_another_apply_from_the_first_name(updated):
    edits = {"gold": "purse", "VAR purse": "# was: gold now coins\n# was: coins now purse\nVAR purse"}
    assert updated(TRAIN, BOARDED, edits).take("Look").startswith("100 ")


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ({"The platform.,": f"A queue., {ON_TO % 'p2'}}}\n  p2: {{text: The platform.,"}, 'is now that of "p2"'),
        ({"The platform.,": "Steps., choices: {up: {text: Up, goto: p2}}}\n  p2: {text: A bench.,"}, 'those of "p2"'),
    ],
    ids=["renumbered", "split"],
)  # fmt: skip
def test_a_yaml_scene_whose_words_or_choices_went_to_another_id_pins_its_games(updated, edits, why):
    with pytest.raises(fateline.GameError, match=why):
        updated(YARD, ["Walk", "Continue"], edits)


def test_was_follows_a_used_yaml_choice_to_another_scene(journey):
    gift = "gift: {text: Gift, once: true, do: gold += 5}"
    old = edited(YARD, {"{walk:": f"{{{gift}, walk:"})
    new = edited(YARD, {"      look:": f"      {gift}\n      look:"})
    with pytest.raises(fateline.GameError, match="would be forgotten") as refusal:
        journey.begin(old, "Gift", *BOARDED).meet(new)
    assert 'add "was: town.gift"' in refusal.value.advice
    assert journey.meet(edited(new, {"gift: {": "gift: {was: town.gift, "})).menu == ["Look", "Alight"]


def test_the_log_and_a_fixture_hold_what_was_derived_and_no_more(tmp_path):
    game = Journey(tmp_path, by_save=False).begin(YARD, *BOARDED)
    game.meet(edited(YARD, {"The town.": "The city."})).meet(edited(YARD, YARD_TICKET))
    *_, prose, ticket = json.loads(game.engine.serialize(game.state))["actionLog"]
    assert "derived" not in prose
    assert ticket["derived"] == {"variables": {"ticket": [True]}}
    game.take("Alight")
    again = run(game.engine, fixture_of(game.engine, game.state, "f")).state
    assert (again.status, again.kind_state, again.log) == ("ended", game.state.kind_state, game.state.log)


def test_an_adoption_that_was_logged_with_nothing_derived_replays_as_it_was_made(tmp_path):
    game = Journey(tmp_path, by_save=False).begin(YARD, *BOARDED).meet(edited(YARD, YARD_TICKET))
    stored = json.loads(game.engine.serialize(game.state))
    del stored["actionLog"][-1]["derived"]
    stored["kindState"]["variables"]["ticket"] = False
    *_, again = replay_log(game.engine, game.engine.deserialize(json.dumps(stored)))
    assert json.loads(game.engine.serialize(again.state)) == stored


@pytest.mark.parametrize(
    ("source", "edits", "verdicts"),
    [
        (TRAIN, TICKET, ["adopts"] * 4),
        (YARD, YARD_TICKET, ["adopts"] * 4),
        (TRAIN, TICKET | NO_WALKING, ["adopts", "depends", "depends", "depends"]),
        (YARD, YARD_TICKET | NO_PATH, ["adopts", "depends", "depends", "depends"]),
        (YARD, PAID_LATER, ["adopts", "pinned", "adopts", "adopts"]),
    ],
)  # fmt: skip
def test_diff_says_what_play_would_and_how_to_mend_it(tmp_path, source, edits, verdicts):
    journey = Journey(tmp_path, by_save=False)
    places = diff(journey.built(source), journey.built(edited(source, edits)))["games"][0]["comparisons"][0]["places"]
    assert [place["verdict"] for place in places] == verdicts
    assert all(cause["advice"] for place in places for cause in place.get("causes", ()))


@pytest.mark.parametrize(
    ("source", "edits", "message"),
    [
        (YARD, {"start: 7": "start: 7, max: 9, midgame: 10"}, "cannot hold"),
        (YARD, {"start: 7": "start: 7, midgame: soon"}, "whole number"),
        (TRAIN, {"VAR gold": "# bounds: gold 0..500\n# midgame: gold = 900\nVAR gold"}, "outside its min and max"),
        (TRAIN, {"VAR gold": "# midgame: gold = luck\nVAR gold"}, "a midgame value is"),
    ],
)
def test_a_midgame_value_that_does_not_fit_is_refused_at_its_line(tmp_path, source, edits, message):
    with pytest.raises(fateline.ContentError, match=message) as refusal:
        Journey(tmp_path, by_save=False).built(edited(source, edits))
    assert "midgame" in edited(source, edits).splitlines()[refusal.value.findings[0].line - 1]


def test_a_held_divert_leads_through_a_chapter_that_is_put_in_before_its_place(journey):
    camp = "# id: train\nVAR then = -> town\n-> town\n=== town\n+ [Camp]\n~ then = -> wood\n+ + [Wake] -> then\n"
    camp += "=== wood\nThe wood is dark. -> END\n"
    longer = edited(camp, {"~ then = -> wood": "~ then = -> road"}) + "=== road\nA road.\n-> wood\n"
    assert journey.begin(camp, "Camp").meet(longer).take("Wake").split() == ["A", "road.", "The", "wood", "is", "dark."]


def test_a_game_whose_choice_and_call_are_gone_is_not_sent_back_through_an_earlier_call(journey):
    hall = (
        "# id: train\nThe door.\n* [Continue]\n- The hall.\n+ [Wait] Hours pass.\n+ [Sleep] You sleep.\n-> dream ->\n"
    )
    hall += "- Morning. -> END\n=== dream\nA dream.\n+ [Wake] ->->\n"
    earlier = edited(hall, {"+ [Sleep] You sleep.\n-> dream ->\n": "", "* [Continue]\n": "* [Continue]\n-> dream ->\n"})
    with pytest.raises(fateline.GameError, match="call of the tunnel"):
        journey.begin(hall, "Continue", "Sleep").meet(earlier)


def test_a_word_that_is_set_behind_the_player_now_and_no_longer_ahead_pins_the_game(journey):
    moody = {"scenes:": "  mood: {start: calm, values: [calm, glad, sad], label: Mood}\nscenes:"}
    old = edited(YARD, moody | {"gold += 100": "mood = sad", "The carriage.": "The carriage.\n    do: mood = glad"})
    with pytest.raises(fateline.GameError, match="moved across"):
        journey.begin(old, "Walk").meet(edited(YARD, moody | {"gold += 100": "mood = glad"}))


def test_a_reward_is_not_paid_again_in_a_part_that_an_earlier_update_cut_off(journey):
    road = "# id: train\nVAR gold = 0\n* [Stay] -> END\n* [Go] -> mine\n=== mine\n~ gold += 2\nA mine.\n"
    road += "+ [Continue]\n- Daylight.\n+ [Count] {gold} -> END\n"
    cut_off = edited(road, {"* [Go] -> mine\n": ""})
    moved = edited(cut_off, {"~ gold += 2\n": "", "- Daylight.\n": "- Daylight.\n~ gold += 2\n"})
    with pytest.raises(fateline.GameError, match="moved across"):
        journey.begin(road, "Go").meet(cut_off).meet(moved)


def test_a_new_variable_is_worked_out_from_the_rolls_of_the_epoch_that_made_them(tmp_path):
    journey = Journey(tmp_path, by_save=False)
    luck = journey.begin(TRAIN, *BOARDED).take("Roll").partition(".")[0]
    tossed = edited(TRAIN, {"~ luck =": "~ temp coin = RANDOM(1, 2)\n~ luck ="})
    copied = {"VAR luck = 0": "VAR luck = 0\nVAR copy = 0", "1000)\n": "1000)\n~ copy = luck\n", "{luck}.": "{copy}."}
    assert journey.meet(tossed).meet(edited(tossed, copied)).take("Roll").partition(".")[0] == luck


def test_a_choice_that_replaces_the_players_own_gives_it_nothing(journey):
    fork = "# id: train\nVAR cursed = false\n* [Pray] You kneel.\n- A gate.\n+ [Look] {cursed:Cursed|Well}. -> END\n"
    replaced = edited(fork, {"* [Pray] You kneel.": "* [Steal] The idol is yours.\n~ cursed = true"})
    with pytest.raises(fateline.GameError, match='the new "cursed" is unknown'):
        journey.begin(fork, "Pray").meet(replaced)


HALL = "# id: train\nA hall.\n- (top)\n+ [Knock] {One rap.|Two raps.} -> top\n+ [Wait] -> top\n+ [Leave] -> END\n"


@pytest.mark.parametrize(
    ("edits", "label", "words"),
    [
        ({"+ [Knock] {One rap.|Two raps.}": "+ [Sing] {Low.|High.}"}, "Sing", "Low."),
        ({" {One rap.|Two raps.}": "", "[Wait]": "[Wait] {Low.|High.}"}, "Wait", "Low."),
        ({" {One rap.|Two raps.}": "", "[Wait]": "[Wait] {One rap.|Two raps.}"}, "Wait", "Two raps."),
        ({"{One rap.|Two raps.}": "{Low.|High.}"}, "Knock", "High."),
    ],
    ids=["under a new choice", "under another choice", "moved", "reworded"],
)
def test_new_alternatives_do_not_take_the_place_of_ones_that_were_cut(updated, edits, label, words):
    assert updated(HALL, ["Knock"], edits).take(label) == words


def test_an_ending_is_found_behind_the_second_call_of_a_tunnel(updated):
    road = (
        "# id: train\nVAR gold = 0\n-> market\n=== market\n~ temp purse = gold\n<- stall(purse)\n"
        "+ [Wait] -> market\n+ [Leave]\n- A road.\n+ [Walk]\n- A ford.\n+ [Wade] -> rest ->\n- A hill.\n+ [Climb]\n"
        "- A gate.\n+ [Enter] -> rest ->\n- -> END\n=== rest\n+ [Rest]\n- ->->\n"
        "=== stall(purse)\n+ [Work] {purse}\n~ gold += 5\n-> market\n"
    )
    assert updated(road, [], {"+ [Walk]": "+ [Walk]\n* [Run]"}).menu == ["Work", "Wait", "Leave"]


@pytest.mark.parametrize(
    "edit", [{"VAR toll = 2": "VAR toll = 3"}, {"toll < 3": "toll < 2"}], ids=["value", "function"]
)
def test_a_choice_does_not_outlast_the_condition_that_it_stands_in(journey, edit):
    source = (
        "# id: train\nVAR toll = 2\nVAR gold = 0\n~ gold += 5\n+ [On]\n- -> gate\n=== gate\nA gate. {gold}\n"
        "{cheap():\n* [Pay] -> gate\n}\n+ [Leave] -> END\n=== function cheap\n~ return toll < 3\n"
    )
    journey.begin(source, "On")
    with pytest.raises(fateline.GameError, match="menu cannot be worked out"):
        journey.meet(edited(source, edit | {"gold += 5": "gold += 6"}))


def test_a_new_variable_has_the_roll_that_was_made_though_the_last_rolls_agree(tmp_path):
    source = (
        "# id: train\nVAR die = 0\n-> toss\n=== toss\n~ die = RANDOM(1, 2)\nA {die}.\n"
        "* [Keep] -> toss\n+ [Again] -> toss\n+ [Stop] -> END\n"
    )
    edits = {"VAR die = 0": "VAR die = 0\nVAR kept = 0", "[Keep] ->": "[Keep]\n~ kept = die\n->"}
    edits |= {"~ die =": "~ temp coin = RANDOM(1, 2)\n~ die =", "[Stop]": "[Stop] A {kept}."}
    for tosses in range(1, 12):
        journey = Journey(tmp_path, by_save=False).begin(source)
        seen = journey.take(*["Again"] * tosses)[:4]
        journey.take("Keep")
        assert journey.meet(edited(source, edits)).take("Stop") == seen


def test_a_threads_only_choice_is_replayed_in_its_turn_when_its_argument_changes(tmp_path):
    source = (
        "# id: train\n-> hall\n=== hall\n<- stall(2)\n* [Knock] -> hall\n* -> porch\n"
        "=== stall(price)\n* (buy) [Buy] For {price}.\n+ + [Pay] -> hall\n"
        "=== porch\n+ [Think] {TURNS_SINCE(-> stall.buy)} -> END\n"
    )
    journey = Journey(tmp_path, by_save=False).begin(source, "Buy", "Pay", "Knock")
    assert (
        journey.meet(edited(source, {"stall(2)": "stall(4)", "=== porch": "=== porch\n~ temp x = 1"})).take("Think")
        == "3"
    )


def test_a_choice_that_shares_only_its_first_words_with_one_that_is_cut_is_new(updated):
    court = (
        "# id: train\n-> court\n=== court\nThe clerk waits.\n* [Ask about the king] He died at sea. -> court\n"
        "* [Ask about the war] It goes badly. -> court\n+ [Leave] -> END\n"
    )
    edits = {"king] He died at sea.": "queen] Nobody has seen her.", "goes badly": "goes very badly"}
    assert updated(court, ["Ask about the king"], edits).menu == ["Ask about the queen", "Ask about the war", "Leave"]
