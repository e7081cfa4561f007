"""How two programs differ, and for each menu whether a game that waits there would adopt the update."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import cast

from fateline.authoring.diffing.differ import Differ
from fateline.authoring.diffing.parts import DocumentPart, PartName, with_renames
from fateline.authoring.diffing.report import EpochSource, PinCause, ResumePoint
from fateline.core.campaign import Campaign
from fateline.core.canonical import Json, canonical
from fateline.core.epochs import Pinned
from fateline.kinds.story.diff.causes import Causes
from fateline.kinds.story.diff.program_parts import FLOW, ProgramParts
from fateline.kinds.story.diff.trials import Trials
from fateline.kinds.story.rules.program import model
from fateline.kinds.story.rules.program.linking import Block, Choice
from fateline.kinds.story.rules.program.runtime import ProgramRules
from fateline.kinds.story.rules.program.state import ProgramState
from fateline.kinds.story.rules.program.updates import losses

_PLACES = ("knot", "stitch", "function", "label")


class ProgramDiffer(Differ):
    def __init__(self, old: EpochSource, new: EpochSource) -> None:
        super().__init__(old, new)
        self._previous, self._target = (cast(ProgramRules, side.campaign.rules).updater for side in (old, new))
        self._old, self._new = self._previous.survey.linked, self._target.survey.linked
        self._causes = Causes(new)
        self._doubts: list[PinCause] = []
        try:
            self._renames = self._target.renames_from(self._previous)
        except Pinned as doubt:
            self._renames, self._doubts = self._target.renames, [self._causes.sometimes(doubt)]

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
        is_same = self._target.survey.digest == self._previous.survey.digest
        is_same &= not (self._renames.has_other_meanings or self._doubts)
        trials = None if is_same else Trials(self.old.campaign, self.new.campaign, self._menus_of)
        everywhere = [*self._doubts, *self._state_causes()]
        points, counts = [], Counter[str]()
        for start, choices in self._menus().items():
            name = start.procedure or "the opening"
            counts[name] += 1
            name += f", menu {counts[name]}" * (counts[name] > 1)
            known = [*everywhere, *(() if trials is None or trials.is_complete else self._menu_causes(choices))]
            points.append(self._causes.point(name, self.old.location(choices[0].trail), known, trials, start))
        return tuple(points)

    def _menus_of(self, state: ProgramState) -> set[Block]:
        return {self._previous.menu_starts.first_of(self._old.choices[each.id].source) for each in state.choices}

    def _menus(self) -> dict[Block, list[Choice]]:
        """The choices that one procedure offers together."""
        menus: dict[Block, list[Choice]] = defaultdict(list)
        for choice in sorted(self._old.choices.values(), key=lambda each: each.offer.at):
            if choice.offer.label is not None:
                menus[self._previous.menu_starts.first_of(choice.source)].append(choice)
        return menus

    def _state_causes(self) -> Iterator[PinCause]:
        old, renames, sometimes = self._old.program, self._renames, self._causes.sometimes
        yield from self._causes.lost_names(old.variables, (each.id for each in old.achievements), renames)
        for name in sorted(self._previous.survey.assigned):
            now = renames.variable(name) or ""
            if now in self._new.program.variables and not _is_as_wide(
                old.variables[name], self._new.program.variables[now]
            ):
                yield sometimes(losses.value(now))
        for item in filter(None, map(renames.item, self._old.lists.by_id)):
            if item.partition(".")[0] in self._new.program.variables and item not in self._new.lists.by_id:
                yield sometimes(losses.item(item))
        for place in self._old.targets:
            if renames.place(place) is None:
                yield sometimes(losses.target(place))

    def _menu_causes(self, choices: list[Choice]) -> Iterator[PinCause]:
        kept = [(each, self._new.choices[name]) for each in choices if (name := self._renames.choice(each.offer.id))]
        if not kept:
            # Another procedure can add to a menu, and its choices may keep a game there in the story.
            is_alone = not any(isinstance(block.exit, model.Fork) for block in self._old.blocks)
            lost = losses.menu(choices[0].source.procedure, choices[0].offer.id)
            yield (self._causes.always if is_alone else self._causes.sometimes)(lost)
            return
        is_kept = len(kept) == len(choices) and all(self._is_as_open(old, new) for old, new in kept)
        if not is_kept and not any(self._is_always_open(old, new) for old, new in kept):
            yield self._causes.sometimes(losses.way_on())

    def _is_always_open(self, old: Choice, new: Choice) -> bool:
        """Whether every game at the old menu has it, and keeps it."""
        flow = self._previous.board.flow
        is_unused = not (old.offer.once or new.offer.once) or old.source not in flow.after([old.body])
        return is_unused and old.offer.test is True and new.offer.test is True

    def _is_as_open(self, old: Choice, new: Choice) -> bool:
        test = canonical(with_renames(old.offer.test, self._references))
        return old.offer.once >= new.offer.once and canonical(new.offer.test) in (test, "true")

    @cached_property
    def _references(self) -> dict[str, str]:
        migration = self._renames.migration
        temps = {old: new for names in migration.temp_map.values() for old, new in names.items()}
        return {**temps, **self.renamed_references(), **migration.variable_map}


def _is_as_wide(old: model.Variable, new: model.Variable) -> bool:
    is_low_kept = new.min is None or (old.min is not None and new.min <= old.min)
    return is_low_kept and (new.max is None or (old.max is not None and old.max <= new.max))
