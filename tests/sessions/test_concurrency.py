import asyncio
import gc

import pytest

import fateline
from fateline.authoring import build
from fateline.sessions.memory import MemoryStore
from fateline.sessions.repository import Session
from tests.sessions.support import failure, started
from tests.support import ROOT, engine_of, harbour

pytestmark = pytest.mark.anyio


class SlowStore(MemoryStore):
    """Holds the writes of sessions in `held` until `release` is set, and raises `fault` after a write lands."""

    def __init__(self):
        super().__init__()
        self.held, self.release, self.fault = set(), asyncio.Event(), None

    async def put_session(self, record, turns, joined=None):
        await (self.release.wait() if record.session_id in self.held else asyncio.sleep(0))
        await super().put_session(record, turns)
        if self.fault:
            raise self.fault


def over(store, **ports):
    return fateline.Sessions(engine_of(harbour()), persistence=store, **ports)


async def test_moves_on_one_session_take_turns():
    sessions = over(SlowStore())
    session_id = await started(sessions)
    results = await asyncio.gather(*(sessions.submit_action(session_id, "work") for _ in range(20)))
    assert [result.revision for result in results] == list(range(1, 21))


async def test_a_stuck_session_holds_up_no_other_and_a_cancelled_waiter_leaves_the_queue():
    sessions = over(store := SlowStore())
    stuck, free = await started(sessions), await started(sessions)
    store.held.add(stuck)
    first, cancelled, last = (asyncio.create_task(sessions.submit_action(stuck, "work")) for _ in range(3))
    assert (await sessions.submit_action(free, "work")).ok
    cancelled.cancel()
    store.release.set()
    assert [(await task).revision for task in (first, last)] == [1, 2]


async def test_a_write_that_lands_but_reports_failure_is_read_back_not_guessed():
    sessions = over(store := SlowStore())
    session_id = await started(sessions)
    store.fault = TimeoutError("secret connection string")
    assert (await sessions.submit_action(session_id, "work")).revision == 1
    store.fault = None
    assert (await sessions.submit_action(session_id, "work")).revision == 2


@pytest.mark.parametrize("action", ["work", "sail"])
async def test_a_move_on_a_stale_cache_conflicts_and_its_retry_works(action):
    store = MemoryStore()
    here, there = over(store), over(store)
    session_id = await started(here, "work")
    await there.submit_action(session_id, "work")
    assert await failure(here.submit_action(session_id, action)) == "concurrent_modification"
    assert (await here.submit_action(session_id, action)).revision == 3


async def test_the_cache_holds_no_more_than_its_limit():
    sessions = over(MemoryStore(), cache_limit=3)
    ids = {await started(sessions, "work") for _ in range(30)}
    assert sum(type(each) is Session and each.origin.session_id in ids for each in gc.get_objects()) == 3
    assert {(await sessions.submit_action(each, "work")).revision for each in ids} == {2}


async def test_a_long_preview_keeps_its_params_and_holds_up_no_move():
    began, release = asyncio.Event(), asyncio.Event()

    async def held(work):
        began.set()
        await release.wait()
        return work()

    sessions = fateline.Sessions(engine_of(build(ROOT / "tests" / "world" / "fairground.yaml")), executor=held)
    session_id, params = (await sessions.create_session("fairground")).session_id, {"ticks": 20}
    preview = asyncio.create_task(sessions.preview_action(session_id, "advance_ticks", params))
    await asyncio.wait_for(began.wait(), 60)
    params["ticks"] = 30
    role = (await asyncio.wait_for(sessions.create_session("fairground"), 60)).scene.view.kind_view.staff_options[0]
    hire = sessions.submit_action(session_id, "hire_staff", {"definitionId": role.definition_id})
    move = await asyncio.wait_for(hire, 60)
    release.set()
    assert ((await preview).revision, (await preview).scene.view.kind_view.tick, move.revision) == (0, 20, 1)
