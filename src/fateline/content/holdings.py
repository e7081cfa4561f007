"""Which of an archive's games each arriving one is a version of, and the id that it is held under there.

A game is held under the first id that the archive knew it by. If another game has that id, it gets a number after it.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

import msgspec

from fateline.core.campaign import Campaign
from fateline.core.fingerprints import Fingerprint
from fateline.core.kinship import closeness, nearness

Held: TypeAlias = Mapping[str, Sequence[Fingerprint]]
"""For each game, the latest version that came with each of its identities, newest first.

One that came before any identity is kept too.
"""

_MOST_IDENTITIES = 16
"""Every build without the lock file brings another."""


class Holding(NamedTuple):
    """`fingerprints` are what is to be held under `id` once the game has arrived."""

    id: str
    fingerprints: Sequence[Fingerprint]
    kin: Fingerprint | None = None
    """The version that it was recognized by."""
    namesake: Fingerprint | None = None
    """The unrelated game that has its id, if this is its first arrival."""
    replaces: tuple[str, ...] = ()
    """The ids under which the same source was kept apart, until its author wrote this game's identity in it."""


def holdings_of(arriving: Mapping[str, Fingerprint], held: Held) -> dict[str, Holding]:
    """No two games that arrive together are taken for one."""
    pairs = [
        (rank, name, held_id, old)
        for name, new in arriving.items()
        for held_id, fingerprints in held.items()
        if not _are_written_apart(new, fingerprints)
        for old in fingerprints
        if (old.token or _is_nearest(new, old, fingerprints)) and (rank := closeness(new, old))
    ]
    found: dict[str, Holding] = {}
    for _, name, held_id, old in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if name not in found and all(each.id != held_id for each in found.values()):
            new = arriving[name]
            strays = (other for other, each in held.items() if other != held_id and _is_stray(new, other, each))
            found[name] = Holding(held_id, _after(new, old, held[held_id]), old, replaces=tuple(strays))
    for name, new in arriving.items():
        if name not in found and name not in held:
            found[name] = Holding(name, [new.sampled()])
        elif name not in found:
            free = _free_id(name, {*held, *arriving, *(each.id for each in found.values())})
            found[name] = Holding(free, [new.sampled()], namesake=next(iter(held[name]), None))
    return found


def archived_holdings(
    campaigns: Collection[Campaign], held: Held, digests: Mapping[tuple[str, str], str]
) -> dict[str, Holding]:
    """As `holdings_of`. An epoch with no identity that is archived already stays where it is."""
    settled = {
        each.id: Holding(each.id, held.get(each.id, ()))
        for each in campaigns
        if not each.has_identity and digests.get((each.id, each.version)) == each.digest
    }
    arriving = {each.id: each.fingerprint for each in campaigns if each.id not in settled}
    return settled | holdings_of(arriving, {**held, **dict.fromkeys(settled, ())})


def replaced_in(holdings: Mapping[str, Holding]) -> set[str]:
    return {name for each in holdings.values() for name in each.replaces} - set(ids_of(holdings).values())


def ids_of(holdings: Mapping[str, Holding]) -> dict[str, str]:
    return {name: each.id for name, each in holdings.items()}


def _are_written_apart(new: Fingerprint, held: Sequence[Fingerprint]) -> bool:
    tokens = {each.token for each in held if each.token}
    return new.is_written and bool(tokens) and new.token not in tokens


def _is_nearest(new: Fingerprint, old: Fingerprint, held: Sequence[Fingerprint]) -> bool:
    """A version with no identity is open to what is as near to it as all that have been taken for it so far."""
    return all(nearness(new, old) >= nearness(each, old) for each in held if each.token)


def _is_stray(new: Fingerprint, held_id: str, held: Sequence[Fingerprint]) -> bool:
    if not (new.is_written and new.directory and held) or (last := held[0]).is_written or held_id == last.id:
        return False
    return (last.id, last.directory) == (new.id, new.directory) and nearness(new, last) >= 0.5


def _after(new: Fingerprint, kin: Fingerprint, held: Sequence[Fingerprint]) -> list[Fingerprint]:
    was = tuple(each for each in dict.fromkeys((*kin.was, kin.id, *new.was)) if each != new.id)
    latest = msgspec.structs.replace(new.sampled(), was=was)
    if not new.token:
        latest = msgspec.structs.replace(latest, token=kin.token, is_written=kin.is_written)
    return [latest, *(each for each in held if each.token != latest.token)][:_MOST_IDENTITIES]


def _free_id(name: str, taken: Collection[str]) -> str:
    return next(free for number in count(2) if (free := f"{name}-{number}") not in taken)
