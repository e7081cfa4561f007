"""Stores saves, and recovers the turns of a game that is loaded from one."""

from collections import OrderedDict
from collections.abc import Sequence

import msgspec

from fateline.core.canonical import canonical
from fateline.core.decoding import Model
from fateline.core.engine import PureEngine
from fateline.core.envelope import head_data
from fateline.core.reasons import GameError
from fateline.core.saves import Loaded
from fateline.core.state import GameState
from fateline.sessions.errors import call_storage
from fateline.sessions.locks import Locks
from fateline.sessions.ports import Persistence, SaveRecord
from fateline.sessions.repository import SessionRepository
from fateline.sessions.turns import Turn, replay_turns, turn_of, turn_without_text

_COUNTED_SAVES = 50_000


class _EntryOutline(Model, frozen=True):
    system: str | None = None


class Outline(Model, frozen=True):
    """What can be told of a saved game without its content."""

    campaign_version: str
    action_log: list[_EntryOutline]


class _SaveOutline(Model, frozen=True):
    state: Outline


def outline_of(blob: str) -> Outline:
    try:
        return msgspec.json.decode(blob.removeprefix("\ufeff"), type=_SaveOutline).state
    except msgspec.MsgspecError as error:
        raise GameError("invalid_state", "the save can't be read") from error


class Saves:
    """Saves are never cached, so one that failed to store is never listed or loaded."""

    def __init__(self, persistence: Persistence) -> None:
        self._persistence = persistence
        self._locks = Locks()
        self._move_counts: OrderedDict[tuple[str, str], int] = OrderedDict()

    async def get(self, save_id: str) -> SaveRecord:
        record = await call_storage(self._persistence.get_save, save_id)
        if record is None:
            raise GameError("unknown_save")
        return record

    async def put(self, record: SaveRecord) -> None:
        async with self._locks(record.save_id):
            await call_storage(self._persistence.put_save, record)

    async def newest_first(self, profile_id: str) -> list[SaveRecord]:
        by_id = sorted(await call_storage(self._persistence.list_saves, profile_id), key=lambda record: record.save_id)
        return sorted(by_id, key=lambda record: record.saved_at, reverse=True)

    async def move_count(self, listed: SaveRecord) -> int:
        """Only a save's log tells moves from updates, and a listing may leave that out. So each is read once."""
        key = listed.save_id, listed.saved_at
        count = self._move_counts.pop(key, None)
        if count is None:
            try:
                blob = listed.blob or (await self.get(listed.save_id)).blob
                count = sum(entry.system is None for entry in outline_of(blob).action_log)
            except GameError:  # One damaged save must not hide the others.
                return listed.saved_at_seq
        self._move_counts[key] = count
        if len(self._move_counts) > _COUNTED_SAVES:
            self._move_counts.popitem(last=False)
        return count

    async def delete(self, profile_id: str, save_id: str, saved_at: str) -> None:
        async with self._locks(save_id):
            record = await self.get(save_id)
            if record.profile_id != profile_id:
                raise GameError("unknown_save")
            if record.saved_at != saved_at or not await call_storage(self._persistence.delete_save, save_id, saved_at):
                raise GameError("concurrent_modification")


async def source_turns(repository: SessionRepository, record: SaveRecord, state: GameState) -> Sequence[Turn] | None:
    """The turns of the session that a save was made from. None if it is gone or damaged, since a save outlives it."""
    if record.session_id is None or state.campaign_version != record.campaign_version:
        return None
    try:
        turns = await repository.turns(record.session_id, 0, state.log.length + 1)
    except GameError as error:
        if error.code != "invalid_state":
            raise
        return None
    return turns if [turn.entry for turn in turns] == [None, *state.log] else None


def rebuild_turns(engine: PureEngine, loaded: Loaded) -> tuple[Sequence[Turn], bool]:
    """Rebuild a save's turns by replaying its log. Also returns whether that log really leads to its state."""
    state = loaded.state
    if loaded.replay_compatible:
        try:
            again, turns = replay_turns(engine, state, state.log.length)
        except GameError:
            pass
        else:
            if _head(engine, again) == _head(engine, state):
                return turns, True
    blank = [turn_without_text(state.campaign_version, entry) for entry in (None, *state.log)]
    return [*blank[:-1], turn_of(engine.campaign(state), state, engine.scene(state).actions, None)], False


def _head(engine: PureEngine, state: GameState) -> str:
    return canonical(head_data(engine.campaign(state), state))
