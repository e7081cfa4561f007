"""Comparing what a fixture does now with what it did when it was recorded."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal

from fateline.core.canonical import Json, canonical
from fateline.core.decoding import Model
from fateline.core.engine import PureEngine
from fateline.core.findings import quoted
from fateline.core.results import to_wire
from fateline.replay.fixtures import Decision, Fixture, ReplayOutcome
from fateline.replay.running import Unrunnable, run


class ReplayComparison(Model, frozen=True):
    """The verdict on one fixture.

    `at` is the index of the first submission that went another way. If they all went the same way and the game
    still came out differently, it is the number of submissions.
    """

    verdict: Literal["match", "diverged", "unrunnable"]
    at: int | None = None
    reason: str | None = None
    message: str = ""
    expected: Json = None
    actual: Json = None


def compare(engine: PureEngine, fixture: Fixture, recorded: ReplayOutcome) -> ReplayComparison:
    try:
        actual = run(engine, fixture).outcome
    except Unrunnable as error:
        return ReplayComparison("unrunnable", reason=error.reason, message=str(error))
    for index, (then, now) in enumerate(zip_longest(recorded.decisions, actual.decisions)):
        if then != now:
            message = f"recorded {_describe(then)}; now {_describe(now)}"
            return ReplayComparison("diverged", index, None, message, to_wire(then), to_wire(now))
    for name, was, is_now in _final_values(recorded, actual):
        if canonical(was) != canonical(is_now):
            message = f"{name} was {quoted(was)} and is now {quoted(is_now)}"
            return ReplayComparison("diverged", len(actual.decisions), None, message, {name: was}, {name: is_now})
    return ReplayComparison("match")


def _final_values(recorded: ReplayOutcome, actual: ReplayOutcome) -> Iterator[tuple[str, Json, Json]]:
    yield "finalStatus", recorded.final_status, actual.final_status
    yield "acceptedActions", recorded.accepted_actions, actual.accepted_actions
    yield "achievements", sorted(recorded.achievements), list(actual.achievements)
    # A kind may add keys to its outcome, so those that the recording lacks are not compared.
    for key, value in (recorded.terminal or {}).items():
        yield f"terminal.{key}", value, (actual.terminal or {}).get(key, "(no such key)")


def _describe(decision: Decision | None) -> str:
    if decision is None:
        return "no such submission"
    subject = quoted(decision.action_id) if decision.adopt is None else f"adopting {quoted(decision.adopt)}"
    if decision.accepted:
        return f"{subject} accepted as entry {decision.seq}"
    return f"{subject} rejected with {decision.reason}"
