"""Why an action is unavailable whatever its target. Actions, the view and the scene all use these checks."""

from collections import Counter

from fateline.kinds.world.rules import limits
from fateline.kinds.world.rules.catalog import Catalog
from fateline.kinds.world.rules.language import Ref
from fateline.kinds.world.rules.state import CLOSED, OPEN, World


def build_blockers(catalog: Catalog, world: World) -> dict[str, tuple[str, ...]]:
    """For each building definition, the reason codes that prevent building it, in the order they are checked."""
    standing = Counter(placed.definition_id for placed in (*world.placements, *world.sites))
    room = catalog.offer_limit - catalog.offers_used(standing.elements())
    blockers = {}
    for entry in catalog.buildings.entries:
        most = catalog.building_limits.get(entry.id)
        checks = {
            "building_locked": Ref("building", entry.id) not in world.unlocked,
            "insufficient_funds": entry.construction_cost_cents > world.finances["cashCents"],
            "building_limit_reached": (most is not None and standing[entry.id] >= most)
            or catalog.offers_used([entry.id]) > room,
        }
        blockers[entry.id] = tuple(code for code, blocks in checks.items() if blocks)
    return blockers


def hire_blockers(catalog: Catalog, world: World) -> dict[str, tuple[str, ...]]:
    """For each staff role, the reason codes that prevent hiring one, in the order they are checked."""
    employed = Counter(member.role_id for member in world.staff.values())
    blockers = {}
    for role in catalog.roles.entries:
        checks = {
            "staff_limit_reached": employed[role.id] >= catalog.staff_limits.get(role.id, limits.STAFF)
            or len(world.staff) >= limits.STAFF,
            "insufficient_funds": role.hire_cost_cents > world.finances["cashCents"],
        }
        blockers[role.id] = tuple(code for code, blocks in checks.items() if blocks)
    return blockers


def verb_blockers(catalog: Catalog, world: World) -> dict[str, str | None]:
    """Every verb in the order it is listed, with the code that makes it unavailable, if any."""
    builds, hires = list(build_blockers(catalog, world).values()), hire_blockers(catalog, world).values()
    statuses = world.buildings.status.tolist()
    selling = any(
        status == OPEN and any(offer_def.product for offer_def in catalog.offer_defs[placed.definition_id])
        for placed, status in zip(world.placements, statuses, strict=True)
    )
    under_limit = any("staff_limit_reached" not in codes for codes in hires)

    def needs(exists: object) -> str | None:
        return None if exists else "unknown_entity"

    return {
        "build": builds[0][0] if builds and all(builds) else needs(builds),
        "demolish": needs(statuses),
        "hire_staff": None if () in hires else "insufficient_funds" if under_limit else "staff_limit_reached",
        "fire_staff": needs(world.staff),
        "assign_staff": needs(world.staff),
        "set_price": None if selling else "building_not_open",
        "open_building": needs(CLOSED in statuses),
        "close_building": needs(OPEN in statuses),
        "dismiss_alert": needs(world.alerts.live().any()),
        "advance_ticks": None,
    }
