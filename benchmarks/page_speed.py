"""The 500-guest resort in a real page: Chromium without a GPU, `fateline serve` and SQLite, all on this machine.

    python -m benchmarks.page_speed [--seconds 20]

The page drives the clock at 10 ticks a second, first at rest and then while the map is dragged. The exit code is 1 if
it falls behind, or if the map or a catalogue travels with a tick.
"""

import argparse
import math
import sys
import tempfile
import time

from tests.browsers import Tabs, chromium
from tests.server.process import Server
from tests.support import ROOT
from tests.web.support import ask
from tests.world.workload import Resort

BENCH = ROOT.parent / "shared" / "bench"
GUESTS, FIRST_TICK, SPEED = 500, 1000, 10
# The first and last ticks of a run can each be a little early or late.
TOLERANCE = 0.98

# Counts in the page, so that no frame is copied out of it. The map is cleared once for each frame that is drawn.
PROBE = """
window.probe = {scenes: [], frames: 0, first: 0};
const clear = CanvasRenderingContext2D.prototype.clearRect;
CanvasRenderingContext2D.prototype.clearRect = function (...box) { probe.frames++; clear.apply(this, box); };
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({data}) => {
      const tick = /"kindView":\\{"tick":(\\d+)/.exec(data)?.[1];
      if (!tick) return;
      const bytes = new Blob([data]).size;
      const fixed = /"(terrainOverrides|scenery|zoneAreas|catalog|buildOptions|staffOptions)":/.test(data);
      probe.first ||= bytes;
      probe.scenes.push({tick: Number(tick), at: performance.now(), bytes, fixed});
    });
  }
};
"""


def resort_table(server):
    """A table at the published workload's tick 1,000, and its owner."""
    resort, owner = Resort(BENCH, GUESTS), server.guest("Owner")
    resort.advance_to(FIRST_TICK)
    table = owner.open(resort.state.campaign_id, seed=resort.state.seed)
    for entry in resort.state.log:
        assert owner.act(table, entry.action_id, params=dict(entry.params))["ok"]
    return table, owner


def measure(page, name, seconds, meanwhile):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate("Object.assign(probe, {scenes: [], frames: 0})")
    started = time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        meanwhile(elapsed)
    metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
    probe = page.evaluate("probe")
    scenes = probe["scenes"]
    ticks, span = scenes[-1]["tick"] - scenes[0]["tick"], (scenes[-1]["at"] - scenes[0]["at"]) / 1e3
    heavy = sum(scene["fixed"] for scene in scenes)
    kilobytes = sum(scene["bytes"] for scene in scenes) / len(scenes) / 1e3
    print(f"{name}: {ticks / span:.1f} ticks a second (target {SPEED}), in {(len(scenes) - 1) / span:.1f} views")
    frames, busy = probe["frames"], metrics["TaskDuration"]
    print(f"  {frames / elapsed:.0f} frames a second; the page's thread is {busy / elapsed:.0%} busy")
    print(f"  {kilobytes:.0f} kB of JSON a tick, against {probe['first'] / 1e3:.0f} kB for the whole view")
    print(f"  {heavy} of {len(scenes)} views carried the map or a catalogue")
    return ticks / span >= SPEED * TOLERANCE and not heavy


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=20, help="of each run")
    seconds = parser.parse_args().seconds
    content = BENCH / f"resort-{GUESTS}.json"
    with tempfile.TemporaryDirectory() as folder, Server(folder, content) as server, chromium() as browser:
        table, owner = resort_table(server)
        tabs = Tabs(browser)
        page = tabs(reduced_motion="no-preference")
        page.add_init_script(PROBE)
        ask(page, server, "/guests", name="Player")
        ask(page, server, "/invites/accept", code=owner.post(f"{table}/invites")["code"])
        page.goto(server.url + table)
        page.wait_for_function("() => probe.first")
        page.get_by_role("tab", name="Places").click()
        page.get_by_role("button", name=f", {SPEED} ticks a second").click()
        page.wait_for_timeout(2000)
        met = [measure(page, "At rest", seconds, lambda _: page.wait_for_timeout(250))]

        page.mouse.move(450, 450)
        page.mouse.wheel(0, -200)
        page.mouse.down()
        met.append(measure(page, "Dragged", seconds, lambda t: page.mouse.move(450 + 200 * math.sin(t), 450)))
        tabs.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
