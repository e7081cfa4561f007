"""What speaks for an old part and a new one being the same."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fateline.kinds.story.rules.matching.likeness import Likeness
from fateline.kinds.story.rules.matching.parts import Part, Sort, prose_before

ALIKE = 0.5
_FAINT = 0.4
_LEAD = 6
"""What was read before a choice outweighs all that follows it, since that is where a waiting game stands."""
_FADING, _STILL_FRESH = 0.55, 0.85
"""What a thing that was read still counts for after another, in the old story and in the new."""


class Verdict(NamedTuple):
    score: float = 0
    """0 if nothing speaks for the pair but, perhaps, its position."""
    is_telling: bool = False
    """Whether it holds wherever the two stand."""


class Evidence:
    def __init__(self, sort: Sort, old: Sequence[Part], new: Sequence[Part]) -> None:
        self._sort, self._old, self._new = sort, old, new
        self.like = Likeness(*((text for part in parts for text in texts_of(part)) for parts in (old, new)))
        self.shared_flows = {part.within for part in old if not part.gone} & {part.within for part in new}

    def __call__(self, old: Part, new: Part) -> Verdict:
        text = self._text(old, new)
        is_home = old.within == new.within
        if text < ALIKE and self._sort != "choices":
            return Verdict()
        score = text + 0.3 * is_home + 0.2 * (old.near == new.near != "")
        own = text * self._rarity(old, new, "", "") if self._sort in ("lines", "alternatives") else 0
        if self._sort == "lines":
            return Verdict(score, own > (0.55 if is_home else 0.7))
        body = self.like(old.body, new.body) if old.body and new.body else 0
        if self._sort == "choices" and text < 1 and not self._is_reworded(old, new, text, body):
            return Verdict()
        lead, fit = self._lead(old, new)
        body, does = body * (body >= _FAINT), bool(old.does) and old.does == new.does
        follows = body * self._rarity(old, new, (old.body,), (new.body,))
        follows += does * self._rarity(old, new, (old.does,), (new.does,))
        is_telling = lead > 0.26 or follows >= ALIKE or own > 0.55
        if not is_home and not self.shared_flows & {old.within, new.within} and not (lead or body or own):
            return Verdict()
        if not (is_telling or fit > ALIKE or (own and is_home)):
            return Verdict()
        return Verdict(score + _LEAD * lead + fit + body + follows + 0.1 * (old.goes == new.goes), is_telling)

    def _text(self, old: Part, new: Part) -> float:
        if self._sort != "calls":
            return self.like(old.text, new.text)
        olds, news = self._counts
        return float(old.text == new.text or not (news[old.text, ""] or olds[new.text, ""]))

    def _is_reworded(self, old: Part, new: Part, text: float, body: float) -> bool:
        """A choice whose label and body have both changed is a new one, unless they were only touched up."""
        if not old.text or not new.text:
            return False
        if old.within != new.within and text < ALIKE and len(self.like.words(old.body or "")) < 3:
            return False
        if body == 1 or old.body is None:
            return body == 1 or text >= 0.75
        if not old.body and not new.body:
            body = ALIKE if old.goes in (None, new.goes) else 0
        return old.does in (None, new.does) and text + body >= 1

    def _lead(self, old: Part, new: Part) -> tuple[float, float]:
        """How well what is read before them agrees: weighed by how late and how rare each thing is, and plainly."""
        if old.before is None or new.before is None:
            return 0, 0
        if not old.before or not new.before:
            return 0, float(old.before == new.before)
        lead, fit, weight = 0.0, 0.0, 1.0
        lost, fresh = self._changed
        for one in reversed(old.before):
            best = 0.0
            for age, other in enumerate(reversed(new.before)):
                alike = 1.0 if one == other else self.like(one, other) if one in lost and other in fresh else 0.0
                if alike >= _FAINT:
                    best = max(best, alike)
                    lead = max(lead, alike**0.5 * weight * _STILL_FRESH**age * self._rarity(old, new, one, other))
            fit += best
            if self._counts[0][old.text, one] == 1:
                weight *= _FADING
        return lead, fit / max(len(old.before), len(new.before))

    def _rarity(self, old: Part, new: Part, one: Hashable, other: Hashable) -> float:
        """1 for a thing that goes with no other part of the same words."""
        olds, news = self._counts
        return 1 / max(olds[old.text, one], news[new.text, other], 1) ** 2

    @cached_property
    def _changed(self) -> tuple[set[str], set[str]]:
        """The prose that only the old story has, and only the new. One may be the other reworded."""
        olds, news = (
            {each for part in parts if not part.gone for each in prose_before(part)} for parts in (self._old, self._new)
        )
        return olds - news, news - olds

    @cached_property
    def _counts(self) -> list[Counter[Hashable]]:
        return [
            Counter(
                (part.text, each)
                for part in parts
                for each in ({"", (part.body,), (part.does,), *(part.before or ())} if not part.gone else ())
            )
            for parts in (self._old, self._new)
        ]


def texts_of(part: Part) -> Iterator[str]:
    yield from filter(None, (part.text, part.body))
    yield from prose_before(part)
