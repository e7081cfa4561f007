"""The two file formats: a game's inputs, and the stable outcome that they lead to."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from fateline.content.files import read_json
from fateline.core.canonical import Json
from fateline.core.decoding import Model, StrictModel, decode
from fateline.core.engine import PureEngine
from fateline.core.epochs import first_version
from fateline.core.findings import Report
from fateline.core.reasons import GameError
from fateline.core.results import Params, Status, to_wire
from fateline.core.state import ActionEntry, GameState
from fateline.core.version import VERSION

T = TypeVar("T")


class Config(Model, frozen=True):
    campaign_id: str
    seed: str
    profile_data: Json = None


class Submission(StrictModel, frozen=True):
    """An action, accepted or not, or with `adopt` a move to that version of the content."""

    action_id: str | None = None
    params: Params | None = None
    adopt: str | None = None
    derived: dict[str, Json] | None = None
    """As in the adoption's entry of the log."""

    def __post_init__(self) -> None:
        stray = self.derived if self.adopt is None else self.params
        if (self.action_id is None) == (self.adopt is None) or stray is not None:
            raise ValueError('a submission has either "actionId", with any "params", or "adopt", with any "derived"')


class Fixture(Model, frozen=True):
    """All that a game depends on. `campaign_version` is the epoch it starts on."""

    name: str
    config: Config
    campaign_version: str
    captured_under: str
    submissions: tuple[Submission, ...]


class Decision(Model, frozen=True, kw_only=True):
    """What became of one submission. `seq` is its place in the log, and None if it was refused."""

    index: int
    seq: int | None
    action_id: str | None = None
    adopt: str | None = None
    accepted: bool
    reason: str | None = None


class ReplayOutcome(Model, frozen=True):
    """What happened to the player, in published ids only, so that editing prose or balance leaves it alone."""

    final_status: Status
    accepted_actions: int
    decisions: tuple[Decision, ...]
    achievements: tuple[str, ...]
    terminal: dict[str, Json] | None = None


def fixture_of(engine: PureEngine, state: GameState, name: str) -> Fixture:
    """The inputs of a game whose whole log is loaded, without any parameter that its kind does not declare.

    Raises `GameError` if the game was migrated, or an epoch that it was played on is not here.
    """
    start = version = first_version(state)
    submissions = []
    for entry in state.log:
        if isinstance(entry, ActionEntry):
            rules = engine.campaign(msgspec.structs.replace(state, campaign_version=version)).rules
            declared = rules.declared_params(entry.action_id)
            params = entry.params and {key: value for key, value in entry.params.items() if key in declared}
            submissions.append(Submission(entry.action_id, params))
        elif entry.system == "content" and entry.to != version:
            version = entry.to
            submissions.append(Submission(adopt=version, derived=entry.derived))
        else:
            raise GameError("not_replay_compatible", f"it was migrated at entry {entry.seq} of its log")
    profile_data = to_wire(engine.campaign(state).rules.profile_data(state.kind_state))
    return Fixture(name, Config(state.campaign_id, state.seed, profile_data), start, VERSION, tuple(submissions))


def to_text(record: Fixture | ReplayOutcome) -> str:
    """A fixture or an outcome as the text of its file, to be written as UTF-8."""
    return json.dumps(to_wire(record), indent=2, ensure_ascii=False) + "\n"


def read_fixture(path: Path) -> Fixture:
    """Raises `ContentError` with every fault in the file."""
    return _read(path, Fixture)


def read_outcome(path: Path) -> ReplayOutcome:
    """Raises `ContentError` with every fault in the file."""
    return _read(path, ReplayOutcome)


def outcome_path(fixture: Path) -> Path:
    """`x.outcome.json`, beside `x.fixture.json` or `x.json`."""
    return fixture.with_name(fixture.name.removesuffix(".json").removesuffix(".fixture") + ".outcome.json")


def _read(path: Path, shape: type[T]) -> T:
    report = Report(str(path))
    record = decode(read_json(path), shape, (), report)
    report.raise_errors()
    assert record is not None
    return record
