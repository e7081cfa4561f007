"""What sessions do around an update: counting moves, waiting while pinned, and doing without a missing epoch."""

import asyncio
import json
import threading

import msgspec
import pytest

import fateline
from fateline.authoring import build
from fateline.core.epochs import FOREVER, Pinned
from fateline.core.results import wire_bytes
from fateline.sessions import updates
from fateline.sessions.queries import last_turns, read_again
from fateline.storage import MemoryStore, SqlStore, TurnRecord
from tests.ink.playing import written
from tests.sessions.support import SECRET, WELL, WITH_A_SECRET, failure
from tests.storage.postgres import database_url, postgres  # noqa: F401
from tests.support import Recorder, engine_of
from tests.updates.support import DECLARED, RENAMED, TYPO, Live, harbour

pytestmark = pytest.mark.anyio


@pytest.fixture
def well(tmp_path):
    return lambda text=WELL, adjective="": build(written(tmp_path, text.replace("A well", f"A {adjective}well")))


@pytest.fixture
def store(database_url):  # noqa: F811
    with SqlStore(database_url) as opened:
        yield opened


@pytest.mark.parametrize("ports", [{}, {"cache_limit": 0}, {"cache_limit": 5}], ids=str)
async def test_an_update_is_an_entry_in_the_log_but_no_move(ports):
    live = Live(harbour(), **ports, persistence=MemoryStore() if ports else None)
    sessions, game = live.sessions, await live.start(profile_id="ann")
    live.publish(harbour(TYPO))
    resumed = await sessions.resume_session(game)
    assert (resumed.action_count, resumed.move_count, resumed.undo_at) == (1, 0, None)
    await live.play(game, "work")
    live.publish(harbour(DECLARED))
    moved = await live.play(game, "work")
    assert (moved.action_count, moved.move_count) == (4, 2)
    assert (await sessions.submit_action(game, "nothing")).move_count == 2

    save = await sessions.save_game(game)
    assert (save.saved_at_seq, save.move_count) == (4, 2)
    assert await sessions.list_saves("ann") == (save,)
    assert (await sessions.load_game(save.save_id)).move_count == 2
    undone = await sessions.branch_session(game, moved.undo_at)
    assert (undone.move_count, (await live.inside(undone.session_id))["variables"]) == (1, {"money": 5})
    again = await sessions.branch_session(undone.session_id, undone.undo_at)
    assert (again.move_count, again.undo_at) == (0, None)


async def test_moves_are_counted_in_records_that_hold_no_count(store):
    class Uncounted:
        def __getattr__(self, name):
            return getattr(store, name)

        async def put_session(self, record, turns, joined=None):
            bare = [(each.position, json.loads(each.data)) for each in turns]
            bare = [TurnRecord(at, json.dumps({k: v for k, v in d.items() if k != "moveCount"})) for at, d in bare]
            await store.put_session(record, bare)

    live = Live(harbour(), persistence=Uncounted())
    game = await live.start("work", profile_id="ann")
    live.publish(harbour(TYPO))
    await live.play(game, "work", "work")
    save = await live.sessions.save_game(game)
    await store.put_save(msgspec.structs.replace(await store.get_save(save.save_id), save_id="damaged", blob="{"))

    later = fateline.Sessions(live.engine, persistence=store)
    assert (await later.resume_session(game)).move_count == 3
    assert {each.save_id: each.move_count for each in await later.list_saves("ann")} == {save.save_id: 3, "damaged": 4}


async def test_loading_a_save_whose_epoch_is_missing_says_that_it_was_updated():
    old, new = Live(harbour()), Live(harbour(TYPO))
    text = await fateline.export_session(old.sessions, await old.start("work"))
    for live, is_updated in ((old, False), (new, True)):
        save = await fateline.import_save(live.sessions, text)
        assert (save.move_count, (await live.sessions.load_game(save.save_id)).updated) == (1, is_updated)


class Refusing(fateline.Engine):
    """Notes where each attempt is made, and gives every refusal the same `wait`."""

    def __init__(self, archive, wait):
        super().__init__(archive)
        self.wait, self.asked, self.threads = wait, [], set()

    def adopt(self, state, version):
        self.threads.add(threading.current_thread())
        try:
            return super().adopt(state, version)
        except fateline.GameError as error:
            self.asked.append(state.log.length)
            raise Pinned(error.detail, wait=self.wait) from None


async def pinned(wait, **ports):
    live = Live(harbour())
    live.engine = Refusing(live.archive, wait)
    live.sessions = fateline.Sessions(live.engine, channel=live.archive, **ports)
    game = await live.start()
    live.publish(harbour(RENAMED))
    return live, game


@pytest.mark.parametrize(("wait", "asked"), [(0, [1, 2, 3, 4, 5, 6, 7]), (2, [1, 4, 7]), (FOREVER, [1])])
async def test_a_pinned_game_waits_as_long_as_it_was_told_and_is_reported_all_the_same(wait, asked):
    live, game = await pinned(wait, record_sink=(records := Recorder()), persistence=MemoryStore(), cache_limit=0)
    await live.play(game, *["work"] * 7)
    assert live.engine.asked == asked
    reports = records.named("content.pinned")
    assert [each.seq for each in reports] == [1, 2, 3, 4, 5, 6, 7]
    assert {(each.reason, *each.data) for each in reports} == {("content_incompatible", "fromVersion", "toVersion")}


