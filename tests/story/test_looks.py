"""Cues, the stage and stats, from ink and from YAML, and what each kind of reader is given of them."""

import pytest
from mcp import Client

import fateline
from fateline.agents.observing import observation_of
from fateline.authoring import build
from fateline.authoring.building import build_source
from fateline.core.text import Cue, Picture
from fateline.gym import GameEnv
from fateline.kinds.story.ink.compiler import compile_ink
from fateline.mcp.server import mcp_server
from fateline.sessions.undoing import go_back
from tests.commands import run_fateline
from tests.ink.playing import Reader, written
from tests.mcp_tools.support import call
from tests.support import engine_of, write_json
from tests.terminal.support import Seated, played
from tests.updates.support import Live, edited

pytestmark = pytest.mark.anyio

INK = """\
# Author: Ann Lee
# THEME: Dark
# stylesheet: style.css
# cover: cover.svg
# alt: A tower
# stat: zeal Zeal
# stat: bag Bag
# stat: alarm Alarm; if bag ? brass_key
LIST bag = brass_key, lamp
VAR alarm = 0
VAR zeal = 1
-> hall
== hall
# background: hall.svg
# image: door.svg
# alt: A door
It is <i>dark</i>. # speaker: Bo # portrait: faces/{zeal > 1:glad|sad}.svg # link: https:\\/\\/a.org
- (menu)
+ (knock) [<b>Knock</b> hard # class: loud]
    ~ alarm++
    Rap. # audio: rap.ogg # audioloop: drone.ogg
    -> menu
+ (take) [Take]
    ~ bag += brass_key
    ~ alarm++
    -> menu
+ (fly) [Fly # unclickable]
+ (leave) [Leave] -> yard
== yard
Rain. # background: false
+ (stop) [Stop] -> END
"""
YAML = """\
id: story
title: Story
author: Ann Lee
theme: dark
stylesheet: style.css
cover: cover.svg
cover_alt: A tower
variables:
  zeal: {start: 1, label: Zeal}
  bag: {label: Bag, items: {brass_key: brass key, lamp: lamp}}
  alarm: {start: 0, label: Alarm, if: brass_key}
  brass_key: false
  lamp: false
scenes:
  hall:
    background: hall.svg
    picture: door.svg
    alt: A door
    speaker: Bo
    portrait: "faces/{zeal > 1:glad|sad}.svg"
    link: https://a.org
    text: It is <i>dark</i>.
    goto: menu
  menu:
    choices:
      knock: {text: <b>Knock</b> hard, class: loud, do: alarm += 1, reply: Rap., sound: rap.ogg, music: drone.ogg}
      take: {text: Take, do: brass_key = true; alarm += 1}
      fly: {text: Fly, unclickable: true}
      leave: {text: Leave, goto: yard}
  yard:
    background: false
    text: Rain.
    choices:
      stop: {text: Stop, goto: end}
  end: {ending: neutral}
"""
PICTURES = ("cover.svg", "hall.svg", "door.svg", "faces/glad.svg", "faces/sad.svg")


@pytest.fixture(params=["ink", "yaml"])
def source(request, tmp_path):
    (tmp_path / "faces").mkdir()
    for name in PICTURES:
        (tmp_path / name).write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    for name in ("rap.ogg", "drone.ogg"):
        (tmp_path / name).write_bytes(b"OggS" + bytes(60))
    (tmp_path / "style.css").write_text(".loud { color: red }")
    return written(tmp_path, INK if request.param == "ink" else YAML, f"story.{request.param}")


def rebuilt(source, edits):
    source.write_text(edited(source.read_text(), edits))
    return build(source)


def read(folder, source):
    return Reader(build(written(folder, source)))


def playing(result):
    stage = result.scene.view.kind_view.stage
    return stage and (stage.background, stage.music)


def stats(scene):
    return [(each.var, each.value if each.items is None else each.items) for each in scene.view.kind_view.stats]


