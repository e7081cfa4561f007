"""How long a map takes beside the proof that it draws, and how its page answers.

    python -m benchmarks.map_speed

The targets: `fateline map` of 5,000 nodes takes at most twice what `fateline check` does, and its page, in Chromium,
loads and then answers within two seconds each. It also times the chart of The Intercept that the panel asks for.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.check_speed import NODES_PER_CHAPTER, SHARED, chapters
from fateline.cli.checking import limits_of
from fateline.cli.one_story import one_story
from fateline.kinds.story.map.charting import chart_data
from tests.browsers import chromium

NODES = 5000
MOST_TIMES_THE_PROOF = 2
MOST_SECONDS_TO_ANSWER = 2
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def cpu_seconds(folder, *arguments):
    command = [sys.executable, "-m", "fateline", *arguments]
    environment = os.environ | {"XDG_CACHE_HOME": tempfile.mkdtemp(dir=folder)}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder, env=environment) as process:
        _, _, usage = os.wait4(process.pid, 0)
    return round(usage.ru_utime + usage.ru_stime, 2)


def page_seconds(path):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        steps = {
            "draw": lambda: (page.goto(path.as_uri()), page.locator(".map-box").first.wait_for()),
            "open a box": lambda: page.locator(".map-opener").first.dispatch_event("click"),
            "scroll a screen": lambda: (page.mouse.move(800, 400), page.mouse.wheel(0, 900)),
            "search": lambda: page.get_by_role("searchbox").fill("c199_hub"),
            "go there": lambda: page.keyboard.press("Enter"),
            "show all": lambda: page.keyboard.press("0"),
        }
        seconds = {}
        for name, step in steps.items():
            began = time.perf_counter()
            step()
            page.evaluate(PAINTED)
            seconds[name] = round(time.perf_counter() - began, 2)
        return seconds


def panel_chart(folder):
    source = SHARED / "conformance" / "ink" / "the-intercept" / "TheIntercept.ink"
    game = one_story([str(shutil.copyfile(source, Path(folder, source.name)))], None, "has a map")
    report, began = game.proof_report(limits_of(None)), time.process_time()
    figures = chart_data(game.campaign, report, game.locate)["figures"]
    extremes = {name: f"{figures[name]['words']} ({figures[name]['certainty']})" for name in ("shortest", "longest")}
    return {"cpuSeconds": round(time.process_time() - began, 2)} | extremes


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "story.json").write_text(json.dumps(chapters(NODES // NODES_PER_CHAPTER)[0]))
        check, drawing = cpu_seconds(folder, "check", "story.json"), cpu_seconds(folder, "map", "story.json")
        path = Path(folder, "chapters.map.html")
        page = page_seconds(path)
        large = {"checkCpuSeconds": check, "mapCpuSeconds": drawing, "megabytes": round(path.stat().st_size / 1e6, 1)}
        results = {f"chapters-{NODES}": large | {"pageSeconds": page}}
        if SHARED.is_dir():
            results["the-intercept"] = panel_chart(folder)
    print(json.dumps(results, indent=2))
    return int(drawing > MOST_TIMES_THE_PROOF * check or max(page.values()) > MOST_SECONDS_TO_ANSWER)


if __name__ == "__main__":
    sys.exit(main())
