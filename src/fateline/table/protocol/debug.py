"""An AI player's reasoning. The game host records it, and the table service passes it on."""

from typing import Literal

from fateline.table.protocol.values import Wire


class AiUsage(Wire, frozen=True):
    input_tokens: int
    output_tokens: int


class AiTurn(Wire, frozen=True):
    id: str
    run: str
    session_id: str
    status: Literal["running", "done", "failed"]
    mind: str
    model: str | None
    usage: AiUsage | None
    started_at: str


class AiEntry(Wire, frozen=True):
    """`number` runs from 1 within a turn. A frame cuts long text and says so; fetching the turn gives all of it."""

    number: int
    kind: str
    text: str
    truncated: bool = False


class AiTrace(Wire, frozen=True):
    turn: AiTurn
    entries: tuple[AiEntry, ...]


class AiTurns(Wire, frozen=True):
    """Newest first."""

    turns: tuple[AiTurn, ...]
    has_more: bool
