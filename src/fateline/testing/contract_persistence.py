"""The rules for a `Persistence` adapter."""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace

from fateline.sessions.ports import Persistence, SaveRecord, SessionRecord, TurnRecord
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

_EARLY, _LATE = "2031-02-03T04:05:06.000001Z", "2031-02-03T04:05:06.000002Z"
_NO_SESSION = "a session was not found under its `session_id` once its write had returned."
_NO_SAVE = "a save was not found under its `save_id`. `put_save` and `get_save` must both use that key."
_MORE_THAN_A_PAGE = 130


def _session(**changes: object) -> SessionRecord:
    record = SessionRecord(
        session_id=new_id(),
        campaign_id="contract",
        campaign_version="1.10",
        status="active",
        kind_version="1.0.0",
        head="{}",
        log_length=0,
        last_turn=0,
        revision=0,
        attempts=0,
        replay_compatible=True,
        sealed=False,
        audience="player",
        profile_id=None,
        created_at=_EARLY,
        updated_at=_EARLY,
    )
    return replace(record, **changes)


def _save(**changes: object) -> SaveRecord:
    record = SaveRecord(
        save_id=new_id(),
        campaign_id="contract",
        campaign_version="1.10",
        name=None,
        saved_at=_EARLY,
        saved_at_seq=0,
        session_id=None,
        sealed=False,
        audience="player",
        profile_id=None,
        blob="{}",
    )
    return replace(record, **changes)


def _turns(start: int, stop: int, mark: object = "turn") -> list[TurnRecord]:
    return [TurnRecord(position, f'"{mark} {position}"') for position in range(start, stop)]


async def _require_stored(
    store: Persistence, record: SessionRecord, turns: Sequence[TurnRecord], violation: str
) -> None:
    require_same(await store.get_session(record.session_id), record, _NO_SESSION)
    require(list(await store.get_turns(record.session_id, 0, len(turns) + 10)) == list(turns), violation)


async def sessions_come_back_as_written(subject: StoreUnderTest[Persistence]) -> None:
    plain = _session()
    moved = replace(plain, revision=1, head=AWKWARD_JSON, log_length=1, last_turn=1, attempts=3, updated_at=_LATE)
    ended = replace(moved, revision=2, head=LONG_JSON, status="ended", campaign_version="2", kind_version="1.1.0")
    special = _session(sealed=True, audience="agent", profile_id=f"Zoë's {new_id()}", replay_compatible=False)
    for record in (plain, moved, ended, replace(ended, revision=3, replay_compatible=False), special):
        await subject.store.put_session(record, [])
        require_same(await subject.second.get_session(record.session_id), record, _NO_SESSION)


async def turns_come_back_as_written(subject: StoreUnderTest[Persistence]) -> None:
    record, turns = _session(), [TurnRecord(0, AWKWARD_JSON), TurnRecord(1, LONG_JSON)]
    await subject.store.put_session(record, turns)
    for turn in turns:
        found = await subject.second.get_turns(record.session_id, turn.position, turn.position + 1)
        require_same(next(iter(found), None), turn, "a turn was not found once its write had returned.")


async def turns_are_appended_and_read_in_order(subject: StoreUnderTest[Persistence]) -> None:
    record, turns = _session(), _turns(0, _MORE_THAN_A_PAGE)
    await subject.store.put_session(_session(), _turns(0, 3, "another session's"))
    for revision, added in enumerate([turns[:-3], turns[-3:-2], turns[-2:]]):
        await subject.store.put_session(replace(record, revision=revision), added)
    for start, stop in [(0, len(turns)), (9, 12), (0, 1), (4, 4), (len(turns) - 1, len(turns) + 5)]:
        require(
            list(await subject.second.get_turns(record.session_id, start, stop)) == turns[start:stop],
            f"get_turns({start}, {stop}) is wrong. A write adds to the turns before it; a read gives them in the "
            "numeric order of `position`, from `start` up to but not including `stop`.",
        )


