"""Moving a game in progress to another epoch of its content."""

from typing import Any

import msgspec

from fateline.core.campaign import Campaign, Content
from fateline.core.canonical import MAX_INTEGER, Json, Trail, canonical
from fateline.core.kind import Context, History, Rules, Step
from fateline.core.pacing import give_way
from fateline.core.patches import Patch, difference, patched
from fateline.core.reasons import GameError
from fateline.core.results import to_wire
from fateline.core.state import ActionEntry, EpochEntry, GameState, Log

FOREVER = MAX_INTEGER


class Pinned(GameError):
    """Why a game must stay on its epoch. This is for the author: it can name what is hidden from a player.

    `advice` is what would let such games adopt, and `at` the part of the new document that it concerns. For the next
    `wait` moves it is not worth asking again. Nor, if it `is_local`, while its `Rules.whereabouts` stay the same.
    """

    def __init__(
        self,
        why: str,
        *,
        advice: str = "",
        at: Trail | None = None,
        wait: int = 0,
        is_local: bool = False,
        code: str = "content_incompatible",
    ) -> None:
        super().__init__(code, why)
        self.advice, self.at, self.wait, self.is_local = advice, at, wait, is_local

    def __reduce__(self) -> tuple[Any, ...]:
        return Pinned, (self.detail,), vars(self)


def adopted(state: GameState, source: Campaign, target: Campaign, content: Content | None = None) -> GameState:
    """The game on `target`, with the move logged. Raises `GameError` with the reason it must stay where it is.

    `content` has the game's earlier epochs. Raises `UnreadLog` if the rules need a log that is still in storage.
    """
    if state.status != "active":
        raise GameError("session_ended")
    if target.kind.id != source.kind.id:
        raise Pinned("", wait=FOREVER, code="content_kind_changed")
    if not can_adopt(target.rules):
        raise Pinned("", wait=FOREVER, code="content_not_adoptable")
    stored = to_wire(source.rules.encode(state.kind_state))
    versions = (source.version, source.own_version)
    history = History(state.seed, state.log, True, stored, versions, _Past(state, source, content))
    data = target.rules.adopt(_migrated(state.kind_state, source, target), source.rules, history)
    kind_state = target.rules.decode(data)
    if target.rules.outcome(kind_state).terminal:
        raise Pinned("the update would end the game")
    carried = _carried(state.kind_state, source, target)
    derived = difference(stored if carried is None else carried, data)
    after = moved(state, target.version, derived if derived or carried is None else None)
    return msgspec.structs.replace(after, kind_state=kind_state)


def readopted(state: GameState, source: Campaign, target: Campaign, derived: Patch | None) -> GameState | None:
    """An adoption that was logged with `derived`, made again without judging it. None if that is not enough."""
    kind_state = None if state.status != "active" else _repeated(state.kind_state, source, target, derived)
    if kind_state is None:
        return None
    return msgspec.structs.replace(moved(state, target.version, derived), kind_state=kind_state)


def can_adopt(rules: Rules[Any]) -> bool:
    return type(rules).adopt is not Rules.adopt


def _repeated(kind_state: Any, source: Campaign, target: Campaign, derived: Patch | None) -> Any:
    data = _carried(kind_state, source, target) if source.kind.id == target.kind.id else None
    if derived is not None:
        data = patched(to_wire(source.rules.encode(kind_state)) if data is None else data, derived)
    after = None if data is None else target.rules.decode(data)
    return None if after is None or target.rules.outcome(after).terminal else after


def _migrated(kind_state: Any, source: Campaign, target: Campaign) -> Json:
    encoded = source.rules.encode(kind_state)
    for version in dict.fromkeys((source.version, source.own_version)):
        if (data := target.rules.migrate(to_wire(encoded), version)) is not None:
            return data
    return to_wire(encoded)


def _carried(kind_state: Any, source: Campaign, target: Campaign) -> Json | None:
    if type(target.rules).carry is Rules.carry:
        return None
    try:
        return target.rules.carry(_migrated(kind_state, source, target), source.rules)
    except GameError:
        return None


class _Past:
    def __init__(self, state: GameState, own: Campaign, content: Content | None) -> None:
        self._state, self._own, self._content = state, own, content

    def first_rules(self) -> Rules[Any]:
        return self._epoch(first_version(self._state)).rules

    def crossed(self, entry: EpochEntry, state: Any) -> tuple[Rules[Any], Any]:
        source, target = self._epoch(entry.from_), self._epoch(entry.to)
        after = state if source is target else _repeated(state, source, target, entry.derived)
        if after is None or entry.system != "content":
            raise GameError("not_replay_compatible")
        return target.rules, after

    def _epoch(self, version: str) -> Campaign:
        found = (
            self._own if version == self._own.version else self._content and self._content.epoch(self._own.id, version)
        )
        if not isinstance(found, Campaign):
            raise GameError("unknown_campaign")
        return found


def moved(state: GameState, version: str, derived: Patch | None = None) -> GameState:
    """The game with an adoption logged. Even one that stays on its epoch takes an entry, on which later dice depend."""
    entry = EpochEntry(state.log.length, "content", state.campaign_version, version, derived)
    log = Log(state.log.length + 1, entry, state.log)
    return msgspec.structs.replace(state, campaign_version=version, log=log, format_version=2)


def as_if_on(log: Log, version: str) -> Log:
    """The log of a game that never left one epoch."""
    return Log.of(
        each if isinstance(each, ActionEntry) else EpochEntry(each.seq, "content", version, version) for each in log
    )


def follows_from_log(campaign: Campaign, state: GameState) -> bool:
    """Whether a game's moves, all made on this epoch, lead to its state."""
    rules = campaign.rules
    step = rules.start(Context(state.seed, 0, None, "system:start:0"), rules.profile_data(state.kind_state))
    for entry in state.log:
        give_way()
        if isinstance(entry, ActionEntry) and isinstance(step, Step):
            step = rules.advance(step.state, entry.action_id, entry.params, Context(state.seed, entry.seq))
    return isinstance(step, Step) and canonical(rules.encode(step.state)) == canonical(rules.encode(state.kind_state))


def first_version(state: GameState) -> str:
    """The epoch that a game was created on."""
    return next((entry.from_ for entry in state.log if isinstance(entry, EpochEntry)), state.campaign_version)
