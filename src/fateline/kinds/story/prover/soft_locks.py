"""Finds soft-locks: the states from which no ending can be reached, where they get stuck, and short routes there."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from oxidd.util import DDMemoryError

from fateline.kinds.story.prover.bitvectors import States
from fateline.kinds.story.prover.budget import Budget, LimitReached
from fateline.kinds.story.prover.guided_play import SeedFinder, seed_named
from fateline.kinds.story.prover.machine import MOVED, Location
from fateline.kinds.story.prover.playing import Position, WitnessPlayer
from fateline.kinds.story.prover.reachability import ForwardSearch, RouteStep, Sets, backward_reachable, predecessors
from fateline.kinds.story.prover.results import Trap
from fateline.kinds.story.prover.state_space import StateSpace
from fateline.kinds.story.rules.traversal import components

_SHORTENING_SECONDS = 10.0


class _TrapRegion(NamedTuple):
    kind: Literal["dead-end", "loop"]
    states: dict[Location, States]
    """The stuck states at each of its choice nodes."""


def state_of(space: StateSpace, player: WitnessPlayer, position: Position) -> States:
    """The symbolic state that corresponds to a position of the real game."""
    state, moved = position.state, int(position.witness.last.number > 0)
    rest = None if state is None else space.sliced.machine.rests[state.node_id]
    if state is None or rest is None or rest not in space.sliced.scope:
        return space.false
    return space.state(rest, lambda name: moved if name == MOVED else player.value(state, name))


class TrapFinder:
    """`sure` has only reachable states, and `possible` has all of them. A doomed state can reach no ending."""

    def __init__(self, sure: ForwardSearch, possible: ForwardSearch, player: WitnessPlayer, budget: Budget) -> None:
        self._space = space = possible.space
        self._sure, self._reached = sure, possible.reached
        self._player, self._budget = player, budget
        self._safe = {loc: self._reached[loc] for loc in space.sliced.locations if loc in space.sliced.machine.safe}
        self._doomed = self._without(
            self._reached, backward_reachable(space, self._safe, self._reached, space.over_approximate)
        )

    def are_ruled_out(self) -> bool:
        if any(loc.is_menu for loc in self._doomed):
            return False
        space, reached = self._space, self._reached
        if not space.abstracted:
            return True

        def surely_inside(loc: Location, states: States) -> States:
            return space.over_approximate(loc, states.imp_strict(reached[loc])).imp_strict(reached[loc])

        return not any(
            loc.is_menu for loc in self._without(reached, backward_reachable(space, self._safe, reached, surely_inside))
        )

    def found(self) -> list[Trap]:
        regions = list(self._regions())
        routes = {}
        for index, region in enumerate(regions):
            for loc, states in region.states.items():
                if index not in routes and (hit := states & self._sure.reached[loc]).satisfiable():
                    routes[index] = self._sure.trace_back(loc, hit)[0]
        # The routes at hand are sound, so running out of time or room for shorter ones loses nothing.
        seconds = min(_SHORTENING_SECONDS, self._budget.seconds_left / 2)
        with suppress(LimitReached, DDMemoryError), self._space.limited(self._budget.share(seconds)):
            for index, steps in self._shortest({index: regions[index] for index in routes}):
                routes[index] = steps
        seeds = SeedFinder(self._player, self._budget)
        traps = filter(None, (self._confirm(regions[index], steps, seeds) for index, steps in routes.items()))
        return sorted(traps, key=lambda trap: (trap.witness.last.number, trap.nodes))

    def _without(self, sets: Sets, removed: Sets) -> dict[Location, States]:
        left = {loc: removed[loc].imp_strict(sets[loc]) for loc in self._space.sliced.locations if loc in sets}
        return {loc: states for loc, states in left.items() if states.satisfiable()}

    def _regions(self) -> Iterator[_TrapRegion]:
        """Dead ends, then loops, until every doomed state leads to one of them."""
        space, reached = self._space, self._reached
        steady = {loc: reached[loc] for loc in space.sliced.locations if not loc.may_overrun}
        settling = backward_reachable(space, steady, reached, space.over_approximate, one_move=True)
        doomed = {loc: states & settling[loc] for loc, states in self._doomed.items()}
        moving = {loc: predecessors(space, loc, settling, reached) for loc in doomed if loc.is_menu}
        stuck = {loc: states.imp_strict(doomed[loc]) for loc, states in moving.items()}
        caught = {loc: states for loc, states in stuck.items() if states.satisfiable()}
        yield from (_TrapRegion("dead-end", {loc: states}) for loc, states in caught.items())
        while doomed := self._without(doomed, backward_reachable(space, caught, reached, space.over_approximate)):
            caught = {}
            for group in self._sinks(doomed):
                caught |= {loc: doomed[loc] for loc in group}
                if menus := {loc: doomed[loc] for loc in sorted(group, key=lambda p: p.rank) if loc.is_menu}:
                    yield _TrapRegion("loop", menus)

    def _sinks(self, doomed: Sets) -> list[list[Location]]:
        """The groups of locations that these states can go round but never leave."""
        space, ways = self._space, defaultdict[Location, list[Location]](list)
        for loc, states in doomed.items():
            for arc in space.sliced.exits(loc):
                space.checkpoint()
                if arc.target in doomed and (space.image(arc, states) & doomed[arc.target]).satisfiable():
                    ways[loc].append(arc.target)
        groups = components(doomed, lambda loc: ways[loc])
        return [group for group in groups if {each for loc in group for each in ways[loc]} <= set(group)]

    def _shortest(self, regions: dict[int, _TrapRegion]) -> Iterator[tuple[int, list[RouteStep]]]:
        space, goals = self._space, defaultdict[Location, list[int]](list)
        for index, region in regions.items():
            for loc in region.states:
                goals[loc].append(index)
        search = ForwardSearch(space, space.under_approximate, "shortest")
        for loc, fresh in search.explore() if regions else ():
            for index in goals.get(loc, ()):
                if index in regions and (hit := fresh & regions[index].states[loc]).satisfiable():
                    yield index, search.trace_back(loc, hit)[0]
                    del regions[index]
            if not regions:
                return

    def _confirm(self, region: _TrapRegion, steps: list[RouteStep], seeds: SeedFinder) -> Trap | None:
        player = self._player
        route = list(player.follow(steps, None, seed_named(0)))
        if not self._is_in(route[-1], region.states):
            return None
        choices = route[-1].witness.choices
        for seed in seeds.candidates(route[-1].witness) if route[-1].witness.seed is None else ():
            if self._is_in((fair := player.replay(choices, seed))[-1], region.states):
                route = fair
                break
        return self._trap(region, route)

    def _is_in(self, position: Position, sets: Sets) -> bool:
        if position.state is None:
            return False
        rest = self._space.sliced.machine.rests[position.state.node_id]
        return rest in sets and (state_of(self._space, self._player, position) & sets[rest]).satisfiable()

    def _trap(self, region: _TrapRegion, route: list[Position]) -> Trap:
        slots, state = self._space.sliced.machine.slots, route[-1].state
        assert state is not None
        doomed_after = next(number for number, each in enumerate(route) if self._is_in(each, self._doomed))
        read = sorted({name for loc in region.states for arc in loc.exits for name in arc.guard.reads})
        numbers = {name: self._player.value(state, name) for name in read}
        values = {name: slots[name].values[each] if slots[name].values else each for name, each in numbers.items()}
        nodes = dict.fromkeys([state.node_id, *(loc.node for loc in region.states)])
        return Trap(region.kind, tuple(nodes), route[-1].witness, doomed_after, values)
