"""Many processes over one database, and processes that die."""

import asyncio
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from fateline.storage import SqlStore
from tests.sessions.support import serialized, started
from tests.storage import players
from tests.storage.support import at_revision, is_sqlite, sessions_on, sql
from tests.support import ROOT, engine_of, harbour, play

pytestmark = pytest.mark.slow

# Each process is forked from one that has only imported these, which saves a second of every start.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        *("pytest", "sqlalchemy.dialects.postgresql.psycopg", "sqlalchemy.dialects.sqlite", "alembic.command"),
        *(players.__name__, "fateline.kinds.story.rules.runtime"),
    ]
)


@contextmanager
def running(target, *argument_lists):
    processes = [PROCESSES.Process(target=target, args=arguments) for arguments in argument_lists]
    for process in processes:
        process.start()
    try:
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.join()


def run_together(target, *argument_lists):
    with running(target, *argument_lists) as processes:
        for process in processes:
            process.join(60)
        assert [process.exitcode for process in processes] == [0] * len(processes)


def acknowledged_before_a_kill(url, session_ids, chance):
    reader, writer = PROCESSES.Pipe(duplex=False)
    with running(players.run, (players.play_until_killed, url, session_ids, writer)) as (process,):
        writer.close()
        # Most kills land in play; the rest while the database is opening, or recovering from the kill before.
        if chance.random() < 0.85:
            assert reader.poll(60)
        time.sleep(chance.uniform(0, 0.04))
    assert process.exitcode == -signal.SIGKILL
    acknowledged = []
    with reader, suppress(EOFError):
        while True:
            acknowledged.append(reader.recv())
    return dict(acknowledged)


@pytest.mark.slow
def test_every_acknowledged_move_survives_fifty_kills(database_url):
    engine, chance = engine_of(harbour()), random.Random(9)
    with SqlStore(database_url) as store:
        sessions = sessions_on(store)
        session_ids = [asyncio.run(started(sessions, profile_id="ann")) for _ in range(5)]
    expected = {session_id: [engine.create_game("harbour", seed="s").state] for session_id in session_ids}
    floor = dict.fromkeys(session_ids, 0)

    async def check(sessions):
        for session_id, states in expected.items():
            loaded = engine.deserialize(await serialized(sessions, session_id))
            revision = len(loaded.log)
            assert revision >= floor[session_id]
            while len(states) <= revision:
                states.append(engine.submit_action(states[-1], players.action_at(len(states) - 1)).state)
            assert engine.serialize(loaded) == engine.serialize(states[revision])

    for _ in range(50):
        floor |= acknowledged_before_a_kill(database_url, session_ids, chance)
        with SqlStore(database_url) as store:
            asyncio.run(check(sessions_on(store)))

    assert sum(floor.values()) >= 30
    if is_sqlite(database_url):
        assert sql(database_url, "PRAGMA integrity_check") == [("ok",)]


def test_of_two_processes_racing_on_a_session_one_wins_and_the_other_retries(store, database_url):
    session_id, rounds = asyncio.run(started(sessions_on(store))), 15
    barrier, reports = PROCESSES.Barrier(2, timeout=60), PROCESSES.SimpleQueue()

    run_together(players.run, *[(players.race, database_url, session_id, rounds, barrier, reports)] * 2)

    assert {reports.get() for _ in range(2 * rounds)} == {
        (number, outcome)
        for number in range(rounds)
        for outcome in ("won", f"concurrent_modification, then revision {2 * number + 2}")
    }


def test_two_processes_unlocking_achievements_on_one_profile_lose_none(store, database_url):
    barrier = PROCESSES.Barrier(2, timeout=60)

    run_together(players.run, *[(players.win_prizes, database_url, players.PRIZES[n::2], barrier) for n in range(2)])

    (summary,) = asyncio.run(sessions_on(store, players.fair()).list_campaigns("ann")).campaigns
    assert sorted(earned.id for earned in summary.achievements) == sorted(players.PRIZES)


@pytest.mark.parametrize("revision", [None, "0001"], ids=["new", "oldest"])
def test_processes_that_open_a_database_at_the_same_moment_all_get_its_schema(database_url, revision):
    if revision:
        at_revision(database_url, revision)
    barrier = PROCESSES.Barrier(6, timeout=60)

    run_together(players.open_and_begin, *[(database_url, barrier)] * 6)

    assert sql(database_url, "SELECT count(*) FROM fateline_sessions") == [(6,)]


def test_each_move_in_a_fresh_process_gives_the_same_game_as_one_process(store, database_url):
    actions, engine = ["wander", "work", "wander", "sail"], engine_of(harbour())
    session_id = asyncio.run(started(sessions_on(store)))

    for hash_seed, action in enumerate(actions):
        command = [sys.executable, "-m", players.__name__, database_url, session_id, action]
        subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": str(hash_seed)}, check=True, timeout=60)

    stored = asyncio.run(serialized(sessions_on(store), session_id))
    assert stored == engine.serialize(play(engine, "harbour", *actions).state)
