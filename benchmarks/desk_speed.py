"""How soon an editor hears of a fault after a keystroke, through the real protocol.

    python -m benchmarks.desk_speed

The Intercept has its lock file, as a story in progress does. Each edit is sent once the last check has ended, except in
`typing`, which sends a key every 80 ms and times the last. A long novel, in one file, is asked about while it builds.
The targets are for the wall clock, so keep the machine quiet.
"""

import json
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks._generated_novel import novel
from fateline.authoring import build
from tests.lsp.editor import Editor

INTERCEPT = Path(__file__).resolve().parents[2] / "shared/conformance/ink/the-intercept/TheIntercept.ink"
TARGETS = {"fault": 300, "mended": 300, "typing": 300, "findings": 3_000}
"""Milliseconds, for the slowest of the rounds."""
ROUNDS, KEY_SECONDS, NOVEL_WORDS = 7, 0.08, 100_000


def clocks(editor):
    server = psutil.Process(editor.process.pid)
    cpu = sum(server.cpu_times()[:4])
    for worker in server.children():
        with suppress(psutil.NoSuchProcess):
            cpu += sum(worker.cpu_times()[:2])
    return time.perf_counter(), cpu


def since(editor, began):
    """Milliseconds of the wall clock, and of CPU in the server and its workers."""
    return [round(1000 * (now - then)) for now, then in zip(clocks(editor), began, strict=True)]


def timed(editor, *steps):
    began = clocks(editor)
    for step in steps:
        step()
    return since(editor, began)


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
            times["fault"].append(timed(editor, type_at(name, "x"), buffer.built))
            assert errors(buffer)
            times["mended"].append(timed(editor, type_at(name, "", over=1), buffer.built))
            assert not errors(buffer)
            buffer.verdict()
            for _ in range(5):
                type_at(prose, "a")()
                time.sleep(KEY_SECONDS)
            times["typing"].append(timed(editor, type_at(prose, " "), buffer.built))
            buffer.verdict()
            times["findings"].append(timed(editor, type_at(prose, "a"), buffer.verdict))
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
            began = clocks(editor)
            at = {"position": buffer.position(middle + len("\nMore.\n-> "))}
            for name, method in {
                "completion": "completion",
                "definition": "definition",
                "colours": "semanticTokens/full",
            }.items():
                times[name].append(timed(editor, lambda method=method, at=at: buffer.ask(method, **at)))
            buffer.built()
            times["build"].append(since(editor, began))
            times["fault"].append(timed(editor, lambda: buffer.replace("More.", "-> nowhere"), buffer.built))
            assert errors(buffer)
            buffer.replace("-> nowhere", "Less.")
            buffer.built()
    return times


def main():
    slowest = {}
    for story in (intercept, long_novel):
        with tempfile.TemporaryDirectory() as folder:
            for name, rounds in story(Path(folder)).items():
                times, cpu = zip(*rounds, strict=True)
                figures = {
                    "story": story.__name__,
                    "what": name,
                    "medianMs": statistics.median(times),
                    "mostMs": max(times),
                    "medianCpuMs": statistics.median(cpu),
                }
                if story is intercept:
                    slowest[name], figures["target"] = max(times), TARGETS[name]
                print(json.dumps(figures), flush=True)
    return int(any(slowest[name] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
