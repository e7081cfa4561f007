"""The table of distances, which is swept for many goals at once, agrees with a search for each goal."""

import random

import numpy as np

from fateline.kinds.world.rules import routes
from tests.world.support import Park

SIDE = 24


def test_routes_after_building_and_demolishing_are_those_of_a_fresh_search():
    chance, compared = random.Random(1), 0
    rows = ["E" + "=" * (SIDE - 1), *("".join(chance.choices(".=~", (20, 2, 2), k=SIDE)) for _ in range(SIDE - 1))]
    park = Park.of(
        "\n".join(rows),
        products={"pop": {"price": 1}, "bun": {"price": 1}},
        buildings={"stall": {"sells": ["pop", "bun"], "cost": 1}, "hall": {"size": "3x2", "cost": 1}},
    )
    for step in range(100):
        placements = park.state.kind_state.placements
        if step > 20 and chance.random() < 0.2:
            refusal = park.attempt("demolish", buildingId=f"building:{chance.choice(placements).number}")
        else:
            # Half are beside another building, so that doors are covered and corners shut off.
            near = chance.choice(placements) if placements and chance.random() < 0.5 else None
            x, y = (at + chance.randint(-1, 1) for at in (near.x, near.y)) if near else chance.sample(range(SIDE), 2)
            refusal = park.build(chance.choice(["stall", "stall", "hall"]), x, y, chance.choice([0, 90, 180, 270]))
        if refusal is None and step > 50:
            world = park.tick().state.kind_state
            tiles, layout = world.layout.catalog.tiles, world.layout
            goals = [*(layout.doors[number] for number in world.offers.number.tolist()), tiles.exits]
            assert np.array_equal(layout.distance.T, [routes.search(tiles, layout.passable, goal) for goal in goals])
            compared += 1
    assert compared > 15
