"""The CPU time that it takes to refuse a move that never ends, for each sort of runaway. The target is a second.

Run from the checkout: python -m benchmarks.runaway_speed
"""

import sys
import tempfile
import time
from pathlib import Path

import fateline
from fateline.authoring import build
from tests.ink.runaways import RUNAWAYS

TARGET_SECONDS = 1.0


def seconds_to_refuse(source: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "story.ink")).write_text(source, encoding="utf-8")
        engine = fateline.Engine(fateline.load_registry([build(path)]))
    state = engine.create_game("story").state
    began = time.process_time()
    error = engine.submit_action(state, "go").error
    if error is None or error.code != "settle_guard_tripped":
        sys.exit(f"A runaway was not refused as one: {error}")
    return time.process_time() - began


def main() -> int:
    slowest = 0.0
    for name, source in RUNAWAYS.items():
        seconds = seconds_to_refuse(source)
        slowest = max(slowest, seconds)
        print(f"{name:24}{seconds:5.2f} s")
    return int(slowest > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
