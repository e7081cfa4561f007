"""Guided play. It finds most witnesses, each with a seed, long before a search over sets of states would."""

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count

from fateline.core.rng import Rng
from fateline.kinds.story.prover.budget import Budget
from fateline.kinds.story.prover.domains import Domains
from fateline.kinds.story.prover.machine import Machine
from fateline.kinds.story.prover.playing import WitnessPlayer, stream_key
from fateline.kinds.story.prover.results import Subject, Witness
from fateline.kinds.story.prover.slicing import Slice
from fateline.kinds.story.rules.state import StoryState

_MIN_MOVES = 6_000
_MOVES_PER_LOCATION = 4
_FRUITLESS_ROUNDS = 3
_SEED_TRIES = 200_000
_REPLAYS = 100


def seed_named(number: int) -> str:
    return f"check-{number}"


def play_guided(machine: Machine, player: WitnessPlayer, subjects: Sequence[Subject], budget: Budget) -> None:
    """Play breadth first, going on only from states that are new: first by node, then by a field's value."""
    allowance = _MIN_MOVES + _MOVES_PER_LOCATION * len(machine.locations)
    has_chance = any(arc.pick is not None or arc.rolls for loc in machine.locations for arc in loc.exits)
    seeds = map(seed_named, count())
    wanted = set(subjects)
    for by_value in (False, True):
        last_move, fruitless = player.moves_played + allowance, 0
        while wanted and fruitless < _FRUITLESS_ROUNDS and player.moves_played < last_move:
            features = _value_features(machine, player, wanted) if by_value else lambda state: [state.node_id]
            before = len(wanted)
            _play_breadth_first(player, next(seeds), features, wanted, last_move, budget)
            fruitless = _FRUITLESS_ROUNDS if not has_chance else fruitless + 1 if len(wanted) == before else 0


def _value_features(
    machine: Machine, player: WitnessPlayer, wanted: set[Subject]
) -> Callable[[StoryState], Iterable[Hashable]]:
    sliced = Slice(machine, list(wanted))
    domains = Domains(sliced).current()
    fields = {rest.node: sliced.names(sliced.tracked[rest]) for rest in sliced.locations if rest.is_menu}

    def features(state: StoryState) -> Iterable[Hashable]:
        node = state.node_id
        if node not in fields:
            return ()
        return [node, *((node, name, domains[name].window.clamp(player.value(state, name))) for name in fields[node])]

    return features


def _play_breadth_first(
    player: WitnessPlayer,
    seed: str,
    features: Callable[[StoryState], Iterable[Hashable]],
    wanted: set[Subject],
    last_move: int,
    budget: Budget,
) -> None:
    seen: set[Hashable] = set()
    queue = deque([player.start(seed)])
    enough = len(player.found) + len(wanted - player.found.keys())
    while queue and player.moves_played < last_move:
        budget.check()
        position = queue.popleft()
        if position.state is None or seen.issuperset(own := features(position.state)):
            continue
        seen.update(own)
        choices = player.rules.graph.nodes[position.state.node_id].open_choices(position.state)
        queue += filter(None, (player.take(position, choice) for choice in choices))
        if len(player.found) >= enough and wanted <= player.found.keys():
            break
    wanted -= player.found.keys()


class SeedFinder:
    """Looks for seeds under which a route with forced draws happens unforced. Its effort is capped."""

    def __init__(self, player: WitnessPlayer, budget: Budget) -> None:
        self._player = player
        self._budget = budget
        self._tries_left = 5 * _SEED_TRIES
        self._last_move = player.moves_played + 10 * _MIN_MOVES

    def candidates(self, witness: Witness) -> Iterable[str]:
        """The seeds worth replaying: those that give the planned draws, then any, since many draws do not matter."""
        moves = [move for move in witness.moves if any(roll.planned for roll in move.rolls)]
        rolls = (roll for move in moves for roll in move.rolls if roll.planned)
        chance = math.prod((roll.high - roll.low + 1) / roll.bound for roll in rolls)
        hits = 0
        for number in range(_SEED_TRIES if chance * _SEED_TRIES > 1 else 0):
            self._tries_left -= 1
            if hits == _FRUITLESS_ROUNDS or self._tries_left < 0 or self._budget.seconds_left < 0:
                break
            seed = seed_named(number)
            streams = ((Rng(seed, stream_key(move.number)), move.rolls) for move in moves)
            if all(r.low <= rng.below(r.bound) <= r.high or not r.planned for rng, own in streams for r in own):
                hits += 1
                yield seed
        for number in range(_REPLAYS):
            if self._player.moves_played > self._last_move or self._budget.seconds_left < 0:
                return
            yield seed_named(number)

    def improve(self, subject: Subject) -> None:
        witness = self._player.found[subject]
        for seed in self.candidates(witness) if witness.seed is None else ():
            self._player.replay(witness.choices, seed)
            if self._player.found[subject].seed is not None:
                return
