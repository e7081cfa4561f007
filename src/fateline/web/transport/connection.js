// A table's socket: it connects, reconnects when the server goes quiet, and passes on frames with full scenes.

import { restored } from "../state/unchanged.js";
import { CLOSE, PROTOCOL } from "./wire.js";

/** @import { Ports, Socket } from "../types/ports.js" */
/** @import { ClientFrame, Connect, Limits, ServerFrame, Snapshot } from "../types/protocol.js" */

/**
 * @typedef {object} Listener
 * @property {() => Omit<Connect, "protocol">} connectPayload Asked at each connection, so that it has the latest `lastSeq`.
 * @property {(frame: ServerFrame) => void} frame A scene comes with nothing left out.
 * @property {(wasReady: boolean) => void} lost Another attempt follows.
 * @property {() => Promise<unknown>} resync Bootstraps again. The next attempt waits for it.
 * @property {(why: "signed_out" | "removed") => void} ended No attempt follows.
 */

const FIRST_WAIT = 1000;
const LONGEST_WAIT = 30_000;

/**
 * Milliseconds to wait after that many failures in a row, less up to a quarter, so that pages do not return together.
 * @param {number} failures
 * @param {number} random
 */
function backoff(failures, random) {
  return Math.min(LONGEST_WAIT, FIRST_WAIT * 2 ** (failures - 1)) * (1 - random / 4);
}

export class Connection {
  /** @type {Socket | null} */
  #socket = null;
  /** @type {Snapshot | null} */
  #delivered = null;
  #failures = 0;
  #heard = false;
  #closed = false;
  /** One timer runs at a time: the wait to connect, the wait for `ready`, or the wait to ping. */
  #cancel = () => {};

  /**
   * @param {Pick<Ports, "backend" | "timers">} ports
   * @param {{ socketUrl: string, limits: Pick<Limits, "connectSeconds" | "pingSeconds"> }} where
   * @param {Listener} listener
   */
  constructor(ports, where, listener) {
    this.ports = ports;
    this.where = where;
    this.listener = listener;
  }

  /** Connects now, unless it is connected or on its way. */
  open() {
    if (this.#socket || this.#closed) return;
    this.#after(this.where.limits.connectSeconds * 1000, () => this.#lose());
    this.#socket = this.ports.backend.connect(this.where.socketUrl, {
      open: () =>
        this.#socket?.send({
          type: "play.connect",
          payload: { protocol: PROTOCOL, ...this.listener.connectPayload() },
        }),
      frame: (frame) => this.#receive(frame),
      close: (code) => this.#closedWith(code),
    });
  }

  /**
   * Dropped if the socket is not ready.
   * @param {ClientFrame} frame
   */
  send(frame) {
    if (this.#delivered) this.#socket?.send(frame);
  }

  close() {
    this.#closed = true;
    this.#drop();
  }

  /** @param {ServerFrame} frame */
  #receive(frame) {
    this.#heard = true;
    if (frame.type === "play.resync") return this.#closedWith(CLOSE.RESYNC);
    if (frame.type === "play.ready") {
      this.#failures = 0;
      this.#delivered = frame.payload.snapshot;
      this.#keepAlive();
    } else if (frame.type === "play.scene" && this.#delivered) {
      this.#delivered = restored(frame.payload, this.#delivered);
      frame = { type: frame.type, payload: { snapshot: this.#delivered, kept: [] } };
    }
    this.listener.frame(frame);
  }

  #keepAlive() {
    const { pingSeconds, connectSeconds } = this.where.limits;
    const pongTimeout = Math.min(connectSeconds, pingSeconds / 2) * 1000;
    /** @param {number} wait */
    const pingAfter = (wait) =>
      this.#after(wait, () => {
        this.#heard = false;
        this.#after(pongTimeout, () => (this.#heard ? pingAfter(pingSeconds * 1000 - pongTimeout) : this.#lose()));
        this.send({ type: "play.ping" });
      });
    pingAfter(pingSeconds * 1000);
  }

  /** @param {number} code */
  #closedWith(code) {
    if (code === CLOSE.SIGNED_OUT || code === CLOSE.NOT_A_MEMBER) {
      this.close();
      this.listener.ended(code === CLOSE.SIGNED_OUT ? "signed_out" : "removed");
    } else if (code === CLOSE.RESYNC) {
      this.#drop();
      const again = this.#failures++ > 0;
      this.listener.resync().then(
        () => (again ? this.#lose() : this.open()),
        () => this.#lose(),
      );
    } else {
      this.#lose();
    }
  }

  #lose() {
    if (this.#closed) return;
    const wasReady = this.#delivered !== null;
    this.#drop();
    this.#after(backoff(++this.#failures, this.ports.timers.random()), () => this.open());
    this.listener.lost(wasReady);
  }

  #drop() {
    this.#cancel();
    this.#socket?.close();
    this.#socket = this.#delivered = null;
  }

  /**
   * @param {number} milliseconds
   * @param {() => void} run
   */
  #after(milliseconds, run) {
    this.#cancel();
    this.#cancel = this.ports.timers.after(milliseconds, run);
  }
}
