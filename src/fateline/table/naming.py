"""Names at a table: when one is blank, when two read the same, and the names that the service makes up."""

import random
import re
import unicodedata
from collections.abc import Iterable
from itertools import count

_LONGEST = 40
_COLOURS = ("Amber", "Copper", "Hazel", "Indigo", "Ivory", "Jade", "Olive", "Russet", "Saffron", "Silver", "Slate")
_CREATURES = ("Badger", "Curlew", "Finch", "Hare", "Heron", "Kestrel", "Lark", "Marten", "Otter", "Plover", "Wren")
_INKLESS_CATEGORIES = {"Cc", "Cf", "Zl", "Zp", "Zs"}
# Fillers, variation selectors and empty signs draw nothing, though their categories say that they do.
_INKLESS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8"
    "\U0001d159\U000e0000-\U000e0fff]"
)


def generated_name() -> str:
    return f"{random.choice(_COLOURS)} {random.choice(_CREATURES)}"


def is_generated(name: str) -> bool:
    colour, _, creature = name.partition(" ")
    return colour in _COLOURS and creature in _CREATURES


def is_blank(name: str) -> bool:
    return all(unicodedata.category(each).startswith("M") for each in _inked(name))


def is_among(name: str, others: Iterable[str]) -> bool:
    """Letter case, width, spacing and invisible characters do not tell two names apart."""
    return _folded(name) in map(_folded, others)


def numbered(name: str, others: Iterable[str]) -> str:
    """The name itself if it is free, or else with the first number that makes it so."""
    taken = set(map(_folded, others))
    variants = (name if n == 1 else f"{name[: _LONGEST - 1 - len(str(n))]} {n}" for n in count(1))
    return next(each for each in variants if _folded(each) not in taken)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", _inked(unicodedata.normalize("NFKD", name).casefold()))


def _inked(text: str) -> str:
    return "".join(each for each in _INKLESS.sub("", text) if unicodedata.category(each) not in _INKLESS_CATEGORIES)
