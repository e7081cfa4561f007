"""What updatable content costs. Run from the checkout: python -m benchmarks.epoch_cost

Prints JSON, and exits with 1 if a target is missed. The two sides of each ratio of times are measured turn about.
"""

import asyncio
import gc
import json
import statistics
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import fateline
from fateline.authoring import build
from fateline.content.bundled import bundled_games
from fateline.storage import SqlArchive, SqlStore
from fateline.storage.archive import LAG
from tests.support import harbour

EPOCHS = 100
ROUNDS = 200
TARGETS = {"inMemoryMoveCost": 1.05, "durableMoveCost": 1.05, "memoryCost": 20, "durableMemoryCost": 20}


async def seconds_a_move(sessions, session_id, moves):
    began = time.perf_counter()
    for _ in range(moves):
        move = await sessions.submit_action(session_id, "wander")
        assert move.ok
        assert not move.updated
    return (time.perf_counter() - began) / moves


async def idle_cost(name, archive, moves, **ports):
    """A move on a fixed registry, against one that asks an archive and hears of nothing new."""
    registry = fateline.load_registry([harbour()])
    archive.publish(registry)
    sides = [
        fateline.Sessions(fateline.Engine(registry), **ports),
        fateline.Sessions(fateline.Engine(archive), channel=archive, **ports),
    ]
    pairs = []
    for number in range(ROUNDS):
        times = {}
        for side in sides if number % 2 else reversed(sides):
            game = await side.create_session("harbour", str(number))
            times[side] = await seconds_a_move(side, game.session_id, moves)
        pairs.append([times[side] for side in sides])
    fixed, updatable = (round(statistics.median(times) * 1e6, 1) for times in zip(*pairs, strict=True))
    ratio = round(statistics.median(second / first for first, second in pairs), 3)
    return {f"{name}FixedMoveUs": fixed, f"{name}UpdatableMoveUs": updatable, f"{name}MoveCost": ratio}


async def look_time(archive):
    """What a move pays when it is a host's first in a while, and so asks the database for news."""
    times = []
    for _ in range(30):
        await asyncio.sleep(LAG * 1.1)
        began = time.perf_counter()
        await archive.version_for("harbour", "session", "1.0.0", "player")
        times.append(time.perf_counter() - began)
    return {"lookMs": round(statistics.median(times) * 1000, 3)}


def edition(document, number):
    """The story with one text changed, read afresh as a file would be."""
    edited = json.loads(json.dumps(document))
    edited["campaign"]["version"] = str(number)
    edited["strings"][edited["campaign"]["titleKey"]] += f" {number}"
    return fateline.load_registry([edited])


def kilobytes():
    gc.collect()
    return tracemalloc.get_traced_memory()[0] / 1000


def memory_cost(names, archive, document):
    """One epoch, against a hundred that have each been played."""
    engine, name = fateline.Engine(archive), document["campaign"]["id"]
    archive.publish(fateline.load_registry([harbour()]))  # So that what is set up only once is not counted.
    tracemalloc.start()
    archive.publish(edition(document, 0))
    engine.scene(engine.create_game(name).state)
    one = kilobytes()
    for number in range(1, EPOCHS):
        archive.publish(edition(document, number))
    for number in range(EPOCHS):
        engine.scene(engine.create_game(name, version=str(number)).state)
    many = kilobytes()
    tracemalloc.stop()
    return dict(zip(names, (round(one), round(many), round(many / one, 1)), strict=True))


def update_times(document):
    """Adopting an update, and compiling an old epoch again for a game that is still on it."""
    archive, name = fateline.Archive(compiled_limit=1), document["campaign"]["id"]
    engine, adoptions = fateline.Engine(archive), []
    archive.publish(edition(document, 0))
    for number in range(1, 21):
        state = engine.create_game(name).state
        archive.publish(edition(document, number))
        adoptions.append(timed(engine.adopt, state, str(number)))
    revivals = [timed(archive.epoch, name, str(number)) for number in range(19)]
    return {"adoptionMs": statistics.median_low(adoptions), "coldEpochMs": statistics.median_low(revivals)}


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return round((time.perf_counter() - began) * 1000, 3)


def measure(folder):
    story = build(bundled_games()["faithful-rendering"])
    figures = asyncio.run(idle_cost("inMemory", fateline.Archive(), 200))
    with SqlStore(folder / "moves.db") as store:
        figures |= asyncio.run(idle_cost("durable", SqlArchive(store), 20, persistence=store))
        figures |= asyncio.run(look_time(SqlArchive(store)))
    figures |= update_times(story)
    figures |= memory_cost(("oneEpochKb", "hundredEpochsKb", "memoryCost"), fateline.Archive(), story)
    with SqlStore(folder / "epochs.db") as store:
        names = ("durableOneEpochKb", "durableHundredEpochsKb", "durableMemoryCost")
        return figures | memory_cost(names, SqlArchive(store), story)


def main():
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(Path(folder))
    missed = [name for name, limit in TARGETS.items() if figures[name] > limit]
    print(json.dumps(figures | {"missed": missed}, indent=2))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
