"""What the author's panel learns of a game: its variables, and the lines that its text was written on."""

import random
import re
import shutil
from pathlib import Path

import pytest

from fateline import Engine, Sessions
from fateline.cli.content import read_content, registry_of
from fateline.desk.examination import NoAnswer
from fateline.desk.panel.games import Game
from fateline.desk.panel.protocol import PassageQuery

pytestmark = pytest.mark.anyio

INK = """\
INCLUDE parts/cellar.ink
LIST bag = (rope), lamp
LIST shed = lamp, spade
VAR gold = 3
VAR share = 1.0
VAR name = "Zoë"
VAR way = -> hall
-> hall
=== hall
~ temp doors = 2
Again.
{name}
It is <>
~ gold = gold
{dark()}.
* (down) [Go down]
    ~ bag += bag.lamp
    ~ way = -> hall.down
    ~ gold = 4
    -> cellar(gold) -> yard
=== yard
Again.
+ [Rest] -> yard
=== function dark()
dark
"""
CELLAR = """\
=== cellar(ref purse)
~ temp steps = 12
Cold.
* [Climb] ->->
"""
YAML = """\
id: ferry
title: Ferry
variables:
  coins: {start: 2, label: Coins}
  mood: [calm, angry]
includes:
  toll: {file: toll.yaml, exits: {paid: shore}}
scenes:
  quay:
    text: |
      The quay is wet,
      and the gulls are loud.

      You have {coins} coins.
    choices:
      board:
        text: Board.
        do: mood = angry
        reply: The plank bends.
        goto: toll
  shore: {text: The shore., ending: win}
"""
TOLL = """\
id: toll
title: Toll
module: {}
variables:
  owed: 1
scenes:
  gate:
    text: A gate.
    choices:
      pay: {text: Pay., goto: paid}
  paid: {text: Paid., ending: win}
"""


class Played:
    """A session of a source, as the panel sees it."""

    def __init__(self, source):
        built, *_ = documents = read_content([str(source)])
        registry = registry_of(documents)
        engine = Engine(registry)
        self.sessions = Sessions(engine)
        self.game = Game(built, registry.latest(built.document["campaign"]["id"]), engine, self.sessions)
        self.sources = {file: Path(file).read_text(encoding="utf-8-sig").split("\n") for file in self.game.files}

    async def start(self, seed="a"):
        self.last = await self.sessions.create_session(self.game.campaign.id, seed=seed)
        self.id = self.last.session_id
        return self

    async def choose(self, index=0):
        self.last = await self.sessions.submit_action(self.id, self.last.scene.actions[index].id)

    async def variables(self, counts=False):
        found = (await self.game.inspect(self.id)).variables
        return {
            f"{each.scope}:{each.name}".lstrip(":"): each.value if each.before is None else (each.before, each.value)
            for each in found
            if each.is_count == counts
        }

    async def places(self, turn, passage, paragraph=""):
        return await self.game.places(self.id, PassageQuery(turn, passage, paragraph), self.sources)

    async def lines(self, *asked):
        return [named(each) for each in await self.places(*asked)]


def named(place):
    return f"{Path(place.file).name}:{place.line}"


def written(folder, files, newline="\n", encoding="utf-8"):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding=encoding, newline=newline)
    return folder / next(iter(files))


@pytest.fixture(params=[("\n", "utf-8"), ("\r\n", "utf-8-sig")], ids=["plain", "saved on Windows"])
def saved(request, tmp_path):
    return lambda files: Played(written(tmp_path, files, *request.param)).start()


async def test_ink_values_are_spelt_as_the_author_would_with_what_the_move_changed(saved):
    played = await saved({"tale.ink": INK, "parts/cellar.ink": CELLAR})
    fixed = {"shed": "()", "share": "1.0", "name": '"Zoë"', "hall:doors": "2"}
    assert await played.variables() == fixed | {"bag": "(rope)", "gold": "3", "way": "-> hall"}
    await played.choose()
    assert await played.variables() == fixed | {
        "bag": ("(rope)", "(rope, bag.lamp)"),
        "gold": ("3", "4"),
        "way": ("-> hall", "-> hall.down"),
        "cellar:purse": ("", "ref gold"),
        "cellar:steps": ("", "12"),
    }
    assert {"hall": "1", "hall.down": ("", "1")}.items() <= (await played.variables(counts=True)).items()
    inspection = await played.game.inspect(played.id)
    declared = {each.name: named(each.place) for each in inspection.variables}
    assert [declared[name] for name in ("gold", "bag", "steps", "purse", "hall.down")] == [
        *("tale.ink:4", "tale.ink:2", "cellar.ink:2", "cellar.ink:1", "tale.ink:16")
    ]
    assert (inspection.section.name, named(inspection.section.place)) == ("cellar", "cellar.ink:1")
    await played.choose()
    assert [name for name, value in (await played.variables()).items() if ":" in name or type(value) is tuple] == []


