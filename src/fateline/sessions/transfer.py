"""Exports and imports raw state. These reveal everything, so they are for the host and are not operations."""

from functools import partial

from fateline.core.engine import PureEngine, silenced
from fateline.core.reasons import GameError
from fateline.core.saves import Loaded
from fateline.core.state import GameState
from fateline.sessions.arguments import known_id, optional_name
from fateline.sessions.errors import operation
from fateline.sessions.presenting import save_summary
from fateline.sessions.repository import Session, state_with_log
from fateline.sessions.results import SaveSummary
from fateline.sessions.saving import rebuild_turns
from fateline.sessions.service import Sessions


async def session_state(sessions: Sessions, session_id: str) -> Loaded:
    """A session's whole state, and whether its log replays. A sealed one is refused until it ends."""
    session = await sessions._current(session_id)
    _require_open_or_over(session)
    return Loaded(await state_with_log(sessions._repository, session), session.replay_compatible)


async def trial_state(sessions: Sessions, session_id: str) -> tuple[PureEngine, GameState] | None:
    """A state to try moves on, and an engine that emits no events. None if the session is sealed."""
    session = await sessions._current(session_id)
    is_secret = sessions._is_sealed(session) and session.state.status == "active"
    return None if is_secret else (silenced(sessions._engine), session.state)


@operation
async def export_session(sessions: Sessions, session_id: str) -> str:
    """A session as the text of a save file. A sealed one is refused until it ends."""
    loaded = await session_state(sessions, session_id)
    return await sessions._executor(
        partial(sessions._engine.save, loaded.state, replay_compatible=loaded.replay_compatible)
    )


@operation
async def export_save(sessions: Sessions, save_id: str) -> str:
    """A save as the text of a file. One from a sealed session is refused until that session ends."""
    record = await sessions._saves.get(known_id(save_id, "unknown_save"))
    if record.sealed and record.session_id is not None:
        _require_open_or_over(await sessions._current(record.session_id))
    return await sessions._saves.text_of(record)


async def set_aside(sessions: Sessions, session_id: str, profile_id: str, name: str | None = None) -> None:
    """Save a game that is about to be replaced, unless its player has a save of it just as it stands."""
    length = (await sessions._current(session_id)).state.log.length
    alike = [each for each in await sessions._saves.newest_first(profile_id) if each.saved_at_seq == length]
    if await export_session(sessions, session_id) not in [await export_save(sessions, each.save_id) for each in alike]:
        await sessions.save_game(session_id, name)


@operation
async def import_save(
    sessions: Sessions,
    text: str,
    *,
    profile_id: str | None = None,
    name: str | None = None,
    must_replay: bool = False,
    most_bytes: int | None = None,
) -> SaveSummary:
    """Store the text of a save file, ready for `load_game`. One that would not load is refused.

    With `must_replay`, so is one whose moves do not lead to its state, as if a player has edited it. One that would
    take over `most_bytes` to store is refused with `document_too_large`.
    """
    name, profile_id = optional_name(name, "a save's name"), optional_name(profile_id, "a profile id")
    if most_bytes is not None and isinstance(text, str) and len(text) > most_bytes:
        raise GameError("document_too_large")
    loaded = await sessions._executor(partial(sessions._traced_engine("import_save", None).load, text))
    turns, replays = None, False
    if must_replay or sessions._repository.keeps_logs:
        turns, replays = await sessions._executor(partial(rebuild_turns, sessions._engine, loaded, most_bytes))
    if must_replay and not replays:
        raise GameError("not_replay_compatible")
    record = sessions._save_record(loaded.state, text, name, profile_id, None)
    record = await sessions._saves.put_imported(sessions._engine, record, turns if replays else None)
    return save_summary(record, await sessions._saves.move_count(record))


def _require_open_or_over(session: Session) -> None:
    if session.origin.sealed and session.state.status == "active":
        raise GameError("session_sealed", "it can be exported once it has ended")
