"""Carrying a game over to another epoch of its story. Whatever would lose progress or strand the player is refused."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import msgspec

from fateline.core.canonical import Json
from fateline.core.envelope import shaped
from fateline.core.findings import quoted
from fateline.core.reasons import GameError
from fateline.core.results import to_wire
from fateline.kinds.story.rules.graph import Graph
from fateline.kinds.story.rules.model import ChoiceNode, Story, Value, Variable
from fateline.kinds.story.rules.renames import Migrations, RenameChain, scopes
from fateline.kinds.story.rules.state import StoredState, decode_state

_COMPILERS_MARK = "/"
"""In the name of every variable that a compiler invents. It tells them apart when their epoch is not at hand."""


class Migrator:
    """One version of a story, as a place for games to arrive at and to leave."""

    def __init__(self, story: Story, graph: Graph, migrations: Migrations) -> None:
        self.story = story
        self.migrations = migrations
        self.achievements = frozenset(achievement.id for achievement in story.achievements)
        self._graph = graph

    @cached_property
    def counted(self) -> frozenset[str]:
        """The nodes whose visits some condition or expression reads."""
        fields = _fields_in(msgspec.to_builtins(self.story))
        return frozenset(field.removeprefix("visited.") for field in fields if field.startswith("visited."))

    def migrate(self, data: Json, from_version: str) -> Json | None:
        """Run the chain of steps from that version, if there is one. References that no longer resolve are dropped."""
        chain = self.migrations.chain_from(from_version)
        if chain is None:
            return None
        stored = self._renamed(shaped(data, StoredState), chain, "migration_failed")
        if stored.current_node_id not in self.story.nodes:
            raise GameError("migration_failed", f"the scene {quoted(stored.current_node_id)} no longer exists")
        return to_wire(self._fitted(stored, None))

    def adopt(self, data: Json, previous: "Migrator | None") -> Json:
        """Take additive change and declared renames. `previous` is the epoch that the game is on, if it is at hand."""
        chain = self.migrations.standing(self.story, previous.migrations if previous else None)
        renamed = self._renamed(shaped(data, StoredState), chain, "content_incompatible")
        stored = self._fitted(renamed, previous)
        if loss := next(self._losses(renamed, stored, previous), None):
            raise GameError("content_incompatible", loss)
        adopted = to_wire(stored)
        state = decode_state(adopted, self.story)
        options = self._graph.nodes[state.node_id].options.values()
        gates = ([gate for gate in (option.shown, option.allowed) if gate is not None] for option in options)
        if state.ending_id is None and not any(all(gate(state) for gate in each) for each in gates):
            raise GameError("content_incompatible", f"no choice could be taken in {quoted(state.node_id)}")
        return adopted

    def renames_from(self, previous: "Migrator", versions: Iterable[str]) -> RenameChain:
        """All that adoption renames on the way from `previous`, which is known by these versions."""
        chain = next(filter(None, map(self.migrations.chain_from, versions)), None)
        return RenameChain(
            [*(chain.steps if chain else ()), *self.migrations.standing(self.story, previous.migrations).steps]
        )

    def is_internal(self, name: str, previous: "Migrator | None") -> bool:
        """Whether a variable that this story lacks was a compiler's."""
        variable = previous.story.variables.get(name) if previous else None
        return _COMPILERS_MARK in name if variable is None else variable.internal

    def forgets_visits(self, node_id: str, previous: "Migrator") -> bool:
        """Whether a node whose visits mattered is gone while those of a new one matter: a rename, undeclared."""
        if node_id in self.story.nodes or node_id not in previous.counted:
            return False
        chain = self.migrations.standing(self.story, previous.migrations)
        return bool(self.counted - {chain.node(name) for name in previous.story.nodes})

    def removed_module(self, variable: str) -> str | None:
        """The include that a variable came from, if this story no longer has it."""
        return next((alias for alias in list(scopes(variable))[:-1] if alias not in self.story.nodes), None)

    def _is_of_unseen_module(self, variable: str, stored: StoredState) -> bool:
        """Such a variable holds nothing of the player's, so withdrawing a side quest pins only those who began it."""
        alias = self.removed_module(variable)
        return alias is not None and alias not in stored.visited_counts

    def _losses(self, before: StoredState, after: StoredState, previous: "Migrator | None") -> Iterator[str]:
        node = self.story.nodes.get(after.current_node_id)
        if node is None:
            yield f"the scene {quoted(after.current_node_id)} no longer exists"
        elif after.ending_id is None and not isinstance(node, ChoiceNode):
            yield f"the scene {quoted(after.current_node_id)} offers no choices now"
        for name, value in sorted(after.variables.items()):
            if name not in self.story.variables:
                yield f"the variable {quoted(name)} no longer exists"
            elif not self.story.variables[name].holds(value):
                yield f"the variable {quoted(name)} can no longer hold its value"
        for name in before.unlocked_achievements:
            if name not in self.achievements:
                yield f"the achievement {quoted(name)} no longer exists"
        for name in sorted(before.visited_counts.keys() - after.visited_counts.keys()):
            if previous is not None and self.forgets_visits(name, previous):
                yield f"the visits to {quoted(name)} would be forgotten"

    def _renamed(self, stored: StoredState, chain: RenameChain, failure: str) -> StoredState:
        if not chain.steps:
            return stored
        visits: Counter[str] = Counter()
        for node_id, count in stored.visited_counts.items():
            visits[chain.node(node_id)] += count
        variables: dict[str, Value] = {}
        for old, held in sorted(stored.variables.items()):
            name, value = chain.variable(old), chain.value(old, held)
            if name is not None and variables.setdefault(name, value) != value and _COMPILERS_MARK not in name:
                raise GameError(failure, f"two variables with different values would both become {quoted(name)}")
        earned = (chain.achievement(name) for name in stored.unlocked_achievements)
        return StoredState(
            chain.node(stored.current_node_id),
            variables,
            stored.turn,
            dict(visits),
            tuple(dict.fromkeys(name for name in earned if name is not None)),
            stored.ending_id and chain.ending(stored.ending_id),
        )

    def _fitted(self, stored: StoredState, previous: "Migrator | None") -> StoredState:
        """New variables start at their initial values. An authored one that is gone is kept, to be refused later."""
        declared = self.story.variables
        variables = {name: variable.initial for name, variable in declared.items() if not variable.internal}
        for name, value in stored.variables.items():
            if name in declared:
                variables[name] = _clamped(value, declared[name])
            elif not (self.is_internal(name, previous) or self._is_of_unseen_module(name, stored)):
                variables[name] = value
        return msgspec.structs.replace(
            stored,
            variables=variables,
            visited_counts={name: count for name, count in stored.visited_counts.items() if name in self.story.nodes},
            unlocked_achievements=tuple(name for name in stored.unlocked_achievements if name in self.achievements),
        )


def _clamped(value: Value, variable: Variable) -> Value:
    if variable.internal and variable.type == "int" and type(value) is int:
        return max(variable.bounds[0], min(variable.bounds[1], value))
    return value


def _fields_in(data: Json) -> Iterator[str]:
    if isinstance(data, dict):
        yield from (data[key] for key in ("field", "read") if isinstance(data.get(key), str))
        data = list(data.values())
    if isinstance(data, list | tuple):
        for part in data:
            yield from _fields_in(part)
