"""Why a game that meets a program may stay pinned."""

from collections.abc import Iterable, Iterator

from fateline.authoring.diffing.report import FileLocation, PinCause, ResumePoint
from fateline.core.findings import quoted
from fateline.kinds.story.rules.program.updates.renames import Renames


def always(message: str) -> PinCause:
    return PinCause("content_incompatible", message)


def sometimes(message: str) -> PinCause:
    return PinCause("content_incompatible", message, False)


def lost_names(variables: Iterable[str], achievements: Iterable[str], renames: Renames) -> Iterator[PinCause]:
    for name in filter(None, map(renames.variable, variables)):
        if name not in renames.declared["variable_map"]:
            yield always(f"the variable {quoted(name)} no longer exists")
    for name in filter(None, map(renames.achievement, achievements)):
        if name not in renames.declared["achievement_map"]:
            yield sometimes(f"the achievement {quoted(name)} no longer exists")


def resume_point(name: str, causes: list[PinCause], at: FileLocation | None) -> ResumePoint:
    if certain := tuple(each for each in causes if each.certain):
        return ResumePoint(name, "pinned", certain, at)
    return ResumePoint(name, "depends" if causes else "adopts", tuple(causes), at)
