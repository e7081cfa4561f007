"""A rename is right if the story still builds and plays the same, and saves from under every earlier name adopt."""

import random
import shutil
import unicodedata

import pytest

import fateline
from fateline.authoring import build
from fateline.authoring.unsaved import unsaved
from fateline.desk.language import Refused
from tests.yaml_editor.support import (
    HARBOUR,
    PACKAGE,
    PROJECT,
    faults_of,
    index_of,
    named,
    played,
    rename,
    text_of,
    write,
)

STARTER = (PACKAGE / "kinds/story/starters/starter.yaml").read_text(encoding="utf-8")
BUNDLED = PACKAGE / "games/faithful-rendering/faithful-rendering.yaml"


def built(main):
    with unsaved({}):
        return build(main)


def renamable(index):
    return [each for each in index.symbols if each.sort not in ("key", "file") and each.noun != "ending"]


def texts_of(document):
    return sorted(text for text in document["strings"].values() if "{" not in text)


class Versions:
    """Keeps games from every version of a story, and tries them on each later one."""

    def __init__(self, main, seeds="ab"):
        self.main, self.seeds, self.saves = main, seeds, []
        self.first = built(main)
        self.plays = [played(self.first, seed, 14) for seed in seeds]
        self.keep(self.plays)

    def keep(self, plays):
        for game, _ in plays:
            while game.scene.status != "active":
                game.undo()
            self.saves.append((game.save(), game.scene))

    def check(self):
        document = built(self.main)
        assert texts_of(document) == texts_of(self.first)
        plays = [played(document, seed, 14) for seed in self.seeds]
        assert [seen for _, seen in plays] == [seen for _, seen in self.plays]
        for save, scene in self.saves:
            loaded = fateline.Game.load(document, save).scene
            assert loaded.body.text == scene.body.text
            assert [(each.label, each.available) for each in loaded.actions] == [
                (each.label, each.available) for each in scene.actions
            ]
        if (pack := self.main.with_name("winter.yaml")).exists():
            assert fateline.load_registry([document, built(pack)]).warnings == ()
        self.keep(plays)


def rename_each(main, rounds, seeds):
    """A round has a new name, or none for the first, and which symbols get it. The nth is still the nth afterwards."""
    versions, old = Versions(main, seeds), [each.name for each in renamable(index_of(main))]
    for name, numbers in rounds.items():
        for number in numbers:
            rename(
                main, lambda index, number=number: renamable(index)[number], f"{name}_{number}" if name else old[number]
            )
        assert [each.name == old[n] for n, each in enumerate(renamable(index_of(main))) if n in numbers] == [
            not name
        ] * len(numbers)
        versions.check()


@pytest.mark.slow
@pytest.mark.parametrize("files", [PROJECT, {"starter.yaml": STARTER}], ids=["every style", "starter"])
def test_everything_can_be_renamed_again_and_back(folder, files):
    main = write(folder, files)
    numbers = [n for n, each in enumerate(renamable(index_of(main))) if each.name != "very sad"]
    rename_each(main, {"first": numbers, "second": numbers[::7], "": numbers[::7]}, "abcd")


@pytest.mark.slow
def test_things_in_the_bundled_story_can_be_renamed(folder):
    shutil.copytree(BUNDLED.parent, folder / "game")
    main = (folder / "game" / BUNDLED.name).resolve()
    rename_each(main, {"new": random.Random(1).sample(range(len(renamable(index_of(main)))), 3)}, "a")


def test_a_rename_leaves_prose_comments_and_namesakes_alone(folder):
    main = write(folder, PROJECT)
    rename(main, "variables/coins", "gold")
    text = main.read_text(encoding="utf-8")
    assert "  gold: {start: 3, min: 0, max: 20, label: coins, was: coins}\n" in text
    assert "You have {gold} coins, \\{coins\\}, {name}." in text
    assert "{mood == angry:loud, and {gold:no|one|some} coins" in text
    assert "text: >  # a comment, with {coins}" in text
    assert "locked: No {coins}." in text
    assert text.replace(", was: coins", "").replace("gold", "coins") == HARBOUR


