"""How long `fateline play` takes to show its first scene, from the start of the process.

    python -m benchmarks.start_speed

Each case runs in empty data and cache folders: once as the very first run, and then again. Bytecode is compiled
beforehand, as it is in an installed package.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fateline.content.bundled import bundled_games

PUBLISHED = Path(__file__).resolve().parents[2] / "shared" / "campaigns" / "story-graph"
REPEATS = 5
FIRST_SCENE = "Type help for the commands."


def seconds_to_first_scene(arguments: list[str], typed: str, environment: dict[str, str]) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "fateline", "play", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(typed.encode())
        process.stdin.flush()
        shown = b""
        while not (FIRST_SCENE in " ".join(shown.decode(errors="replace").split()) and shown.endswith("› ".encode())):
            if not (more := os.read(process.stdout.fileno(), 1 << 16)):
                raise SystemExit(f"{' '.join(command)} stopped before its first scene")
            shown += more
        elapsed = time.perf_counter() - began
        process.communicate()
    return elapsed


def measure(arguments: list[str], typed: str, scratch: Path) -> dict[str, float]:
    home = tempfile.mkdtemp(dir=scratch)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
        "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),
        "PYTHONIOENCODING": "utf-8",
        "XDG_CACHE_HOME": home,
        "FATELINE_DB": f"{home}/fateline.db",
    }
    first, *later = (seconds_to_first_scene(arguments, typed, environment) for _ in range(1 + REPEATS))
    return {"firstRunSeconds": round(first, 3), "seconds": round(statistics.median(later), 3)}


def main() -> None:
    cases = {"bundledMenu": ([], "1\n")} | {game: ([game], "") for game in bundled_games()}
    if PUBLISHED.is_dir():
        cases["publishedMenu"] = ([str(PUBLISHED)], "1\n")
    with tempfile.TemporaryDirectory() as scratch:
        measure(*cases["bundledMenu"], Path(scratch))  # This one compiles the bytecode.
        print(json.dumps({name: measure(*case, Path(scratch)) for name, case in cases.items()}, indent=2))


if __name__ == "__main__":
    main()
