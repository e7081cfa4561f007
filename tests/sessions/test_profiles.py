import asyncio
import json

import pytest

import fateline
from fateline.sessions.memory import MemoryStore
from fateline.sessions.ports import ProfileRecord
from tests.sessions.support import started
from tests.support import SAMPLES, engine_of, harbour

pytestmark = pytest.mark.anyio


async def with_profile(document):
    store = MemoryStore()
    await store.put_profile(ProfileRecord("ann", 0, document))
    return fateline.Sessions(engine_of(harbour()), profiles=store), store


async def stored(store):
    return json.loads((await store.get_profile("ann")).document)


async def test_the_catalog_has_a_profiles_progress_and_session_and_nothing_without_one(sessions):
    await started(sessions, "work", "work", "sail", profile_id="ann")
    assert (await sessions.list_campaigns("ann")).campaigns[0].resume_session_id is None
    session_id = await started(sessions, "work", profile_id="ann")
    (summary,) = (await sessions.list_campaigns("ann")).campaigns
    assert (fateline.to_wire(summary.progress), summary.resume_session_id) == (
        {"discovered": 1, "total": 2},
        session_id,
    )
    assert ([each.name for each in summary.achievements], summary.achievement_count) == (["Earner"], 1)
    anonymous = await sessions.list_campaigns()
    assert (anonymous.campaigns[0].progress, set(anonymous.strings)) == (None, {"harbour.title", "harbour.about"})


@pytest.mark.parametrize(("version", "found"), [(1, 0), (2, 1), (3, 1)])
async def test_each_profile_format_opens_whole_and_is_written_as_the_latest(version, found):
    sample = (SAMPLES / f"profile-format-{version}.json").read_text(encoding="utf-8")
    sessions, store = await with_profile(sample)
    catalog = await sessions.list_campaigns("ann")
    assert (catalog.warnings, catalog.campaigns[0].progress.discovered) == ((), found)
    await started(sessions, "work", profile_id="ann")
    earner = {"campaignId": "harbour", "achievementId": "earner"}
    before = {"terminals": [], "kindData": []} | json.loads(sample)
    assert await stored(store) == before | {"formatVersion": 3, "achievements": [*before["achievements"], earner]}


async def test_mirroring_the_same_progress_again_writes_nothing():
    sessions, store = await with_profile('{"formatVersion": 1, "achievements": []}')
    for _ in range(3):
        await started(sessions, "work", profile_id="ann")
    assert (await store.get_profile("ann")).revision == 1


async def test_a_corrupt_profile_warns_and_its_text_is_kept():
    sessions, store = await with_profile("{broken")
    result = await sessions.submit_action(await started(sessions, profile_id="ann"), "work")
    assert (result.ok, [each.code for each in result.warnings]) == (True, ["profile_corrupt"])
    assert (await stored(store))["unreadable"] == "{broken"


async def test_a_profile_from_a_later_release_is_never_overwritten():
    sessions, store = await with_profile('{"formatVersion": 4}')
    result = await sessions.submit_action(await started(sessions, profile_id="ann"), "work")
    assert (result.ok, result.warnings[-1].code, await stored(store)) == (
        True,
        "profile_write_failed",
        {"formatVersion": 4},
    )


async def test_a_failed_write_warns_and_the_next_makes_it_good():
    class Flaky(MemoryStore):
        failures = 1

        async def put_profile(self, record):
            self.failures -= 1
            if self.failures >= 0:
                raise OSError
            await super().put_profile(record)

    sessions = fateline.Sessions(engine_of(harbour()), profiles=(store := Flaky()))
    session_id = await started(sessions, profile_id="ann")
    results = [await sessions.submit_action(session_id, action) for action in ("work", "work", "sail")]
    assert [each.code for each in results[0].warnings] == ["profile_missing", "profile_write_failed"]
    assert [each["achievementId"] for each in (await stored(store))["achievements"]] == ["earner"]


async def test_two_layers_writing_one_profile_lose_neither():
    class Interleaved(MemoryStore):
        async def put_profile(self, record):
            await asyncio.sleep(0)
            await super().put_profile(record)

    async def earn(campaign_id):
        sessions = fateline.Sessions(engine_of(harbour(id=campaign_id)), profiles=store)
        await sessions.submit_action((await sessions.create_session(campaign_id, profile_id="ann")).session_id, "work")

    store = Interleaved()
    await asyncio.gather(earn("north"), earn("south"))
    assert {each["campaignId"] for each in (await stored(store))["achievements"]} == {"north", "south"}