@pytest.mark.parametrize(
    ("symbol", "names", "written"),
    [
        ("scenes/cellar", ["a"], "  a:\n    was: cellar\n    text: Cellar.\n"),
        ("scenes/cellar", ["a", "b", "c"], "  c:\n    was: [cellar, a, b]\n"),
        ("scenes/cellar", ["a", "b", "cellar"], "  cellar:\n    was: [b, a]\n"),
        ("variables/bribed", ["a"], "  a: {start: false, was: bribed}\n"),
        ("variables/seen", ["a"], "  a: {was: seen}\n"),
        ("variables/mood", ["a"], "  a:\n    was: mood\n    values:\n      - calm\n"),
        ("variables/bag", ["a"], "  a: {label: Bag, if: coins > 0, items: {rope: rope}}\n"),
        ("scenes/room-14/leave", ["a"], "      a: {<<: *leave, was: leave}\n"),
        ("scenes/quay/leave", ["a"], "      a:\n        was: leave\n        <<: &leave\n          text: Leave\n"),
    ],
)
def test_was_is_written_in_the_style_of_what_is_there(folder, symbol, names, written):
    main = write(folder, PROJECT)
    for name in names:
        rename(main, symbol, name)
        symbol = f"{symbol.rpartition('/')[0]}/{name}"
    assert written in main.read_text(encoding="utf-8")


def test_a_list_of_former_names_keeps_its_comments(folder):
    was = "  sea:\n    was:\n      - ocean  # Until spring.\n    text: Sea.\n    ending: win\n"
    main = write(folder, {"a.yaml": f"id: a\ntitle: A\nscenes:\n{was}"})
    rename(main, "scenes/sea", "bay")
    assert "      - ocean  # Until spring.\n      - sea\n" in main.read_text(encoding="utf-8")


def test_a_value_is_renamed_wherever_it_can_be_copied_to_and_nowhere_else(folder):
    main = write(folder, PROJECT)
    versions = Versions(main)
    for old, new in (("calm", "quiet"), ("quiet", "still")):
        rename(main, f"variables/mood/{old}", new)
        versions.check()
    rename(main, "variables/mood/very sad", "low and very low")
    versions.check()
    text = main.read_text(encoding="utf-8")
    assert text.count("values_were: {still: [calm, quiet], low and very low: very sad}") == 2
    assert "weather: [calm, wild]" in text
    assert "mood == still" in (folder / "winter.yaml").read_text(encoding="utf-8")


