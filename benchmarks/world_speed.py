"""Ticks a second of the benchmark resorts, and what one tick of live play costs.

    python -m benchmarks.world_speed                # 50, 500 and 5,000 guests
    python -m benchmarks.world_speed 500 --profile  # and the share of each system

Every row of the resorts' published tables is checked on the way. Ticks a second are by process CPU time, and live play
by the clock. The exit code is 1 if a row differs or a target is missed.
"""

import argparse
import asyncio
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from unittest import mock

import fateline
from fateline.core.results import wire_bytes
from fateline.kinds.world.rules import actions
from fateline.storage import SqlStore
from tests.support import ROOT
from tests.world.workload import Resort, published_rows

BENCH = ROOT.parent / "shared" / "bench"
# For each size: the first and last measured tick, and the least ticks a second.
RUNS = {50: (500, 1000, 300), 500: (1000, 2000, 300), 5000: (6000, 7000, 30)}
LIVE_SIZE, LIVE_TICKS, LIVE_TARGET_MS = 500, 200, 50
MEMORY_TARGET_MB = 500


def measure(size, profile):
    first, last, target = RUNS[size]
    resort, rows, wrong, spent = Resort(BENCH, size), published_rows(BENCH, size), [], 0.0
    for tick, expected in rows.items():
        started = time.process_time()
        resort.advance_to(tick)
        spent += (time.process_time() - started) * (first < tick <= last)
        if resort.figures() != expected:
            wrong.append(tick)
    rate = (last - first) / spent
    each = 1e6 / rate / size
    print(f"{size:,} guests: {rate:,.0f} ticks a second (target {target}), {each:.1f} µs a guest-tick")
    print(f"  {len(rows) - len(wrong)} of {len(rows)} published rows match" + (f"; not {wrong}" if wrong else ""))
    if profile:
        print_profile(resort)
    live = size != LIVE_SIZE or asyncio.run(live_play(resort))
    return rate >= target and not wrong and live


def print_profile(resort):
    spent, ticks = Counter(), 300

    def timed(system):
        def run(ctx):
            started = time.process_time()
            system(ctx)
            spent[system.__name__] += time.process_time() - started

        return run

    with mock.patch.object(actions, "SYSTEMS", [timed(system) for system in actions.SYSTEMS]):
        resort.advance_to(resort.tick + ticks)
    for name, seconds in spent.most_common():
        print(f"  {name:<22}{seconds / ticks * 1e6:7.0f} µs {seconds / spent.total():5.0%}")


async def live_play(resort):
    """One tick, committed to SQLite, and its whole scene as JSON."""
    with tempfile.TemporaryDirectory() as folder:
        store = SqlStore(f"sqlite:///{folder}/live.db")
        sessions = fateline.Sessions(resort.engine, persistence=store)
        handle = await sessions.create_session(resort.state.campaign_id, seed=resort.state.seed)
        for entry in resort.state.log:
            await sessions.submit_action(handle.session_id, entry.action_id, entry.params)
        timings = []
        for _ in range(LIVE_TICKS):
            started = time.perf_counter()
            move = await sessions.submit_action(handle.session_id, "advance_ticks", {"ticks": 1})
            wire_bytes(move.scene)
            timings.append((time.perf_counter() - started) * 1e3)
        store.close()
    median, slow = statistics.median(timings), statistics.quantiles(timings, n=20)[-1]
    print(
        f"  a live tick and its view: {median:.1f} ms, {slow:.1f} ms at the 95th percentile (target {LIVE_TARGET_MS})"
    )
    return slow < LIVE_TARGET_MS


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=list(RUNS), help="50, 500 or 5000")
    parser.add_argument("--profile", action="store_true")
    arguments = parser.parse_args()
    met = [measure(size, arguments.profile) for size in arguments.sizes]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Peak memory: {megabytes:.0f} MB (target {MEMORY_TARGET_MB})")
    return 0 if all(met) and megabytes < MEMORY_TARGET_MB else 1


if __name__ == "__main__":
    sys.exit(main())
