"""A few characters for each id that a game holds, by which it is known again when the game's own epoch is missing."""

from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from hashlib import sha256
from string import ascii_letters, digits
from typing import NamedTuple

from fateline.kinds.story.rules.matching.parts import EFFECT, Part

NOTHING = "..."
WIDTH = 11
_DIGITS = digits + ascii_letters


class Sign(NamedTuple):
    """Each digest also covers which of its equals in the procedure the part is, and how many those are."""

    words: str
    lead: str
    """Its words with the last thing that is read before it."""
    body: str
    position: str
    count: str
    """Of the parts of its sort in the procedure."""

    @classmethod
    def read(cls, text: str) -> "Sign":
        return cls(text[:3], text[3:6], text[6:9], text[9], text[10])

    def is_of_more_than(self, count: int) -> bool:
        """Whether its procedure had a few more parts than this."""
        return 0 < (_DIGITS.find(self.count) - count) % len(_DIGITS) < len(_DIGITS) // 4


def signs_of(parts: Sequence[Part]) -> dict[str, Sign]:
    """For the parts of one sort in one procedure."""
    words = [part.label or _plain(part.text) for part in parts]
    leads = [_lead(part) and (own, _lead(part)) for part, own in zip(parts, words, strict=True)]
    bodies = [_plain(part.body or "") or (part.does and (part.does, part.goes)) for part in parts]
    twins = Counter(leads)
    leads_and_bodies = [lead and (lead, twins[lead] > 1 and body) for lead, body in zip(leads, bodies, strict=True)]
    columns = _digests([(each,) for each in words]), _digests(leads_and_bodies), _digests(bodies)
    count = _DIGITS[len(parts) % len(_DIGITS)]
    return {
        part.id: Sign(own, lead, body, _DIGITS[index % len(_DIGITS)], count)
        for index, (part, own, lead, body) in enumerate(zip(parts, *columns, strict=True))
    }


def _lead(part: Part) -> str:
    """Prose, if there is any."""
    before = part.before or ("",)
    return _plain(next((each for each in reversed(before) if not each.startswith(EFFECT)), before[-1]))


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text


def _digests(keys: Sequence[Hashable]) -> Iterator[str]:
    counts, seen = Counter(keys), Counter[Hashable]()
    for key in keys:
        seen[key] += 1
        text = f"{key!a} {seen[key]} {counts[key]}"
        yield urlsafe_b64encode(sha256(text.encode()).digest()[:3])[:3].decode() if key else NOTHING
