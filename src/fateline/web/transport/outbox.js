// Sends chat in the order typed. A line that meets an outage keeps its place, and all behind it wait.

import { asServiceError } from "./api.js";

/** @import { Entry } from "../types/protocol.js" */
/** @import { Api, ServiceError } from "./api.js" */
/**
 * @typedef {{ clientId: string, body: string }} Line
 * @typedef {{ sent(entry: Entry): void, failed(line: Line, error: ServiceError): void }} Listener
 */

const PAUSE = 5000;

/** @type {WeakMap<Api, Map<string, Outbox>>} */
const outboxes = new WeakMap();

export class Outbox {
  /** @type {Line[]} Those that are still to be said. */
  lines = [];
  #wake = () => {};

  /**
   * A guest has one for each table. It goes on sending when they go elsewhere, and is there when they come back.
   * @param {Api} api
   * @param {string} tableId
   * @param {Listener} listener Takes the place of the one before.
   */
  static of(api, tableId, listener) {
    const byTable = outboxes.get(api) ?? new Map();
    // An idle one is let go, since its listener holds the whole of a table's page.
    for (const [id, { lines }] of byTable) if (lines.length === 0) byTable.delete(id);
    /** @type {Outbox} */
    const outbox = byTable.get(tableId) ?? new Outbox(api, tableId, listener);
    outboxes.set(api, byTable.set(tableId, outbox));
    outbox.listener = listener;
    return outbox;
  }

  /**
   * @param {Api} api
   * @param {string} tableId
   * @param {Listener} listener
   */
  constructor(api, tableId, listener) {
    this.api = api;
    this.tableId = tableId;
    this.listener = listener;
  }

  /** @param {Line} line One that is sent twice is said once. */
  add(line) {
    const wasIdle = this.lines.length === 0;
    if (!this.lines.some(({ clientId }) => clientId === line.clientId)) this.lines.push(line);
    if (wasIdle) this.#drain();
    else this.retry();
  }

  retry() {
    this.#wake();
  }

  async #drain() {
    for (let line; (line = this.lines[0]);) {
      const error = await this.api
        .call("chat", { path: { table: this.tableId }, body: line })
        .then(({ entry }) => (this.listener.sent(entry), null), asServiceError);
      if (error) this.listener.failed(line, error);
      if (error?.retryable) await this.#pause();
      else this.lines.shift();
    }
  }

  #pause() {
    return new Promise((resolve) => this.api.ports.timers.after(PAUSE, (this.#wake = () => resolve(undefined))));
  }
}
