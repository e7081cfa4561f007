import asyncio
from dataclasses import replace

import fateline
from fateline.agents.lookahead import observe_session
from fateline.agents.observing import observation_of
from fateline.authoring import build
from tests.support import choice, ending, engine_of, menu, story


class Trace(list):
    def __init__(self):
        super().__init__()
        self.used = []

    def add(self, kind, text):
        self.append((kind, text))

    def usage(self, *figures):
        self.used.append(figures)

    def of(self, wanted):
        return [text for kind, text in self if kind == wanted]


def opening(document, seed="s"):
    """What a mind sees first of a story."""
    sessions = fateline.Sessions(engine_of(document))
    return observation_of("story-graph", asyncio.run(sessions.create_session(document["campaign"]["id"], seed)))


def played(engine, campaign_id, mind, seed="s", sealed=True, most=1000):
    """Each observation of one game, as a connector would make them."""

    async def play():
        sessions = fateline.Sessions(engine, sealed=sealed)
        turn = await sessions.create_session(campaign_id, seed)
        session_id, kind_id = turn.session_id, turn.kind_id
        seen = [await observe_session(sessions, session_id, kind_id, turn)]
        while seen[-1].ending is None and len(seen) <= most:
            move = (await mind.decide(seen[-1])).move
            turn = await sessions.submit_action(session_id, move.action_id, move.params)
            if turn.ok:
                seen.append(await observe_session(sessions, session_id, kind_id, turn))
            else:
                seen.append(replace(seen[-1], refused=turn.error.message))
        return seen

    return asyncio.run(play())


def coin_toss():
    """Call heads or tails, and then the coin falls. Only foresight wins more than half the time."""

    def toss(first, second):
        return {
            "kind": "random",
            "text": "It spins.",
            "transitions": [{"weight": 1, "goto": e} for e in (first, second)],
        }

    nodes = {
        "call": menu("Call it.", choice("heads", "on_heads"), choice("tails", "on_tails")),
        "on_heads": toss("right", "wrong"),
        "on_tails": toss("wrong", "right"),
        "right": ending("Right.", "right", "win"),
        "wrong": ending("Wrong.", "wrong", "loss"),
    }
    return story(nodes, id="toss")


def naming():
    nodes = {"desk": menu("Your name?", choice("sign", "end", input="who")), "end": ending("Hello.", "signed")}
    return story(nodes, {"who": {"type": "text", "initial": "Nobody"}}) | {"formatVersion": 3}


def pond():
    """A small world that is won only by building a stall and staffing it."""
    source = {
        "id": "pond",
        "title": "The Pond",
        "kind": "world-graph",
        "cash": 100,
        "days": 3,
        "map": "......~\nE=====~\n......~\n",
        "objectives": {"takings": {"name": "Take 30", "when": "revenue >= 30"}},
        "failures": {"broke": {"when": "cash < 0"}},
        "needs": {"thirst": {"drift": -3}},
        "products": {"squash": {"price": 1.5, "do": "thirst += 600"}},
        "buildings": {"stall": {"beside": "water", "cost": 60, "sells": "squash", "staff": {"keeper": 1}}},
        "staff": {"keeper": {"wage": 8}},
    }
    return build(source)
