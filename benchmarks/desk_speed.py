"""How soon an editor hears of a fault after a keystroke, through the real protocol.

    python -m benchmarks.desk_speed

The Intercept has its lock file, as a story in progress does. Each edit is sent once the last check has ended, except in
`typing`, which sends a key every 80 ms and times the last. A long novel, in one file, is asked about while it builds.
Times are by the wall clock, so keep the machine quiet.
"""

import json
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks._generated_novel import novel
from fateline.authoring import build
from tests.lsp.editor import Editor

INTERCEPT = Path(__file__).resolve().parents[2] / "shared/conformance/ink/the-intercept/TheIntercept.ink"
TARGETS = {"fault": 300, "mended": 300, "typing": 300, "findings": 3_000}
"""Milliseconds, for the slowest of the rounds."""
ROUNDS, KEY_SECONDS, NOVEL_WORDS = 7, 0.08, 100_000


def milliseconds(*steps):
    began = time.perf_counter()
    for step in steps:
        step()
    return round(1000 * (time.perf_counter() - began))


def errors(buffer):
    return [each for each in buffer.built() if each["severity"] == 1]


def intercept(folder):
    source = Path(shutil.copyfile(INTERCEPT, folder / INTERCEPT.name))
    build(source)
    times = {name: [] for name in TARGETS}
    with Editor(folder) as editor:
        buffer = editor.open(source)
        buffer.verdict()
        name, prose = buffer.text.index("-> start") + 3, buffer.text.index("I don't even have a pen")

        def type_at(offset, text, over=0):
            return lambda: buffer.splice((offset, offset + over, text))

        for _ in range(ROUNDS):
            times["fault"].append(milliseconds(type_at(name, "x"), buffer.built))
            assert errors(buffer)
            times["mended"].append(milliseconds(type_at(name, "", over=1), buffer.built))
            assert not errors(buffer)
            buffer.verdict()
            for _ in range(5):
                type_at(prose, "a")()
                time.sleep(KEY_SECONDS)
            times["typing"].append(milliseconds(type_at(prose, " "), buffer.built))
            buffer.verdict()
            times["findings"].append(milliseconds(type_at(prose, "a"), buffer.verdict))
            assert any(each["code"] == "unreachable_node" for each in buffer.built())
    return times


def long_novel(folder):
    source = folder / "novel.ink"
    source.write_text(novel(NOVEL_WORDS)[0], encoding="utf-8")
    times = {name: [] for name in ("completion", "definition", "colours", "build", "fault")}
    with Editor(folder) as editor:
        buffer = editor.open(source)
        buffer.built()
        for _ in range(ROUNDS):
            middle = buffer.text.index("\n-> ", len(buffer.text) // 2)
            buffer.splice((middle, middle, "\nMore."))
            began = time.perf_counter()
            at = {"position": buffer.position(middle + len("\nMore.\n-> "))}
            for name, method in {
                "completion": "completion",
                "definition": "definition",
                "colours": "semanticTokens/full",
            }.items():
                times[name].append(milliseconds(lambda method=method, at=at: buffer.ask(method, **at)))
            buffer.built()
            times["build"].append(round(1000 * (time.perf_counter() - began)))
            times["fault"].append(milliseconds(lambda: buffer.replace("More.", "-> nowhere"), buffer.built))
            assert errors(buffer)
            buffer.replace("-> nowhere", "Less.")
            buffer.built()
    return times


def main():
    slowest = {}
    for story in (intercept, long_novel):
        with tempfile.TemporaryDirectory() as folder:
            for name, times in story(Path(folder)).items():
                figures = {
                    "story": story.__name__,
                    "what": name,
                    "medianMs": statistics.median(times),
                    "mostMs": max(times),
                }
                if story is intercept:
                    slowest[name], figures["target"] = max(times), TARGETS[name]
                print(json.dumps(figures), flush=True)
    return int(any(slowest[name] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
