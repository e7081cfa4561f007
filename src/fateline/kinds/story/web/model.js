// A story's turns, choices and stats as the page shows them.

import { typeset } from "../../../web/models/words.js";

/** @import { PastTurn, Story } from "../../../web/types/protocol.js" */
/** @import { Ending, Stat } from "./view.js" */

/**
 * @typedef {{ actionCount: number, label: string | null, paragraphs: string[], asides: string[],
 *   backTo: number | null }} Told `backTo` is where to branch to make this turn's choice again.
 * @typedef {{ key: string, label: string, text: string, change: string | null,
 *   bar: { value: number, min: number, max: number } | null }} Gauge
 */

const VERDICTS = { win: "You win.", loss: "You lose.", neutral: "" };

/** @type {WeakMap<PastTurn, Told>} */
const tellings = new WeakMap();

/**
 * A turn that has not changed is told by the same object as before.
 * @param {Story} story
 * @returns {Told[]}
 */
export function toldOf({ turns }) {
  return turns.map((turn, index) => {
    const backTo = turns[index - 1]?.actionCount ?? null;
    const known = tellings.get(turn);
    if (known?.backTo === backTo) return known;
    const told = {
      actionCount: turn.actionCount,
      label: turn.label ? typeset(turn.label) : null,
      paragraphs: paragraphsOf(turn),
      asides: turn.messages.flatMap(({ text }) => (text ? [typeset(text)] : [])),
      backTo,
    };
    tellings.set(turn, told);
    return told;
  });
}

/**
 * ink tells a choice again as the first line of what follows, and the page has just shown it.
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
 * @returns {Gauge[]}
 */
export function gaugesOf(stats, before) {
  return stats.map(({ var: key, label, value, min, max }) => {
    const was = before.find((stat) => stat.var === key)?.value ?? value;
    if (typeof value !== "number") {
      const text = typeof value === "string" ? value : value ? "Yes" : "No";
      return { key, label, text, change: was === value ? null : "new", bar: null };
    }
    const by = value - Number(was);
    const bounded = typeof min === "number" && typeof max === "number" && max > min && max - min <= 1000;
    const change = by === 0 ? null : `${by > 0 ? "+" : "−"}${Math.abs(by)}`;
    return { key, label, text: String(value), change, bar: bounded ? { value, min, max } : null };
  });
}

/** @param {Ending | null | undefined} ending */
export function verdictOf(ending) {
  return VERDICTS[ending?.outcome ?? "neutral"];
}