async def unknown_records_are_none(subject: StoreUnderTest[Persistence]) -> None:
    key = new_id()
    await subject.store.put_session(_session(session_id=key), _turns(0, 1))
    await subject.store.put_save(_save(save_id=key))
    for other in lookalikes(key):
        violation = f"{other!r} was never written and yet gave a record. Compare ids exactly."
        require(await subject.second.get_session(other) is None, violation)
        require(await subject.second.get_save(other) is None, violation)
        require(not await subject.second.get_turns(other, 0, 1), violation)


async def session_revisions_rise_by_one(subject: StoreUnderTest[Persistence]) -> None:
    record = _session()
    for revision, wrong in enumerate([(1,), (0, 2), (0, 1, 3)]):
        for each in wrong:
            require(
                await conflicts(subject.second.put_session(replace(record, revision=each), [])),
                f"revision {each} was accepted where only {revision} follows, so a move can be lost.",
            )
        await subject.store.put_session(replace(record, revision=revision), [])


async def a_refused_write_changes_nothing(subject: StoreUnderTest[Persistence]) -> None:
    record = _session()
    await subject.store.put_session(record, _turns(0, 1))
    if await conflicts(subject.store.put_session(replace(record, revision=2, head='"stale"'), _turns(1, 2, "stale"))):
        violation = "a refused write left its turns behind. Write the record and its turns in one transaction."
        await _require_stored(subject.store, record, _turns(0, 1), violation)


async def one_racing_session_write_wins(subject: StoreUnderTest[Persistence]) -> None:
    record, racers = _session(), subject.racers()
    kept: list[TurnRecord] = []
    for revision in range(3):
        records = [replace(record, revision=revision, head=f'"racer {n}"') for n in range(len(racers))]
        turns = [_turns(revision, revision + 1, n) for n in range(len(racers))]
        winner = await only_winner([racer.put_session(records[n], turns[n]) for n, racer in enumerate(racers)])
        kept += turns[winner]
        await _require_stored(subject.store, records[winner], kept, "the stored turns are not the winner's alone.")


async def a_conflict_fails_no_other_write(subject: StoreUnderTest[Persistence]) -> None:
    records = [_session(revision=int(n == 5)) for n in range(10)]
    refused = await asyncio.gather(*(conflicts(subject.store.put_session(record, [])) for record in records))
    for record, was_refused in zip(records, refused, strict=True):
        if record.revision == 0:
            require(not was_refused, "a sound write was refused because one made at the same time was stale.")
            require_same(await subject.second.get_session(record.session_id), record, _NO_SESSION)


async def the_latest_session_of_each_campaign_is_found(subject: StoreUnderTest[Persistence]) -> None:
    owner, stem = new_id(), new_id()
    resumed, passed = _session(profile_id=owner), _session(profile_id=owner)
    tied = [_session(profile_id=owner, campaign_id="tied", session_id=stem + end, status="ended") for end in "AaB"]
    others = [_session(profile_id=other, updated_at="2099") for other in (None, *lookalikes(owner))]
    latest = replace(resumed, revision=1, updated_at=_LATE)
    for record in (resumed, passed, *tied, *others, latest):
        await subject.store.put_session(record, [])
    found = sorted(await subject.second.latest_sessions(owner), key=lambda record: record.campaign_id)
    require(
        [record.session_id for record in found] == [latest.session_id, tied[1].session_id],
        "latest_sessions must give, for each campaign, that profile's one session with the greatest (`updated_at`, "
        "`session_id`), compared by code point, whether or not it has ended.",
    )
    require_same(found[1], tied[1], _NO_SESSION)
    require(not await subject.second.latest_sessions(new_id()), "a profile that never played has sessions.")


async def saves_are_addressed_by_save_id(subject: StoreUnderTest[Persistence]) -> None:
    first = _save(session_id=new_id(), profile_id=new_id(), name="same")
    records = [first, replace(first, save_id=new_id(), blob="[]")]
    for record in records:
        await subject.store.put_save(record)
    for record in records:
        found = await subject.second.get_save(record.save_id)
        require(found is not None and found.save_id == record.save_id, _NO_SAVE)


