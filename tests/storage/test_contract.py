"""The contract suite passes on every store, and catches each way of getting an adapter wrong."""

import asyncio
import json
from contextlib import contextmanager, suppress

import pytest
from msgspec.structs import replace

from fateline.storage import Conflict, MemoryStore, SqlStore, TurnRecord
from fateline.testing.contract import ContractError, check_persistence, check_profile_store
from fateline.testing.contract_persistence import PERSISTENCE_RULES
from fateline.testing.contract_profiles import PROFILE_RULES
from tests.storage.support import full

pytestmark = pytest.mark.anyio


class Sound(MemoryStore):
    """A correct adapter that can be taken down."""

    down = False

    @contextmanager
    def outage(self):
        self.down = True
        try:
            yield
        finally:
            self.down = False

    def reach(self):
        if self.down:
            raise TimeoutError

    async def put_session(self, record, turns, joined=None):
        self.reach()
        await super().put_session(record, turns)

    async def put_save(self, record):
        self.reach()
        await super().put_save(record)

    async def delete_save(self, save_id, saved_at):
        self.reach()
        return await super().delete_save(save_id, saved_at)

    async def put_profile(self, record):
        self.reach()
        await super().put_profile(record)


MISTAKES = {}


def breaks(*rules):
    def register(adapter):
        MISTAKES[adapter] = set(rules)
        return adapter

    return register


@breaks("saves_are_addressed_by_save_id")
class KeysSavesBySession(Sound):
    async def put_save(self, record):
        self._saves[record.session_id] = record


@breaks("sessions_come_back_as_written", "turns_come_back_as_written", "saves_come_back_as_written")
class KeepsParsedJson(Sound):
    async def put_session(self, record, turns, joined=None):
        turns = [TurnRecord(turn.position, _reparsed(turn.data)) for turn in turns]
        await super().put_session(replace(record, head=_reparsed(record.head)), turns)

    async def put_save(self, record):
        await super().put_save(replace(record, blob=_reparsed(record.blob)))


def _reparsed(text):
    return json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False)


@breaks("sessions_come_back_as_written")
class WritesItsTenantIntoTheState(Sound):
    async def put_session(self, record, turns, joined=None):
        await super().put_session(replace(record, head=record.head.replace("{", '{"tenant":1,', 1)), turns)


@breaks("sessions_come_back_as_written")
class ForgetsTheSeal(Sound):
    async def put_session(self, record, turns, joined=None):
        await super().put_session(replace(record, sealed=False), turns)


@breaks("saves_come_back_as_written")
class CutsLongText(Sound):
    async def put_save(self, record):
        await super().put_save(replace(record, blob=record.blob[:65_535]))


@breaks("a_listing_is_all_of_one_profiles_saves")
class ListsOnePage(Sound):
    async def list_saves(self, profile_id):
        return (await super().list_saves(profile_id))[:100]


@breaks("a_listing_is_all_of_one_profiles_saves")
class ListsByPrefix(Sound):
    async def list_saves(self, profile_id):
        return [save for save in self._saves.values() if (save.profile_id or "").startswith(profile_id)]


@breaks("a_delete_honours_its_precondition")
class DeletesWhateverTheStamp(Sound):
    async def delete_save(self, save_id, saved_at):
        self.reach()
        return self._saves.pop(save_id, None) is not None


@breaks("session_revisions_rise_by_one", "profile_revisions_rise_by_one")
class LetsTheLastWriterWin(Sound):
    async def put_session(self, record, turns, joined=None):
        self._sessions[record.session_id] = record
        self._turns[record.session_id] += turns

    async def put_profile(self, record):
        self._profiles[record.profile_id] = record


@breaks("session_revisions_rise_by_one")
class ComparesAttempts(Sound):
    async def put_session(self, record, turns, joined=None):
        stored = self._sessions.get(record.session_id)
        if stored and record.attempts != stored.attempts + 1:
            raise Conflict
        self._sessions[record.session_id] = record


@breaks("one_racing_session_write_wins", "one_racing_profile_write_wins")
class ChecksAndThenWrites(Sound):
    async def put_session(self, record, turns, joined=None):
        await self._racily(self._sessions, record.session_id, record)
        self._turns[record.session_id] += turns

    async def put_profile(self, record):
        await self._racily(self._profiles, record.profile_id, record)

    async def _racily(self, table, key, record):
        if record.revision != (table[key].revision + 1 if key in table else 0):
            raise Conflict
        await asyncio.sleep(0)
        table[key] = record