def test_tags_and_keys_give_the_same_cues(source):
    game = Reader(build(source))
    assert game.passages[0].cues == (
        Cue("picture", "door.svg", "A door"),
        Cue("speaker", "Bo", picture=Picture("faces/sad.svg")),
        Cue("link", "https://a.org"),
    )
    assert [each.cues for each in game.actions] == [(Cue("class", "loud"),), (), (Cue("unclickable"),), ()]
    assert game.pick(0).passages[0].cues == (Cue("sound", "rap.ogg"),)


@pytest.mark.parametrize(
    ("tags", "cues"),
    [
        ("Clear # rEsTaRt # CLASS : a b", [Cue("clear"), Cue("restart"), Cue("class", "a"), Cue("class", "b")]),
        (
            "LINKOPEN: https:\\/\\/a.org # LINK: http:\\/\\/b.org # LINK: javascript:go()",
            [Cue("link", "https://a.org")],
        ),
        ("IMAGE: a.png # IMAGE: b.png # alt: B", [Cue("picture", "a.png"), Cue("picture", "b.png", "B")]),
        ("alt: A # IMAGE: {1 + 1}.png", [Cue("picture", "2.png", "A")]),
        ("portrait: a.png # alt: A # speaker: Al", [Cue("speaker", "Al", picture=Picture("a.png", "A"))]),
        ("portrait: al_sad # audio: beep # AUDIO: false # clear: sky # image # unclickable", []),
    ],
)
def test_a_line_of_tags_alone_gives_a_passage_with_its_cues(tmp_path, tags, cues):
    first, last = read(tmp_path, f"Hello.\n# {tags}\n* [On] -> END").passages
    assert (first.cues, last.text, list(last.cues)) == ((), "", cues)


@pytest.mark.parametrize(
    ("tag", "advice"),
    [
        ("LINK: https://a.org", "since // starts a comment."),
        ("linkopen: http:\\/\\/a.org", "since // starts a comment."),
        ("IMGAE: a.png", 'Did you mean "# IMAGE: a.png"?'),
        ("audioloop a.ogg", 'Did you mean "# AUDIOLOOP: a.ogg"?'),
        ("link: chapter_two # images: off # sound: a.wav # portrait: ann_sad", None),
    ],
)
def test_a_tag_that_was_surely_meant_as_a_cue_is_pointed_out(tmp_path, tag, advice):
    warnings = compile_ink(written(tmp_path, f"Hello. # {tag}\n* [On] -> END")).warnings
    assert [each.message.endswith(advice) for each in warnings] == [True] * bool(advice)


async def test_the_listing_and_the_stage_have_what_the_top_says(source):
    sessions = fateline.Sessions(engine_of(document := build(source)))
    [listed] = (await sessions.list_campaigns()).campaigns
    assert (listed.author, listed.cover_alt, document["catalog"]["cover"]) == ("Ann Lee", "A tower", "cover.svg")
    stage = (await sessions.create_session("story")).scene.view.kind_view.stage
    assert fateline.to_wire(stage) == {
        "background": "hall.svg", "theme": "dark", "stylesheet": "style.css", "author": "Ann Lee"
    }  # fmt: skip


def test_every_file_is_carried_and_the_story_is_proven_without_a_warning(source):
    assert set(build(source)["files"]) == {*PICTURES, "rap.ogg", "drone.ogg", "style.css"}
    assert build_source(source).warnings == ()
    run = run_fateline("check", source)
    assert (run.returncode, run.stderr, len(run.stdout.splitlines())) == (0, "", 1), run.stdout
    assert "story: proven." in run.stdout


