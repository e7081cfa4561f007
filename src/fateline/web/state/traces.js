// The AI players' turns, put together from pages, frames and fetches that may come in any order.

/** @import { AiEntry, AiTrace } from "../types/protocol.js" */

/**
 * @param {readonly AiTrace[]} traces Newest first.
 * @param {AiTrace} update
 * @returns {AiTrace[]}
 */
export function withTrace(traces, update) {
  const old = traces.find(({ turn }) => turn.id === update.turn.id);
  const turn = old && old.turn.status !== "running" && update.turn.status === "running" ? old.turn : update.turn;
  /** @type {Map<number, AiEntry>} */
  const entries = new Map();
  for (const entry of [...(old?.entries ?? []), ...update.entries]) {
    if (!entry.truncated || !entries.has(entry.number)) entries.set(entry.number, entry);
  }
  const merged = { turn, entries: [...entries.values()].sort((one, other) => one.number - other.number) };
  const all = old ? traces.map((each) => (each === old ? merged : each)) : [...traces, merged];
  return all.sort((one, other) => Date.parse(other.turn.startedAt) - Date.parse(one.turn.startedAt));
}

/**
 * Whether an entry before the last is missing.
 * @param {AiTrace} trace
 */
export function hasGap({ entries }) {
  return (entries.at(-1)?.number ?? 0) !== entries.length;
}
