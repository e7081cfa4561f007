"""A world behind the session API."""

import asyncio
import random
import threading

import pytest

import fateline
from fateline.authoring import build
from fateline.storage import SqlStore
from tests.support import engine_of
from tests.world.support import FAIRGROUND, any_move

ENGINE = engine_of(build(FAIRGROUND))


@pytest.mark.slow
def test_a_preview_agrees_with_the_submission_and_leaves_no_trace(tmp_path):
    async def play(sessions):
        session_id = (await sessions.create_session("fairground", seed="s")).session_id
        state, chance, codes = ENGINE.create_game("fairground", seed="s").state, random.Random(3), set()
        for _ in range(120):
            action_id, params = any_move(ENGINE, state, chance)
            previewed = await sessions.preview_action(session_id, action_id, params)
            made = await sessions.submit_action(session_id, action_id, params)
            state = ENGINE.submit_action(state, action_id, params).state
            assert (previewed.error, previewed.changes) == (made.error, made.changes)
            if made.ok:
                assert previewed.scene.view.kind_view == made.scene.view.kind_view == ENGINE.view(state).kind_view
            codes.add(made.error and made.error.code)
        return codes

    with SqlStore(tmp_path / "games.db") as store:
        codes = asyncio.run(play(fateline.Sessions(ENGINE, persistence=store)))
    assert {None, "placement_overlaps", "placement_terrain_unsuitable", "placement_unreachable"} <= codes


def test_another_session_moves_while_a_long_batch_is_under_way():
    begun, other_has_moved = threading.Event(), threading.Event()

    async def executor(work):
        def held():
            begun.set()
            assert other_has_moved.wait(60)
            return work()

        return await asyncio.to_thread(held)

    async def play():
        sessions = fateline.Sessions(ENGINE, executor=executor)
        busy, other = [(await sessions.create_session("fairground")).session_id for _ in range(2)]
        batch = asyncio.create_task(sessions.submit_action(busy, "advance_ticks", {"ticks": 200}))
        assert await asyncio.to_thread(begun.wait, 60)
        quick = await sessions.submit_action(other, "advance_ticks", {"ticks": 1})
        was_waiting = not batch.done()
        other_has_moved.set()
        return quick.scene.view.kind_view.tick, was_waiting, (await batch).scene.view.kind_view.tick

    assert asyncio.run(play()) == (1, True, 200)
