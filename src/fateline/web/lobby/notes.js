// What this browser remembers of each guest that it has been.

/** @import { Preferences } from "../types/ports.js" */
/** @typedef {"named" | "keyOffered"} Note */

export class GuestNotes {
  /** @param {Preferences} preferences */
  constructor(preferences) {
    this.preferences = preferences;
  }

  /**
   * Earlier releases kept "named" for the whole browser. It is about the first guest that the browser turns out to be.
   * @param {string} guest
   */
  adopt(guest) {
    if (!this.preferences.get("named")) return;
    this.preferences.set("named", null);
    this.add("named", guest);
  }

  /**
   * @param {Note} note
   * @param {string} guest
   */
  has(note, guest) {
    return this.preferences.get(`${note}.${guest}`) !== null;
  }

  /**
   * @param {Note} note
   * @param {string} guest
   */
  add(note, guest) {
    this.preferences.set(`${note}.${guest}`, "yes");
  }
}
