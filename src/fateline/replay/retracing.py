"""Makes a game's moves again on content that its author has edited. Unlike an update, this starts a new game."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from fateline.content.kinds import load_part
from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine, replaying, silenced
from fateline.core.findings import quoted
from fateline.core.saves import Loaded
from fateline.core.state import ActionEntry, GameState

_MOST_NAMED = 3


class Retraced(NamedTuple):
    state: GameState
    kept: int
    """How many of the game's own moves it has."""
    changes: Sequence[str] = ()
    """A sentence for each way in which this is not the game that was played."""


Retracer: TypeAlias = Callable[[PureEngine, Loaded, Campaign], Retraced | None]


def retrace(engine: PureEngine, game: Loaded, edited: Campaign) -> Retraced | None:
    """None for a game that an update would serve better. Raises `GameError` if the edited game cannot start."""
    retracer: Retracer = load_part(edited.kind.retracer, _without_the_refused)
    return retracer(replaying(silenced(engine)), game, edited)


def listed(names: Sequence[str]) -> str:
    """The first few, in quotes."""
    shown = [quoted(name) for name in names[:_MOST_NAMED]]
    shown += [f"{len(names) - _MOST_NAMED:,} more"] * (len(names) > _MOST_NAMED)
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def _without_the_refused(engine: PureEngine, game: Loaded, edited: Campaign) -> Retraced | None:
    if not game.replay_compatible:
        return None
    state, own = game.state, engine.content.epoch(game.state.campaign_id, game.state.campaign_version)
    carried = own.rules.profile_data(state.kind_state) if own else None
    again = engine.create_game(edited.id, state.seed, version=edited.version, profile_data=carried).state
    refused: dict[str, str] = {}
    for entry in (each for each in state.log if isinstance(each, ActionEntry)):
        result = engine.submit_action(again, entry.action_id, entry.params)
        if result.error is None:
            again = result.state
        else:
            refused.setdefault(entry.action_id, result.error.code)
    codes = ", ".join(dict.fromkeys(refused.values()))
    changes = [f"Left out {listed(list(refused))}, which the game now refuses [{codes}]."] if refused else []
    return Retraced(again, again.log.length, changes)
