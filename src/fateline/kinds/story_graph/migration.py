"""Carrying a game over to another version of its story."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from fateline.core.canonical import Json
from fateline.core.decoding import decode
from fateline.core.envelope import shaped
from fateline.core.findings import Report, quoted
from fateline.core.kind import MIGRATION
from fateline.core.reasons import GameError
from fateline.core.results import to_wire
from fateline.kinds.story_graph.graph import Graph
from fateline.kinds.story_graph.model import ChoiceNode, Part, Story
from fateline.kinds.story_graph.state import StoredState, decode_state


class Migration(Part, frozen=True):
    from_version: str
    node_map: dict[str, str] = {}
    ending_map: dict[str, str] = {}


def read_migrations(data: Json, story: Story, report: Report) -> Sequence[Migration]:
    migration = None if data is None else decode(data, Migration, MIGRATION, report)
    return () if migration is None else (migration,)


def migrate(data: Json, from_version: str, migrations: Sequence[Migration], story: Story) -> Json | None:
    migration = next((each for each in migrations if each.from_version == from_version), None)
    if migration is None:
        return None
    stored = _renamed(shaped(data, StoredState), migration)
    if stored.current_node_id not in story.nodes:
        raise GameError("migration_failed", f"the scene {quoted(stored.current_node_id)} no longer exists")
    return to_wire(_fitted(stored, story))


def adopt(data: Json, story: Story, graph: Graph, previous: Story | None) -> Json:
    """Take additive change, and refuse whatever could strand the player or lose a value."""
    stored = _fitted(shaped(data, StoredState), story)
    if lost := sorted(stored.variables.keys() - story.variables.keys()):
        raise GameError("content_incompatible", f"the variable {quoted(lost[0])} no longer exists")
    if stored.ending_id is None and not isinstance(story.nodes.get(stored.current_node_id), ChoiceNode):
        raise GameError("content_incompatible", f"the scene {quoted(stored.current_node_id)} offers no choices now")
    state = decode_state(to_wire(stored), story)
    options = graph.places[state.node_id].options.values()
    if options and not any(all(gate is None or gate(state) for gate in (o.shown, o.allowed)) for o in options):
        raise GameError("content_incompatible", f"no choice could be taken in {quoted(state.node_id)}")
    return to_wire(stored)


def _renamed(stored: StoredState, migration: Migration) -> StoredState:
    visits: Counter[str] = Counter()
    for node_id, count in stored.visited_counts.items():
        visits[migration.node_map.get(node_id, node_id)] += count
    return msgspec.structs.replace(
        stored,
        current_node_id=migration.node_map.get(stored.current_node_id, stored.current_node_id),
        visited_counts=dict(visits),
        ending_id=stored.ending_id and migration.ending_map.get(stored.ending_id, stored.ending_id),
    )


def _fitted(stored: StoredState, story: Story) -> StoredState:
    """New variables start at their initial values; visits and achievements that no longer resolve are dropped."""
    achievements = {achievement.id for achievement in story.achievements}
    return msgspec.structs.replace(
        stored,
        variables={name: variable.initial for name, variable in story.variables.items()} | stored.variables,
        visited_counts={node_id: count for node_id, count in stored.visited_counts.items() if node_id in story.nodes},
        unlocked_achievements=tuple(each for each in stored.unlocked_achievements if each in achievements),
    )
