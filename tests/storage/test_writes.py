"""Grouped commits, and a host's own reads and writes."""

import asyncio
import random
import threading
from contextlib import asynccontextmanager, suppress
from functools import partial
from types import SimpleNamespace

import pytest
from sqlalchemy import exc, text

from fateline.storage import SqlStore, StorageError, writer
from fateline.storage.connecting import lock
from fateline.storage.statements import Statement
from tests.sessions.support import failure, started
from tests.storage.support import is_sqlite, sessions_on, sql

pytestmark = pytest.mark.anyio


@pytest.fixture
def notes(store, database_url):
    """A host's own table, and a function that lists what is committed to it."""
    sql(database_url, "CREATE TABLE notes (note INTEGER PRIMARY KEY)")
    return lambda: [note for (note,) in sql(database_url, "SELECT note FROM notes ORDER BY note")]


def noting(*values):
    def work(connection):
        for value in values:
            connection.execute(text("INSERT INTO notes VALUES (:value)"), {"value": value})

    return work


@asynccontextmanager
async def one_group(store):
    """Holds the writer up, so that the tasks started inside make one group."""
    entered, release = threading.Event(), threading.Event()
    holder = asyncio.ensure_future(store.database.write(lambda _: (entered.set(), release.wait(60))))
    await asyncio.to_thread(entered.wait, 60)
    try:
        yield
        for _ in range(3):
            await asyncio.sleep(0)
    finally:
        release.set()
    await holder


async def test_writes_that_wait_together_share_a_transaction(store, notes):
    def note_and_look(value):
        return lambda connection: (noting(value)(connection), notes())[1]

    async with one_group(store):
        writes = asyncio.gather(*(store.database.write(note_and_look(n)) for n in range(5)))
    assert (await writes, notes()) == ([[]] * 5, list(range(5)))


