"""Long work in real threads: it stops in `give_way`, and neither its result nor its failure is changed by that."""

import asyncio
import threading
from contextlib import closing

import pytest

import fateline
from fateline.core.pacing import give_way
from fateline.server import workers as module
from fateline.server.workers import Workers
from fateline.table.scheduling import FairScheduler
from tests.server.process import PATIENCE

pytestmark = pytest.mark.anyio


@pytest.fixture
def workers(monkeypatch):
    """Every call of `give_way` ends a slice."""
    monkeypatch.setattr(module, "SLICE_SECONDS", -1)
    with closing(Workers(FairScheduler())) as started:
        yield started


async def test_a_guests_jobs_take_turns_and_never_run_together(workers):
    running, order = threading.Lock(), []

    def count(name):
        for _ in range(50):
            assert running.acquire(blocking=False)
            threading.Event().wait(0.0001)
            order.append(name)
            running.release()
            give_way()
        return name

    assert await asyncio.gather(*(workers(lambda name=name: count(name)) for name in "abc")) == ["a", "b", "c"]
    assert order != sorted(order)


async def test_a_failure_reaches_the_caller(workers):
    def fail():
        give_way()
        raise LookupError("lost")

    with pytest.raises(LookupError, match="lost"):
        await workers(fail)


@pytest.mark.parametrize("rounds", range(0, 12, 3))
async def test_a_cancelled_job_stops_and_others_go_on(workers, rounds):
    started, stopped = threading.Event(), threading.Event()

    def endless():
        started.set()
        try:
            while True:
                give_way()
        finally:
            stopped.set()

    task = asyncio.create_task(workers(endless))
    assert await asyncio.to_thread(started.wait, PATIENCE)
    for _ in range(rounds):
        await asyncio.sleep(0)
    task.cancel()
    assert await asyncio.to_thread(stopped.wait, PATIENCE)
    assert await asyncio.wait_for(workers(lambda: "next"), PATIENCE) == "next"


async def test_previews_of_one_world_that_take_turns_give_what_one_gives_alone(workers, engine):
    async def previews(sessions, count):
        session_id = (await sessions.create_session("sunny-intervals", "seed")).session_id
        asks = (sessions.preview_action(session_id, "advance_ticks", {"ticks": 60}) for _ in range(count))
        return [(move.ok, move.changes, move.scene.view.kind_view) for move in await asyncio.gather(*asks)]

    (alone,) = await previews(fateline.Sessions(engine), 1)
    assert alone[0]
    assert await previews(fateline.Sessions(engine, executor=workers), 3) == [alone] * 3
