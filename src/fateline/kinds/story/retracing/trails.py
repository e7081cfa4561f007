"""What an author did in a game, in terms that outlast an edit."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine
from fateline.core.epochs import first_version, readopted
from fateline.core.kind import Step
from fateline.core.loaded_dice import Roll
from fateline.core.reasons import GameError
from fateline.core.results import Params
from fateline.core.state import ActionEntry, EpochEntry, GameState
from fateline.core.text import Line
from fateline.kinds.story.retracing.dice import KeptDice
from fateline.kinds.story.rules.runtime import board_of


class Option(NamedTuple):
    """An open choice. Its `id` is the same in every menu, and is empty if it is not known."""

    id: str
    action_id: str
    label: str
    takes_text: bool = False


class Taken(NamedTuple):
    option: Option
    params: Params | None
    rolls: Sequence[Roll] = ()


class Spot(NamedTuple):
    """Where a game stands."""

    menu: Sequence[Option]
    last_line: str | None
    """The key of what was read last."""
    ending: str | None


class Trail(NamedTuple):
    opening_rolls: Sequence[Roll]
    moves: Sequence[Taken]
    end: Spot
    is_sound: bool
    """Whether these moves and rolls are known to lead to the game."""


def trail_of(engine: PureEngine, state: GameState) -> Trail:
    """From where the log stops leading anywhere, its moves are known only by their actions."""
    own = engine.campaign(state)
    campaign = engine.content.epoch(state.campaign_id, first_version(state)) or own
    opening = KeptDice(state.seed, 0)
    first = campaign.rules.start(opening, None)
    step, moves = first if isinstance(first, Step) else None, []
    for entry in state.log:
        if isinstance(entry, EpochEntry):
            later = engine.content.epoch(state.campaign_id, entry.to) or own
            step, campaign = step and _updated(state, step, entry, campaign, later), later
        else:
            dice = KeptDice(state.seed, entry.seq + 1)
            option, step = _made(campaign, step, entry, dice) if step else (None, None)
            moves.append(Taken(option or Option("", entry.action_id, ""), entry.params, dice.made))
    end = spot_of(own, state.kind_state, ())
    if step and campaign.version == own.version and step.state.variables == state.kind_state.variables:
        again = spot_of(own, step.state, step.lines)
        if (again.menu, again.ending) == (end.menu, end.ending):
            return Trail(opening.made, moves, again, is_sound=True)
    return Trail(opening.made, moves, end, is_sound=False)


def spot_of(campaign: Campaign, state: Any, lines: Sequence[Line]) -> Spot:
    keys = keys_read(campaign, state, lines)
    return Spot(options_at(campaign, state), keys[-1] if keys else None, state.ending_id)


def keys_read(campaign: Campaign, state: Any, lines: Sequence[Line]) -> list[str]:
    return [line.key for line in (*lines, campaign.rules.body(state)) if line.key]


def options_at(campaign: Campaign, state: Any) -> list[Option]:
    board = board_of(campaign.rules)
    return [
        Option(board.choice_id(state, choice), action.id, action.plain_label, action.input is not None)
        for action in campaign.rules.actions(state, campaign.texts)
        if (choice := board.find(state, action.id)) is not None
    ]


def _made(
    campaign: Campaign, step: Step[Any], entry: ActionEntry, dice: KeptDice
) -> tuple[Option | None, Step[Any] | None]:
    board = board_of(campaign.rules)
    after = campaign.rules.advance(step.state, entry.action_id, entry.params, dice)
    if not isinstance(after, Step):
        return None, None
    action_id = board.action_id(step.state, board.find(step.state, entry.action_id))
    return next(each for each in options_at(campaign, step.state) if each.action_id == action_id), after


def _updated(game: GameState, step: Step[Any], entry: EpochEntry, old: Campaign, new: Campaign) -> Step[Any] | None:
    if old.version == new.version:
        return step
    try:
        after = readopted(replace(game, kind_state=step.state, status="active"), old, new, entry.derived)
    except GameError:
        return None
    return None if after is None else replace(step, state=after.kind_state)
