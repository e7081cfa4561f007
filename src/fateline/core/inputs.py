"""Checks on what a caller hands the engine, before any of it can reach a state."""

from collections.abc import Mapping

from fateline.core.canonical import JsonError, is_well_formed, plain
from fateline.core.reasons import GameError
from fateline.core.results import Params

MAX_PARAMS = 32
MAX_TEXT = 4096
"""The longest seed, id, name or parameter, in characters."""


def copied_params(params: object) -> Params | None:
    """A private copy of a flat map of text, numbers and booleans; None if `params` is anything else."""
    if not isinstance(params, Mapping) or len(params) > MAX_PARAMS:
        return None
    for item in (*params, *params.values()):
        if not isinstance(item, str | int | float) or (isinstance(item, str) and len(item) > MAX_TEXT):
            return None
    try:
        copy: Params = plain(params)
    except JsonError:
        return None
    return copy


def checked_text(value: object, what: str) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT or not is_well_formed(value):
        raise GameError("invalid_argument", f"{what} must be valid text of at most {MAX_TEXT} characters")
    return value
