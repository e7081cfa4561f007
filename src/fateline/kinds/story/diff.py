"""What `diff` knows of a story: its ids, and for each scene whether a game that waits there would adopt an update."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import cast

import msgspec

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.parts import Name, Part, following
from fateline.authoring.diffing.report import Cause, Side, Spot, Suspect
from fateline.core.canonical import Json, canonical
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.rules.model import TEXT_LENGTH, ChoiceNode, Variable, exits
from fateline.kinds.story.rules.runtime import StoryRules

_INCOMPATIBLE = "content_incompatible"
_GENERATED = "/"
"""What follows this in an id was made by a compiler, and not by the author."""
_SEPARATOR = re.compile(r"\.+|/|::")
"""Stands between the id of a scene or an include and that of something inside it."""


class StoryDiffer(Differ):
    """`adopts` and `pinned` hold for every game at a scene. What they don't settle `depends` on the game."""

    nouns = {"nodes": "scene", "startNodeId": "start"}
    fields = {**Differ.fields, "lines": "text", "showWhen": "condition", "endingId": "ending"}

    def __init__(self, old: Side, new: Side) -> None:
        super().__init__(old, new)
        previous, target = (cast("StoryRules", side.campaign.rules) for side in (old, new))
        self._previous, self._target = previous.migrator, target.migrator
        self._old, self._new = previous.story, target.story
        versions = (old.campaign.version, old.campaign.own_version)
        self._is_migrated = any(map(self._target.migrations.chain_from, versions))
        self._renames = self._target.renames_from(self._previous, versions)
        named: list[tuple[str, Collection[str]]] = [
            ("scene", self._old.nodes),
            ("variable", self._old.variables),
            ("achievement", self._previous.achievements),
        ]
        pairs = ((name, self.renamed(noun, name)) for noun, names in named for name in names)
        self._references = {name: now for name, now in pairs if now is not None and now != name}

    @classmethod
    def is_authored(cls, collection: str, member_id: str, body: Json) -> bool:
        return not body.get("internal")

    @classmethod
    def rename_advice(cls, suspect: Suspect) -> str:
        if not (suspect.at and suspect.at.line):
            return super().rename_advice(suspect)
        if suspect.at.file.lower().endswith(".ink"):
            return f'add "# was: {suspect.old} now {suspect.new}"'
        old, new = (_SEPARATOR.split(name)[-1] for name in (suspect.old, suspect.new))
        return 'declare that under "migrations"' if old == new else f'add "was: {old}"'

    def renames(self, old: Mapping[Name, Part], new: Mapping[Name, Part]) -> dict[Name, str]:
        declared = super().renames(old, new)
        # A compiler declares the renames only of those of its own scenes that a game can wait in.
        generated = (name for name in old if _GENERATED in name[1] and name[0] == "scene" and name not in new)
        return {
            name: now for name in generated for now in _implied(name[1], declared) if ("scene", now) in new
        } | declared

    def renamed_references(self) -> Mapping[str, str]:
        return self._references

    def is_implied(self, was: str, now: str, renames: Mapping[Name, str]) -> bool:
        return now in _implied(was, renames)

    def authored_id(self, noun: str, name: str) -> str:
        return name.partition(_GENERATED)[0] if noun == "scene" else name

    def renamed(self, noun: str, name: str) -> str | None:
        chain = self._renames
        return {"scene": chain.node, "variable": chain.variable, "achievement": chain.achievement}.get(noun, str)(name)

    def spots(self) -> tuple[Spot, ...]:
        carried = [*self._of_variables(), *self._of_progress()]
        spots = []
        for name, node in self._old.nodes.items():
            if isinstance(node, ChoiceNode):
                causes = [*self._of_scene(node), *(cause for cause, where in carried if name in where)]
                causes = [cause for cause in causes if cause.certain] or causes
                at = self.old.location((*CONTENT, "nodes", name))
                verdict = "adopts" if not causes else "pinned" if causes[0].certain else "depends"
                spots.append(Spot(name, verdict, tuple(causes), at))  # type: ignore[arg-type]
        return tuple(spots)

    def _of_scene(self, node: ChoiceNode) -> Iterator[Cause]:
        name = self._renames.node(node.id)
        now = self._new.nodes.get(name)
        if now is None:
            code = "migration_failed" if self._is_migrated else _INCOMPATIBLE
            yield Cause(code, f"the scene {quoted(name)} no longer exists")
        elif not isinstance(now, ChoiceNode):
            yield Cause(_INCOMPATIBLE, f"the scene {quoted(name)} offers no choices now")
        else:
            gates = {canonical(gate) for gate in _gates(now)}
            kept = all(canonical(following(gate, self._references)) in gates for gate in _gates(node))
            if not gates or not (kept or "[]" in gates):
                yield Cause(_INCOMPATIBLE, f"every choice in {quoted(name)} may be closed", not gates)

    def _of_variables(self) -> Iterator[tuple[Cause, Collection[str]]]:
        everywhere = self._old.nodes
        taken = set()
        for old_name, old in self._old.variables.items():
            name = self._renames.variable(old_name)
            if name is None or (name not in self._new.variables and self._target.is_internal(name, self._previous)):
                continue
            said = f"the variable {quoted(name)}"
            if name not in self._new.variables:
                alias = self._target.removed_module(name)
                entries = [each for each in everywhere if self._renames.node(each) == alias] if alias else None
                where = everywhere if entries is None else self._after(entries)
                yield Cause(_INCOMPATIBLE, f"{said} no longer exists", entries is None), where
            elif not self._always_fits(old_name, old, new := self._new.variables[name]):
                is_retyped = type(old.initial) is not type(new.initial) and not old.internal
                yield Cause(_INCOMPATIBLE, f"{said} can no longer hold its value", is_retyped), everywhere
            elif name in taken and not old.internal:
                yield Cause(_INCOMPATIBLE, f"two variables would both become {quoted(name)}", False), everywhere
            taken.add(name)

    def _of_progress(self) -> Iterator[tuple[Cause, Collection[str]]]:
        if self._is_migrated:  # A migration from a version lets go of what no longer resolves.
            return
        for name in map(self._renames.achievement, sorted(self._previous.achievements)):
            if name is not None and name not in self._target.achievements:
                yield Cause(_INCOMPATIBLE, f"the achievement {quoted(name)} no longer exists", False), self._old.nodes
        for old_name in self._old.nodes:
            if self._target.forgets_visits(name := self._renames.node(old_name), self._previous):
                cause = Cause(_INCOMPATIBLE, f"the visits to {quoted(name)} would be forgotten", False)
                yield cause, self._after([old_name])

    def _always_fits(self, name: str, old: Variable, new: Variable) -> bool:
        if old.type == "enum":
            return all(new.holds(self._renames.value(name, value)) for value in old.values or ())
        if old.type != new.type:
            return False
        if old.type == "text":
            return (old.max_length or TEXT_LENGTH) <= (new.max_length or TEXT_LENGTH)
        return old.type == "bool" or new.internal or all(map(new.holds, old.bounds))

    def _after(self, starts: Collection[str]) -> set[str]:
        """The scenes of the old story that a game can be in once it has passed one of these."""
        found, frontier = set(starts), list(starts)
        while frontier:
            onward = {way.goto for way, _ in exits(self._old.nodes[frontier.pop()])} - found
            found |= onward
            frontier += onward
        return found


def _implied(name: str, renames: Mapping[Name, str]) -> Iterator[str]:
    for separator in _SEPARATOR.finditer(name):
        if holder := renames.get(("scene", name[: separator.start()])):
            yield holder + name[separator.start() :]


def _gates(node: ChoiceNode) -> Iterator[Json]:
    for choice in node.choices:
        gates = [gate for gate in (choice.show_when, choice.requirements) if gate is not None]
        yield msgspec.json.decode(msgspec.json.encode(gates))
