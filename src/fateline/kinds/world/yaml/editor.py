"""Where the ids of a world are used, for an editor."""

from fateline.desk.yaml.sections import Sections
from fateline.kinds.world.yaml import FORMAT
from fateline.kinds.world.yaml.catalogues import CATALOGUE
from fateline.kinds.world.yaml.conditions import AGGREGATES, NAMES
from fateline.kinds.world.yaml.names import BUILDING_METERS, METERS

_METERS = " ".join(METERS)

LANGUAGE = Sections(
    FORMAT.shape,
    under={
        **{name: name for name in ("terrain", "scenery", "zones", "buildings", "guests", "staff", *METERS)},
        **dict.fromkeys(("on", "beside"), "terrain"),
        **dict.fromkeys(("inside", "outside"), "zones"),
        **dict.fromkeys(("litter", "takes"), "incidents"),
        **dict.fromkeys(("building", "locked"), "buildings"),
        "sells": "products",
        "enacted": "policies",
        "without": _METERS,
    },
    after={
        **{name: name for name in ("guests", "staff", "buildings", "incidents")},
        "resolved": "incidents",
        "progress": "objectives",
        "queue": "buildings",
        "stock": "products",
    },
    given_to={
        **dict.fromkeys(("unlocked", "unlock", "lock"), ("buildings",)),
        **dict.fromkeys(("policy", "enact", "repeal"), ("policies",)),
        **dict.fromkeys(("happening", "end"), ("incidents",)),
        **dict.fromkeys(("met", "failed"), ("objectives",)),
        **dict.fromkeys(AGGREGATES, ("", "guests buildings")),
        "start": ("incidents", "zones"),
    },
    words=(*NAMES, *BUILDING_METERS),
    alone=_METERS,
    effects=("do", "after"),
    drawings=("map",),
    sorts={"meter": None, "symbol": None},
    shared=("catalogue", CATALOGUE),
).language("world-graph")
