"""Play on the real rules. Every witness comes from here, so a fault in the search can never invent one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from fateline.content.compilation import compile_document
from fateline.core.campaign import Campaign
from fateline.core.conditions import Condition
from fateline.core.events import Events
from fateline.core.findings import Report
from fateline.core.kind import Context, Rejected
from fateline.core.results import to_wire
from fateline.core.rng import Rng
from fateline.kinds.story.prover.lowering import Translation
from fateline.kinds.story.prover.reachability import Step
from fateline.kinds.story.prover.results import Move, Roll, Subject, Witness
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.conditions import Test, compile_test
from fateline.kinds.story.rules.model import ChoiceNode, EndingNode, RandomNode
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.state import StoryState

Draws: TypeAlias = Mapping[int, Sequence[int]]
"""The draws to force during a move, by the number of nodes that it has entered so far."""

_REMEMBERED = 4
_MARK = "fateline_assertion_{}"


def stream_key(number: int) -> str:
    """The engine's name for the random stream of a move. The opening is move 0."""
    return f"action:{number - 1}" if number else "system:start:0"


class Position(NamedTuple):
    """Where a route has led. There is no state if the settle guard refused its last move."""

    witness: Witness
    state: StoryState | None


class _Trace(Events):
    """Listens to one move for the nodes that it enters."""

    def __init__(self) -> None:
        self.nodes: list[str] = []

    def emit(self, name: str, /, reason: str | None = None, **data: Any) -> None:
        if name == "node.entered":
            self.nodes.append(data["nodeId"])


class _Dice(Rng):
    """Notes each draw with the number of nodes entered before it, and forces those that are planned."""

    def __init__(self, seed: str, key: str, trace: _Trace, forced: Draws) -> None:
        super().__init__(seed, key)
        self.drawn: list[tuple[int, int, int, bool]] = []
        self.loaded = False
        self._trace = trace
        self._forced = {entered: iter(draws) for entered, draws in forced.items()}

    def below(self, bound: int) -> int:
        entered, fair = len(self._trace.nodes), super().below(bound)
        planned = next(self._forced[entered], None) if entered in self._forced else None
        value = fair if planned is None else min(planned, bound - 1)
        self.loaded |= value != fair
        self.drawn.append((entered, bound, value, planned is not None or not self._forced))
        return value


class _Table(Context):
    def __init__(self, seed: str, number: int, forced: Draws) -> None:
        self.trace = _Trace()
        self.dice: _Dice | None = None
        self._forced = forced
        super().__init__(seed, max(0, number - 1), self.trace, stream_key(number))

    def stream(self, key: str) -> Rng:
        self.dice = _Dice(self.seed, key, self.trace, self._forced)
        return self.dice


def loaded_table(seed: str, move: Move) -> Context:
    """The context in which a move falls out as it did in its witness."""
    forced: dict[int, list[int]] = defaultdict(list)
    for roll in move.rolls:
        forced[roll.entered].append(roll.low)
    return _Table(seed, move.number, forced)


