"""Which pairs of sources are one game, and what follows from the verdict."""

import json
import re
import shutil
from pathlib import Path

import pytest

import fateline
from fateline.authoring import build
from fateline.content.bundled import bundled_games
from fateline.storage import SqlArchive, SqlStore
from tests.commands import run_fateline
from tests.updates.support import report
from tests.updates.test_identity import are_one, edit, registry, starter, without_identity, write

pytestmark = pytest.mark.usefixtures("folder")

WELL = ("The bucket comes up empty for the third time.", "You tie the rope around your waist.", "Water, at last.")
FAIR = ("A juggler drops his torches into the straw.", "Everyone runs for the same gate.", "It rains just in time.")
DEEPER = ("The bucket comes up dry once more.", *WELL[1:])
RUSSIAN = ("Колодец пуст.", "Ты лезешь вниз.", "Вода!"), ("Ярмарка горит.", "Люди бегут.", "Дождь.")
JAPANESE = (
    ("井戸は空だった。", "縄を下りる。", "水があった。"),
    ("祭りで火事が起きた。", "皆が逃げる。", "雨が降った。"),
)
LONG_LABELS = ("Take the left-hand path through the trees", "Take the right-hand path along the river")


def ink(lines, head="", labels=("Go left", "Go right")):
    choices = "".join(f"+ [{label}] -> middle\n" for label in labels)
    rest = f"== middle\n{lines[1]}\n+ [Continue] -> finish\n== finish\n{lines[2]}\nThe End.\n-> END\n"
    return f"{head}-> start\n== start\n{lines[0]}\n{choices}{rest}"


def yaml(lines, head="id: story\ntitle: Story\n"):
    scenes = {
        f"part{n}": {"text": line, "choices": {"on": {"text": "Continue", "goto": f"part{n + 1}"}}}
        for n, line in enumerate(lines[:-1])
    }
    return f"{head}scenes: {json.dumps(scenes | {f'part{len(scenes)}': {'text': lines[-1], 'ending': 'win'}})}\n"


def is_one_game(old, new):
    """An archive and a save file must agree."""
    try:
        fateline.Game.load(new, fateline.Game(old).save())
        opens = True
    except fateline.GameError as error:
        opens = error.code != "unknown_campaign"
    assert opens == are_one(old, new)
    return opens


@pytest.mark.parametrize("title", ["Untitled", "My Story", "Test", "Без названия"])
def test_a_placeholder_title_and_the_same_knots_do_not_make_one_game(title):
    head = f"# title: {title}\n"
    well, fair = build(write("a/story.ink", ink(WELL, head))), build(write("b/story.ink", ink(FAIR, head)))
    assert not is_one_game(well, fair)


def test_nor_do_they_for_a_game_from_before_identities():
    well, fair = (
        build(write(f"{n}/story.ink", ink(each, "# title: Untitled\n"))) for n, each in enumerate((WELL, FAIR))
    )
    assert not are_one(dict(well), fair)


@pytest.mark.parametrize(
    ("lines", "labels"),
    [((WELL, FAIR), LONG_LABELS), (RUSSIAN, ("Пойти налево", "Пойти направо")), (JAPANESE, ("左の道へ", "右の道へ"))],
)
def test_labels_do_not_make_one_game(lines, labels):
    first, second = (
        build(write(f"{name}.ink", ink(each, labels=labels))) for name, each in zip("井祭", lines, strict=True)
    )
    assert not is_one_game(first, second)


@pytest.mark.parametrize("names", [("old", "new"), ("v1/story", "v2/story")])
@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("ink", ink(WELL, "# id: well\n"), ink(DEEPER, "# id: well\n")),
        ("yaml", yaml(WELL), yaml(DEEPER)),
        ("yaml", yaml(["Good morning, stranger.", "Bye."]), yaml(["Good morning, neighbour.", "Bye."])),
        ("yaml", yaml(["The train waits.", "Bye."]), yaml(["The last train waits.", "Bye."])),
    ],
    ids=["ink", "yaml", "word changed", "word added"],
)
def test_versions_of_a_short_story_that_are_kept_side_by_side_are_one_game(names, suffix, old, new):
    assert is_one_game(build(write(f"{names[0]}.{suffix}", old)), build(write(f"{names[1]}.{suffix}", new)))


@pytest.mark.parametrize("name", ["a/copy.yaml", "a/night-ferry.yaml"])
def test_a_starter_that_is_copied_or_loses_its_lock_in_its_own_folder_is_one_game(name):
    path = without_identity(starter("a", "story"))
    old = build(path)
    Path(f"{path}.lock").unlink()
    text = path.read_text().replace("hens", "geese")
    assert is_one_game(old, build(write(name, text)))
    assert not is_one_game(old, build(write("elsewhere/a/night-ferry.yaml", text)))


