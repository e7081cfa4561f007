"""Carries a game over to another epoch of a graph, with what its moves would have given it there."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from fateline.core.canonical import Json, canonical
from fateline.core.epochs import Pinned
from fateline.core.findings import quoted
from fateline.core.kind import History
from fateline.core.results import to_wire
from fateline.core.state import ActionEntry
from fateline.kinds.story.rules.migration import Migrator
from fateline.kinds.story.rules.model import ChoiceNode, Value
from fateline.kinds.story.rules.renames import SCOPE
from fateline.kinds.story.rules.state import StoredState, StoryState, decode_state
from fateline.kinds.story.rules.updates import graph_losses as losses
from fateline.kinds.story.rules.updates.board import Board, Reached
from fateline.kinds.story.rules.updates.graph_board import GraphBoard
from fateline.kinds.story.rules.updates.replaying import Replayed, Replayer, Route
from fateline.kinds.story.rules.updates.searching import Position, require_a_way_on
from fateline.kinds.story.rules.updates.standing import Earlier, Standing


class GraphUpdater:
    def __init__(self, migrator: Migrator, board: GraphBoard, board_of: Callable[[Any], Board[Any, Any]]) -> None:
        self.migrator, self.story, self.board = migrator, migrator.story, board
        self.replayer = Replayer(board, board_of)
        was = migrator.migrations.was
        self.midgame = was.midgame if was else {}

    def adopt(self, data: Json, previous: "GraphUpdater | None", history: History) -> Json:
        """`previous` is the game's own epoch, if it is available."""
        stored = self.migrator.carried(data, previous.migrator if previous else None)
        if stored.ending_id is not None:
            return to_wire(stored)
        if previous is not None and self.has_the_logic_of(previous, history.versions):
            return to_wire(stored)
        return _Adoption(self, previous, stored, history).result()

    def has_the_logic_of(self, other: "GraphUpdater", versions: tuple[str, ...]) -> bool:
        return self._logic == other._logic and not any(map(self.migrator.migrations.chain_from, versions))

    @cached_property
    def former_names(self) -> dict[tuple[str, str], str]:
        """What a choice is called now, by its scene and a name that it had."""
        found = {}
        for step in self.migrator.migrations.all_steps.steps:
            for old, new in (step.node_map | step.choice_map).items():
                scene, _, name = new.rpartition(".")
                node, was = self.migrator.graph.nodes.get(scene), old.rpartition(".")[2]
                if node is not None and was not in node.options:
                    found[scene, was] = name
        return found

    @cached_property
    def _logic(self) -> str:
        return canonical(self.story)


