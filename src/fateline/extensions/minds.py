"""What a mind sees and answers, whatever the game."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from fateline.core.results import Move, Verdict


@dataclass(frozen=True, slots=True)
class Ending:
    """How a game ended, as far as its connector can tell."""

    id: str | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    """One of the two: a move whose action is on offer, or a line for a game that takes free text."""

    move: Move | None = None
    text: str | None = None


def described(decision: Decision) -> str:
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
    """A tool as a mind gets it. `call(arguments)` gives JSON data, or raises `ExtensionError`."""

    name: str
    description: str
    schema: Mapping[str, Any]
    call: Callable[[Mapping[str, Any]], Awaitable[Any]]


@dataclass(frozen=True, slots=True)
class Observation:
    """What a person would see now, and nothing more. The host fills in the last four fields."""

    text: str
    moves: Sequence[Move] = ()
    free_text: bool = False
    data: Any = None
    """The player's projection: anything that `fateline.to_wire` takes."""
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


class Mind(Protocol):
    async def decide(self, observation: Observation) -> Decision:
        """Raises `Halt` when the run should end instead."""