async def saves_come_back_as_written(subject: StoreUnderTest[Persistence]) -> None:
    full = _save(blob=AWKWARD_JSON, name="Zoë's 🎲", session_id=new_id(), profile_id=new_id(), sealed=True)
    for record in (_save(), full, _save(blob=LONG_JSON, saved_at_seq=70_000, audience="agent")):
        await subject.store.put_save(record)
        require_same(await subject.second.get_save(record.save_id), record, _NO_SAVE)


async def a_listing_is_all_of_one_profiles_saves(subject: StoreUnderTest[Persistence]) -> None:
    owner = new_id()
    own = [_save(profile_id=owner, campaign_id=f"game-{n % 2}", name=f"{n}") for n in range(_MORE_THAN_A_PAGE)]
    others = [_save(profile_id=other) for other in (None, *lookalikes(owner))]
    await asyncio.gather(*map(subject.store.put_save, own + others))
    listed = await subject.second.list_saves(owner)
    require(all(record.profile_id == owner for record in listed), "a listing holds saves that are not that profile's.")
    require(len(listed) == len(own), f"a profile with {len(own)} saves had {len(listed)} listed.")
    by_id = {record.save_id: replace(record, blob="") for record in listed}
    for record in own:
        require_same(by_id.get(record.save_id), replace(record, blob=""), "a save is missing from its listing.")
    require(not await subject.second.list_saves(new_id()), "a profile that never saved has saves.")


async def a_delete_honours_its_precondition(subject: StoreUnderTest[Persistence]) -> None:
    owner = new_id()
    deleted, kept = _save(profile_id=owner), _save(profile_id=owner)
    for record in (deleted, kept):
        await subject.store.put_save(record)
    require(
        not await subject.second.delete_save(deleted.save_id, _LATE)
        and await subject.store.get_save(deleted.save_id) is not None,
        "a delete with another `saved_at` must return False and leave the save.",
    )
    removed = await asyncio.gather(*(racer.delete_save(deleted.save_id, _EARLY) for racer in subject.racers()))
    require(sum(map(bool, removed)) == 1, "of several deletes of one save, exactly one must return True.")
    require(await subject.store.get_save(deleted.save_id) is None, "a deleted save can still be read.")
    left = [record.save_id for record in await subject.store.list_saves(owner)]
    require(left == [kept.save_id], "a delete must take that save, and no other, out of the listing.")


async def an_outage_is_raised_and_is_no_conflict(subject: StoreUnderTest[Persistence]) -> None:
    if subject.outage is None:
        return
    store, record, kept, lost = subject.store, _session(), _save(), _save()
    await store.put_session(record, _turns(0, 1))
    await store.put_save(kept)
    with subject.outage():
        await require_plain_failure(store.put_session(replace(record, revision=1), _turns(1, 2)))
        await require_plain_failure(store.put_save(lost))
        await require_plain_failure(store.delete_save(kept.save_id, kept.saved_at))
    ahead = "a write that failed can be read. Cache a record only once it is stored."
    found = await store.get_session(record.session_id)
    require(found is not None and found.revision == 0 and await store.get_save(lost.save_id) is None, ahead)
    await _require_stored(store, record, _turns(0, 1), ahead)
    await store.put_session(replace(record, revision=1), _turns(1, 2))


PERSISTENCE_RULES = (
    sessions_come_back_as_written,
    turns_come_back_as_written,
    turns_are_appended_and_read_in_order,
    unknown_records_are_none,
    session_revisions_rise_by_one,
    a_refused_write_changes_nothing,
    one_racing_session_write_wins,
    a_conflict_fails_no_other_write,
    the_latest_session_of_each_campaign_is_found,
    saves_are_addressed_by_save_id,
    saves_come_back_as_written,
    a_listing_is_all_of_one_profiles_saves,
    a_delete_honours_its_precondition,
    an_outage_is_raised_and_is_no_conflict,
)
