// Typed requests to a backend, and when each may be sent again.

import { ROUTES } from "./wire.js";

/** @import { Call, Ports } from "../types/ports.js" */
/** @import { Failure, Routes } from "../types/protocol.js" */

/** Writes that the service recognizes when they come twice, or that mean the same twice. */
const REPEATABLE = new Set(["act", "chat", "create_guest", "rename", "set_role", "change_settings"]);
/** A newer request soon replaces each of these. */
const NEVER_RETRIED = new Set(["tick", "preview"]);
const RETRY_WAITS = [250, 500, 1000, 2000, 4000, 4000, 4000, 4000, 4000];

/** An error reply from the service, or no reply at all (status 0). The message can be shown to the player. */
export class ServiceError extends Error {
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
export const UNREACHABLE = {
  error: { code: "unreachable", message: "The server can't be reached.", retryable: true },
  snapshot: null,
};

/**
 * Narrows a caught error to a `ServiceError`. Anything else is a bug, and is rethrown.
 * @param {unknown} error
 */
export function asServiceError(error) {
  if (error instanceof ServiceError) return error;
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
   * Waits out a rate limit and, if the request is safe to repeat, a lost reply. Rejects with `ServiceError`.
   * @template {keyof Routes} Name
   * @param {Name} name
   * @param {Call<Name>} [call]
   * @returns {Promise<Routes[Name]["reply"]>}
   */
  async call(name, call) {
    const safe = ROUTES[name][0] === "GET" || REPEATABLE.has(name);
    for (const wait of NEVER_RETRIED.has(name) ? [] : RETRY_WAITS) {
      try {
        return await this.once(name, call);
      } catch (error) {
        const { code, retryable } = asServiceError(error);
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
    const { status, body } = await this.ports.backend
      .request(name, asked)
      .catch(() => ({ status: 0, body: UNREACHABLE }));
    if (status !== 200) throw new ServiceError(status, /** @type {Failure} */ (body));
    return /** @type {Routes[Name]["reply"]} */ (body);
  }
}

/** `crypto.randomUUID` is missing from pages served over plain HTTP to another machine. */
export function randomId() {
  return [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
