"""Checks on the arguments of operations, so that no adapter meets a value it cannot store."""

import re

from fateline.core.reasons import GameError

MAX_NAME = 200
_UNSTORABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def checked_name(value: object, what: str) -> str:
    if not isinstance(value, str) or not _is_name(value):
        raise GameError("invalid_argument", f"{what} is 1 to {MAX_NAME} characters, with no control characters")
    return value


def optional_name(value: object, what: str) -> str | None:
    return None if value is None else checked_name(value, what)


def known_id(value: object, unknown: str) -> str:
    """Check an id to look up. One that could never have been stored raises the code `unknown`."""
    if not isinstance(value, str) or not _is_name(value):
        raise GameError(unknown)
    return value


def _is_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME and (text.isprintable() or not _UNSTORABLE.search(text))


def checked_count(value: object, what: str) -> int:
    if type(value) is not int:
        raise GameError("invalid_argument", f"{what} is a whole number")
    return value
