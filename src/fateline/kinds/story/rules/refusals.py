"""Refusing a choice."""

from fateline.core.events import Events
from fateline.core.inputs import MAX_TEXT
from fateline.core.kind import Rejected


def rejected(refusal: Rejected, action_id: str, events: Events | None) -> Rejected:
    if events:
        events.emit("choice.rejected", refusal.code, choiceId=printable_id(action_id))
    return refusal


def printable_id(action_id: str) -> str:
    """A caller's id, cut and made well formed so that any sink can write it."""
    return action_id[:MAX_TEXT].encode(errors="replace").decode()