def test_each_file_is_mentioned_with_its_line(tmp_path):
    source = """
        VAR icon = "<img src='icon.png'>"
        VAR cue = "AUDIOLOOP: wind.ogg"
        {icon} <IMG SRC="{cue:a|b}.png"> # {cue}
        * [<img src=go.png> # IMAGE: unheeded.png]
            # image: maps/{icon}.png
        - -> END
        """
    path = written(tmp_path, source)
    assert {(name, role, position.line) for name, role, position in compile_ink(path).mentions} == {
        ("icon.png", "picture", 1), ("wind.ogg", "sound", 2), ("a.png", "picture", 3), ("b.png", "picture", 3),
        ("go.png", "picture", 4), ("maps/{…}.png", "picture", 5),
    }  # fmt: skip
    assert playing(Reader(build(path))) == (None, "wind.ogg")


async def test_background_and_music_are_right_after_a_reload_an_undo_and_a_load(source):
    live = Live(build(source))
    session_id = await live.start("knock", "take", game="story")
    save = await live.sessions.save_game(session_id)
    assert playing(await live.sessions.resume_session(session_id)) == ("hall.svg", "drone.ogg")
    assert playing(await live.play(session_id, "leave")) == (None, "drone.ogg")
    assert playing(await live.sessions.load_game(save.save_id)) == ("hall.svg", "drone.ogg")
    assert playing(await go_back(live.sessions, session_id, 0, None)) == ("hall.svg", None)


async def test_background_and_music_follow_updates(source):
    whole = source.read_text()
    bare = {"# background: hall.svg\n": "", " # audioloop: drone.ogg": "", " # background: false": ""}
    if source.suffix == ".yaml":
        bare = {"    background: hall.svg\n": "", ", music: drone.ogg": "", "    background: false\n": ""}
    live = Live(first := rebuilt(source, bare))
    session_id = await live.start("knock", game="story")
    source.write_text(whole)
    steps = [({}, "hall.svg"), ({"Rap.": "Tap."}, "hall.svg"), ({"hall.svg": "door.svg"}, "door.svg")]
    for edits, background in steps:
        live.publish(rebuilt(source, edits))
        moved = await live.play(session_id, "take")
        assert (moved.updated, playing(moved)) == (True, (background, "drone.ogg"))
    live.publish(first)
    assert playing(await live.play(session_id, "take")) == (None, None)
    assert await live.replays(session_id)


def test_stats_come_as_written_and_a_hidden_one_gives_nothing_away(source):
    engine = engine_of(build(source))
    result = engine.create_game("story")
    seen = []
    for move in ("knock", "take", "knock"):
        result = engine.submit_action(result.state, move)
        changes = [(each.previous, each.value) for each in result.changes if each.visible and "alarm" in each.path]
        seen.append((stats(engine.scene(result.state)), changes))
    assert seen == [
        ([("zeal", 1), ("bag", ())], []),
        ([("zeal", 1), ("bag", ("brass key",)), ("alarm", 2)], []),
        ([("zeal", 1), ("bag", ("brass key",)), ("alarm", 3)], [(2, 3)]),
    ]


def test_diff_names_a_changed_condition_and_music_and_pins_nobody(source):
    old = write_json(source.with_name("old.json"), build(source))
    condition = {"if bag ? brass_key": "if zeal > 0"} if source.suffix == ".ink" else {"if: brass_key": "if: zeal > 0"}
    rebuilt(source, condition | {"drone.ogg": "rap.ogg"})
    shown = run_fateline("diff", old, source).stdout
    assert ('"alarm" changed: condition' if source.suffix == ".ink" else '"stats" changed') in shown
    assert "adopt, 0 stay pinned, 0 depend on the game" in shown


def test_a_label_may_hold_a_semicolon_and_a_condition_needs_no_label(tmp_path):
    game = read(tmp_path, "# stat: b Life; iffy\n# stat: a 0..3; if b > 0\nVAR a = 0\nVAR b = 1\nHi.")
    assert [each.label for each in game.scene.view.kind_view.stats] == ["Life; iffy", "A"]


