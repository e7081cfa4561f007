"""What a build warns of in a story that plays, and what it leaves alone."""

import os
import re

import pytest

from fateline.authoring.building import build_source
from fateline.cli.build_cache import built_from
from tests.ink.playing import written

VARIABLES = """\
VAR a = 2
VAR b = 3
VAR c = 4
VAR half = 0.5
VAR yes = true
VAR no = false
VAR name = ""
LIST bag = rope, lamp
"""


def warned(folder, source, code):
    return [(each.line, each.message) for each in build_source(written(folder, source)).warnings if each.code == code]


def quotes_in(message):
    return re.findall(r'"([^"]*)"', message)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("- (town)\n+ [Shop] -> shop ->\n+ [Again] -> shop ->\n- -> town\n== shop\n+ [Leave] -> town", [(2, "shop")]),
        ("-> shop ->\nBack.\n-> END\n== shop\nHi. -> END", [(1, "shop")]),
        ("-> outer ->\nBack.\n== outer\n-> inner ->\n->->\n== inner\nHi. -> DONE", [(4, "inner")]),
        ("-> k\n== k\n* Die -> death -> END\n== death\nDead. -> END", []),
        ("* Die\n-> death ->\n== death\nDead. -> END", []),
        ("-> shop ->\nBack.\n== shop\n->-> home\n== home\n-> END", []),
        ("-> shop ->\nBack.\n== shop\n* Stay -> END\n* Go -> door\n== door\n->->", []),
    ],
)
def test_a_tunnel_that_never_returns_is_named_once(tmp_path, source, expected):
    found = warned(tmp_path, source, "ink_tunnel_never_returns")
    assert [(line, quotes_in(message)[0]) for line, message in found] == expected


@pytest.mark.parametrize("choice", ["* [] Too late.", "* [ ]", "+ {true} [] -> END", '* [{""}]', "* [# icon] Late."])
def test_a_blank_choice(tmp_path, choice):
    assert [line for line, _ in warned(tmp_path, f"* A\n{choice}", "ink_blank_choice")] == [2]


@pytest.mark.parametrize("choice", ["* ->", "* -> END", "* {true} -> END", "* [{1}]", "* [{a|}]", "* A[] b"])
def test_a_fallback_or_a_choice_that_may_have_text_is_not_blank(tmp_path, choice):
    assert warned(tmp_path, f"* A\n{choice}", "ink_blank_choice") == []


@pytest.mark.parametrize(
    ("typed", "in_ink", "usual"),
    [
        ("100 * a / b", "100 * (a / b)", "(100 * a) / b"),
        ("a*3/4", "a * (3 / 4)", "(a * 3) / 4"),
        ("half * a / b", "half * (a / b)", "(half * a) / b"),
        ("a * b mod c", "a * (b mod c)", "(a * b) mod c"),
        ("a / b % c", "a / (b % c)", "(a / b) % c"),
        ("a * (b + 1) / c * 2", "a * ((b + 1) / c) * 2", "(a * (b + 1)) / c * 2"),
        ("a * b / c % 5", "a * (b / (c % 5))", "((a * b) / c) % 5"),
        ("yes or no and a > 1", "(yes or no) and a > 1", "yes or (no and a > 1)"),
        ("a && b || c && no", "(a && b || c) && no", "(a && b) || (c && no)"),
        ("not a == b", "(not a) == b", "not (a == b)"),
        ("not a + 1 > b", "(not a) + 1 > b", "not (a + 1 > b)"),
        ("not bag has rope", "(not bag) has rope", "not (bag has rope)"),
        ("!bag ? rope", "(!bag) ? rope", "!(bag ? rope)"),
        ("a < b < c", "(a < b) < c", "a < b and b < c"),
        ("yes == b < c", "(yes == b) < c", "yes == (b < c)"),
        ("bag + rope - lamp", "bag + (rope - lamp)", "(bag + rope) - lamp"),
    ],
)
def test_an_expression_that_ink_groups_in_its_own_way(tmp_path, typed, in_ink, usual):
    [(line, message)] = warned(tmp_path, f"{VARIABLES}~ temp t = 1 + ({typed})", "ink_grouping")
    assert (line, quotes_in(message)) == (9, [typed, in_ink, usual])
    assert warned(tmp_path, f"{VARIABLES}~ temp t = {in_ink}\n~ t = {usual}", "ink_grouping") == []


