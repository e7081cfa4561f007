// The game host's routes, which take the token of the server's owner. It is never stored: it lasts as long as the page.

import { ServiceError, asServiceError, UNREACHABLE } from "./api.js";

/** @import { Ports } from "../types/ports.js" */
/** @import { Failure } from "../types/protocol.js" */
/** @typedef {{ runId: string, player: string, state: string, outcome: string | null, message: string | null }} Run */
/** @typedef {{ requestId: string, tableId: string, mind: string, player: string, paceSeconds: number, script?: string[] }} NewRun */

const POLL_MILLISECONDS = 1500;

/** Each method rejects with `ServiceError`. */
export class GameHost {
  /** @type {string | null} */
  token = null;

  /** @param {Pick<Ports, "backend" | "timers">} ports */
  constructor(ports) {
    this.ports = ports;
  }

  /**
   * The names of its minds. A token that gets them is kept.
   * @returns {Promise<string[]>}
   */
  async minds(token = this.token) {
    const { minds } = await this.#ask("GET", "extensions", undefined, token);
    this.token = token;
    return minds;
  }

  /**
   * @param {NewRun} run
   * @returns {Promise<Run>}
   */
  start(run) {
    return this.#ask("POST", "runs", run);
  }

  /** @param {string} runId */
  stop(runId) {
    return this.#ask("POST", `runs/${encodeURIComponent(runId)}/stop`, {});
  }

  /**
   * The run once its play is over. It outlasts a restart of the server.
   * @param {Run} run
   */
  async settled(run) {
    while (run.state !== "ended" && run.state !== "uncertain") {
      await new Promise((resolve) => this.ports.timers.after(POLL_MILLISECONDS, () => resolve(undefined)));
      try {
        run = await this.#ask("GET", `runs/${encodeURIComponent(run.runId)}`);
      } catch (error) {
        if (![0, 503].includes(asServiceError(error).status)) throw error;
      }
    }
    return run;
  }

  /**
   * @param {"GET" | "POST"} method
   * @param {string} path
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async #ask(method, path, body, token = this.token) {
    // A header can't carry anything else, and no token has it.
    const sent = token && /^[!-~]+$/.test(token) ? token : "none";
    const reply = await this.ports.backend.host?.(sent, method, path, body).catch(() => null);
    const { status, body: answer } = reply ?? { status: 0, body: UNREACHABLE };
    if (status === 401 && token === this.token) this.token = null;
    if (status !== 200) throw new ServiceError(status, /** @type {Failure} */ (answer));
    return answer;
  }
}
