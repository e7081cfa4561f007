// A story's turns, choices and stats as the page shows them.

/** @import { PastTurn, Story } from "../types/protocol.js" */
/** @import { Ending, Stat } from "../types/story.js" */

/**
 * @typedef {{ actionCount: number, label: string | null, paragraphs: string[], asides: string[],
 *   backTo: number | null }} Told `backTo` is where to branch to make this turn's choice again.
 * @typedef {{ key: string, label: string, text: string, change: string | null,
 *   bar: { value: number, min: number, max: number } | null }} Gauge
 */

const VERDICTS = { win: "You win.", loss: "You lose.", neutral: "" };
const BEFORE = String.raw`(?<=^|[\s—–“]|(?:^|\s)[(\[])`;
const AFTER = String.raw`(?=$|[\s.,;:!?…—–)\]”])`;
const DOUBLE = new RegExp(String.raw`${BEFORE}"(?=\S)([^"]*)(?:"${AFTER}|$)`, "gu");
const SINGLE = new RegExp(String.raw`${BEFORE}'(?=\S)([^']*)'${AFTER}`, "gu");

/**
 * Typewriter quotes become a printer's where they plainly enclose speech or stand for a letter. Any other stays.
 * @param {string} text
 */
export function typeset(text) {
  return text
    .replace(DOUBLE, (whole, inner) => `“${inner}${whole.length > inner.length + 1 ? "”" : ""}`)
    .replace(/(?<=\p{L})'(?=\p{L})/gu, "’")
    .replace(SINGLE, "‘$1’")
    .replace(/(?<=\p{L})'(?=$|[\s.,;:!?”])/gu, "’");
}

/**
 * @param {Story} story
 * @returns {Told[]}
 */
export function toldOf({ turns }) {
  return turns.map((turn, index) => ({
    actionCount: turn.actionCount,
    label: turn.label ? typeset(turn.label) : null,
    paragraphs: paragraphsOf(turn),
    asides: turn.messages.flatMap(({ text }) => (text ? [typeset(text)] : [])),
    backTo: turns[index - 1]?.actionCount ?? null,
  }));
}

/** @param {PastTurn} turn */
function paragraphsOf({ passages, body }) {
  return [...passages, ...(body ? [body] : [])]
    .flatMap(({ text }) => text.split(/\n[ \t\r]*\n/))
    .map((text) => typeset(text.trim()))
    .filter(Boolean);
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
