"""How long The Intercept takes to compile, and how many choices a second it plays, here, on `bink` and on inkjs.

    python -m benchmarks.ink_speed

Each plays the recorded games in turn, reading every line and label, and its best round counts. The peers are installed
in a temporary folder, with pip and npm. `bink` runs what inkjs compiles.
"""

import importlib.machinery
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import fateline
from fateline.authoring import build

FOLDER = Path(__file__).resolve().parents[2] / "shared/conformance/ink/the-intercept"
BINK, INKJS = "bink==0.7.1", "inkjs@2.4.0"
ROUNDS, REPEATS = 5, 5
COMPILE = """
const source = require("fs").readFileSync(process.argv[1], "utf8").replace(/^\\uFEFF/, "");
console.log(new (require("inkjs/full").Compiler)(source).Compile().ToJson());
"""
PLAY = """
const { compiled, games, rounds } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const story = new (require("inkjs").Story)(compiled);
const seconds = Array.from({ length: rounds }, () => {
  const began = process.cpuUsage();
  for (const picks of games) {
    story.ResetState();
    const read = [story.ContinueMaximally()];
    for (const pick of picks) {
      read.push(...story.currentChoices.map((choice) => choice.text));
      story.ChooseChoiceIndex(pick);
      read.push(story.ContinueMaximally());
    }
  }
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1e6;
});
console.log(Math.min(...seconds));
"""

Player = Callable[[list[int]], list[str]]
"""Plays one game's picks, and returns all the text that it read."""


def ours(document: dict) -> Player:
    engine = fateline.Engine(fateline.load_registry([document]))

    def play(picks: list[int]) -> list[str]:
        result = engine.create_game(document["campaign"]["id"], seed="s")
        read = [passage.text for passage in result.passages]
        for pick in picks:
            actions = engine.scene(result.state).actions
            read += [action.label for action in actions]
            result = engine.submit_action(result.state, actions[pick].id)
            read += [passage.text for passage in result.passages]
        return read

    return play


def install_peers(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "install", "--target", folder, BINK], check=True, capture_output=True)
    subprocess.run(
        [shutil.which("npm") or "npm", "install", "--prefix", folder, INKJS], check=True, capture_output=True
    )
    spec = importlib.machinery.PathFinder.find_spec("bink", [str(folder)])
    sys.modules["bink"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["bink"])


def bink(compiled: str) -> Player:
    story = importlib.import_module("bink.story").Story(compiled)

    def play(picks: list[int]) -> list[str]:
        story.reset_state()
        read = [story.continue_maximally()]
        for pick in picks:
            read += story.get_current_choices()
            story.choose_choice_index(pick)
            read.append(story.continue_maximally())
        return read

    return play


def choices_a_second(play: Player, games: list[list[int]]) -> int:
    began = time.process_time()
    for picks in games * REPEATS:
        play(picks)
    return round(REPEATS * sum(map(len, games)) / (time.process_time() - began))


def inkjs_choices_a_second(compiled: str, games: list[list[int]], folder: str) -> int:
    job = json.dumps({"compiled": compiled, "games": games * REPEATS, "rounds": ROUNDS})
    seconds = subprocess.check_output(["node", "-e", PLAY], input=job, cwd=folder, encoding="utf-8")
    return round(REPEATS * sum(map(len, games)) / float(seconds))


def main() -> None:
    lines = (FOLDER / "playthroughs.jsonl").read_text(encoding="utf-8").splitlines()
    games = [[turn["pick"] for turn in json.loads(line) if turn["choices"]] for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(shutil.copy(FOLDER / "TheIntercept.ink", folder))
        began, cpu_began = time.perf_counter(), time.process_time()
        document = build(source)
        seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
        install_peers(source.parent)
        compiled = subprocess.check_output(["node", "-e", COMPILE, source], cwd=folder, encoding="utf-8")
        players = {"fateline": ours(document), "bink": bink(compiled)}
        for picks in games:
            if len({" ".join(" ".join(play(picks)).split()) for play in players.values()}) > 1:
                sys.exit("The two do not tell the same story, so their speeds cannot be compared.")
        rounds = [{name: choices_a_second(play, games) for name, play in players.items()} for _ in range(ROUNDS)]
        best = {name: max(each[name] for each in rounds) for name in players}
        best["inkjs"] = inkjs_choices_a_second(compiled, games, folder)
    ratios = {peer: round(best["fateline"] / best[peer], 2) for peer in ("bink", "inkjs")}
    figures = {"compileSeconds": round(seconds, 2), "compileCpuSeconds": round(cpu_seconds, 2)}
    print(json.dumps(figures | {"choicesPerCpuSecond": best, "ratios": ratios}))


if __name__ == "__main__":
    main()
