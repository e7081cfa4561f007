"""Plays a playtest's games: in this process at first, and on every core if they take long enough."""

import random
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fateline.agents.observation import Policy
from fateline.agents.observing import LiveObservation
from fateline.agents.playtest.tally import Failure, Tally
from fateline.agents.playtest.tester import Item, Tester
from fateline.agents.support import tester_for
from fateline.agents.workers import play_in_workers, usable_cores
from fateline.content.registry import Registry, load_registry
from fateline.core.engine import PureEngine
from fateline.core.errors import FatelineError
from fateline.core.ids import CountingIds
from fateline.core.progress import Progress
from fateline.core.reasons import GameError
from fateline.core.scene import ActionResult
from fateline.core.state import GameState
from fateline.core.version import VERSION
from fateline.replay.fixtures import Config, Fixture, Submission

_SECONDS_BEFORE_WORKERS = 0.5
_BATCHES_PER_CORE = 32


class _Plan(NamedTuple):
    player: str
    seed: str
    max_moves: int


_Batch = tuple[_Plan, Iterable[int]]
"""The numbers of the games to play."""


class _GameFailed(FatelineError):
    """A game showed a fault. The arguments are a code and a message."""


def playtest(
    tester: Tester,
    games: int,
    seed: str = "playtest",
    max_moves: int | None = None,
    cores: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Tally]:
    """Each player's tally. Game `n` has the seed `<seed>-<n>`, whoever plays it."""
    cores = cores or usable_cores()
    plans = [_Plan(player, seed, max_moves or tester.max_moves) for player in tester.players]
    tallies = {plan.player: Tally() for plan in plans}
    engine, played = PureEngine(load_registry(tester.campaign.document), ids=CountingIds()), 0
    report = progress or (lambda done, total: None)
    workers_at = time.monotonic() + _SECONDS_BEFORE_WORKERS
    while played < games and (cores == 1 or time.monotonic() < workers_at):
        for plan in plans:
            _Game(engine, tester, plan, played).add_to(tallies[plan.player])
        played += 1
        report(played, games)
    if played < games:
        stride = min(games - played, cores * _BATCHES_PER_CORE)
        batches = [(plan, range(played + offset, games, stride)) for plan in plans for offset in range(stride)]

        def add(batch: _Batch, tally: Tally) -> None:
            tallies[batch[0].player].add(tally)
            report(sum(each.games for each in tallies.values()) // len(plans), games)

        play_in_workers([tester.campaign], _play_batch, batches, cores, add)
    return tallies


def _play_batch(registry: Registry, batch: _Batch) -> Tally:
    [campaign], (plan, numbers) = registry.campaigns(), batch
    engine, tester, tally = PureEngine(registry, ids=CountingIds()), tester_for(campaign), Tally()
    for number in numbers:
        _Game(engine, tester, plan, number).add_to(tally)
    return tally


class _Game:
    def __init__(self, engine: PureEngine, tester: Tester, plan: _Plan, number: int) -> None:
        self._engine, self._tester, self._plan = engine, tester, plan
        self._seed = f"{plan.seed}-{number}"
        self._state: GameState | None = None
        self._submissions: list[Submission] = []
        self._seen: set[Item] = set()
        self._measures: dict[int, Mapping[str, int]] = {}

    def add_to(self, tally: Tally) -> None:
        try:
            outcome = self._play(tally)
        except Exception as error:  # Any exception is a finding of the playtest.
            code, message = error.args if isinstance(error, _GameFailed) else ("crash", f"the engine raised {error!r}")
            campaign, outcome = self._tester.campaign, ("", "failed")
            name, config = f"{campaign.id}-{self._plan.player}-{self._seed}", Config(campaign.id, self._seed)
            tally.failed[message] += 1
            tally.add_failure(
                Failure(code, message, Fixture(name, config, campaign.version, VERSION, tuple(self._submissions)))
            )
        if self._state is not None:
            self._seen.update(self._tester.seen_in_game(self._state))
        tally.outcomes[outcome] += 1
        tally.lengths[len(self._state.log) if self._state else 0] += 1
        tally.seen.update(self._seen)
        for period, values in self._measures.items():
            tally.totals.update({(name, period): value for name, value in values.items()})
            tally.samples.update((name, period) for name in values)

    def _play(self, tally: Tally) -> tuple[str, str]:
        engine, tester = self._engine, self._tester
        policy = tester.players[self._plan.player](random.Random(self._seed))
        try:
            result = engine.create_game(tester.campaign.id, self._seed)
            state = self._record(result.state)
        except GameError as error:
            raise _GameFailed(error.code, str(error).removesuffix(".")) from None
        while state.status == "active":
            if len(state.log) >= self._plan.max_moves:
                return "", "unfinished"
            result = self._move(result, policy)
            state = self._record(result.state)
        verdict = engine.verdict(state) or "neutral"
        if verdict == "loss" and (cause := tester.cause_of_loss(state)) is not None:
            tally.causes[cause] += 1
        return engine.outcome(state).terminal_id or "", verdict

    def _record(self, state: GameState) -> GameState:
        self._state = state
        if (measured := self._tester.measure(state)) is not None:
            self._measures[measured[0]] = measured[1]
        return state

    def _move(self, last: ActionResult, policy: Policy) -> ActionResult:
        state = last.state
        for move in policy(LiveObservation(self._engine.campaign(state), last)):
            self._submissions.append(Submission(move.action_id, move.params))
            result = self._engine.submit_action(state, move.action_id, move.params)
            if result.error is None:
                self._seen.update(self._tester.seen_in_move(state, move, result))
                return result
            if result.error.code in self._tester.fault_codes:
                why = f". {result.error.message.removesuffix('.')}" if result.raw_messages[0].params else ""
                raise _GameFailed(result.error.code, f"{move.action_id} was offered and then refused{why}")
            self._submissions.pop()
        raise _GameFailed("stuck", f"no move is accepted{self._tester.location(state)}, yet the game has not ended")
