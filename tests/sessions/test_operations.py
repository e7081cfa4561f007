import asyncio
import itertools
import json
import subprocess
import sys

import pytest

import fateline
from fateline.sessions.memory import MemoryStore
from fateline.storage import TurnRecord
from tests.sessions.support import failure, serialized, started
from tests.support import ROOT, Recorder, engine_of, harbour, play

pytestmark = pytest.mark.anyio


async def test_a_session_is_the_same_game_as_the_engine_plays_whatever_its_ports(sessions):
    class Ports:
        ids = map(str, itertools.count())

        def now(self):
            return "2000-01-01T00:00:00Z"

        def new_session_id(self):
            return next(self.ids)

        async def version_for(self, *_):
            raise OSError

    ports = {"clock": Ports(), "record_ids": Ports(), "channel": Ports(), "executor": asyncio.to_thread}
    ports |= {"profiles": MemoryStore(), "record_sink": Recorder(), "experiments": {"wording": "urgent"}}
    engine, moves = engine_of(harbour()), ("wander", "work", "sail")
    other = fateline.Sessions(engine_of(harbour(), emitter=Recorder()), **ports)
    games = [await serialized(each, await started(each, *moves, profile_id="ann")) for each in (sessions, other)]
    assert games == [engine.serialize(play(engine, "harbour", *moves).state)] * 2


async def test_only_an_accepted_move_raises_the_revision(sessions):
    session_id = await started(sessions)
    results = [
        await sessions.submit_action(session_id, "sail"),
        await sessions.preview_action(session_id, "work"),
        await sessions.submit_action(session_id, "work"),
    ]
    assert [(each.ok, each.revision, each.action_count, each.undo_at) for each in results] == [
        (False, 0, 0, None),
        (True, 0, 0, None),
        (True, 1, 1, 0),
    ]
    assert (results[1].scene, results[1].changes) == (results[2].scene, results[2].changes)


async def test_two_clicks_on_one_button_make_one_move(sessions):
    session_id = await started(sessions)
    clicks = [sessions.submit_action(session_id, "work", expected_revision=0) for _ in range(2)]
    first, second = await asyncio.gather(*clicks, return_exceptions=True)
    assert (first.ok, second.operation, second.code) == (True, "submit_action", "concurrent_modification")
    assert (await sessions.resume_session(session_id)).action_count == 1


async def test_nothing_hidden_is_in_any_answer(sessions):
    handle = await sessions.create_session("harbour", seed="MARKER-seed", profile_id="ann")
    session_id, answers = handle.session_id, [handle]
    for action in ("tunnel", "sail", "work", "wander", "sail", "work"):
        answers += [await sessions.preview_action(session_id, action), await sessions.submit_action(session_id, action)]
        answers += [await query(session_id) for query in (sessions.get_scene, sessions.get_view, sessions.get_strings)]
    save = await sessions.save_game(session_id)
    answers += [save, await sessions.load_game(save.save_id), await sessions.branch_session(session_id, 1)]
    answers += [await sessions.resume_session(session_id, transcript=True), await sessions.list_campaigns("ann")]
    assert "You sail." in json.dumps(fateline.to_wire(answers))
    assert "MARKER" not in json.dumps(fateline.to_wire(answers)) + repr(answers)


async def test_the_string_table_grows_with_what_has_been_reached(sessions):
    session_id = await started(sessions)
    before = await sessions.get_strings(session_id)
    await sessions.submit_action(session_id, "wander")
    await sessions.submit_action(session_id, "work")
    after = await sessions.get_strings(session_id)
    assert {"core.reason.storage_failure", "story-graph.reason.consequence_applied", "harbour.var.coins.label"} < set(
        before
    )
    assert {after[key] for key in after.keys() - before.keys()} >= {"Steps.", "Earner"}
    assert "You sail." not in after.values()


async def test_resuming_shows_the_last_turn_again_or_the_whole_story(sessions):
    session_id = await started(sessions, "work")
    move = await sessions.submit_action(session_id, "wander")
    handle = await sessions.resume_session(session_id, transcript=True)
    assert (handle.passages, handle.scene) == (move.passages, move.scene)
    assert (await sessions.resume_session(session_id)).passages == move.passages
    assert [(turn.action_count, turn.label, len(turn.passages)) for turn in handle.transcript] == [
        (0, None, 0),
        (1, "Work", 0),
        (2, "Wander", 4),
    ]
    assert handle.transcript[1].body.text == "The quay. You have 2 coins."


async def test_a_branch_is_its_source_up_to_the_fork_and_leaves_it_alone(sessions):
    session_id = await started(sessions, "wander")
    at_fork = await serialized(sessions, session_id)
    await sessions.submit_action(session_id, "work")
    whole = await serialized(sessions, session_id)
    branch = await sessions.branch_session(session_id, 1)
    assert (await serialized(sessions, branch.session_id), len(branch.passages)) == (at_fork, 4)
    await sessions.submit_action(branch.session_id, "wander")
    assert await serialized(sessions, session_id) == whole
    assert (await sessions.branch_session(session_id, 0)).action_count == 0
    assert [await failure(sessions.branch_session(session_id, at)) for at in (-1, 3, True)] == [
        "invalid_branch_point",
        "invalid_branch_point",
        "invalid_argument",
    ]


