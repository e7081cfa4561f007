"""Grouped reads."""

import asyncio
import threading

import pytest

from fateline.storage import SqlStore, StorageError
from fateline.storage.statements import Statement
from tests.sessions.support import started
from tests.storage.support import is_sqlite, sessions_on

pytestmark = pytest.mark.anyio


@pytest.fixture
def after_each_statement(monkeypatch):
    hooks, fetch = [], Statement.rows

    def rows(*arguments):
        found = fetch(*arguments)
        for hook in hooks:
            hook()
        return found

    monkeypatch.setattr(Statement, "rows", rows)
    return hooks.append


async def test_reads_that_wait_together_share_a_statement_and_each_gets_its_own_rows(
    store, database_url, after_each_statement
):
    ids = [*[await started(sessions_on(store), *["work"] * count) for count in range(4)], 'no "such" é']
    asks = [(store.get_session, each) for each in ids] + [(store.get_turns, each, 1, 3) for each in ids]
    alone, statements = [await ask(*arguments) for ask, *arguments in asks], []
    after_each_statement(lambda: statements.append(None))

    assert await asyncio.gather(*(ask(*arguments) for ask, *arguments in asks)) == alone
    assert [len(turns) for turns in alone[5:]] == [0, 1, 2, 2, 0]
    assert len(statements) == (10 if is_sqlite(database_url) else 2)


async def test_a_read_that_fails_or_is_cancelled_harms_no_other(store):
    session_id = await started(sessions_on(store))
    faulty, cancelled, sound = (
        asyncio.ensure_future(store.get_session(each)) for each in ("\ud800", session_id, session_id)
    )
    await asyncio.sleep(0)
    cancelled.cancel()

    assert (await sound).session_id == session_id
    assert isinstance(faulty.exception(), UnicodeError)


async def test_a_read_never_takes_the_answer_of_one_that_set_out_before_a_write(postgres, after_each_statement):
    url, has_read, release = postgres.new_database(), threading.Event(), threading.Event()
    with SqlStore(url) as store, SqlStore(url) as other:
        session_id = await started(writing := sessions_on(other))
        after_each_statement(lambda: has_read.is_set() or (has_read.set(), release.wait(60)))
        early = asyncio.ensure_future(store.get_session(session_id))
        await asyncio.to_thread(has_read.wait, 60)
        await writing.submit_action(session_id, "work")
        late = asyncio.ensure_future(store.get_session(session_id))
        await asyncio.sleep(0)
        release.set()
        assert [(await each).revision for each in (early, late)] == [0, 1]


async def test_a_read_sees_another_stores_write_and_is_refused_once_closed(database_url):
    with SqlStore(database_url) as store, SqlStore(database_url) as other:
        session_id = await started(writing := sessions_on(other))
        for revision in range(3):
            assert (await store.get_session(session_id)).revision == revision
            await writing.submit_action(session_id, "work")

    with pytest.raises(StorageError):
        await store.get_session(session_id)
