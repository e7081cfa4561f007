"""Updates from one program to another, and what `diff` says of them."""

import copy
import re

import pytest

import fateline
from fateline.authoring import build, diff
from fateline.storage import MemoryStore
from tests.ink.playing import written
from tests.updates.support import Live, edited, faults, report, write

pytestmark = pytest.mark.anyio

TOWN = """\
# id: town
LIST Kit = rope, lamp, map
VAR bag = (rope)
VAR coins = 3
VAR job = "none"
VAR exit = -> gate
VAR toll = 2
* (walk) [Walk in]
* (ride) [Ride in]
- -> square
=== square
{Noon.|Dusk.|Night.}
<- stalls(2)
* (work) [Work]
    ~ coins += 4
    ~ exit = -> gate
    ~ job = "portor"
    # achievement: worker; Worker; Work.
+ [Inn] -> inn(5) ->
    Outside again.
+ [Count] {coins} {bag} {job} {toll} {square} {stalls} {work}.
+ [Leave] -> exit
- -> square
= stalls(price)
* [Buy a lamp for {price} {&now|soon}]
    ~ bag += lamp
    ~ coins -= price
    -> square
=== inn(cost)
~ temp roll = RANDOM(1, 1000)
- (bar)
+ [Drink] {cost} {roll}. -> bar
+ [Out] ->->
=== gate
# ending: gone win
-> END
"""
ROUTE = ["walk", "work", "buy_a_lamp_for"]
IN_THE_INN = [*ROUTE, "inn"]
NO_WALKING = {"* (walk) [Walk in]\n": ""}
"""After this edit, a game's moves cannot be made again, and only its state is left."""
either_way = pytest.mark.parametrize("more", [{}, NO_WALKING], ids=["by its log", "by its state"])


@pytest.fixture
def town(tmp_path):
    return lambda edits=None: build(written(tmp_path, edited(TOWN, edits or {})))


class Updated:
    """A game that has made some moves and then met an edit."""

    def __init__(self, town, moves, edits, first=None):
        self.old, self.new = town(first), town(edits)
        archive = fateline.Archive(fateline.load_registry([self.old]))
        self.engine = fateline.Engine(archive)
        self.state = self.engine.create_game("town", "s").state
        self.take(*moves)
        self.before = self.state
        archive.publish(fateline.load_registry([self.new]))
        self.state = self.engine.adopt(self.state, self.new["campaign"]["version"])

    def take(self, *moves):
        """The first passage of the last of them."""
        result = None
        for move in moves:
            result = self.engine.submit_action(self.state, move)
            assert result.ok, (move, self.labels)
            self.state = result.state
        return result.passages[0].text if result and result.passages else None

    @property
    def labels(self):
        return [action.label for action in self.engine.scene(self.state).actions]


def comparison(town, edits):
    old, new = (fateline.load_registry([each]) for each in (town(), town(edits)))
    return diff(old, new)["games"][0]["comparisons"][0]


def changes(town, edits):
    found = comparison(town, edits)["changes"]
    return [(each["noun"], each["id"], each["change"], *each.get("details", ())) for each in found]


def causes(town, edits):
    return [cause["message"] for place in comparison(town, edits)["places"] for cause in place.get("causes", ())]


@either_way
def test_a_menu_is_worked_out_again_through_its_threads_and_nothing_happens_twice(town, more):
    edits = {"* [Buy a lamp for {price}": "+ [Haggle over {price}] -> square\n* [Get a lamp at {price + 1}"}
    edits |= {"<- stalls(2)": "{coins > 3:\n+ [Boast] -> square\n}\n<- stalls(2)", "+ [Inn]": "+ {coins < 3} [Inn]"}
    game = Updated(town, ["walk", "work"], edits | more)
    assert game.labels == ["Boast", "Haggle over 2", "Get a lamp at 3 soon", "Count", "Leave"]
    assert game.take("count") == "7 rope portor 2 1 2 1."
    assert "Get a lamp at 3 now" in game.labels


