// Examples of the shelf's components.

import { KINDS } from "../kinds.js";
import { buildFaults } from "../lobby/progress.js";
import { cardsOf, sharedTablesOf } from "../models/shelf.js";
import { ACHIEVEMENT, CAMPAIGN, MEMBERS, THEN } from "../catalog/fixtures.js";
import { h } from "../ui/dom.js";
import { gameCard, gameDetails, sharedTableCard } from "./cards.js";

/** @import { Shelf } from "../types/protocol.js" */
/** @import { Example } from "../types/screen.js" */

const { campaignId, kindId } = CAMPAIGN;
const begun = { progress: { discovered: 2, total: 5 }, achievements: [ACHIEVEMENT], resumeSessionId: "session" };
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
    { ...table, tableId: "two", sessionId: "other", role: "player", ended: true },
  ],
  saves: [{ saveId: "save", campaignId, savedAt: THEN, savedAtSeq: 4, moveCount: 4, name: "Before the crossing" }],
  locales: {},
  sealed: false,
  watch: { faulty: true, message: 'ferry.yaml:41:11: no scene "dokcs". Did you mean "docks"?' },
};
const on = { open() {}, invite() {}, details() {}, remove() {} };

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
  { title: "A game's details", draw: () => h("div", { class: "stack" }, gameDetails(cardsOf(SHELF)[0], on)) },
  {
    title: "Shared tables",
    draw: () =>
      h(
        "div",
        { class: "shared-tables" },
        sharedTablesOf(SHELF).map((each) => sharedTableCard(each, { href: "#" })),
      ),
  },
  { title: "A fault in a watched source", draw: () => h("div", null, buildFaults(SHELF.watch)) },
];