class Player:
    """`found` has the best witness so far of each subject: one with a seed if possible, and then the shortest."""

    def __init__(self, campaign: Campaign, assertions: Sequence[Assertion], translation: Translation) -> None:
        self.rules = _marking(campaign, assertions)
        self.found: dict[Subject, Witness] = {}
        self.positions: dict[str, list[Position]] = defaultdict(list)
        """For each choice node, the first and the latest few positions there."""
        self.moves_played = 0
        self._slots = translation.machine.slots
        self._guard_at = translation.guard_at
        self._counted = {name.removeprefix("visited.") for name in self._slots if name.startswith("visited.")}
        self._tests: dict[str, list[tuple[Subject, Test]]] = defaultdict(list)
        self._marks: dict[str, Subject] = {}
        for number, assertion in enumerate(assertions, 1):
            subject = Subject("assertion", str(number))
            if _MARK.format(number) in self.rules.story.variables:
                self._marks[_MARK.format(number)] = subject
                continue
            test = compile_test(_sought(assertion), self.rules.story.variables)
            for probe in translation.machine.probes[subject]:
                self._tests[probe.place.node].append((subject, test))

    def start(self, seed: str, forced: Draws | None = None) -> Position:
        table = _Table(seed, 0, forced or {})
        step = self.rules.start(table, None)
        return self._noted(None, None, None if isinstance(step, Rejected) else step.state, table)

    def take(self, position: Position, choice: str, forced: Draws | None = None) -> Position | None:
        """None if the choice is not on offer."""
        if position.state is None:
            return None
        table = _Table(position.witness.seed or "", position.witness.last.number + 1, forced or {})
        step = self.rules.advance(position.state, choice, None, table)
        if not table.trace.nodes:
            return None
        return self._noted(position, choice, None if isinstance(step, Rejected) else step.state, table)

    def offered(self, state: StoryState) -> list[str]:
        options = self.rules.graph.nodes[state.node_id].options.items()
        return [
            name
            for name, option in options
            if (option.shown is None or option.shown(state)) and (option.allowed is None or option.allowed(state))
        ]

    def follow(self, steps: Sequence[Step], position: Position | None, seed: str) -> Iterator[Position]:
        """Play a route of the search, from a position or from the opening, for as long as the rules allow."""
        for choice, forced in _moves_of(steps):
            if choice is None:
                position = self.start(seed, forced)
            elif position is None or (position := self.take(position, choice, forced)) is None:
                return
            yield position

    def replay(self, choices: Sequence[str], seed: str) -> list[Position]:
        """Play choices with fair dice, for as long as they are on offer."""
        route = [self.start(seed)]
        for choice in choices:
            if (after := self.take(route[-1], choice)) is None:
                break
            route.append(after)
        return route

    def value(self, state: StoryState, field: str) -> int:
        """A slot of the machine, between moves."""
        scope, _, name = field.partition(".")
        if scope == "var":
            slot, value = self._slots[field], state.variables.get(name)
            return slot.initial if value is None else slot.values.index(value) if slot.values else value
        if scope == "visited":
            return state.visited.get(name, 0)
        return state.turn if scope == "turn" else int(name in state.unlocked)

    def _noted(self, before: Position | None, choice: str | None, state: StoryState | None, table: _Table) -> Position:
        self.moves_played += 1
        nodes, left = tuple(table.trace.nodes), before.state if before else None
        rolls = tuple(self._rolls(table.dice, (left.node_id if left else "", *nodes))) if table.dice else ()
        earlier = before.witness.last if before else None
        fair = not (table.dice and table.dice.loaded and not self._falls_alike(table, rolls, earlier))
        seed = (before.witness.seed if before else table.seed) if fair else None
        witness = Witness(seed, Move(earlier, earlier.number + 1 if earlier else 0, choice, nodes, rolls))
        position = Position(witness, state)
        subjects = [self._guard_at[nodes[-1]]] if state is None else self._subjects(left, choice, state, nodes)
        for subject in subjects:
            if (best := self.found.get(subject)) is None or _rank(witness) < _rank(best):
                self.found[subject] = witness
        if state is not None:
            # Counts that nothing tests would make each move of a long game cost as much as the whole game.
            for node in set(nodes) - self._counted:
                del state.visited[node]
            kept = self.positions[state.node_id]
            kept.append(position)
            del kept[_REMEMBERED // 2 : -_REMEMBERED // 2]
        return position

    def _falls_alike(self, table: _Table, rolls: Sequence[Roll], earlier: Move | None) -> bool:
        """Whether fair dice would have picked the same transitions as the forced ones."""
        rng = Rng(table.seed, stream_key(earlier.number + 1 if earlier else 0))
        return all(roll.low <= rng.below(roll.bound) <= roll.high for roll in rolls)

    def _rolls(self, dice: _Dice, path: Sequence[str]) -> Iterator[Roll]:
        previous = None
        for entered, bound, value, planned in dice.drawn:
            node, low, high = self.rules.story.nodes[path[entered]], value, value
            if isinstance(node, RandomNode) and entered != previous:
                edges = list(accumulate((each.weight for each in node.transitions), initial=0))
                low, high = max(edge for edge in edges if edge <= value), min(e for e in edges if e > value) - 1
            previous = entered
            yield Roll(node.id, entered, bound, low, high, planned)

    def _subjects(
        self, left: StoryState | None, choice: str | None, state: StoryState, nodes: Sequence[str]
    ) -> list[Subject]:
        subjects = [Subject("node", node) for node in nodes]
        if left is not None:
            subjects.append(Subject("choice", f"{left.node_id}/{choice}"))
            subjects += [Subject("achievement", name) for name in state.unlocked[len(left.unlocked) :]]
        if state.ending_id is not None:
            subjects.append(Subject("ending", state.ending_id))
        subjects += [subject for subject, test in self._tests.get(state.node_id, ()) if test(state)]
        return subjects + [subject for mark, subject in self._marks.items() if mark in state.variables]


def _rank(witness: Witness) -> tuple[bool, int]:
    return witness.seed is None, witness.last.number


def _moves_of(steps: Sequence[Step]) -> list[tuple[str | None, Draws]]:
    moves: list[tuple[str | None, dict[int, list[int]]]] = []
    entered = 0
    for arc, rolls in steps:
        if arc.choice is not None or arc.source.role == "origin":
            # The empty entry marks the move as planned, so that its other draws are known to be left to chance.
            moves.append((arc.choice, {-1: []}))
            entered = 0
        if arc.target.role in ("passing", "arrival"):
            moves[-1][1][entered] = [*(() if arc.pick is None else (arc.pick,)), *(rolls or ())]
            entered += 1
    return list(moves)


def _sought(assertion: Assertion) -> Condition:
    """The condition of an example, or of a counterexample."""
    condition = assertion.condition or Condition(all=())
    return Condition(not_=condition) if assertion.claim == "always" else condition


def _marking(campaign: Campaign, assertions: Sequence[Assertion]) -> StoryRules:
    """The campaign's rules. No state is seen in mid-move, so there an assertion is an effect that leaves a mark."""
    rules = campaign.rules
    assert isinstance(rules, StoryRules)
    passing = [
        (_MARK.format(number), each)
        for number, each in enumerate(assertions, 1)
        if each.node is not None and not isinstance(rules.story.nodes[each.node], ChoiceNode | EndingNode)
    ]
    if not passing:
        return rules
    document = to_wire(campaign.document) | {"formatVersion": 3}
    content = document["campaign"]["content"]
    for mark, assertion in passing:
        content["variables"][mark] = {"type": "bool", "initial": False, "internal": True}
        marked = Condition(any=(Condition(f"var.{mark}", "equals", True), _sought(assertion)))
        node = content["nodes"][assertion.node]
        for way in node.get("transitions") or node.get("cases") or [node]:
            way["effects"] = [{"op": "assign", "var": mark, "value": to_wire(marked)}, *way.get("effects", ())]
    report = Report()
    compiled = compile_document(document, report)
    report.raise_errors()
    assert compiled is not None
    assert isinstance(compiled.rules, StoryRules)
    return compiled.rules
