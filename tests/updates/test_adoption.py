import json

import pytest

import fateline
from fateline.storage import MemoryStore
from tests.support import Recorder, engine_of, play
from tests.updates.support import DECLARED, RENAMED, TYPO, Live, harbour, offered

pytestmark = pytest.mark.anyio

SWAPPED = {"inn": "@", "cellar": "inn", "@": "cellar"}
SWAP = "version: 2.0.0\nmigrations:\n- {from: 1.0.0, scenes: {inn: cellar, cellar: inn}}\n"


async def test_a_choice_inserted_above_the_others_leaves_an_old_saves_choices_doing_what_they_did():
    live, untouched = Live(harbour()), Live(harbour())
    save = await live.sessions.save_game(await live.start("work"))
    live.publish(harbour({"      work:": "      beg: {text: Beg, do: coins += 1}\n      work:"}))
    for move in ("work", "drink", "sail"):
        loaded = await live.sessions.load_game(save.save_id)
        assert offered(loaded) == ["beg", "work", "drink", "sail"]
        await live.play(loaded.session_id, move)
        assert await live.inside(loaded.session_id) == await untouched.inside(await untouched.start("work", move))


@pytest.mark.parametrize("moves", [["work"], ["drink"], ["drink", "bet"], ["work", "sail"]])
async def test_after_a_typo_is_fixed_a_save_from_any_scene_loads_undoes_and_replays(moves):
    live = Live(harbour())
    game = await live.start(*moves)
    save = await live.sessions.save_game(game)
    live.publish(harbour(TYPO))
    loaded = await live.sessions.load_game(save.save_id)
    assert "wram" not in loaded.scene.body.text
    assert loaded.updated == (loaded.scene.status == "active")
    assert await live.inside(loaded.session_id) == await live.inside(game)
    assert await live.replays(loaded.session_id)

    undone = await live.sessions.branch_session(loaded.session_id, loaded.undo_at)
    assert await live.inside(undone.session_id) == await live.inside(await live.start(*moves[:-1]))
    assert await live.replays(undone.session_id)


async def test_with_was_a_save_keeps_its_values_and_a_rollback_does_too():
    live = Live(harbour())
    game = await live.start("work", "drink")
    before = await live.inside(game)
    live.publish(harbour(DECLARED))
    await live.sessions.resume_session(game)
    after = await live.inside(game)
    assert (after["currentNodeId"], after["variables"]) == ("tavern", {"money": 5})
    assert after["visitedCounts"] == {"quay": 2, "tavern": 1}
    live.publish(harbour())
    assert (await live.sessions.resume_session(game)).updated
    assert await live.inside(game) == before
    assert await live.replays(game)


async def test_without_was_a_session_stays_pinned_and_playable_until_it_is_declared():
    records = Recorder()
    live = Live(harbour(), record_sink=records)
    game = await live.start("work", "drink")
    before = await live.text(game)
    live.publish(harbour(RENAMED))
    assert not (await live.sessions.resume_session(game)).updated
    assert await live.text(game) == before
    assert not (await live.play(game, "leave", "work")).updated
    assert {record.reason for record in records.named("content.pinned")} == {"content_incompatible"}
    live.publish(harbour(DECLARED))
    assert (await live.play(game, "work")).updated
    assert (await live.inside(game))["variables"] == {"money": 9}


async def test_the_channel_is_asked_at_four_points_and_no_others():
    asked = []

    class Channel:
        async def version_for(self, campaign_id, session_id, current_version, bucket_key):
            asked.append(bucket_key)
            raise ConnectionError

    sessions = Live(harbour(), channel=Channel()).sessions
    game = (await sessions.create_session("harbour", "s")).session_id
    save = await sessions.save_game(game)
    for query in (sessions.get_scene, sessions.get_view, sessions.get_strings):
        await query(game)
    await sessions.preview_action(game, "work")
    assert not (await sessions.submit_action(game, "sail")).ok
    assert asked == []
    assert (await sessions.submit_action(game, "work")).ok
    await sessions.resume_session(game)
    await sessions.load_game(save.save_id)
    await sessions.branch_session(game, 0)
    assert asked == ["s"] * 4


async def test_a_move_resolves_on_what_was_shown_and_the_adoption_is_logged_after_it():
    old, new = harbour(), harbour({"coins += 2": "coins += 9"})
    live = Live(old)
    game = await live.start()
    live.publish(new)
    result = await live.play(game, "work")
    state = json.loads(await live.text(game))
    versions = {"from": old["campaign"]["version"], "to": new["campaign"]["version"]}
    assert state["actionLog"] == [{"seq": 0, "actionId": "work"}, {"seq": 1, "system": "content"} | versions]
    assert (state["formatVersion"], state["kindState"]["variables"], result.action_count) == (2, {"coins": 5}, 2)


