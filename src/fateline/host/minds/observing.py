"""From a turn of a Fateline game to what a mind is shown, the same by whichever connector it came."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, cast

import msgspec

from fateline.agents.description import situation
from fateline.content.kinds import known_kinds
from fateline.core.decoding import Model
from fateline.core.engine import PureEngine
from fateline.core.kind import Kind
from fateline.core.results import Action, Message, Move, Status
from fateline.core.scene import Scene
from fateline.core.state import GameState
from fateline.core.text import Passage
from fateline.extensions import Ending, Observation, RunError
from fateline.kinds.simulation.rules.view import SimulationView
from fateline.kinds.story.rules.view import StoryView
from fateline.kinds.world.rules.view import WorldView
from fateline.sessions.service import Sessions
from fateline.sessions.transfer import trial_state

V = TypeVar("V")
LookAhead: TypeAlias = Callable[[Move], Awaitable[Observation | None]]

_KINDS: Mapping[type, Kind] = {
    StoryView: known_kinds()["story-graph"],
    SimulationView: known_kinds()["simulation"],
    WorldView: known_kinds()["world-graph"],
}


class SeenView(Model, Generic[V], frozen=True):
    game_id: str
    status: Status
    kind_view: V


class SeenScene(Model, Generic[V], frozen=True):
    """An observation's `data`. It has a `Scene`'s wire form and, unlike a `Scene`, no game state behind it."""

    game_id: str
    status: Status
    body: Passage
    actions: tuple[Action, ...]
    view: SeenView[V]


class _WireTurn(Model, Generic[V], frozen=True):
    scene: SeenScene[V]
    passages: tuple[Passage, ...] = ()
    messages: tuple[Message, ...] = ()


class Turn(Protocol):
    """A session's handle, a move's result or a table's snapshot."""

    @property
    def scene(self) -> Scene: ...
    @property
    def passages(self) -> Sequence[Passage]: ...
    @property
    def messages(self) -> Sequence[Message]: ...


_SHAPE_WITH = {"stats": _WireTurn[StoryView], "calendar": _WireTurn[SimulationView], "tick": _WireTurn[WorldView]}


def observation_of(
    turn: Turn | Mapping[str, Any], *, session_id: str = "", look_ahead: LookAhead | None = None
) -> Observation:
    """`turn` is anything with a `scene`, `passages` and `messages`, as objects or in wire form.

    Raises `RunError` if what came over a wire is no scene.
    """
    if isinstance(turn, Mapping):
        wire = _decoded(turn)
        return _observation(wire.scene, wire.passages, wire.messages, session_id, look_ahead)
    return _observation(_seen(turn.scene), turn.passages, turn.messages, session_id, look_ahead)


async def look_ahead_in(sessions: Sessions, session_id: str) -> LookAhead | None:
    """Branching from where a session stands now, which stores nothing. None if the session is sealed."""
    trial = await trial_state(sessions, session_id)
    return trial and partial(_tried, *trial)


async def _tried(engine: PureEngine, state: GameState, move: Move) -> Observation | None:
    resolve = partial(engine.submit_action, state, move.action_id, move.params)
    is_long = engine.campaign(state).rules.is_long(state.kind_state, move.action_id, move.params)
    result = await asyncio.to_thread(resolve) if is_long else resolve()
    if not result.ok:
        return None
    onward = partial(_tried, engine, result.state)
    return _observation(_seen(engine.scene(result.state)), result.passages, result.messages, "", onward)


def _decoded(turn: Mapping[str, Any]) -> _WireTurn[Any]:
    try:
        view = turn["scene"]["view"]["kindView"]
        [shape] = [shape for field, shape in _SHAPE_WITH.items() if field in view]
        return cast(_WireTurn[Any], msgspec.convert(turn, shape))
    except (LookupError, TypeError, ValueError, msgspec.ValidationError):
        raise RunError("The game sent a scene that this release of Fateline can't read.") from None


def _seen(scene: Scene) -> SeenScene[Any]:
    view = scene.view
    return SeenScene(
        scene.game_id, scene.status, scene.body, scene.actions, SeenView(view.game_id, view.status, view.kind_view)
    )


def _observation(
    scene: SeenScene[Any],
    passages: Sequence[Passage],
    messages: Sequence[Message],
    session_id: str,
    look_ahead: LookAhead | None,
) -> Observation:
    view = scene.view.kind_view
    told = [*(each.text for each in passages), *(each.text for each in messages if each.visible), scene.body.text]
    text = "\n\n".join(filter(None, (*told, situation(view, scene.actions))))
    if scene.status != "active":
        return Observation(text, data=scene, ending=_ending(view), session_id=session_id)
    moves = _KINDS[type(view)].moves(cast(Scene, scene))
    return Observation(text, moves, data=scene, session_id=session_id, look_ahead=look_ahead)


def _ending(view: StoryView | SimulationView | WorldView) -> Ending:
    """The engine's outcome and verdict, as a player can tell them from the view."""
    if isinstance(view, SimulationView):
        if view.resolution is None:
            return Ending()
        return Ending(view.resolution, "win" if view.resolution == "goals_met" else "loss" if view.goals else "neutral")
    if view.ending is None:
        return Ending()
    if isinstance(view, StoryView):
        return Ending(view.ending.ending_id, view.ending.outcome)
    return Ending(view.ending.resolution, "win" if view.ending.resolution == "objectives_met" else "loss")
