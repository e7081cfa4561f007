"""Sessions and saves that share turns, against games that were simply played from the start."""

import random
import shutil

import pytest

import fateline
from fateline.authoring import build
from fateline.sessions import checkpoints, repository, service, starts
from fateline.sessions.memory import MemoryStore
from fateline.storage import SqlStore
from fateline.storage.logs import bytes_of, remove_profile, remove_sessions, remove_unused_turns, transfer_profile
from tests.sessions.support import failure, serialized, started
from tests.storage.support import sessions_on, sql
from tests.support import ROOT, SAMPLES, engine_of, harbour

pytestmark = pytest.mark.anyio
GAMES = {
    "harbour": lambda: harbour(),
    "fairground": lambda: build(ROOT / "tests" / "world" / "fairground.yaml"),
    "slack-water": lambda: build(ROOT / "src" / "fateline" / "games" / "slack-water" / "slack-water.yaml"),
}


class OwnAdapter(MemoryStore):
    """A subclass is used through the port's public methods alone."""

    put_branch = put_log = put_save_on_log = None


@pytest.fixture(autouse=True)
def _short_spans(monkeypatch):
    for module in (checkpoints, starts):
        monkeypatch.setattr(module, "SPACING", 5)
    for module in (repository, service):
        monkeypatch.setattr(module, "PAGE", 7)
    monkeypatch.setattr(starts, "_TURNS_AT_A_TIME", 2)
    monkeypatch.setattr(starts, "_REMEMBERED_STATES", 2)


class Tree:
    """Random play, going back, saving and loading. The oracle is the pure engine's state for each session and save."""

    def __init__(self, game, seed, **ports):
        self.engine, self.game, self.chance = engine_of(GAMES[game]()), game, random.Random(seed)
        self.sessions = fateline.Sessions(self.engine, **ports)
        self.pasts, self.saves = {}, {}

    async def grow(self, steps, *more):
        first = await self.sessions.create_session(self.game, "s", profile_id="ann")
        self.pasts[first.session_id] = [self.engine.create_game(self.game, "s", game_id=first.scene.game_id).state]
        for _ in range(steps):
            session_id = self.chance.choice(list(self.pasts)[-3:])
            step = self.chance.choice([*[self.move] * 3, self.undo, self.undo, self.back, self.save, self.load, *more])
            await step(session_id)
        for session_id in self.pasts:
            await self.check(session_id)
        for save, past in self.saves.values():
            assert await fateline.export_save(self.sessions, save.save_id) == self.engine.save(past[-1])

    async def move(self, session_id):
        past = self.pasts[session_id]
        for _ in range(4):
            moves = [each for each in self.engine.moves(past[-1]) if each.action_id != "sail"]
            move = self.chance.choice(moves) if moves else None
            if move and (result := self.engine.submit_action(past[-1], move.action_id, move.params)).ok:
                past.append(result.state)
                assert (await self.sessions.submit_action(session_id, move.action_id, move.params)).ok

    async def undo(self, session_id):
        await self.back(session_id, max(0, len(self.pasts[session_id]) - 2))

    async def back(self, session_id, count=None):
        past = self.pasts[session_id]
        count = self.chance.randrange(len(past)) if count is None else count
        await self.opened(await self.sessions.branch_session(session_id, count), past[: count + 1])

    async def save(self, session_id):
        past = list(self.pasts[session_id])
        if self.chance.random() < 0.3:
            save = await fateline.import_save(self.sessions, self.engine.save(past[-1]), profile_id="ann")
        else:
            save = await self.sessions.save_game(session_id)
        assert save.move_count == len(past) - 1
        self.saves[save.save_id] = save, past

    async def load(self, _):
        if self.saves:
            save, past = self.chance.choice(list(self.saves.values()))
            await self.opened(await self.sessions.load_game(save.save_id), list(past))

    async def delete(self, _):
        if self.saves:
            save, _ = self.saves.pop(self.chance.choice(list(self.saves)))
            await self.sessions.delete_save("ann", save.save_id, save.saved_at)

    async def opened(self, handle, past):
        self.pasts[handle.session_id] = past
        moves = len(past) - 1
        assert (handle.move_count, handle.undo_at) == (moves, moves - 1 if moves else None)
        assert fateline.to_wire(handle.scene) == fateline.to_wire(self.engine.scene(past[-1]))
        assert handle.passages == (await self.sessions.resume_session(handle.session_id)).passages

    async def check(self, session_id):
        past = self.pasts[session_id]
        assert await serialized(self.sessions, session_id) == self.engine.serialize(past[-1])
        told = (await self.sessions.resume_session(session_id, transcript=True)).transcript
        assert [turn.body for turn in told] == [self.engine.scene(state).body for state in past]
        assert all(turn.label for turn in told[1:])


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("adapter", [None, MemoryStore, OwnAdapter])
async def test_every_branch_and_save_is_the_game_that_its_moves_make(game, adapter):
    ports = {"persistence": adapter(), "cache_limit": 2} if adapter else {}
    await Tree(game, f"{game} {adapter}", **ports).grow(40)


def stored_bytes(url):
    columns = (("turns", "data"), ("sessions", "head"), ("saves", "blob"))
    return sum(
        len(text.encode()) for name, each in columns for (text,) in sql(url, f"SELECT {each} FROM fateline_{name}")
    )


