"""Unrelated games never become one, and one game never becomes two."""

import json
import re
import shutil
from importlib import resources
from pathlib import Path

import pytest

import fateline
from fateline.authoring import build
from fateline.core.fingerprints import sentences_in, weighed
from fateline.core.starter_text import STARTER_SENTENCES
from fateline.storage import SqlArchive, SqlStore
from tests.commands import run_fateline
from tests.support import ROOT, SAMPLES
from tests.test_docs import BLOCK, apply_diff
from tests.translating.support import entries, fill_in, translate
from tests.updates.support import HARBOUR, Live, edited, harbour, report

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("folder")]

INK = """\
VAR gold = 0
-> start
== start
{0} You have {{gold}}.
+ [Continue]
  ~ gold++
  # achievement: first; First; Begin.
  {1}
  -> start
+ [Leave] -> END
"""
YAML = """\
id: story
title: Story
variables: {{gold: {{start: 0, label: Gold}}}}
scenes:
  start:
    text: {0} You have {{gold}}.
    choices:
      continue: {{text: Continue, do: gold += 1, reply: {1}}}
      leave: {{text: Leave, goto: end}}
  end: {{text: The end., ending: win}}
achievements:
  first: {{name: First, when: gold > 0}}
"""
LAMP = ("The lamp in the lighthouse has gone out again.", "You climb another flight of the iron stairs.")
CAVE = ("Something large is breathing at the back of the cave.", "A coin rolls out of the dark towards you.")
STARTERS = {"story": "yaml", "ink": "ink", "simulation": "yaml", "world-graph": "yaml"}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def story(name, words, edits=None):
    return write(name, edited((INK if name.endswith(".ink") else YAML).format(*words), edits or {}))


def edit(path, edits):
    return write(path, edited(Path(path).read_text(encoding="utf-8"), edits))


def starter(folder, sort, name="night-ferry"):
    path = Path(folder, f"{name}.{STARTERS[sort]}")
    assert run_fateline("new", path, "--kind", sort.replace("ink", "story")).returncode == 0
    return path


def without_identity(path):
    return write(path, re.sub(r".*identity: .*\n", "", path.read_text(encoding="utf-8")))


def play(path, *typed, options=()):
    run = run_fateline("play", path, *options, input="".join(f"{line}\n" for line in typed))
    assert run.returncode == 0, run.stdout + run.stderr
    return run


def gold(run):
    return [int(each) for each in re.findall(r"You have (\d+)", run.stdout)]


def registry(*paths):
    return fateline.load_registry([build(path) for path in paths])


def are_one(old, new):
    """Whether an archive takes the second document for a version of the first."""
    [holding] = fateline.Archive(fateline.load_registry([old])).holdings(fateline.load_registry([new])).values()
    return holding.id == old["campaign"]["id"]


@pytest.fixture(params=["ink", "yaml"])
def suffix(request):
    return request.param


def test_two_games_of_one_id_each_keep_their_own_game_in_the_terminal(suffix):
    lamp, cave = story(f"a/story.{suffix}", LAMP), story(f"b/story.{suffix}", CAVE)
    assert gold(play(lamp, 1, 1, "save Two")) == [0, 1, 2]
    first = play(cave, 1, "saves")
    assert (gold(first), "lighthouse" in first.stdout, "Two" in first.stdout) == ([0, 1], False, False)
    assert 'this is "story-2"' in first.stderr
    for path, edits, held in ((lamp, {"iron": "rusty"}, 2), (cave, {"large": "huge"}, 1)):
        again = play(edit(path, edits))
        assert (gold(again)[-1], again.stderr) == (held, "")


def test_the_line_that_the_note_gives_makes_two_games_one(suffix):
    play(story(f"a/story.{suffix}", LAMP), 1, 1)
    cave = story(f"b/story.{suffix}", CAVE)
    line = re.search(r'"(identity: .*?)"', play(cave).stderr)[1]
    write(cave, f"{'# ' * (suffix == 'ink')}{line}\n{cave.read_text()}")
    assert gold(play(cave, 1))[-1] == 3
    assert gold(play(cave))[-1] == 3


