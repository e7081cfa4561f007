"""A few characters for each id that a game holds, by which it is known again when the game's own epoch is missing."""

import re
from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from hashlib import sha256
from string import ascii_letters, digits
from typing import NamedTuple

from fateline.kinds.story.rules.matching.parts import Part, prose_before

NOTHING = "...."
WIDTH = 15
_DIGITS = digits + ascii_letters
_ENOUGH = 24
"""The letters that tell a lead from a refrain."""
_SKETCHED = 5


class Sign(NamedTuple):
    """Each digest also covers which of its equals in the procedure the part is, and how many those are."""

    words: str
    lead: str
    """Its words with the last of what is read before it."""
    body: str
    position: str
    size: str
    """How many parts of its sort the procedure has."""
    twins: str
    """`+` if another of them has the same words."""

    @classmethod
    def read(cls, text: str) -> "Sign":
        return cls(text[:4], text[4:8], text[8:12], *text[12:])

    @property
    def has_twins(self) -> bool:
        return self.twins == "+"

    def stands_as(self, other: "Sign") -> bool:
        return (self.position, self.size) == (other.position, other.size)

    def is_of_more_than(self, count: int) -> bool:
        """Whether its procedure had a few more parts than this."""
        return 0 < (_DIGITS.find(self.size) - count) % len(_DIGITS) < len(_DIGITS) // 4


def signs_of(parts: Sequence[Part]) -> list[Sign]:
    """For the parts of one sort in one procedure."""
    words = [part.label or _plain(part.text) for part in parts]
    leads = [lead and (own, lead) for own, lead in zip(words, (_plain(_lead(part)) for part in parts), strict=True)]
    bodies = [_plain(part.body or "") or (part.does and (part.does, part.goes)) for part in parts]
    twins = Counter(leads)
    leads_and_bodies = [lead and (lead, twins[lead] > 1 and body) for lead, body in zip(leads, bodies, strict=True)]
    columns = _digests([(each,) for each in words]), _digests(leads_and_bodies), _digests(bodies)
    size = _DIGITS[len(parts) % len(_DIGITS)]
    counts = Counter(words)
    return [
        Sign(own, lead, body, _DIGITS[index % len(_DIGITS)], size, "+" if counts[words[index]] > 1 else "-")
        for index, (own, lead, body) in enumerate(zip(*columns, strict=True))
    ]


def sketch_of(part: Part) -> str:
    """Two characters for each of the longest words that are read just before it."""
    return "".join(_word_marks(part)[:_SKETCHED])


def share_of(sketch: str, part: Part) -> float:
    """How much of a sketch is read just before a part."""
    marks = _word_marks(part)
    return sum(sketch[at : at + 2] in marks for at in range(0, len(sketch), 2)) / max(1, len(sketch) // 2)


def _word_marks(part: Part) -> list[str]:
    words = dict.fromkeys(re.findall(r"\w+", _lead(part).casefold()))
    return [_digest(word)[:2] for word in sorted(words, key=len, reverse=True)]


def _lead(part: Part) -> str:
    """The last of the prose before it, or else of the effects."""
    lead = ""
    for each in reversed(prose_before(part) or (part.before or ())[-1:]):
        lead = lead if len(lead) >= _ENOUGH else f"{each} {lead}"
    return lead.strip()


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text


def _digests(keys: Sequence[Hashable]) -> Iterator[str]:
    counts, seen = Counter(keys), Counter[Hashable]()
    for key in keys:
        seen[key] += 1
        yield _digest(f"{key!a} {seen[key]} {counts[key]}") if key else NOTHING


def _digest(text: str) -> str:
    return urlsafe_b64encode(sha256(text.encode(errors="replace")).digest()[:3]).decode()
