"""How alike two texts are. A word counts for more the rarer it is in the story, and a typo hardly counts."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_CUT = re.compile("…[0-9a-f]{6}…")
_TYPO = 0.8
_LONGEST_WORD = 24


class Likeness:
    def __init__(self, old: Iterable[str], new: Iterable[str]) -> None:
        """The texts of each story, which are read only when two that differ are compared."""
        self._stories = old, new
        self._words: dict[str, tuple[str, ...]] = {}
        self._weighed: dict[str, tuple[dict[str, float], float]] = {}
        self._slips: dict[str, frozenset[str]] = {}

    def words(self, text: str) -> tuple[str, ...]:
        if (words := self._words.get(text)) is None:
            found = _WORD.findall(_CUT.sub(" ", text).casefold().replace("'", "").replace("’", ""))
            words = self._words[text] = tuple(found or "".join(text.split()))
        return words

    def __call__(self, one: str, other: str) -> float:
        """From 0 to 1, which is for the same words. Adding words costs less than replacing them."""
        if one == other or not one or not other:
            return float(one == other)
        (ones, total), (others, other_total) = self._weights(one), self._weights(other)
        if ones.keys() == others.keys():
            return 1.0
        shared = sum(weight for word, weight in ones.items() if word in others)
        slips = {slip: word for word in others if word not in ones for slip in self._slips_of(word)}
        for word in ones if slips else ():
            if word not in others and not slips.keys().isdisjoint(own := self._slips_of(word)):
                # Of two spellings, the rarer says nothing of how rare the word is.
                twin = slips[min(slips.keys() & own)]
                weight = min(ones[word], others[twin])
                total, other_total = total - ones[word] + weight, other_total - others[twin] + weight
                shared += _TYPO * weight
                slips = {slip: each for slip, each in slips.items() if each != twin}
        return shared and (shared / min(total, other_total) + 2 * shared / (total + other_total)) / 2

    def _weights(self, text: str) -> tuple[dict[str, float], float]:
        if (found := self._weighed.get(text)) is None:
            weights = {word: (self._counts[word] or 1) ** -0.5 for word in self.words(text)}
            found = self._weighed[text] = weights, sum(weights.values())
        return found

    @cached_property
    def _counts(self) -> Counter[str]:
        old, new = (Counter(word for text in set(each) for word in set(self.words(text))) for each in self._stories)
        return old | new

    def _slips_of(self, word: str) -> frozenset[str]:
        """Two words that share one differ by a letter, or by the order of their letters."""
        if (slips := self._slips.get(word)) is None:
            found = [word, " " + "".join(sorted(word))] if word.isalpha() and 2 < len(word) <= _LONGEST_WORD else []
            found += [word[:at] + word[at + 1 :] for at in range(len(word))] if found and len(word) > 3 else []
            slips = self._slips[word] = frozenset(found)
        return slips
