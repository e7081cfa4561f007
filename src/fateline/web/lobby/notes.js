// What this browser remembers of each guest that it has been.

/** @import { Preferences } from "../types/ports.js" */
/** @typedef {"named" | "keyOffered"} Note */

export class GuestNotes {
  /** @param {Preferences} preferences */
  constructor(preferences) {
    this.preferences = preferences;
  }

  /**
   * @param {Note} note
   * @param {string} guest
   */
  has(note, guest) {
    // Earlier releases kept a note for the whole browser. It is about the first guest that asks.
    if (this.preferences.get(note)) {
      this.preferences.set(note, null);
      this.add(note, guest);
    }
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
