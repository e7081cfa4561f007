/** What this browser stores about a world, outside the game: the history of its cash, and which alerts are hidden. */

import { withCash } from "./reports.js";

/** @import {Preferences} from "../../../../web/types/ports.js" */
/** @import {AlertView, WorldView} from "../view.js" */
/** @import {CashPoint} from "./reports.js" */

/** `swept` has, for each title, the tick up to which its alerts are hidden.
 * @typedef {{sessionId: string, cash: CashPoint[], swept: [string, number][]}} Notes */

const KEY = "worlds";
const MOST_GAMES = 5;

export class WorldMemory {
  #preferences;
  #sessionId;
  #hiddenUpTo;

  /** @param {Preferences} preferences @param {string} sessionId */
  constructor(preferences, sessionId) {
    const notes = notesIn(preferences).find((each) => each.sessionId === sessionId);
    this.#preferences = preferences;
    this.#sessionId = sessionId;
    this.#hiddenUpTo = new Map(notes?.swept);
    this.cash = notes?.cash ?? [];
  }

  /** @param {WorldView} view */
  see(view) {
    this.cash = withCash(this.cash, view);
  }

  /** @param {readonly AlertView[]} alerts */
  hideAlerts(alerts) {
    for (const { titleKey, issuedAtTick } of alerts)
      this.#hiddenUpTo.set(titleKey, Math.max(issuedAtTick, this.#hiddenUpTo.get(titleKey) ?? 0));
  }

  /** @param {WorldView} view */
  visibleAlerts({ alerts }) {
    return { alerts: alerts.filter((alert) => alert.issuedAtTick > (this.#hiddenUpTo.get(alert.titleKey) ?? -1)) };
  }

  store() {
    const others = notesIn(this.#preferences).filter((each) => each.sessionId !== this.#sessionId);
    const notes = { sessionId: this.#sessionId, cash: this.cash, swept: [...this.#hiddenUpTo] };
    this.#preferences.set(KEY, JSON.stringify([notes, ...others].slice(0, MOST_GAMES)));
  }
}

/** Stored notes that can't be read are ignored, since nothing depends on them. @param {Preferences} preferences */
function notesIn(preferences) {
  try {
    return /** @type {Notes[]} */ (JSON.parse(preferences.get(KEY) ?? "[]")).filter(
      ({ cash, swept }) => cash.every(({ tick, cents }) => Number.isFinite(tick + cents)) && swept.every(Array.isArray),
    );
  } catch {
    return [];
  }
}
