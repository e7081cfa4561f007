// Examples of the story player.

import { ACHIEVEMENT, CAMPAIGN } from "../../../web/catalog/fixtures.js";
import { exampleState, mounted } from "../../../web/catalog/harness.js";
import { h } from "../../../web/ui/dom.js";
import * as kind from "./index.js";
import { statRowsOf } from "./model.js";
import { statList, theEnd } from "./parts.js";

/** @import { Action, PastTurn } from "../../../web/types/protocol.js" */
/** @import { Example } from "../../../web/types/screen.js" */
/** @import { Stat } from "./view.js" */

/** @param {string} text */
const passage = (text) => ({ textKey: "", text });

/** @type {PastTurn[]} */
const TURNS = [
  {
    actionCount: 0,
    passages: [passage("The last ferry leaves at midnight, and it is ten minutes past. It is still here.")],
    messages: [],
    body: passage('"I was told to wait," says the ferryman. He doesn\'t say by whom.'),
  },
  {
    actionCount: 1,
    label: "Ask what the fare is.",
    passages: [],
    messages: [{ key: "", visible: true, text: "The tide has turned." }],
    body: passage('"Four coins," he says, "or your name. Most people find the coins."'),
  },
];

/** @type {Action[]} */
const ACTIONS = [
  { id: "haggle", labelKey: "", label: "Haggle.", available: true },
  { id: "pay", labelKey: "", label: "Pay him.", available: false, reason: "The fare is four coins." },
  {
    id: "name",
    labelKey: "",
    label: "Give a name.",
    available: true,
    input: { param: "text", maxLength: 20, default: "Nobody" },
  },
];

/** @type {Stat[]} */
const STATS = [
  { var: "nerve", labelKey: "", label: "Nerve", value: 6, min: 0, max: 10 },
  { var: "coins", labelKey: "", label: "Coins", value: 2 },
  { var: "lamp", labelKey: "", label: "Lamp lit", value: true },
];

const screenState = exampleState(
  { turn: 1, stats: STATS, unlockedAchievements: [] },
  {
    scene: { body: TURNS[1].body ?? passage(""), actions: ACTIONS },
    snapshot: { actionCount: 1, moveCount: 1, undoAt: 0, messages: TURNS[1].messages, achievements: [ACHIEVEMENT] },
    screenState: { campaign: { ...CAMPAIGN, progress: { discovered: 2, total: 5 } } },
  },
);
const story = async () => ({ sessionId: screenState.snapshot.sessionId, turns: TURNS, hasMore: false });
const nothing = () => {};

/** @type {Example[]} */
export const examples = [
  { title: "A story under way", draw: () => mounted(kind, screenState, { story }) },
  {
    title: "Stats that have changed",
    draw: () =>
      statList(
        statRowsOf(STATS, [
          { ...STATS[0], value: 8 },
          { ...STATS[2], value: false },
        ]),
      ),
  },
  {
    title: "An ending",
    draw: () =>
      h(
        "div",
        null,
        theEnd({ endingId: "over", outcome: "win" }, screenState, { restart: nothing, undo: nothing, leave: nothing }),
      ),
  },
];
