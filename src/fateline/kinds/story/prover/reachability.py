"""Fixpoints over a space: everything that play can come to, and everything from which it can come to a goal."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from fateline.kinds.story.prover.bitvectors import States
from fateline.kinds.story.prover.machine import Arc, Place
from fateline.kinds.story.prover.state_space import Space

Sets: TypeAlias = Mapping[Place, States]
Adjust: TypeAlias = Callable[[Place, States], States]
Order: TypeAlias = Literal["quickest", "shortest", "one move"]


class Step(NamedTuple):
    """An arc to follow, and what its rolls have to draw. With `rolls` None, any will do."""

    arc: Arc
    rolls: tuple[int, ...] | None


class _Layer(NamedTuple):
    time: int
    so_far: States


class Flood:
    """A forward search that remembers when each state was found, so that it can retrace the way to any of them.

    `quickest` finishes each loop of the story before it goes on. `shortest` goes move by move, and so finds the
    shortest routes. `one move` stops wherever the move in hand is sure to settle.
    """

    def __init__(self, space: Space, adjust: Adjust, order: Order = "quickest") -> None:
        self.space = space
        self.reached: dict[Place, States] = defaultdict(lambda: space.false)
        self._adjust = adjust
        self._order = order
        self._layers: dict[Place, list[_Layer]] = defaultdict(list)
        self._start = space.part.machine.origin

    def spread(self, start: tuple[Place, States] | None = None) -> Iterator[tuple[Place, States]]:
        """Yields states as they are first found, starting from the origin by default."""
        space, places = self.space, self.space.part.machine.places
        self._start, states = start or (self._start, space.true)
        queue = [(0, 0, self._start.rank)]
        pending = {queue[0]: states}
        time = 0
        while queue:
            space.tend()
            key = heapq.heappop(queue)
            place = places[key[2]]
            fresh = self.reached[place].imp_strict(self._adjust(place, pending.pop(key)))
            if not fresh.satisfiable():
                continue
            time += 1
            self.reached[place] |= fresh
            self._layers[place].append(_Layer(time, self.reached[place]))
            yield place, fresh
            for arc in () if self._order == "one move" and not place.risky else space.part.exits(place):
                if (image := space.after(arc, fresh)).satisfiable():
                    later = self._next_key(key, arc)
                    if later not in pending:
                        heapq.heappush(queue, later)
                    pending[later] = pending.get(later, space.false) | image

    def _next_key(self, key: tuple[int, int, int], arc: Arc) -> tuple[int, int, int]:
        source, target = arc.source, arc.target
        if self._order == "shortest":
            return key[0] + (arc.choice is not None), 0, target.rank
        if source.component != target.component:
            return target.component, 0, target.rank
        return target.component, key[1] + (target.rank <= source.rank), target.rank

    def finish(self) -> "Flood":
        for _ in self.spread():
            pass
        return self

    def escaped(self) -> set[str]:
        """The slots that some reached state would take beyond what the space can store."""
        return {
            name
            for arc in self.space.part.arcs()
            if self.reached[arc.source].satisfiable()
            for name, states in self.space.transfer(arc).escapes
            if (states & self.reached[arc.source]).satisfiable()
        }

    def retrace(
        self, place: Place, states: States, known: Callable[[Place, States], bool] = lambda place, states: False
    ) -> tuple[list[Step], States]:
        """The steps to one of these reached states, and the states from which they work.

        They begin at the start of the search, or at the first place on the way back where `known` accepts the states.
        """
        steps: list[Step] = []
        while True:
            self.space.tend()
            if steps and steps[-1].rolls is None and known(place, states):
                return steps[::-1], states
            time, states = self._earliest(place, states)
            if time == 1:
                return steps[::-1], states
            ways = ((arc, self._earliest(arc.source, self.space.before(arc, states))) for arc in place.entries)
            arc, _ = min(ways, key=lambda way: way[1].time or time + 1)
            step, states = self._step(arc, states)
            steps.append(step)
            place = arc.source

    def _earliest(self, place: Place, states: States) -> _Layer:
        """When the first of these states was found, and a handful found then. The time is 0 if none ever was."""
        layers = self._layers[place]
        index = bisect_left(layers, True, key=lambda layer: (layer.so_far & states).satisfiable())
        if index == len(layers):
            return _Layer(0, self.space.false)
        return _Layer(layers[index].time, (layers[index].so_far & states).pick_cube_dd())

    def _step(self, arc: Arc, states: States) -> tuple[Step, States]:
        space = self.space
        rolls = space.part.rolls(arc)
        if not rolls:
            return Step(arc, None), space.before(arc, states)
        _, choice = self._earliest(arc.source, space.before(arc, states, with_rolls=True))
        draws = []
        for name, is_drawn in rolls:
            drawing = choice & space.test(is_drawn, arc.source)
            if drawing.satisfiable():
                draws.append(space.drawn(name, drawing))
                choice = drawing & space.point(name, draws[-1])
        return Step(arc, tuple(draws)), choice.exists(space.transfer(arc).drawn)


def leading_to(space: Space, goals: Sets, reached: Sets, adjust: Adjust, one_move: bool = False) -> dict[Place, States]:
    """The reached states from which play can come to a goal. `reached` has to be closed under every arc."""
    places = space.part.machine.places
    found: dict[Place, States] = defaultdict(lambda: space.false, goals)
    waiting = {arc.source for place in goals for arc in place.entries}
    queue = sorted((-place.component, 0, -place.rank) for place in waiting)
    while queue:
        space.tend()
        _, lap, rank = heapq.heappop(queue)
        place = places[-rank]
        waiting.remove(place)
        if found[place] == reached[place] or (one_move and not place.risky):
            continue
        states = adjust(place, found[place] | (reached[place] & onward(space, place, found, reached)))
        if states != found[place]:
            found[place] = states
            for source in {arc.source for arc in place.entries} - waiting:
                waiting.add(source)
                again = lap + (source.rank >= place.rank) if source.component == place.component else 0
                heapq.heappush(queue, (-source.component, again, -source.rank))
    return found


def onward(space: Space, place: Place, goals: Sets, reached: Sets) -> States:
    """Among the reached states of a place, those with an arc into a goal. It may hold any others as well."""
    states = space.false
    for arc in space.part.exits(place):
        goal = goals[arc.target]
        if goal.satisfiable():
            states |= space.transfer(arc).guard if goal == reached[arc.target] else space.before(arc, goal)
    return states