def test_a_written_identity_outlasts_a_rewrite_with_a_new_title():
    old = build(write("story.yaml", yaml(WELL, "id: story\nidentity: mine\ntitle: Draft\n")))
    text = yaml(FAIR, "id: story\nidentity: mine\ntitle: The Fair\n").replace("part", "act")
    assert is_one_game(old, build(write("story.yaml", text)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ink(WELL, "# title: The Well\n"), ink(JAPANESE[0], "# title: 井戸\n", ("左", "右"))),
        ("* [Dig] More to come. -> END\n", "* [Dig] Part two.\n-\n* [Climb] -> END\n"),
        (f"* [Dig] {WELL[0]} -> END\n", f"* [Dig] {FAIR[0]} -> END\n"),
        ("- (top)\n* [Knock] Nobody. -> top\n+ [Go] -> END\n", "- (top)\n* [Ring] A bell. -> top\n+ [Go] -> END\n"),
    ],
    ids=["translated", "extended", "reworded", "choice replaced"],
)
def test_an_edit_in_place_is_the_same_game(old, new):
    assert is_one_game(build(write("story.ink", old)), build(write("story.ink", new)))


def test_a_copy_with_a_new_id_and_all_new_prose_is_another_game_under_the_same_title():
    one = build(write("one.yaml", yaml(WELL, "id: one\nidentity: mine\ntitle: Tales\n")))
    assert not is_one_game(one, build(write("two.yaml", yaml(FAIR, "id: two\nidentity: mine\ntitle: Tales\n"))))


@pytest.mark.parametrize(("name", "source"), [("story.ink", ink), ("story.yaml", yaml)])
def test_a_copied_folder_is_the_same_game_until_all_its_prose_is_new(name, source):
    old = build(write(f"a/{name}", source(WELL)))
    for folder, lines, is_one in (("b", DEEPER, True), ("c", FAIR, False)):
        shutil.copytree("a", folder)
        assert is_one_game(old, build(write(f"{folder}/{name}", source(lines)))) == is_one


def ferries(**edits):
    return [build(edit(without_identity(starter(name, "story")), each)) for name, each in edits.items()]


def held_ids(old, *arriving):
    """`old` loses its identity, as if it had been stored before there were any."""
    archive = fateline.Archive(fateline.load_registry([dict(old)]))
    return [archive.publish(fateline.load_registry([each]))["night-ferry"].id for each in arriving]


def test_a_starter_with_other_changes_does_not_take_a_game_from_before_identities():
    ann, bob = ferries(ann={"hens": "geese"}, bob={"Tuesday": "Friday"})
    assert held_ids(ann, bob, ann, bob) == ["night-ferry-2", "night-ferry", "night-ferry-2"]


def test_the_nearest_version_is_never_locked_out_of_a_game_from_before_identities():
    ann, bob = ferries(ann={"hens": "geese"}, bob={"hens": "ducks", "Tuesday": "Friday"})
    assert held_ids(ann, bob, ann)[-1] == "night-ferry"
    assert held_ids(ann, ann, bob) == ["night-ferry", "night-ferry-2"]


def test_a_save_file_opens_in_the_very_version_that_it_was_played_on():
    here, there = ferries(here={"hens": "geese"}, there={"hens": "geese"})
    game = fateline.Game(here)
    assert fateline.Game.load(there, game.save()).actions == game.actions


def test_the_line_that_the_note_gives_takes_the_numbered_game_off_offer():
    report("publish", write("v1/story.ink", ink(WELL)), "--db", "games.db")
    path = write("v2/story.ink", ink(FAIR))
    line = re.search(r'"(identity: .*?)"', run_fateline("publish", path, "--db", "games.db").stderr)[1]
    archive = fateline.Archive(registry("v1/story.ink"))
    archive.publish(registry(path))
    for _ in range(2):
        report("publish", write(path, ink(FAIR, f"# {line}\n")), "--db", "games.db")
    archive.publish(registry(path))
    with SqlStore("games.db") as store:
        for each in (archive, SqlArchive(store)):
            assert [(game.id, game.version) for game in each.campaigns()] == list(registry(path).epochs())
    assert run_fateline("publish", "--history", "--db", "games.db").stdout.count("on offer") == 1


def test_two_games_of_one_default_id_are_told_how_to_get_their_own():
    run = run_fateline("check", write("井戸.ink", ink(WELL)), write("祭り.ink", ink(FAIR)))
    assert '"# id: NAME"' in run.stdout + run.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, path in bundled_games().items() if path.suffix == ".ink"])
def test_the_lock_file_of_a_bundled_game_is_up_to_date(name):
    source = bundled_games()[name]
    copy = shutil.copytree(source.parent, "copy") + f"/{source.name}"
    build(copy)
    shipped, fresh = (json.loads(Path(f"{each}.lock").read_text(encoding="utf-8")) for each in (source, copy))
    del fresh["game"]
    assert shipped == fresh


@pytest.mark.slow
@pytest.mark.parametrize("name", ["telling-the-bees", "faithful-rendering"])
def test_playing_a_bundled_game_writes_nothing_beside_it_though_its_lock_file_is_missing(name, monkeypatch):
    games = Path("package/games").resolve()
    shutil.copytree(bundled_games()[name].parent, games / name, ignore=shutil.ignore_patterns("*.lock"))
    monkeypatch.setattr("fateline.content.bundled._GAMES", games)
    before = set(games.rglob("*"))
    assert fateline.Game(build(bundled_games()[name])).actions
    assert set(games.rglob("*")) == before