async def test_going_back_shows_what_the_move_before_changed(saved):
    played = await saved({"tale.ink": INK, "parts/cellar.ink": CELLAR})
    for _ in range(5):
        await played.choose()
    played.id = (await played.sessions.branch_session(played.id, 1)).session_id
    assert (await played.variables())["gold"] == ("3", "4")


async def test_each_passage_of_ink_leads_to_its_own_lines(saved):
    played = await saved({"tale.ink": INK, "parts/cellar.ink": CELLAR})
    assert [each.name for each in played.game.listed(None).sections] == ["hall", "hall.down", "yard", "cellar"]
    assert named(await played.game.place_of_choice(played.id, "down")) == "tale.ink:16"
    await played.choose()
    await played.choose()
    assert [await played.lines(0, number) for number in range(3)] == [
        ["tale.ink:11"],
        ["tale.ink:12"],
        ["tale.ink:13", "tale.ink:15", "tale.ink:25"],
    ]
    assert (await played.lines(1, 0), await played.lines(2, 0)) == (["cellar.ink:3"], ["tale.ink:22"])
    assert (await played.lines(1, None), await played.lines(2, None)) == (["tale.ink:16"], ["cellar.ink:4"])
    for asked in ((0, None), (0, 9), (0, -1)):
        with pytest.raises(NoAnswer):
            await played.lines(*asked)


async def test_yaml_leads_to_the_paragraph_and_into_a_module(saved):
    played = await saved({"ferry.yaml": YAML, "toll.yaml": TOLL})
    assert [each.name for each in played.game.listed(None).sections] == [
        "toll",
        "quay",
        "shore",
        "toll::gate",
        "toll::paid",
    ]
    assert await played.lines(0, 0, "The quay is wet, and the gulls are loud.") == ["ferry.yaml:11", "ferry.yaml:12"]
    assert await played.lines(0, 0, "You have 2 coins.") == ["ferry.yaml:14"]
    await played.choose()
    assert await played.variables() == {"coins": "2", "mood": ("calm", "angry"), "toll::owed": "1"}
    assert [await played.lines(1, number) for number in (None, 0, 1)] == [
        ["ferry.yaml:16"],
        ["ferry.yaml:19"],
        ["toll.yaml:8"],
    ]
    assert named(await played.game.place_of_choice(played.id, "pay")) == "toll.yaml:10"


@pytest.mark.slow
@pytest.mark.parametrize(
    "story",
    [
        "the-intercept/TheIntercept.ink",
        "stories/cs247/main.ink",
        "stories/emoji/LD41 Emoji.ink",
        "stories/innkeeper/story.ink",
        "stories/roguelike/ink_roguelike.ink",
    ],
)
async def test_the_words_of_other_peoples_stories_are_on_the_lines_that_are_named(shared, tmp_path, story):
    source = shared / "conformance" / "ink" / story
    played = Played(shutil.copytree(source.parent, tmp_path / "story", copy_function=shutil.copyfile) / source.name)
    await played.start()
    chance, traced = random.Random(1), 0
    for turn in range(25):
        for number, passage in enumerate(played.last.passages):
            if passage.text.strip():
                text = " ".join(played.sources[at.file][at.line - 1] for at in await played.places(turn, number))
                words = re.findall(r"[^\W\d]{3,}|[^\x00-\x7f]", passage.text)
                assert "{" in text or [word for word in words if word not in text] == [], "Only braces print more."
                traced += all(word in text for word in words)
        if not (actions := [n for n, each in enumerate(played.last.scene.actions) if each.available]):
            break
        await played.choose(chance.choice(actions))
    assert traced > 10