def test_a_rename_in_a_module_reaches_each_story_and_pack_that_uses_it(folder):
    other = HARBOUR.replace("id: harbour", "id: port").replace("_lighthouse", "../game/_lighthouse")
    write(folder, {f"game/{name}": text for name, text in PROJECT.items()} | {"sequel/port.yaml": other})
    module = (folder / "game/_lighthouse.yaml").resolve()
    rename(module, "scenes/done", "lit")
    rename(module, "variables/sky/wild", "rough")
    for name in ("game/harbour.yaml", "game/winter.yaml", "sequel/port.yaml"):
        assert "exits: {lit: quay," in (folder / name).read_text(encoding="utf-8")
        assert faults_of(folder / name) == []
    assert "weather = rough" in (folder / "sequel/port.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: unicodedata.normalize("NFD", text.replace("coins", "pièces").replace("for {", "é👩‍👩‍👧한 {")),
        lambda text: "---\n" + "".join(f"  {line}" for line in text.splitlines(keepends=True)) + "...\n",
    ],
    ids=["windows", "decomposed", "indented"],
)
def test_files_as_people_save_them_are_renamed_alike(folder, resave):
    main = write(folder, {"harbour.yaml": resave(HARBOUR), "_lighthouse.yaml": PROJECT["_lighthouse.yaml"]})
    index = index_of(main)
    for use in index.uses:
        assert unicodedata.normalize("NFC", text_of(use.span)) == use.symbol.name
    versions = Versions(main, "a")
    rename(main, lambda index: renamable(index)[0], "gold")
    rename(main, "variables/mood", "temper")
    versions.check()


@pytest.mark.parametrize(
    ("symbol", "name", "change", "reason"),
    [
        ("scenes/quay", "sea", None, "already called"),
        ("scenes/quay", "tower", None, "already called"),
        ("scenes/sea", "rest", None, "already called"),
        ("scenes/quay/work", "sign", None, "already called"),
        ("scenes/room-14/wait", "down", None, "already called"),
        ("variables/coins", "bag", None, "already called"),
        ("variables/mood/calm", "angry", None, "already called"),
        ("variables/coins", "turn", None, "reserved"),
        ("variables/coins", "my coins", None, "letters, digits"),
        ("includes/tower", "Tower", None, "lower-case"),
        ("variables/mood", "calm", None, "no longer mean"),
        ("variables/seen", "yes", None, "no longer mean"),
        ("variables/mood/calm", "mood", None, "no longer mean"),
        ("variables/mood/calm", "at ease", None, "no longer mean"),
        ("scenes/cellar", "2nd", None, "no longer mean"),
        ("rest", "sleep", None, "migrations"),
        ("scenes", "places", None, "cannot be renamed"),
        ("scenes/quay", "pit", ("text: Cellar.", "text: Cellar.\n    was: pit"), "a save could mean either"),
        ("variables/coins", "luck", ("start: quay", "dropped: {variables: luck}"), "said to be dropped"),
        ("scenes/quay", "pier", ("text: Room.", 'text: "Room.'), "not understood"),
        ("scenes/deep", "abyss", ("goto: deep", "gotoo: deep"), "line \\d+ of harbour.yaml, which is not understood"),
        ("variables/coins", "gold", ("coins > 7", "coins >"), "not understood"),
        ("variables/coins", "gold", ("coins > 7", "coins-seen > 7"), "not understood"),
        ("variables/mood/calm", "cool", ("text: Room.", 'text: Room.\n    picture: "{shown}.png"'), "name of a file"),
        ("variables/mood/calm", "cool", ("coins > 7", "mood contains al"), "contains"),
        ("scenes/deep", "abyss", ("goto: deep}", "goto: &deep deep, reply: *deep}"), "An alias repeats"),
    ],
)
def test_a_rename_that_could_go_wrong_is_refused(folder, symbol, name, change, reason):
    main = write(folder, PROJECT | {"harbour.yaml": HARBOUR.replace(*change) if change else HARBOUR})
    index = index_of(main)
    with pytest.raises(Refused, match=reason):
        index.rename(named(index, symbol), name)


def test_an_attachment_is_renamed_with_its_uses(folder):
    main = write(folder, PROJECT)
    rename(folder / "winter.yaml", "attachments/beacon", "lamp")
    text = (folder / "winter.yaml").read_text(encoding="utf-8")
    assert "  lamp:\n    was: beacon\n" in text
    assert "visited(lamp)" in text
    Versions(main, "a").check()


def test_a_fault_elsewhere_does_not_stop_a_rename(folder):
    main = write(folder, PROJECT | {"harbour.yaml": HARBOUR.replace("goto: deep", "goto: nowhere")})
    rename(main, "variables/coins", "gold")
    assert [each.message for each in faults_of(main)] == ['no scene "nowhere".']


def test_a_name_inside_a_packs_placeholder_stops_a_rename(folder):
    pack = "pack: winter\nstrings:\n  harbour.scene.quay: It is {mood_angry:loud|calm}.\n"
    index = index_of(write(folder, PROJECT | {"winter.yaml": pack}))
    with pytest.raises(Refused, match=r"line 3 of winter\.yaml"):
        index.rename(named(index, "variables/mood"), "temper")
