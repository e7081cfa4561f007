"""A store that fails leaves a caller with true advice, and a move that is sent again counts once."""

import pytest

import fateline
from fateline.sessions.memory import MemoryStore
from tests.sessions.support import failure, started
from tests.support import engine_of, harbour

pytestmark = pytest.mark.anyio


class Failing(MemoryStore):
    """Goes down as it is given a session to write, before or after it stores that."""

    error = lands = late = None
    is_down = profiles_are_down = False

    async def get_session(self, session_id):
        if self.is_down:
            raise ConnectionError("secret")
        return await super().get_session(session_id)

    async def put_session(self, record, turns, joined=None):
        if self.late:
            await super().put_session(*self.late)
            self.late = None
        if self.error is None or self.lands == "at once":
            await super().put_session(record, turns)
        if self.error:
            self.late = (record, turns) if self.lands == "late" else None
            error, self.error, self.is_down = self.error, None, True
            raise error

    async def get_profile(self, profile_id):
        if self.profiles_are_down:
            raise ConnectionError
        return await super().get_profile(profile_id)


def over(store):
    return fateline.Sessions(engine_of(harbour()), persistence=store, profiles=store)


@pytest.mark.parametrize("expected", [None, 0])
@pytest.mark.parametrize("lands", ["at once", "late", "never"])
@pytest.mark.parametrize("error", [ConnectionError("secret"), fateline.GameError("outcome_unknown")], ids=repr)
async def test_a_move_that_is_sent_until_it_is_answered_counts_once(error, lands, expected):
    sessions = over(store := Failing())
    session_id = await started(sessions, profile_id="ann")
    store.error, store.lands = error, lands

    def send():
        return sessions.submit_action(session_id, "work", expected_revision=expected)

    with pytest.raises(fateline.SessionError) as caught:
        await send()
    assert caught.value.code == getattr(error, "code", "storage_failure")
    assert ("secret" in str(caught.value), "nothing was changed" in str(caught.value)) == (False, False)
    assert await failure(send()) == "storage_failure"
    store.is_down = False
    if lands == "late":
        assert await failure(send()) == "concurrent_modification"

    assert (await send()).move_count == 1
    assert (await sessions.submit_action(session_id, "work")).move_count == 2


@pytest.mark.parametrize("look", ["get_scene", "resume_session"])
async def test_a_move_that_was_seen_to_count_is_a_new_one_the_next_time(look):
    sessions = over(store := Failing())
    session_id = await started(sessions)
    store.error, store.lands = ConnectionError(), "at once"
    await failure(sessions.submit_action(session_id, "work"))
    store.is_down = False
    await getattr(sessions, look)(session_id)
    assert (await sessions.submit_action(session_id, "work")).move_count == 2


async def test_an_ending_whose_write_was_uncertain_reaches_the_profile():
    sessions = over(store := Failing())
    session_id = await started(sessions, "work", "work", profile_id="ann")
    store.error, store.lands = ConnectionError(), "at once"
    await failure(sessions.submit_action(session_id, "sail"))
    store.is_down = False
    await sessions.resume_session(session_id)
    assert (await sessions.list_campaigns("ann")).campaigns[0].progress.discovered == 1


async def test_an_ending_outlasts_a_failing_profile_store_and_nobody_is_told_to_try_again():
    sessions = over(store := Failing())
    session_id = await started(sessions, "work", "work", profile_id="ann")
    store.profiles_are_down = True

    ended = await sessions.submit_action(session_id, "sail")

    assert [each.code for each in ended.warnings] == ["profile_write_failed"]
    assert [each.code for each in (await sessions.list_campaigns("ann")).warnings] == ["profile_unavailable"]
    store.profiles_are_down = False
    assert (await sessions.list_campaigns("ann")).campaigns[0].progress.discovered == 1
    assert (await over(store).list_campaigns("ann")).campaigns[0].progress.discovered == 1
