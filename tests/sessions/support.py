import pytest

import fateline
from fateline.sessions.transfer import session_state

WELL = """\
# id: well
VAR depth = 0
* [Begin]
- (top) A well, {depth} deep.
+ [Dig]
    ~ depth += RANDOM(1, 100)
    -> top
+ [Leave] -> END
"""
SECRET = "hidden-word"
WITH_A_SECRET = (
    WELL.replace("VAR depth", 'VAR word = ""\nVAR depth')
    .replace("* [Begin]\n", f'* [Begin]\n    ~ word = "{SECRET}"\n')
    .replace("[Leave] ->", "[Leave] {word} ->")
)
"""A game that has begun lacks a value, which the update works out."""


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
