// Posts the clock's ticks at a steady rate, one request at a time.

/** @import { Timers } from "../types/ports.js" */

const SHORTEST_GAP = 50;

export class Ticker {
  #speed = 0;
  /** The moment up to which ticks have been posted. */
  #postedUntil = 0;
  #posting = false;
  #cancel = () => {};

  /**
   * @param {Timers} timers
   * @param {(ticks: number) => Promise<unknown>} post Must not reject.
   */
  constructor(timers, post) {
    this.timers = timers;
    this.post = post;
  }

  /** @param {number} speed Ticks a second, or 0 to stop. */
  run(speed) {
    if (speed === this.#speed) return;
    this.#speed = speed;
    this.#postedUntil = this.timers.now();
    this.#wait();
  }

  #wait() {
    this.#cancel();
    if (this.#speed === 0 || this.#posting) return;
    const due = this.#postedUntil + Math.max(SHORTEST_GAP, 1000 / this.#speed);
    this.#cancel = this.timers.after(Math.max(0, due - this.timers.now()), () => this.#tick());
  }

  async #tick() {
    const now = this.timers.now();
    // A page that was asleep, or a server that is behind, catches up by one second at most.
    const from = Math.max(this.#postedUntil, now - 1000);
    const ticks = Math.max(1, Math.floor(((now - from) * this.#speed) / 1000));
    this.#postedUntil = from + (ticks * 1000) / this.#speed;
    this.#posting = true;
    await this.post(ticks);
    this.#posting = false;
    this.#wait();
  }
}
