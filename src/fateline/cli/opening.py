"""What `fateline play` does with raw state on the terminal's behalf: save files, and opening a game at a fixture."""

from collections.abc import Sequence
from pathlib import Path

from fateline.cli.hosting import Host
from fateline.content.files import read_text
from fateline.core.engine import silenced
from fateline.core.state import GameState
from fateline.sessions.arguments import MAX_NAME
from fateline.sessions.results import SaveSummary, SessionHandle
from fateline.sessions.transfer import export_session, import_save


class HostServices:
    def __init__(self, host: Host) -> None:
        self._host = host

    async def export_file(self, session_id: str, path: Path) -> None:
        loaded = await export_session(self._host.sessions, session_id)
        text = silenced(self._host.engine).save(loaded.state, replay_compatible=loaded.replay_compatible)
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
        return await import_save(self._host.sessions, read_text(path), profile_id=profile_id, name=name or None)

    def locales(self, campaign_id: str) -> Sequence[str]:
        return self._host.locales(campaign_id)


async def session_at(host: Host, state: GameState, profile_id: str, locale: str | None = None) -> SessionHandle:
    """A new session at a state, with its whole past, so that it can be read back and undone."""
    save = await import_save(host.sessions, host.engine.save(state), profile_id=profile_id)
    try:
        return await host.sessions.load_game(save.save_id, locale=locale)
    finally:
        await host.sessions.delete_save(profile_id, save.save_id, save.saved_at)