def test_a_document_without_an_order_shows_stats_by_name():
    variables = {"b": {"label": "B"}, "a": {"label": "A"}}
    document = build({"id": "story", "title": "S", "variables": variables, "scenes": {"end": {"ending": "win"}}})
    assert (document["formatVersion"], stats(Reader(document).scene)) == (2, [("b", 0), ("a", 0)])
    del document["campaign"]["content"]["stats"]
    assert stats(Reader(document).scene) == [("a", 0), ("b", 0)]


def test_a_module_brings_its_stats_its_music_and_its_files(tmp_path):
    module = """
        {id: cave, title: Cave, module: {}, variables: {lit: false, bag: {label: Bag, if: lit, items: {lit: Torch}}},
         scenes: {in: {music: drip.ogg, do: lit = true, ending: win}}}
        """
    host = """
        {id: story, title: Story, variables: {zeal: {label: Zeal}},
         includes: {cave: {file: _cave.yaml, exits: {in: out}}},
         scenes: {top: {choices: {go: {text: Go, goto: cave}}}, out: {ending: win}}}
        """
    written(tmp_path, module, "_cave.yaml")
    (tmp_path / "drip.ogg").write_bytes(b"OggS" + bytes(60))
    game = Reader(document := build(written(tmp_path, host, "story.yaml")))
    assert stats(game.scene) == [("zeal", 0)]
    assert (stats(game.pick(0).scene), playing(game)) == ([("zeal", 0), ("cave::bag", ("Torch",))], (None, "drip.ogg"))
    assert list(document["files"]) == ["drip.ogg"]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"picture: door.svg": "picture: door"}, "with its suffix"),
        ({"https://a.org": "http://a.org"}, "https://"),
        ({"text: Rain.": "alt: Rain."}, '"alt" describes'),
        ({"label: Alarm, ": ""}, 'give it a "label"'),
        ({"lamp: lamp}": "zeal: Zeal}"}, "held while it is true"),
        ({"lamp: lamp}": "lump: Lump}"}, 'Did you mean "lamp"'),
        ({"label: Bag,": "label: Bag, max: 3,"}, 'an inventory has no "max"'),
    ],
)
def test_a_key_that_could_not_work_is_an_error_with_its_line(tmp_path, edits, message):
    text = edited(YAML, edits)
    with pytest.raises(fateline.ContentError) as refusal:
        build(written(tmp_path, text, "story.yaml"))
    [finding] = (each for each in refusal.value.findings if each.severity == "error")
    assert message in finding.message
    assert text.splitlines()[finding.line - 1] != YAML.splitlines()[finding.line - 1]


def test_nobody_can_take_an_unclickable_choice(source):
    game = Reader(build(source))
    assert (game.actions[2].available, game.actions[2].reason) == (False, None)
    assert game.engine.submit_action(game.state, "fly").error.code == "requirement_unmet"


def test_a_choice_is_unclickable_only_while_its_tag_is_there(tmp_path):
    source = """
        VAR coins = 0
        - (top)
        + [Work] {coins < 2: <>}
            ~ coins = MIN(coins + 1, 2)
            -> top
        + {coins > 0} [Hint # UNCLICKABLE] Never read.
        + [Pay {coins < 2:{twice(coins) >= 0: # UNCLICKABLE}}] -> END
        + [Beg # {coins:a|Unclickable}] -> END
        + [Wait{| # unclickable|}] -> END
        + {coins > 0} [Bribe {coins < 2: # UNCLICKABLE} # locked: Not yet.] -> END
        == function twice(it)
        ~ return it * 2
        """
    game, menus = read(tmp_path, source), []
    for _ in range(3):
        menus.append(" ".join(each.label if each.available else f"({each.label})" for each in game.actions))
        game.pick(0)
    assert menus == [
        "Work (Pay) (Beg) Wait (Bribe)",
        "Work (Hint) (Pay) Beg (Wait) (Bribe)",
        "Work (Hint) Pay Beg Wait Bribe",
    ]
    run = run_fateline("check", tmp_path / "story.ink")
    assert (run.returncode, len(run.stdout.splitlines())) == (0, 1), run.stdout


