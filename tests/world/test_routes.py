"""A large map's routes are mended after a build, and must be those that a fresh start gives."""

import random

import numpy as np

from fateline.authoring import build
from fateline.kinds.world.rules import routes
from fateline.kinds.world.rules.layout import Layout
from tests.support import engine_of

SIDE = 80


def test_routes_after_building_and_demolishing_are_those_of_a_fresh_map(monkeypatch):
    chance, mended, mend = random.Random(1), [], routes.mend
    monkeypatch.setattr(routes, "mend", lambda *arguments: mended.append(mend(*arguments)) or mended[-1])
    rows = ["E" + "=" * (SIDE - 1), *("".join(chance.choices(".=~", (20, 2, 2), k=SIDE)) for _ in range(SIDE - 1))]
    source = {"id": "heath", "title": "Heath", "kind": "world-graph", "map": "\n".join(rows), "cash": 100_000}
    source["products"] = {"pop": {"price": 1}, "bun": {"price": 1}}
    source["buildings"] = {"stall": {"sells": ["pop", "bun"], "cost": 1}, "hall": {"size": "3x2", "cost": 1}}
    engine = engine_of(build(source))
    state = engine.create_game("heath", seed="s").state
    for step in range(260):
        placements = state.kind_state.placements
        if step > 60 and chance.random() < 0.2:
            move = "demolish", {"buildingId": f"building:{chance.choice(placements).number}"}
        else:
            # Half are beside another building, so that doors are covered and corners shut off.
            near = chance.choice(placements) if placements and chance.random() < 0.5 else None
            x, y = (at + chance.randint(-1, 1) for at in (near.x, near.y)) if near else chance.sample(range(SIDE), 2)
            name = chance.choice(["stall", "stall", "hall"])
            move = "build", {"definitionId": name, "x": x, "y": y, "rotation": chance.choice([0, 90, 180, 270])}
        result = engine.submit_action(state, *move)
        state = result.state
        if result.ok and step > 150 and chance.random() < 0.7:
            state = engine.submit_action(state, "advance_ticks", {"ticks": 1}).state
            layout = state.kind_state.layout
            assert np.array_equal(layout.distance, Layout(layout.catalog, layout.placements, layout.sites).distance)
    assert mended.count(True) > 15
