"""Applies declared renames to a stored world."""

from collections.abc import Collection
from functools import partial

from fateline.core.epochs import FOREVER, Pinned
from fateline.core.findings import quoted
from fateline.core.renames import Names, Renames
from fateline.kinds.world.rules.content import CATALOGUE_OF, WorldContent
from fateline.kinds.world.rules.saving.records import Stored
from fateline.kinds.world.rules.updates.references import DOMAINS, METER_KINDS, REMOVED_ID, rename_ids, rename_refs

SECTION_OF = {
    "building": "buildings",
    "product": "products",
    "guest_archetype": "guests",
    "staff_role": "staff",
    "incident": "incidents",
    "zone": "zones",
    "need": "needs",
    "guest_condition": "conditions",
    "opinion": "opinions",
    "preference": "tastes",
    "objective": "objectives",
    "failure": "failures",
    "policy": "policies",
    "achievement": "achievements",
    "terrain": "terrain",
    "scenery": "scenery",
}
"""The key under which a source has the things of each domain."""


def names_of(content: WorldContent) -> Names:
    names = {str(kind): {entry.id for entry in getattr(content, field)} for kind, field in CATALOGUE_OF.items()}
    names["zone"] = {zone.id for map_def in content.maps for zone in map_def.zones}
    return names | {"achievement": {entry.id for entry in content.achievements}}


def rename_world(stored: Stored, renames: Renames) -> Stored:
    """Changes the private `stored`. Raises `Pinned` if progress would be merged."""

    def renamed(domain: str, name: str) -> str:
        return renames(domain, name) or REMOVED_ID

    if renames:
        _check_distinct("objective", stored.objectives, renames)
        for domain, kind in METER_KINDS.items():
            _check_distinct(domain, stored.guests.meters.get(kind, {}), renames)
        for domain in DOMAINS:
            rename_ids(stored, domain, partial(renamed, domain))
        for domain in CATALOGUE_OF.keys() - set(DOMAINS):
            rename_refs(stored, domain, partial(renamed, domain))
    return stored


def _check_distinct(domain: str, names: Collection[str], renames: Renames) -> None:
    origins: dict[str, str] = {}
    for old in names:
        if (new := renames(domain, old)) and origins.setdefault(new, old) != old:
            both = f"{domain.replace('_', ' ')} {quoted(origins[new])} and {quoted(old)}"
            advice = 'name one of them under "dropped" instead'
            raise Pinned(f"the game has both the {both}, which are now one", advice=advice, wait=FOREVER)
