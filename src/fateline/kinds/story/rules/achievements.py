"""Unlocking achievements. After a move, only those that read something the move wrote are tested."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from fateline.core.events import Events
from fateline.core.results import Change
from fateline.kinds.story.rules.conditions import Variables, compile_test, fields_read
from fateline.kinds.story.rules.model import Achievement
from fateline.kinds.story.rules.state import StoryState


class Achievements:
    """A set of achievements is an integer with one bit for each, in authored order."""

    def __init__(self, achievements: Sequence[Achievement], variables: Variables) -> None:
        self._all = (1 << len(achievements)) - 1
        self._tests = [
            (
                each.id,
                compile_test(each.condition, variables),
                Change(f"achieved.{each.id}", "set", True, "achievement_unlocked", True),
            )
            for each in achievements
        ]
        self._readers: dict[str, int] = defaultdict(int)
        for index, each in enumerate(achievements):
            for field in fields_read(each.condition):
                self._readers[field] |= 1 << index

    def reading(self, fields: Iterable[str]) -> int:
        """The achievements whose conditions read any of these fields."""
        readers = 0
        for field in fields:
            readers |= self._readers.get(field, 0)
        return readers

    def unlock(self, state: StoryState, changes: list[Change], events: Events | None) -> None:
        """Test each pending one once, in order. Later ones see an unlock at once, and earlier ones next move."""
        waiting, state.untested = state.untested & self._all, 0
        while waiting:
            bit = waiting & -waiting
            waiting ^= bit
            achievement_id, test, change = self._tests[bit.bit_length() - 1]
            if test(state) and achievement_id not in state.unlocked:
                state.unlocked += (achievement_id,)
                changes.append(change)
                readers = self._readers.get(change.path, 0)
                waiting |= readers & -bit
                state.untested |= readers & (bit - 1)
                if events:
                    events.emit("achievement.unlocked", achievementId=achievement_id)
