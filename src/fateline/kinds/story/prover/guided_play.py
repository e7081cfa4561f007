"""Guided play. It finds most witnesses, each with a seed, long before a search over sets of states would."""

import math
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count

from fateline.core.rng import Rng
from fateline.kinds.story.prover.budget import Budget
from fateline.kinds.story.prover.domains import Domains
from fateline.kinds.story.prover.machine import Machine
from fateline.kinds.story.prover.playing import Position, WitnessPlayer, stream_key
from fateline.kinds.story.prover.results import Subject, Witness
from fateline.kinds.story.prover.slicing import Slice

_MIN_MOVES = 6_000
_MOVES_PER_LOCATION = 4
_FRUITLESS_ROUNDS = 3
_SEED_TRIES = 200_000
_REPLAYS = 100
_RANDOM_MOVES = 10_000
_LONGEST_GAME = 1_000
_MOVES_FOR_FAULTS, _SHORT_GAME, _HABIT = 2_000, 200, 16


def seed_named(number: int) -> str:
    return f"check-{number}"


def play_guided(machine: Machine, player: WitnessPlayer, subjects: Sequence[Subject], budget: Budget) -> None:
    """Play breadth first, going on only from states that are new: first by node, then by a field's value."""
    allowance = _MIN_MOVES + _MOVES_PER_LOCATION * len(machine.locations)
    seeds = map(seed_named, count())
    wanted = set(subjects)
    for by_value in (False, True):
        last_move, fruitless = player.moves_played + allowance, 0
        while wanted and fruitless < _FRUITLESS_ROUNDS and player.moves_played < last_move:
            features = _value_features(machine, player, wanted) if by_value else player.landmarks
            before = len(wanted)
            _play_breadth_first(player, next(seeds), features, wanted, last_move, budget)
            fruitless = _FRUITLESS_ROUNDS if not player.has_chance else fruitless + 1 if len(wanted) == before else 0


def play_at_random(player: WitnessPlayer, subjects: Sequence[Subject], budget: Budget) -> None:
    """Play long games, preferring the moves tried least, for as long as that finds anything."""
    tried: Counter[Hashable] = Counter()
    last_move, left = player.moves_played + _RANDOM_MOVES, len(subjects)
    for seed in map(seed_named, count()):
        position, dice = player.start(seed), Rng(seed, "choices")
        while (
            position.state is not None
            and (moves := player.moves(position))
            and position.witness.last.number < _LONGEST_GAME
        ):
            budget.check()
            move = min((moves[dice.below(len(moves))] for _ in range(2)), key=lambda each: tried[position.rest, each])
            tried[position.rest, move] += 1
            position = player.take(position, *move) or position
        if (now := sum(each not in player.found for each in subjects)) < left:
            last_move, left = player.moves_played + _RANDOM_MOVES, now
        if not left or player.moves_played > last_move:
            return


def play_for_faults(player: WitnessPlayer, budget: Budget) -> None:
    """Play games of which every other one keeps to the same move, and so drives whatever that changes to an extreme."""
    last_move = player.moves_played + _MOVES_FOR_FAULTS
    for game in count():
        position, dice, move = player.start(seed_named(game)), Rng(seed_named(game), "choices"), None
        while position.state is not None and position.witness.last.number < _SHORT_GAME:
            budget.check()
            if not (moves := player.moves(position)):
                break
            if move not in moves or game % 2 or not dice.below(_HABIT):
                move = moves[dice.below(len(moves))]
            assert move is not None
            position = player.take(position, *move) or position
        if player.moves_played > last_move:
            return


def _value_features(
    machine: Machine, player: WitnessPlayer, wanted: set[Subject]
) -> Callable[[Position], Iterable[Hashable]]:
    sliced = Slice(machine, list(wanted))
    domains = Domains(sliced).current()
    own = machine.mask(name for name, slot in machine.slots.items() if not slot.is_copy)
    fields = {rest: sliced.names(sliced.tracked[rest] & own) for rest in sliced.locations if rest.is_menu}

    def features(position: Position) -> Iterable[Hashable]:
        if (rest := position.rest) is None or rest not in fields:
            return ()
        return [
            rest,
            *((rest, name, domains[name].window.clamp(player.value(position, name) or 0)) for name in fields[rest]),
        ]

    return features


def _play_breadth_first(
    player: WitnessPlayer,
    seed: str,
    features: Callable[[Position], Iterable[Hashable]],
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
        if position.state is None or seen.issuperset(own := features(position)):
            continue
        seen.update(own)
        queue += filter(None, (player.take(position, *move) for move in player.moves(position)))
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
            self._player.replay(witness, seed)
            if self._player.found[subject].seed is not None:
                return
