"""The difference of two JSON objects. Under a key, `[value]` sets it, `[]` removes it, and an object goes deeper."""

from fateline.core.canonical import Json, canonical
from fateline.core.reasons import GameError

Patch = dict[str, Json]


def difference(before: dict[str, Json], after: dict[str, Json]) -> Patch:
    patch: Patch = {key: [] for key in before if key not in after}
    for key, value in after.items():
        old = before.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            if inner := difference(old, value):
                patch[key] = inner
        elif key not in before or canonical(old) != canonical(value):  # To Python, true is 1.
            patch[key] = [value]
    return patch


def patched(data: Json, patch: Json) -> Json:
    """Neither argument is changed. Raises `GameError`."""
    if not (isinstance(data, dict) and isinstance(patch, dict)):
        raise GameError("invalid_state", "what an adoption derived does not fit the game")
    result = dict(data)
    for key, change in patch.items():
        match change:
            case []:
                result.pop(key, None)
            case [value]:
                result[key] = value
            case _:
                result[key] = patched(data.get(key), change)
    return result
