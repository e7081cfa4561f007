"""How fast durable play is. Run from the checkout: python -m benchmarks.storage_speed [--folder DIR]

Prints JSON, and exits with 1 if a target is missed. A move waits for the disk, so times are by the wall clock, and the
two sides of each ratio are measured turn about. Put `--folder` on the disk in question: a RAM disk flushes nothing.
"""

import argparse
import asyncio
import json
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from fateline import Sessions
from fateline.storage import SqlStore
from tests.storage.postgres import find_programs, running_postgres
from tests.support import engine_of, harbour

CROWD = 100
TARGETS = {
    "sqliteMovesPerSecond": lambda figure: figure >= 1000,
    "lateMoveCost": lambda figure: figure <= 1.5,
    "crowdedMoveCost": lambda figure: figure <= 1.5,
    "peakMegabytes": lambda figure: figure < 300,
}


def sessions_on(store):
    return Sessions(engine_of(harbour()), persistence=store, profiles=store, cache_limit=1000)


async def create(sessions, count):
    ids = []
    for start in range(0, count, CROWD):
        numbers = range(start, min(count, start + CROWD))
        handles = await asyncio.gather(*(sessions.create_session("harbour", profile_id=f"p{n}") for n in numbers))
        ids += [handle.session_id for handle in handles]
    return ids


async def play(sessions, session_id, moves=1):
    """Seconds taken. Each move passes through three automatic scenes and a roll."""
    began = time.perf_counter()
    for _ in range(moves):
        move = await sessions.submit_action(session_id, "wander")
        assert move.ok
    return time.perf_counter() - began


async def throughput(store, name):
    sessions, moves = sessions_on(store), 100
    ids = await create(sessions, CROWD)
    began = time.perf_counter()
    await asyncio.gather(*(play(sessions, session_id, moves) for session_id in ids))
    rate = CROWD * moves / (time.perf_counter() - began)
    alone = [await play(sessions, ids[0]) for _ in range(200)]
    return {f"{name}MovesPerSecond": round(rate), f"{name}LoneMoveMs": milliseconds(alone)}


async def late_moves(store):
    """Moves from 10,000 on in one game, against move 10 of others."""
    sessions = sessions_on(store)
    old, *young = await create(sessions, 301)
    await asyncio.gather(play(sessions, old, 9_999), *(play(sessions, session_id, 9) for session_id in young))
    pairs = [(await play(sessions, session_id), await play(sessions, old)) for session_id in young]
    return compared("move10Ms", "move10000Ms", "lateMoveCost", pairs)


async def many_sessions(small_store, large_store):
    """A move among 100,000 stored sessions, against one among 2,000. On both sides it must first read its session."""
    small, large = sessions_on(small_store), sessions_on(large_store)
    few, many = await create(small, 2_000), await create(large, 100_000)
    pairs = [(await play(small, few[n]), await play(large, many[n * 97])) for n in range(1_000)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return compared("among2000Ms", "among100000Ms", "crowdedMoveCost", pairs) | {"peakMegabytes": round(peak)}


def flush_time(path):
    """What the disk alone takes, for scale."""
    times = []
    with path.open("wb", buffering=0) as file:
        for _ in range(200):
            began = time.perf_counter()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - began)
    return {"flushMs": milliseconds(times)}


def milliseconds(times):
    return round(statistics.median(times) * 1000, 3)


def compared(first_name, second_name, ratio_name, pairs):
    first, second = map(milliseconds, zip(*pairs, strict=True))
    return {first_name: first, second_name: second, ratio_name: round(second / first, 2)}


async def measure(folder):
    figures = flush_time(folder / "flush")
    with SqlStore(folder / "crowd.db") as store:
        figures |= await throughput(store, "sqlite")
    with SqlStore(folder / "late.db") as store:
        figures |= await late_moves(store)
    with SqlStore(folder / "small.db") as small, SqlStore(folder / "large.db") as large:
        figures |= await many_sessions(small, large)
    programs = find_programs()
    if programs is None:
        print("PostgreSQL is not installed, so it is not measured.", file=sys.stderr)
        return figures
    with running_postgres(programs) as server, SqlStore(server.new_database()) as store:
        return figures | await throughput(store, "postgresql")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", help="where to put the SQLite files; default: the temporary folder")
    with tempfile.TemporaryDirectory(dir=parser.parse_args().folder) as folder:
        figures = asyncio.run(measure(Path(folder)))
    missed = [name for name, is_met in TARGETS.items() if not is_met(figures[name])]
    print(json.dumps(figures | {"missed": missed}, indent=2))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
