"""Where the ids of a simulation are used, for an editor."""

from fateline.desk.yaml.sections import Sections
from fateline.kinds.simulation.rules.content import DIMENSIONS
from fateline.kinds.simulation.yaml import FORMAT
from fateline.kinds.simulation.yaml.conditions import IDS, KNOWN, PREDICATES

LANGUAGE = Sections(
    FORMAT.shape,
    under={
        **{name: f"{name}s" for name in ("skill", "home", "place", "employer", "chain", "job", "course")},
        **{name: name for name in ("skills", "traits", "items")},
        **dict.fromkeys(("staff", "landlord", "meet"), "characters"),
        "to": "places",
        "conflicts_with": "traits",
        "promotion": "jobs",
        "business": "businesses",
    },
    after={
        **dict.fromkeys(DIMENSIONS, "characters"),
        **dict.fromkeys(("revenue", "expenses"), "businesses"),
        "skill": "skills",
        "step": "chains",
    },
    given_to={
        **{name: [section] for name, (section, _) in PREDICATES.items()},
        "give": ["items"],
        "take": ["items"],
        "unlock": ["courses places"],
        "offer": ["offers"],
        "later": ["events"],
    },
    compared_with={name: section for name, (_, section) in IDS.items()},
    words=KNOWN,
    effects=("do", "effects", "economy", "drift", "rivals"),
).language("simulation")
