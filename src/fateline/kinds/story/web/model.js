// A story's turns, choices and stats as the page shows them.

import { typeset } from "../../../web/models/text.js";

/** @import { PastTurn, Story } from "../../../web/types/protocol.js" */
/** @import { Ending, Stat } from "./view.js" */

/**
 * @typedef {{ actionCount: number, move: number, label: string | null, paragraphs: string[], notes: string[],
 *   backTo: number | null }} Turn `move` is 0 for the opening. `backTo` is where to branch to make this turn's choice again.
 * @typedef {{ key: string, label: string, text: string, change: string | null,
 *   bar: { value: number, min: number, max: number } | null }} StatRow
 */

const VERDICTS = { win: "You win.", loss: "You lose.", neutral: "" };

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
    const shown = {
      actionCount: turn.actionCount,
      move,
      label: turn.label ? typeset(turn.label) : null,
      paragraphs: paragraphsOf(turn),
      notes: turn.messages.flatMap(({ text }) => (text ? [typeset(text)] : [])),
      backTo,
    };
    turnCache.set(turn, shown);
    return shown;
  });
}

/**
 * ink repeats a choice as the first line of what follows, and the page has just shown it.
 * @param {PastTurn} turn
 */
function paragraphsOf({ passages, body, label }) {
  const paragraphs = [...passages, ...(body ? [body] : [])]
    .flatMap(({ text }) => text.split(/\n[ \t\r]*\n/))
    .map((text) => text.trim())
    .filter(Boolean);
  return paragraphs.slice(paragraphs.length > 1 && paragraphs[0] === label?.trim() ? 1 : 0).map(typeset);
}

/**
 * @param {readonly Stat[]} stats
 * @param {readonly Stat[]} before As they were a turn ago.
 * @returns {StatRow[]}
 */
export function statRowsOf(stats, before) {
  return stats.map(({ var: key, label, value, min, max }) => {
    const was = before.find((stat) => stat.var === key)?.value ?? value;
    const [now, earlier] = [numberIn(value), numberIn(was)];
    if (now === null) {
      const text = typeof value === "string" ? value || "None" : value ? "Yes" : "No";
      return { key, label, text, change: was === value ? null : "new", bar: null };
    }
    const by = Number((now - (earlier ?? now)).toFixed(6));
    const bounded = typeof min === "number" && typeof max === "number" && max > min && max - min <= 1000;
    const change = earlier === null ? "new" : by === 0 ? null : `${by > 0 ? "+" : "−"}${Math.abs(by)}`;
    return { key, label, text: String(value), change, bar: bounded ? { value: now, min, max } : null };
  });
}

/**
 * A number with a fraction comes as text.
 * @param {Stat["value"]} value
 */
function numberIn(value) {
  return typeof value === "number" || /^-?\d{1,16}\.\d+$/.test(String(value)) ? Number(value) : null;
}

/** @param {Ending | null | undefined} ending */
export function verdictOf(ending) {
  return VERDICTS[ending?.outcome ?? "neutral"];
}
