"""Choices a CPU second in three real ink games, here and on inkjs, and how long each takes to compile.

    python -m benchmarks.ink_speed

Both play fresh random games, reading every line and label, in rounds that alternate. The first round is a warm-up, and
the median of the others' ratios counts. Moves are timed in batches. `roguelike` has a loop that some games never leave:
either side ends such a game, and leaves that batch out. inkjs is installed in a temporary folder, with npm.
"""

import itertools
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import fateline
from fateline.authoring import build

FOLDER = Path(__file__).resolve().parents[2] / "shared/conformance/ink"
INKJS = "inkjs@2.4.0"
TARGETS = {
    "the-intercept/TheIntercept.ink": 5,
    "stories/tsiolkov-sky/main.ink": 2,
    "stories/roguelike/ink_roguelike.ink": 2,
}
"""How many times as fast as inkjs each has to be."""
INTERCEPT_COMPILE_SECONDS = 0.5
ROUNDS, ROUND_SECONDS, BATCH, MOST_TURNS = 9, 0.5, 10, 300
PLAY = """
const fs = require("fs"), path = require("path");
const { Compiler, CompilerOptions, Story } = require("inkjs/full");
const [file, roundSeconds, batch, mostTurns] = process.argv.slice(1);
const read = (name) => fs.readFileSync(path.resolve(path.dirname(file), name), "utf8").replace(/^\\uFEFF/, "");
const files = { ResolveInkFilename: (name) => name, LoadInkFileContents: read };
const compiled = new Compiler(read(file), new CompilerOptions(null, [], false, null, files)).Compile().ToJson();
const endless = Symbol();
let steps = 0, story = load();

function load() {
  const loaded = new Story(compiled), step = loaded.Step.bind(loaded);
  loaded.onError = () => {};
  loaded.Step = () => { if (++steps > 100000) throw endless; step(); };
  return loaded;
}

const now = () => { const { user, system } = process.cpuUsage(); return (user + system) / 1e6; };

function* moves() {
  for (;;) {
    story.ResetState();
    story.state.storySeed = Math.floor(Math.random() * 2 ** 30);
    for (let turn = 0; ; turn++) {
      steps = 0;
      story.ContinueMaximally();
      const labels = story.currentChoices.map((choice) => choice.text);
      if (labels.length === 0 || turn === Number(mostTurns)) break;
      story.ChooseChoiceIndex(Math.floor(Math.random() * labels.length));
      yield;
    }
  }
}

let playing = moves();
require("readline").createInterface({ input: process.stdin }).on("line", () => {
  let choices = 0, seconds = 0;
  while (seconds < Number(roundSeconds)) {
    const began = now();
    try {
      for (let made = 0; made < Number(batch); made++) playing.next();
      [choices, seconds] = [choices + Number(batch), seconds + now() - began];
    } catch (error) {
      if (error !== endless) throw error;
      [steps, story, playing] = [0, load(), moves()];
    }
  }
  console.log(choices / seconds);
});
"""


def moves(engine: fateline.Engine, campaign_id: str) -> Iterator[bool]:
    """Makes one move at a time, in game after game, and says whether it was accepted."""
    while True:
        result = engine.create_game(campaign_id, seed=str(random.getrandbits(48)))
        for _ in range(MOST_TURNS):
            read = [passage.text for passage in result.passages]
            actions = engine.scene(result.state).actions
            read += [action.label for action in actions]
            if not actions or not result.ok:
                break
            result = engine.submit_action(result.state, actions[int(random.random() * len(actions))].id)
            yield result.ok


def choices_a_second(playing: Iterator[bool]) -> float:
    choices, seconds = 0, 0.0
    while seconds < ROUND_SECONDS:
        began = time.process_time()
        if all(itertools.islice(playing, BATCH)):
            choices, seconds = choices + BATCH, seconds + time.process_time() - began
    return choices / seconds


def measured(name: str, folder: Path) -> dict[str, float]:
    source = shutil.copytree((FOLDER / name).parent, folder / Path(name).parent) / Path(name).name
    began = time.process_time()
    document = build(source)
    compile_seconds = time.process_time() - began
    playing = moves(fateline.Engine(fateline.load_registry([document])), document["campaign"]["id"])
    command = ["node", "-e", PLAY, str(source), *map(str, (ROUND_SECONDS, BATCH, MOST_TURNS))]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as inkjs:
        rounds = []
        for _ in range(ROUNDS + 1):
            print(file=inkjs.stdin, flush=True)
            theirs = float(inkjs.stdout.readline())
            rounds.append((choices_a_second(playing), theirs))
    ours, theirs = zip(*rounds[1:], strict=True)
    return {
        "compileCpuSeconds": round(compile_seconds, 2),
        "fateline": round(statistics.median(ours)),
        "inkjs": round(statistics.median(theirs)),
        "ratio": round(statistics.median(here / there for here, there in rounds[1:]), 1),
    }


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        npm = shutil.which("npm") or "npm"
        subprocess.run([npm, "install", "--prefix", folder, INKJS], check=True, capture_output=True)
        Path(folder, "first.ink").write_text("So that no compile time includes the imports.", encoding="utf-8")
        build(Path(folder, "first.ink"))
        figures = {}
        for name, target in TARGETS.items():
            figures[name] = measured(name, Path(folder))
            print(json.dumps({"story": Path(name).parent.name} | figures[name] | {"target": target}), flush=True)
    is_slow = any(figures[name]["ratio"] < target for name, target in TARGETS.items())
    return int(is_slow or next(iter(figures.values()))["compileCpuSeconds"] > INTERCEPT_COMPILE_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
