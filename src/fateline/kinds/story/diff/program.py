"""How two programs differ, and for each menu whether a game that waits there would adopt the update."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import cast

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.parts import DocumentPart, PartName, with_renames
from fateline.authoring.diffing.report import EpochSource, PinCause, ResumePoint
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json, canonical
from fateline.core.findings import quoted
from fateline.kinds.story.diff.causes import always, lost_names, resume_point, sometimes
from fateline.kinds.story.diff.program_parts import FLOW, ProgramParts
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.expressions import constant_of
from fateline.kinds.story.rules.program.linking import Block, Choice
from fateline.kinds.story.rules.program.model import CHOICE
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.updates.from_program import SLIPPED
from fateline.kinds.story.rules.traversal import closure

_PLACES = ("knot", "stitch", "function", "label")


class ProgramDiffer(Differ):
    def __init__(self, old: EpochSource, new: EpochSource) -> None:
        super().__init__(old, new)
        self._previous, self._target = (cast(ProgramRules, side.campaign.rules).updater for side in (old, new))
        self._old, self._new = self._previous.survey.linked, self._target.survey.linked
        self._renames = self._target.renames_from(self._previous)

    def parts(self, campaign: Campaign) -> dict[PartName, DocumentPart]:
        return self.listing_of(campaign) | dict(ProgramParts(campaign))

    def renamed(self, noun: str, name: str) -> str | None:
        renames = self._renames
        if noun in _PLACES:
            return renames.place(name) or name
        if noun in ("variable", "list"):
            return renames.variable(name)
        return renames.achievement(name) if noun == "achievement" else renames.ending(name)

    def renamed_references(self) -> Mapping[str, str]:
        old, renames = self._old, self._renames
        pairs = [(name, renames.place(name)) for name in old.places]
        pairs += [(name, renames.ending(name)) for name in old.all_endings]
        pairs += [(name, renames.item(name)) for name in old.lists.by_id]
        return {name: now for name, now in pairs if now is not None and now != name}

    def is_implied(self, was: str, now: str, renames: Mapping[PartName, str]) -> bool:
        holder, _, last = was.rpartition(".")
        return any(f"{renames.get((noun, holder))}.{last}" == now for noun in _PLACES)

    def details(self, old: Json, new: Json) -> Iterator[str]:
        found = list(super().details(old, new))
        yield from [each for each in found if each != FLOW] or ["logic" for _ in found]

    def resume_points(self) -> tuple[ResumePoint, ...]:
        is_same = self._target.survey.differs_only_in_prose(self._previous.survey)
        everywhere = list(self._state_causes())
        points, counts = [], Counter[str]()
        for start, choices in self._menus().items():
            name = start.procedure or "the opening"
            counts[name] += 1
            name += f", menu {counts[name]}" * (counts[name] > 1)
            causes = [*everywhere, *(() if is_same else self._menu_causes(choices))]
            points.append(resume_point(name, causes, self.old.location(choices[0].trail)))
        return tuple(points)

    def _menus(self) -> dict[Block, list[Choice]]:
        """The choices that one procedure offers together."""
        menus: dict[Block, list[Choice]] = defaultdict(list)
        for choice in sorted(self._old.choices.values(), key=lambda each: each.offer.at):
            if choice.offer.label is not None:
                menus[self._previous.menu_starts.first_of(choice.source)].append(choice)
        return menus

    def _state_causes(self) -> Iterator[PinCause]:
        old, new, renames = self._previous.survey, self._target.survey, self._renames
        program = self._old.program
        yield from lost_names(program.variables, (each.id for each in program.achievements), renames)
        for old_name, before in program.variables.items():
            now = self._new.program.variables.get(name := renames.variable(old_name) or "")
            if now is not None and old_name in old.assigned and not self._always_fits(before, now):
                yield sometimes(f"the variable {quoted(name)} can no longer hold its value")
        for item in self._old.lists.by_id:
            is_kept = renames.variable(item.partition(".")[0]) in self._new.program.variables
            if is_kept and renames.item(item) not in self._new.lists.by_id:
                yield sometimes(f"the item {quoted(renames.item(item))} no longer exists")
        for place in self._old.targets:
            if renames.place(place) is None:
                yield sometimes(f"a divert that is held as a value leads to {quoted(place)}, which no longer exists")
        for words in sorted(self._stored_strings - new.strings):
            yield sometimes(f"the story no longer has the string {quoted(words)}, which a variable may hold")
        if not new.counted <= set(map(renames.place, old.counted)):
            for place in sorted(each for each in old.counted if renames.place(each) is None):
                yield sometimes(f"the visits to {quoted(place.removeprefix(CHOICE))} would be forgotten")

    def _always_fits(self, old: model.Variable, new: model.Variable) -> bool:
        if type(constant_of(old.initial, self._old.lists)) is not type(constant_of(new.initial, self._new.lists)):
            return False
        is_low_kept = new.min is None or (old.min is not None and new.min <= old.min)
        return is_low_kept and (new.max is None or (old.max is not None and old.max <= new.max))

    @cached_property
    def _stored_strings(self) -> set[str]:
        """Those that the old story gives to a variable that is still here."""
        variables = self._old.program.variables
        given = [(name, variables[name].initial) for name in self._previous.survey.assigned]
        steps = (each for _, each in self._old.instructions() if isinstance(each, model.Assign))
        given += [(str(each.holder[1]), each.value) for each in steps if each.holder[0] == "var"]
        return {value for name, value in given if isinstance(value, str) and self._renames.variable(name)}

    def _menu_causes(self, choices: list[Choice]) -> Iterator[PinCause]:
        where = quoted(choices[0].source.procedure or "the opening")
        kept = [(each, self._new.choices[name]) for each in choices if (name := self._renames.choice(each.offer.id))]
        if not kept:
            yield always(f"the choices at which it waits in {where} no longer exist")
            return
        if all(self._target.survey.has_slipped(new.offer.id, self._previous.survey, old.offer.id) for old, new in kept):
            yield always(SLIPPED)
        is_kept = len(kept) == len(choices) and all(self._is_as_open(old, new) for old, new in kept)
        if not is_kept and not any(_is_always_open(old) and _is_always_open(new) for old, new in kept):
            yield sometimes(f"every choice that it was offered in {where} may be gone or closed")
        for name in sorted({name for old, new in kept for name in self._new_temps(old.body, new.body)}):
            yield sometimes(f"it has no value for the temp or parameter {quoted(name)}")
        for call, inside in self._lost_calls.items():
            if any(each.source in inside for each in choices):
                yield sometimes(f"the call of the tunnel {quoted(call)} no longer exists")

    def _is_as_open(self, old: Choice, new: Choice) -> bool:
        test = canonical(with_renames(old.offer.test, self._references))
        return old.offer.once >= new.offer.once and canonical(new.offer.test) in (test, "true")

    def _new_temps(self, old: Block, new: Block) -> Iterable[str]:
        return self._target.survey.live(new) - self._previous.survey.temps(old.procedure)

    @cached_property
    def _lost_calls(self) -> dict[str, set[Block]]:
        """The calls of tunnels that are gone, each with the blocks that a game can be at inside it."""
        old = self._old
        lost = {call: block for call, block in old.tunnels.items() if self._renames.tunnel(call) is None}
        return {call: closure(old.destinations(block), old.successors) for call, block in lost.items()}

    @cached_property
    def _references(self) -> dict[str, str]:
        return {**self.renamed_references(), **self._renames.migration.variable_map}


def _is_always_open(choice: Choice) -> bool:
    return not choice.offer.once and choice.offer.test is True
