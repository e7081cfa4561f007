"""Why the games at one place stay pinned: what the two documents show, and what trial games met."""

from collections.abc import Hashable, Iterable, Iterator

from msgspec.structs import replace

from fateline.authoring.diffing.report import EpochSource, FileLocation, PinCause, ResumePoint
from fateline.core.epochs import Pinned
from fateline.core.reasons import GameError
from fateline.kinds.story.diff.trials import Trials
from fateline.kinds.story.rules.program.updates import losses
from fateline.kinds.story.rules.program.updates.renames import Renames

_UNTRIED = PinCause("content_incompatible", "no trial game came here, and some that were tried stay pinned", False)


class Causes:
    def __init__(self, new: EpochSource) -> None:
        self._new = new

    def always(self, error: GameError) -> PinCause:
        advice, at = (error.advice, error.at) if isinstance(error, Pinned) else ("", None)
        return PinCause(error.code, error.detail, True, advice, None if at is None else self._new.location(at))

    def sometimes(self, error: GameError) -> PinCause:
        return replace(self.always(error), certain=False)

    def lost_names(self, variables: Iterable[str], achievements: Iterable[str], renames: Renames) -> Iterator[PinCause]:
        """For a game that meets a program."""
        for name in filter(None, map(renames.variable, variables)):
            if name not in renames.declared["variable_map"]:
                yield self.always(losses.variable(name))
        for name in filter(None, map(renames.achievement, achievements)):
            if name not in renames.declared["achievement_map"]:
                yield self.sometimes(losses.achievement(name))

    def point(
        self,
        name: str,
        at: FileLocation | None,
        known: list[PinCause],
        trials: Trials | None = None,
        menu: Hashable = None,
    ) -> ResumePoint:
        """`known` are the causes that the documents show."""
        if certain := tuple(each for each in known if each.certain):
            return ResumePoint(name, "pinned", certain, at)
        met = [] if trials is None else list(trials.refusals.get(menu, {}).values())
        if trials is not None and menu not in trials.adopting:
            if met and trials.is_complete:
                return ResumePoint(name, "pinned", tuple(map(self.always, met)), at)
            if not (met or known or trials.is_complete) and trials.refusals:
                known = [_UNTRIED]
        causes = {each.message: each for each in (*known, *map(self.sometimes, met))}
        return ResumePoint(name, "depends" if causes else "adopts", tuple(causes.values()), at)
