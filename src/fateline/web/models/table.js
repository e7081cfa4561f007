// A table's state as its frame shows it.

import { listed, typeset } from "./text.js";

/** @import { TableState } from "../state/table.js" */
/** @import { Entry, Member, MemberChanged, SessionChanged, Snapshot } from "../types/protocol.js" */
/** @import { ScreenState } from "../types/screen.js" */

/**
 * @typedef {{ key: string, kind: "note" | "move", text: string }
 *   | { key: string, kind: "chat", text: string, name: string, authorId: string, at: string | null, follows: boolean,
 *       failedId: string | null }} Line A chat line without `at` has not arrived.
 * @typedef {Member & { roleName: string, present: boolean, closed: boolean, isMe: boolean, canChange: boolean,
 *   canRemove: boolean }} MemberRow
 */

export const ROLE_NAMES = { owner: "Host", player: "Player", spectator: "Spectator", ai: "AI player" };
/** @type {Record<SessionChanged["cause"], (name: string) => string>} */
const CAUSES = {
  start: () => "The game began.",
  load: (name) => `${name} loaded a saved game.`,
  branch: (name) => `${name} went back to an earlier turn.`,
  restart: (name) => `${name} started the game again.`,
  rebuild: () => "The game was rebuilt from its source.",
  update: () => "The game was updated.",
};
/** @type {Record<MemberChanged["change"], (member: Member) => string>} */
const CHANGES = {
  joined: ({ name }) => `${name} joined.`,
  left: ({ name }) => `${name} left.`,
  removed: ({ name }) => `${name} was removed.`,
  role: ({ name, role, runs }) =>
    role !== "ai" ? `${name} is now a ${role}.` : runs.length > 0 ? `${name} took a seat.` : `${name} left its seat.`,
  renamed: ({ name }) => `${name} took that name.`,
};
const SAME_GROUP_MS = 5 * 60_000;

/**
 * What the page lets this member do. The service checks each of these again.
 * @param {TableState} state
 */
export function permissionsOf({ me: { role }, snapshot: { closed, sealed, settings } }) {
  const hosts = role === "owner" && !closed;
  return {
    hosts,
    canAct: role !== "spectator" && !closed,
    canRestart: hosts,
    canBranch: hosts && !sealed,
    canDebug: role === "owner" || (role === "player" && settings.debugForPlayers),
  };
}

/**
 * @param {TableState} state
 * @param {{ clockId: string, locale: string | null }} page
 * @returns {Omit<ScreenState, "unread" | "hasNewChoices">}
 */
export function screenStateOf(state, { clockId, locale }) {
  const { snapshot, campaign } = state;
  const { canAct, canRestart, canBranch } = permissionsOf(state);
  const connected = state.link === "live";
  const driving = canAct && connected && snapshot.clock.clockId === clockId && snapshot.clock.speed > 0;
  const busy = state.moves > 0;
  return { snapshot, role: state.me.role, canAct, canRestart, canBranch, busy, connected, driving, campaign, locale };
}

/**
 * @param {TableState} state
 * @returns {MemberRow[]}
 */
export function membersOf(state) {
  const { hosts } = permissionsOf(state);
  const { closed } = state.snapshot;
  return state.snapshot.members.map((member) => ({
    ...member,
    roleName: ROLE_NAMES[member.role],
    present: !closed && (member.runs.length > 0 || state.present.includes(member.id)),
    closed,
    isMe: member.id === state.me.id,
    canChange: hosts && (member.role === "player" || member.role === "spectator"),
    canRemove: hosts && member.role !== "owner",
  }));
}

/** @param {TableState} state */
export function typingLine({ snapshot, typing, me }) {
  const names = snapshot.members.filter(({ id }) => id !== me.id && typing.includes(id)).map(({ name }) => name);
  if (names.length === 0 || snapshot.closed) return "";
  return names.length > 3
    ? "Several people are typing…"
    : `${listed(names)} ${names.length > 1 ? "are" : "is"} typing…`;
}

/**
 * Who got in before a choice, in words.
 * @param {readonly Entry[]} entries The moves and changes of session that did, oldest first.
 * @param {string} myId
 */
export function overtakingLine(entries, myId) {
  const switched = entries.findLast(({ event }) => event.kind === "session");
  if (switched) return lineOf(switched).text;
  const names = new Set(
    entries.map(({ author }) => (author?.id === myId ? "Your other window" : (author?.name ?? ""))),
  );
  const [{ event } = { event: null }] = entries;
  if (entries.length === 1 && event?.kind === "action")
    return `${listed([...names])} chose first: ${typeset(event.label)}`;
  return `${listed([...names]) || "Someone else"} chose first.`;
}

/**
 * What others have said after `seq`.
 * @param {TableState} state
 * @param {number} seq
 */
export function chatSince({ entries, me }, seq) {
  return entries.filter((entry) => entry.seq > seq && entry.event.kind === "chat" && entry.author?.id !== me.id);
}

/**
 * The last update after `seq`, unless it came before this member joined.
 * @param {TableState} state
 * @param {number} seq
 */
export function updateSince({ entries, me, seq: delivered }, seq) {
  let update = null;
  for (const entry of entries.filter((each) => each.seq > seq && each.seq <= delivered)) {
    const { event } = entry;
    if (event.kind === "session" && event.cause === "update") update = entry;
    else if (event.kind === "member" && event.change === "joined" && event.member.id === me.id) update = null;
  }
  return update;
}

/**
 * @param {Pick<TableState, "entries" | "unsent" | "me">} state
 * @returns {Line[]}
 */
export function linesOf({ entries, unsent, me }) {
  /** @type {Line[]} */
  const waiting = unsent.map(({ clientId, body, failed }) => {
    const author = { name: me.name, authorId: me.id, at: null, follows: false };
    return { key: `${me.id} ${clientId}`, kind: "chat", text: body, ...author, failedId: failed ? clientId : null };
  });
  return [...entries.map(lineOf), ...waiting].map((line, index, lines) => {
    const last = lines[index - 1];
    if (line.kind !== "chat" || last?.kind !== "chat" || last.authorId !== line.authorId) return line;
    return { ...line, follows: !line.at || !last.at || Date.parse(line.at) - Date.parse(last.at) < SAME_GROUP_MS };
  });
}

/**
 * @param {Entry} entry
 * @returns {Line}
 */
export function lineOf({ seq, at, author, event }) {
  const { id: authorId, name } = author ?? { id: "", name: "The server" };
  /** @param {string} text */
  const note = (text) => /** @type {const} */ ({ key: String(seq), kind: "note", text });
  switch (event.kind) {
    case "chat": {
      const key = `${authorId} ${event.clientId}`;
      return { key, kind: "chat", text: event.body, name, authorId, at, follows: false, failedId: null };
    }
    case "action":
      return { key: String(seq), kind: "move", text: `${name}: ${typeset(event.label)}` };
    case "member":
      return note(CHANGES[event.change](event.member));
    case "session":
      return note(CAUSES[event.cause](name));
    case "settings":
      return note(`${name} changed the table's settings.`);
    case "closed":
      return note(`${name} closed the table.`);
  }
}

/**
 * Who started or stopped the clock just before this player tried to.
 * @param {Pick<Snapshot, "clock" | "members">} snapshot
 * @param {string} myId
 */
export function clockToggledLine({ clock, members }, myId) {
  const who = clock.driverId === myId ? "Your other page" : members.find(({ id }) => id === clock.driverId)?.name;
  return who ? `${who} ${clock.speed ? "started" : "paused"} the clock first.` : "The clock has just stopped.";
}