async def test_a_branch_from_any_point_of_a_game_that_crossed_epochs_replays():
    live = Live(harbour())
    game = await live.start("work")
    for edits, move in ((TYPO, "drink"), (DECLARED, "bet"), (DECLARED | TYPO, "climb")):
        live.publish(harbour(edits))
        assert (await live.play(game, move)).updated
    for count in range(8):
        branch = await live.sessions.branch_session(game, count)
        assert "money" in (await live.inside(branch.session_id))["variables"]
        assert await live.replays(branch.session_id)
    assert await live.text(branch.session_id) == await live.text(game)


async def test_a_key_that_was_handed_out_resolves_after_its_scene_is_renamed():
    live = Live(harbour())
    game = await live.start("drink")
    key = (await live.sessions.get_scene(game)).body.text_key
    live.publish(harbour(DECLARED))
    await live.play(game, "leave")
    assert "loud" in (await live.sessions.get_strings(game))[key]


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ({"  earner:": "  worker:"}, 'achievement "earner"'),
        ({"max: 20": "max: 4"}, "can no longer hold"),
        ({"goto: quay}\n      bet: {": "if: coins > 9, goto: quay}\n      bet: {if: coins > 9, "}, "no choice"),
    ],
)
def test_what_would_lose_progress_or_strand_the_player_is_refused(edits, why):
    live, new = Live(harbour()), harbour(edits)
    state = play(live.engine, "harbour", "work", "drink").state
    live.publish(new)
    with pytest.raises(fateline.GameError, match=why):
        live.engine.adopt(state, new["campaign"]["version"])


async def test_a_profile_keeps_an_achievement_and_an_ending_that_were_renamed():
    live = Live(harbour())
    await live.start("work", "sail", profile_id="ann")
    live.publish(
        harbour({"earner: {": "worker: {was: earner, ", "goto: sea": "goto: away", "sea: {": "away: {was: sea, "})
    )
    (listed,) = (await live.sessions.list_campaigns("ann")).campaigns
    assert ([each.id for each in listed.achievements], listed.progress.discovered) == (["worker"], 1)


async def test_a_migration_from_a_version_runs_once_and_a_rollback_undoes_it():
    live = Live(harbour())
    game = await live.start("drink")
    for document, scene in (
        (harbour(SWAPPED, SWAP), "cellar"),
        (harbour(SWAPPED | TYPO, SWAP), "cellar"),
        (harbour(), "inn"),
    ):
        live.publish(document)
        resumed = await live.sessions.resume_session(game)
        assert (resumed.updated, offered(resumed)) == (True, ["leave", "bet"])
        assert (await live.inside(game))["currentNodeId"] == scene


async def test_a_failed_migration_leaves_the_stored_session_and_save_intact():
    store = MemoryStore()
    old = Live(harbour(), persistence=store)
    game = await old.start("drink")
    save_id = (await old.sessions.save_game(game)).save_id
    records = await store.get_session(game), await store.get_save(save_id)
    broken = harbour(RENAMED, "version: 2.0.0\nmigrations:\n- {from: 1.0.0, variables: {coins: money}}\n")
    sessions = fateline.Sessions(engine_of(broken), persistence=store)
    for attempt in (sessions.resume_session(game), sessions.load_game(save_id)):
        with pytest.raises(fateline.SessionError) as refusal:
            await attempt
        assert refusal.value.code == "migration_failed"
    assert (await store.get_session(game), await store.get_save(save_id)) == records


async def test_when_the_adoption_cannot_be_written_resuming_gives_the_old_scene():
    class Full(MemoryStore):
        async def put_session(self, record, turns, joined=None):
            if record.revision > 1:
                raise OSError
            await super().put_session(record, turns, joined)

    live = Live(harbour(), persistence=Full())
    game = await live.start("drink")
    live.publish(harbour(TYPO))
    resumed = await live.sessions.resume_session(game)
    assert (resumed.updated, "wram" in resumed.scene.body.text) == (False, True)


async def test_a_simulation_takes_a_change_of_text_and_replays_across_it(shared):
    old = json.loads((shared / "campaigns" / "simulation" / "stable-life.json").read_text(encoding="utf-8"))
    new = old | {
        "campaign": old["campaign"] | {"version": "9"},
        "strings": {k: f"{v}!" for k, v in old["strings"].items()},
    }
    live = Live(old)
    game = await live.start(game=old["campaign"]["id"])
    live.publish(new)
    assert (await live.sessions.resume_session(game)).updated
    assert await live.replays(game)


async def test_a_migration_of_a_scene_remembers_which_of_its_choices_were_taken():
    once = {"Throw dice,": "Throw dice, once: true,"}
    live = Live(harbour(once))
    game = await live.start("drink", "bet", "climb", "drink")
    steps = "version: 3.0.0\nmigrations: [{from: 1.0.0, scenes: {inn: bar}}, {from: 2.0.0, scenes: {bar: pub}}]"
    live.publish(harbour(once | {"goto: inn": "goto: tavern", "  inn:": "  tavern:\n    was: pub"}, steps))
    resumed = await live.sessions.resume_session(game)
    assert (resumed.updated, offered(resumed)) == (True, ["leave"])
