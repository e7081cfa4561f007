"""The parts of `fateline play` that need raw state, which the terminal never sees: save files and fixtures."""

from pathlib import Path

from fateline.cli.backend import Backend
from fateline.content.files import read_text, write_atomically
from fateline.core.engine import silenced
from fateline.core.reasons import GameError
from fateline.core.saves import MAX_FILE_BYTES
from fateline.core.state import GameState
from fateline.sessions.arguments import MAX_NAME
from fateline.sessions.results import SaveSummary, SessionHandle
from fateline.sessions.transfer import export_session, import_save


class LocalSaveFiles:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    async def export_file(self, session_id: str, path: Path) -> None:
        data = (await export_session(self._backend.sessions, session_id)).encode()
        if len(data) > MAX_FILE_BYTES:
            raise GameError(
                "document_too_large", f"a save file holds up to {MAX_FILE_BYTES >> 20} MB. Use save instead"
            )
        try:
            write_atomically(path, data)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None

    async def import_file(self, path: Path, profile_id: str) -> SaveSummary:
        name = "".join(filter(str.isprintable, path.stem.removesuffix(".save")))[:MAX_NAME]
        text = read_text(path, MAX_FILE_BYTES)
        await _require_on_offer(self._backend, silenced(self._backend.engine).load(text).state.campaign_id, profile_id)
        return await import_save(self._backend.sessions, text, profile_id=profile_id, name=name or None)


async def session_at(backend: Backend, state: GameState, profile_id: str, locale: str | None = None) -> SessionHandle:
    """A new session at a state, with its whole past, so that it can be read back and undone."""
    await _require_on_offer(backend, state.campaign_id, profile_id)
    save = await import_save(backend.sessions, backend.engine.save(state), profile_id=profile_id)
    try:
        return await backend.sessions.load_game(save.save_id, locale=locale)
    finally:
        await backend.sessions.delete_save(profile_id, save.save_id, save.saved_at)


async def _require_on_offer(backend: Backend, campaign_id: str, profile_id: str) -> None:
    # The database holds every game that was ever played on it, so a state may load though its game is not in the menu.
    if campaign_id not in await backend.archive.offered_to(profile_id):
        raise GameError("unknown_campaign", f"{campaign_id} is not loaded: name its file to fateline play")
