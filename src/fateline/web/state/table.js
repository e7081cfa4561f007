// A table's state in the page, and the functions that update it. Each returns the same object if nothing changed.

/** @import * as Wire from "../types/protocol.js" */

/**
 * @typedef {{ clientId: string, body: string, failed: boolean }} Unsent
 *
 * @typedef {object} TableState
 * @property {Wire.Member} me
 * @property {Wire.Snapshot} snapshot
 * @property {Wire.CampaignSummary | null} campaign
 * @property {readonly string[]} locales
 * @property {Wire.Limits} limits
 * @property {Wire.WatchNotice | null} watch
 * @property {readonly Wire.Entry[]} entries Ascending.
 * @property {boolean} hasOlder
 * @property {number} seq The last entry that the socket has delivered, and so where it resumes.
 * @property {readonly Unsent[]} unsent
 * @property {readonly string[]} typing
 * @property {readonly string[]} present
 * @property {"connecting" | "live" | "lost" | "signed_out" | "removed"} link
 * @property {number} moves How many of this page's moves are on their way.
 */

const MAX_ENTRIES = 300;

/**
 * @param {Wire.Bootstrap} bootstrap
 * @param {TableState} [before] Its unsent lines and pending moves survive a second bootstrap.
 * @returns {TableState}
 */
export function opened({ me, snapshot, campaign, locales, limits, watch, history, seq }, before) {
  const known = { me, snapshot, campaign, locales, limits, watch, seq, entries: [], hasOlder: history.hasMore };
  const mine = { unsent: before?.unsent ?? [], moves: before?.moves ?? 0, link: before?.link ?? "connecting" };
  return withEntries({ ...known, ...mine, typing: [], present: [] }, history.entries);
}

/**
 * @param {TableState} state
 * @param {Wire.Snapshot} snapshot
 */
export function withSnapshot(state, snapshot) {
  return snapshot.stamp > state.snapshot.stamp ? showing(state, snapshot) : state;
}

/**
 * @param {TableState} state
 * @param {Wire.ServerFrame} frame
 * @returns {TableState}
 */
export function withFrame(state, frame) {
  switch (frame.type) {
    case "play.ready": {
      // A restarted server may send the same stamp with different text.
      const { snapshot, limits, watch } = frame.payload;
      const shown = snapshot.stamp < state.snapshot.stamp ? state : showing(state, snapshot);
      return { ...shown, limits, watch, link: "live", typing: [], present: [] };
    }
    case "play.scene":
      return withSnapshot(state, frame.payload.snapshot);
    case "play.entry":
      return frame.payload.seq > state.seq ? { ...withNewest(state, frame.payload), seq: frame.payload.seq } : state;
    case "play.typing":
      return { ...state, typing: frame.payload.memberIds };
    case "play.presence":
      return { ...state, present: frame.payload.memberIds };
    case "play.watch":
      return { ...state, watch: frame.payload };
    default:
      return state;
  }
}

/**
 * Adds an entry. If the log is full, the oldest is dropped.
 * @param {TableState} state
 * @param {Wire.Entry} entry
 * @returns {TableState}
 */
export function withNewest(state, entry) {
  const grown = withEntries(state, [entry]);
  const full = grown.entries.length > Math.max(MAX_ENTRIES, state.entries.length);
  return full ? { ...grown, entries: grown.entries.slice(1), hasOlder: true } : grown;
}

/**
 * Entries from anywhere, in any order. One that this page said is no longer unsent.
 * @param {TableState} state
 * @param {readonly Wire.Entry[]} entries
 * @returns {TableState}
 */
export function withEntries(state, entries) {
  const bySeq = new Map([...entries, ...state.entries].map((entry) => [entry.seq, entry]));
  const said = entries.map(
    ({ author, event }) => author?.id === state.me.id && event.kind === "chat" && event.clientId,
  );
  return {
    ...state,
    entries: [...bySeq.values()].sort((one, other) => one.seq - other.seq),
    unsent: state.unsent.filter(({ clientId }) => !said.includes(clientId)),
  };
}

/**
 * @param {TableState} state
 * @param {Unsent} line
 * @returns {TableState}
 */
export function withUnsent(state, line) {
  const known = state.unsent.some(({ clientId }) => clientId === line.clientId);
  if (!known) return line.failed ? state : { ...state, unsent: [...state.unsent, line] };
  return { ...state, unsent: state.unsent.map((each) => (each.clientId === line.clientId ? line : each)) };
}

/**
 * @param {TableState} state
 * @param {TableState["link"]} link
 * @returns {TableState}
 */
export function disconnected(state, link) {
  return state.link === link ? state : { ...state, link, typing: [], present: [] };
}

/**
 * @param {TableState} state
 * @param {Wire.Snapshot} snapshot
 * @returns {TableState}
 */
function showing(state, snapshot) {
  return { ...state, snapshot, me: snapshot.members.find(({ id }) => id === state.me.id) ?? state.me };
}
