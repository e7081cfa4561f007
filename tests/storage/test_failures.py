"""A database that fails in the middle of play, and recovers."""

import asyncio

import pytest

from fateline.storage import SqlStore, StorageError
from tests.sessions.support import failure, serialized, started
from tests.storage.postgres import PASSWORD
from tests.storage.support import full, locked, read_only, sessions_on, sql
from tests.support import engine_of, harbour, play

pytestmark = pytest.mark.anyio


def game_after(*actions):
    engine = engine_of(harbour())
    return engine.serialize(play(engine, "harbour", *actions).state)


@pytest.mark.parametrize("trouble", [locked, full, read_only])
async def test_writes_fail_cleanly_while_the_database_is_in_trouble_and_play_resumes_after(database_url, trouble):
    with SqlStore(database_url, timeout=0.1) as store:
        sessions = sessions_on(store)
        session_id = await started(sessions, "work", profile_id="ann")
        save = await sessions.save_game(session_id)

        with trouble(database_url):
            codes = [
                await failure(sessions.submit_action(session_id, "work")),
                await failure(sessions.submit_action(session_id, "work")),
                await failure(sessions.save_game(session_id)),
                await failure(sessions.load_game(save.save_id)),
                await failure(sessions.delete_save("ann", save.save_id, save.saved_at)),
            ]
            during = await serialized(sessions, session_id)

        assert set(codes) == {"storage_failure"}
        assert during == game_after("work")
        assert await sessions.list_saves("ann") == (save,)
        assert (await sessions.submit_action(session_id, "wander")).revision == 2
        assert await serialized(sessions, session_id) == game_after("work", "wander")


async def test_a_crowd_waits_for_a_lock_together_and_not_one_after_another(database_url):
    with SqlStore(database_url, timeout=0.1) as store:
        sessions = sessions_on(store)
        crowd = await asyncio.gather(*(started(sessions) for _ in range(40)))
        with locked(database_url):
            moves = (sessions.submit_action(session_id, "work") for session_id in crowd)
            errors = await asyncio.gather(*moves, return_exceptions=True)

    assert {error.code for error in errors} == {"storage_failure"}
    assert len({id(error.__cause__) for error in errors}) < 10


async def test_a_move_waits_for_a_lock_that_is_released_within_its_timeout(database_url):
    with SqlStore(database_url, timeout=120) as patient, SqlStore(database_url, timeout=0.2) as impatient:
        sessions = sessions_on(patient)
        session_id = await started(sessions)
        with locked(database_url):
            move = asyncio.ensure_future(sessions.submit_action(session_id, "work"))
            # A write that began later has met the same lock and given up, so the move has outwaited it.
            assert await failure(started(sessions_on(impatient))) == "storage_failure"
            assert not move.done()
        assert (await move).revision == 1


async def test_the_cause_of_a_failure_is_kept_for_the_operator_and_from_the_player(database_url):
    with SqlStore(database_url, timeout=0.05) as store, locked(database_url):
        (error,) = await asyncio.gather(started(sessions_on(store)), return_exceptions=True)

    assert isinstance(error.__cause__, StorageError)
    assert "lock" in str(error.__cause__).rpartition("can't be used")[2]
    assert store.database.name not in str(error)
    assert PASSWORD not in f"{error.__cause__} {error.__cause__.__cause__} {store!r}"


async def test_no_acknowledged_move_is_lost_when_postgresql_crashes_under_load(postgres):
    url = postgres.new_database()
    postgres.execute("CHECKPOINT")  # Otherwise recovery would make every earlier test's database again.
    # The store must override this setting, under which a crash does lose commits.
    sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = off")
    with SqlStore(url) as store:
        sessions = sessions_on(store)
        acknowledged = dict.fromkeys(await asyncio.gather(*(started(sessions) for _ in range(10))), 0)
        under_load = asyncio.Event()

        async def play_on(session_id):
            while True:
                acknowledged[session_id] = (await sessions.submit_action(session_id, "work")).revision
                if min(acknowledged.values()) >= 10:
                    under_load.set()

        players = asyncio.gather(*(failure(play_on(session_id)) for session_id in acknowledged))
        await asyncio.wait_for(under_load.wait(), 60)
        await asyncio.to_thread(postgres.crash)
        try:
            assert set(await players) <= {"storage_failure", "outcome_unknown"}
            assert await failure(sessions.get_scene(next(iter(acknowledged)))) == "storage_failure"
        finally:
            postgres.start()

        for session_id, revision in acknowledged.items():
            assert (await sessions.submit_action(session_id, "work")).revision == revision + 1


async def test_a_restart_between_moves_goes_unnoticed(postgres):
    with SqlStore(postgres.new_database()) as store:
        sessions = sessions_on(store)
        session_id = await started(sessions, "work")
        postgres.crash()
        postgres.start()
        await sessions.submit_action(session_id, "wander")
        assert await serialized(sessions, session_id) == game_after("work", "wander")


@pytest.mark.parametrize("document", ["'{oops'", "''", "'[]'", '\'{"formatVersion": 3, "achievements": 7}\''])
async def test_a_corrupt_profile_only_warns(store, database_url, document):
    sql(database_url, f"INSERT INTO fateline_profiles VALUES ('ann', 4, {document})")
    sessions = sessions_on(store)
    assert [warning.code for warning in (await sessions.list_campaigns("ann")).warnings] == ["profile_corrupt"]

    move = await sessions.submit_action(await started(sessions, profile_id="ann"), "work")

    assert (move.ok, [warning.code for warning in move.warnings]) == (True, ["profile_corrupt"])
    catalog = await sessions.list_campaigns("ann")
    assert (catalog.warnings, len(catalog.campaigns[0].achievements)) == ((), 1)


@pytest.mark.parametrize("document", ["x'7b00'", "x'ff00fe'"])
async def test_a_profile_that_is_not_even_text_only_warns(tmp_path, document):
    with SqlStore(tmp_path / "games.db") as store:
        sql(f"sqlite:///{tmp_path / 'games.db'}", f"INSERT INTO fateline_profiles VALUES ('ann', 4, {document})")
        sessions = sessions_on(store)
        assert (await sessions.list_campaigns("ann")).warnings
        move = await sessions.submit_action(await started(sessions, profile_id="ann"), "work")
        assert move.ok
        assert move.warnings


async def test_a_damaged_session_is_refused_and_the_others_play_on(store, database_url):
    sessions = sessions_on(store, cache_limit=0)
    damaged, sound = await started(sessions), await started(sessions)
    sql(database_url, f"UPDATE fateline_sessions SET head = '{{' WHERE session_id = '{damaged}'")

    assert await failure(sessions.submit_action(damaged, "work")) == "invalid_state"
    assert (await sessions.submit_action(sound, "work")).ok
