"""The rules for a `ProfileStore`."""

from fateline.sessions.ports import ProfileRecord, ProfileStore
from fateline.testing.contract_support import (
    AWKWARD_JSON,
    LONG_JSON,
    StoreUnderTest,
    conflicts,
    lookalikes,
    new_id,
    only_winner,
    require,
    require_plain_failure,
    require_same,
)

_MISSING = "a profile was not found under its `profile_id` once its write had returned."


async def profiles_come_back_as_written(subject: StoreUnderTest[ProfileStore]) -> None:
    profile_id = new_id()
    # Even a corrupt document comes back: `Sessions` is what reads it, and warns.
    for revision, document in enumerate([AWKWARD_JSON, LONG_JSON, '{"formatVersion":1,"achievements":[]}', "{not"]):
        record = ProfileRecord(profile_id, revision, document)
        await subject.store.put_profile(record)
        require_same(await subject.second.get_profile(profile_id), record, _MISSING)


async def unknown_profiles_are_none(subject: StoreUnderTest[ProfileStore]) -> None:
    profile_id = new_id()
    await subject.store.put_profile(ProfileRecord(profile_id, 0, "{}"))
    for other in lookalikes(profile_id):
        require(await subject.second.get_profile(other) is None, f"{other!r} gave a profile. Compare ids exactly.")


async def profile_revisions_rise_by_one(subject: StoreUnderTest[ProfileStore]) -> None:
    profile_id = new_id()
    for revision, wrong in enumerate([(1,), (0, 2), (0, 1, 3)]):
        for each in wrong:
            require(
                await conflicts(subject.second.put_profile(ProfileRecord(profile_id, each, '"stale"'))),
                f"revision {each} was accepted where only {revision} follows, so an achievement can be lost.",
            )
        await subject.store.put_profile(ProfileRecord(profile_id, revision, "{}"))


async def one_racing_profile_write_wins(subject: StoreUnderTest[ProfileStore]) -> None:
    profile_id, racers = new_id(), subject.racers()
    for revision in range(3):
        records = [ProfileRecord(profile_id, revision, f'"racer {n}"') for n in range(len(racers))]
        winner = await only_winner([racer.put_profile(each) for racer, each in zip(racers, records, strict=True)])
        require_same(await subject.store.get_profile(profile_id), records[winner], _MISSING)


async def a_profile_outage_is_raised_and_is_no_conflict(subject: StoreUnderTest[ProfileStore]) -> None:
    if subject.outage is None:
        return
    record = ProfileRecord(new_id(), 0, "{}")
    with subject.outage():
        await require_plain_failure(subject.store.put_profile(record))
    require(await subject.store.get_profile(record.profile_id) is None, "a profile that failed to store can be read.")
    await subject.store.put_profile(record)


PROFILE_RULES = (
    profiles_come_back_as_written,
    unknown_profiles_are_none,
    profile_revisions_rise_by_one,
    one_racing_profile_write_wins,
    a_profile_outage_is_raised_and_is_no_conflict,
)
