"""Whether two fingerprints are of one game. A recorded identity is weighed first, and likeness where there is none."""

import re
from collections.abc import Sequence
from enum import IntEnum

from fateline.core.canonical import hash_of
from fateline.core.fingerprints import SAMPLE, Fingerprint, weight_of

_A_SENTENCE = 20
_LITTLE = 40
_A_PARAGRAPH = 120
_A_PAGE = 500
"""Weights of text, which are about its bytes."""
_FROM_A_STARTER = 5
"""So many sentences of a starter show that a game began as one."""


class Kinship(IntEnum):
    NONE = 0
    ALIKE = 1
    RECORDED = 2
    CLAIMED = 3
    """The author has just written the other's identity into the source."""
    WRITTEN = 4


def kinship(new: Fingerprint, old: Fingerprint) -> Kinship:
    """How surely `new` is a version of the game that `old` is a version of."""
    shares_id = new.id == old.id or old.id in new.was or new.id in old.was
    if new.token and new.token == old.token:
        if new.is_written and not old.is_written:
            return Kinship.CLAIMED
        is_copy = not shares_id and _titles_differ(new, old)
        if is_copy or not _has_trace(new, old):
            return Kinship.NONE
        return Kinship.WRITTEN if new.is_written else Kinship.RECORDED
    if new.is_written and old.token:
        return Kinship.NONE
    if new.is_written and new.token == identity_of(old):
        return Kinship.CLAIMED
    if new.is_written and new.token == old.id:  # Anyone may write a common id, so it needs some likeness too.
        return Kinship.RECORDED if _has_trace(new, old) else Kinship.NONE
    return Kinship.ALIKE if shares_id and _is_alike(new, old) else Kinship.NONE


def identity_of(game: Fingerprint) -> str:
    """What a source writes to claim a game, even one that has no identity of its own."""
    return game.token or f"v-{hash_of([game.id, game.version])[:12]}"


def closeness(new: Fingerprint, old: Fingerprint) -> tuple[bool, bool, int, float] | None:
    """Sorts the games that `new` may be a version of, the likeliest last. None for one that it is not."""
    rank = kinship(new, old)
    return (rank > Kinship.ALIKE, new.id == old.id, rank, _likeness(new, old)) if rank else None


def _likeness(new: Fingerprint, old: Fingerprint) -> float:
    """How much of the smaller one's text the other has too, from 0 to 1."""
    own, borrowed = _Overlap(new.sentences, old.sentences), _Overlap(new.borrowed, old.borrowed)
    return _share(own.shared + borrowed.shared, own.new + borrowed.new, own.old + borrowed.old)


def _share(shared: int, new: int, old: int) -> float:
    """A word or two may be the whole of one game and be in any other, so a game counts as at least a sentence."""
    return shared / max(1, min(new, old), min(max(new, old), _A_SENTENCE))


def _has_trace(new: Fingerprint, old: Fingerprint) -> bool:
    """Whether anything is left of the old game, or the file has been written over with another."""
    if new.title and new.title == old.title:
        return True
    if _likeness(new, old) >= 0.15 or _Overlap(new.phrases, old.phrases).of_larger >= 0.3:
        return True
    is_tiny = max(weight_of(each.sentences + each.borrowed) for each in (new, old)) < _LITTLE
    return not _titles_differ(new, old) and (is_tiny or _Overlap(new.names, old.names).of_larger >= 0.5)


def _is_alike(new: Fingerprint, old: Fingerprint) -> bool:
    own = _Overlap(new.sentences, old.sentences)
    is_unrecorded = not (new.token and old.token)
    if min(len(new.borrowed), len(old.borrowed)) >= _FROM_A_STARTER:
        # Everyone starts from the same text, names and title, so only what was added to them tells.
        if own.of_smaller >= 0.4:
            return True
        is_bare = min(map(weight_of, (new.sentences, old.sentences))) < _A_PARAGRAPH
        return is_bare and is_unrecorded and not new.is_written and not _titles_differ(new, old)
    if is_unrecorded and not (old.sentences or old.borrowed):
        return not _titles_differ(new, old)
    if not new.token and not old.token and (new.title == old.title != "" or "+" not in new.version):
        return _has_trace(new, old)
    if new.title == old.title and _letters(new.title) not in ("", _letters(new.id)):
        return own.of_smaller >= 0.15 or _Overlap(new.names, old.names).of_larger >= 0.5
    shorter, longer = sorted(map(_letters, (new.title, old.title)), key=len)
    is_retitled = shorter not in longer
    if own.shared >= _A_PAGE:
        return own.of_smaller >= (0.4 if is_retitled else 0.15)
    # So little text may be shared by chance, and two identities from two folders speak against it.
    if not is_unrecorded and new.folder != old.folder and (is_retitled or not shorter):
        return own.of_smaller >= 0.9
    return new.version == old.version or own.of_smaller >= (0.75 if is_retitled else 0.4)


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
        return _share(self.shared, self.new, self.old)

    @property
    def of_larger(self) -> float:
        return self.shared / max(1, self.new, self.old)
