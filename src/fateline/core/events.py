"""Operational events. Dropping every one of them changes no game."""

import contextlib
from collections.abc import Mapping
from typing import Literal, Protocol, TypeAlias

from fateline.core.canonical import Scalar
from fateline.core.decoding import Model

Severity: TypeAlias = Literal["trace", "debug", "info", "warn", "error"]

CORE_EVENTS: Mapping[str, Severity] = {
    "game.created": "info",
    "game.ended": "info",
    "action.accepted": "info",
    "action.rejected": "info",
    "rng.stream.derived": "trace",
    "serialize.completed": "debug",
    "deserialize.rejected": "error",
    "validation.completed": "info",
    "migration.applied": "warn",
    "content.adopted": "info",
    "content.pinned": "warn",
}


class Event(Model, frozen=True):
    """`ordinal` counts from 0 within one resolution. `data` never holds prose or a player's text."""

    name: str
    severity: Severity
    ordinal: int
    reason: str | None = None
    data: dict[str, Scalar] | None = None
    game_id: str | None = None
    seq: int | None = None
    kind_id: str | None = None


class Emitter(Protocol):
    """The port that receives events. Whatever it raises is ignored."""

    def emit(self, event: Event) -> None: ...


class Events:
    """The events of one resolution. It exists only when somebody listens."""

    def __init__(
        self,
        emitters: tuple[Emitter, ...],
        game_id: str | None = None,
        seq: int | None = None,
        kind_id: str | None = None,
        declared: Mapping[str, Severity] | None = None,
    ) -> None:
        self._emitters = emitters
        self._game_id = game_id
        self._seq = seq
        self._kind_id = kind_id
        self._declared = declared or {}
        self._ordinal = 0

    def emit(self, name: str, /, reason: str | None = None, **data: Scalar | None) -> None:
        """Emit `kind.<kind id>.<name>`. Data keys are camelCase, and those set to None are left out."""
        self._send(f"kind.{self._kind_id}.{name}", self._declared.get(name), reason, data, self._kind_id)

    def core(self, name: str, /, reason: str | None = None, **data: Scalar | None) -> None:
        """Emit `core.<name>`. Kinds do not call this."""
        self._send(f"core.{name}", CORE_EVENTS.get(name), reason, data, None)

    def _send(
        self,
        name: str,
        severity: Severity | None,
        reason: str | None,
        data: Mapping[str, Scalar | None],
        kind: str | None,
    ) -> None:
        if severity is None:
            if __debug__:
                raise LookupError(f"the event {name} is not declared")
            return
        present = {key: value for key, value in data.items() if value is not None}
        event = Event(name, severity, self._ordinal, reason, present or None, self._game_id, self._seq, kind)
        self._ordinal += 1
        for emitter in self._emitters:
            with contextlib.suppress(Exception):
                emitter.emit(event)
