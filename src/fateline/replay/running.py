"""Plays a fixture on the available content."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from fateline.core.campaign import Content, authored_version
from fateline.core.engine import PureEngine, readopt, replaying
from fateline.core.epochs import moved
from fateline.core.errors import FatelineError
from fateline.core.reasons import GameError
from fateline.core.results import to_wire
from fateline.core.scene import ActionResult
from fateline.core.state import GameState
from fateline.replay.fixtures import Decision, Fixture, ReplayOutcome, Submission


class Unrunnable(FatelineError):
    """The content that a fixture needs is missing, so it can't be compared."""

    def __init__(self, reason: Literal["campaign_withdrawn", "campaign_version_missing"], message: str) -> None:
        super().__init__(message)
        self.reason = reason


class ReplayStep(NamedTuple):
    """The game after one submission. The opening has no `decision`, and an adoption has no `result`."""

    state: GameState
    decision: Decision | None
    result: ActionResult | None


class ReplayResult(NamedTuple):
    state: GameState
    outcome: ReplayOutcome


def run(engine: PureEngine, fixture: Fixture) -> ReplayResult:
    """Play a fixture to its end. Raises `Unrunnable`."""
    decisions = []
    for step in steps(engine, fixture):
        if step.decision is not None:
            decisions.append(step.decision)
    return ReplayResult(step.state, outcome_of(engine, step.state, decisions))


def outcome_of(engine: PureEngine, state: GameState, decisions: Sequence[Decision]) -> ReplayOutcome:
    return ReplayOutcome(
        final_status=state.status,
        accepted_actions=sum(decision.accepted for decision in decisions if decision.adopt is None),
        decisions=tuple(decisions),
        achievements=tuple(sorted(engine.campaign(state).rules.unlocked(state.kind_state))),
        terminal=to_wire(engine.outcome(state)),
    )


def steps(engine: PureEngine, fixture: Fixture) -> Iterator[ReplayStep]:
    """The opening, then each submission in turn. Raises `Unrunnable` before any play."""
    config = fixture.config
    named = [fixture.campaign_version, *(each.adopt for each in fixture.submissions if each.adopt is not None)]
    available = {version: _available_version(engine.content, config.campaign_id, version) for version in named}
    version = fixture.campaign_version
    result = engine.create_game(
        config.campaign_id, config.seed, version=available[version], profile_data=config.profile_data
    )
    state, again = result.state, replaying(engine)
    yield ReplayStep(state, None, result)
    for index, submission in enumerate(fixture.submissions):
        seq = state.log.length
        if submission.action_id is not None:
            result = again.submit_action(state, submission.action_id, submission.params)
            state, reason = result.state, result.error.code if result.error else None
        elif submission.adopt is not None and submission.adopt != version:
            state, reason = _adopted(engine, state, available[submission.adopt], submission, version)
            version = version if reason else submission.adopt
        else:
            reason = None
        decision = Decision(
            index=index,
            seq=seq if state.log.length > seq else None,
            action_id=submission.action_id,
            adopt=submission.adopt,
            accepted=reason is None,
            reason=reason,
        )
        yield ReplayStep(state, decision, result if submission.adopt is None else None)


def _available_version(content: Content, campaign_id: str, version: str) -> str:
    """The exact epoch, or else one that shares the part of its version before `+`."""
    if (exact := content.epoch(campaign_id, version)) is not None:
        return exact.version
    latest = content.latest(campaign_id)
    if latest is None:
        raise Unrunnable("campaign_withdrawn", f"the content has no game {campaign_id}")
    wanted = authored_version(version)
    nearest = latest if authored_version(latest.version) == wanted else content.epoch(campaign_id, wanted)
    if nearest is None:
        message = f"it needs version {version} of {campaign_id}, and the content has {latest.version}"
        raise Unrunnable("campaign_version_missing", message)
    return nearest.version


def _adopted(
    engine: PureEngine, state: GameState, version: str, recorded: Submission, recorded_from: str
) -> tuple[GameState, str | None]:
    """The game after an adoption, and the reason if it stayed pinned. Between other epochs, it is judged afresh."""
    if version != state.campaign_version:
        try:
            if (recorded_from, recorded.adopt) == (state.campaign_version, version):
                return readopt(engine, state, version, recorded.derived), None
            return engine.adopt(state, version), None
        except GameError as error:
            return state, error.code
    if state.status != "active":
        return state, "session_ended"
    return moved(state, version), None  # Both versions resolve to one epoch.
