"""What `fateline play` does with raw state on the terminal's behalf: save files, and opening a game at a fixture."""

from pathlib import Path

from fateline.cli.hosting import Backend
from fateline.content.files import read_text
from fateline.core.engine import silenced
from fateline.core.reasons import GameError
from fateline.core.state import GameState
from fateline.sessions.arguments import MAX_NAME
from fateline.sessions.results import SaveSummary, SessionHandle
from fateline.sessions.transfer import export_session, import_save


class LocalSaveFiles:
    def __init__(self, host: Backend) -> None:
        self._host = host

    async def export_file(self, session_id: str, path: Path) -> None:
        text = await export_session(self._host.sessions, session_id)
        # Written beside the file and moved over it, so that a full disk cannot ruin an earlier save.
        draft = path.with_name(f".{path.name}.part")
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, str(path)) from None

    async def import_file(self, path: Path, profile_id: str) -> SaveSummary:
        name = "".join(filter(str.isprintable, path.stem.removesuffix(".save")))[:MAX_NAME]
        text = read_text(path)
        await _require_on_offer(self._host, silenced(self._host.engine).load(text).state.campaign_id, profile_id)
        return await import_save(self._host.sessions, text, profile_id=profile_id, name=name or None)


async def session_at(host: Backend, state: GameState, profile_id: str, locale: str | None = None) -> SessionHandle:
    """A new session at a state, with its whole past, so that it can be read back and undone."""
    await _require_on_offer(host, state.campaign_id, profile_id)
    save = await import_save(host.sessions, host.engine.save(state), profile_id=profile_id)
    try:
        return await host.sessions.load_game(save.save_id, locale=locale)
    finally:
        await host.sessions.delete_save(profile_id, save.save_id, save.saved_at)


async def _require_on_offer(host: Backend, campaign_id: str, profile_id: str) -> None:
    # The database holds every game that was ever played on it, so a state may load though its game is not in the menu.
    if campaign_id not in await host.archive.offered_to(profile_id):
        raise GameError("unknown_campaign", f"{campaign_id} is not loaded: name its file to fateline play")
