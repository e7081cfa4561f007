"""How long `fateline games eval` takes for 1,000 games of the random mind, from launch to exit, fixtures included.

    python -m benchmarks.eval_speed                 # each bundled story
    python -m benchmarks.eval_speed GAME [GAME...]  # any game: a file, or a bundled game's id

It uses every core. The exit code is 1 if a game misses the target.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

STORIES = ["faithful-rendering", "telling-the-bees"]
GAMES = 1_000
TARGET_SECONDS = 30


def main():
    missed = False
    for game in sys.argv[1:] or STORIES:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "fateline", "games", "eval", game, "--seeds", str(GAMES), "--json"]
            command += ["--seed", "benchmark", "--fixtures", f"{folder}/fixtures", "--db", f"{folder}/games.db"]
            before, started = os.times(), time.perf_counter()
            runs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["runs"]
            seconds, after = time.perf_counter() - started, os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        is_slow = seconds > TARGET_SECONDS * len(runs) / GAMES
        missed |= is_slow
        played = f"{len(runs):,} games, {sum(run['moves'] for run in runs):,} moves"
        print(f"{game}: {played} in {seconds:.1f} s ({cpu:.1f} s of CPU)" + f", over {TARGET_SECONDS} s" * is_slow)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
