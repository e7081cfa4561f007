import json
import os
import re
from pathlib import Path

import pytest

import fateline
from fateline.authoring import build, diff
from fateline.storage import SqlArchive, SqlStore
from tests.commands import run_fateline
from tests.mcp_tools.support import call, over_stdio
from tests.support import harbour as portable
from tests.support import write_json
from tests.translating.support import fill_in, translate
from tests.updates.support import DECLARED, HARBOUR, RENAMED, TYPO, Live, edited, report, write, write_quest

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("folder")]


def old_and(edits):
    return write("old.yaml", HARBOUR), write("new.yaml", edited(HARBOUR, edits))


def only(found):
    (comparison,) = found["games"][0]["comparisons"]
    return comparison


@pytest.mark.slow
async def test_a_side_quest_published_from_another_process_appears_after_the_next_move(database_url):
    source, quest = write("harbour.yaml", HARBOUR), write_quest()
    async with over_stdio(source, "--db", database_url) as client:
        game = (await call(client, "start_game", campaignId="harbour", seed="s"))["sessionId"]
        await call(client, "choose", sessionId=game, actionId="drink")
        await call(client, "choose", sessionId=game, actionId="bet")
        published = run_fateline("publish", source, quest, "--db", database_url, process=True)
        assert published.stdout.index("Sessions in the database: 1 adopt") < published.stdout.index("Published")
        assert '_lighthouse.yaml:7:3: scene "lighthouse::stairs" added' in published.stdout
        result = await call(client, "choose", sessionId=game, actionId="climb")
        assert result["scene"]["actions"][-1]["label"] == "Climb to the lighthouse"
        for move in ("lighthouse", "help", "drink", "bet"):
            assert (await call(client, "choose", sessionId=game, actionId=move))["ok"]

    with SqlStore(database_url) as store:
        assert await Live(archive=SqlArchive(store), persistence=store).replays(game)
    assert run_fateline("capture", game, "-o", "a.fixture.json", "--db", database_url).returncode == 0
    assert (
        report("replay", "a.fixture.json", "--content", source, "--content", quest)["results"][0]["verdict"] == "match"
    )


def test_diff_names_undeclared_renames_and_pinned_places_at_their_lines():
    found = only(report("diff", *old_and(RENAMED), "--check", code=1))
    assert [(each["old"], each["new"], each["at"]) for each in found["undeclaredRenames"]] == [
        ("coins", "money", {"file": "new.yaml", "line": 4, "column": 3}),
        ("inn", "tavern", {"file": "new.yaml", "line": 12, "column": 3}),
    ]
    places = [(each["id"], each["verdict"], each["at"]["file"], each["at"]["line"]) for each in found["places"]]
    assert places == [
        ("quay", "pinned", "old.yaml", 6),
        ("inn", "pinned", "old.yaml", 12),
        ("cellar", "pinned", "old.yaml", 17),
    ]
    assert (
        'looks like the old "coins". If it is, add "was: coins".' in run_fateline("diff", "old.yaml", "new.yaml").stdout
    )


def test_declared_renames_are_no_other_change_and_every_place_adopts():
    found = only(report("diff", *old_and(DECLARED), "--check"))
    assert [(each["change"], each["id"], each["was"]) for each in found["changes"]] == [
        ("renamed", "money", "coins"),
        ("renamed", "tavern", "inn"),
    ]
    assert {each["verdict"] for each in found["places"]} == {"adopts"}


def test_diff_with_a_database_counts_real_sessions_and_saves():
    old, new = old_and({"goto: inn": "goto: tavern", "  inn:": "  tavern:"})
    for profile, typed in (("a", "1\n"), ("b", "2\nsave one\n"), ("c", "1\nsave two\n3\n")):
        assert run_fateline("play", old, "--profile", profile, input=typed).returncode == 0
    game = report("diff", old, new, "--db", os.environ["FATELINE_DB"])["games"][0]
    pinned = [{"code": "content_incompatible", "message": 'the scene "inn" no longer exists', "count": 1}]
    pinned[0]["advice"] = 'add "was: inn" to the scene that takes its place'
    assert game["sessions"] == {"adopt": 1, "pinned": pinned, "current": 0, "ended": 1}
    assert game["saves"] == {"adopt": 1, "pinned": pinned, "current": 0, "ended": 0}
    assert run_fateline("diff", old, new, "--db", "typo.db").returncode == 2
    assert not Path("typo.db").exists()


def test_diff_tries_another_kind_on_sample_games(shared):
    old = shared / "campaigns" / "simulation" / "stable-life.json"
    new = write("new.json", old.read_text(encoding="utf-8").replace('"housing-default"', '"housing-flat"'))
    found = only(report("diff", old, new))
    assert [(each["old"], each["new"]) for each in found["undeclaredRenames"]] == [("housing-default", "housing-flat")]
    assert "housing-default" in found["sample"]["pinned"][0]["message"]


