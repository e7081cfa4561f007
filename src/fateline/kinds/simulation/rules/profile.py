"""How far each profile chain has got, carried from one game to the next.

An edit may renumber a chain, so a game that is built from a source notes each step with the events around it.
"""

from collections.abc import Iterable, Sequence

import msgspec

from fateline.core.canonical import Json
from fateline.core.renames import Lineage
from fateline.core.results import Change, to_wire
from fateline.kinds.simulation.rules.content import Natural
from fateline.kinds.simulation.rules.state import CarriedChain, StateModel
from fateline.kinds.simulation.rules.updates.renaming import renamed_chains
from fateline.kinds.simulation.rules.updates.survey import Survey

_ADVANCED = "profile_chain_advanced"


class _Mark(StateModel, frozen=True):
    campaign_id: str
    chain_id: str
    furthest_step: Natural
    reached_by: tuple[str, ...] = ()
    """The events that reached the step."""
    followed_by: tuple[str, ...] = ()
    """Those that reached the next."""
    passed: tuple[str, ...] = ()
    """Those that reached an earlier one."""
    version: str = ""
    """That of the epoch which had these events."""


class _ProfileRecord(StateModel, frozen=True):
    chains: tuple[_Mark, ...]


def _read(data: Json) -> tuple[_Mark, ...]:
    """Malformed data counts as empty."""
    try:
        return msgspec.convert(data, _ProfileRecord).chains
    except msgspec.ValidationError:
        return ()


def write_chains(chains: Iterable[CarriedChain | _Mark]) -> Json:
    return to_wire({"chains": list(chains)})


class ChainProgress:
    version = 1

    def upgrade(self, data: Json, from_version: int) -> Json | None:
        return data if from_version == self.version else None

    def fold(self, data: Json, campaign_id: str, changes: Sequence[Change]) -> Json:
        marks = list(_read(data))
        for change in (change for change in changes if change.reason == _ADVANCED):
            new = self._mark(campaign_id, change.path.removeprefix("chain."), change.value)
            if not any(self._covers(mark, new) for mark in marks):
                marks = [new, *(mark for mark in marks if not self._covers(new, mark))]
        return write_chains(sorted(marks, key=msgspec.structs.astuple))

    def merged(self, data: Json, other: Json) -> Json:
        marks = {*_read(data), *_read(other)}
        kept = (mark for mark in marks if not any(self._covers(each, mark) for each in marks - {mark}))
        return write_chains(sorted(kept, key=msgspec.structs.astuple))

    def is_touched_by(self, changes: Sequence[Change]) -> bool:
        return any(change.reason == _ADVANCED for change in changes)

    def _mark(self, campaign_id: str, chain: str, step: int) -> _Mark:
        return _Mark(campaign_id, chain, step)

    def _covers(self, mark: _Mark, other: _Mark) -> bool:
        """Whether `other` adds nothing to `mark`."""
        is_alike = mark == msgspec.structs.replace(other, furthest_step=mark.furthest_step)
        return is_alike and mark.furthest_step >= other.furthest_step


class EpochProgress(ChainProgress):
    """The same, by one epoch's numbers."""

    def __init__(self, survey: Survey, lineage: Lineage) -> None:
        self._survey, self._lineage = survey, lineage

    def carried(self, data: Json, campaign_id: str) -> tuple[CarriedChain, ...]:
        marks = (mark for mark in _read(data) if mark.campaign_id == campaign_id)
        chains = [CarriedChain(campaign_id, mark.chain_id, self._step(mark)) for mark in marks]
        return renamed_chains(chains, self._lineage.was)

    def _mark(self, campaign_id: str, chain: str, step: int) -> _Mark:
        links = self._survey.links(chain)
        following = min((each for each in links.values() if each is not None and each > step), default=0)

        def events(first: int, last: int) -> tuple[str, ...]:
            return tuple(sorted(name for name, each in links.items() if each is not None and first <= each <= last))

        if not (reached_by := events(step, step)):
            return _Mark(campaign_id, chain, step)
        around = events(step + 1, following), events(0, step - 1)
        return _Mark(campaign_id, chain, step, reached_by, *around, self._lineage.ancestry.version)

    def _covers(self, mark: _Mark, other: _Mark) -> bool:
        if (mark.campaign_id, mark.chain_id) != (other.campaign_id, other.chain_id):
            return False
        if super()._covers(mark, other):
            return True
        # Only this epoch's events can be put in order. A game that is pinned to it may meet marks of a later one.
        if any(each.reached_by and not self._steps(each, each.reached_by) for each in (mark, other)):
            return False
        return (self._step(mark), bool(mark.reached_by)) >= (self._step(other), bool(other.reached_by))

    def _step(self, mark: _Mark) -> int:
        """That of the event which reached it or, if that is gone, the one before the event which came next."""
        if reached := self._steps(mark, mark.reached_by):
            return min(reached)
        numbered = [step for step in self._links(mark).values() if step is not None]
        if following := self._steps(mark, mark.followed_by):
            return max((step for step in numbered if step < min(following)), default=0)
        return max([mark.furthest_step, *self._steps(mark, mark.passed)])

    def _steps(self, mark: _Mark, events: Iterable[str]) -> list[int]:
        links, renames = self._links(mark), self._lineage.since(None, [mark.version])
        return [step for event in events if (step := links.get(renames("event", event) or "")) is not None]

    def _links(self, mark: _Mark) -> dict[str, int | None]:
        return self._survey.links(self._lineage.was("chain", mark.chain_id) or "")
