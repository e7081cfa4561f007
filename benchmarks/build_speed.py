"""Time and memory that `fateline build` takes for a YAML story of 10,000 scenes.

Run from the checkout: python -m benchmarks.build_speed
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCENES = 10_000
SCENE = """\
  room_{n}:
    text: >
      Room {n} is much like the last, though the wallpaper has given up in a different corner.
      You have {{coins}} coins and no plan.
    choices:
      on:
        text: Go through door {n}.
        do: coins += {gain}
        goto: room_{onward}
      bribe:
        text: Pay the porter of room {n}.
        needs: coins >= {price} and not bribed
        do: coins -= {price}; bribed = true
        goto: room_{far}
"""


def story(scenes: int) -> str:
    head = "id: rooms\ntitle: Rooms\nvariables:\n  coins: {start: 0, label: Coins}\n  bribed: false\nscenes:\n"
    rooms = (
        SCENE.format(n=n, gain=n % 7, price=n % 90, onward=n + 1, far=min(n + 9, scenes - 1)) for n in range(scenes - 1)
    )
    return f"{head}{''.join(rooms)}  room_{scenes - 1}: {{text: Out., ending: win}}\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "rooms.yaml")
        source.write_text(story(SCENES), encoding="utf-8")
        began = time.perf_counter()
        command = [sys.executable, "-m", "fateline", "build", source.name]
        subprocess.run(
            command, cwd=folder, env=os.environ | {"XDG_CACHE_HOME": folder}, check=True, capture_output=True
        )
        seconds, usage = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        figures = {
            "scenes": SCENES,
            "sourceMegabytes": round(source.stat().st_size / 1e6, 1),
            "seconds": round(seconds, 2),
            "cpuSeconds": round(usage.ru_utime + usage.ru_stime, 2),
            "peakMegabytes": usage.ru_maxrss // 1024,
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
