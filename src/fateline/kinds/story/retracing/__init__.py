"""Takes an author back to where they stood in a story that they have edited, by a route that a player could take."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fateline.core.campaign import Campaign
from fateline.core.engine import PureEngine
from fateline.core.findings import quoted
from fateline.core.loaded_dice import loaded_seed, plain_seed
from fateline.core.reasons import GameError
from fateline.core.saves import Loaded
from fateline.core.state import GameState
from fateline.kinds.story.retracing.search import Search, Way
from fateline.kinds.story.retracing.trails import Option, options_at, trail_of
from fateline.kinds.story.rules.runtime import board_of
from fateline.replay.retracing import Retraced, listed


def retrace(engine: PureEngine, game: Loaded, edited: Campaign) -> Retraced | None:
    """The game keeps its rolls, by a loaded seed if its moves have shifted."""
    seed, trail = plain_seed(game.state.seed), trail_of(engine, game.state)
    search = Search(trail, board_of(engine.campaign(game.state).rules).flow.choices.keys(), edited, seed)
    if (best := search.best()) is None:
        return Retraced(engine.create_game(edited.id, seed, version=edited.version).state, 0)
    has_arrived, ways = search.has_arrived(best), best.strides()
    if not (has_arrived or trail.is_sound) and _adopts(engine, game.state, edited):
        return None
    played = [each for each in ways if each.stride.sort != "left out"]
    state, last = _played(engine, edited, seed, played)
    if last is not played[-1]:
        return Retraced(state, last.kept, ["The game has too many rolls to keep, and the dice then fell differently."])
    changes, variables = list(_departures(ways)), state.kind_state.variables
    if any(each.stride.throw for each in played) or variables != best.step.state.variables:
        changes.append("The dice fell differently.")
    if not has_arrived and search.is_still_there():
        changes.append("No way like yours leads to where you were.")
    if not trail.is_sound and variables != game.state.kind_state.variables:
        changes.append("Its past is not wholly known, so variables may have other values.")
    return Retraced(state, last.kept, changes)


def _adopts(engine: PureEngine, state: GameState, edited: Campaign) -> bool:
    try:
        engine.adopt(state, edited.version)
    except GameError:
        return False
    return True


def _departures(ways: Sequence[Way]) -> Iterator[str]:
    strides = [each.stride for each in ways]
    added = [each.option for each in strides if each.option and each.sort == "added"]
    left_out = [each.own.option for each in strides if each.own and each.sort == "left out"]
    moved = Counter(each.id for each in added) & Counter(each.id for each in left_out)
    if moved:
        yield f"Took {_named([each for each in added if each.id in moved])} at another point."
    replaced = [
        (each.own.option, each.option) for each in strides if each.own and each.option and each.sort == "replaced"
    ]
    if len(replaced) == 1:
        yield f"Took {quoted(replaced[0][1].label)} for {quoted(replaced[0][0].label)}."
    elif replaced:
        yield f"Took {_named([new for _, new in replaced])} for {_named([old for old, _ in replaced])}."
    if left_out := _without(left_out, moved):
        yield f"Left out {_named(left_out)}."
    if added := _without(added, moved):
        yield f"Chose {_named(added)} for you."


def _without(options: Sequence[Option], counts: Counter[str]) -> list[Option]:
    left, kept = counts.copy(), []
    for each in options:
        left[each.id] -= 1
        kept += [each] * (left[each.id] < 0)
    return kept


def _named(options: Sequence[Option]) -> str:
    return listed([each.label or each.action_id for each in options])


def _played(engine: PureEngine, edited: Campaign, seed: str, ways: Sequence[Way]) -> tuple[GameState, Way]:
    """The game, and the last of the ways that it took. It takes all, unless its seed has no room for their rolls."""
    seed = loaded_seed(seed, (each.stride.rolls for each in ways))
    state, last = engine.create_game(edited.id, seed, version=edited.version).state, ways[0]
    for way in ways[1:]:
        if (option := way.stride.option) is None or option[:2] not in (
            each[:2] for each in options_at(edited, state.kind_state)
        ):
            break
        result = engine.submit_action(state, option.action_id, way.params)
        if not result.ok:
            break
        state, last = result.state, way
    return state, last
