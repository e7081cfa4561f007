"""How two graphs of scenes differ, and for each scene whether a game that waits there would adopt the update."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import cast

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.parts import PartName, Parts, with_renames
from fateline.authoring.diffing.report import EpochSource, PinCause, ResumePoint
from fateline.core.canonical import Json, canonical
from fateline.core.kind import CONTENT
from fateline.core.results import to_wire
from fateline.kinds.story.diff.causes import Causes
from fateline.kinds.story.diff.trials import Trials
from fateline.kinds.story.rules import losses
from fateline.kinds.story.rules.model import TEXT_LENGTH, ChoiceNode, Variable, exits
from fateline.kinds.story.rules.runtime import StoryRules
from fateline.kinds.story.rules.traversal import closure

_INCOMPATIBLE = "content_incompatible"
_GENERATED = "/"
"""What follows this in an id was made by a compiler, and not by the author."""
SEPARATOR = re.compile(r"\.+|/|::")
"""Stands between the id of a scene or an include and that of something inside it."""


class GraphDiffer(Differ):
    nouns = {"nodes": "scene", "startNodeId": "start"}
    fields = {**Differ.fields, "lines": "text", "showWhen": "condition", "endingId": "ending"}

    def __init__(self, old: EpochSource, new: EpochSource) -> None:
        super().__init__(old, new)
        previous, target = (cast("StoryRules", side.campaign.rules) for side in (old, new))
        self._previous, self._target = previous.migrator, target.migrator
        self._causes = Causes(new)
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

    def renames(self, old: Parts, new: Parts) -> dict[PartName, str]:
        declared = super().renames(old, new)
        # A compiler declares the renames only of those of its own scenes that a game can wait in.
        generated = (name for name in old if _GENERATED in name[1] and name[0] == "scene" and name not in new)
        return {
            name: now for name in generated for now in _implied(name[1], declared) if ("scene", now) in new
        } | declared

    def renamed_references(self) -> Mapping[str, str]:
        return self._references

    def is_implied(self, was: str, now: str, renames: Mapping[PartName, str]) -> bool:
        return now in _implied(was, renames)

    def authored_id(self, noun: str, name: str) -> str:
        return name.partition(_GENERATED)[0] if noun == "scene" else name

    def renamed(self, noun: str, name: str) -> str | None:
        chain = self._renames
        return {"scene": chain.node, "variable": chain.variable, "achievement": chain.achievement}.get(noun, str)(name)

    def resume_points(self) -> tuple[ResumePoint, ...]:
        previous, target = (cast("StoryRules", side.campaign.rules).updater for side in (self.old, self.new))
        is_same = target.has_the_logic(previous.logic, (self.old.campaign.version, self.old.campaign.own_version))
        trials = None if is_same else Trials(self.old.campaign, self.new.campaign, lambda state: [state.node_id])
        state_causes = [*self._variable_causes(), *self._progress_causes()]
        resume_points = []
        for name, node in self._old.nodes.items():
            if isinstance(node, ChoiceNode):
                own = self._scene_causes(node, is_tried=trials is None or trials.is_complete)
                known = [*own, *(cause for cause, where in state_causes if name in where)]
                at = self.old.location((*CONTENT, "nodes", name))
                resume_points.append(self._causes.point(name, at, known, trials, name))
        return tuple(resume_points)

    def _scene_causes(self, node: ChoiceNode, *, is_tried: bool) -> Iterator[PinCause]:
        name = self._renames.node(node.id)
        now = self._new.nodes.get(name)
        if now is None:
            yield self._causes.always(losses.scene(name, "migration_failed" if self._is_migrated else _INCOMPATIBLE))
        elif not isinstance(now, ChoiceNode):
            yield self._causes.always(losses.choices(name))
        elif not is_tried:
            gates = {canonical(gate) for gate in _choice_conditions(now)}
            kept = all(canonical(with_renames(gate, self._references)) in gates for gate in _choice_conditions(node))
            if not gates or not (kept or "[]" in gates):
                yield (self._causes.sometimes if gates else self._causes.always)(losses.way_on(name))

    def _variable_causes(self) -> Iterator[tuple[PinCause, Collection[str]]]:
        everywhere, always, sometimes = self._old.nodes, self._causes.always, self._causes.sometimes
        taken = set()
        for old_name, old in self._old.variables.items():
            name = self._renames.variable(old_name)
            if name is None or (name not in self._new.variables and self._target.is_internal(name, self._previous)):
                continue
            if name not in self._new.variables:
                alias = self._target.removed_module(name)
                entries = [each for each in everywhere if self._renames.node(each) == alias] if alias else None
                where = everywhere if entries is None else self._reachable_from(entries)
                yield (always if entries is None else sometimes)(losses.variable(name)), where
            elif not self._always_fits(old_name, old, new := self._new.variables[name]):
                is_retyped = type(old.initial) is not type(new.initial) and not old.internal
                yield (always if is_retyped else sometimes)(losses.value(name, new)), everywhere
            elif name in taken and not old.internal:
                yield sometimes(losses.one_of_two(name)), everywhere
            taken.add(name)

    def _progress_causes(self) -> Iterator[tuple[PinCause, Collection[str]]]:
        if self._is_migrated:  # A migration from a version drops what no longer resolves.
            return
        for name in map(self._renames.achievement, sorted(self._previous.achievements)):
            if name is not None and name not in self._target.achievements:
                yield self._causes.sometimes(losses.achievement(name)), self._old.nodes
        for old_name in self._old.nodes:
            if self._target.forgets_visits(name := self._renames.node(old_name), self._previous):
                yield self._causes.sometimes(losses.visits(name)), self._reachable_from([old_name])

    def _always_fits(self, name: str, old: Variable, new: Variable) -> bool:
        if old.type == "enum":
            return all(new.holds(self._renames.value(name, value)) for value in old.values or ())
        if old.type != new.type:
            return False
        if old.type == "text":
            return (old.max_length or TEXT_LENGTH) <= (new.max_length or TEXT_LENGTH)
        return old.type == "bool" or new.internal or all(map(new.holds, old.bounds))

    def _reachable_from(self, starts: Collection[str]) -> set[str]:
        """The scenes of the old story that a game can be in once it has passed one of these."""
        return closure(starts, lambda name: [way.goto for way, _ in exits(self._old.nodes[name])])


def _implied(name: str, renames: Mapping[PartName, str]) -> Iterator[str]:
    for separator in SEPARATOR.finditer(name):
        if holder := renames.get(("scene", name[: separator.start()])):
            yield holder + name[separator.start() :]


def _choice_conditions(node: ChoiceNode) -> Iterator[Json]:
    for choice in node.choices:
        yield to_wire([gate for gate in (choice.show_when, choice.requirements) if gate is not None])
