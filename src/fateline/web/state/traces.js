// The AI players' turns, put together from pages, frames and fetches that may come in any order.

/** @import { AiEntry, AiTrace } from "../types/protocol.js" */

/**
 * @param {readonly AiTrace[]} traces Newest first.
 * @param {AiTrace} news
 * @returns {AiTrace[]}
 */
export function withTrace(traces, news) {
  const old = traces.find(({ turn }) => turn.id === news.turn.id);
  const turn = old && old.turn.status !== "running" && news.turn.status === "running" ? old.turn : news.turn;
  /** @type {Map<number, AiEntry>} */
  const entries = new Map();
  for (const entry of [...(old?.entries ?? []), ...news.entries]) {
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
