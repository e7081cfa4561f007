// A story's turns as the page shows them.

import { typeset } from "../../../../web/models/text.js";
import { blocksOf, cuesOf, finished, spansOf, typesetSpans, wordsOf } from "./blocks.js";

/** @import { PastTurn, Span, Story } from "../../../../web/types/protocol.js" */
/** @import { Block } from "./blocks.js" */

/**
 * @typedef {object} Turn
 * @property {number} actionCount
 * @property {number} move 0 for the opening.
 * @property {readonly Span[] | null} label
 * @property {readonly string[]} labelClasses Those of the line that repeats the label.
 * @property {readonly Block[]} blocks
 * @property {readonly Block[] | null} afterClear If the turn clears the page, the blocks that follow its last clearing.
 * @property {readonly string[]} sounds
 * @property {boolean} offersRestart
 * @property {readonly string[]} notes
 * @property {number | null} backTo Where to branch to make this turn's choice again.
 */

/** @type {WeakMap<PastTurn, Turn>} */
const turnCache = new WeakMap();

/**
 * A turn that has not changed gives the same object as before, so that it is not drawn again.
 * @param {Story} story
 * @param {number} moveCount The moves up to its last turn.
 * @returns {Turn[]}
 */
export function turnsOf({ turns }, moveCount) {
  return turns.map((turn, index) => {
    const backTo = turns[index - 1]?.actionCount ?? null;
    const move = moveCount - (turns.length - 1 - index);
    const known = turnCache.get(turn);
    if (known?.backTo === backTo && known.move === move) return known;
    const shown = { ...contentOf(turn), actionCount: turn.actionCount, move, backTo };
    turnCache.set(turn, shown);
    return shown;
  });
}

/**
 * The turns that are on the page: those from the last that cleared it.
 * @param {readonly Turn[]} turns
 */
export function sinceClear(turns) {
  const last = turns.findLastIndex(({ afterClear }) => afterClear);
  return turns.slice(Math.max(last, 0));
}

/**
 * The text of these turns, as it would be read aloud.
 * @param {readonly Turn[]} turns
 */
export function textOf(turns) {
  return turns.flatMap(({ blocks }) => blocks.map(({ spans }) => wordsOf(spans))).join(" ");
}

/** @param {PastTurn} turn */
function contentOf({ passages, body, label, labelSpans, messages }) {
  const told = [...passages, ...(body ? [body] : [])];
  const cues = told.flatMap((passage) => passage.cues ?? []);
  const chosen = label ? spansOf(label, labelSpans) : null;
  const blocks = told.map((each, passage) => blocksOf(each).map((block) => ({ ...block, passage })));
  const echo = echoIn(blocks.flat(), chosen);
  const clearAt = told.findLastIndex((passage) => cuesOf(passage.cues, "clear").length > 0);
  return {
    label: chosen && typesetSpans(chosen),
    labelClasses: echo?.classes ?? [],
    blocks: finished(blocks.flat().filter((block) => block !== echo)),
    afterClear: clearAt < 0 ? null : finished(blocks.slice(clearAt).flat()),
    sounds: cuesOf(cues, "sound").map(({ value = "" }) => value),
    offersRestart: cuesOf(cues, "restart").length > 0,
    notes: messages.flatMap(({ text }) => (text ? [typeset(text)] : [])),
  };
}

/**
 * ink repeats a choice as the first line of what follows, and the page has just shown it. A speaker's line stays.
 * @param {Block[]} blocks
 * @param {readonly Span[] | null} label
 */
function echoIn(blocks, label) {
  const first = blocks.find(({ kind }) => kind === "paragraph");
  if (!label || !first || blocks.length === 1 || first.speaker) return null;
  return wordsOf(first.spans) === wordsOf(label).trim() ? first : null;
}
