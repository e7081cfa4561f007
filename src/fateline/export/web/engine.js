// The page's end of the worker.

/** @import { ServerFrame } from "../../web/types/protocol.js" */
/** @import { FromWorker, WorkerStatus, Plan, ToWorker } from "./messages.js" */
/** @typedef {{ status: number, body: any, frame: ServerFrame | null, entries?: ServerFrame[] }} Answer */

export class Engine {
  isReady = false;
  #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  /** @type {Map<number, (answer: Answer) => void>} */
  #waiting = new Map();
  #sent = 0;

  /** @param {Plan} plan @param {(status: WorkerStatus) => void} listener */
  constructor(plan, listener) {
    this.#worker.onerror = (event) =>
      listener({ type: "failed", message: "Part of the game could not be loaded.", detail: event.message ?? "" });
    this.#worker.onmessage = (/** @type {MessageEvent<FromWorker>} */ { data }) => {
      if (data.type === "answer") {
        this.#waiting.get(data.id)?.(JSON.parse(data.text));
        this.#waiting.delete(data.id);
        return;
      }
      this.isReady ||= data.type === "ready";
      listener(data);
    };
    const parts = plan.parts.map((part) => ({ ...part, url: new URL(part.url, document.baseURI).href }));
    this.#send({ type: "start", plan: { ...plan, parts } });
  }

  /**
   * Answered in order, once Python has started. After a failure, which the listener hears of, never.
   * @param {string} name
   * @param {object} call
   * @returns {Promise<Answer>}
   */
  ask(name, call) {
    const id = (this.#sent += 1);
    this.#send({ type: "request", id, name, call: JSON.stringify(call) });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** @param {ToWorker} message */
  #send(message) {
    this.#worker.postMessage(message);
  }
}