def test_a_new_identity_makes_a_new_game_and_the_build_says_so():
    path = story("story.yaml", LAMP)
    play(path, 1)
    kept = json.loads(Path("story.yaml.lock").read_text())["game"]["identity"]
    edit(path, {"title:": "identity: mine\ntitle:"})
    [warning] = report("build", path)["findings"]
    assert (warning["code"], warning["line"], kept in warning["message"]) == ("identity_changed", 2, True)
    assert gold(play(path)) == [0]
    assert gold(play(edit(path, {"mine": kept})))[-1] == 1


@pytest.mark.parametrize("lock", ["left", "renamed"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_a_renamed_file_goes_on_with_its_saves(suffix, lock, is_edited):
    path, renamed = story(f"story.{suffix}", LAMP), Path(f"voyage.{suffix}")
    story(f"deleted.{suffix}", CAVE, {"id: story": "id: deleted"} if suffix == "yaml" else None)
    build(f"deleted.{suffix}")
    Path(f"deleted.{suffix}").unlink()
    play(path, 1, "save One", 1)
    path.rename(renamed)
    if lock == "renamed":
        Path(f"{path}.lock").rename(f"{renamed}.lock")
    if is_edited:
        edit(renamed, {"iron": "rusty"} | ({"id: story": "id: voyage"} if suffix == "yaml" else {}))
    run = play(renamed, "saves")
    assert (gold(run)[-1], "One" in run.stdout) == (2, True)
    assert sorted(each.name for each in Path().glob("*.lock")) == [f"deleted.{suffix}.lock", f"voyage.{suffix}.lock"]


async def test_a_new_id_keeps_sessions_saves_achievements_and_translations(suffix, database_url):
    path = story(f"story.{suffix}", LAMP)
    with SqlStore(database_url) as store:
        old = Live(archive=SqlArchive(store), persistence=store, profiles=store)
        old.publish(build(path))
        session = await old.start("continue", game="story", profile_id="ann")
        save = await old.sessions.save_game(session)
        edit(path, {"id: story": "id: voyage"} if suffix == "yaml" else {"VAR": "# id: voyage\nVAR"})
        translate(path, "fr")
        french = Path("locales/voyage.fr.po")
        fill_in(french, {key: "Encore" for key, entry in entries(french).items() if entry.id == "Continue"})
        assert 'had the id "story"' in run_fateline("publish", path, "--db", database_url).stderr

        new = Live(archive=SqlArchive(store), persistence=store, profiles=store)
        [game] = (await new.sessions.list_campaigns("ann")).campaigns
        assert (game.resume_session_id, [each.id for each in game.achievements]) == (session, ["first"])
        resumed = await new.sessions.resume_session(session, locale="fr")
        assert (resumed.updated, resumed.scene.actions[0].label) == (True, "Encore")
        assert await new.replays(session)
        assert (await new.sessions.load_game(save.save_id)).updated
        assert (await new.sessions.create_session("voyage")).campaign_id == game.campaign_id


async def test_an_archive_starts_the_namesake_that_was_published_last_and_updates_each(suffix):
    lamp, cave = story(f"a/story.{suffix}", LAMP), story(f"b/story.{suffix}", CAVE)
    live = Live(build(lamp))
    first = await live.start("continue", game="story", profile_id="ann")
    assert live.archive.publish(registry(cave))["story"].id == "story-2"
    assert not (await live.sessions.resume_session(first)).updated
    games = (await live.sessions.list_campaigns("ann")).campaigns
    assert [(each.campaign_id, len(each.achievements)) for each in games] == [("story-2", 0)]
    second = await live.start("continue", game="story")
    assert (await live.state(second)).campaign_id == "story-2"
    live.publish(build(edit(cave, {"large": "huge"})))
    assert [(await live.sessions.resume_session(each)).updated for each in (first, second)] == [False, True]
    assert live.archive.publish(registry(edit(lamp, {"iron": "rusty"})))["story"].id == "story"
    assert (await live.sessions.resume_session(first)).updated
    games = (await live.sessions.list_campaigns("ann")).campaigns
    assert [(each.campaign_id, len(each.achievements)) for each in games] == [("story", 1), ("story-2", 0)]
    assert (await live.sessions.create_session("story")).campaign_id == "story"


async def test_a_host_starts_its_own_game_by_its_own_id_though_a_twin_has_the_same_version(database_url):
    twins = [without_identity(starter(folder, "story")) for folder in "ab"]
    with SqlStore(database_url) as store:
        for path, held in zip(twins, ["night-ferry", "night-ferry-2"], strict=True):
            live = Live(archive=SqlArchive(store), persistence=store)
            live.archive.host(registry(path))
            assert (await live.sessions.create_session("night-ferry")).campaign_id == held


def test_a_game_that_is_held_apart_is_published_rolled_back_compared_and_captured():
    lamp, cave = story("a/story.yaml", LAMP), story("b/story.yaml", CAVE)
    report("publish", lamp)
    [first] = report("publish", cave)["published"]
    play(lamp, 1), play(cave, 1, 1)
    assert run_fateline("capture", "story", "-o", "cave.fixture.json").returncode == 0
    assert run_fateline("replay", "cave.fixture.json", "--content", cave).stdout.split()[-1] == "match"
    assert gold(play(cave, options=["--at", "cave.fixture.json"]))[-1] == 2
    [game] = report("publish", edit(cave, {"large": "huge"}))["games"]
    assert (game["campaignId"], game["comparisons"][0]["oldVersion"]) == ("story-2", first["version"])
    assert game["sessions"]["adopt"] == 2
    assert report("publish", "--back-to", f"story-2@{first['version']}")["published"] == [first]
    compared = run_fateline("diff", lamp, cave, "--json")
    [game] = json.loads(compared.stdout)["games"]
    assert 'this is "story-2"' in compared.stderr
    assert game["comparisons"][0]["oldVersion"] == build(lamp)["campaign"]["version"]
    assert game["comparisons"][0]["newVersion"] == build(cave)["campaign"]["version"]
    assert run_fateline("diff", lamp, cave, "--check").returncode == 1


def test_diff_compares_across_a_new_id():
    build(story("v1/story.yaml", LAMP))
    shutil.copytree("v1", "v2")
    [game] = report("diff", "v1/story.yaml", edit("v2/story.yaml", {"id: story": "id: voyage"}), "--check")["games"]
    assert [each["verdict"] for each in game["comparisons"][0]["places"]] == ["adopts"]


@pytest.mark.parametrize("sort", STARTERS)
@pytest.mark.parametrize("is_typed", [False, True])
def test_two_authors_who_begin_from_one_starter_have_two_games(sort, is_typed):
    ours, theirs = (without_identity(path) if is_typed else path for path in (starter(each, sort) for each in "ab"))
    before = build(ours)
    assert not are_one(before, build(theirs))
    assert are_one(before, build(edit(ours, {"description: ": "description: Revised. "})))


@pytest.mark.parametrize("sort", STARTERS)
async def test_a_game_of_any_kind_adopts_a_new_id(sort):
    path = starter(".", sort)
    live = Live(build(path))
    session = await live.start(game="night-ferry")
    move = live.engine.moves(await live.state(session))[0]
    assert (await live.sessions.submit_action(session, move.action_id, move.params)).ok
    live.publish(build(edit(path, {"id: night-ferry": "id: voyage"})))
    assert (await live.sessions.resume_session(session)).updated
    assert await live.replays(session)


def test_the_tutorial_does_not_make_two_games_alike_and_what_an_author_adds_does():
    paths = [without_identity(starter(each, "ink")) for each in "abc"]
    for language, _, block in BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        for path in paths if language == "diff" else ():
            apply_diff(path, block)
    assert not are_one(build(paths[0]), build(paths[1]))
    own = [build(edit(path, {"with some hens.": f"with some hens. {LAMP[0]}"})) for path in paths[::2]]
    assert are_one(*own)


def test_every_sentence_of_a_starter_is_known_to_tell_nothing():
    for source in Path(str(resources.files("fateline.kinds"))).glob("*/starters/starter.*"):
        document = build(shutil.copy(source, source.name))
        texts = [text for key, text in document["strings"].items() if key != document["campaign"]["titleKey"]]
        assert {
            each: f"{weighed(each):010x}" for each in sentences_in(texts) if weighed(each) not in STARTER_SENTENCES
        } == {}


def test_an_identity_in_the_source_goes_wherever_the_source_or_its_document_does(suffix):
    path = starter("a", suffix.replace("yaml", "story"))
    copy = write(f"b/other.{suffix}", path.read_text().replace("id: night-ferry", "id: other"))
    assert are_one(json.loads(json.dumps(build(path))), json.loads(json.dumps(build(copy))))


def test_a_lock_file_changes_no_document_and_a_clone_without_one_is_the_same_game(suffix):
    first, clone = (story(f"{folder}/lamp/story.{suffix}", LAMP) for folder in "ab")
    assert build(first) == build(clone)
    lock = Path(f"{first}.lock").read_text()
    assert lock != Path(f"{clone}.lock").read_text()
    assert are_one(build(first), build(edit(clone, {"iron": "rusty"})))
    assert Path(f"{first}.lock").read_text() == lock


def test_short_games_from_one_pattern_are_two_if_their_titles_differ():
    ann = story("ann/story.yaml", ("This is Ann's game.", LAMP[1]), {"title: Story": "title: Ann's"})
    bob = story("bob/story.yaml", ("This is Bob's game.", LAMP[1]), {"title: Story": "title: Bob's"})
    assert not are_one(build(ann), build(bob))


def test_a_game_with_no_text_and_no_identity_goes_by_its_id():
    old = json.loads(json.dumps(build(write("a/story.ink", "VAR n = 1\n{n}\n+ [{n}] -> END\n"))))
    assert are_one(old, build(write("b/story.ink", "VAR n = 2\n{n}\n+ [{n}] -> END\n")))


def test_a_folder_that_cannot_be_written_builds_the_same_game(suffix):
    path = story(f"b/story.{suffix}", LAMP, {"iron": "rusty"})
    Path(f"{path}.lock").mkdir()  # Permissions do not stop root.
    assert are_one(build(story(f"a/story.{suffix}", LAMP)), build(path))
    assert not are_one(build(story(f"c/story.{suffix}", CAVE)), build(path))


def test_with_its_lock_file_a_game_survives_the_rewording_of_every_line(suffix):
    before = build(story(f"story.{suffix}", LAMP))
    assert are_one(before, build(story(f"story.{suffix}", CAVE, {"Continue": "Go on", "Leave": "Stop"})))


def test_a_source_that_is_written_over_is_another_game_and_each_comes_back_to_its_own():
    play(story("story.ink", LAMP), 1, 1)
    other = "-> hall\n== hall\nNobody has swept the ballroom since the war. You have 7.\n+ [Continue] -> hall\n"
    assert "lighthouse" not in play(write("story.ink", other), 1).stdout
    assert gold(play(story("story.ink", LAMP)))[-1] == 2
    assert "ballroom" in play(write("story.ink", other)).stdout


@pytest.mark.parametrize("is_new", [False, True])
def test_a_copy_with_a_new_id_and_title_is_a_new_game_and_the_original_may_change_both(is_new):
    path = starter("a", "story", "harbour") if is_new else write("a/harbour.yaml", HARBOUR)
    before, edits = build(path), {"id: harbour": "id: sequel", "Harbour": "Sequel"}
    shutil.copytree("a", "b")
    shutil.copy(path, "a/copy.yaml")
    assert not are_one(before, build(edit("b/harbour.yaml", edits)))
    assert not are_one(before, build(edit("a/copy.yaml", edits)))
    assert are_one(before, build(edit(path, edits)))


def test_copies_that_are_loaded_together_are_two_games():
    first = starter(".", "story")
    second = write("second.yaml", first.read_text().replace("id: night-ferry", "id: second"))
    archive = fateline.Archive(registry(first))
    archive.publish(registry(second, first))
    assert [each.id for each in archive.campaigns()] == ["night-ferry", "second"]


def test_a_built_folder_keeps_the_identity_in_its_manifest():
    twins = [without_identity(starter(folder, "story")) for folder in "ab"]
    for path in twins:
        report("build", path, "-o", path.parent / "out")
    names = ["a/out", "b/out/night-ferry.json", twins[1], twins[0]]
    held = [report("publish", each)["published"][0]["campaignId"] for each in names]
    assert held == ["night-ferry", "night-ferry-2", "night-ferry-2", "night-ferry"]


def test_a_save_file_opens_in_its_own_game_under_any_id_and_in_no_other(suffix):
    lamp, cave = story(f"a/story.{suffix}", LAMP), story(f"b/story.{suffix}", CAVE)
    play(lamp, 1, "export lamp.save.json")
    play(cave, 1, 1, "export cave.save.json")
    for path, own, other, held in ((lamp, "lamp", "cave", 1), (cave, "cave", "lamp", 2)):
        saved = Path(f"{own}.save.json").read_text()
        for database in ([], ["--db", f"{own}.db"]):
            refused = run_fateline("play", path, "--import", f"{other}.save.json", *database, input="")
            assert (refused.returncode, "unknown_campaign" in refused.stderr, gold(refused)) == (2, True, [])
            assert gold(play(path, options=["--import", f"{own}.save.json", *database]))[-1] == held
        with pytest.raises(fateline.GameError, match="another game"):
            fateline.Game.load(build(path), Path(f"{other}.save.json").read_text())
        elsewhere = write(f"clone/{path}", path.read_text().replace("the ", "that ", 1))
        edit(path, {"id: story": "id: voyage"} if suffix == "yaml" else {"VAR": "# id: voyage\nVAR"})
        for version in (elsewhere, path):
            game = fateline.Game.load(build(version), saved)
            assert game.choose("continue").ok
            assert f"You have {held + 1}" in game.text
        write(path, elsewhere.read_text())


@pytest.mark.parametrize("sort", STARTERS)
def test_a_save_of_one_starter_is_refused_by_another(sort):
    ours, theirs = (build(starter(folder, sort)) for folder in "ab")
    with pytest.raises(fateline.GameError, match="another game"):
        fateline.Game.load(theirs, fateline.Game(ours).save())


def test_a_database_from_before_identities_is_kept_from_a_namesake_and_claimed_by_its_game():
    shutil.copytree(SAMPLES / "ink-graph-1", "old")
    database = ("--db", "old/games.sqlite")
    [stranger] = report("publish", story("fair.ink", CAVE), *database)["published"]
    [game] = report("publish", "old/fair.ink", *database)["games"]
    assert (stranger["campaignId"], game["campaignId"], game["sessions"]["adopt"]) == ("fair-2", "fair", 1)


def test_the_line_that_the_note_gives_claims_a_game_from_before_identities():
    database = ("--db", shutil.copy(SAMPLES / "ink-graph-1" / "games.sqlite", "games.db"))
    path = story("fair.ink", CAVE)
    line = re.search(r'"(identity: .*?)"', run_fateline("publish", path, *database).stderr)[1]
    assert report("publish", edit(path, {"VAR": f"# {line}\nVAR"}), *database)["published"][0]["campaignId"] == "fair"


def test_an_id_that_changed_before_identities_is_claimed_by_the_old_one():
    renamed = build(write("pier.yaml", HARBOUR.replace("id: harbour", "id: pier\nidentity: harbour")))
    assert are_one(harbour(), renamed)
    assert not are_one(harbour(), build(story("story.yaml", CAVE, {"title:": "identity: harbour\ntitle:"})))


def test_a_story_from_before_identities_may_be_renamed_at_its_first_build():
    shutil.copytree(SAMPLES / "ink-graph-1", "old")
    renamed = write("old/voyage.ink", re.sub(r"# id:.*\n", "", Path("old/fair.ink").read_text(encoding="utf-8")))
    Path("old/fair.ink").unlink()
    assert fateline.Game.load(build(renamed), Path("old/save.json").read_text(encoding="utf-8")).actions
    assert report("publish", renamed, "--db", "old/games.sqlite")["published"][0]["campaignId"] == "fair"


def test_the_samples_of_identities_are_recognized():
    sources = shutil.copytree(SAMPLES / "identities-1", "sources")
    database = shutil.copy(SAMPLES / "database-0005.sqlite", "games.db")
    rewritten = story("sources/story.yaml", ("All new.", "Every word of it."), {"id: story": "id: voyage"})
    assert gold(play(rewritten, options=["--db", database]))[-1] == 2
    assert fateline.Game.load(build(rewritten), Path(sources, "save.json").read_text()).text == "All new. You have 2."


def test_a_damaged_lock_file_is_reported():
    write("story.yaml.lock", "<<<<<<< HEAD")
    run = run_fateline("check", story("story.yaml", LAMP))
    assert (run.returncode, "story.yaml.lock: cannot read the lock file" in run.stderr) == (2, True)
