import json

import pytest

import fateline
from fateline.authoring import build
from tests.authoring.support import game_of, offered, stats, written

SHOP = """
variables:
  coins: {start: 3, min: 0, max: 9, label: Coins}
  bribed: false
  mood: [calm, no, "1.10"]
scenes:
  shop:
    text: You have {coins}.
    choices:
      ask: {text: Ask, once: true, reply: No answer.}
      work: {text: Work, do: coins += 1}
      buy: {text: Buy, needs: coins >= 4 and not bribed, locked: Too dear., do: coins -= 2, goto: home}
      sulk: {text: Sulk, if: visited(shop.work) >= 2, do: mood = no; bribed = yes}
  home: {text: Home., ending: win}
"""


def test_gates_secrets_and_once_only_choices(tmp_path):
    game = game_of(tmp_path, SHOP)
    assert (offered(game), game.actions[2].reason) == (["ask", "work"], "Too dear.")
    game.choose("ask")
    assert (game.text, offered(game)) == ("No answer.\n\nYou have 3.", ["work"])
    game.choose("work")
    assert offered(game) == ["work", "buy"]
    game.choose("work")
    game.choose("sulk")
    assert offered(game) == ["work", "sulk"]
    assert json.loads(game.save())["state"]["kindState"]["variables"] == {"coins": 5, "bribed": True, "mood": "no"}


def test_a_story_stays_at_format_2_unless_it_needs_more(tmp_path):
    assert build(written(tmp_path, SHOP))["formatVersion"] == 2
    assert build(written(tmp_path, SHOP.replace("coins += 1", "coins *= 2")))["formatVersion"] == 3


def test_every_edit_is_a_new_version_and_a_comment_is_not(tmp_path):
    first, commented, edited = (
        build(written(tmp_path, text))["campaign"]["version"]
        for text in (SHOP, f"# Hm.\n{SHOP}", SHOP.replace("dear", "x"))
    )
    assert first.startswith("1.0.0+")
    assert first == commented != edited


@pytest.mark.parametrize(
    ("effects", "n"),
    [
        ("n = m", 7),
        ("n += m * 2", 17),
        ("n = (n + m) / 4", 2),
        ("n = 0 - m / 2", -3),
        ("n %= 2", 1),
        ("n -= -2", 5),
        ("n = min(n, m) + max(n, m)", 10),
        ("n = if(m > n and turn == 0, 1, 2)", 1),
        ("n = visited(a) + visited.b", 1),
        ("n += random(4, 4)", 7),
        ("m = 1; n = m", 1),
    ],
)
def test_effects_work_out_their_values(tmp_path, effects, n):
    game = game_of(
        tmp_path,
        f"""
        variables: {{n: {{start: 3, label: N}}, m: 7}}
        scenes:
          a: {{choices: {{go: {{text: Go, do: "{effects}", goto: b}}}}}}
          b: {{ending: win}}
        """,
    )
    game.choose("go")
    assert stats(game) == {"n": n}


def test_a_roll_that_is_taken_away_covers_its_whole_range(tmp_path):
    story = "variables: {n: {start: 10, label: N}}\nscenes: {a: {do: 'n -= random(1, 3)', ending: win}}"
    document = build(written(tmp_path, story))
    assert {stats(fateline.Game(document, seed=str(seed)))["n"] for seed in range(40)} == {7, 8, 9}


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("n", True),
        ("4 > n", True),
        ("n > m", False),
        ("n + 4 == m", True),
        ("n in [1, 3]", True),
        ("mood not in [calm, sad]", False),
        ("mood == other", True),
        ("not visited(a) or achieved(none)", False),
        ("ending", False),
    ],
)
def test_conditions_mean_what_they_say(tmp_path, condition, holds):
    game = game_of(
        tmp_path,
        f"""
        variables: {{n: 3, m: 7, mood: [calm, sad], other: [calm, sad]}}
        scenes:
          a: {{choices: {{go: {{text: Go, if: "{condition}", goto: b}}}}}}
          b: {{ending: win}}
        achievements: {{none: {{name: None, when: false}}}}
        """,
    )
    assert offered(game) == ["go"] * holds


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("{n} {n == 1:coin|coins}", "2 coins"),
        ("{secret:Hush|Speak}{secret:, you}.", "Speak."),
        ("{n:none|one|{secret:x|two}}", "two"),
        ("{n * 10} pence", "20 pence"),
        (r"\{n\} or {n}, a | b <> c\d", r"{n} or 2, a | b <> c\d"),
    ],
)
@pytest.mark.parametrize("onward", ["goto: b", "ending: win", "chance: {x: {do: n = 9, goto: b}}", "tags: t, goto: b"])
def test_text_sees_the_scenes_own_effects_however_it_goes_on(tmp_path, text, shown, onward):
    game = game_of(
        tmp_path,
        f"""
        variables: {{n: {{start: 1, label: N}}, secret: false}}
        scenes:
          a: {{text: '{text}', do: n += 1, {onward}}}
          b: {{ending: win}}
        """,
    )
    assert game.text == shown


