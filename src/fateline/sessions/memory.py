"""Both storage ports over dictionaries: the default for saves and profiles, and the model for an adapter."""

from collections.abc import Sequence

from fateline.sessions.errors import Conflict
from fateline.sessions.ports import ProfileRecord, SaveRecord, SessionRecord, TurnRecord
from fateline.sessions.shared_lists import SharedLists


class MemoryStore:
    shares_logs_among = ("sessions", "saves")

    def __init__(self) -> None:
        self._sessions: dict[str, SessionRecord] = {}
        self._turns: SharedLists[TurnRecord] = SharedLists()
        self._saves: dict[str, SaveRecord] = {}
        self._profiles: dict[str, ProfileRecord] = {}

    async def get_session(self, session_id: str) -> SessionRecord | None:
        return self._sessions.get(session_id)

    async def put_session(self, record: SessionRecord, turns: Sequence[TurnRecord], joined: object = None) -> None:
        _check_follows(self._sessions.get(record.session_id), record.revision)
        self._sessions[record.session_id] = record
        self._turns.extend(record.session_id, turns)

    async def put_branch(self, record: SessionRecord, turns: Sequence[TurnRecord], log_id: str, shared: int) -> None:
        await self.put_session(record, turns)
        self._turns.branch(record.session_id, log_id, shared)

    async def put_log(self, log_id: str, profile_id: str | None, turns: Sequence[TurnRecord]) -> None:
        self._turns.extend(log_id, turns)

    async def get_turns(self, session_id: str, start: int, stop: int) -> Sequence[TurnRecord]:
        return self._turns.slice(session_id, start, stop)

    async def latest_sessions(self, profile_id: str) -> Sequence[SessionRecord]:
        own = [record for record in self._sessions.values() if record.profile_id == profile_id]
        own.sort(key=lambda record: (record.updated_at, record.session_id))
        return list({record.campaign_id: record for record in own}.values())

    async def get_save(self, save_id: str) -> SaveRecord | None:
        return self._saves.get(save_id)

    async def put_save(self, record: SaveRecord) -> None:
        self._saves[record.save_id] = record

    async def put_save_on_log(self, record: SaveRecord) -> None:
        await self.put_save(record)

    async def list_saves(self, profile_id: str) -> Sequence[SaveRecord]:
        return [record for record in self._saves.values() if record.profile_id == profile_id]

    async def delete_save(self, save_id: str, saved_at: str) -> bool:
        record = self._saves.get(save_id)
        if record is None or record.saved_at != saved_at:
            return False
        del self._saves[save_id]
        return True

    async def get_profile(self, profile_id: str) -> ProfileRecord | None:
        return self._profiles.get(profile_id)

    async def put_profile(self, record: ProfileRecord) -> None:
        _check_follows(self._profiles.get(record.profile_id), record.revision)
        self._profiles[record.profile_id] = record


def _check_follows(stored: SessionRecord | ProfileRecord | None, revision: int) -> None:
    if revision != (0 if stored is None else stored.revision + 1):
        raise Conflict