async def test_only_a_crowd_is_made_to_wait_for_company(store, monkeypatch):
    waits = []
    monkeypatch.setattr(writer, "time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(store.database._writer._lock, "wait_for", lambda _, seconds: waits.append(seconds))

    for key in range(50):
        await store.database.write(noting(), str(key))
    assert waits == []

    async with one_group(store):
        writes = asyncio.gather(*(store.database.write(noting(), str(key)) for key in range(50)))
    await writes
    store.close()
    assert waits


async def test_a_work_that_hides_a_failed_statement_is_never_told_that_a_lost_write_is_stored(store, notes):
    def careless(connection):
        noting(1)(connection)
        with suppress(exc.IntegrityError):
            noting(1)(connection)

    (error,) = await asyncio.gather(store.database.write(careless), return_exceptions=True)
    assert notes() == ([] if error else [1])


async def test_a_group_gives_what_its_writes_would_give_one_after_another(store, notes, caplog):
    add, remove = Statement("INSERT INTO notes VALUES (:n)"), Statement("DELETE FROM notes WHERE note = :n")
    chance, model = random.Random(2), set()

    def carry_out(steps, connection):
        seen = []
        for step, n in steps:
            if step == "count":
                seen.append(connection.scalar(text("SELECT count(*) FROM notes")))
            else:
                seen.append((add if step == "add" else remove).run_each(connection, [{"n": n}, {"n": -n}]))
        return seen

    def foretell(steps):
        seen, after = [], set(model)
        for step, n in steps:
            if step == "add" and n in after:
                return exc.IntegrityError
            seen.append(len(after) if step == "count" else step == "add" or n in after)
            after = {"add": after | {n, -n}, "remove": after - {n, -n}, "count": after}[step]
        model.clear()
        model.update(after)
        return seen

    def some(make):
        return [make() for _ in range(chance.randint(1, 3))]

    for _ in range(25):
        group = some(lambda: some(lambda: (chance.choice(["add", "add", "remove", "count"]), chance.randint(1, 20))))
        async with one_group(store):
            writes = [store.database.write(partial(carry_out, steps)) for steps in group]
            answers = asyncio.gather(*writes, return_exceptions=True)
        got = [type(each) if isinstance(each, Exception) else each for each in await answers]
        assert (got, notes()) == ([foretell(steps) for steps in group], sorted(model))
    assert not caplog.records


async def test_no_write_is_acknowledged_before_its_whole_group_commits(store, notes):
    def look(_):
        return first.done(), notes()

    async with one_group(store):
        first = asyncio.ensure_future(store.database.write(noting(1), "a"))
        last = asyncio.ensure_future(store.database.write(look, "b"))

    assert await last == (False, [])
    assert notes() == [1]


async def test_a_stale_move_and_a_faulty_write_fail_alone_in_their_group(store, notes):
    here, elsewhere = sessions_on(store), sessions_on(store)
    crowd = [await started(here) for _ in range(9)]
    await elsewhere.submit_action(crowd[4], "wander")

    async with one_group(store):
        moves = asyncio.gather(*(here.submit_action(each, "work") for each in crowd), return_exceptions=True)
        works = [noting(1), noting(2, 1), lambda each: each.execute(text("SELECT * FROM absent")), noting(3)]
        writes = asyncio.gather(*map(store.database.write, works), return_exceptions=True)

    assert [getattr(move, "code", "ok") for move in await moves] == [
        "concurrent_modification" if each == crowd[4] else "ok" for each in crowd
    ]
    assert [error is None for error in await writes] == [True, False, False, True]
    assert notes() == [1, 3]
    assert {(await elsewhere.resume_session(each)).revision for each in crowd} == {1}


async def test_a_joined_write_and_its_move_are_stored_together_or_not_at_all(store, notes):
    sessions, stale = sessions_on(store), sessions_on(store)
    session_id = await started(stale)

    await sessions.submit_action(session_id, "work", join=lambda move: noting(move.revision))
    duplicate = await failure(sessions.submit_action(session_id, "work", join=lambda _: noting(2, 1)))
    mistaken = await failure(sessions.submit_action(session_id, "work", join=lambda _: "not a function"))
    lost = await failure(stale.submit_action(session_id, "work", join=lambda _: noting(3)))

    assert (duplicate, mistaken, lost) == ("storage_failure", "storage_failure", "concurrent_modification")
    assert (notes(), (await sessions.resume_session(session_id)).revision) == ([1], 1)


async def test_a_write_cancelled_while_it_waits_is_dropped_and_harms_no_other(store, notes):
    async with one_group(store):
        dropped, kept = (asyncio.ensure_future(store.database.write(noting(n))) for n in (1, 2))
        await asyncio.sleep(0)
        dropped.cancel()
    await kept
    assert notes() == [2]


async def test_closing_finishes_the_writes_under_way_and_refuses_later_calls(store, notes):
    async with one_group(store):
        writes = asyncio.gather(*(store.database.write(noting(n)) for n in range(20)))
    store.close()

    assert notes() == list(range(20))
    await writes
    for call in (store.get_save("any"), store.delete_save("any", "now")):
        with pytest.raises(StorageError, match="closed"):
            await call


async def test_a_named_lock_makes_reading_and_then_writing_safe_across_stores(store, database_url, notes):
    def append(connection):
        lock(connection, "notes")
        noting(connection.scalar(text("SELECT count(*) FROM notes")))(connection)

    def append_many(database):
        for _ in range(20):
            database.write_blocking(append)

    with SqlStore(database_url) as second:
        await asyncio.gather(*(asyncio.to_thread(append_many, each.database) for each in (store, second)))
    assert notes() == list(range(40))


async def test_two_writes_that_deadlock_both_land(postgres):
    url, both_hold_one, runs = postgres.new_database(), threading.Barrier(2, timeout=60), []

    def locking(first, second):
        def work(connection):
            runs.append(first)
            connection.execute(text("SET LOCAL deadlock_timeout = '50ms'"))
            lock(connection, first)
            if runs.count(first) == 1:
                both_hold_one.wait()
            lock(connection, second)
            return first

        return work

    with SqlStore(url) as one, SqlStore(url) as other:
        landed = await asyncio.gather(one.database.write(locking(*"ab")), other.database.write(locking(*"ba")))
    assert (landed, len(runs)) == (["a", "b"], 3)


async def test_a_commit_is_flushed_to_disk(store, database_url):
    ask, durable = ("PRAGMA synchronous", 2) if is_sqlite(database_url) else ("SHOW synchronous_commit", "on")
    assert await store.database.write(lambda connection: connection.scalar(text(ask))) == durable
