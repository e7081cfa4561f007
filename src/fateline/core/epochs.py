"""Moving a game in progress to another epoch of its content."""

import msgspec

from fateline.core.campaign import Campaign
from fateline.core.kind import Rules
from fateline.core.reasons import GameError
from fateline.core.results import to_wire
from fateline.core.state import EpochEntry, GameState, Log


def adopted(state: GameState, source: Campaign, target: Campaign) -> GameState:
    """The game on `target`, with the move logged. Raises `GameError` with the reason it must stay where it is."""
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
    kind_state = target.rules.decode(target.rules.adopt(to_wire(encoded) if data is None else data, source.rules))
    if target.rules.outcome(kind_state).terminal:
        raise GameError("content_incompatible", "the update would end the game")
    log = Log(state.log.length + 1, EpochEntry(state.log.length, "content", source.version, target.version), state.log)
    return msgspec.structs.replace(
        state, campaign_version=target.version, kind_state=kind_state, log=log, format_version=2
    )


def first_version(state: GameState) -> str:
    """The epoch that a game was created on."""
    return next((entry.from_ for entry in state.log if isinstance(entry, EpochEntry)), state.campaign_version)
