"""Telling an author when a database does not hold their game under its own id."""

from collections.abc import Mapping

from fateline.authoring.identity_records import new_identity
from fateline.content.holdings import Holding
from fateline.core.kinship import identity_of


def notes_on(holdings: Mapping[str, Holding]) -> list[str]:
    """What is news: a game that is kept apart from its namesake, or that is recognized under a new id."""
    notes = []
    for name, holding in holdings.items():
        if other := holding.namesake:
            title = f', "{other.title}"' if other.title else ""
            note = f'{name}: an unrelated game has this id{title}. Each keeps its own saves: this is "{holding.id}".'
            own, identity = holding.fingerprints[0], identity_of(other)
            if not (own.is_written and own.token == identity):
                note += f' If they are one game, write "identity: {identity}" at the top of the source (a tag, in ink).'
            notes.append(note)
        elif holding.kin and holding.kin.id != holding.fingerprints[0].id:
            notes.append(
                f'{name}: this game had the id "{holding.kin.id}", and its saves go on. If it is another game, '
                f'write "identity: {new_identity()}" at the top of the source (a tag, in ink).'
            )
    return notes
