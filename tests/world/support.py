"""Small worlds written as source, and a player's hands on one."""

import json
from pathlib import Path

import fateline
from fateline.authoring import build
from tests.support import engine_of

FAIRGROUND = Path(__file__).with_name("fairground.yaml")
"""A world that uses every rule."""


def source(map="E====\n.....\n.....", **sections):
    """One guest who stays and never tires, unless the sections say otherwise."""
    usual = {
        "id": "park",
        "title": "Park",
        "kind": "world-graph",
        "map": map,
        "arrivals": {"every": 1, "most": 1},
        "guests": {"guest": {"stay": 10_000, "cash": 100, "patience": 100, "satisfaction": 50}},
        "objectives": {"never": {"when": "false"}},
    }
    return usual | sections


def world(*map, **sections):
    return build(source(*map, **sections))


def stored(engine, state):
    return json.loads(engine.serialize(state))["kindState"]


def faults_of(document):
    """Each error's code and path."""
    try:
        fateline.load_registry([document])
    except fateline.ContentError as error:
        return [(finding.code, finding.path) for finding in error.findings]
    return []


class Park:
    def __init__(self, document, seed="s", **ports):
        self.engine = engine_of(document, **ports)
        self.state = self.engine.create_game(document["campaign"]["id"], seed=seed).state

    @classmethod
    def of(cls, *map, **sections):
        return cls(world(*map, **sections))

    def attempt(self, action_id, **params):
        self.result = self.engine.submit_action(self.state, action_id, params)
        self.state = self.result.state
        return self.result.error and self.result.error.code

    def do(self, action_id, **params):
        assert self.attempt(action_id, **params) is None
        return self

    def tick(self, ticks=1):
        return self.do("advance_ticks", ticks=ticks)

    def build(self, definition_id, x, y, rotation=0):
        return self.attempt("build", definitionId=definition_id, x=x, y=y, rotation=rotation)

    def hire(self, role_id, **posting):
        staff_id = self.do("hire_staff", definitionId=role_id).view.staff[-1].id
        if posting:
            self.do("assign_staff", staffId=staff_id, **posting)
        return staff_id

    @property
    def view(self):
        return self.engine.view(self.state).kind_view

    @property
    def stored(self):
        return stored(self.engine, self.state)

    @property
    def guest(self):
        return self.view.guests[0]

    def count(self, counter):
        return self.stored["counters"][counter]


def any_move(engine, state, chance):
    """A move with little regard for sense: builds land on guests, staff, doors and gates."""
    roll = chance.random()
    view = engine.view(state).kind_view if roll < 0.6 else None
    if roll < 0.3 and view.build_options:
        spots = [*view.guests, *view.staff, *view.map.exits, *view.map.spawn_points]
        spots += [door for building in view.buildings for door in building.entrances]
        spot, option = chance.choice(spots), chance.choice(view.build_options)
        where = {"x": spot.x + chance.choice((0, 0, -1, 1)), "y": spot.y + chance.choice((0, 0, -1, 1))}
        return "build", {"definitionId": option.definition_id, "rotation": chance.choice((0, 90, 180, 270)), **where}
    if roll < 0.6:
        return "advance_ticks", {"ticks": chance.randint(1, min(12, view.scenario.max_ticks_per_action))}
    moves = engine.moves(state)
    verb = chance.choice(sorted({move.action_id for move in moves}) + ["hire_staff", "assign_staff"] * 2)
    move = chance.choice([move for move in moves if move.action_id == verb] or moves)
    return move.action_id, move.params


def wander(engine, state, chance, moves):
    """Each state before a move, the move, and its result."""
    for _ in range(moves):
        if state.status != "active":
            return
        move = any_move(engine, state, chance)
        result = engine.submit_action(state, *move)
        yield state, move, result
        state = result.state
