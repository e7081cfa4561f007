"""How long a game of 200 moves takes to adopt an update, and what a pinned game pays at each move.

    python -m benchmarks.adoption_speed

Each story opens with a choice of two ways in, and every game takes the first. `replayed` inserts a beat and a variable
that is set there and read at the end. `searched` replaces that first way in, so that no replay reaches the game and an
ending has to be found for it. `barred` lets only the second way in reach the ending, so the game stays pinned.
These are CPU times. Publishing prepares most of what adoptions share, and the first pays for the rest. A pinned game
is tried again at a few of its moves, which the median leaves out and the mean does not.
"""

import asyncio
import copy
import itertools
import json
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import fateline
from fateline.authoring import build
from tests.ink.playing import copied
from tests.updates.edited.inventing import Inventor
from tests.updates.edited.judging import built
from tests.updates.edited.structure import END, LOOP, Beat, Effect, Knot, Read, Story

REAL = Path(__file__).resolve().parents[2] / "shared/conformance/ink/stories/not-a-halloween-game/main.ink"
MOVES, GAMES, CHAPTERS = 200, 7, 80
TARGET_MS, PINNED_MOVE_COST = 50, 2


def real_versions():
    ways_in, ride = "* [Walk in] On foot.\n", "* [Ride in] By cart.\n-\n"
    ticket = "VAR has_ticket = false\nYou buy a ticket.\n~ has_ticket = true\n+ [Continue]\n-\n"
    with tempfile.TemporaryDirectory() as folder:
        main = copied(REAL, Path(folder))
        sources = {path: path.read_text(encoding="utf-8-sig") for path in main.parent.glob("*.ink")}

        def version(opening, last_words=""):
            for path, source in sources.items():
                text = re.sub(r"-> *END\b", f"{last_words}-> END", source)
                path.write_text(opening * (path == main) + text, encoding="utf-8")
            return fateline.load_registry([build(main)])

        old = version(ways_in + ride)
        locks = {path: path.read_bytes() for path in main.parent.iterdir() if path.is_file() and path not in sources}
        replayed = version(ways_in + ride + ticket, "{has_ticket: You keep the ticket.} ")
        for path, data in locks.items():
            path.write_bytes(data)
        return old, {"replayed": replayed, "searched": version("* [Sail in] The tide is kind.\n" + ride)}


def long_story(is_ink):
    """Chapters of three `[Continue]`s and a hub."""
    inventor = Inventor(0, story := Story(is_ink))
    for sort in ("number", "flag", "word"):
        inventor.variable(sort, is_stat=True)
    story.knots = [Knot(*inventor.named(), [inventor.passage()], END)]
    for _ in range(CHAPTERS):
        choices = [inventor.choice(LOOP), inventor.choice(LOOP), inventor.choice()]
        beats = [*(inventor.passage() for _ in range(3)), Beat(*inventor.named(), inventor.body(0), choices)]
        story.knots.insert(0, Knot(*inventor.named(), beats, story.knots[0].id))
    story.knots[0].beats.insert(0, Beat(*inventor.named(), [inventor.line()], [inventor.choice(), inventor.choice()]))
    return story.index()


def edited(old, name):
    inventor = Inventor(1, story := copy.deepcopy(old))
    opening, last = story.knots[0].beats, story.knots[-1].beats[-1]
    if name == "searched":
        opening[0].choices[0] = inventor.choice()
        return story.index()
    if name == "replayed":
        opening.insert(1, inventor.passage())
    ticket = inventor.variable("flag")
    seller = opening[1] if name == "replayed" else opening[0].choices[1]
    seller.body.append(Effect(inventor.new_id(), ticket.id, "="))
    last.choices[0].test = Read("value", ticket.id)
    return story.index()


def generated_versions(is_ink):
    old = built(long_story(is_ink))
    names = ("replayed", "searched", "barred")
    return old.registry, {name: built(edited(old.story, name), files=old.files).registry for name in names}


def routes(registry, length):
    """The seeds and moves of random games that last so long."""
    engine, [campaign] = fateline.Engine(registry), registry.campaigns()
    for seed in map(str, itertools.count()):
        state, chance, route = engine.create_game(campaign.id, seed).state, random.Random(seed), []
        while len(route) < length and (moves := engine.moves(state)):
            route.append((chance.choice(moves) if route else moves[0]).action_id)
            state = engine.submit_action(state, route[-1]).state
        if engine.moves(state):
            yield seed, route, state


def adoption_times(old, new):
    archive, [campaign] = fateline.Archive(old), new.campaigns()
    archive.publish(new)
    engine, times, pinned = fateline.Engine(archive), [], 0
    for _, _, state in itertools.islice(routes(old, MOVES), GAMES):
        began = time.process_time()
        try:
            engine.adopt(state, campaign.version)
        except fateline.GameError:
            pinned += 1
        times.append(round((time.process_time() - began) * 1000, 1))
    return {"firstMs": times[0], "laterMs": statistics.median_low(times[1:]), "slowestMs": max(times), "pinned": pinned}


async def seconds_a_move(old, new, seed, route):
    """The median and the mean over 200 more moves, once the game has heard of whatever is published."""
    archive, [campaign] = fateline.Archive(old), old.campaigns()
    sessions = fateline.Sessions(fateline.Engine(archive), channel=archive)
    session_id = (await sessions.create_session(campaign.id, seed)).session_id
    for action_id in route[:MOVES]:
        await sessions.submit_action(session_id, action_id)
    if new:
        archive.publish(new)
    resumed = await sessions.resume_session(session_id)
    moves, times = [], []
    for action_id in route[MOVES:]:
        began = time.process_time()
        moves.append(await sessions.submit_action(session_id, action_id))
        times.append(time.process_time() - began)
    stayed = not resumed.updated and all(move.ok and not move.updated for move in moves)
    return statistics.median(times), statistics.mean(times), stayed


def pinned_move_cost(old, new):
    sides = {None: [], new: []}
    for seed, route, _ in itertools.islice(routes(old, 2 * MOVES), 3):
        for published, runs in sides.items():
            runs.append(asyncio.run(seconds_a_move(old, published, seed, route)))
    idle, pinned = (statistics.median(median for median, _, _ in runs) * 1e6 for runs in sides.values())
    figures = {"idleMoveUs": round(idle), "pinnedMoveUs": round(pinned), "moveCost": round(pinned / idle, 2)}
    mean = round(statistics.mean(mean for _, mean, _ in sides[new]) * 1e6)
    return figures | {"meanWithTriesUs": mean, "stayedPinned": all(stayed for *_, stayed in sides[new])}


def main():
    missed = False
    stories = {"real ink": real_versions(), "ink": generated_versions(True), "YAML": generated_versions(False)}
    for story, (old, updates) in stories.items():
        for edit, new in updates.items():
            figures = adoption_times(old, new)
            if edit == "barred":
                figures |= pinned_move_cost(old, new)
                missed |= figures["moveCost"] > PINNED_MOVE_COST or not figures["stayedPinned"]
            else:
                missed |= figures["slowestMs"] > TARGET_MS or figures["pinned"] > 0
            print(json.dumps({"story": story, "edit": edit} | figures), flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
