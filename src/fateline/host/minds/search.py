"""The search mind: it plays the game out on branches, again and again, and follows the best line that it has found.

A game is deterministic, so a line that wins on a branch wins in fact. Its budget is counted in moves and never in
seconds, which keeps its play repeatable. Where it may not branch, it plays as it would on its first branch.
"""

import asyncio
import random
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, cycle, islice
from typing import Any, NamedTuple, TypeAlias, cast

from fateline.agents.playtest.tester import Strategy
from fateline.core.engine import PureEngine
from fateline.core.results import Move
from fateline.extensions import Decision, Observation
from fateline.host.minds.observing import SeenScene
from fateline.host.minds.simple import require_moves
from fateline.kinds.simulation.agents.players import PLAYERS
from fateline.kinds.simulation.rules.view import SimulationView
from fateline.kinds.world.agents.players import Manager
from fateline.kinds.world.rules.view import WorldView

Guide: TypeAlias = Callable[[Observation], Iterable[Move]]
"""The moves to try, likeliest first."""

_RANKS = {"win": 3, "neutral": 2, None: 1, "loss": 0}
_MOVES_BETWEEN_PAUSES = 8
_TRIED_IN_TURN, _TRIED_ONE_IN = 3, 16


class _Effort(NamedTuple):
    """Of one search: the most lines, the most moves in a line, and the moves after which no line is begun."""

    lines: int
    depth: int
    moves: int


_EXPLORING = _Effort(lines=600, depth=300, moves=12_000)
_LIVING = _Effort(lines=8, depth=3_000, moves=5_000)
_MANAGING = _Effort(lines=3, depth=2_000, moves=1_500)


class _Line(NamedTuple):
    worth: tuple[int, float, int]
    steps: deque[tuple[int, Move]]
    """Each move, with the hash of the text that it answers."""


class SearchMind:
    def __init__(self, seed: str) -> None:
        self._chance = random.Random(seed)
        self._tries = Counter[tuple[str, str]]()
        self._line: _Line | None = None
        self._think_again_at = 0
        self._guide: Guide | None = None
        self._choices: Iterator[Move] = iter(())

    async def decide(self, observation: Observation) -> Decision:
        require_moves(observation.moves)
        if observation.look_ahead is None:
            return Decision(self._unaided(observation))
        line = self._line
        if line and not (line.steps and line.steps[0][0] == hash(observation.text)):
            line = None  # The game took another way: someone else has moved, or its content has changed.
        if line is None or (line.worth[0] < _RANKS["win"] and len(line.steps) <= self._think_again_at):
            line = await self._search(observation, line)
            self._think_again_at = len(line.steps) // 2
        self._line = line
        return Decision(line.steps.popleft()[1] if line.steps else self._unaided(observation))

    async def _search(self, start: Observation, best: _Line | None) -> _Line:
        effort, guides = self._guides(start)
        if best:
            best = best._replace(worth=(*best.worth[:2], len(best.steps)))
        lines = moves = 0
        for guide in islice(guides, effort.lines):
            line = await _played_out(start, guide, effort.depth)
            lines, moves = lines + 1, moves + len(line.steps)
            best = line if best is None or line.worth > best.worth else best
            if best.worth[0] == _RANKS["win"] or moves >= effort.moves:
                break
        assert best is not None
        verdict = next(name for name, rank in _RANKS.items() if rank == best.worth[0]) or "no ending yet"
        start.trace.add("reasoning", f"Lines tried: {lines}. The best: {verdict}, {len(best.steps)} moves on.")
        return best

    def _unaided(self, observation: Observation) -> Move:
        if self._guide is None:
            observation.trace.add("reasoning", "This game allows no looking ahead, so I play by rules of thumb.")
            self._guide = next(self._guides(observation)[1])
        if not observation.refused:
            self._choices = _impatient(self._guide(observation))
        offered = {move.action_id for move in observation.moves}
        choices = (move for move in self._choices if move.action_id in offered)
        return next(choices, None) or self._chance.choice(observation.moves)

    def _guides(self, observation: Observation) -> tuple[_Effort, Iterator[Guide]]:
        """Chance never wins a simulation or a world, so their lines are played by the playtest's players."""
        view = _view_in(observation)
        if isinstance(view, SimulationView):
            players = [player for name, player in PLAYERS.items() if name != "careless"]
            self._chance.shuffle(players)
            return _LIVING, map(self._guided_by, cycle(players))
        if isinstance(view, WorldView):
            return _MANAGING, map(self._guided_by, cycle([Manager]))
        return _EXPLORING, cycle([self._least_tried])

    def _guided_by(self, strategy: Strategy) -> Guide:
        policy = strategy(cast(PureEngine, _Viewer()), self._chance)
        return lambda observation: policy(observation.data)

    def _least_tried(self, observation: Observation) -> Iterator[Move]:
        def tries(move: Move) -> float:
            return (1 + self._tries[move.action_id, move.label]) * self._chance.expovariate(1)

        for move in sorted(observation.moves, key=tries):
            self._tries[move.action_id, move.label] += 1
            yield move


class _Viewer:
    """All that the playtest's players ask of an engine is the view, which a seen scene has."""

    def view(self, scene: SeenScene[Any]) -> Any:
        return scene.view


async def _played_out(seen: Observation, guide: Guide, depth: int) -> _Line:
    steps: deque[tuple[int, Move]] = deque()
    while seen.ending is None and len(steps) < depth and (step := await _first_accepted(seen, guide)):
        steps.append((hash(seen.text), step[0]))
        seen = step[1]
        if len(steps) % _MOVES_BETWEEN_PAUSES == 1 or _view_is_large(seen):
            await asyncio.sleep(0)
    verdict = (seen.ending.verdict or "neutral") if seen.ending else None
    # Of two lines that end alike the longer is the better, since it leaves more to search.
    return _Line((_RANKS[verdict], _progress(seen), len(steps)), steps)


async def _first_accepted(seen: Observation, guide: Guide) -> tuple[Move, Observation] | None:
    offered = {move.action_id for move in seen.moves}
    for move in chain(guide(seen), seen.moves):
        if move.action_id in offered and seen.look_ahead and (after := await seen.look_ahead(move)):
            return move, after
    return None


def _impatient(moves: Iterable[Move]) -> Iterator[Move]:
    """A refusal on a branch is free, but a real one costs a turn, so a long list of one action is only sampled."""
    tried = Counter[str]()
    for move in moves:
        tried[move.action_id] += 1
        if tried[move.action_id] <= _TRIED_IN_TURN or tried[move.action_id] % _TRIED_ONE_IN == 0:
            yield move


def _view_in(observation: Observation) -> object:
    return observation.data.view.kind_view if isinstance(observation.data, SeenScene) else None


def _view_is_large(observation: Observation) -> bool:
    return isinstance(_view_in(observation), SimulationView | WorldView)


def _progress(observation: Observation) -> float:
    view = _view_in(observation)
    if isinstance(view, SimulationView):
        return sum(goal.status == "completed" for goal in view.goals)
    if isinstance(view, WorldView):
        return sum(1 if e.state == "met" else min(1, e.value / e.target) if e.target else 0 for e in view.objectives)
    return 0