@pytest.mark.parametrize(
    "typed",
    [
        *("a + b - c", "a - b + c", "a / b * c", "a % b / c", "a + b * c", "a * 10 / 5", "1 * a / b", "a * b / 2.0"),
        *("a * half / b", "a * FLOAT(b) / c", "yes and no or a", "not yes and no", "not a == 0", "not yes == no"),
        *("!a == b", "not (a) == b", "a < b == yes", "-a * b", " * ".join("a" * 900)),
    ],
    ids=lambda typed: typed[:20],
)
def test_a_grouping_that_is_usual_or_changes_nothing(tmp_path, typed):
    assert warned(tmp_path, f"{VARIABLES}~ a += {typed}", "ink_grouping") == []


def test_the_condition_of_a_tag_is_looked_at_too(tmp_path):
    assert [line for line, _ in warned(tmp_path, f"{VARIABLES}# assert: always a or b and c", "ink_grouping")] == [9]


@pytest.mark.parametrize(
    ("tag", "meant"),
    [
        ("asert: a > 0", "assert: a > 0"),
        ("Assert: yes", "assert: yes"),
        ("assert a > 0", "assert: a > 0"),
        ("asset: always yes", "assert: always yes"),
        ("stats: a", "stat: a"),
        ("state: a 0..9", "stat: a 0..9"),
        ("bound: a 0..9", "bounds: a 0..9"),
        ("endng: home", "ending: home"),
        ("edning: home", "ending: home"),
        ("ending home win", "ending: home win"),
        ("prof: entry", "proof: entry"),
        ("acheivment: x; X; Why.", "achievement: x; X; Why."),
        ("mid-game: a = 1", "midgame: a = 1"),
        ("Was: d now a", "was: d now a"),
        ("Title: The Toll", "title: The Toll"),
    ],
)
def test_a_near_miss_of_one_of_our_tags(tmp_path, tag, meant):
    [(line, message)] = warned(tmp_path, f"{VARIABLES}# {tag}\nHi.", "ink_misspelt_tag")
    assert (line, quotes_in(message)) == (9, [f"# {tag}", f"# {meant}"])


@pytest.mark.parametrize(
    ("tag", "meant"),
    [
        ('IMAGE: "old map.png"', "IMAGE: old map.png"),
        ("image: “map.png”", "image: map.png"),
        ("BACKGROUND: url(art/sky.JPG)", "BACKGROUND: art/sky.JPG"),
        ("AUDIO: rain.ogg loop", "AUDIO: rain.ogg"),
        ('portrait: "{1}.png"', "portrait: {…}.png"),
        ("cover: 'cover.png'", "cover: cover.png"),
        ("portrait: ann_sad", None),
        ("BACKGROUND: false", None),
        ('music: "rain.ogg"', None),
    ],
)
def test_a_files_name_with_something_around_it(tmp_path, tag, meant):
    found = warned(tmp_path, f"# {tag}\nHi.", "ink_misspelt_tag")
    assert [quotes_in(message) for _, message in found] == ([[f"# {meant}"]] if meant else [])


def test_a_near_miss_on_a_choice(tmp_path):
    source = f"{VARIABLES}* {{a}} Pay # lockd: No money.\n* [Sign # Input: name]\n* [Go # Locked: true]"
    assert [line for line, _ in warned(tmp_path, source, "ink_misspelt_tag")] == [9, 10]


def test_the_tags_of_other_games_are_left_alone(tmp_path):
    tags = [
        *("speaker: Ann", "state: happy", "state: a", "start: a", "author: Ann", "IMAGE: x", "sound: a 1..3"),
        *("wait: 2", "style: dark", "asset: bg/forest", "stats: show", "sounds: a 1..3", "pending: x", "end: day"),
        *("ending credits", "ENDING: Good End", "Achievement: FIRST_BLOOD", "war: on", "prof: Oak", "Title: Part 2"),
    ]
    assert warned(tmp_path, VARIABLES + "".join(f"Hi. # {tag}\n" for tag in tags), "ink_misspelt_tag") == []