@either_way
def test_a_game_in_a_tunnel_gains_a_choice_and_keeps_its_temps_and_dice(town, more):
    game = Updated(town, IN_THE_INN, {"+ [Drink]": "+ [Pay {cost}] {roll}. -> bar\n+ [Drink]"} | more)
    [said] = game.engine.submit_action(game.before, "drink").passages
    assert game.labels == ["Pay 5", "Drink", "Out"]
    assert f"5 {game.take('pay')}" == said.text
    assert game.take("out") == "Outside again."


@either_way
def test_values_are_kept_by_name_and_a_variable_that_nothing_sets_follows_the_source(town, more):
    edits = {"rope, lamp, map": "knife, lamp, map, rope", "toll = 2": "toll = 9", "coins += 4": "coins += 40"}
    assert Updated(town, ROUTE, edits | more).take("count") == "5 lamp, rope portor 9 1 3 1."


def test_what_the_state_lacks_comes_from_the_same_choices_on_the_new_version(town):
    edits = {"VAR toll": "VAR tired = 0\nVAR toll", "~ coins += 4": "~ coins += 4\n~ tired++", "portor": "porter"}
    edits |= {"- (bar)": "~ temp beds = cost * 2\n- (bar)", "{cost} {roll}.": "{tired} {beds} {job}."}
    assert Updated(town, IN_THE_INN, edits).take("drink") == "1 10 porter."


def test_without_a_replay_a_new_variable_has_its_starting_value(town):
    edits = {"VAR toll": "VAR tired = 6\nVAR toll", "{cost} {roll}.": "{tired}."}
    assert Updated(town, IN_THE_INN, edits | NO_WALKING).take("drink") == "6."


RENAMES = {
    "coins": "purse", "Kit": "Gear", "square": "plaza", "stalls": "booths", "inn(": "tavern(", "gate": "road",
    "(bar)": "(snug)", "-> bar": "-> snug", "(work)": "(toil)", "{work}": "{toil}", "worker;": "hand;",
    "gone win": "away win", "=== plaza\n": "=== plaza\n# was: square\n",
    "= booths(price)\n": "= booths(price)\n# was: stalls\n",
    "LIST": "# was: coins now purse\n# was: Kit now Gear\n# was: inn now tavern\n# was: gate now road\n"
    "# was: bar now tavern.snug\n# was: work now plaza.toil\n# was: worker now hand\n# was: gone now away\nLIST",
}  # fmt: skip


@either_way
def test_was_renames_everything_that_a_game_holds(town, more):
    game = Updated(town, IN_THE_INN, RENAMES | more)
    assert game.take("out", "count") == "5 rope, lamp portor 2 1 4 1."
    game.take("leave")
    view = game.engine.view(game.state).kind_view
    assert (view.ending.ending_id, view.unlocked_achievements) == ("away", ("hand",))
    rules = game.engine.campaign(game.state).rules
    assert (rules.current_achievement_id("worker"), rules.current_terminal_id("gone")) == ("hand", "away")


def test_renames_need_no_lock_file(tmp_path_factory):
    def town(edits):
        return build(written(tmp_path_factory.mktemp("build"), edited(TOWN, edits or {})))

    assert Updated(town, IN_THE_INN, RENAMES | NO_WALKING).take("out", "count") == "5 rope, lamp portor 2 1 4 1."


def test_a_rollback_undoes_renames(town):
    built = {False: town(), True: town(RENAMES)}
    game = Updated(lambda edits: built[bool(edits)], ["walk", "toil", "buy_a_lamp_for", "inn"], {}, first=RENAMES)
    assert game.take("out", "count") == "5 rope, lamp portor 2 1 4 1."
    assert game.engine.view(game.state).kind_view.unlocked_achievements == ("worker",)


