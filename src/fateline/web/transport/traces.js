// Collects the AI players' turns. Frames bring new entries, and any that are missing are fetched.

import { hasGap, withTrace } from "../state/traces.js";

/** @import { AiTrace } from "../types/protocol.js" */
/** @import { TableClient } from "./table.js" */

export class TraceFeed {
  /** @type {readonly AiTrace[]} Newest first. A turn that is only listed has no entries. */
  traces = [];
  hasOlder = false;
  /** The last request for a list of turns failed. */
  failed = false;
  /** Turns being fetched, and whether more was missed in the meantime. */
  #fetching = /** @type {Map<string, boolean>} */ (new Map());

  /**
   * @param {Pick<TableClient, "call">} client
   * @param {() => void} changed
   */
  constructor(client, changed) {
    this.client = client;
    this.changed = changed;
  }

  /** @param {AiTrace} update */
  receive(update) {
    const merged = this.#take(update);
    if (hasGap(merged)) this.loadWhole(update.turn.id);
  }

  /** The latest turns. Frames are not replayed, so the two newest and any that were running are fetched whole. */
  async refresh() {
    const running = this.traces.filter(({ turn }) => turn.status === "running");
    await this.#list({});
    await Promise.all(
      [...new Set([...running, ...this.traces.slice(0, 2)].map(({ turn }) => turn.id))].map(this.loadWhole),
    );
  }

  loadOlder() {
    return this.#list({ before: this.traces.at(-1)?.turn.id });
  }

  /** @param {string} id */
  loadWhole = async (id) => {
    const underWay = this.#fetching.has(id);
    this.#fetching.set(id, underWay);
    if (underWay) return;
    for (let again = true; again;) {
      this.#fetching.set(id, false);
      const whole = await this.client.call("get_ai_turn", { path: { turn: id } }, { quiet: true });
      again = whole !== null && hasGap(this.#take(whole)) && this.#fetching.get(id) === true;
    }
    this.#fetching.delete(id);
  };

  /** @param {{ before?: string }} query */
  async #list(query) {
    const page = await this.client.call("list_ai_turns", { query }, { quiet: true });
    this.failed = !page;
    for (const turn of page?.turns ?? []) this.traces = withTrace(this.traces, { turn, entries: [] });
    this.hasOlder = page?.hasMore ?? this.hasOlder;
    this.changed();
  }

  /** @param {AiTrace} update */
  #take(update) {
    this.traces = withTrace(this.traces, update);
    this.changed();
    return this.traces.find(({ turn }) => turn.id === update.turn.id) ?? update;
  }
}
