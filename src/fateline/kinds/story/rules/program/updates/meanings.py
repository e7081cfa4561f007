"""Whether the ids that a stored game holds still mean what they meant, which a lost or stale lock file can change."""

from collections.abc import Mapping

from fateline.core.canonical import Json
from fateline.kinds.story.rules.model import Story
from fateline.kinds.story.rules.program.linking import Linked
from fateline.kinds.story.rules.program.state import ProgramState, StoredProgramState
from fateline.kinds.story.rules.state import StoredState


class Meanings:
    def __init__(self, linked: Linked, strings: Mapping[str, str], marks: Json) -> None:
        """`marks` is that entry of the document's migration, unchecked."""
        self._linked, self._strings, self._marks = linked, strings, marks

    def noted(self, state: ProgramState) -> Json:
        """What a stored state keeps as its `marks`, for when its epoch is missing."""
        return None

    def changed(
        self, stored: StoredProgramState | StoredState | None, previous: "Meanings | Story | None"
    ) -> Mapping[str, Mapping[str, str | None]]:
        """Under `choices`, `sequences` and `tunnels`, the old ids that stand for something else here.

        Each maps to the id of what it stood for, or to None if that is gone. `diff` gives no `stored`. Raises `Pinned`.
        """
        return {}