async def test_saves_are_listed_newest_first_and_deleted_only_as_seen(sessions):
    session_id = await started(sessions, "work", profile_id="ann")
    first, second = await sessions.save_game(session_id, name="Zoë"), await sessions.save_game(session_id)
    assert (await sessions.list_saves("ann"), await sessions.list_saves("bob")) == ((second, first), ())
    assert await failure(sessions.delete_save("bob", first.save_id, first.saved_at)) == "unknown_save"
    assert await failure(sessions.delete_save("ann", first.save_id, second.saved_at)) == "concurrent_modification"
    await sessions.delete_save("ann", first.save_id, first.saved_at)
    assert await failure(sessions.load_game(first.save_id)) == "unknown_save"
    assert await sessions.list_saves("ann") == (second,)


@pytest.mark.parametrize("bad", ["nothing", "", "a\0b", "\ud800", None, 7, ["x"]])
async def test_unknown_ids_are_named_as_such(sessions, bad):
    calls = [
        sessions.create_session(bad),
        sessions.submit_action(bad, "work"),
        sessions.get_scene(bad),
        sessions.load_game(bad),
    ]
    assert [await failure(call) for call in calls] == [
        "unknown_campaign",
        "unknown_session",
        "unknown_session",
        "unknown_save",
    ]


async def test_a_save_made_after_automatic_scenes_and_a_roll_loads_the_same_in_a_new_process(sessions):
    session_id = await started(sessions)
    move = await sessions.submit_action(session_id, "wander")
    text = await fateline.export_save(sessions, (await sessions.save_game(session_id)).save_id)
    script = """
import asyncio, json, sys, fateline
from tests.support import engine_of, harbour
async def main():
    sessions = fateline.Sessions(engine_of(harbour()))
    handle = await sessions.load_game((await fateline.import_save(sessions, sys.stdin.read())).save_id)
    print(json.dumps(fateline.to_wire([handle.passages, handle.scene, handle.undo_at])))
asyncio.run(main())
"""
    run = subprocess.run(
        [sys.executable, "-c", script], input=text, capture_output=True, text=True, cwd=ROOT, check=True
    )
    assert json.loads(run.stdout) == fateline.to_wire([move.passages, move.scene, 0])


async def test_a_damaged_save_is_not_imported(sessions):
    text = await fateline.export_save(sessions, (await sessions.save_game(await started(sessions))).save_id)
    assert await failure(fateline.import_save(sessions, text[:-9], profile_id="ann")) == "invalid_state"
    assert await sessions.list_saves("ann") == ()


async def test_a_migrated_game_plays_on_but_cannot_branch():
    store = MemoryStore()
    old = fateline.Sessions(engine_of(harbour()), persistence=store)
    session_id = await started(old, "wander")
    save = await old.save_game(session_id)
    new = fateline.Sessions(engine_of(harbour(version="2", migration={"fromVersion": "1.0.0"})), persistence=store)
    for migrated in (session_id, (await new.load_game(save.save_id)).session_id):
        assert (await new.submit_action(migrated, "work")).undo_at is None
        assert await failure(new.branch_session(migrated, 0)) == "not_replay_compatible"


async def test_a_sealed_session_keeps_its_dice_secret_whoever_opens_it():
    store = MemoryStore()
    session_id = await started(fateline.Sessions(engine_of(harbour()), persistence=store, sealed=True), "work")
    sessions = fateline.Sessions(engine_of(harbour()), persistence=store)
    preview, save = await sessions.preview_action(session_id, "wander"), await sessions.save_game(session_id)
    assert (preview.ok, preview.passages, preview.changes, preview.scene) == (
        True,
        (),
        (),
        await sessions.get_scene(session_id),
    )
    assert not (await sessions.preview_action(session_id, "sail")).ok
    refused = [
        sessions.branch_session(session_id, 0),
        sessions.load_game(save.save_id),
        fateline.export_save(sessions, save.save_id),
        fateline.export_session(sessions, session_id),
    ]
    assert [await failure(call) for call in refused] == ["session_sealed"] * 4
    await sessions.submit_action(session_id, "work")
    await sessions.submit_action(session_id, "sail")
    assert json.loads(await fateline.export_save(sessions, save.save_id))["campaignId"] == "harbour"


async def test_an_exported_session_is_a_save_file_that_imports_with_its_past():
    here, there = (fateline.Sessions(engine_of(harbour())) for _ in range(2))
    session_id = await started(here, "wander", "work")
    save = await fateline.import_save(there, await fateline.export_session(here, session_id))
    game = await there.load_game(save.save_id)
    assert (game.scene, game.undo_at) == (await here.get_scene(session_id), 1)


@pytest.mark.parametrize("fate", ["expired", "damaged", "reused"])
async def test_a_save_outlives_its_session(fate):
    class Forgetful(MemoryStore):
        instead = {}

        async def get_turns(self, session_id, start, stop):
            return self.instead.get(session_id, await super().get_turns(session_id, start, stop))

    sessions = fateline.Sessions(engine_of(harbour()), persistence=(store := Forgetful()))
    session_id, other = await started(sessions, "work", "wander"), await started(sessions, "work", "work")
    save, before = await sessions.save_game(session_id), await sessions.resume_session(session_id, transcript=True)
    turns = {"expired": [], "damaged": [TurnRecord(0, "{")], "reused": await store.get_turns(other, 0, 3)}
    store.instead = {session_id: turns[fate]}
    loaded = await sessions.resume_session((await sessions.load_game(save.save_id)).session_id, transcript=True)
    assert (loaded.scene, loaded.transcript, loaded.undo_at) == (before.scene, before.transcript, 1)
