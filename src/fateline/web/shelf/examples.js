// Examples of the shelf's components.

import { KINDS } from "../kinds.js";
import { gameRowsOf } from "../models/games.js";
import { cardsOf } from "../models/shelf.js";
import { ACHIEVEMENT, CAMPAIGN, MEMBERS, THEN } from "../catalog/fixtures.js";
import { h } from "../ui/dom.js";
import { gameCard, gameDetails, keyOffer } from "./cards.js";
import { gameList } from "./games.js";

/** @import { GameSummary, Shelf } from "../types/protocol.js" */
/** @import { Example } from "../types/screen.js" */

const { campaignId, kindId } = CAMPAIGN;
const begun = {
  progress: { discovered: 2, total: 5 },
  achievements: [ACHIEVEMENT],
  resumeSessionId: "session",
  endings: [
    { id: "shore", name: "The Far Shore" },
    { id: "oar", name: "You Take the Oar" },
  ],
};
const table = { campaignId, kindId, ended: false, closed: false, updatedAt: THEN, members: MEMBERS };
const others = Object.entries(KINDS)
  .filter(([id]) => id !== kindId)
  .map(([id, { label }]) => ({
    ...CAMPAIGN,
    campaignId: id,
    kindId: id,
    title: `Another ${label}`,
    contentNotice: "",
  }));

/** @type {Shelf} */
const SHELF = {
  me: MEMBERS[0],
  campaigns: [{ ...CAMPAIGN, ...begun, sources: [{ label: "A ferryman's almanac", href: "" }] }, ...others],
  tables: [
    { ...table, tableId: "one", sessionId: "session", role: "owner" },
    { ...table, tableId: "two", sessionId: "other", role: "player", members: [{ ...MEMBERS[1], role: "owner" }] },
  ],
  saves: [{ saveId: "save", campaignId, savedAt: THEN, savedAtSeq: 4, moveCount: 4, name: "Before the crossing" }],
  locales: {},
  sealed: false,
  watch: null,
};
const game = { campaignId, title: CAMPAIGN.title, startedAt: THEN, playedAt: THEN, sealed: false };
const excerpt = "The ferryman holds out his hand, and waits.";
/** @type {GameSummary[]} */
const GAMES = [
  { ...game, sessionId: "session", tableId: "one", status: "active", moveCount: 4, excerpt, ending: null },
  { ...game, sessionId: "done", tableId: null, status: "ended", moveCount: 17, excerpt, ending: "The Far Shore" },
];
const nothing = () => {};
const on = { open: nothing, invite: nothing, details: nothing, download: nothing, remove: nothing };
const onDetails = { saves: { ...on, load: nothing, upload: nothing }, games: nothing, retry: null };

/** @type {Example[]} */
export const examples = [
  {
    title: "Game cards",
    draw: () =>
      h(
        "div",
        { class: "games" },
        cardsOf(SHELF).map((card) => gameCard(card, on)),
      ),
  },
  { title: "A game's details", draw: () => h("div", { class: "stack" }, gameDetails(cardsOf(SHELF)[0], onDetails)) },
  { title: "Your latest games", draw: () => gameList(gameRowsOf(GAMES, SHELF), on, { covers: true }) },
  { title: "All your games", draw: () => gameList(gameRowsOf(GAMES, SHELF), on) },
  { title: "The offer of a key", draw: () => keyOffer({ show: nothing, dismiss: nothing }) },
];
