"""Whether two fingerprints are of one game. An identity is weighed first, and prose where there is none in common."""

import re
from collections.abc import Sequence
from enum import IntEnum

from fateline.core.campaign import authored_version
from fateline.core.canonical import hash_of
from fateline.core.fingerprints import SAMPLE, Fingerprint, weight_of

_A_FAIR_PART, _HALF, _MOST = 0.25, 0.5, 0.75
_A_SENTENCE, _A_PARAGRAPH = 32, 128
"""Weights of text, which are about its letters."""
_PLACEHOLDER_TITLE = re.compile(r"(untitled|my|new|first|a|the|ink|story|game|adventure|test|demo|draft|main|\d)*+")


class Kinship(IntEnum):
    NONE = 0
    ALIKE = 1
    RECORDED = 2
    CLAIMED = 3
    """The author has just written the other's identity into the source."""
    WRITTEN = 4


def kinship(new: Fingerprint, old: Fingerprint) -> Kinship:
    """How surely `new` is a version of the game that `old` is a version of."""
    if new.is_written and not old.is_written and new.token == identity_of(old):
        return Kinship.CLAIMED
    if new.token and new.token == old.token:
        if _is_copy(new, old):
            return Kinship.NONE
        if new.is_written:
            return Kinship.WRITTEN
        return Kinship.RECORDED if _is_anything_left(new, old) else Kinship.NONE
    if new.is_written and old.token:
        return Kinship.NONE
    if new.is_written and new.token == old.id:  # Anyone may write a common id, so it needs some likeness too.
        return Kinship.RECORDED if _is_anything_left(new, old) else Kinship.NONE
    return Kinship.ALIKE if _share_an_id(new, old) and _is_alike(new, old) else Kinship.NONE


def identity_of(game: Fingerprint) -> str:
    """What a source writes to claim a game, even one that has no identity of its own."""
    return game.token or f"v-{hash_of([game.id, game.version])[:12]}"


def closeness(new: Fingerprint, old: Fingerprint) -> tuple[bool, bool, int, float] | None:
    """Sorts the games that `new` may be a version of, the likeliest last. None for one that it is not."""
    rank = kinship(new, old)
    return (rank > Kinship.ALIKE, new.id == old.id, rank, nearness(new, old)) if rank else None


def nearness(new: Fingerprint, old: Fingerprint) -> float:
    """The share of their prose that two versions have in common, and 1 more if they are the same version."""
    return _all_prose(new, old).of_larger + (new.version == old.version)


def _is_copy(new: Fingerprint, old: Fingerprint) -> bool:
    """Whether a source, or its folder, was copied with its identity to begin another game."""
    is_elsewhere = bool(new.folder and old.folder) and new.folder != old.folder
    if not _share_an_id(new, old) and _titles_differ(new, old):
        return True
    if new.id == old.id:
        return is_elsewhere and not new.is_written and _is_rewritten(new, old)
    return (is_elsewhere or not _share_an_id(new, old)) and _is_rewritten(new, old)


def _is_anything_left(new: Fingerprint, old: Fingerprint) -> bool:
    return not _is_rewritten(new, old) or _share_names(new, old)


def _is_rewritten(new: Fingerprint, old: Fingerprint) -> bool:
    """Whether there is next to no prose in common. Of a sentence or less, that tells only under another title."""
    is_telling = min(map(_length, (new, old))) > _A_SENTENCE or _titles_differ(new, old)
    return is_telling and _all_prose(new, old).of_smaller < _A_FAIR_PART / 2 and not _share_words(new, old)


def _is_alike(new: Fingerprint, old: Fingerprint) -> bool:
    own = _Overlap(new.sentences, old.sentences)
    if min(weight_of(new.borrowed), weight_of(old.borrowed)) >= 2 * _A_SENTENCE:
        return own.of_smaller >= _HALF or _is_same_beginning(new, old, own)
    if _titles_differ(new, old):
        return own.of_smaller >= (_A_FAIR_PART if own.shared >= 2 * _A_PARAGRAPH else _MOST)
    if own.of_smaller >= _A_FAIR_PART or _share_words(new, old) or new.version == old.version:
        return True
    if new.token and old.token:
        return False
    # With no second identity to speak against it, a title or a version that someone chose speaks for the id.
    is_vouched_for = not _PLACEHOLDER_TITLE.fullmatch(_letters(old.title)) and bool(new.title)
    if is_vouched_for or authored_version(new.version) == new.version:
        return _is_anything_left(new, old)
    return not _length(old) or (not new.token and not old.token and max(map(_length, (new, old))) <= _A_SENTENCE)


def _is_same_beginning(new: Fingerprint, old: Fingerprint, own: "_Overlap") -> bool:
    """For two games from a starter, whose text, names and title everyone is given, and little else in common."""
    if min(own.new, own.old) >= _A_PARAGRAPH:
        return own.of_smaller >= _A_FAIR_PART
    if new.is_written or _titles_differ(new, old):
        return False
    if new.token and old.token:
        return new.directory == old.directory != ""
    borrowed = _Overlap(new.borrowed, old.borrowed)
    # An author does not take back every change, put the starter's words back, and make other changes.
    return not (new.token and own.new and own.old and not own.shared and borrowed.new > borrowed.shared)


def _share_an_id(new: Fingerprint, old: Fingerprint) -> bool:
    return new.id == old.id or old.id in new.was or new.id in old.was


def _share_names(new: Fingerprint, old: Fingerprint) -> bool:
    names = _Overlap(new.names, old.names)
    return names.shared > _A_FAIR_PART * min(names.new, names.old)


def _share_words(new: Fingerprint, old: Fingerprint) -> bool:
    return _Overlap(new.words, old.words).of_larger >= _HALF


def _all_prose(new: Fingerprint, old: Fingerprint) -> "_Overlap":
    ours, theirs = (sorted(each.sentences + each.borrowed)[:SAMPLE] for each in (new, old))
    return _Overlap(ours, theirs)


def _length(game: Fingerprint) -> int:
    return weight_of(game.sentences + game.borrowed)


def _titles_differ(new: Fingerprint, old: Fingerprint) -> bool:
    return bool(new.title and old.title) and _letters(new.title) != _letters(old.title)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


class _Overlap:
    """The weight of two sets of hashes, and of what they share, over the range in which both are complete."""

    def __init__(self, new: Sequence[int], old: Sequence[int]) -> None:
        end = min((each[-1] for each in (new, old) if len(each) == SAMPLE), default=None)
        ours, theirs = ({each for each in hashes if end is None or each <= end} for hashes in (new, old))
        self.new, self.old, self.shared = weight_of(ours), weight_of(theirs), weight_of(ours & theirs)

    @property
    def of_smaller(self) -> float:
        """A word or two may be the whole of one game and be in any other, so beside a longer one it counts as more."""
        return self.shared / max(1, min(self.new, self.old), min(max(self.new, self.old), _A_SENTENCE // 2))

    @property
    def of_larger(self) -> float:
        return self.shared / max(1, self.new, self.old)
