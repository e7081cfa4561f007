"""Seeded random play of a game of any kind."""

import random

from fateline.core.campaign import Content
from fateline.core.canonical import Json
from fateline.core.engine import PureEngine
from fateline.core.ids import CountingIds
from fateline.core.results import to_wire
from fateline.core.version import VERSION
from fateline.replay.fixtures import Config, Fixture, Submission


def random_fixture(content: Content, campaign_id: str, seed: str, *, moves: int = 100) -> Json:
    """A replay fixture, as JSON data, of a game played at random until it ends or has taken `moves` moves.

    Each turn tries the engine's moves in a random order until one is accepted, and the refused ones stay in the
    fixture. Raises `AssertionError` if a game that has not ended accepts none.
    """
    engine, chance = PureEngine(content, ids=CountingIds()), random.Random(seed)
    state = engine.create_game(campaign_id, seed).state
    version, submissions = state.campaign_version, []
    while state.status == "active" and len(state.log) < moves:
        candidates = engine.moves(state)
        for move in chance.sample(candidates, len(candidates)):
            submissions.append(Submission(move.action_id, move.params))
            result = engine.submit_action(state, move.action_id, move.params)
            if result.ok:
                state = result.state
                break
        else:
            route = ", ".join(str(each.action_id) for each in submissions[-10:])
            raise AssertionError(
                f"{campaign_id} with the seed {seed!r} has not ended after {len(state.log)} moves, yet accepts none "
                f"of its {len(candidates)}. The last submissions were: {route}."
            )
    return to_wire(Fixture(f"{campaign_id}-{seed}", Config(campaign_id, seed), version, VERSION, tuple(submissions)))