async def test_resuming_now_and_then_loading_branching_and_a_publication_ask_again():
    live, game = await pinned(100)
    sessions = live.sessions
    for _ in range(21):
        await live.play(game, "work")
        await sessions.resume_session(game)
    for _ in range(3):
        await sessions.resume_session(game)
    await sessions.load_game((await sessions.save_game(game)).save_id)
    await sessions.branch_session(game, 2)
    live.publish(harbour(RENAMED | TYPO))
    await live.play(game, "work", "work")
    assert live.engine.asked == [1, 21, 21, 2, 22]
    live.publish(harbour(DECLARED))
    assert (await sessions.resume_session(game)).updated


async def test_a_host_that_reads_the_game_after_each_move_does_not_make_it_pay_again():
    live, game = await pinned(2)
    for _ in range(4):
        await live.play(game, "work")
        await read_again(live.sessions, game, None)
    assert live.engine.asked == [1, 4]


async def test_a_pinned_game_reads_its_log_once_and_never_takes_a_move_that_was_not_stored_for_made():
    class Store(MemoryStore):
        is_full, reads = False, 0

        async def get_turns(self, session_id, start, stop):
            self.reads += 1
            return await super().get_turns(session_id, start, stop)

        async def put_session(self, record, turns, joined=None):
            if self.is_full:
                raise OSError
            await super().put_session(record, turns)

    class Reading(fateline.Engine):
        def adopt(self, state, version):
            seen.append([entry.action_id for entry in state.log])
            raise Pinned("")

    live, seen = Live(harbour(), persistence=(store := Store())), []
    game, elsewhere = await live.start("work"), fateline.Sessions(live.engine, persistence=store)
    live.sessions = fateline.Sessions(Reading(live.archive), channel=live.archive, persistence=store)
    live.publish(harbour(TYPO))
    await live.play(game, "work", "work", "work")
    assert (store.reads, seen[-1]) == (1, ["work"] * 4)
    store.is_full = True
    assert await failure(live.sessions.submit_action(game, "work")) == "storage_failure"
    store.is_full = False
    await live.play(game, "drink")
    await elsewhere.submit_action(game, "leave")
    await live.sessions.resume_session(game)
    await live.play(game, "work")
    assert seen[-1] == [*["work"] * 4, "drink", "leave", "work"]


async def test_only_so_many_pinned_games_are_remembered(monkeypatch):
    monkeypatch.setattr(updates, "REMEMBERED_PINS", 2)
    live, first = await pinned(FOREVER)
    await live.play(first, "work", "work")
    for _ in range(2):
        await live.sessions.branch_session(first, 0)
    await live.play(first, "work", "work")
    assert live.engine.asked == [1, 0, 0, 3]


async def test_an_update_is_judged_off_the_event_loop():
    live, game = await pinned(0, executor=asyncio.to_thread)
    await live.play(game, "work")
    await live.sessions.branch_session(game, 0)
    assert live.engine.threads
    assert threading.current_thread() not in live.engine.threads


async def test_what_an_update_derived_is_stored_and_reaches_no_client(store, well):
    for persistence in (None, MemoryStore(), store):
        live = Live(well(), persistence=persistence, record_sink=(records := Recorder()))
        game = await live.start("begin", game="well", profile_id="ann")
        live.publish(well(WITH_A_SECRET))
        shown = [await live.play(game, "dig")]
        assert shown[0].updated
        if persistence is not None:
            live.sessions = fateline.Sessions(live.engine, persistence=persistence)
        sessions = live.sessions
        save = await sessions.save_game(game)
        copies = [await sessions.load_game(save.save_id), await sessions.branch_session(game, 3)]
        shown += [save, copies, await sessions.list_saves("ann"), await sessions.get_strings(game), list(records)]
        shown.append(await sessions.resume_session(game, transcript=True))
        assert SECRET.encode() not in wire_bytes(shown)

        stored = await live.text(game)
        assert SECRET in json.dumps(json.loads(stored)["actionLog"][-1]["derived"])
        assert [await live.text(each.session_id) for each in copies] == [stored, stored]
        assert await live.replays(game)
        assert SECRET.encode() in wire_bytes(await live.play(game, "leave"))


@pytest.mark.parametrize("kept", ["deep ", "dry "], ids=["its own epoch is kept", "no epoch is kept"])
async def test_an_ink_game_that_took_an_update_keeps_its_undo_and_text_when_epochs_go_missing(store, well, kept):
    before = Live(well(), persistence=store)
    game = await before.start("begin", "dig", game="well")
    before.publish(well(adjective="deep "))
    await before.play(game, "dig", "dig")
    told = (await before.sessions.resume_session(game, transcript=True)).transcript
    expected = [turn.body.text.replace("deep well", "well").replace("A well", f"A {kept}well") for turn in told]

    live = Live(well(adjective=kept), persistence=store, cache_limit=0)
    resumed = await live.sessions.resume_session(game, transcript=True)
    assert [turn.body.text for turn in resumed.transcript] == expected
    assert await last_turns(live.sessions, game, 2, before=None, until=None, locale=None) == resumed.transcript[-2:]
    assert (await live.sessions.branch_session(game, resumed.undo_at)).scene.body.text == expected[-2]

    await live.play(game, "dig")
    live.publish(well(adjective="cold "))
    moved = await live.play(game, "dig")
    assert (moved.updated, moved.move_count) == (True, 6)
    loaded = await live.sessions.load_game((await live.sessions.save_game(game)).save_id)
    assert loaded.scene.body.text == moved.scene.body.text
    assert (await live.sessions.branch_session(loaded.session_id, loaded.undo_at)).move_count == 5
    assert (await live.sessions.branch_session(game, moved.undo_at)).move_count == 5
    elsewhere = engine_of(well(adjective="cold "))
    assert elsewhere.load(await fateline.export_session(live.sessions, game)).replay_compatible
