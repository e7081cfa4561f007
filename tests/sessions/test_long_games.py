"""A long log is read a page at a time, and for strings only once."""

import pytest

import fateline
from fateline.sessions import repository as ledger
from fateline.sessions import service, strings
from fateline.sessions.memory import MemoryStore
from tests.sessions.support import started
from tests.support import engine_of, harbour

pytestmark = pytest.mark.anyio
MOVES = ["work", "work", "wander", *["work"] * 7]


class Counting(MemoryStore):
    def __init__(self):
        super().__init__()
        self.read = []

    async def get_turns(self, session_id, start, stop):
        self.read.append(stop - start)
        return await super().get_turns(session_id, start, stop)


async def all_that_reads_the_log(sessions, session_id):
    save = await sessions.save_game(session_id)
    copies = await sessions.load_game(save.save_id), await sessions.branch_session(session_id, len(MOVES) - 1)
    told = [(await sessions.resume_session(each.session_id, transcript=True)).transcript for each in copies]
    return told, await sessions.get_strings(session_id)


def shorten_pages(monkeypatch):
    for module in (ledger, service, strings):
        monkeypatch.setattr(module, "PAGE", 3)


async def test_pages_give_what_one_read_does(monkeypatch):
    sessions = fateline.Sessions(engine_of(harbour()), persistence=(store := Counting()))
    session_id = await started(sessions, *MOVES)
    whole = await all_that_reads_the_log(sessions, session_id)
    shorten_pages(monkeypatch)
    store.read.clear()

    assert (await all_that_reads_the_log(sessions, session_id), max(store.read)) == (whole, 3)


async def test_strings_read_only_the_turns_that_are_new_whoever_made_them(monkeypatch):
    shorten_pages(monkeypatch)
    engine, store = engine_of(harbour()), Counting()
    sessions, other = (fateline.Sessions(engine, persistence=store) for _ in "ab")
    session_id = await started(sessions, *["work"] * 7)
    before = await sessions.get_strings(session_id)
    await other.submit_action(session_id, "wander")
    store.read.clear()

    after = await sessions.get_strings(session_id)

    assert (store.read, after.keys() > before.keys()) == ([1], True)
    assert after == await other.get_strings(session_id)
