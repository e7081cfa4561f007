"""From a story to the machine that the search runs on, with a probe for each thing that may come about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from fateline.core.canonical import Trail
from fateline.core.kind import CONTENT
from fateline.kinds.story.prover.formulas import Formulas, Scope
from fateline.kinds.story.prover.graphs import bits_of, closure, components
from fateline.kinds.story.prover.machine import MOVED, STEPS, Arc, Machine, Place, Probe, Slot, join
from fateline.kinds.story.prover.results import SOFT_LOCK, Subject
from fateline.kinds.story.prover.terms import ENDLESS, TRUE, all_of, any_of, get, negation, number, plus, reader, within
from fateline.kinds.story.rules.achievements import Achievements
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.model import BranchNode, ChoiceNode, EndingNode, Exit, Node, RandomNode, Story


class Translation:
    def __init__(self, story: Story, assertions: Sequence[Assertion]) -> None:
        self.trails: dict[Subject, Trail] = {}
        """Every subject, in authored order, with its place in the document."""
        self.guard_at: dict[str, Subject] = {}
        """For each node at which a move might be refused for its length, the name of that trip."""
        self._story = story
        self._formulas = Formulas(story)
        self._probes: dict[Subject, list[Probe]] = {}
        self._origin = Place("origin", story.start_node_id)
        self._entry = {name: _entry(node) for name, node in story.nodes.items()}
        self._rests: dict[str, Place] = {}
        self._places = [self._origin, *self._entry.values()]
        join(Arc(self._origin, self._entry[story.start_node_id]))
        for node in story.nodes.values():
            self._add_node(node)
        self._add_achievements()
        for position, assertion in enumerate(assertions):
            self._add_assertion(assertion, position)
        self._add_counts()
        self._add_guard()
        self._declare(SOFT_LOCK, (*CONTENT, "startNodeId"))
        self.machine = Machine(self._places, self._formulas.slots, self._probes)

    def _declare(self, subject: Subject, trail: Trail, *probes: Probe) -> None:
        self.trails.setdefault(subject, trail)
        self._probes.setdefault(subject, []).extend(probes)

    def _add_node(self, node: Node) -> None:
        entry, trail = self._entry[node.id], (*CONTENT, "nodes", node.id)
        self._declare(Subject("node", node.id), trail, Probe(entry))
        if isinstance(node, ChoiceNode | EndingNode):
            self._rests[node.id] = Place("rest", node.id, entry.ending)
            self._places.append(self._rests[node.id])
            join(Arc(entry, self._rests[node.id]))
        if isinstance(node, EndingNode):
            self._declare(Subject("ending", node.ending_id), trail, Probe(entry))
        elif isinstance(node, ChoiceNode):
            self._add_choices(node, trail)
        elif isinstance(node, BranchNode):
            passed = TRUE
            for index, case in enumerate(node.cases):
                test = self._formulas.test(case.when)
                arc = self._leave(entry, case)
                arc.guard, arc.trail = all_of([test, passed]), (*trail, "cases", index, "when")
                passed = all_of([passed, negation(test)])
        elif isinstance(node, RandomNode):
            starts = accumulate((each.weight for each in node.transitions), initial=0)
            for transition, start in zip(node.transitions, starts, strict=False):
                self._leave(entry, transition).pick = start
        else:
            self._leave(entry, node)

    def _add_choices(self, node: ChoiceNode, trail: Trail) -> None:
        for index, choice in enumerate(node.choices):
            taken, at = Place("taken", node.id), (*trail, "choices", index)
            self._places.append(taken)
            guard = all_of([self._formulas.test(choice.show_when), self._formulas.test(choice.requirements)])
            written = (*at, "showWhen" if choice.requirements is None else "requirements")
            join(Arc(self._rests[node.id], taken, guard, trail=written, choice=choice.id))
            self._leave(taken, choice)
            self._declare(Subject("choice", f"{node.id}/{choice.id}"), at, Probe(taken))

    def _leave(self, source: Place, way: Exit) -> Arc:
        writes, rolls = self._formulas.effects(way.effects)
        return join(Arc(source, self._entry[way.goto], writes=writes, rolls=rolls))

    def _add_achievements(self) -> None:
        """Each is tested only where it may have just come true, so it keeps no field alive anywhere else."""
        listed = self._story.achievements
        for index, each in enumerate(listed):
            self._declare(Subject("achievement", each.id), (*CONTENT, "achievements", index))
            self._formulas.slot(f"achieved.{each.id}")
        opening = closure([self._origin], lambda place: [] if place.role == "arrival" else _targets(place))
        self._formulas.slots[MOVED] = Slot(0, 1)
        untested = self._untested(opening)
        for name, rest in self._rests.items():
            arrival, [arc] = self._entry[name], rest.entries
            moved = within(get(MOVED), low=1) if arrival in opening else TRUE
            scope = Scope(reader(arc.writes), rest.ending)
            for each in (listed[index] for index in bits_of(untested[arrival])):
                field, earned = f"achieved.{each.id}", all_of([moved, self._formulas.test(each.condition, scope)])
                arc.writes[field] = any_of([within(get(field), 1, 1), earned])
                self._probes[Subject("achievement", each.id)].append(Probe(arrival, earned))
            for choice in rest.exits if arrival in opening else ():
                choice.writes[MOVED] = TRUE

    def _untested(self, opening: set[Place]) -> dict[Place, int]:
        """For each place, the achievements whose conditions may have changed since they were last tested."""
        listed = self._story.achievements
        reading = Achievements(listed, self._story.variables).reading
        readers = [reading([f"achieved.{each.id}"]) for each in listed]
        untested: dict[Place, int] = defaultdict(int)
        untested |= {place: (1 << len(listed)) - 1 for place in self._entry.values() if not place.entries}
        waiting = dict.fromkeys(reversed(self._places if listed else ()))
        while waiting:
            place, _ = waiting.popitem()
            carried = untested[place]
            if place.role == "arrival":
                carried = (1 << len(listed)) - 1 if place in opening else 0
                for index, others in enumerate(readers):
                    if others and untested[place] >> index & 1:
                        untested[place] |= others >> index << index
                        carried |= others & (1 << index) - 1
            for arc in place.exits:
                target = arc.target
                entered = ["turn", f"visited.{target.node}"] if target.role in ("passing", "arrival") else []
                ended = ["ending"] if target.ending is not None else []
                if (mask := untested[target] | carried | reading([*arc.writes, *entered, *ended])) != untested[target]:
                    untested[target] = mask
                    waiting[target] = None
        return untested

    def _add_assertion(self, assertion: Assertion, position: int) -> None:
        places: Iterable[Place] = (rest for rest in self._rests.values() if assertion.ending in (None, rest.ending))
        if assertion.node is not None:
            places = [self._rests.get(assertion.node, self._entry[assertion.node])]
        probes = []
        for place in places:
            test = self._formulas.test(assertion.condition, Scope(ending=place.ending))
            probes.append(Probe(place, negation(test) if assertion.claim == "always" else test))
        self._declare(Subject("assertion", str(position + 1)), ("assertions", position), *probes)

    def _add_counts(self) -> None:
        for name, place in self._entry.items():
            for field in ("turn", f"visited.{name}"):
                for arc in place.entries if field in self._formulas.slots else ():
                    arc.writes[field] = plus(get(field), 1)

    def _add_guard(self) -> None:
        limit = self._story.settle_limit
        self._formulas.slots[STEPS] = Slot(0, limit)
        risky = list(self._mark_risky(limit))
        room, full = within(get(STEPS), high=limit - 1), within(get(STEPS), low=limit)
        for place in risky:
            for arc in place.entries:
                counting = arc.source.risky and arc.source.role == "passing"
                arc.writes[STEPS] = plus(get(STEPS), 1) if counting else number(1)
            for arc in place.exits:
                if arc.target.risky or arc.target.role == "arrival":
                    arc.guard = all_of([arc.guard, room])
        members = set(risky)
        for first in risky:
            if first.node not in self.guard_at:
                group = sorted(closure([first], lambda place: _neighbours(place) & members), key=lambda each: each.node)
                subject = Subject("guard", first.node)
                self.guard_at |= {place.node: subject for place in group}
                self._declare(subject, (*CONTENT, "nodes", first.node), *(Probe(place, full) for place in group))

    def _mark_risky(self, limit: int) -> Iterator[Place]:
        """Mark each place on a move that could be too long, and yield those that are nodes, loops first."""
        passing = [place for place in self._entry.values() if place.role == "passing"]
        groups = components(passing, lambda place: [each for each in _targets(place) if each.role == "passing"])
        looped = {place for group in groups for place in group if len(group) > 1 or place in _targets(place)}
        order = [place for group in groups for place in group]
        before: dict[Place, int] = defaultdict(int)
        after: dict[Place, int] = defaultdict(int)
        for place in order:
            before[place] = (
                ENDLESS if place in looped else 1 + max((before[a.source] for a in place.entries), default=0)
            )
        for place in reversed(order):
            after[place] = ENDLESS if place in looped else 1 + max(after[each] for each in _targets(place))
        for place in sorted(order, key=lambda place: place not in looped):
            place.risky = before[place] + after[place] > limit
            if place.risky:
                yield place
                for arc in place.entries:
                    arc.source.risky |= arc.source.role == "taken" and after[place] >= limit


def _entry(node: Node) -> Place:
    if isinstance(node, EndingNode):
        return Place("arrival", node.id, node.ending_id)
    return Place("arrival" if isinstance(node, ChoiceNode) else "passing", node.id)


def _targets(place: Place) -> list[Place]:
    return [arc.target for arc in place.exits]


def _neighbours(place: Place) -> set[Place]:
    return {*_targets(place), *(arc.source for arc in place.entries)}
