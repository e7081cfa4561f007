import pytest

import fateline
from fateline.sessions.transfer import session_state


async def started(sessions, *actions, **options):
    """The id of a harbour session after these moves."""
    session_id = (await sessions.create_session("harbour", **{"seed": "s"} | options)).session_id
    for action in actions:
        assert (await sessions.submit_action(session_id, action)).ok
    return session_id


async def failure(call):
    with pytest.raises(fateline.SessionError) as caught:
        await call
    return caught.value.code


async def serialized(sessions, session_id):
    return sessions._engine.serialize((await session_state(sessions, session_id)).state)