def test_diff_names_no_employer_that_the_author_did_not_write():
    def life(jobs):
        source = {"id": "life", "title": "Life", "kind": "simulation", "jobs": {job: {"pay": 100} for job in jobs}}
        return fateline.load_registry(build(source))

    for old in ([], ["cook"]):
        changes = only(diff(life(old), life([*old, "clerk"])))["changes"]
        assert [each for each in changes if "employer" in json.dumps(each)] == []
        assert "clerk" in json.dumps(changes)


def test_nothing_is_stored_by_a_dry_run_a_faulty_source_or_a_reused_version():
    path = write_json(Path("game.json"), portable())
    assert report("publish", path)["published"] == [{"campaignId": "harbour", "version": "1.0.0"}]
    history = report("publish", "--history")
    assert report("publish", write("new.yaml", HARBOUR), "--dry-run")["published"] == []
    report("publish", write("bad.yaml", edited(HARBOUR, {"goto: inn": "goto: in"})), code=1)
    write_json(path, portable() | {"strings": portable()["strings"] | {"harbour.title": "Other"}})
    assert report("publish", path, code=1)["findings"][0]["code"] == "content_version_conflict"
    assert report("publish", "--history") == history


def test_an_archived_version_is_published_again_without_its_file():
    old, new = old_and(TYPO)
    first = report("publish", old)["published"][0]["version"]
    report("publish", new)
    ambiguous = run_fateline("publish", "--back-to", "harbour@1.0.0")
    assert (ambiguous.returncode, first in ambiguous.stderr) == (2, True)
    report("publish", "--back-to", f"harbour@{first}")
    played = run_fateline("play", new, input="2\n")
    assert ("wram" in played.stdout, "another version has been published" in played.stderr) == (True, True)


def test_a_built_pack_plays_as_its_source_does_and_is_translated_by_its_own_file():
    source, quest = write("harbour.yaml", HARBOUR), write_quest(more="strings: {harbour.scene.quay: No ferry.}\n")
    report("build", quest, "-o", "alone")
    assert json.loads(Path("alone/quest.pack.json").read_text())["pack"]["id"] == "quest"
    report("build", source, quest)
    assert only(report("diff", "build", source, quest))["changes"] == []

    translate(quest, "fr")
    french = {
        "harbour.scene.quay": "Pas de bac.",
        "quest.lighthouse.text": "Monter",
        "lighthouse.scene.stairs": "Huile.",
    }
    fill_in(Path("locales/quest.fr.po"), french)
    shown = run_fateline("play", source, quest, "--locale", "fr", input="4\n").stdout
    assert [text for text in french.values() if text not in shown] == []


INK = """\
VAR gold = 3
-> quay
=== quay ===
The ferry waits.
+ {gold > 1} [Drink] -> inn
+ [Sail] -> END
=== inn ===
A warm room.
* [Chat] You chat. -> inn
+ [Leave] -> quay
"""


@pytest.mark.parametrize(
    ("name", "old", "edits", "cures", "declaring"),
    [
        ("a.ink", INK, {"gold": "coins", "inn": "pub"}, ["# was: inn now pub", "# was: gold now coins"], "VAR"),
        ("a.yaml", HARBOUR, {"bet: {": "wager: {"}, ["was: bet"], "text: Throw dice"),
    ],
    ids=["ink", "a choice"],
)
def test_doing_what_diff_advises_satisfies_it(name, old, edits, cures, declaring):
    paths = write(f"old/{name}", old), write(f"new/{name}", new := edited(old, edits))
    assert re.findall(r'If it is, add "(.*)"', run_fateline("diff", *paths).stdout) == cures
    write(paths[1], edited(new, {declaring: ("\n" if name == "a.ink" else ", ").join([*cures, declaring])}))
    changes = only(report("diff", *paths, "--check"))["changes"]
    assert [each["change"] for each in changes if each["change"] != "changed"] == ["renamed"] * len(cures)


async def test_diff_from_python_gives_the_commands_report():
    paths = old_and(DECLARED)
    old, new = (fateline.load_registry([build(path)]) for path in paths)
    with SqlStore("games.db") as store:
        archive = SqlArchive(store)
        archive.publish(old)
        await Live(archive=archive, persistence=store).start("work")
        (game,) = diff(old, new, store=store)["games"]
    (printed,) = report("diff", *paths, "--db", "games.db")["games"]
    assert game["sessions"] == printed["sessions"] == {"adopt": 1, "pinned": [], "current": 0, "ended": 0}
    assert [each["id"] for each in game["comparisons"][0]["changes"]] == ["money", "tavern"]
