"""A story's stats, and its locked choices."""

from collections.abc import Iterator, Sequence

from fateline.agents.wording import listed
from fateline.core.results import Action
from fateline.kinds.story.rules.view import Stat, StoryView


def lines(view: StoryView, actions: Sequence[Action]) -> Iterator[str]:
    yield from listed("Stats", map(_stat, view.stats))
    yield from (f"Locked: {action.label} ({action.reason})" for action in actions if not action.available)
    if view.ending:
        yield f"The end: {view.ending.outcome}"


def _stat(stat: Stat) -> str:
    value = ("yes" if stat.value else "no") if isinstance(stat.value, bool) else stat.value
    return f"{stat.label} {value}" + ("" if stat.max is None else f" of {stat.max}")
