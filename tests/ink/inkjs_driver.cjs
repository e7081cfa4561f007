// Plays stories on inkjs. Reads [{source, games: [[number, ...], ...]}] and writes the turns of each game.
// Each number picks a choice, modulo how many there are. A game stops at its first error.
const { Compiler } = require("inkjs/full");

const MAX_STEPS = 100000;

function games(story, lists) {
  let turn;
  let steps = 0;
  story.allowExternalFunctionFallbacks = true;
  story.onError = (message, type) => (type === 2 ? turn.errors : turn.warnings).push(message);
  const step = story.Step.bind(story);
  story.Step = () => {
    if (++steps > MAX_STEPS) throw new Error("runaway");
    step();
  };

  function turns(picks) {
    const played = [];
    let index;
    steps = 0;
    story.ResetState();
    for (const pick of picks) {
      turn = { lines: [], labels: [], errors: [], warnings: [] };
      played.push(turn);
      steps = 0;
      try {
        if (played.length > 1) story.ChooseChoiceIndex(index);
        while (story.canContinue && !turn.errors.length) turn.lines.push([story.Continue(), story.currentTags]);
      } catch (error) {
        turn.errors.push(String(error));
        story._asyncContinueActive = false;
        story._recursiveContinueCount = 0;
        story._stateSnapshotAtLastNewline = null;
      }
      if (turn.errors.length) break;
      turn.labels = story.currentChoices.map((choice) => [choice.text, choice.tags ?? []]);
      if (turn.labels.length === 0) break;
      index = pick % turn.labels.length;
    }
    return played;
  }
  return lists.map(turns);
}

function results(job) {
  const compiler = new Compiler(job.source, { errorHandler: () => {} });
  let story;
  try {
    story = compiler.Compile();
  } catch (error) {
    compiler.errors.push(String(error));
  }
  return compiler.errors.length ? { refused: compiler.errors } : { games: games(story, job.games) };
}

console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(results)));