def test_a_function_with_text_that_nothing_calls(tmp_path):
    source = """
        EXTERNAL fallback()
        VAR held = -> by_value
        {used()}
        == function helper
        Only for the lost.
        == function lost
        Two words{helper()}{lost()}
        == function used
        Seen.
        == function by_value
        Seen.
        == function fallback
        Seen.
        == function silent
        ~ return "Unseen."
        == function hosted
        # proof: entry
        {inner()}
        == function inner
        Seen.
        == function parked
        # proof: unreachable
        Unseen.
        """
    [(line, message)] = warned(tmp_path, source, "ink_unused_function")
    assert (line, quotes_in(message)[:2], "(2 words)" in message) == (6, ["lost", "Two words"], True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("-> END\nOne two three four.\nFive six seven.", [(4, '"One two three four. Five six…" (7 words)')]),
        ("{k:\n-> END\n- else:\n-> k\n}\nLost.", [(8, '"Lost." (1 word)')]),
        ("* A -> END\n* B -> END\n- Lost.", [(5, '"Lost." (1 word)')]),
        ("* A -> END\nOne. -> k\n* B -> END\nTwo.", [(4, '"One." (1 word)'), (6, '"Two." (1 word)')]),
        ("-> END\n{k:\nOne.\n- else:\nTwo.\n}\nThree.", [(5, '"One. Two. Three." (3 words)')]),
        ("{k:\n-> END\nLost.\n}\nSeen.", [(5, '"Lost." (1 word)')]),
        ("{f()}\n== function f\n~ return 1\nLost.", [(6, '"Lost." (1 word)')]),
        ("-> on\n- (on) Seen.\n{k: -> END}\nSeen.\n<- k\nSeen.", []),
        ("-> END\n# proof: unreachable\nOld. -> k\nOlder.", []),
        ("-> END\nOld.\nOlder. # proof: unreachable", []),
        ("* A -> END\nOld. # proof: unreachable\n* B -> END\nLost.", [(6, '"Lost." (1 word)')]),
    ],
)
def test_each_run_of_dead_text_is_reported_once(tmp_path, body, expected):
    found = warned(tmp_path, f"-> k\n== k\n{body}", "ink_unreachable")
    assert [(line, message.partition(": ")[2][:-1]) for line, message in found] == expected


def test_a_knot_that_is_meant_to_be_out_of_reach_covers_its_stitches_and_where_it_leads(tmp_path):
    source = "Hi.\n== debug\n# proof: unreachable\n= a\n-> cheat\n= b\n-> END\n== cheat\n-> END\n== lost\n-> END"
    assert warned(tmp_path, source, "unreachable_node") == [(10, 'nothing leads to "lost".')]


def test_missing_pictures(tmp_path):
    for name in ("Map.png", "old map.png"):
        (tmp_path / name).touch()
    source = r"""
        # IMAGE: gone.png
        # IMAGE: gone.png
        # IMAGE: art/a.png
        # IMAGE: art/b.png
        # IMAGE: Map.png
        # IMAGE: old%20map.png
        # IMAGE: https:\/\/example.org/a.png
        # IMAGE: {1}.png
        # IMAGE: castle
        Hi.
        """
    assert warned(tmp_path, source, "missing_picture") == [
        (1, 'there is no picture "gone.png" beside the story.'),
        (3, 'there is no folder "art" beside the story, so 2 pictures are missing.'),
    ]


def test_the_cache_notices_a_picture_come_and_go(tmp_path):
    path = written(tmp_path, "# IMAGE: map.png\n* Go -> END")
    build_source(path)
    for each in tmp_path.glob("story.*"):
        os.utime(each, (0, 0))
    seen = []
    for change in (lambda: None, (tmp_path / "map.png").touch, (tmp_path / "map.png").unlink):
        change()
        seen.append([each.code for each in built_from(path).warnings])
    assert seen == [["missing_picture"], [], ["missing_picture"]]
