"""Moving a game in progress to another epoch of its content."""

import msgspec

from fateline.core.campaign import Campaign
from fateline.core.canonical import canonical
from fateline.core.kind import Context, History, Rules, Step
from fateline.core.reasons import GameError
from fateline.core.results import to_wire
from fateline.core.state import ActionEntry, EpochEntry, GameState, Log


def adopted(state: GameState, source: Campaign, target: Campaign) -> GameState:
    """The game on `target`, with the move logged. Raises `GameError` with the reason it must stay where it is.

    Raises `UnreadLog` if the rules need a log that is still in storage.
    """
    if state.status != "active":
        raise GameError("session_ended")
    if target.kind.id != source.kind.id:
        raise GameError("content_kind_changed")
    if type(target.rules).adopt is Rules.adopt:  # A pinned game is asked at every move, so this refusal must be free.
        raise GameError("content_not_adoptable")
    encoded = source.rules.encode(state.kind_state)
    data = target.rules.migrate(to_wire(encoded), source.version)
    if data is None and source.own_version != source.version:
        data = target.rules.migrate(to_wire(encoded), source.own_version)
    data = target.rules.adopt(to_wire(encoded) if data is None else data, source.rules, History(state.seed, state.log))
    kind_state = target.rules.decode(data)
    if target.rules.outcome(kind_state).terminal:
        raise GameError("content_incompatible", "the update would end the game")
    return msgspec.structs.replace(moved(state, target.version), kind_state=kind_state)


def moved(state: GameState, version: str) -> GameState:
    """The game with an adoption logged. Even one that stays on its epoch takes an entry, on which later dice depend."""
    log = Log(state.log.length + 1, EpochEntry(state.log.length, "content", state.campaign_version, version), state.log)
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
        if isinstance(entry, ActionEntry) and isinstance(step, Step):
            step = rules.advance(step.state, entry.action_id, entry.params, Context(state.seed, entry.seq))
    return isinstance(step, Step) and canonical(rules.encode(step.state)) == canonical(rules.encode(state.kind_state))


def first_version(state: GameState) -> str:
    """The epoch that a game was created on."""
    return next((entry.from_ for entry in state.log if isinstance(entry, EpochEntry)), state.campaign_version)