@pytest.mark.parametrize("seed", range(3))
async def test_removing_some_leaves_the_rest_whole_and_removing_all_leaves_nothing(store, database_url, seed):
    tree = Tree("harbour", seed, persistence=store, cache_limit=2)

    async def remove(_=None, least=1):
        if len(tree.pasts) > least:
            del tree.pasts[name := tree.chance.choice(list(tree.pasts))]
            await store.database.write(lambda connection: remove_sessions(connection, [name]))
        assert await store.database.read(lambda each: bytes_of(each, "ann")) == stored_bytes(database_url)

    await tree.grow(70, remove, remove, tree.delete)
    while tree.pasts or tree.saves:
        await remove(least=0)
        await tree.delete(None)

    assert sql(database_url, "SELECT * FROM fateline_logs") == sql(database_url, "SELECT * FROM fateline_turns") == []


async def test_going_back_saving_and_loading_read_and_replay_little_and_copy_nothing(store, database_url, monkeypatch):
    session_id = await started(sessions_on(store), *["work"] * 63)
    sessions, read, moves = sessions_on(store), [], []
    get_turns, submit = store.get_turns, fateline.Engine.submit_action
    monkeypatch.setattr(store, "get_turns", lambda *ask: read.append(ask[2] - ask[1]) or get_turns(*ask))
    monkeypatch.setattr(fateline.Engine, "submit_action", lambda *move: moves.append(None) or submit(*move))

    undone = await sessions.branch_session(session_id, 62)
    loaded = await sessions.load_game((await sessions.save_game(undone.session_id)).save_id)

    assert (loaded.move_count, len(moves), sum(read)) == (62, 2, 6)
    assert sql(database_url, "SELECT count(*) FROM fateline_turns") == [(64,)]


async def test_a_damaged_checkpoint_is_passed_over(store, database_url):
    session_id = await started(sessions_on(store), *["work"] * 7)
    expected = await serialized(sessions := sessions_on(store), await started(sessions, *["work"] * 6))
    sql(database_url, """UPDATE fateline_turns SET data = replace(data, '"head":"eA', '"head":"AA')""")
    branch = await sessions.branch_session(session_id, 6)
    assert (await serialized(sessions, branch.session_id)).replace("game-1", "") == expected.replace("game-1", "")


async def test_an_import_that_was_cut_short_is_pruned(store, database_url, monkeypatch):
    sessions = sessions_on(store)
    text = await fateline.export_session(sessions, await started(sessions, "work"))
    monkeypatch.setattr(store, "put_save_on_log", None)
    monkeypatch.setattr(store, "put_save", None)
    assert await failure(fateline.import_save(sessions, text)) == "storage_failure"
    assert await store.database.write(remove_unused_turns) == 2
    assert sql(database_url, "SELECT count(*) FROM fateline_turns") == [(2,)]


async def test_a_profile_passes_to_another_with_its_games_saves_and_progress(store, database_url):
    sessions = sessions_on(store)
    await started(sessions, "work", "work", "sail", profile_id="bob")
    session_id = await started(sessions, "work", profile_id="ann")
    save = await sessions.save_game(session_id)
    earned = [(await sessions.list_campaigns(name)).campaigns[0] for name in ("ann", "bob")]

    await store.database.write(lambda connection: transfer_profile(connection, "ann", "bob"))

    assert await failure(sessions.submit_action(session_id, "work")) == "concurrent_modification"
    assert (await sessions.submit_action(session_id, "work")).ok
    (game,) = (await sessions.list_campaigns("bob")).campaigns
    assert (game.resume_session_id, game.progress) == (session_id, earned[1].progress)
    assert set(game.achievements) == {*earned[0].achievements, *earned[1].achievements} != set()
    assert await sessions.list_saves("bob") == (save,)
    await sessions.load_game(save.save_id)
    await store.database.write(lambda connection: remove_profile(connection, "bob"))
    assert stored_bytes(database_url) == 0


@pytest.mark.parametrize("retire", [remove_profile, lambda connection, name: transfer_profile(connection, name, "bob")])
async def test_nothing_more_is_stored_for_a_profile_that_was_erased_or_merged(store, database_url, retire):
    sessions = sessions_on(store)
    text = await fateline.export_session(sessions, await started(sessions, "work", profile_id="ann"))
    await store.database.write(lambda connection: retire(connection, "ann"))

    assert await failure(sessions.create_session("harbour", profile_id="ann")) == "concurrent_modification"
    assert await failure(fateline.import_save(sessions, text, profile_id="ann")) == "concurrent_modification"
    assert await store.database.read(lambda connection: bytes_of(connection, "ann")) == 0


async def test_the_sample_of_shared_logs_opens_and_goes_back(tmp_path, monkeypatch):
    monkeypatch.undo()
    engine = engine_of(SAMPLES / "story-format-2.json")
    with SqlStore(shutil.copy(SAMPLES / "shared-logs-1.sqlite", tmp_path)) as store:
        sessions = fateline.Sessions(engine, persistence=store)
        monkeypatch.setattr(starts, "replay_turns", None)
        for save in await sessions.list_saves("ann"):
            back = await sessions.branch_session((await sessions.load_game(save.save_id)).session_id, 66)
            state = engine.create_game("harbour", "s", game_id=back.scene.game_id).state
            for _ in range(66):
                state = engine.submit_action(state, "work").state
            assert await serialized(sessions, back.session_id) == engine.serialize(state)
        assert [each.move_count for each in await sessions.list_saves("ann")] == [69, 69]