def test_the_prover_does_not_go_through_an_unclickable_choice(tmp_path):
    source = (
        "VAR key = false\n+ [Open {not key: # UNCLICKABLE}]\n# ending: in\n-> END\n+ [<b>Go</b>] -> trap\n== trap\n"
    )
    run = run_fateline("check", written(tmp_path, source + "+ [Out # UNCLICKABLE] -> END"))
    assert run.returncode == 1
    assert "0/1 endings" in run.stdout
    assert "Route: Go" in run.stdout


OPENING = "[Picture: A door]\nBo: It is dark.\n[Link: https://a.org]"


async def test_models_get_clean_text(source):
    sessions = fateline.Sessions(engine_of(build(source)))
    seen = observation_of("story-graph", await sessions.create_session("story"))
    assert seen.text == f"{OPENING}\n\nStats: Zeal 1; Bag none\nLocked: Fly"
    assert [each.label for each in seen.moves] == ["Knock hard", "Take", "Leave"]
    async with Client(mcp_server(sessions)) as client:
        game = await call(client, "start_game", campaignId="story")
        await call(client, "choose", sessionId=game["sessionId"], actionId="knock")
        resumed = await call(client, "continue_game", sessionId=game["sessionId"], transcript=True)
    assert (game["passages"][0]["text"], resumed["transcript"][1]["label"]) == (OPENING, "Knock hard")
    assert "<" not in str(resumed)
    assert "pans" not in str(resumed)


def test_gymnasium_sees_an_inventory_and_clean_text(source):
    env = GameEnv(source, render_mode="ansi")
    before, _ = env.reset(seed=1)
    assert "Knock hard" in env.render()
    after, *_ = env.step(env.action_names.index("take"))
    feature = env.feature_names.index("stat:bag?brass_key")
    assert (before["features"][feature], after["features"][feature]) == (0, 1)


def test_a_map_has_clean_text(source):
    page = source.with_name("map.html")
    assert run_fateline("map", source, "-o", page).returncode == 0
    assert '"title":"Knock hard"' in page.read_text(encoding="utf-8")


def test_the_terminal_describes_pictures_and_takes_a_choice_by_its_clean_words(source):
    output = played(source, typing=["knock hard", "fly", "take", "history"])
    assert "[Picture: A door]\n\nBo: It is dark.\n\nLink: https://a.org\n\nZeal 1   Bag none\n" in output
    assert "3. Fly (locked)\n" in output
    assert "Zeal 1   Bag brass key   Alarm 2" in output
    assert "› Knock hard\n\nRap." in output
    assert "<" not in output


@pytest.mark.slow
def test_the_terminal_shows_styles_and_no_control_codes(tmp_path):
    line = '<h1>Top</h1><i>a</i> <u>b</u> <s>c</s> x<sup>2</sup> <a href="https:\\/\\/a.org">d</a> [red]&\\#8238;'
    with Seated(written(tmp_path, f"{line} # speaker: \x1b[2J\n* [<b>Go</b>] -> END")) as seat:
        shown = seat.read_to("›")
    for part in ("\x1b[1mTop", "\x1b[3ma", "\x1b[4mb", "\x1b[9mc", "x²", "(https://a.org)", "[red]\ufffd", "\x1b[1mGo"):
        assert part in shown
    assert "\x1b[2J" not in shown


def test_a_choice_that_is_only_a_picture_still_has_words(tmp_path):
    (tmp_path / "door.ink").write_text('* [<img src="door.png">] -> END\n', encoding="utf-8")
    engine = fateline.Engine(fateline.load_registry([build(tmp_path / "door.ink")]))
    assert engine.scene(engine.create_game("door").state).actions[0].plain_label == "[Picture: door.png]"
