"""`diff --db` foretells what resuming and loading then do."""

import json
import random
from collections import Counter

import pytest

import fateline
from fateline.authoring import build, diff
from fateline.core.epochs import Pinned
from fateline.storage import SqlArchive, SqlStore
from tests.updates.support import DECLARED, HARBOUR, RENAMED, TYPO, Live, edited, harbour, report, write

pytestmark = pytest.mark.anyio

MINE = """\
# id: harbour
VAR ore = 0
The room is wram.
* (walk) [Walk in]
* (ride) [Ride in]
- (face) You have {ore}.
+ [Dig]
    ~ ore += RANDOM(1, 3)
    -> face
+ [Rest] -> hut(2) -> face
+ {ore > 3} [Leave] -> END
=== hut(beds)
+ [Sleep] {beds} beds. -> hut(beds)
+ [Out] ->->
"""
NO_CELLAR = {
    "goto: cellar": "goto: quay",
    "  cellar:\n": "  vault:\n",
    "goto: inn}": "goto: inn}\n      hide: {text: Hide, goto: vault}",
}
FARE = {
    "VAR ore = 0": "VAR ore = 0\nVAR paid = false",
    "[Ride in]": "[Ride in]\n    ~ paid = true",
    "[Leave]": "[Leave] {paid}",
}
EDITS = {
    "a scene goes": ("harbour.yaml", HARBOUR, NO_CELLAR),
    "a rollback": ("harbour.yaml", HARBOUR, {}),
    "a declared rename": ("harbour.yaml", HARBOUR, DECLARED),
    "an undeclared rename": ("harbour.yaml", HARBOUR, RENAMED),
    "a narrower variable": ("harbour.yaml", HARBOUR, {"max: 20": "max: 6"}),
    "a new variable": ("mine.ink", MINE, FARE),
    "a new variable and a lost choice": ("mine.ink", MINE, FARE | {"* (walk) [Walk in]\n": ""}),
    "a tunnel goes": ("mine.ink", MINE, {"+ [Rest] -> hut(2) -> face\n": ""}),
}


async def fill(live, games, count, rng):
    """Starts games, moves them and all the earlier ones on at random, and saves each."""
    games += [await live.start(seed=str(rng.random()), profile_id="ann") for _ in range(count)]
    for game in games[-count:] + rng.sample(games, 3):
        for _ in range(rng.randrange(6)):
            if offered := [each.id for each in (await live.sessions.get_scene(game)).actions if each.available]:
                await live.play(game, rng.choice(offered if rng.random() < 0.3 else offered[:2]))
        await live.sessions.save_game(game)


async def outcome(live, opening, stored_version, new_version):
    try:
        state = await live.state((await opening).session_id)
    except fateline.SessionError:
        return "pinned"
    if state.status != "active":
        return "ended"
    return (
        "pinned" if state.campaign_version != new_version else "current" if stored_version == new_version else "adopt"
    )


def totals(counts):
    return +Counter(counts | {"pinned": sum(each["count"] for each in counts["pinned"])})


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text", "edits"), EDITS.values(), ids=EDITS)
async def test_the_counts_are_what_then_happens(tmp_path, name, text, edits):
    database, games, rng = tmp_path / "games.db", [], random.Random(1)
    source = tmp_path / name
    lost, first, second, new = (build(write(source, edited(text, each))) for each in ({"wram": "hot"}, {}, TYPO, edits))
    with SqlStore(database) as store:
        unarchived = Live(lost, persistence=store)
        await fill(unarchived, [], 8, rng)
        strays = [each.save_id for each in await unarchived.sessions.list_saves("ann")]
        live = Live(archive=SqlArchive(store), persistence=store)
        for document in (first, second):
            live.publish(document)
            await fill(live, games, 8, rng)
        for save_id in strays[:4]:
            text = await fateline.export_save(unarchived.sessions, save_id)
            await fateline.import_save(live.sessions, text, profile_id="ann")
        saves = [await store.get_save(each.save_id) for each in await live.sessions.list_saves("ann")]
        records = [await store.get_session(each) for each in {save.session_id for save in saves} - {None}]

        old = tmp_path / "old.json"
        old.write_bytes(json.dumps(second).encode())
        (foretold,) = report("diff", old, source, "--db", database)["games"]
        assert report("publish", source, "--db", database)["games"][0]["saves"] == foretold["saves"]

        live, version = Live(archive=SqlArchive(store), persistence=store), new["campaign"]["version"]
        resume, load = live.sessions.resume_session, live.sessions.load_game
        active = [each for each in records if each.status == "active"]
        resumed = [await outcome(live, resume(each.session_id), each.campaign_version, version) for each in active]
        resumed += ["ended"] * (len(records) - len(active))
        loaded = [await outcome(live, load(each.save_id), each.campaign_version, version) for each in saves]
    assert len(resumed) == 24
    assert (totals(foretold["sessions"]), totals(foretold["saves"])) == (Counter(resumed), Counter(loaded))


async def test_a_row_of_pinned_games_carries_the_advice(tmp_path):
    old, new = harbour(), harbour(RENAMED)
    with SqlStore(tmp_path / "games.db") as store:
        live = Live(old, persistence=store)
        game = await live.start("work")
        await live.sessions.save_game(game)
        (told,) = diff(fateline.load_registry([old]), fateline.load_registry([new]), store=store)["games"]
        live.publish(new)
        with pytest.raises(Pinned) as refusal:
            live.engine.adopt(await live.state(game), new["campaign"]["version"])
    row = {"code": "content_incompatible", "message": refusal.value.detail, "count": 1, "advice": refusal.value.advice}
    assert told["sessions"]["pinned"] == told["saves"]["pinned"] == [row]
