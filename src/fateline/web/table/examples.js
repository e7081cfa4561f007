// Examples of the table's frame.

import { CAMPAIGN, MEMBERS, THEN } from "../catalog/fixtures.js";
import { exampleState } from "../catalog/harness.js";
import { messagePage } from "../lobby/messages.js";
import { membersOf } from "../models/table.js";
import { h } from "../ui/dom.js";
import { banners, tableBar } from "./bar.js";
import { chatPanel } from "./chat.js";
import { invitationList, linkBox } from "./links.js";
import { memberList } from "./members.js";
import { tracesPanel } from "./traces.js";

/** @import { TableState } from "../state/table.js" */
/** @import { AiTrace, Entry, Limits } from "../types/protocol.js" */
/** @import { Example } from "../types/screen.js" */

const [ada, bo] = MEMBERS;
const nothing = async () => {};

/** @type {[Entry["author"], Entry["event"]][]} */
const LOG = [
  [ada, { kind: "session", cause: "start", sessionId: "session" }],
  [bo, { kind: "member", change: "joined", member: bo }],
  [bo, { kind: "chat", clientId: "1", body: "Don't pay him." }],
  [bo, { kind: "chat", clientId: "2", body: "<b>Not</b> till the other side." }],
  [ada, { kind: "action", actionId: "haggle", label: "Haggle.", actionCount: 1, playedOn: 1 }],
];

/** @type {TableState} */
const STATE = {
  me: ada,
  snapshot: exampleState(null, { snapshot: { members: MEMBERS } }).snapshot,
  campaign: CAMPAIGN,
  locales: [],
  limits: /** @type {Limits} */ ({ chatLength: 4000 }),
  watch: null,
  entries: LOG.map(([author, event], index) => ({ seq: index + 1, at: THEN, author, event })),
  hasOlder: true,
  seq: LOG.length,
  unsent: [{ clientId: "3", body: "Too late.", failed: true }],
  typing: ["cyd"],
  present: ["ada", "cyd"],
  link: "lost",
  moves: 0,
};

const turn = { run: "run", sessionId: "session", mind: "planner", model: "small", startedAt: THEN };
/** @type {AiTrace[]} */
const TRACES = [
  {
    turn: { ...turn, id: "2", status: "running", usage: null },
    entries: [
      { number: 1, kind: "prompt", text: "The quay. You have 2 coins.", truncated: true },
      { number: 2, kind: "reasoning", text: "The fare is 4, so work first.", truncated: false },
    ],
  },
  { turn: { ...turn, id: "1", status: "done", usage: { inputTokens: 812, outputTokens: 40 } }, entries: [] },
];

/** @type {Example[]} */
export const examples = [
  {
    title: "Bar and banners",
    draw() {
      const bar = tableBar(STATE, { href: "#" }, { tab: null, unread: 2, toggle: nothing, invite: nothing });
      const closed = { ...STATE, snapshot: { ...STATE.snapshot, closed: true } };
      const notices = [STATE, closed].map((state) => banners(state, nothing, { href: "#" }));
      return h("div", null, h("div", { class: "bar" }, bar), h("div", { class: "banners" }, notices));
    },
  },
  {
    title: "Chat",
    draw() {
      const chat = chatPanel({ say: nothing, typing: nothing, loadOlder: nothing });
      chat.update(STATE);
      return chat.element;
    },
  },
  {
    title: "Members",
    draw: () => memberList(membersOf(STATE), { rename: nothing, setRole: nothing, remove: nothing, stop: nothing }),
  },
  {
    title: "Invitations",
    draw: () =>
      h(
        "div",
        { class: "stack" },
        linkBox("Invitation link", "https://games.example/#invite=4fJq"),
        invitationList(
          [{ id: "1", role: "player", usesLeft: 9, expiresAt: new Date(Date.now() + 6e8).toISOString() }],
          nothing,
        ),
      ),
  },
  {
    title: "AI debug",
    draw: () =>
      tracesPanel(
        { traces: TRACES, hasOlder: true, failed: false, refresh: nothing, loadWhole: nothing, loadOlder: nothing },
        MEMBERS,
      ),
  },
  {
    title: "A message page",
    draw() {
      const { element } = messagePage({ linkTo: () => ({ href: "#" }), reopen: nothing }, "unreachable");
      return h("div", { class: "message-page", style: { "min-height": 0 } }, [...element.children]);
    },
  },
];
