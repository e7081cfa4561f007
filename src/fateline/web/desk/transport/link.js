// The panel's requests and its socket. The key goes in a header or a frame, and never in an address.

/** @import { Timers } from "../../types/ports.js" */
/** @import { Arrived, Destination, Inspection, PassageQuery, Place, Status, Target } from "../types.js" */

const PREFIX = "/v1/desk";
const REFUSED = 1008;
const RETRY_MS = 1000;
const RATE_LIMITED = 429;

/** Its message tells the author why. */
export class NoAnswer extends Error {}

/**
 * Exchanges an editor's ticket, which works once.
 * @param {string} ticket
 * @returns {Promise<{ key: string, destination: Destination } | null>}
 */
export async function redeem(ticket) {
  const reply = await send("redeem", {}, { ticket }).catch(() => null);
  return reply?.ok ? reply.json() : null;
}

export class Link {
  /** @type {WebSocket | null} */
  #socket = null;
  #isClosed = false;
  #key;
  #timers;

  /**
   * @param {string} key
   * @param {Timers} timers
   */
  constructor(key, timers) {
    this.#key = key;
    this.#timers = timers;
  }

  /**
   * Stays connected, through restarts of the server, until the key is refused.
   * @param {{ frame(frame: Status | Destination): void, lost(): void, refused(): void }} listener
   */
  listen(listener) {
    const socket = (this.#socket = new WebSocket(`${window.location.origin.replace(/^http/, "ws")}${PREFIX}/realtime`));
    socket.onopen = () => this.greet();
    socket.onmessage = ({ data }) => listener.frame(JSON.parse(data));
    socket.onclose = ({ code }) => {
      if (this.#isClosed) return;
      if (code === REFUSED) return listener.refused();
      listener.lost();
      this.#timers.after(RETRY_MS, () => this.#isClosed || this.listen(listener));
    };
  }

  close() {
    this.#isClosed = true;
    this.#socket?.close();
  }

  /** Makes this the page that an editor's "play from here" goes to. */
  greet() {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ key: this.#key }));
  }

  /** @type {(tableId: string) => Promise<Inspection>} */
  inspect = (tableId) => this.#ask(`tables/${tableId}/inspection`);
  /** @type {(tableId: string, query: PassageQuery) => Promise<{ places: Place[] }>} */
  passage = (tableId, query) => this.#ask(`tables/${tableId}/passage`, query);
  /** @type {(tableId: string, actionId: string) => Promise<{ places: Place[] }>} */
  choice = (tableId, actionId) => this.#ask(`tables/${tableId}/choice`, { actionId });
  /** @type {(tableId: string, target: Target) => Promise<Arrived>} */
  arrive = (tableId, target) => this.#ask(`tables/${tableId}/arrive`, { target });
  /** @type {(file: string) => Promise<{ file: string, lines: string[] }>} */
  source = (file) => this.#ask("source", { file });
  /** @type {(campaignId: string) => Promise<{ chart: unknown }>} */
  chart = (campaignId) => this.#ask(`chart?${new URLSearchParams({ campaignId })}`);

  /**
   * @param {string} path
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async #ask(path, body) {
    const reply = await send(path, { "Fateline-Author": this.#key }, body).catch(() => null);
    if (reply?.status === RATE_LIMITED) {
      await new Promise((resolve) => this.#timers.after(RETRY_MS, () => resolve(null)));
      return this.#ask(path, body);
    }
    const answer = await reply?.json().catch(() => null);
    if (!reply?.ok || !answer) throw new NoAnswer(answer?.error?.message ?? "The server can’t be reached.");
    return answer;
  }
}

/**
 * For `catch`: the message of a request that failed. Anything else is a bug, and is rethrown.
 * @param {unknown} error
 */
export function whyOf(error) {
  if (error instanceof NoAnswer) return error.message;
  throw error;
}

/**
 * @param {string} path
 * @param {Record<string, string>} headers
 * @param {object} [body]
 */
function send(path, headers, body) {
  const json = { ...headers, "Content-Type": "application/json" };
  return fetch(`${PREFIX}/${path}`, body ? { method: "POST", headers: json, body: JSON.stringify(body) } : { headers });
}
