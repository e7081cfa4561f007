"""What one guest's load costs the others. Run from the checkout: python -m benchmarks.fairness [--help]

A real `fateline serve` has its usual limits. A few bystanders, each at a table of their own, make a move and undo it,
one request at a time at random moments. They do so on the quiet server, and then beside each load that one guest
makes from another process. Exits with 1 if a median or a 90th percentile is over three times the quiet one, or if the
500-guest resort falls behind its clock. It needs ../shared.
"""

import argparse
import asyncio
import multiprocessing
import random
import sys
import tempfile
import time
from contextlib import ExitStack, suppress

from benchmarks._guest_loads import NAMES, Loads, prepare
from benchmarks.serve_load import RESORT, STORY, Http, cpu_seconds, milliseconds
from tests.server.process import Server
from tests.storage.postgres import find_programs, running_postgres

BYSTANDERS, GAP_SECONDS, WARMING_SECONDS = 4, 0.04, 1
MOST_RATIO, LEAST_TICKS_PER_SECOND = 3, 9.5
FIGURES = [(request, share) for request in ("move", "undo") for share in (0.5, 0.9)]


async def bystanding(port, bystanders, seconds):
    """The milliseconds of each of `FIGURES`."""
    http, chance, took = await Http().open(port, "127.0.0.1"), random.Random(1), {"move": [], "undo": []}
    until = time.monotonic() + seconds

    async def timed(request, token, path, body):
        await asyncio.sleep(chance.uniform(0.5, 1.5) * GAP_SECONDS)
        began = time.perf_counter()
        reply = await http.ask(token, path, body)
        took[request].append(time.perf_counter() - began)
        return reply

    shown = {table: (await http.ask(token, f"{table}/bootstrap"))["snapshot"] for token, table in bystanders}
    while time.monotonic() < until:
        for token, table in bystanders:
            at = shown[table]["sceneSeq"]
            move = {"clientId": str(at), "sceneSeq": at, "actionId": shown[table]["scene"]["actions"][0]["id"]}
            shown[table] = (await timed("move", token, f"{table}/actions", move))["snapshot"]
        for token, table in bystanders:
            undo = {"sceneSeq": shown[table]["sceneSeq"], "atActionCount": shown[table]["undoAt"]}
            shown[table] = await timed("undo", token, f"{table}/branch", undo)
    http.writer.close()
    return [milliseconds(took[request], share) for request, share in FIGURES]


def load(name, port, places, pipe):
    """Runs in a process of its own. Each message asks for the statuses since the last."""

    async def main():
        loads = Loads(port, places)
        task = asyncio.create_task(getattr(loads, name)())
        with suppress(EOFError):
            while await asyncio.to_thread(pipe.recv):
                if task.done():
                    task.result()  # A load never ends unless it fails.
                pipe.send(dict(loads.statuses))
                loads.statuses.clear()

    asyncio.run(main())


def measure(server, bystanders, places, name, seconds):
    """The bystanders' figures without and with the load, its answers by status, and the server's share of a core."""
    quiet = asyncio.run(bystanding(server.port, bystanders, seconds))
    pipe, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=load, args=(name, server.port, places, theirs))
    process.start()
    theirs.close()

    def statuses():
        pipe.send(True)
        return pipe.recv()

    try:
        time.sleep(WARMING_SECONDS)
        statuses()
        began, spent = time.monotonic(), cpu_seconds([server])
        loaded = asyncio.run(bystanding(server.port, bystanders, seconds))
        counted, passed = statuses(), time.monotonic() - began
        rates = {status: count / passed for status, count in sorted(counted.items())}
        return quiet, loaded, rates, (cpu_seconds([server]) - spent) / passed
    finally:
        process.kill()
        process.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loads", nargs="*", help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument("--seconds", type=float, default=6, help="for each load, and as many before it")
    parser.add_argument("--postgres", action="store_true", help="serve from PostgreSQL, not SQLite")
    options = parser.parse_args()
    if unknown := set(options.loads) - set(NAMES):
        parser.error(f"there is no load {min(unknown)}")
    missed = []
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        database = stack.enter_context(running_postgres(find_programs())).new_database() if options.postgres else None
        content = (STORY, RESORT, RESORT.with_name("long-loop.json"))
        with Server(folder, *content, database=database) as server:
            places = prepare(server.guest("Heavy"))
            guests = [server.guest(f"Bystander {number}") for number in range(BYSTANDERS)]
            bystanders = [(guest.token, guest.open(STORY)) for guest in guests]
        print(
            f"{'ms, quiet and loaded':24}" + "".join(f"{f'{name} p{100 * share:.0f}':>19}" for name, share in FIGURES)
        )
        for name in options.loads or NAMES:
            with Server(folder, *content, database=database, writes_per_second=None) as server:
                quiet, loaded, rates, busy = measure(server, bystanders, places, name, options.seconds)
            pairs = list(zip(quiet, loaded, strict=True))
            cells = "".join(f"{before:7.1f}{after:6.1f}{after / before:5.1f}x" for before, after in pairs)
            answers = ", ".join(f"{rate:.1f} of {status}" for status, rate in rates.items()) or "no answers"
            print(f"{name:24}{cells}   CPU {busy:4.0%}; {answers} a second", flush=True)
            is_behind = name == "resort_in_play" and rates.get(200, 0) < LEAST_TICKS_PER_SECOND
            if is_behind or any(after > MOST_RATIO * before for before, after in pairs):
                missed.append(name)
    print(f"Missed: {', '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
