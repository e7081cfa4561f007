// The web client's `Backend`, answered by the worker. A new player's first screen is answered without it.

import { CLOSE } from "../../web/transport/wire.js";

/** @import { Backend, Call, Socket, SocketHandlers } from "../../web/types/ports.js" */
/** @import { Bootstrap, ClientFrame, Routes, ServerFrame, Snapshot } from "../../web/types/protocol.js" */
/** @import { Engine } from "./engine.js" */
/** @import { Opening } from "./messages.js" */

const READS = new Set([
  "shelf",
  "list_games",
  "list_saves",
  "download_game",
  "download_save",
  "bootstrap",
  "history",
  "story",
  "preview",
]);
/** Below any real `stamp` or `sceneSeq`. */
const OUTDATED = 0;

/** @implements {Backend} */
export class WorkerBackend {
  solo = true;
  #engine;
  #openings;
  #otherTabs;
  /** @type {{ handlers: SocketHandlers, locale: string | null, isReady: boolean } | null} */
  #socket = null;
  /** @type {ServerFrame[]} Entries of the table's log that wait for a socket. */
  #entries = [];
  /** @type {Snapshot | null} The opening that was worked out in advance, while that is what the page shows. */
  #precomputed = null;
  /** @type {string | null} The id under which this page runs the table's clock. */
  #clockId = null;
  #isBehind = false;
  #isCatchingUp = false;

  /**
   * @param {Engine} engine
   * @param {Record<string, Opening>} openings By locale. Empty for a player who has been here before.
   * @param {BroadcastChannel} otherTabs
   */
  constructor(engine, openings, otherTabs) {
    this.#engine = engine;
    this.#openings = openings;
    this.#otherTabs = otherTabs;
    otherTabs.onmessage = () => this.catchUp();
    document.addEventListener("visibilitychange", () => this.#isBehind && this.catchUp());
  }

  /** @param {keyof Routes} name @param {Call} call */
  async request(name, call) {
    const asked = /** @type {{ query?: { locale?: string | null }, body?: Record<string, any> }} */ (call);
    const locale = asked.query?.locale ?? null;
    const early = this.#precomputedReply(name, locale);
    if (early) return { status: 200, body: early };
    let body = asked.body;
    if (body?.sceneSeq && this.#precomputed)
      body = { ...body, sceneSeq: await this.#realSceneSeq(this.#precomputed, locale) };
    if (name === "set_clock") this.#clockId = body?.speed ? body.clockId : null;
    // Without this a browser short of space may clear the site. Some prompt the player, so it waits for a save.
    if (name === "save" || name === "import_save") navigator.storage?.persist?.().catch(() => {});
    const answer = await this.#ask(name, { ...call, body });
    if (!READS.has(name) && answer.status === 200) this.#otherTabs.postMessage(null);
    return answer;
  }

  /** @param {string} _url @param {SocketHandlers} handlers @returns {Socket} */
  connect(_url, handlers) {
    const socket = { handlers, locale: /** @type {string | null} */ (null), isReady: false };
    const isOpen = () => this.#socket === socket;
    this.#socket = socket;
    queueMicrotask(() => isOpen() && handlers.open());
    const send = async (/** @type {ClientFrame} */ frame) => {
      if (frame.type === "play.ping") {
        queueMicrotask(() => isOpen() && handlers.frame({ type: "play.pong", payload: {} }));
      } else if (frame.type === "play.connect") {
        socket.locale = frame.payload.locale ?? null;
        const early = /** @type {Bootstrap | undefined} */ (this.#precomputedReply("bootstrap", socket.locale));
        /** @type {{ frame: ServerFrame | null }} */
        const { frame: ready } = early
          ? { frame: { type: "play.ready", payload: early } }
          : await this.#answer("play.ready", { query: { locale: socket.locale } });
        if (isOpen()) ready ? handlers.frame(ready) : handlers.close(CLOSE.FAILED);
        socket.isReady = true;
        this.#deliverEntries();
      }
    };
    const close = () => {
      if (!isOpen()) return;
      this.#socket = null;
      if (this.#clockId) this.request("set_clock", { body: { clockId: this.#clockId, speed: 0 } });
    };
    return { send, close };
  }

  /** Fetches the current scene: once Python has started, and after another tab has played. */
  async catchUp() {
    this.#isBehind = true;
    if (this.#isCatchingUp || document.hidden) return;
    this.#isCatchingUp = true;
    while (this.#isBehind && this.#socket) {
      this.#isBehind = false;
      await this.#ask("play.scene", { query: { locale: this.#socket.locale } });
    }
    this.#isCatchingUp = false;
  }

  /** @param {string} name @param {string | null} locale */
  #precomputedReply(name, locale) {
    const isTranslated = Object.keys(this.#openings).length > 1;
    const opening = this.#engine.isReady ? undefined : this.#openings[isTranslated ? (locale ?? "") : ""];
    if (name === "list_games") return opening && { games: [], next: null };
    if (name === "shelf" || name === "open_table" || name === "story") return opening?.[name];
    if (name !== "bootstrap" || !opening?.bootstrap) return undefined;
    this.#precomputed = { ...opening.bootstrap.snapshot, stamp: OUTDATED };
    return { ...opening.bootstrap, snapshot: this.#precomputed };
  }

  /**
   * A move chosen on the precomputed opening is accepted only if the real opening is the same.
   * @param {Snapshot} precomputed
   * @param {string | null} locale
   */
  async #realSceneSeq(precomputed, locale) {
    /** @type {Snapshot | null} */
    const real = (await this.#answer("bootstrap", { query: { locale } })).body.snapshot;
    const seen = (/** @type {Snapshot} */ { actionCount, passages, scene: { body, actions, view } }) =>
      JSON.stringify([actionCount, passages, body, actions, view.kindView]);
    return real && seen(real) === seen(precomputed) ? real.sceneSeq : OUTDATED;
  }

  /** @param {string} name @param {object} call */
  async #ask(name, call) {
    const answer = await this.#answer(name, call);
    if (answer.frame || name === "bootstrap") this.#precomputed = null;
    if (answer.frame) this.#socket?.handlers.frame(answer.frame);
    this.#deliverEntries();
    return answer;
  }

  /** @param {string} name @param {object} call */
  async #answer(name, call) {
    const answer = await this.#engine.ask(name, call);
    this.#entries.push(...(answer.entries ?? []));
    return answer;
  }

  #deliverEntries() {
    if (this.#socket?.isReady) for (const frame of this.#entries.splice(0)) this.#socket.handlers.frame(frame);
  }
}
