"""What an automatic player sees of any game, and how it answers."""

import random
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from fateline.core.results import Move, Verdict


@dataclass(frozen=True, slots=True)
class Ending:
    """How a game ended, as far as its connector can tell."""

    id: str | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    """Either a move whose action is on offer, or a line of text for a game that takes free text."""

    move: Move | None = None
    text: str | None = None


def described(decision: Decision) -> str:
    """The decision in one line, for a log or a trace."""
    move = decision.move
    if move is None:
        return str(decision.text)
    return move.label or " ".join([move.action_id, *(f"{name}={value}" for name, value in (move.params or {}).items())])


class Trace(Protocol):
    """Where a mind writes its reasoning, for the owner. Call it on the event loop; it never waits or raises."""

    def add(self, kind: str, text: str) -> None: ...

    def usage(self, model: str, input_tokens: int, output_tokens: int) -> None:
        """Count one call of a model. The calls of a turn add up."""


class _Untraced:
    def add(self, kind: str, text: str) -> None:
        pass

    def usage(self, model: str, input_tokens: int, output_tokens: int) -> None:
        pass


@dataclass(frozen=True, slots=True)
class OfferedTool:
    """A tool as a mind gets it. `call(arguments)` returns JSON data, or raises `ToolError`."""

    name: str
    description: str
    schema: Mapping[str, Any]
    call: Callable[[Mapping[str, Any]], Awaitable[Any]]


# No slots, so that `LiveObservation` inherits the defaults as class attributes.
@dataclass(frozen=True)
class Observation:
    """What a person would see now, and nothing more. The host fills in `refused`, `instructions`, `tools`, `trace`."""

    text: str
    moves: Sequence[Move] = ()
    free_text: bool = False
    data: Any = None
    """The player's projection: anything that `fateline.to_wire` takes. In a Fateline game, the scene."""
    ending: Ending | None = None
    session_id: str = ""
    """At a Fateline table, the session on show."""
    look_ahead: "Callable[[Move], Awaitable[Observation | None]] | None" = None
    """What would follow a move, or None if it would be refused. Only for games that allow branching."""
    refused: str | None = None
    """Why the last decision was not played."""
    instructions: str = ""
    """The text of the extension's skill."""
    tools: Sequence[OfferedTool] = ()
    trace: Trace = _Untraced()  # noqa: RUF009 - It has no state.
    kind_id: str | None = None
    """The kind of a Fateline game. None in any other game."""
    passage_keys: Sequence[str] = ()
    """In a Fateline game, the text keys of the passages that led to this scene."""

    @property
    def view(self) -> Any:
        """The kind's own view of a Fateline game. None in any other game."""
        return None if self.kind_id is None else self.data.view.kind_view


LookAhead: TypeAlias = Callable[[Move], Awaitable[Observation | None]]

Policy: TypeAlias = Callable[[Observation], Iterable[Move]]
"""Ranks the moves to try next, best first. The caller makes the first that the game accepts."""

PolicyFactory: TypeAlias = Callable[[random.Random], Policy]
"""Makes the policy for one game. The generator is its only source of randomness."""


class Mind(Protocol):
    """A player that may wait for its answer, and gives one decision at a time."""

    async def decide(self, observation: Observation) -> Decision:
        """Raises `Halt` when the run should end instead."""
