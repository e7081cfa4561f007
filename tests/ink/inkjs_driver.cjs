// Plays stories on inkjs. Reads [{source, games: [[number, ...], ...]}] and writes the turns of each game.
// Each number picks a choice, modulo how many there are.
const { Compiler, Story } = require("inkjs/full");

function turns(json, picks) {
  const story = new Story(json);
  const played = [];
  let errors = [];
  story.onError = (message) => errors.push(message);
  for (const pick of picks) {
    const lines = [];
    const tags = [];
    while (story.canContinue) {
      lines.push(story.Continue());
      tags.push(...story.currentTags);
    }
    const choices = story.currentChoices;
    const labels = choices.map((choice) => [choice.text, choice.tags ?? []]);
    played.push({ text: lines.join(""), tags, labels, errors });
    errors = [];
    if (choices.length === 0) break;
    story.ChooseChoiceIndex(pick % choices.length);
  }
  return played;
}

function results({ source, games }) {
  const compiler = new Compiler(source, { errorHandler: () => {} });
  let json;
  try {
    json = compiler.Compile().ToJson();
  } catch (error) {
    return { refused: compiler.errors.length ? compiler.errors : [String(error)] };
  }
  return { games: games.map((picks) => turns(json, picks)) };
}

console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(results)));
