"""The short names that a world's conditions and effects use."""

from collections.abc import Iterable, Mapping

from fateline.authoring.expressions import ExpressionError
from fateline.authoring.forms import Cursor

COUNTERS = {
    "arrived": "guestsEntered",
    "departed": "guestsDeparted",
    "unhappy": "guestsDissatisfied",
    "served": "servicesCompleted",
    "built": "buildingsCompleted",
    "raised": "incidentsRaised",
    "littered": "litterCreated",
    "cleaned": "litterCleaned",
}
METERS: Mapping[str, str] = {"needs": "need", "conditions": "condition", "opinions": "opinion", "tastes": "preference"}
BUILDING_METERS = ("cleanliness", "wear")

_NOUNS = {"guests": "kind of guest", "staff": "staff role", "policies": "policy"}


def one_of(cursor: Cursor, noun: str, name: str, known: Iterable[str], offset: int) -> str:
    """`name`, if it is known. Raises `ExpressionError`."""
    if name not in known:
        message = f'no {noun} "{name}".{cursor.draft.faults.suggest(name, known)}'
        raise ExpressionError(message, offset, "unknown_reference")
    return name


def declared(cursor: Cursor, section: str, name: str, offset: int) -> str:
    """`name`, if the source has it under `section`."""
    noun = _NOUNS.get(section, section.removesuffix("s"))
    return one_of(cursor, noun, name, cursor.source.section(section).written, offset)


def meters_of(cursor: Cursor) -> dict[str, str]:
    """The kind of each guest meter, by its id."""
    return {name: kind for section, kind in METERS.items() for name in cursor.source.section(section).written}