def test_dropped_lets_a_game_lose_a_variable_and_an_achievement(town):
    edits = {'VAR job = "none"': "# was: job dropped\n# was: worker dropped", '~ job = "portor"': "", "{job} ": ""}
    game = Updated(town, ROUTE, edits | {"# achievement: worker; Worker; Work.": ""})
    assert game.take("count") == "5 rope, lamp 2 1 3 1."
    assert game.engine.view(game.state).kind_view.unlocked_achievements == ()


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ({"coins": "purse"}, 'the variable "coins" no longer exists'),
        ({"worker;": "hand;"}, 'the achievement "worker" no longer exists'),
        ({"lamp, map": "torch, map", "+= lamp": "+= torch"}, "item.* no longer exists"),
        ({"gate": "road", "win\n-> END": "win\nThe road is long.\n~ coins--\n-> END"}, "a divert.* no longer exists"),
        ({"LIST": "# bounds: coins 0..4\nLIST"}, '"coins" can no longer hold its value'),
        ({"+ [Drink] {cost} {roll}. -> bar\n+ [Out] ->->": "->->"}, "the choices at which it waits"),
        ({"+ [Drink]": "+ {false} [Drink]", "+ [Out]": "+ {false} [Out]"}, "no choice could be taken|gone or closed"),
        ({"-> inn(5) ->": "Shut."}, 'the call of the tunnel "square.inn"'),
        ({"roll": "die", "1000": "6"} | NO_WALKING, 'no value for the temp or parameter "die"'),
        ({"portor": "porter"} | NO_WALKING, '"job" can no longer hold|no longer has the string "portor"'),
    ],
)
def test_a_game_stays_pinned_rather_than_go_wrong_and_diff_says_so(town, edits, why):
    with pytest.raises(fateline.GameError, match=why) as refusal:
        Updated(town, IN_THE_INN, edits)
    assert refusal.value.code == "content_incompatible"
    assert any(re.search(why, cause) for cause in causes(town, edits))


def test_a_menu_that_does_something_is_kept_or_pinned_but_never_played_twice(town):
    first = {"= stalls(price)\n": "= stalls(price)\n~ coins++\n"}
    assert Updated(town, ["walk"], first | NO_WALKING, first).take("count") == "4 rope none 2 1 1 0."
    with pytest.raises(fateline.GameError, match="cannot be worked out again"):
        Updated(town, ["walk"], first | NO_WALKING | {"+ [Count]": "+ [Sit] -> square\n+ [Count]"}, first)


@pytest.mark.parametrize("turns", range(4))
def test_a_shuffled_label_is_not_dealt_again(town, turns):
    first = {"+ [Leave]": "+ (leave) [{~Leave|Go}]"}
    game = Updated(town, ["walk", *["count"] * turns], first | NO_WALKING, first)
    assert game.labels == [action.label for action in game.engine.scene(game.before).actions]


def test_a_game_is_not_sent_back_by_a_beat_among_like_choices(tmp_path):
    beats = "# id: town\nVAR gold = 0\n{}Dawn.\n+ [On]\n- Paid.\n~ gold += 9\n+ [On]\n- Out.\n+ [On]\n- {{gold}} -> END"
    game = Updated(lambda first: build(written(tmp_path, beats.format(first or ""))), ["on"], "Night.\n+ [On]\n- ")
    assert (game.take("on-2"), game.take("on-3")) == ("Out.", "9")


def test_a_save_of_a_build_that_differs_by_a_blank_line_keeps_its_text_and_its_undo(town):
    game = fateline.Game(town(), seed="s")
    assert all(game.choose(move).ok for move in ROUTE)
    loaded = fateline.Game.load(town({"=== inn": "\n=== inn"}), game.save())
    assert loaded.state.campaign_version != game.state.campaign_version
    assert (loaded.text, loaded.undo()) == (game.text, True)


class CountingStore(MemoryStore):
    turns_read = 0

    async def get_turns(self, session_id, start, stop):
        self.turns_read += stop - start
        return await super().get_turns(session_id, start, stop)


