"""The short names that conditions and effects use, and the ids that they may mention."""

from collections.abc import Iterable

from fateline.authoring.expressions import ExpressionError
from fateline.authoring.forms import Cursor
from fateline.kinds.simulation.rules.stats import ATTRIBUTES, NEEDS

STATS = {
    **{need: f"player.needs.{need}" for need in NEEDS},
    **{attribute: f"player.attributes.{attribute}" for attribute in ATTRIBUTES},
}
OPEN_STATS = {"skill": "player.skills", "reputation": "player.reputation"}


def declared(cursor: Cursor, section: str, name: str, offset: int) -> str:
    """`name`, if the source has it under `section`. Raises `ExpressionError`."""
    noun = "business" if section == "businesses" else section.removesuffix("s")
    return one_of(cursor, noun, name, cursor.source.section(section).written, offset)


def one_of(cursor: Cursor, noun: str, name: str, known: Iterable[str], offset: int) -> str:
    if name not in known:
        raise ExpressionError(
            f'no {noun} "{name}".{cursor.draft.faults.suggest(name, known)}', offset, "dangling_reference"
        )
    return name


def stat_path(cursor: Cursor, name: str, offset: int) -> str | None:
    """The path of `health`, `charisma`, `skill.cooking` or `reputation.docks`; None for any other name."""
    group, _, key = name.partition(".")
    if group == "skill" and key:
        declared(cursor, "skills", key, offset)
    return f"{OPEN_STATS[group]}.{key}" if group in OPEN_STATS and key else STATS.get(name)