def test_a_menus_effects_apply_on_arriving_and_not_on_staying(tmp_path):
    game = game_of(
        tmp_path,
        """
        variables: {n: {label: N}}
        scenes:
          hall:
            do: n += 1
            choices: {stay: {text: Stay}, again: {text: Again, goto: hall}}
        """,
    )
    assert [(game.choose(move).ok, stats(game)["n"]) for move in ("stay", "again", "stay")] == [(1, 1), (1, 2), (1, 2)]


def test_branches_typed_text_and_tags(tmp_path):
    game = game_of(
        tmp_path,
        """
        variables: {name: {type: text, start: stranger}, coins: 2}
        scenes:
          gate:
            choices:
              sign:
                text: Sign as {name}
                ask: name
                tags: "icon: {pen}"
                branch:
                  rich: {if: coins > 5, goto: town}
                  poor: {reply: "Move along, {name}.", goto: town}
          town: {text: Town., tags: [music], ending: neutral}
        """,
    )
    assert (game.actions[0].label, game.actions[0].tags) == ("Sign as stranger", ("icon: {pen}",))
    game.choose("sign", {"text": "Zoë {coins} <b>"})
    assert (game.text, game.scene.body.tags) == ("Move along, Zoë {coins} <b>.\n\nTown.", ("music",))


def test_a_renamed_scene_keeps_its_used_choices_and_its_saves(tmp_path):
    before = game_of(tmp_path, SHOP)
    before.choose("ask")
    before.choose("work")
    renamed = (
        SHOP.replace("  shop:\n", "  store:\n    was: shop\n")
        .replace("shop.work", "store.work")
        .replace("ask: {", "enquire: {was: ask, ")
        .replace("coins: {", "cash: {was: coins, ")
        .replace("{coins}", "{cash}")
        .replace("coins ", "cash ")
    )
    after = fateline.Game.load(build(written(tmp_path, renamed)), before.save())
    assert (after.text, offered(after)) == ("You have 4.", ["work", "buy"])


def test_a_module_is_included_from_its_file(tmp_path):
    cave = """
        module: {inputs: gold, outputs: gold}
        variables: {gold: 0}
        scenes:
          mouth: {text: A cave., choices: {dig: {text: Dig, do: gold += 5, goto: out}}}
          out: {text: Daylight., ending: neutral}
        """
    written(tmp_path, cave, "_cave.yaml", "id: cave\ntitle: Cave\n")
    game = game_of(
        tmp_path,
        """
        variables: {coins: {start: 1, label: Coins}}
        includes:
          cave: {file: _cave.yaml, exits: {out: home}, inputs: {gold: coins}, outputs: {gold: coins}}
        scenes:
          road: {goto: cave}
          home: {text: "Home with {coins}.", ending: win}
        """,
    )
    game.choose("dig")
    assert game.text == "Daylight.\n\nHome with 6."


def test_python_data_builds_as_its_yaml_does(tmp_path):
    data = {
        "id": "tale",
        "title": "A Tale",
        "variables": {"n": 1, "seen": False},
        "scenes": {"a": {"text": "no", "do": ["n += 1"], "goto": "b"}, "b": {"ending": "win"}},
    }
    story = "variables: {n: 1, seen: no}\nscenes: {a: {text: no, do: n += 1, goto: b}, b: {ending: win}}"
    assert build(data) == build(written(tmp_path, story))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: f"---\n{text}...\n",
        lambda text: text.replace(": {", ":\t{"),
    ],
)
def test_a_file_as_people_save_it_builds_the_same(tmp_path, saved):
    path = written(tmp_path, SHOP.replace("Home.", "Café."))
    clean = build(path)
    path.write_bytes(saved(path.read_text(encoding="utf-8")).encode())
    assert build(path) == clean


def test_text_that_looks_like_something_else_stays_text(tmp_path):
    story = "version: 1.10\nscenes: {no: {text: 12:30, choices: {on: {text: null, goto: 010}}}, 010: {ending: win}}"
    document = build(written(tmp_path, story))
    game = fateline.Game(document)
    assert (document["campaign"]["version"][:5], game.text, game.actions[0].label) == ("1.10+", "12:30", "null")
    assert game.choose("on").ok
    assert game.outcome.ending_id == "010"
