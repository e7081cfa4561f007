"""The search mind: it plays the game to its end on branches (rollouts), and follows the best one that it finds.

A game is deterministic, so moves that win on a branch win in the real game. The budget is counted in moves and never
in seconds, which keeps its play repeatable. Where it may not branch, it plays as it would in its first rollout.
"""

import asyncio
import random
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, cycle, islice
from typing import NamedTuple

from fateline.agents.minds.simple import require_moves
from fateline.agents.observation import Decision, Observation, Policy
from fateline.agents.support import AgentSupport, support_for
from fateline.core.results import Move

_RANKS = {"win": 3, "neutral": 2, None: 1, "loss": 0}
_ALWAYS_TRIED, _THEN_ONE_IN = 3, 16


class _Rollout(NamedTuple):
    score: tuple[int, float, int]
    """The verdict's rank, the progress, and the length. A longer rollout is better, since it leaves more to search."""
    steps: deque[tuple[int, Move]]
    """Each move, with the hash of the text that it answers."""


class SearchMind:
    def __init__(self, seed: str) -> None:
        self._rng = random.Random(seed)
        self._tries = Counter[tuple[str, str]]()
        self._best: _Rollout | None = None
        self._search_again_at = 0
        self._policy: Policy | None = None
        self._candidates: Iterator[Move] = iter(())

    async def decide(self, observation: Observation) -> Decision:
        require_moves(observation.moves)
        if observation.look_ahead is None:
            return Decision(self._without_search(observation))
        best = self._best
        if best and not (best.steps and best.steps[0][0] == hash(observation.text)):
            best = None  # The game took another way: someone else has moved, or its content has changed.
        if best is None or (best.score[0] < _RANKS["win"] and len(best.steps) <= self._search_again_at):
            best = await self._search(observation, best)
            self._search_again_at = len(best.steps) // 2
        self._best = best
        return Decision(best.steps.popleft()[1] if best.steps else self._without_search(observation))

    async def _search(self, start: Observation, best: _Rollout | None) -> _Rollout:
        support = support_for(start.kind_id)
        if best:
            best = best._replace(score=(*best.score[:2], len(best.steps)))
        rollouts = moves = 0
        for policy in islice(self._policies(support), support.search_budget.rollouts):
            rollout = await _roll_out(start, policy, support)
            rollouts, moves = rollouts + 1, moves + len(rollout.steps)
            best = rollout if best is None or rollout.score > best.score else best
            if best.score[0] == _RANKS["win"] or moves >= support.search_budget.moves:
                break
        assert best is not None
        verdict = next(name for name, rank in _RANKS.items() if rank == best.score[0]) or "no ending yet"
        start.trace.add("reasoning", f"Lines tried: {rollouts}. The best: {verdict}, {len(best.steps)} moves on.")
        return best

    def _without_search(self, observation: Observation) -> Move:
        if self._policy is None:
            observation.trace.add("reasoning", "This game allows no looking ahead, so I play by rules of thumb.")
            self._policy = next(self._policies(support_for(observation.kind_id)))
        if not observation.refused:
            self._candidates = _thinned(self._policy(observation))
        offered = {move.action_id for move in observation.moves}
        candidates = (move for move in self._candidates if move.action_id in offered)
        return next(candidates, None) or self._rng.choice(observation.moves)

    def _policies(self, support: AgentSupport) -> Iterator[Policy]:
        """A policy for each rollout, without end."""
        if not (factories := list(support.search_policies)):
            return cycle([self._least_tried])
        self._rng.shuffle(factories)
        return (factory(self._rng) for factory in cycle(factories))

    def _least_tried(self, observation: Observation) -> Iterator[Move]:
        def tries(move: Move) -> float:
            return (1 + self._tries[move.action_id, move.label]) * self._rng.expovariate(1)

        for move in sorted(observation.moves, key=tries):
            self._tries[move.action_id, move.label] += 1
            yield move


async def _roll_out(seen: Observation, policy: Policy, support: AgentSupport) -> _Rollout:
    budget = support.search_budget
    steps: deque[tuple[int, Move]] = deque()
    while seen.ending is None and len(steps) < budget.depth and (step := await _first_accepted(seen, policy)):
        if len(steps) % budget.moves_per_pause == 0:
            await asyncio.sleep(0)
        steps.append((hash(seen.text), step[0]))
        seen = step[1]
    verdict = (seen.ending.verdict or "neutral") if seen.ending else None
    return _Rollout((_RANKS[verdict], support.progress(seen.view), len(steps)), steps)


async def _first_accepted(seen: Observation, policy: Policy) -> tuple[Move, Observation] | None:
    offered = {move.action_id for move in seen.moves}
    for move in chain(policy(seen), seen.moves):
        if move.action_id in offered and seen.look_ahead and (after := await seen.look_ahead(move)):
            return move, after
    return None


def _thinned(moves: Iterable[Move]) -> Iterator[Move]:
    """Samples a long list of moves of one action, since a refusal in the real game costs a turn."""
    tried = Counter[str]()
    for move in moves:
        tried[move.action_id] += 1
        if tried[move.action_id] <= _ALWAYS_TRIED or tried[move.action_id] % _THEN_ONE_IN == 0:
            yield move
