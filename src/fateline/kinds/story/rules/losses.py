"""What a game can lose in another epoch of a graph, with what its author could write. Play and `diff` share these."""

from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT
from fateline.kinds.story.rules.model import Variable
from fateline.kinds.story.rules.renames import SCOPE


def scene(name: str, code: str = "content_incompatible") -> Pinned:
    advice = f'add "was: {_own(name)}" to the scene that takes its place'
    return Pinned(f"the scene {quoted(name)} no longer exists", advice=advice, is_local=True, code=code)


def choices(name: str) -> Pinned:
    advice = f'rename it, and add "was: {_own(name)}" to the scene that has its choices now'
    return Pinned(
        f"the scene {quoted(name)} offers no choices now", advice=advice, is_local=True, at=(*CONTENT, "nodes", name)
    )


def way_on(name: str) -> Pinned:
    advice = "keep one of its choices open to a game that is there already"
    return Pinned(f"no choice could be taken in {quoted(name)}", advice=advice, at=(*CONTENT, "nodes", name))


def one_of_two(name: str, code: str = "content_incompatible") -> Pinned:
    why = f"two variables with different values would both become {quoted(name)}"
    return Pinned(why, advice='list one of them under "dropped"', at=(*CONTENT, "variables", name), code=code)


def variable(name: str) -> Pinned:
    return Pinned(
        f"the variable {quoted(name)} no longer exists", advice=_renamed_or_dropped(name, "variable"), wait=FOREVER
    )


def value(name: str, declared: Variable) -> Pinned:
    advice = 'add "values_were: {NEW: OLD}" to it' if declared.type == "enum" else "keep its type, and widen its bounds"
    why = f"the variable {quoted(name)} can no longer hold its value"
    return Pinned(why, advice=advice, at=(*CONTENT, "variables", name))


def achievement(name: str) -> Pinned:
    advice = _renamed_or_dropped(name, "achievement")
    return Pinned(f"the achievement {quoted(name)} no longer exists", advice=advice, wait=FOREVER)


def reused(name: str, heir: str) -> Pinned:
    advice = f'give {quoted(heir)} its old id back, or else raise "version" and rename it under "migrations"'
    return Pinned(f"the text of {quoted(name)} is now that of {quoted(heir)}", advice=advice)


def split(name: str, heir: str) -> Pinned:
    advice = f'give {quoted(name)} another id, and add "was: {_own(name)}" to {quoted(heir)}'
    why = f"the choices of {quoted(name)} are now those of {quoted(heir)}"
    return Pinned(why, advice=advice, at=(*CONTENT, "nodes", heir), is_local=True)


def visits(name: str) -> Pinned:
    advice = f'add "was: {_own(name)}" to what takes its place'
    return Pinned(f"the visits to {quoted(name)} would be forgotten", advice=advice, wait=FOREVER)


def _renamed_or_dropped(name: str, noun: str) -> str:
    own = _own(name)
    return f'add "was: {own}" to the {noun} that takes its place, or "dropped: {{{noun}s: [{own}]}}" to the story'


def _own(name: str) -> str:
    """As its own file calls it."""
    return name.rpartition(SCOPE)[2]
