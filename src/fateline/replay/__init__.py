"""Replay fixtures, and the oracle that asks whether a change has altered a game that already exists."""

from fateline.replay.fixtures import (
    Config,
    Decision,
    Fixture,
    ReplayOutcome,
    Submission,
    fixture_of,
    outcome_path,
    read_fixture,
    read_outcome,
    to_text,
)
from fateline.replay.oracle import Judgement, judge
from fateline.replay.running import Played, Unrunnable, run, steps

__all__ = [
    "Config",
    "Decision",
    "Fixture",
    "Judgement",
    "Played",
    "ReplayOutcome",
    "Submission",
    "Unrunnable",
    "fixture_of",
    "judge",
    "outcome_path",
    "read_fixture",
    "read_outcome",
    "run",
    "steps",
    "to_text",
]
