"""A story's migration steps, from the "was", "dropped" and "migrations" keys of its source."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from fateline.authoring.draft import Draft
from fateline.authoring.shapes import Fields
from fateline.authoring.source import SourcePosition
from fateline.core.canonical import Json, Trail
from fateline.core.kind import MIGRATION

_MAPS = {"scenes": "nodeMap", "endings": "endingMap", "variables": "variableMap", "achievements": "achievementMap"}
_DROPS = {"variables": "dropVariables", "achievements": "dropAchievements"}


class MigrationBuilder:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._step: dict[str, Json] = {}
        self._positions: dict[Trail, SourcePosition] = {}

    def renamed(self, table: str, name: str, fields: Fields) -> None:
        """Note the `was` of a thing, if it has one."""
        self.add(table, name, fields.get("was", ()), fields.at("was"))

    def add(self, table: str, name: str, old_names: Iterable[str], position: SourcePosition) -> None:
        for old in old_names:
            other = self._step.setdefault(table, {}).setdefault(old, name)
            self._positions.setdefault((table, old), position)
            if other != name:
                self._draft.faults.add(
                    "duplicate_id", position, f'both "{other}" and "{name}" say that they were "{old}".'
                )

    def values_renamed(self, name: str, fields: Fields) -> None:
        if renames := fields.get("values_were"):
            values = {old: new for new, former in renames.items() for old in former}
            self._step.setdefault("valueMap", {})[name] = values
            self._positions["valueMap", name] = fields.at("values_were")

    def midgame(self, name: str, value: Json, position: SourcePosition) -> None:
        self._step.setdefault("midgame", {})[name] = value
        self._positions["midgame", name] = position

    def finish(self, source: Fields) -> None:
        steps = []
        for index, fields in enumerate(source.get("migrations", ())):
            maps = {table: dict(fields[key]) for key, table in _MAPS.items() if key in fields}
            steps.append({"fromVersion": fields.get("from", str(index))} | maps | _drops(fields))
            self._draft.mark((*MIGRATION, index), fields.node.position)
        if was_step := self._step | _drops(source):
            self._draft.mark((*MIGRATION, len(steps)), source.at("dropped"))
            for trail, position in self._positions.items():
                self._draft.mark((*MIGRATION, len(steps), *trail), position)
            steps.append(was_step)
        _move_inner_nodes(steps, self._draft.content["nodes"])
        if steps:
            self._draft.campaign["migration"] = steps


def _move_inner_nodes(steps: Sequence[Json], nodes: Iterable[str]) -> None:
    """The nodes of a scene's choices go where the scene goes, or a choice that is taken once would come back."""
    inside: dict[str, set[str]] = defaultdict(set)
    names = nodes
    for step in reversed(steps):
        for name in names:
            scene, dot, rest = name.partition(".")
            if dot:
                inside[scene].add(rest)
        names = renames = step.get("nodeMap", {})
        if "fromVersion" in step:
            for old, new in list(renames.items()):
                for rest in sorted(inside.get(new, ())):
                    renames.setdefault(f"{old}.{rest}", f"{new}.{rest}")


def _drops(fields: Fields) -> dict[str, Json]:
    dropped = fields.section("dropped")
    return {table: list(dropped[key]) for key, table in _DROPS.items() if dropped.get(key)}
