"""Makes random edits to generated ink and YAML stories, and judges each game in progress by the rules of updates.

    python -m benchmarks.random_edits [EDITS [FROM]]  # default: 2,000 edits, from seed 0
    python -m benchmarks.random_edits 1 SEED          # one seed again

A seed is a story, a random game, and one or two updates of one to three edits each. `tests/updates/edited` has the
method. Prints the first failures in full and the tally, and exits with 1 if a game was left wrong.
"""

import gc
import itertools
import multiprocessing
import sys
import time
from collections import deque

from tests.updates.edited.judging import SEEDS_A_STORY, Trial
from tests.updates.edited.tally import Tally

SHOWN, LISTED = 3, 200
PROGRESS_SECONDS = 15


def tried(first):
    return [Trial(seed).run() for seed in range(first, first + SEEDS_A_STORY)]


def tallies(first):
    """One for each seed, in order, from every core."""
    with multiprocessing.Pool(initializer=gc.set_threshold, initargs=(50_000,)) as pool:
        waiting = deque()
        for start in itertools.count(first, SEEDS_A_STORY):
            waiting.append(pool.apply_async(tried, (start,)))
            if len(waiting) > 4 * multiprocessing.cpu_count():
                yield from waiting.popleft().get()


def main(edits=2000, first=0):
    total, began, reports = Tally(), time.monotonic(), 0
    for seed, tally in enumerate([Trial(first).run()] if edits == 1 else tallies(first), first):
        total.add(tally)
        if tally.failures:
            print(f"Seed {seed} went wrong.", file=sys.stderr, flush=True)
        seconds = time.monotonic() - began
        if total.edits >= edits or seconds // PROGRESS_SECONDS > reports:
            print(f"{seconds:4.0f} s, to seed {seed}: {total.summary()}", file=sys.stderr, flush=True)
            reports += 1
        if total.edits >= edits:
            break
    print(total.report(SHOWN, LISTED))
    return int(bool(total.failures))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
