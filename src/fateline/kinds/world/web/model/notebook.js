/** What this browser remembers of a world that the game does not: the course of its cash, and alerts put away. */

import { withCash } from "./reports.js";

/** @import {Preferences} from "../../../../web/types/ports.js" */
/** @import {AlertView, WorldView} from "../view.js" */
/** @import {CashPoint} from "./reports.js" */

/** `swept` has, for each title, the tick up to which its alerts are put away.
 * @typedef {{sessionId: string, cash: CashPoint[], swept: [string, number][]}} Notes */

const KEY = "worlds";
const MOST_GAMES = 5;

export class Notebook {
  #preferences;
  #sessionId;
  #swept;

  /** @param {Preferences} preferences @param {string} sessionId */
  constructor(preferences, sessionId) {
    const notes = notesIn(preferences).find((each) => each.sessionId === sessionId);
    this.#preferences = preferences;
    this.#sessionId = sessionId;
    this.#swept = new Map(notes?.swept);
    this.cash = notes?.cash ?? [];
  }

  /** @param {WorldView} view */
  see(view) {
    this.cash = withCash(this.cash, view);
  }

  /** @param {readonly AlertView[]} alerts */
  sweep(alerts) {
    for (const { titleKey, issuedAtTick } of alerts)
      this.#swept.set(titleKey, Math.max(issuedAtTick, this.#swept.get(titleKey) ?? 0));
  }

  /** @param {WorldView} view */
  unswept({ alerts }) {
    return { alerts: alerts.filter((alert) => alert.issuedAtTick > (this.#swept.get(alert.titleKey) ?? -1)) };
  }

  store() {
    const others = notesIn(this.#preferences).filter((each) => each.sessionId !== this.#sessionId);
    const notes = { sessionId: this.#sessionId, cash: this.cash, swept: [...this.#swept] };
    this.#preferences.set(KEY, JSON.stringify([notes, ...others].slice(0, MOST_GAMES)));
  }
}

/** Nothing here is worth an error, so what can't be read is forgotten. @param {Preferences} preferences */
function notesIn(preferences) {
  try {
    return /** @type {Notes[]} */ (JSON.parse(preferences.get(KEY) ?? "[]")).filter(
      ({ cash, swept }) => cash.every(({ tick, cents }) => Number.isFinite(tick + cents)) && swept.every(Array.isArray),
    );
  } catch {
    return [];
  }
}
