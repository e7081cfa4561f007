"""What the other processes do in the tests of many processes."""

import asyncio
import sys

import fateline
from fateline.storage import SqlStore
from tests.storage.support import sessions_on
from tests.support import add, choice, ending, menu, story, when

PRIZES = [f"prize{n}" for n in range(24)]


def action_at(revision):
    return "wander" if revision % 3 == 0 else "work"


def fair():
    """A story with one achievement for each choice."""
    takes = [choice(prize, "stall", effects=[add(prize, 1)]) for prize in PRIZES]
    return story(
        {"stall": menu("Pick one.", *takes, choice("leave", "home")), "home": ending("Home.", "home")},
        {prize: {"type": "int", "initial": 0} for prize in PRIZES},
        [{"id": prize, "name": prize, "condition": when(f"var.{prize}", "greater_than", 0)} for prize in PRIZES],
    )


def run(player, url, *arguments):
    with SqlStore(url) as store:
        asyncio.run(player(store, *arguments))


async def play_until_killed(store, session_ids, pipe):
    sessions = sessions_on(store)

    async def play(session_id):
        revision = (await sessions.resume_session(session_id)).revision
        while True:
            try:
                move = await sessions.submit_action(session_id, action_at(revision), expected_revision=revision)
            except fateline.SessionError as error:
                # The server may still have been committing for the process killed before this one.
                if error.code != "concurrent_modification":
                    raise
                revision = (await sessions.resume_session(session_id)).revision
            else:
                revision = move.revision
                pipe.send((session_id, revision))

    await asyncio.gather(*map(play, session_ids))


async def race(store, session_id, rounds, barrier, reports):
    sessions = sessions_on(store)
    for number in range(rounds):
        await sessions.get_scene(session_id)
        barrier.wait()
        try:
            await sessions.submit_action(session_id, "work")
            reports.put((number, "won"))
        except fateline.SessionError as error:
            retry = await sessions.submit_action(session_id, "work")
            reports.put((number, f"{error.code}, then revision {retry.revision}"))
        barrier.wait()


async def win_prizes(store, prizes, barrier):
    sessions = sessions_on(store, fair())
    for prize in prizes:
        # A game for each, since a later move in the same game would make good a lost achievement.
        handle = await sessions.create_session("tale", profile_id="ann")
        barrier.wait()
        await sessions.submit_action(handle.session_id, prize)


def open_and_begin(url, barrier):
    barrier.wait()
    with SqlStore(url) as store:
        asyncio.run(sessions_on(store).create_session("harbour"))


async def move_once(store, session_id, action):
    assert (await sessions_on(store).submit_action(session_id, action)).ok


if __name__ == "__main__":
    run(move_once, *sys.argv[1:])