@breaks("session_revisions_rise_by_one")
class LeavesAConflictUnbranded(Sound):
    async def put_session(self, record, turns, joined=None):
        try:
            await super().put_session(record, turns)
        except Conflict:
            raise RuntimeError("0 rows updated") from None


@breaks("an_outage_is_raised_and_is_no_conflict", "a_profile_outage_is_raised_and_is_no_conflict")
class BrandsATimeoutAsAConflict(Sound):
    def reach(self):
        if self.down:
            raise Conflict


@breaks("an_outage_is_raised_and_is_no_conflict")
class SwallowsAFailedSave(Sound):
    async def put_save(self, record):
        with suppress(TimeoutError):
            await super().put_save(record)


@breaks("an_outage_is_raised_and_is_no_conflict")
class CachesBeforeItWrites(Sound):
    async def put_save(self, record):
        self._saves[record.save_id] = record
        self.reach()


@breaks("a_refused_write_changes_nothing")
class AppendsBeforeItCompares(Sound):
    async def put_session(self, record, turns, joined=None):
        self._turns[record.session_id] += turns
        await super().put_session(record, [])


@breaks("turns_are_appended_and_read_in_order")
class SortsPositionsAsText(Sound):
    async def get_turns(self, session_id, start, stop):
        return sorted(await super().get_turns(session_id, start, stop), key=lambda turn: str(turn.position))


@breaks("a_conflict_fails_no_other_write")
class FailsAWholeBatch(Sound):
    conflicts = 0

    async def put_session(self, record, turns, joined=None):
        before = self.conflicts
        try:
            await super().put_session(record, turns)
        except Conflict:
            self.conflicts += 1
        await asyncio.sleep(0)
        if self.conflicts != before:
            raise Conflict


@breaks("the_latest_session_of_each_campaign_is_found")
class OverlooksEndedSessions(Sound):
    async def latest_sessions(self, profile_id):
        return [record for record in await super().latest_sessions(profile_id) if record.status == "active"]


@breaks("unknown_records_are_none", "unknown_profiles_are_none")
class IgnoresCase(Sound):
    async def get_session(self, session_id):
        return await super().get_session(session_id.lower())

    async def get_profile(self, profile_id):
        return await super().get_profile(profile_id.lower())


@breaks("profiles_come_back_as_written")
class RaisesOnACorruptProfile(Sound):
    async def get_profile(self, profile_id):
        record = await super().get_profile(profile_id)
        if record:
            json.loads(record.document)
        return record


async def breaches(store, **options):
    found = {}
    for check in (check_persistence, check_profile_store):
        try:
            await check(store, **options)
        except ContractError as error:
            found |= error.violations
    return found


@pytest.mark.parametrize("adapter", MISTAKES, ids=lambda adapter: adapter.__name__)
async def test_the_suite_names_the_rule_that_a_broken_adapter_breaks(adapter):
    store = adapter()
    assert MISTAKES[adapter] <= set(await breaches(store, outage=store.outage))


def test_every_rule_is_shown_to_fail():
    assert set().union(*MISTAKES.values()) == {rule.__name__ for rule in (*PERSISTENCE_RULES, *PROFILE_RULES)}


async def test_an_adapter_that_keeps_its_writes_to_itself_is_caught_through_a_second_one():
    with pytest.raises(ContractError, match="sessions_come_back_as_written: a session was not found"):
        await check_persistence(MemoryStore(), second=MemoryStore())


async def test_an_adapter_may_list_in_any_order_and_raise_a_conflict_of_its_own():
    class Stale(Exception):
        name = "SessionPersistenceConflict"

    class Independent(Sound):
        async def list_saves(self, profile_id):
            return [replace(save, blob="") for save in reversed(await super().list_saves(profile_id))]

        async def put_session(self, record, turns, joined=None):
            try:
                await super().put_session(record, turns)
            except Conflict:
                raise Stale from None

    store = Independent()
    assert await breaches(store, outage=store.outage) == {}


async def test_the_memory_store_keeps_the_contract():
    assert await breaches(MemoryStore()) == {}


async def test_each_database_keeps_the_contract(store, database_url):
    with SqlStore(database_url) as second:
        assert await breaches(store, second=second, outage=lambda: full(database_url)) == {}


async def test_sqlite_in_memory_keeps_the_contract():
    with SqlStore(":memory:") as store:
        assert await breaches(store) == {}
