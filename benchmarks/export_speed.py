"""What a player downloads from an export, and how long they wait in Chromium.

    python -m benchmarks.export_speed

`download` counts every byte of a first visit to a bundled export, on a host that compresses nothing. `hosted` is the
zip of one that is not bundled. Times run from navigation, on a local host: until the first scene shows, and until the
engine takes moves. The second visit resumes the game.
"""

import json
import statistics
import tempfile
import time
from pathlib import Path

from tests.browsers import chromium, static_host
from tests.export.support import export, offline
from tests.support import ROOT

PUBLISHED = ROOT.parent / "shared" / "campaigns" / "story-graph" / "what-would-lucifer-do.json"
SCENE = ".table .screen > *"
REPEATS = 3


def visit(page, url):
    began = time.perf_counter()
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    page.wait_for_function("(scene) => document.querySelector(scene)?.checkVisibility()", arg=SCENE)
    shown = time.perf_counter()
    page.wait_for_function("document.getElementById('loading').hidden")
    return shown - began, time.perf_counter() - began


def measure(browser, host, name):
    runs = []
    for _ in range(REPEATS):
        with browser.new_context(**offline(host)) as context:
            context.set_default_timeout(120_000)
            page, sizes = context.new_page(), {}
            context.on("response", lambda reply, to=sizes: to.update({reply.url: reply.headers.get("content-length")}))
            first = visit(page, f"{host}/{name}/#/tables/game")
            size = sum(int(each or 0) for url, each in sizes.items() if url.startswith(host))
            page.wait_for_timeout(1000)  # The bytecode is stored just after the start.
            runs.append((*first, max(visit(page, f"{host}/{name}/"))))
    names = ("firstSceneSeconds", "playableSeconds", "secondVisitSeconds")
    times = {key: round(statistics.median(each), 2) for key, each in zip(names, zip(*runs, strict=True), strict=True)}
    return {"downloadMB": round(size / 1e6, 2), **times}


def main():
    games = {name: name for name in ("telling-the-bees", "slack-water", "sunny-intervals")}
    if PUBLISHED.is_file():
        games[PUBLISHED.stem] = PUBLISHED
    report = {}
    with tempfile.TemporaryDirectory() as scratch, static_host(scratch) as host, chromium() as browser:
        for name, content in games.items():
            hosted = export(content, Path(scratch, name))["zipBytes"]
            export(content, Path(scratch, name), bundle=True)
            report[name] = {"hostedMB": round(hosted / 1e6, 2), **measure(browser, host, name)}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
