"""What a game can lose in another epoch of a program, with what its author could write. Play and `diff` share these."""

from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.kind import CONTENT


def variable(name: str) -> Pinned:
    return Pinned(f"the variable {quoted(name)} no longer exists", advice=_renamed_or_dropped(name), wait=FOREVER)


def achievement(name: str) -> Pinned:
    return Pinned(f"the achievement {quoted(name)} no longer exists", advice=_renamed_or_dropped(name), wait=FOREVER)


def item(name: str) -> Pinned:
    return Pinned(f"it holds the list item {quoted(name)}, which no longer exists", advice=_renamed_or_dropped(name))


def target(place: str) -> Pinned:
    return Pinned(f"it holds a divert to {quoted(place)}, which no longer exists", advice=_renamed(place))


def value(name: str) -> Pinned:
    why, advice = f"the variable {quoted(name)} can no longer hold its value", "keep its type, bounds and spellings"
    return Pinned(why, advice=advice, at=(*CONTENT, "variables", name))


def meaning(name: str) -> Pinned:
    why = f"it is not known which constant the value of {quoted(name)} stands for"
    return Pinned(why, advice="give the old constants their old names and values", at=(*CONTENT, "variables", name))


def menu(place: str, choice: str | None) -> Pinned:
    why = f"the choices at which it waits in {quoted(place or 'the opening')} no longer exist"
    advice = choice and f'give the choice that takes their place a label, and add "# was: {choice} now LABEL" beside it'
    return Pinned(why, advice=advice or "restore the lock file", is_local=True)


def bearings() -> Pinned:
    """In a run of like choices, a beat is known by the prose around it, and here no move bears that out."""
    return Pinned("every choice that it has made is gone, and it would stand at the opening until its next move")


def way_on() -> Pinned:
    advice = "keep one of its choices open to a game that is there already"
    return Pinned("no choice could be taken where it waits", advice=advice)


def visits(place: str) -> Pinned:
    return Pinned(f"the visits to {quoted(place)} would be forgotten", advice=_renamed(place))


def call(name: str) -> Pinned:
    return Pinned(
        f"the call of the tunnel {quoted(name)} no longer exists",
        advice="keep that call, even if unused",
        is_local=True,
    )


def temp(name: str, procedure: str) -> Pinned:
    advice = f'in {quoted(procedure or "the opening")}, add "# was: OLD now {name}" or "# midgame: {name} = VALUE"'
    at = (*CONTENT, "procedures", procedure)
    return Pinned(f"it has no value for the temp or parameter {quoted(name)}", advice=advice, at=at, is_local=True)


def midgame_advice(name: str) -> str:
    return f'add "# midgame: {name} = VALUE"'


def item_advice(name: str) -> str:
    return "keep it in a new variable instead, with a midgame value"


def count_advice(place: str) -> str:
    return f'if it was renamed, add "# was: OLD now {place}". Otherwise test a variable, with a midgame value'


def _renamed(name: str) -> str:
    return f'add "# was: {name} now NEW"'


def _renamed_or_dropped(name: str) -> str:
    return f'{_renamed(name)} or "# was: {name} dropped"'
