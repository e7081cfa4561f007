"""Plays routes through a story graph on the real rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, TypeAlias

from fateline.core.campaign import Campaign
from fateline.core.canonical import Trail
from fateline.core.conditions import Condition
from fateline.core.events import Events
from fateline.core.kind import Context, Rejected
from fateline.core.rng import Rng
from fateline.kinds.story.prover.budget import Meter
from fateline.kinds.story.prover.graph.lowering import GraphLowering
from fateline.kinds.story.prover.graph.spots import Spot
from fateline.kinds.story.prover.graph.watching import Watch
from fateline.kinds.story.prover.machine import MOVED
from fateline.kinds.story.prover.playing import Dice, Position, WitnessPlayer, stream_key
from fateline.kinds.story.prover.reachability import RouteStep
from fateline.kinds.story.prover.results import Draw, Refusal, Subject, Witness, WitnessMove
from fateline.kinds.story.rules.assertions import Assertion
from fateline.kinds.story.rules.model import RandomNode
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.state import StoryState

ForcedDraws: TypeAlias = Mapping[int, Sequence[int]]
"""The draws to force during a move, by the number of nodes that it has entered so far."""


class _NodeListener(Events):
    """Listens to one move for the nodes that it enters."""

    def __init__(self) -> None:
        self.nodes: list[str] = []

    def emit(self, name: str, /, reason: str | None = None, **data: Any) -> None:
        if name == "node.entered":
            self.nodes.append(data["nodeId"])


class _RecordingRng(Rng):
    """Records each draw with the number of nodes entered before it, and forces the planned ones."""

    def __init__(self, seed: str, key: str, listener: _NodeListener, forced: ForcedDraws, dice: Dice | None) -> None:
        super().__init__(seed, key)
        self.drawn: list[tuple[int, int, int, bool]] = []
        self.was_forced = False
        self._listener, self._dice = listener, dice
        self._forced = {entered: iter(draws) for entered, draws in forced.items()}

    def below(self, bound: int) -> int:
        entered, fair = len(self._listener.nodes), super().below(bound)
        planned = next(self._forced[entered], None) if entered in self._forced else None
        if self._dice is not None:
            planned = self._dice(tuple(self._listener.nodes[-1:]), bound)
        value = fair if planned is None else min(planned, bound - 1)
        self.was_forced |= value != fair
        self.drawn.append((entered, bound, value, planned is not None or not self._forced))
        return value


class _RecordingContext(Context):
    def __init__(self, seed: str, number: int, forced: ForcedDraws, dice: Dice | None) -> None:
        self.listener = _NodeListener()
        self.recorder: _RecordingRng | None = None
        self._forced, self._dice = forced, dice
        super().__init__(seed, max(0, number - 1), self.listener, stream_key(number))

    def stream(self, key: str) -> Rng:
        self.recorder = _RecordingRng(self.seed, key, self.listener, self._forced, self._dice)
        return self.recorder


class GraphPlayer(WitnessPlayer):
    def __init__(
        self, campaign: Campaign, assertions: Sequence[Assertion], lowering: GraphLowering, meter: Meter
    ) -> None:
        super().__init__(meter)
        self.use(lowering.rests)
        arcs = (arc for loc in lowering.machine.locations for arc in loc.exits)
        self.has_chance = any(arc.pick is not None or arc.rolls for arc in arcs)
        self.observer: Callable[[StoryState], None] = lambda state: None
        """It is given the state after each move."""
        self._lowering = lowering
        self._slots = lowering.machine.slots
        self._counted = {name.removeprefix("visited.") for name in self._slots if name.startswith("visited.")}
        at_node = {name: list(spots) for name, spots in lowering.spots.at_node.items()}
        for number, assertion in enumerate(assertions, 1):
            spot = Spot(Subject("assertion", str(number)), _target_condition(assertion))
            for probe in lowering.machine.probes[spot.subject]:
                at_node.setdefault(probe.location.node, []).append(spot)
        assert isinstance(campaign.rules, StoryRules)
        self._watch = Watch(campaign.rules, campaign.texts.table, lowering.spots, at_node)
        self.rules = self._watch.rules

    def start(self, seed: str, dice: Dice | None = None, forced: ForcedDraws | None = None) -> Position:
        context = _RecordingContext(seed, 0, forced or {}, dice)
        step = self.rules.start(context, None)
        return self._record(None, None, None if isinstance(step, Rejected) else step.state, context)

    def take(
        self,
        position: Position,
        choice: str,
        text: str | None = None,
        dice: Dice | None = None,
        forced: ForcedDraws | None = None,
    ) -> Position | None:
        if position.state is None:
            return None
        context = _RecordingContext(position.witness.seed or "", position.witness.last.number + 1, forced or {}, dice)
        step = self.rules.advance(position.state, choice, None, context)
        if not context.listener.nodes:
            return None
        return self._record(position, choice, None if isinstance(step, Rejected) else step.state, context)

    def follow(self, steps: Sequence[RouteStep], position: Position | None, seed: str) -> Iterator[Position]:
        for choice, forced in _moves_of(steps):
            if choice is None:
                position = self.start(seed, None, forced)
            elif position is None or (position := self.take(position, choice, None, None, forced)) is None:
                return
            yield position

    def moves(self, position: Position) -> list[tuple[str, None]]:
        return [(each, None) for each in self.rules.graph.nodes[position.state.node_id].open_choices(position.state)]

    def landmarks(self, position: Position) -> list[str]:
        return [position.state.node_id]

    def variables(self, position: Position) -> Mapping[str, Any]:
        variables: Mapping[str, Any] = position.state.variables
        return variables

    def choice(self, position: Position, name: str) -> Subject:
        return Subject("choice", f"{position.state.node_id}/{name}")

    def scene(self, position: Position) -> tuple[str, Trail]:
        return position.state.node_id, self.rests[position.state.node_id].trail

    def value(self, position: Position, slot: str) -> int:
        state: StoryState = position.state
        scope, _, name = slot.partition(".")
        if slot == MOVED:
            return int(position.witness.last.number > 0)
        if scope == "var":
            own, value = self._slots[slot], state.variables.get(name)
            return own.initial if value is None else own.values.index(value) if own.values else value
        if scope == "visited":
            return state.visited.get(name, 0)
        return state.turn if scope == "turn" else int(name in state.unlocked)

    def _record(
        self, before: Position | None, choice: str | None, state: StoryState | None, context: _RecordingContext
    ) -> Position:
        nodes, previous = tuple(context.listener.nodes), before.state if before else None
        earlier, recorder = before.witness.last if before else None, context.recorder
        number = earlier.number + 1 if earlier else 0
        rolls = tuple(self._rolls(recorder, (previous.node_id if previous else "", *nodes))) if recorder else ()
        fair = not (recorder and recorder.was_forced) or _seed_gives(context.seed, number, rolls)
        seed = (before.witness.seed if before else context.seed) if fair else None
        move = WitnessMove(earlier, number, choice, nodes, rolls)
        steps = 3 + len(nodes) / 2 + len(self.rules.story.variables) / 200
        if state is None:
            subject, limit = self._lowering.guard_at[nodes[-1]], self.rules.story.settle_limit
            refusal = Refusal(
                "settle_guard_tripped", f"it passes more than {limit} scenes", self._lowering.trails[subject]
            )
            self.refused.update(map(self._lowering.scenes.at.__getitem__, nodes), self._watch.take())
            self.refused.update([Subject("choice", f"{previous.node_id}/{choice}")] if previous else ())
            return self.record(Position(Witness(seed, move._replace(refusal=refusal)), None, None), [subject], steps)
        subjects = self._subjects(previous, choice, state, nodes)
        # Counts that nothing tests would make each move of a long game cost as much as the whole game.
        for node in set(nodes) - self._counted:
            del state.visited[node]
        position = Position(Witness(seed, move), state, state.node_id if state.ending_id is None else None)
        return self.record(position, subjects, steps, state.ending_id is None and not self.moves(position))

    def _rolls(self, recorder: _RecordingRng, path: Sequence[str]) -> Iterator[Draw]:
        previous = None
        for entered, bound, value, planned in recorder.drawn:
            node, low, high = self.rules.story.nodes[path[entered]], value, value
            if isinstance(node, RandomNode) and entered != previous:
                edges = list(accumulate((each.weight for each in node.transitions), initial=0))
                low, high = max(edge for edge in edges if edge <= value), min(e for e in edges if e > value) - 1
            previous = entered
            yield Draw(node.id, bound, low, high, planned)

    def _subjects(
        self, previous: StoryState | None, choice: str | None, state: StoryState, nodes: Sequence[str]
    ) -> list[Subject]:
        subjects = [self._lowering.scenes.at[node] for node in nodes]
        if previous is not None:
            subjects.append(Subject("choice", f"{previous.node_id}/{choice}"))
            subjects += [Subject("achievement", name) for name in state.unlocked[len(previous.unlocked) :]]
        if state.ending_id is not None:
            subjects.append(Subject("ending", state.ending_id))
        self._watch.at_rest(previous, state)
        self.observer(state)
        return subjects + self._watch.take()


def _seed_gives(seed: str, number: int, rolls: Sequence[Draw]) -> bool:
    """Whether the seed would have picked the same transitions in a move as its forced draws did."""
    rng = Rng(seed, stream_key(number))
    return all(roll.low <= rng.below(roll.bound) <= roll.high for roll in rolls)


def _moves_of(steps: Sequence[RouteStep]) -> list[tuple[str | None, ForcedDraws]]:
    moves: list[tuple[str | None, dict[int, list[int]]]] = []
    entered = 0
    for arc, rolls in steps:
        if arc.choice is not None or arc.source.role == "origin":
            # The empty entry marks the move as planned, so that its other draws are known to be left to chance.
            moves.append((arc.choice, {-1: []}))
            entered = 0
        if arc.target.role in ("passing", "arrival"):
            moves[-1][1][entered] = [*(() if arc.pick is None else (arc.pick,)), *(rolls or {}).values()]
            entered += 1
    return list(moves)


def _target_condition(assertion: Assertion) -> Condition:
    """The condition of an example, or of a counterexample."""
    condition = assertion.condition or Condition(all=())
    return Condition(not_=condition) if assertion.claim == "always" else condition
