"""A small park, and a game in it, for updates to be tried on."""

from functools import cache

from tests.editions import (
    Hosted,
    keywords,
    source_of,
)
from tests.support import ROOT
from tests.world.support import FAIRGROUND, source

SEASIDE = ROOT / "src" / "fateline" / "games" / "sunny-intervals"
SECTIONS = [
    "buildings",
    "products",
    "guests",
    "staff",
    "incidents",
    "zones",
    "needs",
    "conditions",
    "opinions",
    "tastes",
    "objectives",
    "failures",
    "policies",
    "achievements",
    "scenery",
]
PARK = source(
    "E=====~\n.K....~\n......~",
    day=10,
    days=9,
    legend={"K": {"building": "kiosk"}},
    needs={"thirst": {"start": 500, "drift": 0}},
    products={"pop": {"price": 2}},
    buildings={"kiosk": {"sells": "pop"}, "hut": {}, "tower": {"work": 50}, "jetty": {"beside": "water"}},
    locked="hut",
    objectives={"open_up": {"when": "tick >= 2", "do": "cash += 100; unlock(hut)"}, "rich": {"when": "cash >= 9000"}},
    policies={"sale": {}},
    incidents={"fog": {}},
    schedule=[{"tick": 5, "do": "cash += 50; start(fog)"}, {"tick": 30, "do": "cash -= 7"}],
)


class Park(Hosted):
    def tick(self, ticks=1):
        return self.do("advance_ticks", ticks=ticks)

    def build(self, name, x, y):
        return self.do("build", definitionId=name, x=x, y=y, rotation=180)

    def count(self, counter):
        return self.stored["counters"][counter]

    @property
    def held(self):
        """The state, but for the count by which clients redraw."""
        return self.stored | {"revision": 0}


def under_way(source=PARK):
    return Park(source).tick(20)


def sections(source):
    return [source[key] for key in SECTIONS if key in source]


@cache
def bundled(name):
    source = source_of(FAIRGROUND if name == "fairground" else SEASIDE / f"{name}.yaml")
    for key, entries in source_of(SEASIDE / source.pop("catalogue")).items() if "catalogue" in source else ():
        own = source.get(key, {})
        source[key] = entries | {k: entries.get(k, {}) | v if isinstance(v, dict) else v for k, v in own.items()}
    reserved = keywords("world-graph") | {"water", "out_of_time"}
    return source, sorted({name for entries in sections(source) for name in entries} - reserved)
