"""The state machine of a run.

It is followed in two places. `Lifecycle` keeps a state in memory, for one extension. The host keeps one in its
database, which survives a crash and does not rely on the extension's runtime. Both change state only by `TRANSITIONS`.

A run blocks its player in every state but `ended`, and only `confirmed` or `recovered` leads there. A time-out, a
cancellation or a restart proves nothing, so each leads to `uncertain`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

RunState: TypeAlias = Literal["starting", "running", "stopping", "uncertain", "ended"]
SlotState: TypeAlias = Literal["idle", "starting", "running", "stopping", "uncertain"]
"""The state of a player's run, or `idle` once that run has ended."""
StopAnswer: TypeAlias = Literal["requested", "not_active", "uncertain"]
RunEvent: TypeAlias = Literal[
    "joined",  # The connector called `on_running`.
    "stop_requested",
    "confirmed",  # The connector returned after `confirm_stopped`, or was never called.
    "unconfirmed",  # It returned without that, or ignored a stop, or its lease expired, or its host died.
    "recovered",  # The extension proved afterwards that the run has left its game.
]

TRANSITIONS: Mapping[RunState, Mapping[RunEvent, RunState]] = {
    "starting": {"joined": "running", "stop_requested": "stopping", "confirmed": "ended", "unconfirmed": "uncertain"},
    "running": {"stop_requested": "stopping", "confirmed": "ended", "unconfirmed": "uncertain"},
    "stopping": {"confirmed": "ended", "unconfirmed": "uncertain"},
    "uncertain": {"confirmed": "ended", "recovered": "ended"},
    "ended": {},
}
"""An event that is not listed for a state changes nothing."""


@dataclass(frozen=True, slots=True)
class Slot:
    player: str
    state: SlotState
    run_id: str | None = None


@dataclass(frozen=True, slots=True)
class Health:
    """Local only: `ready` does not say that a game can be reached."""

    state: Literal["ready", "degraded"] = "ready"
    reason: Literal["termination_unconfirmed", "extension_unavailable"] | None = None


def accepts(state: RunState, event: RunEvent) -> bool:
    return event in TRANSITIONS[state]


def next_state(state: RunState, event: RunEvent) -> RunState:
    return TRANSITIONS[state].get(event, state)


def is_active(state: RunState) -> bool:
    """Whether the run is still joining, playing or stopping."""
    return state not in ("uncertain", "ended")


def stop_answer(state: RunState, *, was_executing: bool) -> StopAnswer:
    """The reply to a request to stop, from the run's state after it."""
    return "uncertain" if state == "uncertain" else "requested" if was_executing else "not_active"


def health_of(slots: Iterable[Slot]) -> Health:
    is_degraded = any(slot.state == "uncertain" for slot in slots)
    return Health("degraded", "termination_unconfirmed") if is_degraded else Health()


def busy_runs(slots: Iterable[Slot]) -> set[str | None]:
    """The ids of the runs that block a player. A module's own runtime may list idle slots too."""
    return {slot.run_id for slot in slots if slot.state != "idle"}
