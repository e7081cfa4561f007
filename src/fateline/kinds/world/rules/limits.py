"""How large a world may be. Content past a limit is refused with `limit_exceeded`; play stops growing at one.

The magnitudes keep every score within 2**59 and every route cost within 2**30, so integer arrays cannot overflow.
"""

from fateline.core.canonical import MAX_INTEGER

MAP_SIDE = 256
EDGES_FROM_A_CELL = 32
EXITS = 256
ZONES = 256
GUESTS = 20_000
STAFF = 2_000
INCIDENTS = 50_000
SCENERY_PLACEMENTS = 10_000
TICKS_PER_ACTION = 10_000
CONDITION_DEPTH = 32

CATALOGUE_ENTRIES = 1_000
MAPS = 32
SCENARIOS = 32
ARCHETYPES = 64
METERS_OF_A_KIND = 64
ADJACENCY_EFFECTS = 16
ENTRANCES = 64

STEP_COST = 8_000
WEIGHT = 10**6  # score weights, adjacency deltas and service ticks
METER = 10**9  # meter ranges and deltas, curve points and incident amounts

_OFFERS = 2_000
_ROUTE_ENTRIES = 2**25


def offers_on(cells: int) -> int:
    """How many offers a map of this size holds. A building that sells nothing counts as one."""
    return min(_OFFERS, _ROUTE_ENTRIES // cells)


def saturate(value: int) -> int:
    """Clamp a running total to the integers that JSON carries exactly."""
    return value if -MAX_INTEGER <= value <= MAX_INTEGER else MAX_INTEGER if value > 0 else -MAX_INTEGER