async def test_a_pinned_session_reads_its_log_once_then_adopts_and_replays(town):
    live = Live(town(), persistence=(store := CountingStore()))
    session_id = await live.start(*IN_THE_INN, *["drink"] * 50, game="town")
    live.publish(town({"roll": "die", "1000": "6"} | NO_WALKING))
    assert not (await live.play(session_id, *["drink"] * 10)).updated
    assert store.turns_read < 54 + 20
    assert (await live.play(session_id, "out")).updated
    await live.play(session_id, "inn", "drink")
    assert await live.replays(session_id)


@pytest.mark.parametrize(
    ("migration", "code"),
    [
        ({"nodeMap": {}}, "invalid_content"),
        ([{"placeMap": {}}], "invalid_content"),
        ({"placeMap": {"old": "nowhere"}}, "dangling_reference"),
        ({"placeMap": {"inn": "gate"}}, "duplicate_id"),
        ({"variableMap": {"coins": "toll"}}, "duplicate_id"),
        ({"endingMap": {"old": "nowhere"}}, "dangling_reference"),
        ({"achievementMap": {"old": "nowhere"}}, "dangling_reference"),
        ({"dropVariables": ["coins"]}, "duplicate_id"),
        ({"menus": {"inn": ["nowhere"]}}, "dangling_reference"),
    ],
)
def test_a_faulty_migration_is_refused_at_load(town, migration, code):
    document = copy.deepcopy(dict(town()))
    document["campaign"]["migration"] = migration
    assert faults(document) == [code]


@pytest.mark.parametrize("tag", ["coins now toll", "coins dropped", "worker dropped"])
def test_a_was_tag_whose_old_name_is_in_use_declares_nothing(town, tag):
    document = town({"LIST": f"# was: {tag}\nLIST"})
    assert list(document["campaign"]["migration"]) == ["origins"]
    assert f"was: {tag}" in fateline.Engine(fateline.load_registry([document])).create_game("town").passages[0].tags


def test_diff_finds_no_change_in_blank_lines_and_comments(town):
    found = comparison(town, {"=== inn": "\n// The inn.\n=== inn", "LIST": "\nLIST"})
    assert (found["changes"], {each["verdict"] for each in found["places"]}) == ([], {"adopts"})


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"Noon": "Midday"}, [("knot", "square", "changed", "text")]),
        ({"+ [Out]": "+ [Sit]\n+ [Out]"}, [("knot", "inn", "changed", 'choice "sit" added')]),
        ({"+ [Out]": "+ {coins} [Out]"}, [("knot", "inn", "changed", 'choice "out" changed')]),
        ({"-= price": "-= 1"}, [("stitch", "square.stalls", "changed", "logic")]),
        ({"lamp, map": "lamp, map, axe"}, [("list", "Kit", "changed", 'item "axe" added')]),
        ({"toll = 2": "toll = 3"}, [("variable", "toll", "changed", "start")]),
        ({"gone win": "gone loss"}, [("ending", "gone", "changed", "outcome")]),
        ({"Worker;": "Hand;"}, [("achievement", "worker", "changed", "name")]),
    ],
)
def test_diff_names_what_changed_and_expects_games_to_adopt(town, edits, expected):
    assert (changes(town, edits), causes(town, edits)) == (expected, [])


def test_diff_lists_declared_renames(town):
    found = comparison(town, RENAMES)
    assert sorted(each["id"] for each in found["changes"] if each["change"] == "renamed") == [
        "Gear", "away", "hand", "plaza", "plaza.booths", "purse", "road", "tavern", "tavern.snug",
    ]  # fmt: skip
    assert ({each["verdict"] for each in found["places"]}, found["undeclaredRenames"]) == ({"adopts"}, [])


def test_diff_points_at_undeclared_renames(folder):
    paths = write("old/town.ink", TOWN), write("new/town.ink", edited(TOWN, {"Kit": "Gear", "inn(": "tavern("}))
    undeclared = report("diff", *paths)["games"][0]["comparisons"][0]["undeclaredRenames"]
    assert [(each["old"], each["new"], each["at"]["line"]) for each in undeclared] == [
        ("inn", "tavern", 29),
        ("Kit", "Gear", 2),
    ]
