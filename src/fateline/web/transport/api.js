// Typed requests to a backend, and when each may be sent again.

import { ROUTES } from "./wire.js";

/** @import { Call, Ports } from "../types/ports.js" */
/** @import { Failure, Routes } from "../types/protocol.js" */

/** Writes that the service recognizes when they come twice, or that mean the same twice. */
const REPEATABLE = new Set(["act", "chat", "create_guest", "rename", "set_role", "change_settings"]);
/** A newer one is always on its way. */
const FLEETING = new Set(["tick", "preview"]);
const WAITS = [250, 500, 1000, 2000, 4000, 4000, 4000, 4000, 4000];

/** The service's refusal, or with status 0 its silence. The message is fit to show. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {Failure} failure
   */
  constructor(status, { error, snapshot }) {
    super(error.message);
    this.status = status;
    this.code = error.code;
    this.retryable = error.retryable;
    this.snapshot = snapshot;
  }
}

/** @type {Failure} */
export const SILENCE = {
  error: { code: "unreachable", message: "The server can't be reached.", retryable: true },
  snapshot: null,
};

/**
 * A `catch` handler's error as a refusal. Anything else is a bug, and is thrown on.
 * @param {unknown} error
 */
export function refusal(error) {
  if (error instanceof Refused) return error;
  throw error;
}

export class Api {
  /** @param {Pick<Ports, "backend" | "timers" | "preferences">} ports */
  constructor(ports) {
    this.ports = ports;
  }

  get locale() {
    return this.ports.preferences.get("locale");
  }

  /**
   * Waits out a rate limit and, if the request is safe to repeat, a lost reply. Rejects with `Refused`.
   * @template {keyof Routes} Name
   * @param {Name} name
   * @param {Call<Name>} [call]
   * @returns {Promise<Routes[Name]["reply"]>}
   */
  async call(name, call) {
    const safe = ROUTES[name][0] === "GET" || REPEATABLE.has(name);
    for (const wait of FLEETING.has(name) ? [] : WAITS) {
      try {
        return await this.once(name, call);
      } catch (error) {
        const { code, retryable } = refusal(error);
        if (!(safe ? retryable : code === "rate_limited")) throw error;
      }
      await new Promise((resolve) => this.ports.timers.after(wait, () => resolve(undefined)));
    }
    return this.once(name, call);
  }

  /**
   * @template {keyof Routes} Name
   * @param {Name} name
   * @param {Call<Name>} [call]
   * @returns {Promise<Routes[Name]["reply"]>}
   */
  async once(name, call = {}) {
    const { locale } = this;
    const query = { ...(locale && name !== "delete_save" ? { locale } : {}), ...call.query };
    const asked = /** @type {Call} */ ({ ...call, query });
    const { status, body } = await this.ports.backend.request(name, asked).catch(() => ({ status: 0, body: SILENCE }));
    if (status !== 200) throw new Refused(status, /** @type {Failure} */ (body));
    return /** @type {Routes[Name]["reply"]} */ (body);
  }
}

/** `crypto.randomUUID` is missing from pages served over plain HTTP to another machine. */
export function randomId() {
  return [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
