"""Going back, for the clients that tell a person of updates."""

from msgspec.structs import replace

from fateline.sessions.queries import campaign_of
from fateline.sessions.results import SessionHandle
from fateline.sessions.service import Sessions


async def go_back(sessions: Sessions, session_id: str, action_count: int, locale: str | None) -> SessionHandle:
    """`branch_session`, but it is not `updated` if it only took again the update that the player had already."""
    branch = await sessions.branch_session(session_id, action_count, locale=locale)
    if not branch.updated:
        return branch
    before, after = [await campaign_of(sessions, each, None) for each in (session_id, branch.session_id)]
    return replace(branch, updated=before.version != after.version)