class _Adoption(Route):
    def __init__(self, to: GraphUpdater, previous: GraphUpdater | None, stored: StoredState, history: History) -> None:
        self._to, self._previous, self._stored, self._history = to, previous, stored, history
        self._board, self._story = to.board, to.story
        self._chain = to.migrator.renames_from(previous.migrator if previous else None, history.versions)
        self._is_migrated = any(map(to.migrator.migrations.chain_from, history.versions))
        self._earned: dict[str, Value] = {}
        self._guessed: dict[str, Value] = {}
        """Nothing assigns these here, and whether anything did before is not known."""
        self._given = dict(to.midgame)
        self._sort_variables()

    def result(self) -> Json:
        replayed, effort = self._to.replayer.replay(self._history, self, self._agrees)
        try:
            stored = self._without_a_replay() if replayed is None else self._with(replayed)
            data = to_wire(stored)
            state = decode_state(data, self._story)
            if not self._board.open_choices(state):
                raise losses.way_on(state.node_id)
            is_replayed = replayed is not None and self._board.key(state) == self._board.key(replayed.at.state)
            previous = self._previous
            before = Position(previous.board, decode_state(self._history.stored, previous.story)) if previous else None
            require_a_way_on(Position(self._board, state), before, is_replayed=is_replayed)
        except Pinned as pinned:
            pinned.wait = max(pinned.wait, effort // 16)
            raise
        return data

    def meant(self, at: Reached, action_id: str) -> str | None:
        state: StoryState = at.state
        is_known = state.node_id in self._stored.visited_counts
        if is_known and not self._has_left(state):
            return None
        choice = self._board.find(state, self._present_name(state.node_id, action_id))
        # A scene that the player never saw is a new beat, unless it has taken over another's choices.
        return choice if is_known or len(self._options(state)) > 1 else None

    def may_pass(self, at: Reached, choice: str) -> bool:
        scene = at.state.node_id
        if scene in self._stored.visited_counts:
            name = f"{scene}.{choice}"
            is_passed_over = name in self._old_choices and name not in self._taken and len(self._options(at.state)) > 1
            return self._has_left(at.state) and not is_passed_over
        return scene not in self._old_scenes

    def may_skip(self, at: Reached, action_id: str) -> bool:
        name = self._present_name(at.state.node_id, action_id)
        return name not in self._options(at.state) or self._board.find(at.state, name) is not None

    def has_arrived(self, at: Reached) -> bool:
        return bool(at.state.node_id == self._stored.current_node_id)

    def was_followed(self, at: Reached) -> bool:
        scenes = (name for name in self._stored.visited_counts if isinstance(self._story.nodes[name], ChoiceNode))
        return all(name in at.state.visited for name in scenes)

    def _has_left(self, state: StoryState) -> bool:
        """Whether the player went on from this scene at this visit."""
        is_last = state.node_id == self._stored.current_node_id
        return not is_last or state.visited[state.node_id] < self._stored.visited_counts[state.node_id]

    def _options(self, state: StoryState) -> Any:
        return self._to.migrator.graph.nodes[state.node_id].options

    def _present_name(self, scene: str, action_id: str) -> str:
        return self._to.former_names.get((scene, action_id), action_id)

    def _sort_variables(self) -> None:
        previous, flow, values = self._previous, self._board.flow, self._stored.variables
        held = self._history.stored["variables"]
        internal = (name for name, each in (previous or self._to).story.variables.items() if each.internal)
        for old in (*held, *internal):
            name = self._chain.variable(old)
            if name is None or name not in self._story.variables:
                continue
            value = values[name] if name in values else self._story.variables[name].initial
            if previous is None:
                is_fixed = name not in flow.writes and not self._is_migrated
                (self._guessed if is_fixed else self._earned)[name] = value
            elif old in previous.board.flow.writes or held.get(old) != previous.story.variables[old].initial:
                self._earned[name] = value
            elif old not in previous.midgame:
                continue
            self._given.pop(name, None)

    def _differing(self, again: StoryState) -> list[str]:
        declared = self._story.variables
        return [n for n, value in self._earned.items() if again.variables.get(n, declared[n].initial) != value]

    def _agrees(self, again: StoryState) -> bool:
        return not self._differing(again) and self._stored.visited_counts.keys() <= again.visited.keys()

    def _with(self, replayed: Replayed) -> StoredState:
        again: StoryState = replayed.at.state
        stored, differing, standing = self._stored, self._differing(again), self._standing
        standing.require_unmoved_writes(differing)
        for name in differing if self._previous is None and not self._is_migrated else ():
            initial = self._story.variables[name].initial
            standing.require_no_sign_of_a_move(name, self._earned[name], again.variables.get(name), initial)
        if replayed.has_skipped:
            self._require_no_doubt_of_names()
        held = stored.visited_counts
        if differing:
            visits = {name: n for name, n in again.visited.items() if name not in self._old_scenes} | held
        else:
            visits = held | {name: max(n, held.get(name, 0)) for name, n in again.visited.items()}
        turn = again.turn if visits == again.visited else stored.turn
        variables = again.variables | self._given | self._earned
        unlocked = (*stored.unlocked_achievements, *self._new_achievements(again))
        return replace(stored, variables=variables, turn=turn, visited_counts=visits, unlocked_achievements=unlocked)

    def _new_achievements(self, again: StoryState) -> Iterator[str]:
        """Those that the replay earned and a condition reads. Any other is left for the next move to announce."""
        old = self._previous.migrator.achievements if self._previous else ()
        known = {*self._stored.unlocked_achievements, *map(self._chain.achievement, old)}
        return (name for name in again.unlocked if name not in known and f"achieved.{name}" in self._board.flow.reads)

    def _without_a_replay(self) -> StoredState:
        standing, known = self._standing, self._earned | self._guessed | self._given
        standing.require_values((name for name in self._story.variables if name not in known), _midgame_advice)
        counted = (name.removeprefix("visited.") for name in self._board.flow.reads if name.startswith("visited."))
        unseen = [name for name in counted if name not in self._stored.visited_counts]
        is_new = (lambda name: name not in self._old_scenes) if self._previous else self._taken.__contains__
        standing.require_counts(filter(is_new, unseen), lambda name: "test a variable instead, with a midgame value")
        standing.require_the_same_order()
        standing.require_unmoved_writes(self._earned)
        self._require_no_doubt_of_names()
        initial = {name: each.initial for name, each in self._story.variables.items() if not each.internal}
        return replace(self._stored, variables=initial | known)

    def _require_no_doubt_of_names(self) -> None:
        """Without the game's epoch, a move that cannot be made again may explain what looks like a changed name."""
        if self._previous is not None or self._is_migrated:
            return
        for name, value in self._guessed.items():
            if value != self._story.variables[name].initial and self._standing.can_read(f"var.{name}"):
                raise Pinned(f"it is not known whether it earned the value of {quoted(name)}")
        lost = defaultdict(list)
        for name in map(self._chain.node, self._history.stored["visitedCounts"]):
            if name not in self._story.nodes:
                lost[name.rpartition(".")[0]].append(name)
        for field in self._board.flow.reads:
            name = field.removeprefix("visited.")
            is_unseen = field.startswith("visited.") and name not in self._stored.visited_counts
            if is_unseen and "." in name and (gone := lost.get(name.rpartition(".")[0])):
                raise losses.visits(gone[0])

    @cached_property
    def _old_scenes(self) -> set[str]:
        return set(map(self._chain.node, self._previous.story.nodes if self._previous else ()))

    @cached_property
    def _choices_now(self) -> dict[str, str | None]:
        found = {}
        for old, each in self._previous.board.flow.choices.items() if self._previous else ():
            scene = self._chain.node(str(each.menu))
            name = f"{scene}.{self._present_name(scene, old.removeprefix(f'{each.menu}.'))}"
            found[old] = name if name in self._board.flow.choices else None
        return found

    @cached_property
    def _old_choices(self) -> set[str | None]:
        return set(self._choices_now.values())

    @cached_property
    def _taken(self) -> set[str]:
        """The choices that it may have made: those of the scenes that it has left, whose names are in its log."""
        stored = self._stored
        names = {entry.action_id for entry in self._history.log if isinstance(entry, ActionEntry)}
        left = (name for name, n in stored.visited_counts.items() if n > (name == stored.current_node_id))
        found: set[str] = set()
        for scene in left:
            options = self._to.migrator.graph.nodes[scene].options
            made = options.keys() & {self._present_name(scene, name) for name in names} if len(options) > 1 else options
            found.update(f"{scene}.{name}" for name in made)
        return found

    @cached_property
    def _standing(self) -> Standing:
        scene, previous, earlier = self._stored.current_node_id, self._previous, None
        if previous is not None:
            names = {now: old for old in previous.story.variables if (now := self._chain.variable(old))}
            earlier = Earlier(previous.board.flow, [self._history.stored["currentNodeId"]], self._choices_now, names)
        waiting = [f"{scene}.{name}" for name in self._to.migrator.graph.nodes[scene].options]
        visited, wait = self._stored.visited_counts, self._history.log.length // 8
        return Standing(self._board.flow, [scene], waiting, self._taken, visited, earlier, wait)


def _midgame_advice(name: str) -> str:
    return f'add "midgame: VALUE" to the variable {quoted(name.rpartition(SCOPE)[2])}'
