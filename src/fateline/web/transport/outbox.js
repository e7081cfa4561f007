// Sends chat in the order typed. A line that meets an outage keeps its place, and all behind it wait.

import { asServiceError } from "./api.js";

/** @import { Timers } from "../types/ports.js" */
/** @import { ServiceError } from "./api.js" */
/** @typedef {{ clientId: string, body: string }} Line */

const PAUSE = 5000;

export class Outbox {
  /** @type {Line[]} */
  #lines = [];
  #wake = () => {};

  /**
   * @param {Timers} timers
   * @param {(line: Line) => Promise<void>} send Rejects with `ServiceError`. A line that is sent twice is said once.
   * @param {(line: Line, error: ServiceError) => void} failed
   */
  constructor(timers, send, failed) {
    this.timers = timers;
    this.send = send;
    this.failed = failed;
  }

  /** @param {Line} line */
  add(line) {
    const wasIdle = this.#lines.length === 0;
    if (!this.#lines.some(({ clientId }) => clientId === line.clientId)) this.#lines.push(line);
    if (wasIdle) this.#drain();
    else this.retry();
  }

  retry() {
    this.#wake();
  }

  close() {
    this.#lines = [];
  }

  async #drain() {
    for (let line; (line = this.#lines[0]);) {
      const error = await this.send(line).then(() => null, asServiceError);
      if (error) this.failed(line, error);
      if (error?.retryable) await this.#pause();
      else this.#lines.shift();
    }
  }

  #pause() {
    return new Promise((resolve) => this.timers.after(PAUSE, (this.#wake = () => resolve(undefined))));
  }
}
