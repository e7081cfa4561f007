"""The determinism harness: it compares one build with itself, byte for byte."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

import msgspec

from fateline.core.campaign import Content
from fateline.core.canonical import Json, canonical, parse_json
from fateline.core.engine import PureEngine, replaying, silenced
from fateline.core.errors import FatelineError
from fateline.core.events import Emitter, Event
from fateline.core.ids import CountingIds
from fateline.core.reasons import GameError
from fateline.core.results import to_wire, wire_bytes
from fateline.core.state import GameState, Log
from fateline.replay.fixtures import Fixture, read_fixture
from fateline.replay.running import ReplayStep, steps

_LIKELY_CAUSES = {
    "rejections": "A rule changes the state before it has decided to accept the action.",
    "old_states": "A rule changes the state it was given, or hands out a part of it, instead of building a new one.",
    "repeatable": "A rule reads a clock, ambient randomness, or something kept from an earlier game.",
    "emitter_independence": "A rule draws or writes inside `if ctx.events:`.",
    "event_stream": "An event carries a time, an address, or something kept from an earlier game.",
    "game_id": "A rule or an event depends on the game's id, which is not a replay input.",
    "round_trip": "The state's codec drops or alters something that later play depends on.",
}


class DeterminismError(FatelineError, AssertionError):
    """A failed check. `check` is its name, and `index` the submission after which it failed (-1 for the opening)."""

    def __init__(self, check: str, index: int, detail: str) -> None:
        where = "at the opening" if index < 0 else f"at submission {index}"
        super().__init__(f"{check} fails {where}: {detail}\nLikely cause: {_LIKELY_CAUSES[check]}")
        self.check = check
        self.index = index


class _RecordingEmitter:
    """An emitter that keeps every event in `events`."""

    def __init__(self) -> None:
        self.events: list[Event] = []

    def emit(self, event: Event) -> None:
        self.events.append(event)


class _Frame(NamedTuple):
    """One step, serialized when it was made."""

    step: ReplayStep
    state: str
    shown: str
    events: str


def check_determinism(content: Content, fixture: Mapping[str, Json] | str | os.PathLike[str]) -> None:
    """Play a replay fixture, given as JSON data or a file, in several ways that must all give the same bytes.

    Raises `DeterminismError` at the first difference.
    """
    inputs = msgspec.convert(fixture, Fixture) if isinstance(fixture, Mapping) else read_fixture(Path(fixture))
    engine = _engine(content)
    first = _frames(engine, inputs)
    _check_rejections(first)
    _compare("old_states", (frame.state for frame in first), (_state(engine, frame.step.state) for frame in first))
    _compare_games("repeatable", first, _frames(_engine(content), inputs))
    with_events, again = _frames_with_events(content, inputs), _frames_with_events(content, inputs)
    _compare_games("emitter_independence", first, with_events)
    _compare_games("emitter_independence", first, _frames(_engine(content, _FailingEmitter()), inputs))
    _compare("event_stream", (frame.events for frame in with_events), (frame.events for frame in again))
    _check_game_id(content, inputs, with_events)
    _check_round_trips(engine, inputs, first)


class _FailingEmitter:
    def emit(self, event: Event) -> None:
        raise RuntimeError("this emitter always fails")


def _engine(content: Content, emitter: Emitter | None = None) -> PureEngine:
    return PureEngine(content, ids=CountingIds(), emitter=emitter)


def _frames_with_events(content: Content, fixture: Fixture, other_id: bool = False) -> list[_Frame]:
    recorder = _RecordingEmitter()
    engine = _engine(content, recorder)
    if other_id:
        engine.ids.new_game_id()
    return _frames(engine, fixture, recorder.events)


def _frames(engine: PureEngine, fixture: Fixture, events: list[Event] | None = None) -> list[_Frame]:
    frames, silent_engine, emitted = [], silenced(engine), [] if events is None else events
    for step in steps(engine, fixture):
        state = _state(silent_engine, step.state)
        frames.append(_Frame(step, state, _shown(silent_engine, step), wire_bytes(emitted).decode()))
        emitted.clear()
    return frames


def _state(engine: PureEngine, state: GameState) -> str:
    """The state with only the newest entry of its log, since each older one has been compared already."""
    recent = Log.of([state.log.last] if state.log.last else [])
    return engine.serialize(msgspec.structs.replace(state, log=recent))


def _shown(engine: PureEngine, step: ReplayStep) -> str:
    return canonical(to_wire({"result": step.result, "scene": engine.scene(step.state)}))


def _check_rejections(frames: Sequence[_Frame]) -> None:
    for index, (before, after) in enumerate(pairwise(frames)):
        if after.step.decision is not None and not after.step.decision.accepted:
            _require_same("rejections", index, before.state, after.state)


def _check_game_id(content: Content, fixture: Fixture, with_events: Sequence[_Frame]) -> None:
    def without_id(frames: Sequence[_Frame]) -> Iterable[str]:
        field = f'"gameId":{canonical(frames[0].step.state.game_id)}'
        return ((frame.state + frame.shown + frame.events).replace(field, "") for frame in frames)

    _compare("game_id", without_id(with_events), without_id(_frames_with_events(content, fixture, other_id=True)))


def _check_round_trips(engine: PureEngine, fixture: Fixture, frames: Sequence[_Frame]) -> None:
    """Each state, written and read back, is the same state and makes the same next move."""
    for index, (frame, following) in enumerate(zip_longest(frames, frames[1:]), -1):
        state = frame.step.state
        try:
            copy = engine.load(engine.save(state)).state if following is None else _reread(engine, state)
        except GameError as error:
            raise DeterminismError("round_trip", index, str(error)) from None
        _require_same("round_trip", index, frame.state, _state(engine, copy))
        _require_same("round_trip", index, frame.shown, _shown(engine, frame.step._replace(state=copy)))
        submission = fixture.submissions[index + 1] if following else None
        if submission is not None and submission.action_id is not None:
            result = replaying(engine).submit_action(copy, submission.action_id, submission.params)
            _require_same("round_trip", index + 1, following.state, _state(engine, result.state))
            shown = _shown(engine, ReplayStep(result.state, None, result))
            _require_same("round_trip", index + 1, following.shown, shown)


def _reread(engine: PureEngine, state: GameState) -> GameState:
    rules = engine.campaign(state).rules
    return msgspec.structs.replace(
        state, kind_state=rules.decode(parse_json(canonical(rules.encode(state.kind_state))))
    )


def _compare_games(check: str, one: Sequence[_Frame], other: Sequence[_Frame]) -> None:
    _compare(check, (frame.state + frame.shown for frame in one), (frame.state + frame.shown for frame in other))


def _compare(check: str, one: Iterable[str], other: Iterable[str]) -> None:
    for index, (expected, actual) in enumerate(zip(one, other, strict=True), -1):
        _require_same(check, index, expected, actual)


def _require_same(check: str, index: int, expected: str, actual: str) -> None:
    if expected != actual:
        at = next(place for place, (one, other) in enumerate(zip_longest(expected, actual)) if one != other)
        start = max(0, at - 60)
        raise DeterminismError(check, index, f"…{expected[start : at + 40]}… became …{actual[start : at + 40]}…")
