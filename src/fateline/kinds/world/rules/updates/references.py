"""Finds and renames the content ids in a stored world. A domain is one type of definition."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Literal, get_args

from msgspec.structs import replace

from fateline.core.findings import quoted
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.language import MeterKind, Ref
from fateline.kinds.world.rules.saving.records import Stored

Domain = Literal[
    "building",
    "product",
    "guest_archetype",
    "staff_role",
    "incident",
    "zone",
    "need",
    "guest_condition",
    "opinion",
    "preference",
    "objective",
    "failure",
    "policy",
    "achievement",
]
DOMAINS: tuple[Domain, ...] = get_args(Domain)
DEFAULTABLE: tuple[Domain, ...] = ("building", "guest_archetype", "staff_role", "incident")
"""The domains that define entities. Those of a removed definition get `REMOVED_ID`, which a default step replaces."""
REMOVED_ID = ""

Rename = Callable[[str], str]

METER_KINDS: Mapping[str, MeterKind] = {
    "need": "need",
    "guest_condition": "condition",
    "opinion": "opinion",
    "preference": "preference",
}


def known_ids(catalog: Catalog, domain: Domain) -> Collection[str]:
    if domain in METER_KINDS:
        return {name for kind, name in catalog.meters.names if kind == METER_KINDS[domain]}
    indexes: Mapping[str, Collection[str]] = {
        "building": catalog.buildings.index,
        "product": catalog.products.index,
        "guest_archetype": catalog.archetypes.index,
        "staff_role": catalog.roles.index,
        "incident": catalog.incidents.index,
        "zone": catalog.tiles.zones,
        "objective": catalog.objectives.index,
        "failure": catalog.failures.index,
        "policy": catalog.policies.index,
        "achievement": catalog.achievements.index,
    }
    return indexes[domain]


def unresolved(catalog: Catalog, stored: Stored, domain: Domain) -> Iterator[str]:
    """An error message for each id of a domain that the game uses and the content lacks."""
    for name in missing(catalog, stored, domain):
        yield f"the {domain.replace('_', ' ')} {quoted(name)} does not exist"


def missing(catalog: Catalog, stored: Stored, domain: Domain) -> list[str]:
    used: set[str] = set()

    def note(name: str) -> str:
        used.add(name)
        return name

    _rename_uses(stored, domain, note)
    return sorted(used.difference(known_ids(catalog, domain), [REMOVED_ID]))


def rename_ids(stored: Stored, domain: Domain, rename: Rename) -> None:
    """Pass every id of a domain through `rename`, which gives `REMOVED_ID` to remove one."""
    _rename_uses(stored, domain, rename)
    rename_refs(stored, domain, rename)
    detailed = {"product": "restock", "staff_role": "service"}.get(domain)
    for member in stored.staff:
        if member.job and member.job.on == "building" and member.job.type == detailed:
            member.job = replace(member.job, detail=rename(member.job.detail))


def rename_refs(stored: Stored, kind: str, rename: Rename) -> None:
    """Rename what play has unlocked and locked."""
    for refs in (stored.unlocked, stored.locked):
        renamed = (Ref(ref.kind, rename(ref.id)) if ref.kind == kind else ref for ref in refs)
        refs[:] = [ref for ref in renamed if ref.id]


def _rename_uses(stored: Stored, domain: Domain, rename: Rename) -> None:
    guests, incidents = stored.guests, stored.incidents
    match domain:
        case "building":
            for placed in (*stored.buildings, *stored.sites):
                placed.definition_id = rename(placed.definition_id)
        case "product":
            for offer in (offer for building in stored.buildings for offer in building.offers):
                offer.product_id = offer.product_id and rename(offer.product_id)
            guests.product_id = [name and rename(name) for name in guests.product_id]
        case "guest_archetype":
            guests.archetype_id = list(map(rename, guests.archetype_id))
        case "incident":
            incidents.definition_id = list(map(rename, incidents.definition_id))
        case "staff_role":
            for member in stored.staff:
                member.role_id = rename(member.role_id)
        case "zone":
            for member in stored.staff:
                member.zone_id = (member.zone_id and rename(member.zone_id)) or None
            incidents.zone_id = [(name and rename(name)) or None for name in incidents.zone_id]
        case "objective" | "failure" | "policy" | "achievement":
            _rename_progress(stored, domain, rename)
        case _:
            columns = guests.meters.get(METER_KINDS[domain], {})
            carried = {name: values for name, values in columns.items() if any(v is not None for v in values)}
            guests.meters[METER_KINDS[domain]] = {new: v for name, v in carried.items() if (new := rename(name))}


def _rename_progress(stored: Stored, domain: Domain, rename: Rename) -> None:
    def each(names: Collection[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(rename, names))))

    end = stored.resolution
    if domain == "objective":
        stored.objectives = {new: held for name, held in stored.objectives.items() if (new := rename(name))}
        stored.resolution = end and replace(end, objectives_met=tuple(sorted(each(end.objectives_met))))
    elif domain == "failure":
        stored.failures = {new: held for name, held in stored.failures.items() if (new := rename(name))}
        stored.resolution = end and replace(
            end, failure_id=end.failure_id and (rename(end.failure_id) or end.failure_id)
        )
    elif domain == "policy":
        stored.policies = each(stored.policies)
    else:
        stored.achievements = each(stored.achievements)
