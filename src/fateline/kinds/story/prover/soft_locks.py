"""Soft-locks: the states from which no ending can be reached, the places where they end up, and short ways there."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from oxidd.util import DDMemoryError

from fateline.kinds.story.prover.bitvectors import States
from fateline.kinds.story.prover.budget import Budget, LimitReached
from fateline.kinds.story.prover.graphs import components
from fateline.kinds.story.prover.guided_play import SeedFinder, seed_named
from fateline.kinds.story.prover.machine import MOVED, Place
from fateline.kinds.story.prover.playing import Player, Position
from fateline.kinds.story.prover.reachability import Flood, Sets, Step, leading_to, onward
from fateline.kinds.story.prover.results import Trap
from fateline.kinds.story.prover.state_space import Space

_SHORTENING_SECONDS = 10.0


class _Catch(NamedTuple):
    kind: Literal["dead-end", "loop"]
    states: dict[Place, States]
    """At its menus."""


def state_of(space: Space, player: Player, position: Position) -> States:
    """The state of a search that stands for a position of the real game."""
    state, moved = position.state, int(position.witness.last.number > 0)
    rest = None if state is None else space.part.machine.rests[state.node_id]
    if state is None or rest is None or rest not in space.part.scope:
        return space.false
    return space.state(rest, lambda name: moved if name == MOVED else player.value(state, name))


class Traps:
    """`sure` holds only states that play reaches, and `possible` holds all of them. Mostly they are one search."""

    def __init__(self, sure: Flood, possible: Flood, player: Player, budget: Budget) -> None:
        self._space = space = possible.space
        self._sure, self._reached = sure, possible.reached
        self._player, self._budget = player, budget
        self._safe = {place: self._reached[place] for place in space.part.places if place in space.part.machine.safe}
        self._doomed = self._without(self._reached, leading_to(space, self._safe, self._reached, space.blurred))

    def are_ruled_out(self) -> bool:
        if any(place.is_menu for place in self._doomed):
            return False
        space, reached = self._space, self._reached
        if not space.wide:
            return True

        def sharpened(place: Place, states: States) -> States:
            return space.blurred(place, states.imp_strict(reached[place])).imp_strict(reached[place])

        return not any(
            place.is_menu for place in self._without(reached, leading_to(space, self._safe, reached, sharpened))
        )

    def found(self) -> list[Trap]:
        catches = list(self._catches())
        routes = {}
        for index, catch in enumerate(catches):
            for place, states in catch.states.items():
                if index not in routes and (hit := states & self._sure.reached[place]).satisfiable():
                    routes[index] = self._sure.retrace(place, hit)[0]
        # The routes at hand are sound, so running out of time or room for shorter ones loses nothing.
        seconds = min(_SHORTENING_SECONDS, self._budget.seconds_left / 2)
        with suppress(LimitReached, DDMemoryError), self._space.limited(self._budget.share(seconds)):
            for index, steps in self._shortest({index: catches[index] for index in routes}):
                routes[index] = steps
        seeds = SeedFinder(self._player, self._budget)
        traps = filter(None, (self._played(catches[index], steps, seeds) for index, steps in routes.items()))
        return sorted(traps, key=lambda trap: (trap.witness.last.number, trap.nodes))

    def _without(self, sets: Sets, removed: Sets) -> dict[Place, States]:
        left = {place: removed[place].imp_strict(sets[place]) for place in self._space.part.places if place in sets}
        return {place: states for place, states in left.items() if states.satisfiable()}

    def _catches(self) -> Iterator[_Catch]:
        """Dead ends, then loops, until every doomed state leads to one of them."""
        space, reached = self._space, self._reached
        steady = {place: reached[place] for place in space.part.places if not place.risky}
        settling = leading_to(space, steady, reached, space.blurred, one_move=True)
        doomed = {place: states & settling[place] for place, states in self._doomed.items()}
        moving = {place: onward(space, place, settling, reached) for place in doomed if place.is_menu}
        stuck = {place: states.imp_strict(doomed[place]) for place, states in moving.items()}
        caught = {place: states for place, states in stuck.items() if states.satisfiable()}
        yield from (_Catch("dead-end", {place: states}) for place, states in caught.items())
        while doomed := self._without(doomed, leading_to(space, caught, reached, space.blurred)):
            caught = {}
            for group in self._sinks(doomed):
                caught |= {place: doomed[place] for place in group}
                if menus := {place: doomed[place] for place in sorted(group, key=lambda p: p.rank) if place.is_menu}:
                    yield _Catch("loop", menus)

    def _sinks(self, doomed: Sets) -> list[list[Place]]:
        """The groups of places that these states can go round but never leave."""
        space, ways = self._space, defaultdict[Place, list[Place]](list)
        for place, states in doomed.items():
            for arc in space.part.exits(place):
                space.tend()
                if arc.target in doomed and (space.after(arc, states) & doomed[arc.target]).satisfiable():
                    ways[place].append(arc.target)
        groups = components(doomed, lambda place: ways[place])
        return [group for group in groups if {each for place in group for each in ways[place]} <= set(group)]

    def _shortest(self, catches: dict[int, _Catch]) -> Iterator[tuple[int, list[Step]]]:
        space, goals = self._space, defaultdict[Place, list[int]](list)
        for index, catch in catches.items():
            for place in catch.states:
                goals[place].append(index)
        flood = Flood(space, space.clipped, "shortest")
        for place, fresh in flood.spread() if catches else ():
            for index in goals.get(place, ()):
                if index in catches and (hit := fresh & catches[index].states[place]).satisfiable():
                    yield index, flood.retrace(place, hit)[0]
                    del catches[index]
            if not catches:
                return

    def _played(self, catch: _Catch, steps: list[Step], seeds: SeedFinder) -> Trap | None:
        player = self._player
        route = list(player.follow(steps, None, seed_named(0)))
        if not self._is_in(route[-1], catch.states):
            return None
        choices = route[-1].witness.choices
        for seed in seeds.candidates(route[-1].witness) if route[-1].witness.seed is None else ():
            if self._is_in((fair := player.replay(choices, seed))[-1], catch.states):
                route = fair
                break
        return self._trap(catch, route)

    def _is_in(self, position: Position, sets: Sets) -> bool:
        if position.state is None:
            return False
        rest = self._space.part.machine.rests[position.state.node_id]
        return rest in sets and (state_of(self._space, self._player, position) & sets[rest]).satisfiable()

    def _trap(self, catch: _Catch, route: list[Position]) -> Trap:
        slots, state = self._space.part.machine.slots, route[-1].state
        assert state is not None
        doomed_after = next(number for number, each in enumerate(route) if self._is_in(each, self._doomed))
        read = sorted({name for place in catch.states for arc in place.exits for name in arc.guard.reads})
        numbers = {name: self._player.value(state, name) for name in read}
        values = {name: slots[name].values[each] if slots[name].values else each for name, each in numbers.items()}
        nodes = dict.fromkeys([state.node_id, *(place.node for place in catch.states)])
        return Trap(catch.kind, tuple(nodes), route[-1].witness, doomed_after, values)
