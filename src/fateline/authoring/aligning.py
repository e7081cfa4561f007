"""Giving two versions of a game one id, so that they are compared as play would meet them."""

from fateline.content.archive import Archive
from fateline.content.holdings import Holding, holdings_of, ids_of
from fateline.content.registry import Registry


def arrivals(old: Registry, new: Registry) -> dict[str, Holding]:
    """What an archive that held `old` would take each game of `new` for."""
    held = {each.id: [each.fingerprint.sampled()] for each in old.games()}
    return holdings_of({each.id: each.fingerprint for each in new.games()}, held)


def aligned(old: Registry, new: Registry, archive: Archive | None) -> tuple[Registry, Registry]:
    """Both, with their games under the ids that `archive` holds the new ones by, or else under the old ids."""
    earlier = ids_of(arrivals(old, new))
    for name in {each.id for each in old.games()}.intersection(earlier).difference(earlier.values()):
        if old.latest(earlier[name]) is None:
            earlier[name] = name  # Namesakes are compared too, though play would keep them apart.
    held = earlier if archive is None else ids_of(archive.holdings(new))
    before = {earlier[name]: held[name] for name in earlier}
    kept = {each.id for each in old.games()} - before.keys()
    return old.held_as({name: each for name, each in before.items() if each not in kept}), new.held_as(held)
