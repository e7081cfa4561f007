"""One game of an evaluation: a mind plays it through the session API, and it leaves a fixture."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from fateline.agents.errors import Halt, RunError
from fateline.agents.lookahead import observe_session
from fateline.agents.minds.simple import UNPLAYABLE
from fateline.agents.observation import Mind, Observation
from fateline.agents.support import tester_for
from fateline.core.engine import PureEngine
from fateline.core.results import Move, Verdict
from fateline.core.version import VERSION
from fateline.replay.fixtures import Config, Decision, Fixture, Submission, outcome_path, to_text
from fateline.replay.running import outcome_of, run
from fateline.sessions.results import MoveResult, SessionHandle
from fateline.sessions.service import Sessions
from fateline.sessions.transfer import session_state

_LONGEST_NAME = 80


class Trial(NamedTuple):
    """One game for one mind to play."""

    mind: str
    campaign_id: str
    number: int

    @property
    def mind_seed(self) -> str:
        """It does not depend on the evaluation's seed, so it says nothing of any game's."""
        return f"{self.mind}-{self.number}"


@dataclass(frozen=True)
class Options:
    """What all the trials of one evaluation share."""

    seed: str
    folder: Path
    sealed: bool = True
    max_moves: int | None = None
    script: tuple[str, ...] | None = None

    def game_seed(self, number: int) -> str:
        """Every mind gets the same seeds, and no game's seed reveals another's."""
        return hashlib.sha256(f"{number}:{self.seed}".encode(errors="replace")).hexdigest()[:32]


class Run(msgspec.Struct, rename="camel", kw_only=True):
    """The result of one trial. `verdict` is None for a game that did not end, and `stopped` then says why."""

    mind: str
    game: str
    number: int
    seed: str
    verdict: Verdict | None = None
    ending: str | None = None
    stopped: str | None = None
    failed: bool = False
    moves: int = 0
    illegal_moves: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    fixture: str = ""


class _CountingTrace:
    """Counts illegal moves and tokens, and keeps no text."""

    def __init__(self, record: Run) -> None:
        self._record = record

    def add(self, kind: str, text: str) -> None:
        self._record.illegal_moves += kind == UNPLAYABLE

    def usage(self, model: str, input_tokens: int, output_tokens: int) -> None:
        self._record.input_tokens += input_tokens
        self._record.output_tokens += output_tokens


class _MoveLog(NamedTuple):
    submissions: list[Submission]
    decisions: list[Decision]

    def add(self, move: Move, result: MoveResult) -> None:
        seq, reason = (result.action_count - 1, None) if result.error is None else (None, result.error.code)
        index = len(self.submissions)
        self.submissions.append(Submission(move.action_id, move.params))
        self.decisions.append(
            Decision(index=index, seq=seq, action_id=move.action_id, accepted=result.ok, reason=reason)
        )


class FixedIds:
    """Gives every game the same id, since a mind sees it and results must not depend on which process played."""

    def new_game_id(self) -> str:
        return "evaluation"

    def new_seed(self) -> str:
        return ""


async def play(engine: PureEngine, trial: Trial, mind: Mind, options: Options) -> Run:
    campaign = engine.content.latest(trial.campaign_id)
    assert campaign is not None
    record = Run(mind=trial.mind, game=campaign.id, number=trial.number, seed=options.game_seed(trial.number))
    sessions, log = Sessions(engine, sealed=options.sealed), _MoveLog([], [])
    handle = await sessions.create_session(campaign.id, record.seed, audience="ai")
    try:
        await _take_turns(sessions, handle, mind, options.max_moves or tester_for(campaign).max_moves, record, log)
    except (Halt, RunError) as error:
        record.stopped, record.failed = str(error), isinstance(error, RunError)
    finally:
        if close := getattr(mind, "close", None):
            await close()
    name = f"{_file_name(campaign.id)}.{trial.mind}.{trial.number}"
    fixture = Fixture(name, Config(campaign.id, record.seed), campaign.version, VERSION, tuple(log.submissions))
    path = options.folder / f"{name}.fixture.json"
    path.write_text(to_text(fixture), encoding="utf-8", newline="\n")
    if record.verdict is None:  # An unfinished sealed session does not reveal its state, so replay it.
        outcome = run(engine, fixture).outcome
    else:
        outcome = outcome_of(engine, (await session_state(sessions, handle.session_id)).state, log.decisions)
    outcome_path(path).write_text(to_text(outcome), encoding="utf-8", newline="\n")
    record.fixture = str(path)
    return record


async def _take_turns(
    sessions: Sessions, handle: SessionHandle, mind: Mind, limit: int, record: Run, log: _MoveLog
) -> None:
    session_id, trace = handle.session_id, _CountingTrace(record)

    async def observed(turn: SessionHandle | MoveResult) -> Observation:
        return replace(await observe_session(sessions, session_id, handle.kind_id, turn), trace=trace)

    seen = await observed(handle)
    while seen.ending is None:
        if len(log.submissions) >= limit:
            raise Halt(f"It reached the limit of {limit:,} moves.")
        if not seen.moves:
            raise Halt("The game offers no move, yet it has not ended.")
        move = (await mind.decide(seen)).move
        if move is None or all(move.action_id != each.action_id for each in seen.moves):
            record.illegal_moves += 1
            raise RunError("The mind chose an action that is not on offer.")
        result = await sessions.submit_action(session_id, move.action_id, move.params)
        log.add(move, result)
        if result.error is None:
            record.moves += 1
            seen = await observed(result)
        else:
            record.illegal_moves += 1
            seen = replace(seen, refused=result.error.message)
    record.verdict, record.ending = seen.ending.verdict or "neutral", seen.ending.id


def _file_name(campaign_id: str) -> str:
    """A safe file name for any id. Different ids get different names, even where case is ignored."""
    plain = re.sub(r"[^a-z0-9_-]", "_", campaign_id)[:_LONGEST_NAME]
    return plain if plain == campaign_id else f"{plain}-{hashlib.sha256(campaign_id.encode()).hexdigest()[:8]}"
